use moku_games::{Action, Outcome, Variant};

use crate::fingerprint::Fingerprint;
use crate::forfeit::Fault;
use crate::thought::Thought;

/// A finished game.
pub struct Played {
    /// The player in each seat.
    pub seats: Vec<usize>,
    /// From the empty board, the opening's included.
    pub actions: Vec<Action>,
    /// For each action. It is empty for a game that was read back.
    pub thoughts: Vec<Thought>,
    /// A forfeit is a win for the opponent if there is only one, or else a draw among the others.
    pub outcome: Outcome,
    /// The player that forfeited, and why.
    pub(crate) forfeit: Option<(usize, Fault)>,
    /// Whether it was ended early because the players agreed on the outcome.
    pub(crate) is_adjudicated: bool,
    /// For each player of the match, its moves and the seconds that they took.
    pub effort: Vec<(u32, f64)>,
}

impl Played {
    /// The player that forfeited, and why.
    pub fn forfeiter(&self) -> Option<(usize, &str)> {
        self.forfeit.as_ref().map(|(player, fault)| (*player, &*fault.reason))
    }

    /// 2 if `player` won, 1 if it drew and 0 if it lost.
    pub fn half_points(&self, player: usize) -> usize {
        match self.outcome {
            Outcome::Win(seat) => 2 * usize::from(self.seats[usize::from(seat)] == player),
            Outcome::Draw => usize::from(self.forfeit.as_ref().is_none_or(|(loser, _)| *loser != player)),
        }
    }

    /// Equal for games in which the same players made the same moves, up to symmetry.
    pub fn key(&self, variant: &Variant) -> u64 {
        Fingerprint::of(
            self.seats.iter().map(|&player| player as u64).chain([line_key(variant, &self.actions)]),
        )
    }
}

/// Equal for lines of play that are the same up to symmetry.
pub(crate) fn line_key(variant: &Variant, actions: &[Action]) -> u64 {
    let image = |symmetry| {
        Fingerprint::of(actions.iter().map(|&action| variant.transform(action, symmetry).0.into()))
    };
    (0..variant.symmetry_count()).map(image).min().unwrap_or_default()
}

/// The result when the player `loser` forfeits.
pub(crate) fn outcome_of_forfeit(seats: &[usize], loser: usize) -> Outcome {
    let others: Vec<_> = (0..seats.len()).filter(|&seat| seats[seat] != loser).collect();
    match others[..] {
        [first, ..] if others.iter().all(|&seat| seats[seat] == seats[first]) => Outcome::Win(first as u8),
        _ => Outcome::Draw,
    }
}
