//! The shipped networks: what they play, and what becomes of folders that those of another release wrote.

use moku_games::Variant;
use moku_infer::Library;
use serde_json::Value;

use crate::support::Scratch;

const FORMER_GAME: &str = "gomoku-freestyle:size=7";

/// Release 0.1.0 wrote these folders with its `builtin`, and printed the JSON files beside them.
fn former_folders() -> Scratch {
    Scratch::copy_of(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/former_builtin").as_ref())
}

#[test]
fn each_network_was_trained_for_its_game() {
    let library = Library::builtin();
    for game in library.games() {
        assert!(library.pick(game).unwrap().variant.has_rules_of(game), "{game}");
    }
}

#[test]
fn only_the_gomocup_network_plays_other_rules() {
    // A page gets its networks as bytes.
    let library = Library::from_bytes(&Library::builtin().to_bytes()).unwrap();
    let pick =
        |game: &str| library.pick(&game.parse::<Variant>().unwrap()).ok().map(|it| it.variant.to_string());
    assert_eq!(pick("pente:size=15,opening=pro").as_deref(), Some("pente"));
    assert_eq!(pick("connect6:size=15").as_deref(), Some("connect6"));
    assert_eq!(pick("six-in-a-row").as_deref(), Some("gomoku-freestyle:size=20"));
    assert_eq!(pick("pente-handicap"), None);
}

#[test]
fn what_another_releases_network_played_is_reported_and_never_added_to() {
    let scratch = former_folders();
    let logs = ["match/games.jsonl", "climb/rung-1/games.jsonl", &scratch.only_file("study/games")]
        .map(String::from);
    let logs = || logs.each_ref().map(|log| scratch.read(log));
    let saved = logs();
    let play = format!("match builtin@8 mcts@8 --game {FORMER_GAME} --seed 1 --out match --games");
    let climb = format!("--game {FORMER_GAME} --games 2 --out climb");
    let study =
        format!("balance {FORMER_GAME} --player builtin --budgets 4,8 --solve-for 0 --out study --games");
    for (name, command, fields) in [
        ("match", format!("{play} 4"), "/games /draws /mean_move_ms"),
        ("ladder", format!("ladder mcts@8 builtin@8 {climb}"), "/rungs/0/pairs /rungs/0/mean_move_ms"),
        ("balance", format!("{study} 4"), "/0/games /0/first_seat/score /0/lengths"),
    ] {
        let ran = scratch.run(&format!("{command} --json"));
        assert!(ran.err.contains("`builtin` was another network"), "{ran:?}");
        let then: Value = serde_json::from_str(&scratch.read(&format!("{name}.json"))).unwrap();
        for field in fields.split(' ') {
            assert_eq!(ran.json().pointer(field), Some(then.pointer(field).unwrap()), "{name}{field}");
        }
    }

    scratch.refuses(&format!("{play} 6"), "cannot add games");
    scratch.refuses(&format!("ladder mcts@8 builtin@8 builtin@16 {climb}"), "cannot add games");
    for more in ["40", "4 --prepare 20"] {
        let found = &scratch.json(&format!("{study} {more}"))[0];
        assert!(found["games"] == 4 && found["warnings"].to_string().contains("another --out"), "{found}");
    }
    let ran = scratch.run(&format!("{study} 4 renju:size=7"));
    assert!(ran.status != Some(0) && ran.err.contains("cannot add games"), "{ran:?}");
    assert!(scratch.files("study/games").len() == 1);
    assert!(logs() == saved && !scratch.path("study/books").exists());
}

#[test]
fn a_rung_whose_book_cannot_be_made_again_goes_on_from_a_new_one() {
    let scratch = former_folders();
    let begun = scratch.read("rollouts/rung-1/games.jsonl");
    scratch.json(&format!("ladder mcts@8 random --game {FORMER_GAME} --games 4 --out rollouts"));
    let continued = scratch.read("rollouts/rung-1/games.jsonl");
    assert!(continued.starts_with(&begun) && continued.lines().count() == begun.lines().count() + 2);
}

#[test]
fn a_players_network_judges_the_openings_only_where_none_is_shipped() {
    let scratch = Scratch::new();
    for (game, judge) in [("quarto", "with builtin"), ("tic-tac-toe", "with the network of net")] {
        scratch.network("net", game, 1);
        let ran = scratch.run(&format!("match net@2 random --game {game} --games 2"));
        assert!(ran.err.contains(judge), "{ran:?}");
    }
}
