//! PUCT: which move of a node to visit next.

use crate::SearchParams;
use crate::tree::{NodeId, Tree};

/// Visits at which the weight of the prior starts to grow.
const GROWTH_VISITS: f32 = 400.0;

/// Within 0.09 of the logarithm, and the same on every machine.
#[inline]
fn rough_log2(x: f32) -> f32 {
    x.to_bits() as f32 / (1 << 23) as f32 - 127.0
}

impl Tree {
    /// The index of the edge to follow, which may be a new one. `None` if every kept move is proven but
    /// others were left out.
    #[inline]
    pub fn select(&self, id: NodeId, params: &SearchParams) -> Option<usize> {
        let node = self.node(id);
        let (seat, visits) = (node.seat(), node.visits.get() as f32);
        let weight =
            params.exploration + params.exploration_growth * rough_log2(1.0 + visits / GROWTH_VISITS);
        let exploration = weight * visits.sqrt();
        let (mut best, mut best_puct) = (0, f32::MIN);
        let (mut tried_prior, mut all_are_proven) = (0.0, true);
        for (index, edge) in self.edges_of(id).iter().enumerate() {
            let (prior, visits, score) = (edge.prior(), edge.visits.get() as f32, edge.score.get());
            tried_prior += prior;
            all_are_proven &= edge.proof.get().is_some();
            let mut puct = score + exploration * prior / (1.0 + visits);
            if edge.in_flight.get() > 0 {
                // Virtual loss: visits under way count as lost, which spreads threads over the tree.
                let expected = visits + edge.in_flight.get() as f32;
                puct = score * visits / expected + exploration * prior / (1.0 + expected);
            }
            if puct > best_puct && !edge.is_refuted(seat) {
                (best, best_puct) = (index, puct);
            }
        }
        if let Some(untried) = self.untried(id) {
            // First-play urgency: the score that an untried move is taken to have.
            let fpu = node.value.get().score(seat, self.seats)
                - params.first_play_reduction * f32::sqrt(tried_prior);
            if best_puct == f32::MIN || fpu + exploration * untried.prior() > best_puct {
                return Some(self.open(id));
            }
        } else if all_are_proven && !node.kind.get().is_complete {
            return None;
        }
        Some(best)
    }
}
