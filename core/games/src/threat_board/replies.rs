//! The defender's replies that need a search, because no win by fours answers them.

use super::{Effort, Fours, ThreatBoard};
use crate::Action;

/// The replies of a colour under attack. Each reply that is left out loses to fours.
#[derive(Clone, Default)]
pub struct Replies {
    /// Those that make no four.
    pub blocks: Vec<Action>,
    /// Those that make one, and so put off the attack.
    pub fours: Vec<Action>,
    /// The longest loss among those left out, in stones of both sides, the reply included.
    pub longest_loss: u16,
}

impl ThreatBoard {
    /// Finds the replies of `defender`, who is to move and has no four, and says whether there is a threat: a four,
    /// or a win by fours were the defender to pass. Without one it finds replies only if `even_if_quiet`.
    pub fn find_replies(
        &mut self,
        defender: usize,
        effort: Effort,
        even_if_quiet: bool,
        replies: &mut Replies,
    ) -> bool {
        let attacker = 1 - defender;
        replies.blocks.clear();
        replies.fours.clear();
        replies.longest_loss = 2;
        if let Fours::At(_, stops) = self.fours(attacker) {
            for stop in stops {
                if self.allows(stop, defender) {
                    self.judge_reply(stop, defender, effort, replies);
                }
            }
            // However it is made, a block of a four is no way to put the attack off.
            replies.blocks.append(&mut replies.fours);
            return true;
        }
        let Some((_, length)) = self.win_by_fours(attacker, effort) else {
            if even_if_quiet {
                self.fill_allowed(defender, &mut replies.blocks);
            }
            return false;
        };
        replies.longest_loss = length + 1;
        let (mut zone, stones_only_help) =
            (self.search.zone, self.windows.goals.iter().all(|goal| !goal.exact));
        for cell in { zone }.iter().map(Action) {
            if !zone.contains(cell.0) || !self.allows(cell, defender) {
                continue;
            }
            // Where a stone never hurts its owner, a win despite this one is a win without it too.
            if self.judge_reply(cell, defender, effort, replies) && stones_only_help {
                zone.intersect(&self.search.zone);
            }
        }
        replies.blocks.retain(|cell| zone.contains(cell.0));
        true
    }

    /// Puts the cells first that promise the two colours most.
    pub fn sort_by_promise(&self, cells: &mut [Action]) {
        cells.sort_by_cached_key(|&cell| std::cmp::Reverse(self.promise(cell, 0) + self.promise(cell, 1)));
    }

    /// Lists the reply unless it loses to fours, and says whether it does so without making a four itself.
    fn judge_reply(&mut self, cell: Action, defender: usize, effort: Effort, replies: &mut Replies) -> bool {
        self.add(cell, defender);
        let is_four = self.fours(defender) != Fours::None;
        let loss = self.win_by_fours(1 - defender, effort);
        self.take_back();
        match loss {
            Some((_, length)) => replies.longest_loss = replies.longest_loss.max(length + 1),
            None if is_four => replies.fours.push(cell),
            None => replies.blocks.push(cell),
        }
        loss.is_some() && !is_four
    }
}
