//! A match claims what its games show, and no more.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::support::Scratch;

const SMALL: &str = "--game gomoku-freestyle:size=5 --seed 1 --threads 1";

fn number(report: &Value, pointer: &str) -> f64 {
    report.pointer(pointer).and_then(Value::as_f64).unwrap_or_else(|| panic!("{pointer} in {report}"))
}

/// The moves of each saved game.
fn moves(scratch: &Scratch, folder: &str) -> Vec<String> {
    let moves = |line| Some(serde_json::from_str::<Value>(line).unwrap()["moves"].as_str()?.to_string());
    scratch.read(&format!("{folder}/games.jsonl")).lines().filter_map(moves).collect()
}

#[test]
fn twice_the_search_shows_from_the_default_openings() {
    let report = Scratch::new().json("match builtin@200 builtin@100 --game gomoku-freestyle --seed 1");
    let [elo, low] = ["/elo", "/elo_interval/0"].map(|field| number(&report, field));
    assert!((120.0..360.0).contains(&elo) && low > 50.0 && report["distinct_games"] == 100, "{report}");
}

#[test]
fn the_true_start_is_played_on_request_and_its_lopsidedness_is_named() {
    let scratch = Scratch::new();
    let command = "match mcts@100 mcts@50 --game mnk:m=4,n=4,k=2 --games 10 --seed 1";
    let ran = scratch.run(&format!("{command} --true-start --out m"));
    assert!(ran.text().contains("one seat won every game") && !ran.err.contains("making a book"), "{ran:?}");
    scratch.json("match random random --game connect-four --games 2 --out book");
    scratch.refuses("match random random --game connect-four --true-start --out book", "`openings` was");
}

#[test]
fn every_game_of_the_catalogue_gets_its_openings_without_a_run() {
    let scratch = Scratch::new();
    for entry in moku_games::catalogue() {
        let report = scratch.json(&format!("match random random --game {} --games 2 --seed 1", entry.id));
        assert_eq!(report["games"], 2, "{}", entry.id);
    }
}

#[test]
fn a_protocol_without_a_choice_of_colour_is_kept_to_by_the_book() {
    let scratch = Scratch::new();
    scratch.json("match random random --game gomoku:opening=pro --games 12 --seed 1 --out m");
    let games = moves(&scratch, "m");
    assert!(games.iter().all(|game| game.starts_with("h8 ")));
    assert_eq!(scratch.read("m/openings.json").matches("\"h8").count(), 6);
}

#[test]
fn a_released_match_goes_on_from_the_true_start() {
    let (scratch, command) =
        (Scratch::released(), "match mcts@8 random --game tiny.toml --games 12 --seed 1");
    let before = moves(&scratch, "match");
    scratch.json(&format!("{command} --threads 1 --out match"));
    scratch.json(&format!("{command} --threads 1 --true-start --out new"));
    let (continued, new) = (moves(&scratch, "match"), moves(&scratch, "new"));
    assert!(continued[..4] == before && continued[4..] == new[4..] && continued.len() == 12);
}

#[test]
fn a_continued_match_keeps_its_saved_book() {
    let (scratch, command) = (Scratch::new(), "match random random --game connect-four --out m --threads 1");
    scratch.json(&format!("{command} --games 1"));
    let book = json!({ "openings": ["a1 a2 a3 a4 a5 a6"], "exhausted": true });
    moku_base::write_json(&scratch.path("m/openings.json"), 1, &book).unwrap();
    scratch.json(&format!("{command} --games 4"));
    assert!(moves(&scratch, "m")[1..].iter().all(|game| game.starts_with("a1 a2 a3 a4 a5 a6 ")));
}

#[test]
fn a_sweep_reaches_above_its_estimate_and_repeats_add_nothing() {
    let scratch = Scratch::new();
    scratch.engine("steady", "");
    scratch.engine("quitter", "on_move() { exit; }");
    let command = format!("match pbrain:steady/engine@9 pbrain:quitter/engine@9 {SMALL} --true-start");
    let [one, many] = [2, 40].map(|games| scratch.json(&format!("{command} --games {games} --sprt 0,20")));
    assert!(number(&one, "/elo_interval/0") < 0.0 && number(&one, "/elo_interval/1") > number(&one, "/elo"));
    assert_eq!((&many["wins"], &many["effective_pairs"]), (&json!(40), &json!(1.0)));
    assert_eq!((&many["elo_interval"], &many["sprt"]["accepted"]), (&one["elo_interval"], &Value::Null));
}

#[test]
fn a_continued_match_refuses_a_changed_program_or_script_but_not_a_changed_log() {
    let scratch = Scratch::new();
    scratch.write("notes", "the engine's log");
    for (out, engine) in [("a", "e/engine"), ("b", "sh~e/engine~notes")] {
        let command = format!("match pbrain:{engine}@9 random {SMALL} --out {out}");
        scratch.engine("e", "echo started >> notes");
        scratch.json(&format!("{command} --games 2"));
        scratch.engine("e", "on_move() { exit; }");
        scratch.refuses(&format!("{command} --games 2"), "engine of player 1 has changed");
        scratch.engine("e", "echo started >> notes");
        assert_eq!(scratch.json(&format!("{command} --games 4"))["games"], 4);
    }
    scratch.engine("e", "touch -t 200001010000 engine");
    scratch.refuses(&format!("match pbrain:e/engine@9 random {SMALL} --games 4"), "changed or removed");
}

#[test]
fn a_continued_match_never_mixes_two_searches() {
    let scratch = Scratch::new();
    scratch.write("won.txt", "h8 a1 h9 a3 h10 a5\n");
    let command = "match builtin@50000 builtin@9 --game gomoku-freestyle --openings won.txt --out m --games";
    let begun_by = |edition: Value| {
        let text = scratch.read("m/games.jsonl");
        let (header, games) = text.split_once('\n').unwrap();
        let mut header = moku_base::unseal(header, Some(1)).unwrap();
        header["search"] = edition;
        scratch.write("m/games.jsonl", &(moku_base::sealed_line(&header).unwrap() + games));
    };
    scratch.json(&format!("{command} 2"));
    assert!(!scratch.run(&format!("{command} 4")).err.contains("alpha-beta"));
    begun_by(json!(99));
    assert_eq!(scratch.json(&format!("{command} 4"))["games"], 4);
    scratch.refuses(&format!("{command} 6"), "searched otherwise");
    // Release 0.1.0 recorded none.
    begun_by(Value::Null);
    assert!(scratch.run(&format!("{command} 6")).err.contains("began without alpha-beta"));
    assert_eq!(moves(&scratch, "m").len(), 6);
}

#[test]
fn an_engine_that_cannot_start_is_an_error_and_its_repair_plays_every_game() {
    for (hook, reason) in
        [("echo no weights >&2; exit 1", "no weights"), ("on_start() { echo ERROR too small; }", "too small")]
    {
        let (scratch, command) =
            (Scratch::new(), format!("match pbrain:e/engine@9 random {SMALL} --games 4 --out m"));
        scratch.engine("e", hook);
        scratch.refuses(&command, reason);
        scratch.engine("e", "");
        let report = scratch.json(&command);
        assert_eq!((&report["games"], &report["forfeits"]), (&json!(4), &json!([0, 0])));
    }
}

#[test]
fn an_engine_that_oversteps_its_time_is_named_in_the_result() {
    let scratch = Scratch::new();
    scratch.engine("slow", "on_move() { on_move() { exit; }; sleep 0.9; move; }");
    let players = format!("pbrain:slow/engine@100ms random {SMALL} --true-start --games 2");
    let command = format!("match {players} --tolerance 1m --out m");
    let report = scratch.json(&command);
    assert_eq!(
        (&report["unequal_times"], &report["table"][0]["given_move_ms"]),
        (&json!(true), &json!(100.0))
    );
    assert!(scratch.run(&command).text().contains("unequal times: pbrain:slow/engine@100ms took"));
    let ample = scratch.json(&format!("match {}", players.replace("100ms", "1m")));
    assert_eq!(ample["unequal_times"], false);
}

#[test]
fn a_ladder_meets_each_rung_from_one_book() {
    let scratch = Scratch::new();
    scratch.json("ladder mcts@50 random mcts@2 --game connect-four --games 6 --out climb");
    let books: HashSet<_> =
        ["1", "2"].map(|rung| scratch.read(&format!("climb/rung-{rung}/openings.json"))).into();
    assert!(books.len() == 1 && !books.contains(""));
}
