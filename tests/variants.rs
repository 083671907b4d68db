//! Users' variant files and the general engine's games, through every command.

mod support;

use support::Scratch;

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
