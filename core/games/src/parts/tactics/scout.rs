//! Making trial moves within a budget, and finding a win within the turn.

use super::choices::{Aim, Choice};
use super::survey::{Filled, Survey};
use super::targets::{Lacks, Near, Purpose, Target};
use crate::cell_set::CellSet;
use crate::parts::actions::Footprint;
use crate::parts::crawl;
use crate::parts::goals::NEAR_CAPTURES;
use crate::parts::history::History;
use crate::parts::prelude::*;
use crate::parts::turn::{Open, Options, advance};

/// A player with more choices than this is not expected to be left without any by one turn.
const FEW_CHOICES: usize = 16;

/// A forced win: its first click, and the most clicks of both sides that it takes.
#[derive(Clone, Copy)]
pub(super) struct Win {
    pub first: Click,
    pub length: u16,
}

pub(super) struct Scout<'a> {
    pub rules: &'a Rules,
    pub survey: &'a Survey,
    /// By colour.
    pub lacks: &'a mut [Lacks],
    /// Of the position that the look ahead began in.
    pub history: &'a History,
    /// The count of [`crawl::trials`] at which it gives up.
    pub deadline: u64,
    /// Whether it also tries the moves that fill no target, where those might win.
    pub tries_all: bool,
    /// Whether it leaves the targets aside altogether, and tries each way to play a turn just once.
    pub is_exhaustive: bool,
    /// Whether each threat must share a target with the one before.
    pub is_narrow: bool,
    /// The cells on which the last win that was found lands, if it reached a goal.
    pub zone: Option<CellSet>,
    /// Whether a search for a win within the turn has left targets out.
    pub has_overlooked: bool,
}

/// The seat that moves, or that `colour` has.
#[inline]
pub(super) fn seat_of(state: &State, colour: usize) -> usize {
    colour ^ usize::from(state.core.swapped)
}

#[inline]
pub(super) fn seat(state: &State) -> usize {
    seat_of(state, state.mover())
}

#[inline]
pub(super) fn is_won_by(state: &State, seat: usize) -> bool {
    matches!(state.core.outcome, Some(Outcome::Win(colour)) if seat_of(state, colour.into()) == seat)
}

impl<'a> Scout<'a> {
    /// Gives it so many trial moves from now on.
    pub fn allow(&mut self, trials: u32) {
        self.deadline = crawl::trials() + u64::from(trials);
    }

    #[inline]
    pub fn is_spent(&self) -> bool {
        crawl::trials() > self.deadline
    }

    #[inline]
    pub fn view<'s>(&self, state: &'s State) -> StateView<'s>
    where
        'a: 's,
    {
        StateView::new(self.rules, state)
    }

    #[inline]
    pub fn lacks_in(&mut self, state: &State, colour: usize) -> &Lacks {
        self.lacks[colour].show(&self.survey.sides[colour].targets, state);
        &self.lacks[colour]
    }

    /// The position after `choice`, just as in play, or `None` if it is illegal. The turn is over if it has no way.
    pub fn after(&mut self, state: &State, choice: Choice) -> Option<Trial> {
        let mut next = state.without_history();
        crawl::count_click();
        if let Choice::Move(open, made) = choice {
            advance(self.rules, &mut next, open, made);
            if next.core.outcome.is_none() && !self.view(state).is_last_move(open) {
                let view = self.view(&next);
                let options = view.options();
                let (goes_on, may_end) =
                    (options.open.iter().any(|&open| view.has_move(open)), options.may_end);
                drop(options);
                if goes_on || !may_end {
                    return goes_on.then_some(next);
                }
            }
        }
        self.rules.end_turn(&mut next, true);
        self.zone = next.core.outcome.map(|_| CellSet::default());
        if next.core.outcome.is_none() {
            next.core.outcome =
                self.rules.settle(&mut next).or_else(|| self.is_drawn(&mut next).then_some(Outcome::Draw));
        }
        Some(next)
    }

    /// A shortest win repeats no position, so only the earlier ones can bring one to its third occurrence.
    fn is_drawn(&self, state: &mut State) -> bool {
        state.history.count_turn();
        self.rules.turns_left(state) == Some(0)
            || self.history.has_repeated() && self.history.occurrences(state.key()) >= 2
    }

    /// The first choice that `aim` wants after which the mover has won, or after which `goes_on` finds the length of a
    /// win. That is told the position and the choice.
    pub fn find_win<'s, 'c>(
        &mut self,
        (view, options): (StateView<'s>, &Options<'s>),
        aim: impl Fn(Open) -> Aim<'c>,
        mut goes_on: impl FnMut(&mut Self, &State, Choice) -> Option<u16>,
    ) -> Option<Win> {
        if self.is_spent() {
            return None;
        }
        let (state, mut win) = (view.state, None);
        view.any_choice(options, aim, &mut |choice| {
            let rest = self.after(state, choice).and_then(|next| match next.core.outcome {
                Some(_) => is_won_by(&next, seat(state)).then_some(0),
                None => goes_on(self, &next, choice),
            });
            if let Some(rest) = rest {
                let (first, clicks) = choice.clicks(state);
                win = Some(Win { first, length: clicks + rest });
                self.zone
                    .iter_mut()
                    .filter(|_| choice.cell() != NOWHERE)
                    .for_each(|zone| zone.insert(choice.cell()));
            }
            win.is_some() || self.is_spent()
        });
        win
    }

    /// A win for the mover before the turn is over.
    pub fn win_in_turn(&mut self, state: &State) -> Option<Win> {
        if self.is_exhaustive {
            return self.try_all(state);
        }
        let (view, side) = (self.view(state), &self.survey.sides[state.mover()]);
        let mut near = Near::new();
        // Most positions end here, without asking which ways are open.
        self.has_overlooked |=
            !self.lacks_in(state, state.mover()).list(side.fills_of_a_turn(view), &mut near);
        if self.survey.has_brackets
            && self.survey.is_plain
            && !self.survey.has_flips
            && !self.is_near_to_captures(view)
        {
            let captured = |&target: &u16| {
                Some(&side.targets.all[usize::from(target)])
                    .filter(|target| target.purpose == Purpose::Bracket)
                    .map(|target| target.cells.len() - 2)
            };
            if near.iter().filter_map(captured).sum::<usize>() <= NEAR_CAPTURES {
                near.retain(|target| captured(target).is_none());
            }
        }
        if !side.unlisted_goals.is_empty() {
            // A mill wins only through a goal that has no targets, and those are looked at below.
            near.retain(|target| side.targets.all[usize::from(*target)].purpose != Purpose::Mill);
        }
        if !near.is_empty() {
            let options = view.options();
            let mut targets = near.iter().map(|&target| &side.targets.all[usize::from(target)]);
            if self.survey.most_moves == 1
                && !targets.clone().any(|target| matches!(target.purpose, Purpose::Shuffle(..)))
            {
                let win = self.fill_any((view, &options), &mut targets);
                if win.is_some() {
                    return win;
                }
            }
            for target in targets {
                let win = self.fill((view, &options), target);
                if win.is_some() || self.is_spent() {
                    return win;
                }
            }
        }
        (self.tries_all && self.may_win_without_target(view)).then(|| self.try_all(state))?
    }

    /// The same as filling each in turn where a turn is one move, but no move is tried twice.
    fn fill_any<'s, 't>(
        &mut self,
        (view, options): (StateView<'s>, &Options<'s>),
        targets: impl Iterator<Item = &'t Target>,
    ) -> Option<Win> {
        let side = &self.survey.sides[view.mover()];
        let (mut holes, mut fewest) = (CellSet::default(), usize::MAX);
        for target in targets {
            fewest = fewest
                .min(side.targets.holes(target, view.state).inspect(|&hole| holes.insert(hole)).count());
        }
        let may_detour = self.survey.has_detours;
        let aim = |open: Open| match side.power(open) {
            power if usize::from(power.fills) < fewest => Aim::None,
            power if usize::from(power.fills) > fewest && may_detour => Aim::All,
            power => Aim::at(&holes, power),
        };
        self.find_win((view, options), aim, |_, _, _| None)
    }

    fn fill<'s>(&mut self, (view, options): (StateView<'s>, &Options<'s>), target: &Target) -> Option<Win> {
        let (survey, side) = (self.survey, &self.survey.sides[view.mover()]);
        let (mut holes, mut count) = (CellSet::default(), 0);
        for hole in side.targets.holes(target, view.state) {
            // In a plain game without detours, one order of the moves stands for all.
            if count == 0 || !survey.is_plain || survey.has_detours {
                holes.insert(hole);
            }
            count += 1;
        }
        // The moves beyond those that the holes take, if the turn can fill them at all.
        let slack = |open: Open| match target.purpose {
            Purpose::Shuffle(way, _) if way != open.way => None,
            _ => side.fills_from(view, open).checked_sub(count),
        };
        let directly = |open: Open| match (target.purpose, side.power(open)) {
            _ if slack(open).is_none() => Aim::None,
            (Purpose::Shuffle(_, made), power) if power.filled == Filled::ByShuffle => Aim::Only(made),
            (_, power) => Aim::at(&holes, power),
        };
        let goes_on = |scout: &mut Self, next: &State, _: Choice| {
            let view = scout.view(next);
            next.core.way?;
            Some(scout.fill((view, &view.options()), target)?.length)
        };
        let has_slack = |open: Open| {
            survey.has_detours && slack(open).is_some_and(|slack| slack > 0) && side.power(open).fills > 0
        };
        self.find_win((view, options), directly, goes_on).or_else(|| {
            options.open.iter().copied().any(has_slack).then_some(())?;
            self.find_win((view, options), |open| if has_slack(open) { Aim::All } else { Aim::None }, goes_on)
        })
    }

    /// Whether [`NEAR_CAPTURES`] would win for the mover.
    pub fn is_near_to_captures(&self, view: StateView) -> bool {
        self.survey.capture_goals.iter().any(|&goal| self.rules.goals[goal].part.is_near(view))
    }

    pub fn may_win_without_target(&self, view: StateView) -> bool {
        let side = &self.survey.sides[view.mover()];
        let next_is_cramped = || {
            let next = view.with_mover(self.rules.colour_after(view.mover()));
            view.with(&next).count_choices(FEW_CHOICES + 1) <= FEW_CHOICES
        };
        side.has_wild_moves
            || side.unlisted_goals.iter().any(|&goal| self.rules.goals[goal].part.is_near(view))
            || self.survey.lets_stuck_decide && next_is_cramped()
    }

    fn try_all(&mut self, state: &State) -> Option<Win> {
        let view = self.view(state);
        let options = view.options();
        let is_idle = |step: &Step| step.action.footprint() == Footprint::Nothing && step.effects.is_empty();
        if state.core.way.is_some()
            && options.open.iter().all(|&open| view.steps_from(open).iter().all(is_idle))
        {
            // No piece changes any more, so the goals say now whether the rest of the turn is worth trying.
            let mut ended = state.without_history();
            self.rules.end_turn(&mut ended, true);
            is_won_by(&ended, seat(state)).then_some(())?;
        }
        self.find_win(
            (view, &options),
            |_| Aim::All,
            |scout, next, _| {
                next.core.way?;
                Some(scout.try_all(next)?.length)
            },
        )
    }
}
