//! Runs of several games, of a network that grows, and with a student.

use moku_infer::{Family, Weights};
use moku_runs::Run;

use crate::support::Scratch;

const GAMES: &str = "--game gomoku:size=9 --game renju:size=9,opening=swap2 --game caro:size=10";

fn newest(scratch: &Scratch, run: &str) -> Weights {
    let run = Run::open(&scratch.path(run)).unwrap();
    run.load_checkpoint(run.checkpoints().unwrap().pop().unwrap()).unwrap()
}

#[test]
fn one_network_learns_several_games_and_plays_each() {
    let scratch = Scratch::quick();
    let status =
        scratch.json(&format!("train {GAMES} --run a --games 250 --config quick.toml --threads 1 --seed 1"));
    let by_game = status["by_game"].as_array().unwrap();
    assert_eq!(by_game.len(), 3);
    for game in by_game {
        assert!(game["ratings"][0]["games"].as_u64() > Some(0), "{game}");
        assert!(
            ["selfplay/game_length", "validation/value"].iter().all(|tag| game["latest"][tag].is_f64()),
            "{game}"
        );
    }
    assert!(scratch.run("status --run a").text().contains("caro:size=10"));
    let own = &newest(&scratch, "a").tensors["rule_biases"];
    assert!(own.row(0) != own.row(1) && own.row(2).iter().any(|&bias| bias != 0.0));

    let ran = scratch.run("match a@4 random --game renju:size=9 --games 2 --true-start");
    assert!(!ran.text().is_empty() && !ran.err.contains("was trained for"), "{}", ran.err);
    let export = scratch.json("export a --out entry --set exploration=0.5");
    assert_eq!(export["networks"].as_array().unwrap().len(), 3);
    scratch.json("samples --run a --game caro:size=10 --out caro.sgf");
    assert_eq!(moku_arena::read_records(&scratch.path("caro.sgf"), None).unwrap()[0].variant.width(), 10);

    scratch.json(
        "train --game caro:size=10 --game gomoku:size=9 --game renju:size=9,opening=swap2 --run a --games 2",
    );
    scratch.refuses("train --game gomoku:size=9 --run a --games 1", "is a run of gomoku:size=9 and");
    scratch.refuses("samples --run a --game renju --out b.npz", "not of renju");
    scratch.json("selfplay --game renju:size=9 --game gomoku --run b --from a --games 1");
    let [before, after] =
        ["a", "b"].map(|run| Run::open(&scratch.path(run)).unwrap().best_weights().unwrap());
    assert_eq!(after.tensors["rule_biases"].row(0), before.tensors["rule_biases"].row(1));
}

#[test]
fn games_that_cannot_share_a_network_are_refused_before_anything_is_written() {
    let scratch = Scratch::new();
    scratch.refuses("train --game gomoku --game quarto --run a", "cannot share");
    scratch.refuses("train --game gomoku --game gomoku:opening=swap2 --run a", "named twice");
    assert!(!scratch.path("a").exists());
}

#[test]
fn a_network_grows_within_a_run_and_goes_on_in_the_next() {
    let scratch = Scratch::quick();
    scratch.write("grow.toml", &(scratch.read("quick.toml") + "training.growth_samples = 1000"));
    let train = |games| {
        scratch.json(&format!(
            "train --game gomoku:size=9 --run a --games {games} --config grow.toml --threads 1 --seed 1"
        ))
    };
    assert_eq!(train(5)["network"]["blocks"], 0);
    let (status, weights) = (train(90), newest(&scratch, "a"));
    assert!(status["network"]["blocks"] == 4 && weights.architecture.blocks == 4, "{status}");
    assert!(weights.tensors["block1.second.weight"].values.iter().any(|&weight| weight != 0.0));
    assert!(status["ratings"].as_array().unwrap().iter().all(|rating| rating.get("challenges").is_none()));
    scratch.write("stop.toml", "training.growth_samples = 0");
    let stopped = scratch.run("train --run a --games 5 --config stop.toml --threads 1 --json");
    assert!(stopped.json()["network"]["blocks"] == 4 && !stopped.err.contains("afresh"), "{}", stopped.err);
    assert!(newest(&scratch, "a").steps > weights.steps && newest(&scratch, "a").architecture.blocks == 4);

    std::fs::write(scratch.path("first.safetensors"), weights.to_bytes().unwrap()).unwrap();
    scratch.json("selfplay --game gomoku:size=9 --run b --from first.safetensors --games 1");
    let earlier = Run::open(&scratch.path("b")).unwrap().config.training.earlier_samples;
    assert!(earlier == weights.samples && earlier >= 1000);
}

#[test]
fn a_student_learns_beside_a_network_on_a_device_and_is_the_player() {
    let scratch = Scratch::quick();
    let on_device = "network = { family = 'residual', blocks = 1 }\nselfplay.inference = 'libtorch'\nselfplay.batch_size = 8";
    scratch
        .write("large.toml", &format!("{}{on_device}\ntraining.student = true", scratch.read("quick.toml")));
    let train = "train --game gomoku:size=7 --game renju:size=7 --run a --games 60 --config large.toml --threads 1 --seed 1";
    let status = scratch.json(train);
    assert_eq!([&status["network"]["family"], &status["student"]["family"]], ["residual", "pattern"]);
    let student = newest(&scratch, "a/student");
    assert!(student.architecture.family == Family::Pattern && student.others.len() == 1);
    let mut networks = moku_infer::Library::default();
    networks.push(&Run::open(&scratch.path("a/student")).unwrap().best_weights().unwrap()).unwrap();
    scratch.json("evaluate --run a");
    assert!(moku_player::has_networks(&scratch.path("a/player/pbrain-moku"), &networks));
    scratch.json(train);
    assert!(newest(&scratch, "a/student").steps > student.steps);

    scratch.json(
        "selfplay --game gomoku:size=7 --game renju:size=7 --run b --from a --games 1 --config large.toml",
    );
    let [before, after] =
        ["a/student", "b/student"].map(|run| Run::open(&scratch.path(run)).unwrap().best_weights().unwrap());
    assert!(after.tensors == before.tensors);
    scratch.json("train --run b --games 20 --threads 1");
    assert!(newest(&scratch, "b/student").samples > before.samples);

    // A new student that has not seen the window once leaves the player alone.
    let player = std::fs::read(scratch.path("a/player/pbrain-moku")).unwrap();
    std::fs::remove_dir_all(scratch.path("a/student/checkpoints")).unwrap();
    std::fs::remove_file(scratch.path("a/student/ratings.json")).unwrap();
    let settings = scratch.read("a/student/run.toml").replace("reuse = 3.5", "reuse = 0.3");
    scratch.write("a/student/run.toml", &settings);
    scratch.json(&train.replace("--games 60", "--games 1"));
    assert!(newest(&scratch, "a/student").steps > 0);
    assert!(std::fs::read(scratch.path("a/player/pbrain-moku")).unwrap() == player);
}
