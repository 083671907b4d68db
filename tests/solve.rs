//! `moku solve`.

mod support;

use serde_json::json;
use support::Scratch;

#[test]
fn values_are_by_seat_and_best_is_a_whole_turn() {
    let scratch = Scratch::new();
    for (position, value, best, plies) in [
        ("tic-tac-toe --moves a1", "draw", json!("b2"), json!(null)),
        ("tic-tac-toe --moves a1b1b2c1", "first", json!("c3"), json!(1)),
        ("tic-tac-toe --moves a1b1b2c1c3", "first", json!(null), json!(0)),
        ("tic-tac-toe:opening=swap --moves a1b1b2~take-black~c1", "second", json!("c3"), json!(1)),
    ] {
        let report = scratch.json(&format!("solve --game {position}"));
        assert_eq!(
            [&report["value"], &report["best"], &report["plies_to_win"]],
            [&json!(value), &best, &plies]
        );
    }
    let best = scratch.json("solve --game quixo:size=3")["best"].as_str().unwrap().to_string();
    let next = scratch.json(&format!("solve --game quixo:size=3 --moves {best}"));
    assert!(best.contains('-') && next["value"] == "first" && next["plies_to_win"] == 6, "{best}: {next}");
    assert!(
        scratch.run("solve --game mnk:m=4,n=3,k=3").text().contains("the first seat wins in 7 turns\nbest: ")
    );
}

#[test]
fn a_spent_budget_is_unknown_and_no_failure() {
    let report = Scratch::new().json("solve --game gomoku --for 50ms --memory 1M");
    assert!(report["value"] == "unknown" && report["best"].is_null(), "{report}");
    assert!(report["reason"].as_str().unwrap().contains("--for"));
}

#[test]
fn bad_input_is_refused() {
    let scratch = Scratch::new();
    for memory in ["0M", "12", "lots", "99999999999999G"] {
        scratch.refuses(&format!("solve --game tic-tac-toe --memory {memory}"), "such as 500M");
    }
    scratch.refuses("solve --game tic-tac-toe --moves a1a1", "occupied");
}
