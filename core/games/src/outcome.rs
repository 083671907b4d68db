//! How and why a game ended.

use std::fmt;

/// The most seats that a game may have.
pub const MAX_SEATS: usize = 6;
/// The seats in words.
pub const SEATS: [&str; MAX_SEATS] = ["first", "second", "third", "fourth", "fifth", "sixth"];

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// This seat won.
    Win(u8),
    /// Nobody won.
    Draw,
}

impl Outcome {
    /// The same result with its winner renumbered, as from a colour to the seat that holds it.
    #[inline]
    pub fn map_winner(self, renumber: impl FnOnce(usize) -> usize) -> Self {
        if let Self::Win(winner) = self { Self::Win(renumber(winner.into()) as u8) } else { self }
    }
}

/// The rule that ended a game. All but the goal can end in a draw.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// A goal was reached. The text is its `kind`, with a line's direction on a square board.
    Goal(String),
    /// One move reached a goal for several colours.
    BothGoals,
    /// Play was over, and points were counted.
    Points,
    /// No cell was left.
    FullBoard,
    /// A player had no turn.
    NoMove,
    /// A position occurred for the third time.
    Repetition,
    /// The game reached its greatest length.
    TurnLimit,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Goal(goal) => goal,
            Self::BothGoals => "goals on both sides",
            Self::Points => "points",
            Self::FullBoard => "full board",
            Self::NoMove => "no move",
            Self::Repetition => "repetition",
            Self::TurnLimit => "turn limit",
        })
    }
}
