//! Tactics from the rules alone, for any variant.
//!
//! Every win and every refutation is shown by playing its moves, so what the parts say of themselves only chooses the
//! moves that are tried. The one exception is [`Survey::is_plain`].

mod choices;
mod race;
mod scout;
mod survey;
mod targets;
mod threats;

use std::cell::RefCell;
use std::sync::Arc;

use choices::Aim;
use scout::{Scout, Win};
use survey::Survey;
use targets::{Lacks, Purpose};
use threats::{Attack, Threat};

use super::prelude::*;
use crate::stones::MOST_NARROW_NODES;
use crate::{Action, Tactic};

/// The trial moves that every position gets: for a win within the turn, and again for the replies to one.
const BASIC_TRIALS: u32 = 32;
const LONGEST_ATTACK: u8 = 16;
/// The most trial moves that the thorough tactics take, unless the board is crowded.
const USUAL_TRIALS: u32 = 40_000;
/// With no more choices, all long turns of placements are cheaper to try than the detours of each target.
const CROWDED_CHOICES: usize = 24;

thread_local! {
    /// The lacks in the last position of the last variant. They save work, and never change an answer.
    static LACKS: RefCell<Option<(Arc<Survey>, Vec<Lacks>)>> = const { RefCell::new(None) };
}

impl Rules {
    #[inline]
    fn survey(&self) -> &Arc<Survey> {
        self.survey
            .get_or_init(|| Box::new(Arc::new(Survey::new(self))))
            .downcast_ref()
            .expect("only this makes it")
    }
}

impl StateView<'_> {
    fn scouting<T>(self, work: impl FnOnce(&mut Scout) -> T) -> T {
        let survey = self.rules.survey();
        LACKS.with_borrow_mut(|kept| {
            kept.take_if(|(known, _)| !Arc::ptr_eq(known, survey));
            let new =
                || (survey.clone(), survey.sides.iter().map(|side| Lacks::new(&side.targets)).collect());
            work(&mut Scout {
                rules: self.rules,
                survey,
                lacks: &mut kept.get_or_insert_with(new).1,
                history: &self.state.history,
                deadline: 0,
                tries_all: false,
                is_exhaustive: false,
                is_narrow: false,
                zone: None,
                has_overlooked: false,
            })
        })
    }

    /// Visits each cell of each goal that `colour` has begun, with the pieces that it lacks, if those are at most so many.
    pub fn for_each_begun(self, colour: usize, most: usize, visit: &mut dyn FnMut(Cell, usize)) {
        self.scouting(|scout| {
            let side = &scout.survey.sides[colour];
            let lacks = scout.lacks_in(self.state, colour);
            lacks.for_each_within(most, |number| {
                let (target, lacking) = (&side.targets.all[usize::from(number)], lacks.of(number));
                if target.purpose == Purpose::Goal && lacking < target.cells.len() {
                    target.cells.iter().for_each(|&(cell, _)| visit(cell, lacking));
                }
            });
            for &goal in &side.unlisted_goals {
                self.rules.goals[goal].part.progress(self, colour, &mut |cells, lacking| {
                    cells.iter().filter(|_| lacking <= most).for_each(|&cell| visit(cell, lacking));
                });
            }
        });
    }

    fn won(self, win: Win) -> Tactic {
        Tactic::Win(self.rules.action(win.first), win.length)
    }

    /// See [`crate::Game::tactics`].
    pub(crate) fn tactics(self, threat_nodes: u32, actions: &mut Vec<Action>) -> Tactic {
        self.scouting(|scout| {
            scout.allow(BASIC_TRIALS);
            if let Some(win) = scout.win_in_turn(self.state) {
                return self.won(win);
            }
            self.push_legal(actions);
            let Survey { is_plain, only_places, most_moves, .. } = *scout.survey;
            // Unless the game is plain, each reply takes a trial, and the search finds the same at no greater cost.
            if !is_plain || most_moves > 2 {
                return Tactic::Open;
            }
            scout.has_overlooked |= scout.is_spent();
            scout.allow(BASIC_TRIALS);
            if let Some(threat) = scout.threat(self.state) {
                return self.drop_losing(scout, Some(&threat), actions);
            }
            scout.is_narrow = threat_nodes <= MOST_NARROW_NODES;
            // Other turns than one placement have too many replies for a small budget.
            if threat_nodes == 0 || scout.is_narrow && !(only_places && most_moves == 1) {
                return Tactic::Open;
            }
            scout.allow(threat_nodes);
            let attack = Attack { turns: if only_places { LONGEST_ATTACK } else { 2 }, last: NOWHERE };
            scout.threaten(self.state, attack).map_or(Tactic::Open, |win| self.won(win))
        })
    }

    /// Drops those of the `actions`, which are in order, after which the other seat is shown to win in its next turn.
    fn drop_losing(self, scout: &mut Scout, threat: Option<&Threat>, actions: &mut Vec<Action>) -> Tactic {
        let state = self.state;
        let (legal, mut most_stubborn) = (actions.len(), (0, actions[0]));
        let left_out = scout.for_each_reply(state, threat, &mut |scout, choice| {
            let action = self.rules.action(choice.clicks(state).0);
            if actions[legal..].last() != Some(&action) {
                match scout.loss_by(state, choice, Attack { turns: 1, last: NOWHERE }) {
                    Some(length) => most_stubborn = most_stubborn.max((length, action)),
                    // Once the trials are spent, the choice may not even be legal.
                    None if actions[..legal].binary_search(&action).is_ok() => actions.push(action),
                    None => {}
                }
            }
            false
        });
        if actions.len() == legal {
            let action = Some(most_stubborn.1).filter(|_| most_stubborn.0 > 0).unwrap_or(actions[0]);
            return Tactic::Loss(action, most_stubborn.0.max(left_out.unwrap_or(0)));
        }
        actions.drain(..legal);
        actions.sort_unstable();
        actions.dedup();
        Tactic::Open
    }

    /// See [`crate::Game::thorough_tactics`].
    pub(crate) fn thorough_tactics(self, most_trials: u32, actions: &mut Vec<Action>) -> Tactic {
        let trials = most_trials.min(USUAL_TRIALS);
        self.scouting(|scout| {
            let Survey { is_plain, only_places, most_moves, has_brackets, lets_stuck_decide, .. } =
                *scout.survey;
            let needs_all = !is_plain || !only_places || has_brackets || lets_stuck_decide;
            scout.allow(trials);
            let can_try_all = needs_all && self.estimate_turns(scout) <= trials as usize / 2;
            let attack = Attack { turns: if self.rules.colours() == 2 { 2 } else { 1 }, last: NOWHERE };
            for (turns, tries_all) in
                [(1, can_try_all), (attack.turns, false), (attack.turns, can_try_all)].into_iter().dedup()
            {
                scout.tries_all = tries_all;
                let win = if turns == 1 {
                    scout.win_in_turn(self.state)
                } else {
                    scout.threaten(self.state, attack)
                };
                if let Some(win) = win {
                    return self.won(win);
                }
            }
            if self.rules.colours() > 2 {
                return Tactic::Open;
            }
            scout.has_overlooked |= scout.is_spent();
            let has_long_turns = !is_plain && only_places && most_moves > 2;
            if has_long_turns
                && most_trials > trials
                && self.count_choices(CROWDED_CHOICES + 1) <= CROWDED_CHOICES
            {
                scout.allow(most_trials - trials);
                (scout.tries_all, scout.is_exhaustive) = (true, true);
                if let Some(win) = scout.threaten(self.state, attack) {
                    return self.won(win);
                }
                scout.is_exhaustive = false;
            }
            scout.allow(trials / 4);
            scout.tries_all = false;
            let threat = scout.threat(self.state);
            // Without a threat, only a game that is not plain has moves that hand the other seat its win.
            if threat.is_none() && (is_plain || !can_try_all) {
                return Tactic::Open;
            }
            self.drop_losing(scout, threat.as_ref(), actions)
        })
    }

    /// The ways to finish the turn, judged by one of them.
    fn estimate_turns(self, scout: &mut Scout) -> usize {
        let mut rest = 1;
        self.any_choice(&self.options(), |_| Aim::All, &mut |choice| {
            let Some(next) = scout.after(self.state, choice) else { return false };
            rest = if next.core.way.is_some() { self.with(&next).estimate_turns(scout) } else { 1 };
            true
        });
        self.count_choices(usize::MAX).saturating_mul(rest)
    }
}
