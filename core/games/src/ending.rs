//! Why a game ended.

use std::fmt;

use crate::{Game, Outcome};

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

impl Game {
    /// Why the game is over; `None` while it goes on. It searches the whole board, so it is slow.
    pub fn ending(&self) -> Option<Ending> {
        let outcome = match self.outcome()? {
            Outcome::Win(seat) => Outcome::Win(self.colour_of(seat.into()) as u8),
            Outcome::Draw => Outcome::Draw,
        };
        let rules = self.variant().parts();
        Some(match self.scene() {
            Some(scene) => rules.cause_of(scene.state, outcome),
            None => {
                let stones = self.variant().cells().filter_map(|cell| Some((cell, self.colour_at(cell)?)));
                rules.cause_of(&rules.set_up(&stones.collect::<Vec<_>>(), self.colour()), outcome)
            }
        })
    }
}
