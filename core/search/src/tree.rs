//! The search graph: nodes shared by hash, with visit counts on the edges between them.
//!
//! Most actions are never tried, so a node keeps them as four-byte moves, best first, and only a move that has been
//! tried gets an edge. Threads share the graph: each node has a lock of its own for itself, its moves and its edges,
//! and nobody holds two.

use std::ops::{Deref, Range};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use moku_games::Action;

use crate::index::Index;
use crate::shared::{Arena, Shared, SharedValue, Word};
use crate::{Proof, Value};

pub(crate) type NodeId = u32;
pub(crate) const NO_NODE: NodeId = NodeId::MAX;

#[derive(Clone, Copy)]
pub(crate) struct Move {
    pub action: Action,
    /// The upper half of an `f32`.
    prior: u16,
}

impl Move {
    #[inline]
    pub fn new(action: Action, prior: f32) -> Self {
        Self { action, prior: (prior.to_bits() >> 16) as u16 }
    }

    #[inline]
    pub fn prior(self) -> f32 {
        f32::from_bits(u32::from(self.prior) << 16)
    }
}

impl Word for Move {
    #[inline]
    fn pack(self) -> u32 {
        u32::from(self.prior) << 16 | u32::from(self.action.0)
    }

    #[inline]
    fn unpack(word: u32) -> Self {
        Self { action: Action(word as u16), prior: (word >> 16) as u16 }
    }
}

/// A move that has been tried.
#[derive(Default)]
pub(crate) struct Edge {
    pub step: Shared<Move>,
    /// Absent until the position is evaluated, and for good if the rules settle it.
    pub child: Shared<NodeId>,
    pub visits: Shared<u32>,
    /// The child's value when this edge was last used, and that as the mover's score.
    pub value: SharedValue,
    pub score: Shared<f32>,
    /// Counted from the parent.
    pub proof: Shared<Option<Proof>>,
    /// Descents that have passed here and not yet returned.
    pub in_flight: Shared<u32>,
}

impl Edge {
    #[inline]
    pub fn action(&self) -> Action {
        self.step.get().action
    }

    #[inline]
    pub fn prior(&self) -> f32 {
        self.step.get().prior()
    }

    /// Whether it is proven to lose for `seat`, the mover.
    #[inline]
    pub fn is_refuted(&self, seat: usize) -> bool {
        self.proof.get().is_some_and(|proof| proof.loses_for(seat))
    }

    #[inline]
    fn copy(&self, other: &Self) {
        self.step.set(other.step.get());
        self.child.set(other.child.get());
        self.visits.set(other.visits.get());
        self.value.set(other.value.get());
        self.score.set(other.score.get());
        self.proof.set(other.proof.get());
        self.in_flight.set(other.in_flight.get());
    }
}

/// What a node is from its start, but for `is_complete`.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    pub seat: usize,
    /// A forced move is not evaluated.
    pub is_evaluated: bool,
    /// Whether the moves are all that [`moku_games::Game::tactics`] gave.
    pub is_complete: bool,
}

impl Word for Kind {
    #[inline]
    fn pack(self) -> u32 {
        (self.seat as u32) << 2 | u32::from(self.is_evaluated) << 1 | u32::from(self.is_complete)
    }

    #[inline]
    fn unpack(word: u32) -> Self {
        Self { seat: word as usize >> 2, is_evaluated: word & 2 != 0, is_complete: word & 1 != 0 }
    }
}

#[derive(Default)]
pub(crate) struct Node {
    hash: AtomicU64,
    /// What the evaluator said.
    pub own_value: SharedValue,
    pub value: SharedValue,
    pub proof: Shared<Option<Proof>>,
    pub visits: Shared<u32>,
    pub first_move: Shared<u32>,
    pub first_edge: Shared<u32>,
    pub move_count: Shared<u32>,
    /// The edges belong to the first moves, and have room for the next power of two.
    pub edge_count: Shared<u32>,
    pub kind: Shared<Kind>,
    lock: Mutex<()>,
}

impl Node {
    #[inline]
    pub fn seat(&self) -> usize {
        self.kind.get().seat
    }

    #[inline]
    pub fn moves(&self) -> Range<usize> {
        let first = self.first_move.get() as usize;
        first..first + self.move_count.get() as usize
    }

    #[inline]
    pub fn edges(&self) -> Range<usize> {
        let first = self.first_edge.get() as usize;
        first..first + self.edge_count.get() as usize
    }
}

#[derive(Default)]
pub(crate) struct Tree {
    pub nodes: Arena<Node>,
    pub moves: Arena<Shared<Move>>,
    pub edges: Arena<Edge>,
    by_hash: Index,
    pub seats: usize,
    /// Whether several threads are at work in it.
    pub is_shared: bool,
}

/// Counts of nodes, moves and edges.
pub(crate) type Room = [usize; 3];

/// A graph of one's own, which grows as it is used, or a shared one, which was given room beforehand.
pub(crate) trait TreeAccess: Deref<Target = Tree> {
    fn need(&mut self, room: Room);
}

impl TreeAccess for &mut Tree {
    #[inline]
    fn need(&mut self, room: Room) {
        self.make_room(room);
    }
}

impl TreeAccess for &Tree {
    #[inline]
    fn need(&mut self, _: Room) {}
}

/// What a node costs besides itself: the index at its emptiest, and the maps of a compaction.
const NODE_OVERHEAD: usize = 48;

impl Tree {
    pub fn new(memory: usize, seats: usize) -> Self {
        let share = |percent: usize, size: usize| (memory / 100 * percent / size).clamp(2048, 1 << 30);
        let mut tree = Self { seats, ..Self::default() };
        tree.nodes.limit = share(48, size_of::<Node>() + NODE_OVERHEAD);
        tree.moves.limit = share(19, size_of::<Move>()).max(1 << 14);
        tree.edges.limit = share(33, size_of::<Edge>());
        tree
    }

    /// See [`Arena::reserve`].
    pub fn reserve(&mut self) {
        self.nodes.reserve();
        self.moves.reserve();
        self.edges.reserve();
    }

    pub fn clear(&mut self) {
        self.nodes.truncate(0);
        self.moves.truncate(0);
        self.edges.truncate(0);
        self.index_all(0);
    }

    #[inline]
    pub fn make_room(&mut self, [nodes, moves, edges]: Room) {
        self.nodes.make_room(nodes);
        self.moves.make_room(moves);
        self.edges.make_room(edges);
        if self.nodes.used() + nodes > self.by_hash.capacity() {
            self.index_all(nodes);
        }
    }

    #[inline]
    pub fn has_room(&self, [nodes, moves, edges]: Room) -> bool {
        self.nodes.room() >= nodes
            && self.moves.room() >= moves
            && self.edges.room() >= edges
            && self.nodes.used() + nodes <= self.by_hash.capacity()
    }

    /// What is left until each list has reached its limit.
    pub fn room_to_limits(&self) -> Room {
        self.fillings().map(|(used, limit)| limit.saturating_sub(used))
    }

    /// Whether any list has reached `percent` of its limit.
    #[inline]
    pub fn is_filled_to(&self, percent: usize) -> bool {
        self.fillings().iter().any(|&(used, limit)| 100 * used as u64 >= percent as u64 * limit as u64)
    }

    #[inline]
    fn fillings(&self) -> [(usize, usize); 3] {
        let Self { nodes, moves, edges, .. } = self;
        [(nodes.used(), nodes.limit), (moves.used(), moves.limit), (edges.used(), edges.limit)]
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    /// Keeps other threads from the node, if there are any.
    #[inline]
    pub fn lock(&self, id: NodeId) -> Option<MutexGuard<'_, ()>> {
        self.is_shared.then(|| self.node(id).lock.lock().expect("no search thread has panicked"))
    }

    #[inline]
    pub fn edges_of(&self, id: NodeId) -> &[Edge] {
        &self.edges[self.node(id).edges()]
    }

    #[inline]
    pub fn edge(&self, id: NodeId, index: usize) -> &Edge {
        &self.edges[self.node(id).first_edge.get() as usize + index]
    }

    /// The node's best move that has no edge.
    #[inline]
    pub fn untried(&self, id: NodeId) -> Option<Move> {
        let node = self.node(id);
        self.moves[node.moves()].get(node.edge_count.get() as usize).map(Shared::get)
    }

    #[inline]
    pub fn find(&self, hash: u64) -> Option<NodeId> {
        self.by_hash.find(hash, |id| self.node(id).hash.load(Relaxed) == hash)
    }

    /// Adds a node, which from now on stands for its hash.
    #[inline]
    pub fn add(
        &self,
        hash: u64,
        seat: usize,
        value: Option<Value>,
        moves: &[Move],
        is_complete: bool,
    ) -> NodeId {
        let id = self.add_unseen(hash, seat, value, moves, is_complete);
        self.index(id);
        id
    }

    /// The same, but nobody finds it before [`Self::index`].
    #[inline]
    pub fn add_unseen(
        &self,
        hash: u64,
        seat: usize,
        value: Option<Value>,
        moves: &[Move],
        is_complete: bool,
    ) -> NodeId {
        let id = self.nodes.claim(1, self.is_shared) as NodeId;
        let node = self.node(id);
        node.hash.store(hash, Relaxed);
        node.own_value.set(value.unwrap_or_default());
        node.value.set(value.unwrap_or_default());
        node.proof.set(None);
        node.visits.set(value.is_some().into());
        node.first_edge.set(0);
        node.edge_count.set(0);
        node.kind.set(Kind { seat, is_evaluated: value.is_some(), is_complete });
        self.set_moves(node, moves);
        id
    }

    #[inline]
    fn set_moves(&self, node: &Node, moves: &[Move]) {
        let first = self.moves.claim(moves.len(), self.is_shared);
        self.moves[first..first + moves.len()].iter().zip(moves).for_each(|(place, &step)| place.set(step));
        node.first_move.set(first as u32);
        node.move_count.set(moves.len() as u32);
    }

    #[inline]
    pub fn index(&self, id: NodeId) {
        let hash_of = |id| self.node(id).hash.load(Relaxed);
        self.by_hash.insert(hash_of(id), id, |other| hash_of(other) == hash_of(id));
    }

    /// Makes the index anew, with room for so many more nodes.
    pub fn index_all(&mut self, more: usize) {
        self.by_hash.reset(self.nodes.used() + more);
        (0..self.nodes.used()).for_each(|id| self.index(id as NodeId));
    }

    /// Gives the node's best untried move an edge, and returns its index.
    #[inline]
    pub fn open(&self, id: NodeId) -> usize {
        let node = self.node(id);
        let index = node.edge_count.get() as usize;
        if index == 0 || index.is_power_of_two() {
            let first = self.edges.claim((index + 1).next_power_of_two(), self.is_shared);
            self.edges[first..].iter().zip(self.edges_of(id)).for_each(|(new, old)| new.copy(old));
            node.first_edge.set(first as u32);
        }
        let edge = self.edge(id, index);
        edge.step.set(self.moves[node.moves().start + index].get());
        edge.child.set(NO_NODE);
        edge.visits.set(0);
        edge.value.set(node.value.get());
        edge.score.set(0.0);
        edge.proof.set(None);
        edge.in_flight.set(0);
        node.edge_count.add(1);
        index
    }

    /// Completes the node's moves with those of `actions` that it lacks.
    pub fn widen(&self, id: NodeId, actions: &[Action]) {
        const PRIOR_OF_THE_REST: f32 = 0.02;
        let (node, kept) =
            (self.node(id), Vec::from_iter(self.moves[self.node(id).moves()].iter().map(Shared::get)));
        if !node.kind.get().is_complete {
            let rest = actions.iter().filter(|&&action| kept.iter().all(|step| step.action != action));
            let rest = rest.map(|&action| Move::new(action, PRIOR_OF_THE_REST / actions.len() as f32));
            self.set_moves(node, &kept.iter().copied().chain(rest).collect::<Vec<_>>());
            node.kind.set(Kind { is_complete: true, ..node.kind.get() });
        }
    }
}
