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
    pub fn select(&mut self, id: NodeId, params: &SearchParams) -> Option<usize> {
        let node = self.node(id);
        let (seat, visits) = (usize::from(node.seat), node.visits as f32);
        let weight =
            params.exploration + params.exploration_growth * rough_log2(1.0 + visits / GROWTH_VISITS);
        let exploration = weight * visits.sqrt();
        let (mut best, mut best_puct) = (0, f32::MIN);
        let (mut tried_prior, mut all_are_proven) = (0.0, true);
        for (index, edge) in self.edges_of(id).iter().enumerate() {
            let prior = edge.step.prior();
            tried_prior += prior;
            all_are_proven &= edge.proof.is_some();
            let visits = edge.visits as f32;
            let mut puct = edge.score + exploration * prior / (1.0 + visits);
            if edge.in_flight > 0 {
                // Virtual loss: visits under way count as lost, which spreads threads over the tree.
                let expected = visits + f32::from(edge.in_flight);
                puct = edge.score * visits / expected + exploration * prior / (1.0 + expected);
            }
            if puct > best_puct && !edge.is_refuted(seat) {
                (best, best_puct) = (index, puct);
            }
        }
        if node.edge_count < node.move_count {
            let prior = self.moves[node.first_move as usize + usize::from(node.edge_count)].prior();
            // First-play urgency: the score that an untried move is taken to have.
            let fpu =
                node.value.score(seat, self.seats) - params.first_play_reduction * f32::sqrt(tried_prior);
            if best_puct == f32::MIN || fpu + exploration * prior > best_puct {
                return Some(self.open(id));
            }
        } else if all_are_proven && !node.complete {
            return None;
        }
        Some(best)
    }
}
