//! Users' variant files and the general engine's games, through every command.

use moku_games::{Game, Outcome, Variant};
use moku_infer::Weights;

use crate::support::Scratch;

const HEX_PENTE: &str = r#"extends = "pente"
schedule = "1-2-2"
parameters = { k = 4, captures = 6 }
board = { shape = "hexagon", size = 4 }
"#;

const QUICK: &str =
    "selfplay.first_simulations = 4\ntraining.batch_size = 16\nevaluation = { games = 2, simulations = 2 }\n";

#[test]
fn a_users_file_trains_and_its_run_and_player_outlive_it() {
    let scratch = Scratch::new();
    scratch.write("my game.toml", HEX_PENTE);
    scratch.write("quick.toml", QUICK);
    assert_eq!(scratch.json("perft --game my~game.toml --depth 2")["count"], 37 * (36 * 35 / 2));
    assert_eq!(scratch.json("show --game my~game.toml --moves d4~c4,e4")["turns"], "d4 c4,e4");
    scratch.json("train --game my~game.toml:k=5 --run a --games 10 --config quick.toml");
    scratch.refuses("train --game my~game.toml --run a --games 1", "is a run of my game");
    let result = scratch.json("match pbrain:a/player/pbrain-moku@4 random --game my~game.toml:k=5 --games 2");
    assert_eq!(result["forfeits"], serde_json::json!([0, 0]), "{result}");

    std::fs::remove_file(scratch.path("my game.toml")).unwrap();
    assert_eq!(scratch.json("train --run a --games 2")["games"], 12);
    assert_eq!(scratch.json("export a --out entry")["entry_test"], "passed");
}

#[test]
fn a_printed_file_is_the_same_game() {
    let scratch = Scratch::new();
    scratch.write("copy.toml", scratch.run("games neutreeko --toml").text());
    assert_eq!(scratch.json("perft --game copy.toml --depth 3")["count"], 2723);
    scratch.write("bad.toml", &HEX_PENTE.replace("shape", "shap"));
    scratch.refuses("show --game bad.toml", "line 4");
    assert!(scratch.run("show --game king").text().contains("reconstruction"));
}

#[test]
fn games_of_every_build_train_and_play_through_the_extension() {
    let scratch = Scratch::new();
    scratch.write("quick.toml", QUICK);
    let games = [
        "neutreeko",
        "quarto",
        "pentago",
        "chicken-gomoku:size=6",
        "crosso",
        "rex",
        "flip-tic-tac-toe:players=3",
    ];
    for (run, game) in games.iter().enumerate() {
        let status = scratch
            .json(&format!("train --game {game} --run {run} --games 8 --config quick.toml --threads 1"));
        assert!(status["steps"].as_u64() > Some(0), "{status}");
        let result =
            scratch.json(&format!("match pbrain:{run}/player/pbrain-moku@4 {run}@4 --game {game} --games 2"));
        assert_eq!(result["forfeits"], serde_json::json!([0, 0]), "{result}");
    }
}

/// Release 0.1.0 wrote the fixture, and called a four that is also a three a draw.
#[test]
fn what_was_stored_under_a_former_default_goes_on_under_it() {
    let scratch = Scratch::copy_of(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/former_default").as_ref());
    let four = |variant: &Variant| Game::from_moves(variant, "a3 c1 b3 e1 d3 a5 c3").unwrap().outcome();
    assert_eq!(four(&Variant::from_toml(&scratch.read("yavalath.toml")).unwrap()), Some(Outcome::Win(0)));

    let trained = scratch.json("train --game yavalath.toml --run run --games 20 --threads 1");
    assert_eq!(trained["games"], 80);
    let checkpoints = scratch.files("run/checkpoints");
    for name in checkpoints.iter().filter(|name| name.starts_with("step-")) {
        let weights =
            moku_base::load(&scratch.path(&format!("run/checkpoints/{name}")), Weights::from_bytes).unwrap();
        assert_eq!(four(&weights.variant), Some(Outcome::Draw), "{name}");
    }

    let begun = scratch.read("match/games.jsonl");
    assert!(begun.contains("\"winning_seat\":null"));
    let played = scratch.json("match mcts@8 random --game yavalath.toml --games 30 --seed 1 --out match");
    assert!(played["games"] == 30 && scratch.read("match/games.jsonl").starts_with(&begun), "{played}");

    let journal = scratch.only_file("study/games");
    let begun = scratch.read(&journal);
    scratch.json("balance yavalath.toml --player mcts --budgets 4,8 --games 8 --seed 1 --out study");
    let continued = scratch.read(&scratch.only_file("study/games"));
    assert!(continued.starts_with(&begun) && continued.len() > begun.len());
}
