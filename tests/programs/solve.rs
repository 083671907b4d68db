//! `moku solve`.

use std::io::Write;

use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde_json::json;

use crate::support::Scratch;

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
fn each_move_has_its_value() {
    let report = Scratch::new().json("solve --game tic-tac-toe --moves a1 --each");
    let moves = report["moves"].as_array().unwrap();
    assert!(
        moves.len() == 8
            && moves.iter().all(|one| one["value"] == if one["move"] == "b2" { "draw" } else { "first" })
    );
}

const LONG_WIN: &str = "solve --game gomoku-freestyle --moves k4k5h9i5j5j6i7h4g3h6i6h7h5j4k3i3l6";

#[test]
fn a_proof_is_written_and_checked_and_a_changed_one_is_refused() {
    let scratch = Scratch::new();
    let report = scratch.json(&format!("{LONG_WIN} --proof p.gz --for 1m"));
    assert!(report["value"] == "second" && report["proof_moves"].as_u64().unwrap() > 10, "{report}");
    let checked = scratch.json("check-proof p.gz");
    assert_eq!((&checked["winner"], &checked["moves"]), (&json!("white"), &report["proof_moves"]));

    let bytes = std::fs::read(scratch.path("p.gz")).unwrap();
    let proof = std::io::read_to_string(GzDecoder::new(&bytes[..])).unwrap();
    let save = |text: &str| {
        let file = std::fs::File::create(scratch.path("other.gz")).unwrap();
        GzEncoder::new(file, Default::default()).write_all(text.as_bytes()).unwrap();
    };
    save(&proof.replace("\"white\"", "\"White\"").replace('\n', "\r\n\r\n"));
    assert_eq!(scratch.json("check-proof other.gz")["moves"], checked["moves"]);
    for (from, to) in
        [("\"winner\":\"white\"", "\"winner\":\"black\""), (" j6", ""), ("\"next\":{\"", "\"next\":{\"a1 ")]
    {
        save(&proof.replacen(from, to, 1));
        scratch.refuses("check-proof other.gz", "proves nothing");
    }
    save(proof.lines().next().unwrap());
    scratch.refuses("check-proof other.gz", "no lemma for its start");
    let start =
        json!({"game": "gomoku-freestyle", "stones": ["h8 i8 j8 k8", "a1 b1 c1 d1 e1"], "to_move": "black"});
    save(&json!({"format": 1, "start": start, "winner": "black"}).to_string());
    scratch.refuses("check-proof other.gz", "already has a winning run");
    std::fs::write(scratch.path("other.gz"), &bytes[..bytes.len() / 2]).unwrap();
    scratch.refuses("check-proof other.gz", "not a proof");
    scratch.refuses("solve --game mnk:m=4,n=3,k=3 --state s.json --proof ./s.json", "the same file");
    scratch.write("notes.txt", "mine");
    scratch.refuses("check-proof notes.txt", "not a proof");
    scratch.refuses("solve --game mnk:m=4,n=3,k=3 --proof notes.txt", "--force");
    scratch.refuses("solve --game mnk:m=4,n=3,k=3 --state notes.txt", "another --state");
    assert_eq!(scratch.read("notes.txt"), "mine");
    scratch.json("solve --game tic-tac-toe --proof draw.gz");
    assert!(!scratch.path("draw.gz").exists());
}

#[test]
fn a_search_goes_on_from_its_state() {
    let scratch = Scratch::new();
    let nodes = || {
        serde_json::from_str::<serde_json::Value>(&scratch.read("s.json")).unwrap()["nodes"]
            .as_array()
            .unwrap()
            .clone()
    };
    let command = "solve --game gomoku-freestyle --moves h8a1 --state s.json --threads 1";
    scratch.json(&format!("{command} --for 300ms"));
    let before = nodes();
    scratch.json(&format!("{command} --for 1ms"));
    assert!(
        !before.is_empty()
            && before.iter().zip(nodes()).filter(|(old, new)| old["line"] == new["line"]).count()
                == before.len()
    );
    scratch.refuses("solve --game gomoku-freestyle --moves h8a2 --state s.json", "another position");
    scratch.refuses("solve --game connect-four --state t.json", "one stone a turn");
}

#[test]
fn bad_input_is_refused() {
    let scratch = Scratch::new();
    for memory in ["0M", "12", "lots", "99999999999999G"] {
        scratch.refuses(&format!("solve --game tic-tac-toe --memory {memory}"), "such as 500M");
    }
    scratch.refuses("solve --game tic-tac-toe --moves a1a1", "occupied");
}
