//! Training that is refused, interrupted, killed, or fed damaged files.

use std::io::{BufRead, BufReader};
use std::process::Child;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Ran, Scratch, await_that};

const TRAIN: &str = "train --game connect-four --run a";

fn count(scratch: &Scratch, field: &str) -> u64 {
    scratch.json("status --run a")[field].as_u64().unwrap()
}

fn shards(scratch: &Scratch) -> Vec<String> {
    scratch.files("a/samples").into_iter().filter(|name| name.ends_with(".shard")).collect()
}

/// Starts training, and waits until it has written some more shards.
fn start(scratch: &Scratch) -> Child {
    let before = shards(scratch).len();
    let child = scratch.spawn(&format!("{TRAIN} --for 2m"));
    await_that(|| shards(scratch).len() > before + 5);
    child
}

#[test]
fn what_cannot_work_is_refused_before_anything_is_written() {
    let scratch = Scratch::new();
    scratch.write("typo.toml", "[training]\nbatchsize = 8");
    scratch.write("never.toml", "[training]\nmost_window = 10");
    scratch.write("broken.toml", "[training");
    let cases = [
        ("train --game gomoko --run a", "did you mean `gomoku`"),
        ("train --game gomoku:sise=9 --run a", "did you mean `size`"),
        ("train --game gomoku:size=35 --run a", "from 1 to 34"),
        ("train --game gomoku:size=4 --run a", "does not fit"),
        ("train --game gomoku --run a --config typo.toml", "did you mean `batch_size`"),
        ("train --game gomoku --run a --config never.toml", "no update could ever happen"),
        ("train --game gomoku --run a --config broken.toml", "line 1"),
        ("train --game gomoku --run a --config absent.toml", "absent.toml"),
        ("train --game gomoku --run a --device cuda:63", "is not there"),
        ("train --game gomoku --run a --device gpu", "unknown device"),
        ("train --game gomoku --run a --device cuda:0,cuda:0", "twice"),
        ("train --game gomoku --run a --device cuda:0,cuda:63", "is not there"),
        ("gpu-check --device cuda:63", "is not there"),
        ("distil mcts --run a --games 1", "mcts"),
        ("train --game gomoku --run a --for 0s", "above zero"),
        ("train --game gomoku --run a --threads 0", "--threads"),
        ("train --run a", "--game"),
        ("status --run a", "not a run"),
    ];
    for (arguments, message) in cases {
        scratch.refuses(arguments, message);
        assert!(!scratch.path("a").exists(), "{arguments}");
    }
}

#[test]
fn a_run_has_one_trainer_and_one_game_and_ctrl_c_saves_it() {
    let scratch = Scratch::new();
    let child = start(&scratch);
    scratch.refuses(TRAIN, "another trainer");
    scratch.refuses("fit --run a", "another trainer");
    scratch.refuses("selfplay --game gomoku --run a", "is a run of connect-four");
    scratch.json("selfplay --run a --games 5");

    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    Ran::from(child.wait_with_output().unwrap()).text();
    assert!(scratch.path("a/player/pbrain-moku").exists());
    let steps = count(&scratch, "steps");
    assert!(steps > 0 && scratch.path(&format!("a/checkpoints/step-{steps:010}.safetensors")).exists());
}

#[test]
fn after_a_kill_the_same_command_continues_with_all_finished_games() {
    let (scratch, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(1));
    let mut steps = scratch.json(&format!("{TRAIN} --games 300"))["steps"].as_u64().unwrap();
    for _ in 0..4 {
        let mut child = start(&scratch);
        std::thread::sleep(Duration::from_millis(rng.u64(..400)));
        child.kill().unwrap();
        child.wait().unwrap();
        let (finished, games) = (shards(&scratch), count(&scratch, "games"));

        let ran = scratch.run(&format!("{TRAIN} --games 50 --json"));
        let status = ran.json();
        assert!(!ran.err.contains("warning") && status["games"] == games + 50, "{ran:?}");
        assert!(finished.iter().all(|name| shards(&scratch).contains(name)));
        assert!(std::mem::replace(&mut steps, status["steps"].as_u64().unwrap()) < steps);
    }
}

#[test]
fn workers_pause_while_the_trainer_is_dead_and_bad_shards_are_set_aside() {
    let scratch = Scratch::new();
    let settings = "selfplay = { first_simulations = 200, patience_seconds = 3 }\ntraining.reuse = 1";
    scratch.write("slow.toml", settings);
    scratch.json("selfplay --game connect-four --run a --games 1 --config slow.toml");
    scratch.json("selfplay --game tic-tac-toe --run foreign --games 5");
    let fit = || scratch.spawn("fit --run a --for 2m --threads 1");
    let mut trainer = fit();
    await_that(|| scratch.path("a/pace.json").exists());
    let mut worker = scratch.spawn("selfplay --run a --for 2m --threads 1");
    let mut said = BufReader::new(worker.stderr.take().unwrap()).lines().map(Result::unwrap);
    let foreign = scratch.files("foreign/samples").pop().unwrap();
    std::fs::rename(scratch.path("foreign/samples").join(&foreign), scratch.path("a/samples").join(&foreign))
        .unwrap();
    await_that(|| !shards(&scratch).contains(&foreign) && shards(&scratch).len() > 1);

    trainer.kill().unwrap();
    let warnings = Ran::from(trainer.wait_with_output().unwrap()).err;
    assert!(said.any(|line| line.contains("paused: no trainer")), "{warnings}");
    scratch.write("a/samples/junk.shard", "");
    let paused = shards(&scratch);
    std::thread::sleep(Duration::from_secs(2));
    assert_eq!(shards(&scratch), paused);

    let trainer = fit();
    await_that(|| shards(&scratch).len() > paused.len());
    let [_, ran] = [worker, trainer].map(|child| {
        kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
        Ran::from(child.wait_with_output().unwrap())
    });
    assert!(ran.status == Some(0) && ran.err.contains("junk.rejected"), "{ran:?}");
    assert!(count(&scratch, "steps") > 0 && !scratch.path("a/pace.json").exists());
}

#[test]
fn a_loss_that_turns_nan_stops_training_and_replaces_nothing() {
    for family in ["pattern", "residual"] {
        let scratch = Scratch::new();
        let settings =
            format!("network.family = '{family}'\nselfplay.first_simulations = 4\nevaluation.games = 2\n");
        scratch.write("sane.toml", &format!("{settings}training.learning_rate = 0.001"));
        scratch.write("wild.toml", "training.learning_rate = 1e30");
        scratch.json(&format!("{TRAIN} --games 100 --config sane.toml"));
        let contents = || {
            let read = |name: String| std::fs::read(scratch.path("a/checkpoints").join(name)).unwrap();
            scratch.files("a/checkpoints").into_iter().map(read).collect::<Vec<_>>()
        };
        let before = contents();
        let ran = scratch.run(&format!("{TRAIN} --games 300 --config wild.toml"));
        assert!(ran.status == Some(1) && ran.err.contains("NaN"), "{ran:?}");
        assert!(contents() == before, "{family}");
        scratch.json(&format!("{TRAIN} --games 10 --config sane.toml"));
    }
}

#[test]
fn damaged_files_are_named_with_the_way_out() {
    let scratch = Scratch::new();
    scratch.json(&format!("{TRAIN} --games 200"));
    let truncate = |name: &str| {
        std::fs::File::options().write(true).open(scratch.path(name)).unwrap().set_len(100).unwrap()
    };

    let shard = shards(&scratch).pop().unwrap();
    truncate(&format!("a/samples/{shard}"));
    let ran = scratch.run(&format!("{TRAIN} --games 10"));
    assert!(
        ran.status == Some(0) && ran.err.contains(&shard) && !shards(&scratch).contains(&shard),
        "{ran:?}"
    );

    for name in ["a/checkpoints/trainer.safetensors", "a/ratings.json"] {
        truncate(name);
        let ran = scratch.run(&format!("{TRAIN} --games 10"));
        assert!(ran.status != Some(0) && ran.err.contains(name) && ran.err.contains("remove"), "{ran:?}");
        let steps = scratch.files("a/checkpoints").into_iter().filter(|name| name.starts_with("step")).max();
        std::fs::remove_file(scratch.path(name)).unwrap();
        let status = scratch.json(&format!("{TRAIN} --games 100"));
        assert!(Some(format!("step-{:010}.safetensors", status["steps"].as_u64().unwrap())) > steps);
    }

    let best = scratch.json("status --run a")["best"].take();
    std::fs::remove_file(scratch.path("a/checkpoints").join(best.as_str().unwrap())).unwrap();
    assert_ne!(scratch.json("evaluate --run a")["best"], best);

    scratch.write("a/run.toml", &scratch.read("a/run.toml").replace("format = 2", "format = 9"));
    scratch.refuses(TRAIN, "version 9");
}
