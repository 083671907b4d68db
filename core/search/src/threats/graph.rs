//! The positions that a threat search has seen.

use std::ops::{Index, IndexMut, Range};

use hashbrown::HashTable;
use moku_games::Action;

use super::Win;

pub(super) type Id = u32;
pub(super) const NO_ID: Id = Id::MAX;
/// The cost of an attack that has run out.
pub(super) const LOST: f32 = f32::INFINITY;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub key: u128,
    /// 0 once it is won.
    pub cost: f32,
    /// The cost of a step that has not been tried, before its weight.
    pub guess: f32,
    /// A similar position that is won, whose moves are tried first.
    pub twin: Id,
    pub first_step: u32,
    pub step_count: u16,
    /// Of a won attack. A defence has only the length, which starts as that against the replies left out.
    pub win: Win,
    pub is_defence: bool,
    /// Whether its only step so far is its twin's.
    pub is_borrowed: bool,
}

impl Node {
    #[inline]
    pub fn is_open(&self) -> bool {
        self.cost > 0.0 && self.cost < LOST
    }

    #[inline]
    pub fn steps(&self) -> Range<usize> {
        self.first_step as usize..self.first_step as usize + usize::from(self.step_count)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub action: Action,
    /// Whether it is a defender's four.
    pub is_four: bool,
    pub child: Id,
    pub weight: f32,
}

pub(super) struct Graph {
    nodes: Vec<Node>,
    pub steps: Vec<Step>,
    by_key: HashTable<Id>,
    most_nodes: usize,
}

/// The steps for which there is room, for each node.
const STEPS_PER_NODE: usize = 4;
/// The index's bytes for each node, while it grows.
const INDEX_BYTES: usize = 18;

impl Graph {
    pub fn new(memory: usize) -> Self {
        let each = size_of::<Node>() + STEPS_PER_NODE * size_of::<Step>() + INDEX_BYTES;
        let most_nodes = (memory / each).clamp(1024, 1 << 29);
        let mut graph = Self { nodes: Vec::new(), steps: Vec::new(), by_key: HashTable::new(), most_nodes };
        // Address space costs no memory until it is used, and growing a list would hold it twice.
        let _ = graph.nodes.try_reserve_exact(most_nodes + 16);
        let _ = graph.steps.try_reserve_exact(STEPS_PER_NODE * most_nodes + 4096);
        graph
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.nodes.len() >= self.most_nodes || self.steps.len() >= STEPS_PER_NODE * self.most_nodes
    }

    /// Makes room by forgetting all but the wins, and the older of those if they would take more than half.
    pub fn keep_wins(&mut self) {
        self.nodes.retain(|node| node.cost == 0.0);
        self.nodes.drain(..self.nodes.len().saturating_sub(self.most_nodes / 2));
        self.steps.clear();
        self.by_key.clear();
        (0..self.nodes.len() as Id).for_each(|id| self.index_node(id));
    }

    #[inline]
    pub fn find(&self, key: u128) -> Option<Id> {
        self.by_key.find(hash(key), |&id| self[id].key == key).copied()
    }

    #[inline]
    pub fn find_won(&self, key: u128) -> Id {
        self.find(key).filter(|&id| self[id].cost == 0.0).unwrap_or(NO_ID)
    }

    /// Adds a position without steps.
    #[inline]
    pub fn add(&mut self, key: u128, is_defence: bool, twin: Id, guess: f32) -> Id {
        let (id, win) = (self.nodes.len() as Id, Win { action: Action(0), length: 0 });
        let (cost, first_step, step_count, is_borrowed) = (guess, 0, 0, false);
        self.nodes.push(Node {
            key,
            cost,
            guess,
            twin,
            first_step,
            step_count,
            win,
            is_defence,
            is_borrowed,
        });
        self.index_node(id);
        id
    }

    #[inline]
    fn index_node(&mut self, id: Id) {
        let hash_of = |&id: &Id| hash(self.nodes[id as usize].key);
        self.by_key.insert_unique(hash_of(&id), id, hash_of);
    }

    /// Gives a node its steps, each an action, its weight and whether it is a defender's four.
    #[inline]
    pub fn set_steps(&mut self, id: Id, steps: impl IntoIterator<Item = (Action, f32, bool)>) {
        let first = self.steps.len();
        let untried = |(action, weight, is_four)| Step { action, weight, is_four, child: NO_ID };
        self.steps.extend(steps.into_iter().map(untried));
        (self[id].first_step, self[id].step_count) = (first as u32, (self.steps.len() - first) as u16);
    }

    #[inline]
    pub fn cost_of(&self, step: Step) -> Option<f32> {
        self.nodes.get(step.child as usize).map(|child| child.cost)
    }

    pub fn win(&self, id: Id) -> Option<Win> {
        (self[id].cost == 0.0).then_some(self[id].win)
    }

    /// Marks an attack as won by one of its steps.
    pub fn win_by(&mut self, id: Id, step: usize) {
        let Step { action, child, .. } = self.steps[step];
        (self[id].cost, self[id].win) = (0.0, Win { action, length: self[child].win.length + 1 });
    }

    /// Marks a defence as won by the attacker, after all of its steps.
    pub fn lose_by_all(&mut self, id: Id) {
        let lengths = self.steps[self[id].steps()].iter().map(|step| self[step.child].win.length + 1);
        (self[id].cost, self[id].win.length) = (0.0, lengths.fold(self[id].win.length, u16::max));
    }
}

#[inline]
fn hash(key: u128) -> u64 {
    (key >> 64) as u64 ^ key as u64
}

impl Index<Id> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id as usize]
    }
}

impl IndexMut<Id> for Graph {
    #[inline]
    fn index_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[id as usize]
    }
}
