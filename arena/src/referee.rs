//! Playing one game of a match.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use moku_base::input_error;
use moku_games::{Action, Game, Outcome, Variant};

use crate::Match;
use crate::fingerprint::Fingerprint;
use crate::forfeit::{Cause, Fault};
use crate::schedule::Fixture;

/// A finished game.
pub(crate) struct Played {
    /// The player in each seat.
    pub seats: Vec<usize>,
    /// From the empty board, the opening's included.
    pub actions: Vec<Action>,
    /// A forfeit is a win for the opponent if there is only one, or else a draw among the others.
    pub outcome: Outcome,
    /// The player that forfeited, and why.
    pub forfeit: Option<(usize, Fault)>,
    /// For each player of the match, its moves and the seconds that they took.
    pub effort: Vec<(u32, f64)>,
}

impl Played {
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

/// Plays game `number`, unless `stop` is set before its end. An engine that cannot start is an error.
pub(crate) fn play(
    setup: &Match,
    number: usize,
    fixture: Fixture,
    stop: &AtomicBool,
) -> Option<Result<Played>> {
    let Fixture { round, seats } = fixture;
    let mut actions = setup.opening(round).to_vec();
    let mut game = Game::new(&setup.variant);
    actions.iter().for_each(|&action| game.play_unchecked(action));
    let sit = |player: usize| {
        let seed = Fingerprint::of([setup.seed, number as u64, player as u64]);
        seats.contains(&player).then(|| setup.players[player].sit(&game, setup.time, seed, stop))
    };
    let mut seated: Vec<_> = (0..setup.players.len()).map(sit).collect();
    let (outcome, forfeit) = loop {
        if let Some(outcome) = game.outcome() {
            break (outcome, None);
        }
        let player = seats[game.seat()];
        match seated[player].as_mut()?.act(&game, &actions) {
            _ if stop.load(Relaxed) => return None,
            Ok(reply) => {
                reply.iter().for_each(|&action| game.play_unchecked(action));
                actions.extend(reply);
            }
            Err(Fault { cause: Cause::Start, reason }) => {
                let name = setup.players[player].name();
                return Some(Err(input_error!(
                    "cannot start {name}: it {reason}; repair it and repeat the command"
                )));
            }
            Err(fault) => break (outcome_of_forfeit(&seats, player), Some((player, fault))),
        }
    };
    let clocks = seated.iter().map(|seated| seated.as_ref().map(|seated| &seated.clock));
    let effort = clocks.map(|clock| clock.map_or((0, 0.0), |clock| (clock.moves, clock.used.as_secs_f64())));
    Some(Ok(Played { effort: effort.collect(), seats, actions, outcome, forfeit }))
}
