//! The moves of a new position, and what each is guessed to cost.

use moku_games::{Effort, Fours};

use super::graph::{Id, LOST, NO_ID};
use super::{ThreatSearch, Win};

/// For the position that is asked about.
const THOROUGH: Effort = Effort { narrow: 100, wide: 100 };
/// For the defender's replies. Where no network orders the threes, it pays to find more by fours.
const GUIDED: Effort = Effort { narrow: 35, wide: 0 };
const UNGUIDED: Effort = Effort { narrow: 100, wide: 0 };
/// A move's weight is `e` to this power times the gap from its logit to the best.
const WEIGHT_POWER: f32 = 0.4;
/// Without a network it is the best promise over its own, to this power.
const PROMISE_POWER: f32 = 2.0;
/// The gap within which a three or a four is tried, and that for any other move, which may threaten all the same.
const ATTACK_GAP: f32 = 6.0;
const QUIET_GAP: f32 = 1.2;
const MOST_ATTACKS: usize = 14;
/// An untried move is guessed to leave so many replies.
const USUAL_REPLIES: f32 = 2.5;
/// A lost position is guessed to cost `e` to this power times as much as a won one.
const DOUBT: f32 = 2.0;
const WEIGHT_OF_A_FOUR: f32 = 0.1;

impl ThreatSearch {
    pub(super) fn win_without_threes(&mut self) -> Option<Win> {
        let (action, length) = match self.board.fours(self.attacker) {
            Fours::At(five, _) => (five, 1),
            Fours::None => self.board.win_by_fours(self.attacker, THOROUGH)?,
        };
        Some(Win { action, length })
    }

    /// The node for the board with the attacker to move, who has no win by fours.
    pub(super) fn attack_node(&mut self, twin: Id, guess: f32) -> Id {
        let key = self.key(self.attacker);
        if let Some(id) = self.graph.find(key) {
            return id;
        }
        self.nodes += 1;
        let id = self.graph.add(key, false, twin, guess);
        let borrowed = (twin != NO_ID && !self.graph[twin].is_defence).then(|| self.graph[twin].win.action);
        if let Fours::At(_, stops) = self.board.fours(1 - self.attacker) {
            let stops = stops.into_iter().filter(|&stop| self.board.allows(stop, self.attacker));
            self.graph.set_steps(id, stops.map(|stop| (stop, 1.0, false)));
        } else if let Some(action) = borrowed.filter(|&action| self.board.allows(action, self.attacker)) {
            self.graph.set_steps(id, [(action, 1.0, false)]);
            self.graph[id].is_borrowed = true;
        } else {
            self.list_attacks(id);
        }
        id
    }

    /// Gives the node all the moves that are worth a try.
    pub(super) fn list_attacks(&mut self, id: Id) {
        self.graph[id].is_borrowed = false;
        self.board.fill_attacks(self.attacker, &mut self.cells);
        self.ranked.clear();
        match &mut self.guide {
            _ if self.cells.is_empty() => {}
            Some(guide) => {
                let leaf = &mut self.leaf;
                leaf.game.clone_from(&self.start);
                self.board.added().for_each(|cell| leaf.game.play_unchecked(cell));
                leaf.game.fill_legal(&mut leaf.actions);
                guide.evaluate(&mut [leaf]);
                let top = crate::ranking::largest(&leaf.logits);
                for (&action, logit) in leaf.actions.iter().zip(&leaf.logits) {
                    let gap = top - logit;
                    // A favourite of the network's may threaten without making a three.
                    if gap < QUIET_GAP || gap < ATTACK_GAP && self.cells.binary_search(&action).is_ok() {
                        self.ranked.push((WEIGHT_POWER * gap, action));
                    }
                }
                let score = leaf.value.score(leaf.game.seat(), 2);
                self.graph[id].guess = USUAL_REPLIES * (DOUBT * (1.0 - score)).exp();
            }
            None => {
                let promise = |&cell| {
                    let [own, other] =
                        [self.attacker, 1 - self.attacker].map(|colour| self.board.promise(cell, colour));
                    (-((own + other / 4) as f32).ln() * PROMISE_POWER, cell)
                };
                self.ranked.extend(self.cells.iter().map(promise));
                let least = self.ranked.iter().fold(LOST, |least, &(gap, _)| gap.min(least));
                self.ranked.iter_mut().for_each(|(gap, _)| *gap -= least);
                self.graph[id].guess = USUAL_REPLIES;
            }
        }
        self.ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        self.ranked.truncate(MOST_ATTACKS);
        self.graph.set_steps(id, self.ranked.iter().map(|&(gap, action)| (action, gap.exp(), false)));
    }

    /// The node for the board with the defender to move.
    pub(super) fn defence_node(&mut self, twin: Id, guess: f32) -> Id {
        let defender = 1 - self.attacker;
        let key = self.key(defender);
        if let Some(id) = self.graph.find(key) {
            return id;
        }
        self.nodes += 1;
        let id = self.graph.add(key, true, twin, (guess / USUAL_REPLIES).max(0.01));
        let effort = if self.guide.is_some() { GUIDED } else { UNGUIDED };
        if !self.board.find_replies(defender, effort, false, &mut self.replies) {
            self.graph[id].cost = LOST;
            return id;
        }
        let replies = &mut self.replies;
        self.board.sort_by_promise(&mut replies.blocks);
        let blocks = replies.blocks.iter().map(|&cell| (cell, 1.0, false));
        self.graph
            .set_steps(id, blocks.chain(replies.fours.iter().map(|&cell| (cell, WEIGHT_OF_A_FOUR, true))));
        self.graph[id].win.length = replies.longest_loss;
        id
    }
}
