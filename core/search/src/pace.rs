//! How long to think about a move, where time that is saved can be used later.

use std::time::Duration;

use crate::Search;
use crate::tree::NodeId;

/// A move takes this much more of its usual time for each unit by which its score has fallen, within these bounds.
const TIME_PER_FALL: f32 = 20.0;
const EXTRA_TIME: [f32; 2] = [-0.2, 1.5];
/// In alpha-beta it takes this much more for each unit by which the best move's share of the simulations is below the usual.
const TIME_PER_DOUBT: f32 = 2.0;
const USUAL_SHARE: f32 = 0.7;

/// The factor on a move's time in alpha-beta.
pub(crate) fn time_for_doubt(share_of_the_best: f32) -> f32 {
    1.0 + TIME_PER_DOUBT * (USUAL_SHARE - share_of_the_best)
}

impl Search {
    /// The time for the move, now that the best has this `score`.
    pub(crate) fn planned_time(&mut self, score: f32, usual: Duration) -> Duration {
        let fall = *self.first_score.get_or_insert(score) - score;
        usual.mul_f32(1.0 + (TIME_PER_FALL * fall).clamp(EXTRA_TIME[0], EXTRA_TIME[1]))
    }

    /// Whether the graph search should stop after `spent`, when at most `left` remains: its time is up, or no other
    /// move can become the most visited in it.
    pub(crate) fn has_had_enough(
        &mut self,
        root: NodeId,
        spent: Duration,
        usual: Duration,
        left: Duration,
    ) -> bool {
        let Some(best) = self.best_edge(root).filter(|_| self.simulations > 0) else { return false };
        let others = self.tree.edges_of(root).iter().filter(|edge| edge.action() != best.action());
        let runner_up = others.filter(|edge| edge.proof.get().is_none()).map(|edge| edge.visits.get()).max();
        let (score, lead) = (best.score.get(), best.visits.get().saturating_sub(runner_up.unwrap_or(0)));
        let to_go = self.planned_time(score, usual).saturating_sub(spent).min(left);
        to_go.is_zero() || lead as f32 > self.simulations as f32 * to_go.div_duration_f32(spent)
    }
}
