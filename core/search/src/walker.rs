//! One simulation: down the graph, through the rules at the leaf, and back up.

use moku_base::prefetch;
use moku_games::{Action, Game, Outcome, Tactic};

use crate::ranking::Ranking;
use crate::tree::{Move, NO_NODE, Node, NodeId, Room, Tree, TreeAccess};
use crate::{Leaf, Proof, SearchParams};

/// A longer chain of forced moves is evaluated on the way, which bounds what one simulation adds to the graph.
const MOST_FORCED: usize = 255;

/// How far a simulation got.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Progress {
    /// The leaf waits for an evaluator, and then for [`Walker::finish`].
    NeedsValue,
    /// The rules gave the value.
    Finished,
    /// It only passed on what another path had found. This does not count as a simulation.
    CaughtUp,
}

enum End {
    Unexplored,
    Proven,
    Behind,
    Exhausted(NodeId),
}

/// What lies at the end of a new edge, after any forced moves.
#[derive(Clone, Copy)]
enum Found {
    Node(NodeId),
    Proof(Proof),
}

pub(crate) struct Walker {
    pub leaf: Leaf,
    pub ranking: Ranking,
    /// Nodes, with the edge taken from each.
    path: Vec<(NodeId, usize, Action)>,
    /// The hash, seat and only action of each position passed beyond the path.
    forced: Vec<(u64, usize, Action)>,
}

impl Walker {
    pub fn new(game: &Game) -> Self {
        Self {
            leaf: Leaf::new(game.clone()),
            ranking: Ranking::default(),
            path: Vec::new(),
            forced: Vec::new(),
        }
    }

    /// The most that one simulation adds to the graph, where a position has up to so many actions.
    pub fn most_room(actions: usize) -> Room {
        [MOST_FORCED + 1, MOST_FORCED + actions, MOST_FORCED + 4 * actions]
    }

    /// The leaf, and the lists that ending a simulation uses.
    #[inline]
    pub fn prefetch_lists(&self) {
        self.leaf.game.prefetch();
        prefetch(&self.leaf.actions);
        prefetch(&self.leaf.logits);
        prefetch(&self.path);
        prefetch(&self.ranking.moves);
        prefetch(&self.ranking.keys);
    }

    /// The nodes of the last descent, most of which the next one passes too.
    #[inline]
    pub fn passed<'a>(&'a self, tree: &'a Tree) -> impl Iterator<Item = &'a Node> {
        self.path.iter().filter_map(|&(id, ..)| tree.nodes[..tree.nodes.used()].get(id as usize))
    }

    /// Starts a simulation at `root`, through `first_edge` if one is given.
    #[inline]
    pub fn start(
        &mut self,
        tree: &mut impl TreeAccess,
        (root, root_game): (NodeId, &Game),
        first_edge: Option<usize>,
        params: &SearchParams,
    ) -> Progress {
        self.forced.clear();
        let end = self.descend(tree, root, first_edge, params);
        if let End::Proven | End::Behind = end {
            self.back_up(tree, None);
            return if let End::Proven = end { Progress::Finished } else { Progress::CaughtUp };
        }
        self.leaf.game.clone_from(root_game);
        self.path.iter().for_each(|&(_, _, action)| self.leaf.game.play_unchecked(action));
        let End::Exhausted(id) = end else { return self.explore(tree, first_edge.is_none(), params) };
        let Leaf { game, actions, .. } = &mut self.leaf;
        if game.tactics(0, actions) != Tactic::Open {
            game.fill_legal(actions);
        }
        tree.need([0, tree.node(id).move_count.get() as usize + actions.len(), 0]);
        let lock = tree.lock(id);
        tree.widen(id, actions);
        tree.refresh(id);
        drop(lock);
        for &(id, index, _) in &self.path {
            let _lock = tree.lock(id);
            tree.edge(id, index).in_flight.add(-1);
        }
        Progress::CaughtUp
    }

    #[inline]
    fn descend(
        &mut self,
        tree: &mut impl TreeAccess,
        mut id: NodeId,
        mut given: Option<usize>,
        params: &SearchParams,
    ) -> End {
        self.path.clear();
        loop {
            tree.need([0, 0, 2 * tree.node(id).edge_count.get() as usize + 1]);
            let _lock = tree.lock(id);
            let must_descend = given.is_some();
            let Some(index) = given.take().or_else(|| tree.select(id, params)) else {
                return End::Exhausted(id);
            };
            let edge = tree.edge(id, index);
            let (child, visits) = (edge.child.get(), edge.visits.get() + edge.in_flight.get());
            edge.in_flight.add(1);
            self.path.push((id, index, edge.action()));
            if edge.proof.get().is_some() {
                return End::Proven;
            } else if child == NO_NODE {
                return End::Unexplored;
            } else if tree.node(child).proof.get().is_some()
                || tree.node(child).visits.get() > visits && !must_descend
            {
                return End::Behind;
            }
            id = child;
        }
    }

    /// Follows forced moves from the leaf until the rules, the graph or the evaluator must give a value.
    #[inline]
    fn explore(
        &mut self,
        tree: &mut impl TreeAccess,
        inherit_visits: bool,
        params: &SearchParams,
    ) -> Progress {
        let proof = loop {
            let Leaf { game, actions, .. } = &mut self.leaf;
            if let Some(outcome) = game.outcome().or_else(|| game.is_dead().then_some(Outcome::Draw)) {
                break Proof { outcome, length: 0 };
            }
            let (hash, seat) = (game.hash(), game.seat());
            if let Some(known) = tree.find(hash) {
                if let ([(root, index, _)], true) = (&self.path[..], inherit_visits && self.forced.is_empty())
                {
                    // What an earlier search learned about a root move counts in full at once.
                    let _lock = tree.lock(*root);
                    tree.edge(*root, *index).visits.set(tree.node(known).visits.get().saturating_sub(1));
                }
                self.attach(tree, Found::Node(known));
                return Progress::CaughtUp;
            }
            match game.tactics(params.leaf_vcf_nodes, actions) {
                Tactic::Win(_, length) => break Proof { outcome: Outcome::Win(seat as u8), length },
                Tactic::Loss(_, length) => break Proof { outcome: Outcome::Win(1 - seat as u8), length },
                Tactic::Open if actions.len() == 1 && self.forced.len() < MOST_FORCED => {
                    self.forced.push((hash, seat, actions[0]));
                    game.play_unchecked(actions[0]);
                }
                Tactic::Open => return Progress::NeedsValue,
            }
        };
        self.attach(tree, Found::Proof(proof));
        Progress::Finished
    }

    /// Ends a simulation whose leaf has been answered.
    #[inline]
    pub fn finish(&mut self, tree: &mut impl TreeAccess, params: &SearchParams) {
        let game = &self.leaf.game;
        let (hash, seat) = (game.hash(), game.seat());
        let (most, range) = match game.in_opening() {
            // Offers form a long chain whose order means nothing, so only the likeliest are followed.
            true if game.is_offering() => (2, f32::INFINITY),
            true => (usize::MAX, f32::INFINITY),
            false => (params.kept_actions, params.kept_logit_range),
        };
        let moves = self.ranking.rank(&self.leaf, most, range, params.temperature);
        let is_complete = moves.len() == self.leaf.actions.len();
        tree.need([1, moves.len(), 0]);
        let id = tree
            .find(hash)
            .unwrap_or_else(|| tree.add(hash, seat, Some(self.leaf.value), moves, is_complete));
        self.attach(tree, Found::Node(id));
    }

    /// Hangs what was found, behind any forced moves, on the path's last edge, and backs it up.
    #[inline]
    fn attach(&mut self, tree: &mut impl TreeAccess, mut found: Found) {
        for &(hash, seat, action) in self.forced.iter().rev() {
            tree.need([1; 3]);
            found = match found {
                Found::Proof(proof) => Found::Proof(proof.earlier_by(1)),
                Found::Node(child) => Found::Node(
                    tree.find(hash)
                        .unwrap_or_else(|| tree.add_forced(hash, seat, Move::new(action, 1.0), child)),
                ),
            };
        }
        self.back_up(tree, Some(found));
    }

    #[inline]
    fn back_up(&self, tree: &Tree, mut found: Option<Found>) {
        for &(id, index, _) in self.path.iter().rev() {
            let _lock = tree.lock(id);
            match found.take() {
                Some(Found::Node(child)) => tree.edge(id, index).child.set(child),
                Some(Found::Proof(proof)) => tree.edge(id, index).proof.set(Some(proof.earlier_by(1))),
                None => {}
            }
            tree.record_visit(id, index);
        }
    }
}
