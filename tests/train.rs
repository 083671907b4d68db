//! The main job and its stages, through the built programs.

mod support;

use std::io::Write;
use std::process::{Command, Stdio};

use moku_games::{Game, Outcome};
use moku_infer::{Network, Weights};
use moku_search::{Evaluator, Limits, Search, SearchParams};
use support::Scratch;

/// Little search and little rating, for tests that are not about strength.
const QUICK: &str =
    "selfplay.first_simulations = 4\ntraining.batch_size = 16\nevaluation = { games = 2, simulations = 2 }\n";

fn quick() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("quick.toml", QUICK);
    scratch
}

fn best_weights(scratch: &Scratch, run: &str) -> Weights {
    Weights::load(&moku_arena::Ratings::best_checkpoint(&scratch.path(run)).unwrap()).unwrap()
}

#[test]
fn every_bitboard_game_trains_and_its_network_plays() {
    let scratch = quick();
    let games = [
        "tic-tac-toe",
        "mnk:m=7,n=4,k=4",
        "mnk:m=8,n=8,k=7",
        "gomoku-freestyle:size=34",
        "gomoku:size=9,opening=swap2",
        "renju:size=9,opening=rif",
        "caro:size=9,overline=wins",
        "connect-four",
        "connect6:size=9",
        "three-player-four:size=7",
    ];
    for (run, game) in games.iter().enumerate() {
        let count = if game.contains("34") { 4 } else { 30 };
        let status = scratch.json(&format!(
            "train --game {game} --run {run} --games {count} --config quick.toml --threads 1 --seed 1"
        ));
        assert!(
            status["games"] == count && status["steps"].as_u64() > Some(0) && status["best"].is_string(),
            "{status}"
        );
        let result = scratch.json(&format!("match {run}@4 random --game {game} --games 2"));
        assert_eq!(result["forfeits"], serde_json::json!([0, 0]), "{game}");
    }
}

#[test]
fn a_run_learns_and_leaves_a_player_and_a_tensorboard_log() {
    let scratch = Scratch::new();
    let status =
        scratch.json("train --game gomoku-freestyle:size=9 --run a --games 1000 --threads 1 --seed 1");
    assert_eq!(status, scratch.json("status --run a"));
    let result = scratch.json("match a@16 mcts@200 --game gomoku-freestyle:size=9 --games 40 --seed 1");
    assert!(result["score"].as_f64() > Some(0.7), "{result}");

    let mut player = Command::new(scratch.path("a/player/pbrain-moku"));
    let mut player = player.env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let script = b"START 9\nINFO timeout_turn 20\nBOARD\n0,0,1\n0,8,2\n1,0,1\n2,8,2\n2,0,1\n4,8,2\n3,0,1\n6,8,2\nDONE\n";
    player.stdin.take().unwrap().write_all(script).unwrap();
    let said = String::from_utf8(player.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(said.lines().filter(|line| !line.starts_with("MESSAGE ")).collect::<Vec<_>>(), ["OK", "4,0"]);

    let Some(python) = std::env::var_os("MOKU_TEST_PYTHON") else {
        return eprintln!("skipped reading the log with TensorBoard: `make test` installs it");
    };
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/read_tensorboard.py");
    let read = Command::new(python).arg(script).arg(scratch.path("a/tensorboard")).output().unwrap();
    assert!(read.status.success(), "{}", String::from_utf8_lossy(&read.stderr));
    let scalars: serde_json::Value = serde_json::from_slice(&read.stdout).unwrap();
    let last = |tag: &str| {
        scalars[tag].as_array().unwrap_or_else(|| panic!("no {tag}")).last().unwrap()[1].as_f64().unwrap()
    };
    let tags = [
        "loss/policy",
        "loss/value",
        "validation/value",
        "speed/simulations_per_second",
        "selfplay/game_length",
        "selfplay/score_black",
        "selfplay/opening_variety",
    ];
    for tag in tags {
        assert!((last(tag) / status["latest"][tag].as_f64().unwrap() - 1.0).abs() < 1e-5, "{tag}");
    }
    assert!(
        (last("elo/over_anchor")
            - status["ratings"].as_array().unwrap().last().unwrap()["elo"].as_f64().unwrap())
        .abs()
            < 0.01
    );
}

#[test]
fn one_thread_and_a_seed_give_the_same_network() {
    let scratch = quick();
    let train = |run: &str, seed: u32| {
        scratch.json(&format!(
            "train --game connect-four --run {run} --games 150 --config quick.toml --threads 1 --seed {seed}"
        ));
        let newest = scratch.json(&format!("status --run {run}"))["steps"].as_u64().unwrap();
        std::fs::read(scratch.path(&format!("{run}/checkpoints/step-{newest:010}.safetensors"))).unwrap()
    };
    let first = train("a", 1);
    assert!(first == train("b", 1) && first != train("c", 2));
}

#[test]
fn the_stages_work_alone() {
    let scratch = quick();
    let played = scratch.json("selfplay --game connect-four --run a --games 40 --config quick.toml");
    assert!(played["games"] == 40 && played["steps"] == 0, "{played}");
    let fitted = scratch.json("fit --run a");
    assert!(
        fitted["games"] == 40 && fitted["steps"].as_u64() > Some(0) && fitted["best"].is_null(),
        "{fitted}"
    );
    assert_eq!(scratch.json("fit --run a")["steps"], fitted["steps"], "there was nothing new to train on");
    assert!(
        scratch.json("evaluate --run a")["best"].is_string() && scratch.path("a/player/pbrain-moku").exists()
    );
    scratch.json("selfplay --run a --games 10");
    let by_the_checkpoint = format!("{:010}-", fitted["steps"].as_u64().unwrap());
    assert!(scratch.files("a/samples").iter().any(|name| name.starts_with(&by_the_checkpoint)));
}

#[test]
fn libtorch_gets_one_batch_from_hundreds_of_games() {
    let scratch = Scratch::new();
    let batched =
        "selfplay.inference = 'libtorch'\nselfplay.concurrent_games = 200\nnetwork.family = 'residual'\n";
    scratch.write("batched.toml", &format!("{batched}{QUICK}"));
    let status =
        scratch.json("train --game connect-four --run a --games 100 --config batched.toml --threads 1");
    assert!(
        status["latest"]["speed/leaves_per_batch"] == 200.0 && status["steps"].as_u64() > Some(0),
        "{status}"
    );
}

#[test]
fn a_run_starts_from_a_related_network_and_grows_a_wider_one() {
    let scratch = quick();
    scratch.json("train --game gomoku:size=9 --run a --games 20 --config quick.toml");
    scratch.json("selfplay --game renju:size=11 --run b --from a --games 20 --config quick.toml");
    let start = Weights::load(&scratch.path("b/checkpoints/step-0000000000.safetensors")).unwrap();
    assert_eq!(start.tensors["head.weight"], best_weights(&scratch, "a").tensors["head.weight"]);
    scratch.refuses("train --game connect-four --run c --from a --games 1", "cannot play connect-four");

    let narrow = scratch.json("fit --run b")["steps"].as_u64().unwrap();
    scratch.write("wide.toml", "\u{feff}[Network]\r\nChannels = 64\r\n");
    let wide = scratch.json("fit --run b --config wide.toml")["steps"].as_u64().unwrap();
    scratch.json("evaluate --run b");
    assert!(wide > narrow && best_weights(&scratch, "b").architecture.channels == 64);
}

/// Plays every line against `seat`, and returns how many there are and how many of them it loses.
fn lines_lost(game: &Game, seat: usize, evaluator: &mut [Box<dyn Evaluator>], seed: u64) -> [u32; 2] {
    let actions = match game.outcome() {
        Some(outcome) => return [1, u32::from(outcome == Outcome::Win(1 - seat as u8))],
        None if game.seat() != seat => game.legal(),
        None => {
            let mut search = Search::new(game, SearchParams::default(), 1 << 20, seed);
            vec![search.think(game, evaluator, &Limits::simulations(16), &mut |_| {})]
        }
    };
    actions.into_iter().fold([0, 0], |[lines, lost], action| {
        let mut next = game.clone();
        next.play_unchecked(action);
        let [more_lines, more_lost] = lines_lost(&next, seat, evaluator, seed);
        [lines + more_lines, lost + more_lost]
    })
}

fn assert_tic_tac_toe_is_mastered(budget: &str) {
    let scratch = Scratch::new();
    scratch.json(&format!("train --game tic-tac-toe --run a {budget}"));
    let weights = best_weights(&scratch, "a");
    let mut evaluator = [Network::new(&weights, &weights.variant).unwrap().evaluator()];
    // The seed decides between moves that are equally good.
    for (seat, seed) in (0..2).flat_map(|seat| (0..20).map(move |seed| (seat, seed))) {
        let [lines, lost] = lines_lost(&Game::new(&weights.variant), seat, &mut evaluator, seed);
        assert!(lines > 20 && lost == 0, "seat {seat} loses {lost} of {lines} lines");
    }
}

#[test]
fn tic_tac_toe_is_never_lost_on_any_line() {
    assert_tic_tac_toe_is_mastered("--games 6000 --threads 1 --seed 1");
}

#[test]
#[ignore = "a benchmark: its result depends on the machine's speed"]
fn tic_tac_toe_is_never_lost_after_twenty_seconds() {
    assert_tic_tac_toe_is_mastered("--for 20s");
}
