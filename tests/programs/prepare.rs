//! `moku prepare`, and the books that it makes, in matches and in the exported player.

use moku_games::{Game, StoredBook, Variant};
use moku_infer::{Library, Weights};
use serde_json::json;

use crate::player_support::{Player, random_weights, stones};
use crate::support::Scratch;

fn weights_in(scratch: &Scratch, file: &str) -> Weights {
    Weights::from_bytes(&std::fs::read(scratch.path(file)).unwrap()).unwrap()
}

/// An untrained network of Gomoku with lines that no search would choose.
fn with_odd_books() -> Weights {
    let books = json!([
        {"game": "gomoku", "lines": {"": {"a2": 1}, "a2 o15": {"b14": 1}}},
        {"game": "gomoku:opening=swap2", "lines": {"": {"a3": 1}, "a3": {"n1": 1}, "a3 n1": {"c15": 1}}},
    ]);
    Weights { books: serde_json::from_value(books).unwrap(), ..random_weights("gomoku") }
}

#[test]
fn a_match_follows_the_book_unless_told_to_search() {
    let scratch = Scratch::new();
    std::fs::write(scratch.path("odd"), with_odd_books().to_bytes().unwrap()).unwrap();
    let first_game = |out: &str, options: &str| {
        scratch.json(&format!("match odd@8 random --games 1 --seed 1 --out {out} {options}"));
        scratch.read(&format!("{out}/games.jsonl"))
    };
    assert!(first_game("swap2", "--game gomoku:opening=swap2").contains("\"a3 n1 c15 "));
    assert!(first_game("free", "--game gomoku --true-start").contains("\"a2 "));
    assert!(!first_game("search", "--game gomoku --true-start --set 1:opening=search").contains("\"a2 "));
}

#[test]
fn the_exported_player_follows_the_book_except_in_analysis_and_onto_blocked_points() {
    let mut networks = Library::default();
    networks.push(&with_odd_books()).unwrap();
    let player = Player::holding(&networks);
    let brain = &mut player.launch();
    brain.expect("INFO max_node 5 / START 15", "OK");
    assert_eq!(brain.ask_move("BEGIN"), (0, 1));
    assert_eq!(brain.ask_move(&stones("BOARD", "o2 a15")), (13, 13));
    assert_eq!(brain.ask("SWAP2BOARD / DONE"), "0,2 13,0 2,14");
    assert_eq!(brain.count_messages("from the book"), 5);
    brain.ask_move("yxboard / DONE / yxnbest 1");
    brain.ask_move("INFO opening search / BOARD / DONE");
    brain.send("INFO opening book");
    assert_ne!(brain.ask_move("yxblock / 0,1 / DONE / BOARD / DONE"), (0, 1));
    assert_eq!(brain.count_messages("from the book"), 5);
}

#[test]
fn books_add_up_and_repeat_with_their_seed() {
    let scratch = Scratch::new();
    scratch.network("net", "tic-tac-toe", 1);
    let prepare =
        |rest: &str| scratch.json(&format!("prepare {rest} --searches 500 --seed 1"))["books"].clone();
    let pie = prepare("net@32 --game tic-tac-toe:opening=pie --out pie --threads 1");
    prepare("net@32 --game tic-tac-toe:opening=pie --out again --threads 3");
    assert!(weights_in(&scratch, "pie").books[0].lines == weights_in(&scratch, "again").books[0].lines);
    assert!(pie[0]["positions"].as_u64().unwrap() > 1, "{pie}");
    let both = prepare("pie@32 --game tic-tac-toe --out both");
    assert_eq!((&both[0], &both[1]["opening"]), (&pie[0], &json!("free")));
    assert_eq!(prepare("both@32 --game tic-tac-toe --out still-both").as_array().unwrap().len(), 2);
    assert!(weights_in(&scratch, "both").tensors == weights_in(&scratch, "net").tensors);
}

#[test]
fn every_move_of_a_proofs_book_wins() {
    const GAME: &str = "mnk:m=6,n=5,k=4";
    let scratch = Scratch::new();
    scratch.network("net", GAME, 1);
    scratch.json(&format!("solve --game {GAME} --proof proof.gz"));
    scratch.json("prepare net --proof proof.gz --out booked");
    let (StoredBook { lines, .. }, variant) =
        (weights_in(&scratch, "booked").books.remove(0), GAME.parse::<Variant>().unwrap());
    assert!(lines.contains_key(""), "{lines:?}");
    for (moves, replies) in &lines {
        let after = format!("{moves} {}", replies.keys().next().unwrap());
        let game = Game::from_moves(&variant, &after).unwrap();
        let solved = moku_search::solver::solve(&game, &Default::default(), &mut |_| false);
        assert_eq!(solved.value.ok(), Some(moku_games::Outcome::Win(0)), "{after}");
    }

    scratch.json(&format!("solve --game {GAME} --moves c3,a1 --proof late.gz"));
    scratch.refuses("prepare net --proof late.gz --out other", "from the start");
    scratch.refuses(&format!("prepare net --proof proof.gz --game {GAME} --out other"), "two books");
}

#[test]
fn bad_requests_are_refused_before_any_work() {
    let scratch = Scratch::new();
    scratch.network("net", "tic-tac-toe", 1);
    scratch.write("notes", "mine");
    for (arguments, message) in [
        ("net --game tic-tac-toe --out notes", "--force"),
        ("net --game tic-tac-toe --out net", "--force"),
        ("net@1s --game tic-tac-toe --out new", "not by time"),
        ("net --game tic-tac-toe --out . --force", "is a directory"),
        ("builtin --game gomoku --game quarto --out new", "and another for quarto"),
        ("mcts --game tic-tac-toe --out new", "has no network"),
        ("net --game quarto --out new", "cannot play quarto"),
        ("builtin --game gomoku:opening=shape --out new", "do not choose"),
        ("net --proof notes --out new", "not a proof"),
    ] {
        scratch.refuses(&format!("prepare {arguments}"), message);
    }
    assert!(scratch.read("notes") == "mine" && !scratch.path("new").exists());
}
