//! A node's value and proof, from its edges.
//!
//! The value is recomputed after every visit, as in KataGo's "Monte-Carlo Graph Search from First Principles".

use moku_games::MAX_SEATS;

use crate::tree::{Edge, Move, NodeId, Tree};
use crate::{Proof, Value};

impl Tree {
    /// Counts a finished visit of an edge, and brings the edge and its node up to date.
    #[inline]
    pub fn record_visit(&self, id: NodeId, index: usize) {
        let edge = self.edge(id, index);
        let (mut value, mut proof) = (Value::default(), edge.proof.get());
        if let Some(child) = self.nodes.get(edge.child.get() as usize).filter(|_| proof.is_none()) {
            (value, proof) = (child.value.get(), child.proof.get().map(|proof| proof.earlier_by(1)));
        }
        let value = proof.map_or(value, |proof| proof.outcome.into());
        edge.value.set(value);
        edge.proof.set(proof);
        edge.score.set(value.score(self.node(id).seat(), self.seats));
        edge.visits.add(1);
        edge.in_flight.add(-1);
        self.refresh(id);
    }

    /// Gives an edge a proof that was found outside the graph.
    pub fn record_proof(&self, id: NodeId, index: usize, proof: Proof) {
        self.edge(id, index).proof.set(Some(proof));
        self.edge(id, index).in_flight.add(1);
        self.record_visit(id, index);
    }

    /// Adds a node whose only move leads to `child`.
    #[inline]
    pub fn add_forced(&self, hash: u64, seat: usize, step: Move, child: NodeId) -> NodeId {
        let id = self.add_unseen(hash, seat, None, &[step], true);
        let index = self.open(id);
        self.edge(id, index).child.set(child);
        self.edge(id, index).in_flight.set(1);
        self.record_visit(id, index);
        self.index(id);
        id
    }

    #[inline]
    pub fn refresh(&self, id: NodeId) {
        if self.seats == 2 { self.refresh_for::<2>(id) } else { self.refresh_for::<MAX_SEATS>(id) }
    }

    #[inline]
    fn refresh_for<const SEATS: usize>(&self, id: NodeId) {
        let (node, edges) = (self.node(id), self.edges_of(id));
        let kind = node.kind.get();
        let (mut sum, mut weight, mut refuted_prior) = (Value::default(), 0.0, 0.0);
        let (mut visits, mut proven) = (0, 0);
        for edge in edges {
            visits += edge.visits.get();
            let mut edge_weight = edge.visits.get() as f32;
            if let Some(proof) = edge.proof.get() {
                proven += 1;
                // Nobody will play a refuted move. It only discounts the evaluator's hopes, by its prior.
                if proof.loses_for(kind.seat) {
                    edge_weight = edge.prior();
                    refuted_prior += edge_weight;
                }
            }
            sum = sum.plus(edge_weight, &edge.value.get_first::<SEATS>());
            weight += edge_weight;
        }
        if kind.is_evaluated {
            let own_weight = (1.0 - refuted_prior).max(0.0);
            sum = sum.plus(own_weight, &node.own_value.get_first::<SEATS>());
            weight += own_weight;
            visits += 1;
        }
        node.visits.set(visits);
        let mut value = sum.times(1.0 / weight);
        if proven > 0 {
            let proof = proof_from(edges, kind.seat, kind.is_complete && proven == node.move_count.get());
            node.proof.set(proof);
            value = proof.map_or(value, |proof| proof.outcome.into());
        }
        node.value.set(value);
    }
}

/// A win needs one edge; any other result needs all. A seat that loses whatever it does still picks
/// the winner among the others, so that is a proof only if it has no choice.
fn proof_from(edges: &[Edge], seat: usize, all_are_proven: bool) -> Option<Proof> {
    let mut proofs = edges.iter().filter_map(|edge| edge.proof.get());
    let best = proofs.clone().max_by_key(|proof| proof.merit(seat))?;
    let is_settled =
        all_are_proven && (!best.loses_for(seat) || proofs.all(|proof| proof.outcome == best.outcome));
    (best.wins_for(seat) || is_settled).then_some(best)
}
