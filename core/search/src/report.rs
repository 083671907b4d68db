//! Reading the result of a search.

use std::cmp::Ordering;

use moku_games::Action;

use crate::search::State;
use crate::tree::{Link, NO_NODE, NodeId};
use crate::{Proof, Search, Value};

/// One action at the root, as the search sees it.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The action, followed by the best play found.
    pub line: Vec<Action>,
    /// The value after it. Absent for a forced move, which is played unseen.
    pub value: Option<Value>,
    /// Its result, if proven.
    pub proof: Option<Proof>,
    /// Simulations through it, with those of earlier searches.
    pub visits: u32,
    /// The evaluator's probability for it.
    pub prior: f32,
}

const LONGEST_LINE: usize = 24;

/// A move with less than this share of the most visits is not trusted, whatever its score.
const LEAST_VISIT_SHARE: f32 = 1.0 / 6.0;

impl Search {
    /// Orders a node's links. Proven wins come first and proven losses last. Between them the best cautious score
    /// leads among the well visited, unless all that is known of the position is a proof, which then names the move.
    fn link_order(&self, id: NodeId) -> impl Fn(&Link, &Link) -> Ordering {
        let (node, caution) = (self.tree.node(id), self.params.caution);
        let merit = |link: &Link| link.proof.map_or(0, |proof| proof.merit(node.seat.into()));
        let open = self.tree.links_of(id).iter().filter(|link| merit(link) == 0 && node.proof.is_none());
        let enough =
            (LEAST_VISIT_SHARE * open.map(|link| link.visits).max().unwrap_or(0) as f32).ceil() as u32;
        let rank = move |link: &Link| (merit(link), link.visits.min(enough));
        let doubt = move |link: &Link| caution / (link.visits.max(1) as f32).sqrt();
        move |a, b| rank(a).cmp(&rank(b)).then((a.score - doubt(a)).total_cmp(&(b.score - doubt(b))))
    }

    pub(crate) fn best_link(&self, id: NodeId) -> Option<&Link> {
        let order = self.link_order(id);
        self.tree.links_of(id).iter().rev().max_by(|a, b| order(a, b))
    }

    /// An untried move is better than a refuted one.
    pub(crate) fn best_move(&self, id: NodeId) -> Action {
        let node = self.tree.node(id);
        let untried = self.tree.moves[node.moves()].get(usize::from(node.link_count));
        match self.best_link(id) {
            Some(link) if link.proof.is_some_and(|proof| proof.loses_for(node.seat.into())) => {
                untried.unwrap_or(&link.step).action
            }
            Some(link) => link.step.action,
            None => self.tree.moves[node.first_move as usize].action,
        }
    }

    /// The best `count` actions tried at the root, best first.
    pub fn candidates(&self, count: usize) -> Vec<Candidate> {
        if let State::Decided(action, proof) = self.state {
            let value = proof.map(|proof| proof.outcome.into());
            return vec![Candidate { line: vec![action], value, proof, visits: 0, prior: 1.0 }];
        }
        let Some(root) = self.root() else { return Vec::new() };
        let order = self.link_order(root);
        let mut links: Vec<&Link> = self.tree.links_of(root).iter().filter(|link| link.visits > 0).collect();
        links.sort_by(|a, b| order(b, a));
        let describe = |link: &Link| {
            let next = |link: &&Link| if link.child == NO_NODE { None } else { self.best_link(link.child) };
            let line =
                std::iter::successors(Some(link), next).take(LONGEST_LINE).map(|link| link.step.action);
            let (proof, visits) = (link.proof, link.visits);
            Candidate {
                line: line.collect(),
                value: Some(link.value),
                proof,
                visits,
                prior: link.step.prior(),
            }
        };
        links.into_iter().take(count).map(describe).collect()
    }
}
