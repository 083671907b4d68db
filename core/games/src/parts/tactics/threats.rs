//! Wins of several turns between two seats, and the replies that stop a win in one.

use super::choices::{Aim, Choice};
use super::scout::{Scout, Win, is_won_by, seat};
use super::targets::Purpose;
use crate::cell_set::CellSet;
use crate::parts::prelude::*;
use crate::parts::turn::Open;

/// What the other seat would win by, if the mover ended the turn now.
pub(super) struct Threat {
    length: u16,
    /// The cells on which a reply is likeliest to help.
    zone: CellSet,
    /// Whether a turn must take one of those to help at all.
    is_binding: bool,
}

/// How far an attack may go on.
#[derive(Clone, Copy)]
pub(super) struct Attack {
    /// The attacker's turns, the winning one included.
    pub turns: u8,
    /// The cell of its last move, or else [`NOWHERE`].
    pub last: Cell,
}

impl Scout<'_> {
    /// The mover must have been found to have no win within the turn.
    pub fn threat(&mut self, state: &State) -> Option<Threat> {
        let has_no_win = !self.has_overlooked && !self.is_spent();
        let mut passed = state.without_history();
        self.rules.end_turn(&mut passed, true);
        if passed.core.outcome.is_some() {
            let threat = Threat { length: 0, zone: CellSet::default(), is_binding: false };
            return is_won_by(&passed, 1 - seat(state)).then_some(threat);
        }
        let length = self.win_in_turn(&passed)?.length;
        let could_draw =
            self.history.has_repeated() || self.rules.turns_left(state).is_some_and(|left| left < 2);
        let is_binding = self.survey.is_plain && self.zone.is_some() && has_no_win && !could_draw;
        let mut zone = self.zone.unwrap_or_default();
        if self.survey.has_brackets {
            let targets = &self.survey.sides[state.mover()].targets;
            self.lacks_in(state, state.mover())
                .add_holes((targets, state), 1, &mut zone, |target| target.purpose == Purpose::Bracket);
        }
        Some(Threat { length, zone, is_binding })
    }

    /// Visits every choice that may meet the `threat`, until `visit` says true. If it never does, this gives the most
    /// clicks in which the choices that were left out lose.
    pub fn for_each_reply(
        &mut self,
        state: &State,
        threat: Option<&Threat>,
        visit: &mut dyn FnMut(&mut Self, Choice) -> bool,
    ) -> Option<u16> {
        let view = self.view(state);
        let options = view.options();
        let Some(threat) = threat else {
            return (!view.any_choice(&options, |_| Aim::All, &mut |choice| visit(self, choice)))
                .then_some(0);
        };
        // Placements can come in any order, so one that helps may as well come first.
        let must_help = |open: Open| {
            threat.is_binding
                && (view.is_last_move(open)
                    || view.steps_from(open).len() == 1 && !open.step.action.has_target())
        };
        let mut is_stopped =
            view.any_choice(&options, |_| Aim::Onto(&threat.zone), &mut |choice| visit(self, choice));
        if !is_stopped && !options.open.iter().copied().all(must_help) {
            let is_new = |choice: Choice| choice.cell() == NOWHERE || !threat.zone.contains(choice.cell());
            let rest = |open: Open| if must_help(open) { Aim::None } else { Aim::All };
            is_stopped = view.any_choice(&options, rest, &mut |choice| is_new(choice) && visit(self, choice));
        }
        let clicks_from = |open: Open| {
            let clicks =
                |step: &Step| u16::from(step.most(state)) * (1 + u16::from(step.action.has_target()));
            view.steps_from(open).iter().map(clicks).sum::<u16>() - u16::from(open.count)
        };
        let left_out = options.open.iter().copied().filter(|&open| must_help(open));
        (!is_stopped).then(|| left_out.map(|open| clicks_from(open) + threat.length).max().unwrap_or(0))
    }

    /// The most clicks in which the mover loses to `attack` after `choice`, that included. An illegal choice takes none.
    pub fn loss_by(&mut self, state: &State, choice: Choice, attack: Attack) -> Option<u16> {
        if self.is_spent() {
            return None;
        }
        let Some(next) = self.after(state, choice) else { return Some(0) };
        let attacker = 1 - seat(state);
        let rest = match next.core {
            _ if next.core.outcome.is_some() => is_won_by(&next, attacker).then_some(0),
            _ if next.core.way.is_some() => {
                let threat = if self.survey.is_plain { self.threat(&next) } else { None };
                self.loss(&next, threat.as_ref(), attack)
            }
            _ if seat(&next) == attacker => {
                self.win_in_turn(&next).or_else(|| self.threaten(&next, attack)).map(|win| win.length)
            }
            _ => None,
        };
        Some(choice.clicks(state).1 + rest?)
    }

    /// The same, whatever the mover plays.
    fn loss(&mut self, state: &State, threat: Option<&Threat>, attack: Attack) -> Option<u16> {
        let mut longest = 0;
        let left_out = self.for_each_reply(state, threat, &mut |scout, choice| {
            scout.loss_by(state, choice, attack).map(|length| longest = longest.max(length)).is_none()
        });
        Some(longest.max(left_out?))
    }

    /// A win that begins with a turn after which every reply loses. Unless it tries all, that turn makes a threat.
    pub fn threaten(&mut self, state: &State, attack: Attack) -> Option<Win> {
        if attack.turns < 2 || self.is_spent() {
            return None;
        }
        let (view, side, attacker) = (self.view(state), &self.survey.sides[state.mover()], seat(state));
        let options = view.options();
        let goes_on = |scout: &mut Self, next: &State, choice: Choice| {
            let attack =
                Attack { last: if choice.cell() == NOWHERE { attack.last } else { choice.cell() }, ..attack };
            if next.core.way.is_some() {
                return Some(scout.threaten(next, attack)?.length);
            } else if seat(next) != attacker && scout.is_exhaustive {
                return scout.loss(next, None, Attack { turns: attack.turns - 1, ..attack });
            } else if seat(next) == attacker || scout.win_in_turn(next).is_some() {
                return None;
            }
            let threat = scout.threat(next);
            (threat.is_some() || scout.tries_all).then_some(())?;
            scout.loss(next, threat.as_ref(), Attack { turns: attack.turns - 1, ..attack })
        };
        if self.tries_all {
            return self.find_win((view, &options), |_| Aim::All, goes_on);
        }
        let fills = options.open.iter().map(|&open| side.fills_from(view, open)).max().unwrap_or(0);
        let [shared, others] = self.cells_that_threaten(state, fills, attack.last)?;
        self.find_win((view, &options), |open| Aim::at(&shared, side.power(open)), goes_on).or_else(|| {
            let aim =
                |open: Open| Some(Aim::at(&others, side.power(open))).filter(|aim| !matches!(aim, Aim::All));
            self.find_win((view, &options), |open| aim(open).unwrap_or(Aim::None), goes_on)
        })
    }

    /// The holes of the targets that this turn and the next can fill: those that several share, and the others.
    fn cells_that_threaten(&mut self, state: &State, fills: usize, last: Cell) -> Option<[CellSet; 2]> {
        let (view, survey, colour) = (self.view(state), self.survey, state.mover());
        let (side, enemy) = (&survey.sides[colour], &survey.sides[1 - colour]);
        let mut blocks = CellSet::default();
        let enemy_fills = enemy.fills_of_a_turn(view);
        self.lacks_in(state, 1 - colour).add_holes(
            (&enemy.targets, state),
            enemy_fills,
            &mut blocks,
            |target| target.purpose == Purpose::Goal,
        );
        let follows_last = self.is_narrow && last != NOWHERE && blocks.is_empty();
        let most_for_bracket =
            if self.is_near_to_captures(view) { usize::MAX } else { usize::from(!self.is_narrow) * fills };

        let (lacks, mut once, mut shared) =
            (self.lacks_in(state, colour), CellSet::default(), CellSet::default());
        lacks.for_each_within(fills + side.fills_of_a_turn(view), |number| {
            let target = &side.targets.all[usize::from(number)];
            if target.purpose.is_for_a_goal()
                || target.purpose == Purpose::Bracket && lacks.of(number) <= most_for_bracket
            {
                let is_wanted = !follows_last || target.cells.iter().any(|&(cell, _)| cell == last);
                for hole in side.targets.holes(target, state) {
                    if once.contains(hole) {
                        shared.insert(hole);
                    } else if is_wanted {
                        once.insert(hole);
                    }
                }
            }
        });
        (!once.is_empty()).then_some(())?;
        // A turn of several moves can block with one and threaten with another.
        let spare_blocks = blocks.iter().filter(|_| survey.most_moves > 1);
        Some([shared, once.iter().chain(spare_blocks).filter(|&cell| !shared.contains(cell)).collect()])
    }
}
