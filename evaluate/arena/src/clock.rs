//! Time controls.

use std::time::Duration;

/// Kept in hand before a forfeit, for a search to return.
const RESERVE: Duration = Duration::from_millis(20);

/// The clock of every player in a match. The time for one move is part of a player's budget.
#[derive(Clone, Copy, Debug)]
pub struct TimeControl {
    /// Each player's time for a whole game.
    pub game: Option<Duration>,
    /// Added to that after each of its moves.
    pub increment: Duration,
    /// By how much a player may overstep a limit before it forfeits.
    pub tolerance: Duration,
}

impl Default for TimeControl {
    fn default() -> Self {
        Self { game: None, increment: Duration::ZERO, tolerance: Duration::from_secs(1) }
    }
}

/// One player's time in one game.
pub(crate) struct Clock {
    pub control: TimeControl,
    /// The limit for one move.
    pub turn: Option<Duration>,
    /// The game clock with the increments so far. Keeping it apart from `used` remembers an overdraft.
    granted: Option<Duration>,
    pub used: Duration,
    pub moves: u32,
}

impl Clock {
    pub fn new(control: TimeControl, turn: Option<Duration>) -> Self {
        Self { control, turn, granted: control.game, used: Duration::ZERO, moves: 0 }
    }

    /// What remains on the game clock.
    pub fn left(&self) -> Option<Duration> {
        self.granted.map(|granted| granted.saturating_sub(self.used))
    }

    /// The time after which the next move forfeits.
    pub fn allowed(&self) -> Option<Duration> {
        let tolerance = self.control.tolerance;
        let game = self.granted.map(|granted| (granted + tolerance).saturating_sub(self.used));
        self.turn.map(|turn| turn + tolerance).into_iter().chain(game).min()
    }

    /// The longest search that is safe.
    pub fn safe(&self) -> Option<Duration> {
        self.allowed().map(|allowed| allowed - RESERVE.min(allowed / 2))
    }

    /// Books a move, and says whether it came in time.
    pub fn charge(&mut self, time: Duration) -> bool {
        let is_in_time = self.allowed().is_none_or(|allowed| time <= allowed);
        self.used += time;
        self.moves += 1;
        self.granted = self.granted.map(|granted| granted + self.control.increment);
        is_in_time
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tolerance_is_granted_once_on_the_game_clock() {
        let ms = Duration::from_millis;
        let mut clock =
            Clock::new(TimeControl { game: Some(ms(100)), increment: ms(10), tolerance: ms(50) }, None);
        assert!(clock.charge(ms(140)));
        assert_eq!((clock.left(), clock.allowed()), (Some(ms(0)), Some(ms(20))));
        assert!(!clock.charge(ms(21)));
    }
}
