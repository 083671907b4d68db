//! Reading the result of a search.

use std::cmp::Ordering;

use moku_games::Action;

use crate::search::State;
use crate::tree::{Edge, NO_NODE, NodeId};
use crate::{Proof, Search, Value};

/// One action at the root, as the search sees it.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The principal variation: the action, followed by the best play found.
    pub pv: Vec<Action>,
    /// The value after it. Absent for a forced move, which is played unseen.
    pub value: Option<Value>,
    /// Its result, if proven.
    pub proof: Option<Proof>,
    /// Simulations through it, with those of earlier searches.
    pub visits: u32,
    /// The evaluator's probability for it.
    pub prior: f32,
}

const LONGEST_PV: usize = 24;

/// A move with less than this share of the most visits is not trusted, whatever its score.
const LEAST_VISIT_SHARE: f32 = 1.0 / 6.0;

impl Search {
    /// Orders a node's edges. Proven wins come first and proven losses last. Between them the best cautious score
    /// leads among the well visited, unless all that is known of the position is a proof, which then names the move.
    fn edge_order(&self, id: NodeId) -> impl Fn(&Edge, &Edge) -> Ordering {
        let (node, caution) = (self.tree.node(id), self.params.caution);
        let merit = |edge: &Edge| edge.proof.map_or(0, |proof| proof.merit(node.seat.into()));
        let open = self.tree.edges_of(id).iter().filter(|edge| merit(edge) == 0 && node.proof.is_none());
        let enough =
            (LEAST_VISIT_SHARE * open.map(|edge| edge.visits).max().unwrap_or(0) as f32).ceil() as u32;
        let rank = move |edge: &Edge| (merit(edge), edge.visits.min(enough));
        let doubt = move |edge: &Edge| caution / (edge.visits.max(1) as f32).sqrt();
        move |a, b| rank(a).cmp(&rank(b)).then((a.score - doubt(a)).total_cmp(&(b.score - doubt(b))))
    }

    pub(crate) fn best_edge(&self, id: NodeId) -> Option<&Edge> {
        let order = self.edge_order(id);
        self.tree.edges_of(id).iter().rev().max_by(|a, b| order(a, b))
    }

    /// An untried move is better than a refuted one.
    pub(crate) fn best_move(&self, id: NodeId) -> Action {
        let node = self.tree.node(id);
        let untried = self.tree.moves[node.moves()].get(usize::from(node.edge_count));
        match self.best_edge(id) {
            Some(edge) if edge.is_refuted(node.seat.into()) => untried.unwrap_or(&edge.step).action,
            Some(edge) => edge.step.action,
            None => self.tree.moves[node.first_move as usize].action,
        }
    }

    /// The value after the best action, or the evaluator's own if none has been tried. `None` for a forced move.
    pub fn value(&self) -> Option<Value> {
        let root = self.root()?;
        let best = self.candidates(1).pop();
        best.map_or(self.tree.node(root).own_value, |best| best.value)
    }

    /// The best `count` actions tried at the root, best first.
    pub fn candidates(&self, count: usize) -> Vec<Candidate> {
        if let State::Decided(action, proof) = self.state {
            let value = proof.map(|proof| proof.outcome.into());
            return vec![Candidate { pv: vec![action], value, proof, visits: 0, prior: 1.0 }];
        }
        let Some(root) = self.root() else { return Vec::new() };
        let order = self.edge_order(root);
        let mut edges: Vec<&Edge> = self.tree.edges_of(root).iter().filter(|edge| edge.visits > 0).collect();
        edges.sort_by(|a, b| order(b, a));
        let describe = |edge: &Edge| {
            let next = |edge: &&Edge| if edge.child == NO_NODE { None } else { self.best_edge(edge.child) };
            let pv = std::iter::successors(Some(edge), next).take(LONGEST_PV).map(|edge| edge.step.action);
            let (proof, visits) = (edge.proof, edge.visits);
            Candidate { pv: pv.collect(), value: Some(edge.value), proof, visits, prior: edge.step.prior() }
        };
        edges.into_iter().take(count).map(describe).collect()
    }
}
