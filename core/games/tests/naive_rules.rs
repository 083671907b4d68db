//! Every game, move by move, against a second and naive implementation of its rules.

mod support;

use std::collections::HashMap;

use fastrand::Rng;
use moku_games::{Game, Outcome};
use support::naive::{Judgement, Naive, Rule};
use support::variant;

/// How often the rare parts of the rules came up.
#[derive(Debug, Default)]
struct Seen {
    positions: u32,
    wins: [u32; 3],
    draws: u32,
    passes: u32,
    restricted_positions: u32,
    winning_overlines: u32,
    idle_overlines: u32,
    shut_runs: u32,
    judgements: HashMap<Judgement, u32>,
}

fn compare_game(text: &str, rule: Rule, [width, height, k]: [i32; 3], rng: &mut Rng, seen: &mut Seen) {
    let variant = variant(text);
    let (mut game, mut naive) = (Game::new(&variant), Naive::new(rule, width, height, k));
    let tries = rng.usize(1..=8);
    loop {
        let legal = naive.legal();
        assert_eq!(game.legal(), legal, "{text}\n{game}");
        assert_eq!((game.outcome(), game.plies()), (naive.outcome, naive.turns), "{text}\n{game}");
        seen.positions += 1;
        match naive.outcome {
            Some(Outcome::Win(seat)) => return seen.wins[usize::from(seat)] += 1,
            Some(Outcome::Draw) => return seen.draws += 1,
            None => assert_eq!((game.seat(), game.colour()), (naive.mover, naive.mover), "{text}\n{game}"),
        }
        let mut fouls = naive.empty_cells();
        seen.restricted_positions += u32::from(fouls != legal);
        fouls.retain(|&cell| {
            rule == Rule::Renju && naive.mover == 0 && {
                let judgement = naive.judge(cell);
                *seen.judgements.entry(judgement).or_default() += 1;
                judgement.is_foul()
            }
        });
        assert_eq!(game.forbidden(), fouls, "{text}\n{game}");

        let (action, colour) = (naive.pick(&legal, tries, rng), naive.mover);
        game.play_unchecked(action);
        naive.play(action);
        if action == variant.pass() {
            seen.passes += 1;
            continue;
        }
        assert_eq!(game.colour_at(action), Some(colour));
        let (run, wins) = (naive.longest_run(action, colour), naive.wins(action, colour));
        seen.winning_overlines += u32::from(run > k && wins);
        seen.idle_overlines += u32::from(run > k && !wins);
        seen.shut_runs += u32::from(run == k && !wins);
    }
}

/// Plays on chosen boards, from a single row to the largest, and on many random small ones.
fn compare(rule: Rule) -> Seen {
    let (mut rng, mut seen) = (Rng::with_seed(rule as u64), Seen::default());
    let mut boards = vec![[34, 34, 5], [34, 34, 12], [34, 2, 34], [1, 34, 34], [34, 7, 6], [6, 34, 5]];
    boards.extend([[1, 34, 3], [34, 1, 3], [1, 2, 2], [2, 1, 2], [15, 15, 5], [20, 20, 5]].repeat(4));
    boards.extend((0..400).map(|_| [rng.i32(1..=11), rng.i32(1..=11), rng.i32(2..=7)]));
    if rule == Rule::Renju {
        boards.remove(1);
        boards.extend([[9, 9, 5], [12, 12, 5]].repeat(60));
        boards.iter_mut().for_each(|board| board[2] = 5);
    }
    for [width, height, k] in boards.into_iter().filter(|&[width, height, k]| k <= width.max(height)) {
        compare_game(&rule.on(width, height, k), rule, [width, height, k], &mut rng, &mut seen);
    }
    println!("{rule:?}: {seen:?}");
    assert!(seen.wins[0] > 0 && seen.wins[1] > 0 && seen.draws > 0, "{seen:?}");
    seen
}

#[test]
fn the_classic_games_have_the_stated_defaults() {
    let games = [
        ("tic-tac-toe", Rule::Freestyle, [3, 3, 3]),
        ("mnk", Rule::Freestyle, [3, 3, 3]),
        ("gomoku-freestyle", Rule::Freestyle, [15, 15, 5]),
        ("gomoku", Rule::Exact, [15, 15, 5]),
        ("renju", Rule::Renju, [15, 15, 5]),
        ("caro", Rule::Caro, [15, 15, 5]),
        ("connect-four", Rule::Gravity, [7, 6, 4]),
        ("connect6", Rule::TwoStones, [19, 19, 6]),
        ("three-player-four", Rule::ThreePlayers, [19, 19, 4]),
    ];
    let mut rng = Rng::with_seed(1);
    for (id, rule, board) in games.repeat(5) {
        compare_game(id, rule, board, &mut rng, &mut Seen::default());
    }
}

#[test]
fn overlines_win_in_freestyle_and_with_two_stones_a_turn() {
    assert!(compare(Rule::Freestyle).winning_overlines > 0);
    assert!(compare(Rule::TwoStones).winning_overlines > 0);
}

#[test]
fn overlines_do_nothing_in_gomoku() {
    assert!(compare(Rule::Exact).idle_overlines > 20);
}

#[test]
fn shut_runs_do_nothing_in_caro() {
    let seen = compare(Rule::Caro);
    assert!(seen.shut_runs > 20 && seen.idle_overlines > 20);
    let seen = compare(Rule::CaroOverlineWins);
    assert!(seen.shut_runs > 20 && seen.winning_overlines > 0 && seen.idle_overlines == 0);
}

#[test]
fn renju_has_every_kind_of_foul() {
    use Judgement::{DoubleFour, DoubleThree, FalseThree, Overline};
    let seen = compare(Rule::Renju);
    for kind in [Overline, DoubleFour, DoubleThree, FalseThree] {
        assert!(seen.judgements.get(&kind).is_some_and(|&count| count > 20), "{kind:?}");
    }
    assert!(seen.winning_overlines > 0 && seen.passes > 0);
}

#[test]
fn stones_fall_in_connect_four() {
    assert!(compare(Rule::Gravity).restricted_positions > 1000);
}

#[test]
fn three_players_must_block() {
    let seen = compare(Rule::ThreePlayers);
    assert!(seen.restricted_positions > 100 && seen.wins[2] > 0);
}
