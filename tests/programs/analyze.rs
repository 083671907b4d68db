//! `moku analyze`.

use serde_json::json;

use crate::support::Scratch;

const SOLVER: &str = "analyze --game tic-tac-toe --player mcts@50000 --seed 1";

#[test]
fn moves_come_with_values_lines_and_proofs() {
    let scratch = Scratch::new();
    let report = scratch.json(&format!("{SOLVER} --moves a1b1"));
    let best = &report["moves"][0];
    assert!(["a2", "a3", "b2"].contains(&report["best"].as_str().unwrap()));
    assert_eq!(
        (&best["proof"], &best["score"], &best["line"][0]),
        (&json!("win"), &json!(1.0), &report["best"])
    );
    assert!(scratch.run(&format!("{SOLVER} --moves a1b1")).text().contains("win in "));

    let report = scratch.json("analyze --game three-player-four --player mcts@500 --top 3 --threads 2");
    assert!(report["moves"].as_array().unwrap().len() == 3 && report["moves"][0]["proof"].is_null());
}

#[test]
fn a_forced_move_has_a_value_and_a_finished_game_no_moves() {
    let scratch = Scratch::new();
    let forced = &scratch.json(&format!("{SOLVER} --moves a1b2b1"))["moves"][0];
    assert_eq!((&forced["move"], &forced["proof"]), (&json!("c1"), &json!("draw")));
    assert_eq!(scratch.json(&format!("{SOLVER} --moves a1a2b1b2c1"))["moves"], json!([]));
}

#[test]
fn mistakes_are_the_moves_that_change_the_result() {
    let scratch = Scratch::new();
    scratch.write("game.pos", "a1 b1 b2 c3 a3 a2 c2 c1 b3");
    let report = scratch.json(&format!("{SOLVER} --file game.pos --mistakes"));
    let mistakes = report["mistakes"].as_array().unwrap().iter();
    let found: Vec<_> = mistakes.map(|entry| json!([entry["move"], entry["loss"]])).collect();
    assert_eq!(json!(found), json!([["b1", 0.5], ["c2", 0.5]]));
    assert_eq!(
        (&report["mistakes"][0]["best"], &report["mistakes"][1]["best"]),
        (&json!("b2"), &json!("c1"))
    );
    assert!(scratch.run(&format!("{SOLVER} --file game.pos --mistakes")).text().contains("c1 was better"));
}

/// White's last move lets Black make an open four.
const LOST_BY_WHITE: &str = "--game gomoku-freestyle --moves h8~i9~g8~g9~f8~a1~e8";

#[test]
fn the_move_that_lost_the_game_is_marked() {
    let scratch = Scratch::new();
    // White loses with b1. Black gives the win away with c2, and the game is drawn.
    let losing =
        |moves: &str| scratch.json(&format!("{SOLVER} --moves {moves} --mistakes"))["losing_move"].clone();
    assert_eq!([losing("a1b1b2c3a3a2c1"), losing("a1b1b2c3a3a2c2c1b3")], [json!(2), json!(null)]);
    assert!(scratch.run(&format!("{SOLVER} --moves a1b1b2 --mistakes")).text().contains("lost the game"));
}

#[test]
fn an_outside_engine_can_be_the_analyst() {
    let (scratch, engine) =
        (Scratch::new(), format!("--player pbrain:{}@200", env!("CARGO_BIN_EXE_pbrain-moku")));
    let report = scratch.json(&format!("analyze {LOST_BY_WHITE} {engine} --mistakes"));
    let last = &report["moves"][6];
    assert!(last["proof"] == "win" && report["moves"][0]["proof"].is_null(), "{report}");
    let report = scratch.json(&format!("analyze --game gomoku-freestyle --moves h8~a1~g8~a3~f8~a5 {engine}"));
    assert!(["e8", "i8"].contains(&report["best"].as_str().unwrap()) && report["moves"][0]["proof"] == "win");
}

#[test]
fn a_long_search_sees_wins_by_threes() {
    let analyze = |moves: &str, more: &str| {
        let position = format!("--game gomoku-freestyle --moves {}", moves.replace(' ', "~"));
        Scratch::new().json(&format!("analyze {position} --player builtin@1000000 --seed 1 {more}"))
    };
    let report = analyze("f4 f8 e10 e8 d8 g9 d9 d7 e7 f9 g10 h9 i9 f10 f11", "--top 1");
    assert!(report["best"] == "c8" && report["moves"][0]["proof"] == "win", "{report}");
    let lost = "k4 k5 h9 i5 j5 j6 i7 h4 g3 h6 i6 h7 h5 j4 k3 i3";
    assert_eq!(analyze(lost, "")["moves"][0]["proof"], "loss");
    let report = analyze(&format!("{lost} l6"), "--top 1");
    assert!(report["best"] == "g5" && report["moves"][0]["proof"] == "win", "{report}");
}

#[test]
fn bad_input_is_refused() {
    let scratch = Scratch::new();
    scratch.refuses("analyze --game gomoku --mistakes", "needs a game");
    scratch.engine("silent", "");
    scratch.refuses("analyze --game gomoku:size=5 --player pbrain:silent/engine", "reports no values");
    scratch.refuses("analyze --game gomoku --player random", "reports no values");
    scratch.refuses("analyze --game gomoku --set exploration", "KEY=VALUE");
    scratch.refuses("analyze --game gomoku --moves h8 --mistakes --threshold 2", "--threshold");
}

#[test]
fn the_built_in_networks_open_near_the_centre() {
    let scratch = Scratch::new();
    for game in ["gomoku-freestyle", "gomoku", "renju", "caro"] {
        let played = scratch.feed(&format!("play builtin@2000 --game {game} --seat 2"), b"quit\n");
        let row_has_stone = |line: &&str| line.contains(" X") && line.contains(" .");
        let row = played.text().lines().find(row_has_stone).unwrap();
        let words: Vec<&str> = row.split_whitespace().collect();
        let (x, y) =
            (words.iter().position(|&word| word == "X").unwrap(), words[0].parse::<usize>().unwrap());
        assert!(x.abs_diff(8).max(y.abs_diff(8)) <= 3, "{game}: {row}");
    }
}
