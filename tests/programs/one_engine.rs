//! A network plays alike wherever it is used, with the settings of its weight file.

use moku_games::Variant;
use moku_infer::Library;
use serde_json::{Value, json};

use crate::support::Scratch;
use crate::support::server::Server;

const GAME: &str = "gomoku-freestyle";
const OPENINGS: [&str; 6] = ["c3 h8", "h8 i9", "b2 m12 d9 k4", "e5 f7", "o1 g7 n3 j10", "k11 j9"];

/// The moves after each opening, in the game that `player` begins.
fn games(scratch: &Scratch, player: &str, more: &str) -> Vec<Vec<String>> {
    let out = format!("m{}", scratch.files("").len());
    let starts = format!("--game {GAME} --openings book.pos --games 12 --seed 7 --out {out}");
    scratch.json(&format!("match {player}@200 builtin@20 {starts} {more}"));
    let log = scratch.read(&format!("{out}/games.jsonl"));
    let games: Vec<Value> = log.lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect();
    let moves_after = |(round, opening): (usize, &str)| {
        let game = games.iter().find(|game| game["game"] == 2 * round + 1).unwrap();
        game["moves"]
            .as_str()
            .unwrap()
            .strip_prefix(opening)
            .unwrap()
            .split_whitespace()
            .map(String::from)
            .collect()
    };
    OPENINGS.into_iter().enumerate().map(moves_after).collect()
}

#[test]
fn so_they_do_in_a_search_that_is_long_enough_for_alpha_beta() {
    let (scratch, opening) = (Scratch::new(), OPENINGS[2]);
    scratch.write("book.pos", opening);
    let first_move = |player: &str, more: &str| {
        let out = format!("m{}", scratch.files("").len());
        scratch.json(&format!("match {player}@12000 random --game {GAME} --openings book.pos --games 1 --seed 7 --out {out} {more}"));
        let game: Value =
            serde_json::from_str(scratch.read(&format!("{out}/games.jsonl")).lines().nth(1).unwrap())
                .unwrap();
        (
            game["moves"].as_str().unwrap().split(' ').nth(4).unwrap().to_string(),
            game["scores"][4].as_f64().unwrap(),
        )
    };
    let (best, score) = first_move("builtin", "");
    let is_same = |other: &Value, other_score: &Value| {
        other == &best && (other_score.as_f64().unwrap() - score).abs() < 2e-3
    };
    let exported = first_move(&format!("pbrain:{}", env!("CARGO_BIN_EXE_pbrain-moku")), "--set 1:seed=7");
    assert!(is_same(&exported.0.into(), &exported.1.into()));
    let position = format!("--game {GAME} --moves {}", opening.replace(' ', "~"));
    let report = scratch.json(&format!("analyze {position} --player builtin@12000 --seed 7 --top 1"));
    assert!(is_same(&report["best"], &report["moves"][0]["score"]), "{report}");
    let question = json!({"game": GAME, "moves": opening, "player": "builtin", "simulations": 12000, "seed": 7, "lines": 1});
    let report = Server::start(&scratch, "").search(question);
    assert!(is_same(&report["best"], &report["scores"][0]), "{report}");
}

#[test]
fn one_network_and_one_seed_give_the_same_moves_everywhere() {
    let (scratch, variant): (_, Variant) = (Scratch::new(), GAME.parse().unwrap());
    scratch.write("book.pos", &OPENINGS.join("\n"));
    scratch.write("odd.toml", "search = { exploration = 20, temperature = 4 }\nevaluation.games = 2");
    scratch.json(&format!("train --game {GAME} --run a --from builtin --games 1 --config odd.toml"));
    let in_match = games(&scratch, "a", "");

    scratch.json("export a --out entry");
    assert_eq!(games(&scratch, "pbrain:entry/pbrain-moku", "--set 1:seed=7"), in_match);
    let server = Server::start(&scratch, "--run a");
    for (opening, moves) in OPENINGS.iter().zip(&in_match) {
        let position = format!("--game {GAME} --moves {}", opening.replace(' ', "~"));
        assert_eq!(scratch.json(&format!("analyze {position} --player a@200 --seed 7"))["best"], moves[0]);
        let question =
            json!({"game": GAME, "moves": opening, "player": "run", "simulations": 200, "seed": 7});
        assert_eq!(server.search(question)["best"], moves[0]);
    }

    // Without the run's settings the same weights play otherwise, and `export --set` gives that play back.
    let usual = games(&scratch, "builtin", "");
    assert!(usual.iter().zip(&in_match).any(|(usual, odd)| usual[0] != odd[0]));
    let search = Library::builtin().pick(&variant).unwrap().settings.search;
    let settings =
        format!("--set exploration={} --set search.temperature={}", search.exploration, search.temperature);
    scratch.json(&format!("export a --out usual {settings}"));
    assert_eq!(games(&scratch, "pbrain:usual/pbrain-moku", "--set 1:seed=7"), usual);
    scratch.refuses("export a --out other --set explration=1", "did you mean `exploration`");
}

#[test]
fn a_residual_network_plays_in_batches_in_matches_studies_and_analysis() {
    let (scratch, game) = (Scratch::new(), "gomoku-freestyle:size=7");
    scratch.network("a.safetensors", game, 1);
    let result = scratch
        .json(&format!("match a.safetensors@24 random --game {game} --games 40 --seed 1 --device libtorch"));
    assert!(result["games"] == 40 && result["score"].as_f64() > Some(0.8), "{result}");
    let study = format!(
        "balance {game} --player a.safetensors --budgets 4,8 --games 12 --rounds 1 --prepare 20 --out s --device libtorch"
    );
    assert!(scratch.run(&study).text().contains("size=7") && scratch.path("s/study.json").exists());

    let analysis =
        format!("analyze --game {game} --moves c4~a1~d4~a7 --player a.safetensors@600 --seed 1 --top 49");
    let [batched, native] =
        ["libtorch", "cpu"].map(|device| scratch.json(&format!("{analysis} --device {device}")));
    assert!(batched["simulations"] == 600 && native["simulations"] == 600);
    let prior = |report: &Value| {
        let moves = report["moves"].as_array().unwrap();
        moves.iter().find(|one| one["move"] == native["best"]).unwrap()["prior"].as_f64().unwrap()
    };
    assert!((prior(&batched) / prior(&native) - 1.0).abs() < 0.01);
}
