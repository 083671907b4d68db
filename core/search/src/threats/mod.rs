//! Victory by continuous threats: a win in which every move of the attacker's threatens a win by fours.
//!
//! The defender's replies come from [`ThreatBoard::find_replies`], which leaves out only those that lose to fours, so
//! a win that is found is proved. The search is best-first by *cost*, a guess at the work that a proof still needs,
//! like a proof number. A defence costs the sum over its replies. An attack costs what its cheapest move does, and a
//! move costs more the less the network likes it. As in df-pn, it stays in a subtree until that is no longer the
//! cheapest.

mod expand;
mod graph;

use moku_games::{Action, Game, Replies, ThreatBoard};

use crate::{Evaluator, Leaf};
use graph::{Graph, Id, LOST, NO_ID};

/// A subtree is left once it costs this many times as much as the next best, which saves switching to and fro.
const PATIENCE: f32 = 1.1;
/// A move that is borrowed from a twin is the only one until it costs this many times the guess.
const FAITH_IN_A_TWIN: f32 = 8.0;
/// An untried block counts this many times its cost in the choice of the next reply, and a four so many times.
const RANK_OF_THE_UNTRIED: f32 = 100.0;
const RANK_OF_A_FOUR: f32 = 0.001;
/// Rounding must not leave a child over its limit before it has begun.
const ROUNDING: f32 = 1.001;

/// A forced win.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Win {
    /// The attacker's move.
    pub action: Action,
    /// Stones of both sides until the five, against the longest defence that was looked at.
    pub length: u16,
}

/// When a search for a win gives up.
#[derive(Clone, Copy)]
pub struct Allowance<'a> {
    /// New positions to look at.
    pub nodes: u32,
    /// Asked now and then.
    pub is_stopped: &'a dyn Fn() -> bool,
}

/// Looks for wins by threats, and remembers what it has seen: asking again goes on where it stopped.
pub struct ThreatSearch {
    board: ThreatBoard,
    graph: Graph,
    /// Orders the attacker's moves. Without it they go by the lines that they are on.
    guide: Option<Box<dyn Evaluator>>,
    /// The position that was asked about.
    start: Game,
    leaf: Leaf,
    attacker: usize,
    nodes: u64,
    last_node: u64,
    replies: Replies,
    cells: Vec<Action>,
    ranked: Vec<(f32, Action)>,
}

impl ThreatSearch {
    /// For positions of `game`'s variant, if a [`ThreatBoard`] can hold it, in about `memory` bytes.
    pub fn new(game: &Game, guide: Option<Box<dyn Evaluator>>, memory: usize) -> Option<Self> {
        Some(Self {
            board: ThreatBoard::new(game.variant())?,
            graph: Graph::new(memory),
            guide,
            start: game.clone(),
            leaf: Leaf::new(game.clone()),
            attacker: 0,
            nodes: 0,
            last_node: 0,
            replies: Replies::default(),
            cells: Vec::new(),
            ranked: Vec::new(),
        })
    }

    /// The positions that it has looked at, in all.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// Looks for a win by the mover in an unfinished game that is past its opening. `like` is a similar position that
    /// it has won, whose moves are tried first.
    pub fn find_win(&mut self, game: &Game, like: Option<u128>, allowance: Allowance) -> Option<Win> {
        self.start.clone_from(game);
        self.board.set_up(game);
        (self.attacker, self.last_node) = (game.colour(), self.nodes + u64::from(allowance.nodes));
        if let Some(win) = self.win_without_threes() {
            return Some(win);
        }
        loop {
            if self.graph.is_full() {
                self.graph.keep_wins();
            }
            let twin = like.map_or(NO_ID, |key| self.graph.find_won(key));
            let root = self.attack_node(twin, 1.0);
            self.attack(root, &allowance, f32::MAX);
            if !self.graph.is_full() || !self.graph[root].is_open() || self.is_spent(&allowance) {
                return self.graph.win(root);
            }
        }
    }

    /// The win by threats that it remembers for the colour `mover`, where the stones have this [`ThreatBoard::key`].
    pub fn known_win(&self, stones: u128, mover: usize) -> Option<Win> {
        self.graph.win(self.graph.find(stones ^ turn_key(mover, mover))?)
    }

    /// The key of a position that it has won, and that is `game` with the last stone on one of `others`, not on `last`.
    #[inline]
    pub fn won_sibling(
        &self,
        game: &Game,
        last: Action,
        others: impl Iterator<Item = Action>,
    ) -> Option<u128> {
        let (mover, mut rest) = (game.colour(), None);
        let is_stone = |cell: &Action| cell.index() < game.variant().pass().index();
        let keys = others.filter(|other| is_stone(other) && is_stone(&last)).map(|other| {
            let rest = *rest
                .get_or_insert_with(|| self.board.key_of_game(game) ^ self.board.key_of(last, 1 - mover));
            rest ^ self.board.key_of(other, 1 - mover) ^ turn_key(mover, mover)
        });
        keys.into_iter().find(|&key| self.graph.find_won(key) != NO_ID)
    }

    #[inline]
    fn key(&self, mover: usize) -> u128 {
        self.board.key() ^ turn_key(self.attacker, mover)
    }

    #[inline]
    fn is_spent(&self, allowance: &Allowance) -> bool {
        self.nodes >= self.last_node || self.nodes.is_multiple_of(32) && (allowance.is_stopped)()
    }

    /// Works on a position with the attacker to move, until it is won or costs more than `limit`.
    fn attack(&mut self, id: Id, allowance: &Allowance, limit: f32) {
        while self.graph[id].is_open() {
            let node = self.graph[id];
            let (mut best, mut least, mut second) = (0, LOST, LOST);
            for index in node.steps() {
                let step = self.graph.steps[index];
                let cost = step.weight * self.graph.cost_of(step).unwrap_or(node.guess);
                if cost < least {
                    (best, least, second) = (index, cost, least);
                } else {
                    second = second.min(cost);
                }
            }
            if least == 0.0 {
                return self.graph.win_by(id, best);
            } else if node.is_borrowed {
                // The other moves are not even listed until the twin's has turned out costly.
                second = FAITH_IN_A_TWIN * node.guess;
                if least > second {
                    self.list_attacks(id);
                    continue;
                }
            }
            self.graph[id].cost = least;
            if least > limit || least == LOST || self.is_spent(allowance) || self.graph.is_full() {
                return;
            }
            let step = self.graph.steps[best];
            self.board.add(step.action, self.attacker);
            if step.child == NO_ID {
                let twin = self.twin_after(node.twin, step.action, self.attacker);
                self.graph.steps[best].child = self.defence_node(twin, node.guess);
            }
            let limit = limit.min(PATIENCE * second) / step.weight * ROUNDING;
            self.defend(self.graph.steps[best].child, allowance, limit);
            self.board.take_back();
        }
    }

    /// The same with the defender to move.
    fn defend(&mut self, id: Id, allowance: &Allowance, limit: f32) {
        while self.graph[id].is_open() {
            let node = self.graph[id];
            let (mut next, mut urgency, mut next_cost, mut sum, mut won) = (0, -1.0, 0.0, 0.0, NO_ID);
            for index in node.steps() {
                let step = self.graph.steps[index];
                let known = self.graph.cost_of(step);
                let cost = known.unwrap_or(step.weight * node.guess);
                sum += cost;
                // The hardest reply comes first, as it is the likeliest to end the attack. A four only puts the
                // attack off, so it waits until the wins against the blocks can be borrowed.
                let rank = match known {
                    Some(0.0) => -1.0,
                    None if step.is_four => 0.0,
                    Some(_) if step.is_four => cost * RANK_OF_A_FOUR,
                    None => cost * RANK_OF_THE_UNTRIED,
                    Some(_) => cost,
                };
                if rank > urgency {
                    (next, urgency, next_cost) = (index, rank, cost);
                } else if known == Some(0.0) && !step.is_four {
                    won = step.child;
                }
            }
            if sum == 0.0 {
                return self.graph.lose_by_all(id);
            }
            self.graph[id].cost = sum;
            if sum > limit || sum == LOST || self.is_spent(allowance) || self.graph.is_full() {
                return;
            }
            let step = self.graph.steps[next];
            self.board.add(step.action, 1 - self.attacker);
            if step.child == NO_ID {
                let twin = match self.twin_after(node.twin, step.action, 1 - self.attacker) {
                    // After the four and its block the defender is where it was, but for two stones.
                    NO_ID if step.is_four => id,
                    NO_ID => won,
                    twin => twin,
                };
                self.graph.steps[next].child = self.attack_node(twin, step.weight * node.guess);
            }
            let limit = (limit - (sum - next_cost)).max(next_cost) * ROUNDING;
            self.attack(self.graph.steps[next].child, allowance, limit);
            self.board.take_back();
        }
    }

    /// The twin of the position after `colour` has taken `cell`.
    #[inline]
    fn twin_after(&self, twin: Id, cell: Action, colour: usize) -> Id {
        match twin {
            NO_ID => NO_ID,
            // This is the block of the four that led away from the twin.
            _ if colour == self.attacker && self.graph[twin].is_defence => twin,
            _ => self.graph.find_won(self.graph[twin].key ^ self.board.key_of(cell, colour) ^ 1),
        }
    }
}

/// What a position's key holds besides its stones. A move flips the lowest bit.
#[inline]
fn turn_key(attacker: usize, mover: usize) -> u128 {
    (attacker << 1 | mover) as u128
}
