//! Examples from João Pedro Neto's survey of the Moku family, replayed.

mod reference;
mod support;

use std::collections::BTreeSet;

use moku_games::{Action, Game, Outcome, Tactic, Variant};
use serde_json::Value;
use support::{after, cells, position, variant};

fn record(id: &str) -> Option<Value> {
    let text = std::fs::read_to_string(reference::data("survey_records.json")?).unwrap();
    let survey: Value = serde_json::from_str(&text).unwrap();
    Some(survey["records"].as_array().unwrap().iter().find(|record| record["id"] == id).unwrap().clone())
}

fn moves(variant: &Variant, names: &Value) -> Vec<Action> {
    let names = names.as_array().unwrap().iter();
    names.flat_map(|name| variant.parse_moves(name.as_str().unwrap()).unwrap()).collect()
}

#[test]
fn the_connect6_game_reaches_its_diagram() {
    let Some(record) = record("connect6-1") else { return };
    let variant = variant("connect6");
    let mut game = Game::new(&variant);
    for (turn, names) in record["turns"].as_array().unwrap().iter().enumerate() {
        for action in moves(&variant, names) {
            assert_eq!((game.seat(), game.plies()), (turn % 2, turn as u32));
            game.try_play(action).unwrap();
        }
    }
    assert_eq!(game.outcome(), None);
    for (colour, symbol) in ["x", "o"].into_iter().enumerate() {
        let mut expected = moves(&variant, &record["final_stones"][symbol]);
        expected.sort();
        let found: Vec<_> = cells(&variant).filter(|&cell| game.colour_at(cell) == Some(colour)).collect();
        assert_eq!(found, expected);
    }
    // The survey says that Black wins next turn.
    assert!(matches!(game.tactics(0, &mut Vec::new()), Tactic::Loss(_, 4)), "{game}");
}

#[test]
fn in_the_three_player_example_the_duty_to_block_lets_red_win() {
    let Some(record) = record("three-player-example") else { return };
    let variant = variant("three-player-four");
    let mut stones = Vec::new();
    for (y, row) in record["start_diagram"]["rows"].as_array().unwrap().iter().enumerate() {
        for (x, symbol) in row.as_str().unwrap().chars().enumerate() {
            stones.extend("oxr".find(symbol).map(|colour| (variant.cell(x, y).unwrap(), colour)));
        }
    }
    let mut game = Game::set_up(&variant, &stones, 1).unwrap();
    for mark in ["1", "2"] {
        game.try_play(moves(&variant, &record["marks"][mark])[0]).unwrap();
    }
    assert_eq!((game.seat(), variant.format_moves(&game.legal()).as_str()), (0, "b4"));
    game.play_unchecked(game.legal()[0]);
    assert_eq!(variant.format_moves(&game.legal()), "b7 f7");
    for block in game.legal() {
        let game = after(&game, block);
        assert!(game.legal().into_iter().any(|cell| after(&game, cell).outcome() == Some(Outcome::Win(2))));
    }
}

/// Turns a record's column index and row number into a column and a row from 0.
type Layout = fn(i32, i32) -> (i32, i32);

fn locate(variant: &Variant, layout: Layout, name: &str) -> Action {
    let (x, y) = layout(i32::from(name.as_bytes()[0] - b'a'), name[1..].parse().unwrap());
    variant.cell(x as usize, y as usize).expect(name)
}

fn names(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().map(|name| name.as_str().unwrap())
}

/// Plays a record's turns, and checks all that it says of the board on the way.
fn replay(record: &Value, mut game: Game, layout: Layout) -> Game {
    let (variant, id) = (game.variant().clone(), &record["id"]);
    let locate_all = |list| names(list).map(|name| locate(&variant, layout, name)).collect::<BTreeSet<_>>();
    let check_stones = |game: &Game, stones| {
        let [black, white, neutral] =
            ["x", "o", "neutral"].map(|key| locate_all(Value::get(stones, key).unwrap_or(&Value::Null)));
        for (colour, expected) in [&black, &white].into_iter().enumerate() {
            let found: BTreeSet<_> =
                variant.cells().filter(|&cell| game.colour_at(cell) == Some(colour)).collect();
            assert_eq!(&found, expected, "{id}\n{game}");
        }
        assert_eq!(game.stone_count(), black.len() + white.len() + neutral.len(), "{id}");
    };
    for (turn, number) in record["turns"].as_array().unwrap().iter().zip(1..) {
        let before = game.clone();
        for name in names(turn).flat_map(|name| name.split('-')) {
            let action = if name == "take" {
                variant.parse_moves(name).unwrap()[0]
            } else {
                locate(&variant, layout, name)
            };
            game.try_play(action).unwrap_or_else(|error| panic!("{id}, turn {number}: {error}\n{game}"));
        }
        assert_eq!((game.plies() - before.plies(), game.is_mid_turn()), (1, false), "{id}, turn {number}");
        if let Some(flips) = record.get("flips_by_turn") {
            let is_flipped = |&cell: &Action| {
                before.colour_at(cell).is_some_and(|colour| game.colour_at(cell) != Some(colour))
            };
            assert_eq!(
                variant.cells().filter(is_flipped).collect::<BTreeSet<_>>(),
                locate_all(&flips[number.to_string()]),
                "{id}"
            );
        }
        if record["checkpoint"]["after_turn"] == number {
            check_stones(&game, &record["checkpoint"]["stones"]);
        }
    }
    record.get("final_stones").into_iter().for_each(|stones| check_stones(&game, stones));
    let expected = (record["terminal_at_end"] == "x wins").then_some(Outcome::Win(game.seat_of(0) as u8));
    assert_eq!(game.outcome(), expected, "{id}");
    game
}

#[test]
fn the_games_reach_their_diagrams() {
    let table: [(&str, &str, Layout); 9] = [
        // The record numbers half cells along each row.
        ("hex-motu-1", "hex-motu", |x, y| ((x + 8 - y) / 2, y - 1)),
        ("in-love-5", "in-love-gomoku:size=19", |x, y| (x - 4, y - 14)),
        ("in-love-4", "in-love-gomoku:size=19,k=4", |x, y| (x - 2, y - 10)),
        ("neumoku-1", "neumoku:opening=free", |x, y| (x - 5, y + 5)),
        ("chicken-1", "chicken-gomoku", |x, y| (x, y - 1)),
        ("chicken-2", "chicken-gomoku", |x, y| (x, y - 1)),
        ("chicken-3", "chicken-gomoku", |x, y| (x, y - 1)),
        ("pentello-1", "pentello:opening=free", |x, y| (x - 4, y + 3)),
        ("pentello-2", "pentello:opening=free", |x, y| (x - 4, y + 3)),
    ];
    for (id, text, layout) in table {
        let Some(record) = record(id) else { return };
        let mut game = replay(&record, Game::new(&variant(text)), layout);
        if id == "pentello-1" {
            for name in ["o4", "q6"] {
                game.try_play(locate(game.variant(), layout, name)).unwrap();
            }
            assert_eq!(game.outcome(), Some(Outcome::Win(0)));
        }
    }
}

#[test]
fn the_in_love_puzzle_is_won_by_a_lone_stone() {
    let Some(record) = record("in-love-puzzle") else { return };
    let start = |rule: &str| {
        let list = |symbol: &str| names(&record["start_stones"][symbol]).collect::<Vec<_>>().join(" ");
        position(
            &variant(&format!("in-love-gomoku:columns=12,rows=10,lone_stone={rule}")),
            &list("x"),
            &list("o"),
            0,
        )
    };
    let game = replay(&record, start("winning-only"), |x, y| (x, y - 1));
    let (mut strict, actions) = (start("never"), game.variant().parse_moves("h6,g5 h5,i4 g6").unwrap());
    assert_eq!(actions.iter().position(|&action| strict.try_play(action).is_err()), Some(4));
}

fn diagram(record: &Value, variant: &Variant, mover: usize) -> Game {
    let mut stones = Vec::new();
    for (y, row) in names(&record["start_diagram"]["rows"]).enumerate() {
        let stone = |(x, symbol)| Some((variant.cell(x, y)?, "xo".find::<char>(symbol)?));
        stones.extend(row.chars().enumerate().filter_map(stone));
    }
    Game::set_up(variant, &stones, mover).unwrap()
}

#[test]
fn in_the_progressive_example_black_cannot_stop_both_fives() {
    let Some(record) = record("progressive-example") else { return };
    let variant = variant("progressive-gomoku-groups");
    let marks = moves(&variant, &record["marks"]["1"]);
    for (mark, other) in [(marks[0], marks[1]), (marks[1], marks[0])] {
        let mut game = diagram(&record, &variant, 0);
        game.try_play(mark).unwrap();
        assert!(game.is_mid_turn() && !game.legal().contains(&other));
        game.try_play(variant.parse_moves("end-turn").unwrap()[0]).unwrap();
        game.try_play(other).unwrap();
        assert_eq!(game.outcome(), Some(Outcome::Win(1)));
    }
}

#[test]
fn in_the_gomoku_example_white_threatens_to_win_by_fours() {
    let Some(record) = record("gomoku-example") else { return };
    let mut game = diagram(&record, &variant("gomoku"), 1);
    assert!(matches!(game.tactics(10_000, &mut Vec::new()), Tactic::Win(..)), "{game}");
}
