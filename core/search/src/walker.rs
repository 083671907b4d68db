//! One simulation: down the graph, through the rules at the leaf, and back up.
//!
//! The graph is touched only at the start and the end, so threads that share it can play the moves and
//! evaluate the leaf side by side.

use std::sync::Mutex;

use moku_base::prefetch;
use moku_games::{Action, Game, Outcome, Tactic};

use crate::tree::{Move, NO_NODE, Node, NodeId, Tree};
use crate::{Leaf, Proof, SearchParams};

/// A graph of one's own, or a shared one.
pub(crate) trait TreeAccess {
    fn with<R>(&mut self, work: impl FnOnce(&mut Tree) -> R) -> R;
}

impl TreeAccess for Tree {
    #[inline]
    fn with<R>(&mut self, work: impl FnOnce(&mut Tree) -> R) -> R {
        work(self)
    }
}

impl TreeAccess for &Mutex<&mut Tree> {
    #[inline]
    fn with<R>(&mut self, work: impl FnOnce(&mut Tree) -> R) -> R {
        // The lock is held for well under a microsecond, far less than it takes to sleep and wake.
        for _ in 0..2000 {
            if let Ok(mut tree) = self.try_lock() {
                return work(&mut tree);
            }
            std::hint::spin_loop();
        }
        work(&mut self.lock().expect("no search thread has panicked"))
    }
}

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
    /// Nodes, with the edge taken from each.
    path: Vec<(NodeId, usize, Action)>,
    /// The hash, seat and only action of each position passed beyond the path.
    forced: Vec<(u64, usize, Action)>,
    ranked: Vec<u64>,
    moves: Vec<Move>,
}

impl Walker {
    pub fn new(game: &Game) -> Self {
        Self {
            leaf: Leaf::new(game.clone()),
            path: Vec::new(),
            forced: Vec::new(),
            ranked: Vec::new(),
            moves: Vec::new(),
        }
    }

    /// The leaf, and the lists that ending a simulation uses.
    #[inline]
    pub fn prefetch_lists(&self) {
        self.leaf.game.prefetch();
        prefetch(&self.leaf.actions);
        prefetch(&self.leaf.logits);
        prefetch(&self.path);
        prefetch(&self.moves);
        prefetch(&self.ranked);
    }

    /// The nodes of the last descent, most of which the next one passes too.
    #[inline]
    pub fn passed<'a>(&'a self, tree: &'a Tree) -> impl Iterator<Item = &'a Node> {
        self.path.iter().filter_map(|&(id, ..)| tree.nodes.get(id as usize))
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
        let end = tree.with(|tree| {
            let end = self.descend(tree, root, first_edge, params);
            if let End::Proven | End::Behind = end {
                self.back_up(tree);
            }
            end
        });
        match end {
            End::Proven => Progress::Finished,
            End::Behind => Progress::CaughtUp,
            End::Unexplored => {
                self.replay(root_game);
                self.explore(tree, first_edge.is_none(), params)
            }
            End::Exhausted(id) => {
                self.replay(root_game);
                let Leaf { game, actions, .. } = &mut self.leaf;
                if game.tactics(0, actions) != Tactic::Open {
                    game.fill_legal(actions);
                }
                tree.with(|tree| {
                    tree.widen(id, actions);
                    tree.refresh(id);
                    self.path.iter().for_each(|&(id, index, _)| tree.edge_mut(id, index).in_flight -= 1);
                });
                Progress::CaughtUp
            }
        }
    }

    #[inline]
    fn descend(
        &mut self,
        tree: &mut Tree,
        mut id: NodeId,
        mut given: Option<usize>,
        params: &SearchParams,
    ) -> End {
        self.path.clear();
        loop {
            let must_descend = given.is_some();
            let Some(index) = given.take().or_else(|| tree.select(id, params)) else {
                return End::Exhausted(id);
            };
            let edge = tree.edge_mut(id, index);
            let (child, visits) = (edge.child, edge.visits + u32::from(edge.in_flight));
            edge.in_flight += 1;
            self.path.push((id, index, edge.step.action));
            if edge.proof.is_some() {
                return End::Proven;
            } else if child == NO_NODE {
                return End::Unexplored;
            } else if tree.node(child).proof.is_some() || (tree.node(child).visits > visits && !must_descend)
            {
                return End::Behind;
            }
            id = child;
        }
    }

    #[inline]
    fn replay(&mut self, root_game: &Game) {
        self.leaf.game.clone_from(root_game);
        self.path.iter().for_each(|&(_, _, action)| self.leaf.game.play_unchecked(action));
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
            if let Some(outcome) = self.leaf.game.outcome() {
                break Proof { outcome, length: 0 };
            }
            let (hash, seat) = (self.leaf.game.hash(), self.leaf.game.seat());
            let is_known = tree.with(|tree| {
                let Some(known) = tree.find(hash) else { return false };
                if let ([(root, index, _)], true) = (&self.path[..], inherit_visits && self.forced.is_empty())
                {
                    // What an earlier search learned about a root move counts in full at once.
                    tree.edge_mut(*root, *index).visits = tree.node(known).visits.saturating_sub(1);
                }
                self.attach(tree, Found::Node(known));
                true
            });
            if is_known {
                return Progress::CaughtUp;
            }
            let Leaf { game, actions, .. } = &mut self.leaf;
            match game.tactics(params.leaf_vcf_nodes, actions) {
                Tactic::Win(_, length) => break Proof { outcome: Outcome::Win(seat as u8), length },
                Tactic::Loss(_, length) => break Proof { outcome: Outcome::Win(1 - seat as u8), length },
                Tactic::Open if actions.len() > 1 => return Progress::NeedsValue,
                Tactic::Open => {
                    self.forced.push((hash, seat, actions[0]));
                    game.play_unchecked(actions[0]);
                }
            }
        };
        tree.with(|tree| self.attach(tree, Found::Proof(proof)));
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
        self.rank_moves(most, range, params.temperature);
        tree.with(|tree| {
            let complete = self.moves.len() == self.leaf.actions.len();
            let id = tree
                .find(hash)
                .unwrap_or_else(|| tree.add(hash, seat, Some(self.leaf.value), &self.moves, complete));
            self.attach(tree, Found::Node(id));
        });
    }

    /// The leaf's best `most` actions within `range` of the best logit, best first, with their priors. Logits are
    /// first divided by `temperature`.
    pub fn rank_moves(&mut self, most: usize, range: f32, temperature: f32) -> &mut [Move] {
        let Leaf { actions, logits, .. } = &self.leaf;
        self.moves.clear();
        if logits.iter().all(|&logit| logit == logits[0]) {
            let count = actions.len().min(most);
            self.moves.extend(actions[..count].iter().map(|&action| Move::new(action, 1.0 / count as f32)));
            return &mut self.moves;
        }
        let (best, coldness) = (largest(logits), 1.0 / temperature);
        // Floats that are not negative sort as their bits do, and integers sort much faster.
        self.ranked.resize(actions.len() + 1, 0);
        let mut count = 0;
        for (action, logit) in actions.iter().zip(logits) {
            let gap = (best - logit) * coldness;
            self.ranked[count] = u64::from(gap.to_bits()) << 16 | u64::from(action.0);
            count += usize::from(gap <= range);
        }
        if count > most {
            self.ranked[..count].select_nth_unstable(most);
        }
        let ranked = &mut self.ranked[..count.clamp(1, most)];
        ranked.sort_unstable();
        let mut total = 0.0;
        for key in ranked.iter_mut() {
            let weight = (-f32::from_bits((*key >> 16) as u32)).exp().max(1e-20);
            *key = u64::from(weight.to_bits()) << 16 | *key & 0xffff;
            total += weight;
        }
        let to_move = |&key: &u64| Move::new(Action(key as u16), f32::from_bits((key >> 16) as u32) / total);
        self.moves.extend(ranked.iter().map(to_move));
        &mut self.moves
    }

    /// Hangs what was found, behind any forced moves, on the path's last edge, and backs it up.
    #[inline]
    fn attach(&mut self, tree: &mut Tree, mut found: Found) {
        for &(hash, seat, action) in self.forced.iter().rev() {
            found = match found {
                Found::Proof(proof) => Found::Proof(proof.earlier_by(1)),
                Found::Node(child) => Found::Node(tree.find(hash).unwrap_or_else(|| {
                    let id = tree.add(hash, seat, None, &[Move::new(action, 1.0)], true);
                    let index = tree.open(id);
                    let edge = tree.edge_mut(id, index);
                    (edge.child, edge.in_flight) = (child, 1);
                    tree.record_visit(id, index);
                    id
                })),
            };
        }
        let &(parent, index, _) = self.path.last().expect("a simulation takes at least one edge");
        match found {
            Found::Node(child) => tree.edge_mut(parent, index).child = child,
            Found::Proof(proof) => tree.edge_mut(parent, index).proof = Some(proof.earlier_by(1)),
        }
        self.back_up(tree);
    }

    #[inline]
    fn back_up(&self, tree: &mut Tree) {
        self.path.iter().rev().for_each(|&(id, index, _)| tree.record_visit(id, index));
    }
}

/// Eight running maxima, which the compiler turns into vector instructions.
#[inline]
fn largest(values: &[f32]) -> f32 {
    let larger = |a: f32, b: f32| if b > a { b } else { a };
    let (chunks, rest) = values.as_chunks::<8>();
    let lanes =
        chunks.iter().fold([f32::MIN; 8], |lanes, chunk| std::array::from_fn(|i| larger(lanes[i], chunk[i])));
    lanes.iter().chain(rest).copied().fold(f32::MIN, larger)
}
