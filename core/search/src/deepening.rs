//! When a search goes by alpha-beta, and running that within limits.

use std::time::Duration;

use moku_games::Variant;

use crate::alpha_beta::{AlphaBeta, MOST_LINES};
use crate::pace::time_for_doubt;
use crate::search::break_ties;
use crate::tree::Tree;
use crate::{Evaluator, Limits, Search, SearchParams};

/// Stored matches record these. A change in how a method plays needs a number that neither has had.
pub const GRAPH_EDITION: u32 = 1;
const ALPHA_BETA_EDITION: u32 = 3;
const SIMULATIONS_PER_MILLISECOND: u32 = 100;
/// With fewer empty cells the graph search does better, as it proves draws.
const LEAST_EMPTY_CELLS: usize = 50;
/// A generous bound on the time to move an entry of the table.
const MOVING_TIME: Duration = Duration::from_nanos(300);

impl SearchParams {
    fn may_deepen(&self, variant: &Variant, limits: &Limits, lines: usize) -> bool {
        let for_a_line = limits.work(SIMULATIONS_PER_MILLISECOND) / lines as u32;
        for_a_line >= self.alpha_beta_from && variant.bitboard_rules().is_some()
    }

    /// A number that changes whenever a version of Moku searches otherwise within these `limits`, by a quick network.
    pub fn edition(&self, variant: &Variant, limits: &Limits) -> u32 {
        if self.may_deepen(variant, limits, 1) { ALPHA_BETA_EDITION } else { GRAPH_EDITION }
    }
}

impl Search {
    /// Lets the search that was begun go by alpha-beta, if `limits` are wide enough and the game and the evaluator
    /// suit it. `lines` is the number of moves whose values are wanted.
    pub fn choose_method(&mut self, limits: &Limits, lines: usize) {
        let (game, lines) = (&self.game, lines.max(1));
        let suits =
            !game.in_opening() && game.variant().cell_count() >= game.stone_count() + LEAST_EMPTY_CELLS;
        self.alpha_beta_lines =
            (suits && lines <= MOST_LINES && self.params.may_deepen(game.variant(), limits, lines))
                .then_some(lines);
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
            let (score, doubt) = (alpha_beta.score(), time_for_doubt(alpha_beta.share_of_the_best()));
            planned = usual_time.map(|usual| self.planned_time(score, usual).mul_f32(doubt));
            report(self);
        }
        true
    }
}
