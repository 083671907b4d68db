//! Quick paired games between two players, as ratings need them.

use std::sync::Mutex;

use anyhow::Result;
use moku_games::{Action, Variant};

use crate::clock::TimeControl;
use crate::fingerprint::Fingerprint;
use crate::pairs::Pairs;
use crate::player::Player;
use crate::referee::{GameStart, Referee};
use crate::schedule::Schedule;

/// Plays a pair of games from each of up to `count` openings, on one thread, and returns the first player's results.
/// An opening is drawn only when its games are due. Once `stop` says so, only the finished pairs count.
pub fn duel(
    variant: &Variant,
    players: [&Player; 2],
    (count, openings): (usize, impl Iterator<Item = Vec<Action>> + Send),
    seed: u64,
    stop: &dyn Fn() -> bool,
) -> Result<Pairs> {
    let (schedule, openings) = (Schedule::new(2, variant.seats(), false, 2 * count), openings.fuse());
    let openings = Mutex::new(openings.flat_map(|opening| [opening.clone(), opening]));
    let start = |number: usize, _: &_| {
        let (seats, seed) = (schedule.fixture(number).seats, Fingerprint::of([seed, number as u64]));
        let opening = openings.lock().ok().and_then(|mut openings| openings.next());
        Ok(opening.map(|opening| GameStart { players: players.into(), seats, opening, seed, observer: () }))
    };
    let (referee, mut half_points) = (
        Referee { variant, players: players.into(), time: TimeControl::default(), threads: 1 },
        vec![None; 2 * count],
    );
    referee.play(2 * count, start, |finished| {
        finished.into_iter().for_each(|(number, game, ())| half_points[number] = Some(game.half_points(0)));
        Ok(!stop())
    })?;
    let mut pairs = Pairs::default();
    half_points.chunks(2).filter_map(|pair| Some(pair[0]? + pair[1]?)).for_each(|points| pairs.add(points));
    Ok(pairs)
}
