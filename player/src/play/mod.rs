//! Choosing moves: the position, the rules, the clock and the search.

mod analysis;
mod board;
mod clock;
mod engine;
mod memory;
mod rules;
mod swap2;

pub(crate) use board::{Board, point_of};
pub(crate) use clock::{Clock, TimeLimit};
pub(crate) use engine::{Engine, Task};
pub(crate) use rules::{choose_game, is_playable, named_game};
pub(crate) use swap2::Swap2Turn;
