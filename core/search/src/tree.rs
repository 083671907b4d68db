//! The search graph: nodes shared by hash, with visit counts on the edges between them.
//!
//! A node's value is recomputed from its edges after every visit, as in KataGo's "Monte-Carlo Graph
//! Search from First Principles". Most actions are never tried, so a node keeps them as four-byte moves,
//! best first, and only a move that has been tried gets an edge.

use std::ops::Range;

use hashbrown::HashTable;
use moku_games::Action;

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

/// A move that has been tried.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub step: Move,
    /// Absent until the position is evaluated, and for good if the rules settle it.
    pub child: NodeId,
    pub visits: u32,
    /// The child's value when this edge was last used, and that as the mover's score.
    pub value: Value,
    pub score: f32,
    /// Counted from the parent.
    pub proof: Option<Proof>,
    /// Descents that have passed here and not yet returned.
    pub in_flight: u8,
}

impl Edge {
    /// Whether it is proven to lose for `seat`, the mover.
    #[inline]
    pub fn is_refuted(&self, seat: usize) -> bool {
        self.proof.is_some_and(|proof| proof.loses_for(seat))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub hash: u64,
    /// What the evaluator said. A forced move is not evaluated.
    pub own_value: Option<Value>,
    pub value: Value,
    pub proof: Option<Proof>,
    pub visits: u32,
    pub first_move: u32,
    pub first_edge: u32,
    pub move_count: u16,
    /// The edges belong to the first moves, and have room for the next power of two.
    pub edge_count: u16,
    pub seat: u8,
    /// Whether the moves are all that [`moku_games::Game::tactics`] gave.
    pub complete: bool,
}

impl Node {
    #[inline]
    pub fn moves(&self) -> Range<usize> {
        self.first_move as usize..self.first_move as usize + usize::from(self.move_count)
    }

    #[inline]
    pub fn edges(&self) -> Range<usize> {
        self.first_edge as usize..self.first_edge as usize + usize::from(self.edge_count)
    }
}

pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    pub moves: Vec<Move>,
    pub edges: Vec<Edge>,
    pub by_hash: HashTable<NodeId>,
    pub seats: usize,
    /// The most nodes, moves and edges.
    pub limits: [usize; 3],
}

/// What a node costs besides itself: the hash table while it grows, and the maps of a compaction.
const NODE_OVERHEAD: usize = 32;

impl Tree {
    pub fn new(memory: usize, seats: usize) -> Self {
        let share = |percent: usize, size: usize| (memory / 100 * percent / size).clamp(2048, 1 << 31);
        let limits = [
            share(45, size_of::<Node>() + NODE_OVERHEAD),
            share(20, size_of::<Move>()).max(1 << 14),
            share(35, size_of::<Edge>()),
        ];
        Self {
            nodes: Vec::new(),
            moves: Vec::new(),
            edges: Vec::new(),
            by_hash: HashTable::new(),
            seats,
            limits,
        }
    }

    /// Claims address space, which costs no memory until it is used, because growing a large list would
    /// hold it twice. Where the system refuses, the lists grow as usual.
    pub fn reserve(&mut self) {
        let wanted = |limit: usize, used: usize| (limit + (1 << 16)).saturating_sub(used);
        let _ = self.nodes.try_reserve_exact(wanted(self.limits[0], self.nodes.len()));
        let _ = self.moves.try_reserve_exact(wanted(self.limits[1], self.moves.len()));
        let _ = self.edges.try_reserve_exact(wanted(self.limits[2], self.edges.len()));
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
        self.moves.clear();
        self.edges.clear();
        self.by_hash.clear();
    }

    /// Whether any list has reached `percent` of its limit.
    #[inline]
    pub fn is_filled_to(&self, percent: usize) -> bool {
        let used = [self.nodes.len(), self.moves.len(), self.edges.len()];
        used.iter().zip(self.limits).any(|(&used, limit)| 100 * used as u64 >= percent as u64 * limit as u64)
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    #[inline]
    pub fn edges_of(&self, id: NodeId) -> &[Edge] {
        &self.edges[self.node(id).edges()]
    }

    #[inline]
    pub fn edge_mut(&mut self, id: NodeId, index: usize) -> &mut Edge {
        &mut self.edges[self.nodes[id as usize].first_edge as usize + index]
    }

    #[inline]
    pub fn find(&self, hash: u64) -> Option<NodeId> {
        self.by_hash.find(hash, |&id| self.node(id).hash == hash).copied()
    }

    /// Adds a node, which from now on stands for its hash.
    pub fn add(
        &mut self,
        hash: u64,
        seat: usize,
        value: Option<Value>,
        moves: &[Move],
        complete: bool,
    ) -> NodeId {
        let id = self.nodes.len() as NodeId;
        self.nodes.push(Node {
            hash,
            own_value: value,
            value: value.unwrap_or_default(),
            proof: None,
            visits: u32::from(value.is_some()),
            first_move: self.moves.len() as u32,
            first_edge: 0,
            move_count: moves.len() as u16,
            edge_count: 0,
            seat: seat as u8,
            complete,
        });
        self.moves.extend_from_slice(moves);
        self.index(id);
        id
    }

    pub fn index(&mut self, id: NodeId) {
        let hash_of = |id: &NodeId| self.nodes[*id as usize].hash;
        let hash = hash_of(&id);
        self.by_hash.entry(hash, |other| hash_of(other) == hash, hash_of).insert(id);
    }

    /// Gives the node's best untried move an edge, and returns its index.
    #[inline]
    pub fn open(&mut self, id: NodeId) -> usize {
        let node = &mut self.nodes[id as usize];
        let index = usize::from(node.edge_count);
        let step = self.moves[node.first_move as usize + index];
        let edge = Edge {
            step,
            child: NO_NODE,
            visits: 0,
            value: node.value,
            score: 0.0,
            proof: None,
            in_flight: 0,
        };
        if index == 0 || index.is_power_of_two() {
            let first = self.edges.len();
            self.edges.extend_from_within(if index == 0 { 0..0 } else { node.edges() });
            self.edges.resize(first + (index + 1).next_power_of_two(), edge);
            node.first_edge = first as u32;
        }
        self.edges[node.first_edge as usize + index] = edge;
        node.edge_count += 1;
        index
    }

    /// Completes the node's moves with those of `actions` that it lacks.
    pub fn widen(&mut self, id: NodeId, actions: &[Action]) {
        const PRIOR_OF_THE_REST: f32 = 0.02;
        let node = &mut self.nodes[id as usize];
        if std::mem::replace(&mut node.complete, true) {
            return;
        }
        let (kept, first) = (node.moves(), self.moves.len());
        self.moves.extend_from_within(kept.clone());
        for &action in actions {
            if !self.moves[kept.clone()].iter().any(|step| step.action == action) {
                self.moves.push(Move::new(action, PRIOR_OF_THE_REST / actions.len() as f32));
            }
        }
        node.first_move = first as u32;
        node.move_count = (self.moves.len() - first) as u16;
    }

    /// Counts a finished visit of an edge, and brings the edge and its node up to date.
    #[inline]
    pub fn record_visit(&mut self, id: NodeId, index: usize) {
        let node = &self.nodes[id as usize];
        let edge = &mut self.edges[node.first_edge as usize + index];
        if let Some(child) = self.nodes.get(edge.child as usize).filter(|_| edge.proof.is_none()) {
            edge.value = child.value;
            edge.proof = child.proof.map(|proof| proof.earlier_by(1));
        }
        if let Some(proof) = edge.proof {
            edge.value = proof.outcome.into();
        }
        edge.score = edge.value.score(node.seat.into(), self.seats);
        edge.visits += 1;
        edge.in_flight -= 1;
        self.refresh(id);
    }

    #[inline]
    pub fn refresh(&mut self, id: NodeId) {
        let node = &mut self.nodes[id as usize];
        let (seat, edges) = (usize::from(node.seat), &self.edges[node.edges()]);
        let (mut sum, mut weight, mut refuted_prior) = (Value::default(), 0.0, 0.0);
        let (mut visits, mut proven) = (0, 0);
        for edge in edges {
            visits += edge.visits;
            proven += u16::from(edge.proof.is_some());
            // Nobody will play a refuted move. It only discounts the evaluator's hopes, by its prior.
            let is_refuted = edge.is_refuted(seat);
            let edge_weight = if is_refuted { edge.step.prior() } else { edge.visits as f32 };
            refuted_prior += if is_refuted { edge_weight } else { 0.0 };
            sum = sum.plus(edge_weight, &edge.value);
            weight += edge_weight;
        }
        if let Some(own_value) = &node.own_value {
            let own_weight = (1.0 - refuted_prior).max(0.0);
            sum = sum.plus(own_weight, own_value);
            weight += own_weight;
            visits += 1;
        }
        node.visits = visits;
        node.value = sum.times(1.0 / weight);
        if proven > 0 {
            node.proof = proof_from(edges, seat, node.complete && proven == node.move_count);
            node.value = node.proof.map_or(node.value, |proof| proof.outcome.into());
        }
    }
}

/// A win needs one edge; any other result needs all. A seat that loses whatever it does still picks
/// the winner among the others, so that is a proof only if it has no choice.
fn proof_from(edges: &[Edge], seat: usize, all_are_proven: bool) -> Option<Proof> {
    let mut proofs = edges.iter().filter_map(|edge| edge.proof);
    let best = proofs.clone().max_by_key(|proof| proof.merit(seat))?;
    let is_settled =
        all_are_proven && (!best.loses_for(seat) || proofs.all(|proof| proof.outcome == best.outcome));
    (best.wins_for(seat) || is_settled).then_some(best)
}
