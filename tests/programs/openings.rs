//! `moku openings`.

use std::collections::HashSet;

use moku_games::{Game, Variant};
use moku_records::Rules;

use crate::support::Scratch;

#[test]
fn openings_are_distinct_balanced_repeatable_and_keep_to_their_zone() {
    let (scratch, variant) = (Scratch::new(), "gomoku:size=9".parse::<Variant>().unwrap());
    let command =
        "openings --game gomoku:size=9 --stones 3 --count 12 --zone 3 --player mcts@200 --seed 1 --threads 2";
    let (report, mut seen) = (scratch.json(command), HashSet::new());
    assert_eq!(report, scratch.json(command));
    for opening in report["openings"].as_array().unwrap() {
        let actions = variant.parse_moves(opening["moves"].as_str().unwrap()).unwrap();
        let is_central =
            |&cell| variant.coordinates(cell).is_some_and(|(x, y)| x.abs_diff(4).max(y.abs_diff(4)) <= 1);
        assert!(actions.len() == 3 && actions.iter().all(is_central));
        assert!((opening["score"].as_f64().unwrap() - 0.5).abs() < 0.1001);
        seen.insert(Game::from_actions(&variant, &actions).unwrap().symmetric_hash());
    }
    assert_eq!(seen.len(), 12);
}

#[test]
fn every_form_of_output_can_be_read_back() {
    let scratch = Scratch::new();
    for (game, name) in [
        ("gomoku:size=9,opening=shape", "book.txt"),
        ("renju:opening=wagner", "book.sgf"),
        ("connect-four", "book"),
        ("gomoku:size=9,opening=pie --stones 3", "pie.pos"),
    ] {
        let command = format!("openings --game {game} --count 3 --player mcts@100 --seed 1 --threads 1");
        scratch.write("printed.txt", scratch.run(&command).text());
        assert_eq!(scratch.run(&format!("{command} --out {name}")).text(), "");
        let read = |name| {
            let rules = Rules::OpeningsOf(&game.split(' ').next().unwrap().parse().unwrap());
            moku_records::read(name, scratch.read(name).as_bytes(), rules).unwrap().records
        };
        assert_eq!((read(name).len(), read(name)), (3, read("printed.txt")));
    }
}

#[test]
fn impossible_requests_end_with_their_cause() {
    let scratch = Scratch::new();
    for (arguments, message) in [
        ("--game tic-tac-toe --stones 1 --player mcts@100", "too few"),
        ("--game tic-tac-toe --stones 9", "room for 8"),
        ("--game gomoku --stones 5 --zone 2", "room for 4"),
        ("--game gomoku:opening=shape --stones 4", "has 5 stones"),
        ("--game gomoku --player random", "reports no values"),
        ("--game gomoku --max-lead 0", "--max-lead"),
        ("--game gomoku --out book.pgn", "cannot hold"),
    ] {
        scratch.refuses(&format!("openings --count 5 {arguments}"), message);
    }
}

#[test]
fn twin_offers_are_refused_but_a_released_match_that_has_them_opens() {
    let scratch = Scratch::new();
    scratch.refuses("show --game renju:opening=rif --moves h8~h9~i9~take-white~i8~j10~g7", "by symmetry");
    // Release 0.1.0 played this as game 18.
    scratch.write("m/games.jsonl", include_str!("../data/twin-offers.jsonl"));
    let ran = scratch.run("match random random --game renju:opening=yamaguchi --seed 1 --games 20 --out m");
    assert!(ran.text().contains("20 games") && ran.err.contains("after 1 saved game"), "{ran:?}");
    assert!(scratch.run("show --file m/games.sgf --index 18").text().contains("renju"));
}
