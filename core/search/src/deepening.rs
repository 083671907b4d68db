//! When a search goes by alpha-beta, and running that within limits.

use std::time::Duration;

use crate::alpha_beta::{AlphaBeta, MOST_LINES};
use crate::search::break_ties;
use crate::tree::Tree;
use crate::{Evaluator, Limits, Search};

const SIMULATIONS_PER_MILLISECOND: u128 = 50;
/// With fewer empty cells the graph search does better, as it proves draws.
const LEAST_EMPTY_CELLS: usize = 50;
/// A generous bound on the time to move an entry of the table.
const MOVING_TIME: Duration = Duration::from_nanos(300);

impl Search {
    /// Lets the search that was begun go by alpha-beta, if `limits` are wide enough and the game and the evaluator
    /// suit it. `lines` is the number of moves whose values are wanted.
    pub fn choose_method(&mut self, limits: &Limits, lines: usize) {
        let (game, time) = (&self.game, limits.usual_time.into_iter().chain(limits.time).min());
        let by_time = time.map_or(u128::MAX, |time| time.as_millis() * SIMULATIONS_PER_MILLISECOND);
        let is_long = by_time.min(self.plan.simulations().into()) >= self.params.alpha_beta_from.into();
        let suits = || {
            game.variant().bitboard_rules().is_some()
                && !game.in_opening()
                && game.variant().cell_count() >= game.stone_count() + LEAST_EMPTY_CELLS
        };
        self.alpha_beta_lines = (is_long && lines <= MOST_LINES && suits()).then_some(lines.max(1));
    }

    /// Hands the answered root to alpha-beta, if that was chosen and can take it.
    pub(crate) fn start_deepening(&mut self, evaluator: &dyn Evaluator) -> bool {
        let leaf = &mut self.walker.leaf;
        let kept = self.alpha_beta.take();
        let Some(lines) = self.alpha_beta_lines else { return false };
        self.alpha_beta = kept.or_else(|| AlphaBeta::new(leaf, evaluator, self.memory).map(Box::new));
        let Some(alpha_beta) = &mut self.alpha_beta else { return false };
        self.tree = Tree::new(self.memory, self.tree.seats);
        break_ties(leaf, &mut self.rng);
        alpha_beta.begin(leaf, lines);
        true
    }

    /// As [`Self::resume`], whose clock `started` then.
    pub(crate) fn resume_deepening(
        &mut self,
        evaluators: &mut [Box<dyn Evaluator>],
        &Limits { time, usual_time, host, .. }: &Limits,
        started: Duration,
        slice: Duration,
        report: &mut dyn FnMut(&Search),
    ) -> bool {
        let (spent, budget, mut planned) = (|| host.now() - started, self.plan.simulations(), usual_time);
        while let Some(alpha_beta) = &mut self.alpha_beta {
            let end = time.into_iter().chain(planned).min().unwrap_or(Duration::MAX);
            let is_stopped = || host.is_stopped() || spent() >= end;
            if self.simulations >= budget || alpha_beta.is_complete() {
                break;
            } else if is_stopped() || spent() >= slice {
                return false;
            } else if alpha_beta
                .growth_due()
                .is_some_and(|entries| 2 * MOVING_TIME * entries as u32 + spent() < end)
            {
                alpha_beta.grow();
            }
            self.simulations =
                alpha_beta.run_spell(evaluators, [self.simulations, budget], &self.params, host, &is_stopped);
            let score = alpha_beta.score();
            planned = usual_time.map(|usual| self.planned_time(score, usual));
            report(self);
        }
        true
    }
}
