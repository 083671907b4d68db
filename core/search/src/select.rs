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
    /// The index of the link to follow, which may be a new one. `None` if every kept move is proven but
    /// others were left out.
    #[inline]
    pub fn select(&mut self, id: NodeId, params: &SearchParams) -> Option<usize> {
        let node = self.node(id);
        let (seat, visits) = (usize::from(node.seat), node.visits as f32);
        let weight =
            params.exploration + params.exploration_growth * rough_log2(1.0 + visits / GROWTH_VISITS);
        let exploration = weight * visits.sqrt();
        let (mut best, mut best_urgency) = (0, f32::MIN);
        let (mut tried_prior, mut all_are_proven) = (0.0, true);
        for (index, link) in self.links_of(id).iter().enumerate() {
            let prior = link.step.prior();
            tried_prior += prior;
            all_are_proven &= link.proof.is_some();
            let visits = link.visits as f32;
            let mut urgency = link.score + exploration * prior / (1.0 + visits);
            if link.in_flight > 0 {
                // Virtual loss: visits under way count as lost, which spreads threads over the tree.
                let expected = visits + f32::from(link.in_flight);
                urgency = link.score * visits / expected + exploration * prior / (1.0 + expected);
            }
            if urgency > best_urgency && !link.proof.is_some_and(|proof| proof.loses_for(seat)) {
                (best, best_urgency) = (index, urgency);
            }
        }
        if node.link_count < node.move_count {
            let prior = self.moves[node.first_move as usize + usize::from(node.link_count)].prior();
            let assumed =
                node.value.score(seat, self.seats) - params.first_play_reduction * f32::sqrt(tried_prior);
            if best_urgency == f32::MIN || assumed + exploration * prior > best_urgency {
                return Some(self.open(id));
            }
        } else if all_are_proven && !node.complete {
            return None;
        }
        Some(best)
    }
}
