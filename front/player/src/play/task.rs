use super::TimeLimit;
use crate::protocol::{Inbox, Settings};

/// One request for thought.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub settings: &'a Settings,
    pub inbox: &'a Inbox,
    pub time: TimeLimit,
    /// The number of best moves to show.
    pub lines: usize,
}
