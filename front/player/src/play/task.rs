use moku_games::{Action, Variant};

use super::TimeLimit;
use crate::protocol::{Inbox, Point, Settings};

/// One request for thought.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub settings: &'a Settings,
    pub inbox: &'a Inbox,
    pub time: TimeLimit,
    /// The number of best moves to show.
    pub lines: usize,
    /// Whether a move may come from the book.
    pub uses_book: bool,
    /// Points that the player may not choose.
    pub blocked: &'a [Point],
}

impl Task<'_> {
    /// Those of the blocked points that are on the board.
    pub fn blocked(&self, variant: &Variant) -> Vec<Action> {
        self.blocked.iter().filter_map(|&point| self.settings.dialect.cell(variant, point)).collect()
    }
}
