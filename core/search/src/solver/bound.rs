//! The one question that the searches ask, and its answers.
//!
//! "Can this seat force a win within so many turns?" is alpha-beta with a null window. The seat is called the
//! attacker, and all others defend. An answer holds however the position was reached, even in a game that cycles.

use moku_games::Outcome;

/// A number of turns that is no limit.
pub(super) const FOREVER: u16 = u16::MAX;

#[derive(Clone, Copy)]
pub(super) struct Question {
    pub attacker: usize,
    pub turns: u16,
    /// Whether a slower win that turns up on the way also answers it.
    pub takes_any_win: bool,
}

impl Question {
    pub fn within(attacker: usize, turns: u16) -> Self {
        Self { attacker, turns, takes_any_win: false }
    }

    /// The same question after an action.
    #[inline]
    pub fn next(self, ends_turn: bool) -> Self {
        let spent = u16::from(ends_turn && self.turns != FOREVER);
        Self { turns: self.turns - spent, ..self }
    }

    #[inline]
    pub fn is_answered_by(self, bound: Bound) -> bool {
        match bound {
            Bound::Wins(turns) => turns <= self.turns || self.takes_any_win,
            Bound::Fails(turns) => turns >= self.turns,
        }
    }
}

/// An answer, which may say more than was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bound {
    /// The attacker can force a win within this many turns.
    Wins(u16),
    /// The attacker cannot force a win within this many turns.
    Fails(u16),
}

impl Bound {
    pub const NEVER: Self = Self::Fails(FOREVER);

    #[inline]
    pub fn of(outcome: Outcome, attacker: usize) -> Self {
        if outcome == Outcome::Win(attacker as u8) { Self::Wins(0) } else { Self::NEVER }
    }

    /// The answer for a mover with no action tried yet, from which [`Self::or_else`] starts.
    #[inline]
    pub fn worst(mover_attacks: bool) -> Self {
        if mover_attacks { Self::NEVER } else { Self::Wins(0) }
    }

    /// Whether the mover has what it wants, and need try no other action.
    #[inline]
    pub fn suits(self, mover_attacks: bool) -> bool {
        matches!(self, Self::Wins(_)) == mover_attacks
    }

    /// The answer given one more action to choose from, where those so far did not suit the mover.
    #[inline]
    pub fn or_else(self, other: Self) -> Self {
        match (self, other) {
            (Self::Wins(a), Self::Wins(b)) => Self::Wins(a.max(b)),
            (Self::Fails(a), Self::Fails(b)) => Self::Fails(a.min(b)),
            _ => other,
        }
    }

    /// The same answer, seen from before an action.
    #[inline]
    pub fn before(self, ends_turn: bool) -> Self {
        match self {
            Self::Wins(turns) => Self::Wins(turns + u16::from(ends_turn)),
            Self::Fails(turns) => Self::Fails(turns.saturating_add(ends_turn.into())),
        }
    }

    pub fn turns(self) -> u16 {
        let (Self::Wins(turns) | Self::Fails(turns)) = self;
        turns
    }
}
