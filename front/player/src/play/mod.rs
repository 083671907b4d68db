//! Choosing moves: the position, the rules, the clock and the search.

mod analysis;
mod board;
mod clock;
mod memory;
mod rules;
mod swap2;
mod task;
mod thinker;

pub(crate) use board::Board;
pub(crate) use clock::{Clock, TimeLimit};
pub(crate) use rules::{check_own, choose_game, is_playable, named_game};
pub(crate) use swap2::Swap2Turn;
pub(crate) use task::Task;
pub(crate) use thinker::Thinker;
