//! The general engine: a game as a combination of parts.
//!
//! A *turn* is played in one of several ways, each a list of *steps*. A step is an action with the restrictions on
//! it and the effects that follow it. Goals end the game. Each action, restriction, effect and goal is a file in the
//! folder of that name, listed in that folder's `mod.rs`, and reads its own keys from the variant file.

mod actions;
mod bounds;
mod builder;
mod condition;
mod effects;
mod ending;
mod goals;
mod piece;
mod restrictions;
mod rules;
mod state;
mod step;
mod symbols;
mod turn;

pub use piece::Piece;
pub use rules::Rules;
pub use state::{Marks, Square, State};
pub use turn::Scene;

/// What nearly every part needs.
mod prelude {
    pub use anyhow::Result;

    pub(crate) use super::builder::{Builder, Register};
    pub(crate) use super::piece::{Piece, PieceRule, Selector};
    pub(crate) use super::rules::Rules;
    pub(crate) use super::state::{Marks, State};
    pub(crate) use super::step::{Click, Move, NOWHERE, Step};
    pub(crate) use super::turn::Scene;
    pub(crate) use crate::board::{Board, Cell, Directions, Point, Ray};
    pub(crate) use crate::file::{Node, Table};

    /// Reads one kind of part from its table.
    pub(crate) type Read<T> = fn(&Table, &mut Builder) -> Result<Box<T>>;

    /// The longest line that a board can have.
    pub const LONGEST: i64 = crate::MAX_SIDE as i64;
}
