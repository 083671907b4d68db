//! Quick paired games between two players, as ratings need them.

use std::sync::Mutex;

use anyhow::Result;
use itertools::Itertools;
use moku_games::{Action, Variant};

use crate::evidence::Series;
use crate::played::line_key;
use crate::schedule::Schedule;
use crate::seated::Seeds;
use crate::{Evidence, Fingerprint, GameStart, Observer, Player, Referee, TimeControl};

/// Goes with a game, to tell afterwards which opening it had.
struct OpeningKey(u64);

impl Observer for OpeningKey {}

/// Plays a pair of games from each of up to `count` openings, and returns the first player's results.
/// An opening is drawn only when its games are due. Once `stop` says so, only the finished pairs count.
pub fn duel(
    variant: &Variant,
    (players, threads): ([&Player; 2], usize),
    (count, openings): (usize, impl Iterator<Item = Vec<Action>> + Send),
    seed: u64,
    stop: &dyn Fn() -> bool,
) -> Result<Evidence> {
    let schedule = Schedule::new(2, variant.seats(), false, 2 * count);
    let openings = Mutex::new((openings.fuse(), Vec::new()));
    let start = |number: usize, _: &_| {
        // Threads may ask out of order, and both games of a pair must get the same.
        let opening = openings.lock().ok().and_then(|mut openings| {
            let (source, drawn) = &mut *openings;
            drawn.extend(source.take((number / 2 + 1).saturating_sub(drawn.len())));
            drawn.get(number / 2).cloned()
        });
        let Some(opening) = opening else { return Ok(None) };
        let seats = schedule.fixture(number).seats;
        let seeds = [0, 1].map(|player| Seeds::new(Fingerprint::of([seed, number as u64, player]))).into();
        let observer = OpeningKey(line_key(variant, &opening));
        Ok(Some(GameStart { players: players.into(), seats, opening, seeds, observer }))
    };
    let mut games = vec![None; 2 * count];
    let referee = Referee { variant, players: players.into(), time: TimeControl::default(), threads };
    referee.play(2 * count, start, |finished| {
        if let Some((number, game, OpeningKey(opening))) = finished {
            games[number] = Some((game.half_points(0), game.key(variant), opening));
        }
        Ok(!stop())
    })?;
    let has_several_openings = !games.iter().flatten().map(|(.., opening)| opening).all_equal();
    let mut series = Series::default();
    for pair in games.chunks(2) {
        if let [Some((points, game, opening)), Some((more_points, other, _))] = *pair {
            series.add(points + more_points, [game, other], has_several_openings.then_some(opening));
        }
    }
    Ok(series.evidence())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duel_is_worth_no_more_than_its_distinct_games() {
        let worth = |game: &str, moves| {
            let variant: Variant = game.parse().unwrap();
            let player = Player::new(&"random".parse().unwrap(), &variant).unwrap();
            let openings = (20, std::iter::repeat(variant.parse_moves(moves).unwrap()));
            let evidence = duel(&variant, ([&player; 2], 1), openings, 1, &|| false).unwrap();
            assert_eq!(evidence.pairs.count(), 20.0);
            evidence.worth
        };
        assert_eq!(worth("tic-tac-toe", "a1 b2 c3 b1 b3 a3 c1 c2"), 1.0);
        assert_eq!(worth("gomoku-freestyle", "h8"), 20.0);
    }

    #[test]
    fn threads_change_no_result() {
        let variant: Variant = "connect-four".parse().unwrap();
        let players = ["mcts@8", "mcts@4"].map(|spec| Player::new(&spec.parse().unwrap(), &variant).unwrap());
        let [one, four] = [1, 4].map(|threads| {
            let mut sampler = moku_search::OpeningSampler::new(&variant, 1);
            let openings = (60, std::iter::repeat_with(|| sampler.random()).take(50));
            duel(&variant, (players.each_ref(), threads), openings, 1, &|| false).unwrap().pairs
        });
        assert!(one.0 == four.0 && one.count() == 50.0);
    }
}
