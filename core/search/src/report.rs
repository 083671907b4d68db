//! Reading the result of a search.

use std::cmp::Ordering;

use moku_games::Action;

use crate::candidate::LONGEST_PV;
use crate::search::State;
use crate::tree::{Edge, NO_NODE, NodeId};
use crate::{Candidate, Search, Value};

/// A move with less than this share of the most visits is not trusted, whatever its score.
const LEAST_VISIT_SHARE: f32 = 1.0 / 6.0;

impl Search {
    /// Orders a node's edges. Proven wins come first and proven losses last. Between them the best cautious score
    /// leads among the well visited, unless all that is known of the position is a proof, which then names the move.
    fn edge_order(&self, id: NodeId) -> impl Fn(&Edge, &Edge) -> Ordering {
        let (node, caution) = (self.tree.node(id), self.params.caution);
        let merit = |edge: &Edge| edge.proof.get().map_or(0, |proof| proof.merit(node.seat()));
        let open =
            self.tree.edges_of(id).iter().filter(|edge| merit(edge) == 0 && node.proof.get().is_none());
        let enough =
            (LEAST_VISIT_SHARE * open.map(|edge| edge.visits.get()).max().unwrap_or(0) as f32).ceil() as u32;
        let rank = move |edge: &Edge| (merit(edge), edge.visits.get().min(enough));
        let doubt = move |edge: &Edge| caution / (edge.visits.get().max(1) as f32).sqrt();
        move |a, b| {
            rank(a).cmp(&rank(b)).then((a.score.get() - doubt(a)).total_cmp(&(b.score.get() - doubt(b))))
        }
    }

    pub(crate) fn best_edge(&self, id: NodeId) -> Option<&Edge> {
        let order = self.edge_order(id);
        self.tree.edges_of(id).iter().rev().max_by(|a, b| order(a, b))
    }

    /// An untried move is better than a refuted one.
    pub(crate) fn best_move(&self, id: NodeId) -> Action {
        let untried = self.tree.untried(id).map(|step| step.action);
        let best = self
            .best_edge(id)
            .filter(|edge| untried.is_none() || !edge.is_refuted(self.tree.node(id).seat()));
        best.map(Edge::action).or(untried).expect("a node has moves")
    }

    /// The value after the best action, or the evaluator's own if none has been tried. `None` for a forced move.
    pub fn value(&self) -> Option<Value> {
        let best = self.candidates(1).pop().filter(|_| !self.is_forced());
        best.map_or_else(|| Some(self.tree.node(self.root()?).own_value.get()), |best| best.value)
    }

    /// The best `count` actions tried at the root, best first. Alpha-beta has only the lines that it was asked for.
    pub fn candidates(&self, count: usize) -> Vec<Candidate> {
        if let State::Decided(action, proof) = self.state {
            let value = proof.map(|proof| proof.outcome.into());
            return vec![Candidate { pv: vec![action], value, proof, visits: 0, prior: 1.0 }];
        } else if let Some(alpha_beta) = self.deepening() {
            return alpha_beta.candidates(count);
        }
        let Some(root) = self.root() else { return Vec::new() };
        let order = self.edge_order(root);
        let mut edges: Vec<&Edge> =
            self.tree.edges_of(root).iter().filter(|edge| edge.visits.get() > 0).collect();
        edges.sort_by(|a, b| order(b, a));
        let describe = |edge: &Edge| {
            let next = |edge: &&Edge| {
                if edge.child.get() == NO_NODE { None } else { self.best_edge(edge.child.get()) }
            };
            let pv = std::iter::successors(Some(edge), next).take(LONGEST_PV).map(|edge| edge.action());
            let (proof, visits) = (edge.proof.get(), edge.visits.get());
            Candidate { pv: pv.collect(), value: Some(edge.value.get()), proof, visits, prior: edge.prior() }
        };
        edges.into_iter().take(count).map(describe).collect()
    }
}
