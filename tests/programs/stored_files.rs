//! The files that each release wrote, in `tests/releases`: they open whole, and damage to them is noticed.
//! `MOKU_FUZZ_ROUNDS` sets the number of damaged copies of each.

use std::process::Command;

use serde_json::Value;

use crate::support::{Ran, Scratch, releases};

const ATLAS: &str = "balance tic-tac-toe --atlas atlas --out work";

/// The command with which the release wrote `NAME.json`.
fn command(scratch: &Scratch, name: &str) -> String {
    let commands = scratch.read("commands.txt");
    commands.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')).unwrap().into()
}

#[test]
fn every_release_opens_whole_and_continues() {
    for release in releases() {
        let scratch = Scratch::copy_of(&release);
        let outputs = |name: &str| {
            let ran = scratch.run(&format!("{} --json", command(&scratch, name)));
            assert!(!ran.err.contains("warning: cannot"), "{ran:?}");
            (ran.json(), serde_json::from_str::<Value>(&scratch.read(&format!("{name}.json"))).unwrap())
        };
        let logs =
            ["match/games.jsonl", &scratch.only_file("study/games"), "atlas/results.jsonl"].map(String::from);
        let logs = || logs.each_ref().map(|log| scratch.read(log));
        let saved = logs();
        assert!(scratch.run(ATLAS).text().contains("1 of 1 positions") && !scratch.path("work").exists());
        for (name, fields) in [
            ("status", "/game /games /samples /steps /seconds /best /ratings/0/elo"),
            ("match", "/games /wins /draws /losses /mean_move_ms"),
            ("balance", "/0/games /0/first_seat/score /0/lengths /0/exact"),
            ("sgf", "/moves /players /recorded_winner"),
        ] {
            let (now, then) = outputs(name);
            for field in fields.split(' ') {
                assert_eq!(now.pointer(field), Some(then.pointer(field).unwrap()), "{name}{field}");
            }
        }
        assert!(logs() == saved, "no game is played again");
        for name in ["pattern", "residual"] {
            let (now, then) = outputs(name);
            let prior = |report: &Value| report["moves"][0]["prior"].as_f64().unwrap();
            assert!(now["best"] == then["best"] && (prior(&now) - prior(&then)).abs() < 0.02, "{now} {then}");
        }

        let before = scratch.json("status --run run");
        let ran = scratch.run("train --run run --games 50 --threads 1 --json");
        let (after, count) = (ran.json(), |status: &Value, field: &str| status[field].as_u64().unwrap());
        assert!(!ran.err.contains("warning"), "{ran:?}");
        assert_eq!(count(&after, "games"), count(&before, "games") + 50);
        assert!(count(&after, "steps") > count(&before, "steps"));

        let script = "cat \"$0\" player.tail > player && chmod +x player";
        let mut shell = Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_pbrain-moku")]).current_dir(scratch.path(""));
        Ran::from(shell.output().unwrap()).text();
        let played = scratch.json("match pbrain:./player@8 random --game tiny.toml --games 2");
        assert_eq!(played["forfeits"][0], 0, "{played}");
    }
}

/// Each kind of file that only Moku writes, with a command that reads it.
fn readers(scratch: &Scratch) -> Vec<(String, String)> {
    let newest = scratch.files("run/checkpoints").into_iter().rfind(|name| name.starts_with("step")).unwrap();
    let (status, study) = (command(scratch, "status"), command(scratch, "balance"));
    let fit = || "fit --run run --threads 1".to_string();
    vec![
        ("run/ratings.json".into(), status.clone()),
        ("run/progress.json".into(), status.clone()),
        ("run/pruned.json".into(), status),
        (format!("run/samples/{}", scratch.files("run/samples").pop().unwrap()), fit()),
        ("run/checkpoints/trainer.safetensors".into(), fit()),
        (format!("run/checkpoints/{newest}"), fit()),
        ("match/games.jsonl".into(), command(scratch, "match")),
        ("study/study.json".into(), study.clone()),
        (scratch.only_file("study/games"), study.clone()),
        (scratch.only_file("study/networks"), study),
    ]
}

#[test]
fn a_newer_file_is_refused_by_name_and_left_as_it_is() {
    let scratch = Scratch::released();
    let versions: [&[u8]; 5] =
        [b"MOKUSHRD\x01", b"format = 1", b"format\": 1", b"format\":1", b"format\\\":1"];
    let mut readers = readers(&scratch);
    readers.push(("run/run.toml".into(), command(&scratch, "status")));
    readers.push(("tiny.toml".into(), "show --game tiny.toml".into()));
    readers.extend(["atlas/atlas.toml", "atlas/results.jsonl"].map(|file| (file.into(), ATLAS.into())));
    for (file, command) in readers {
        let whole = std::fs::read(scratch.path(&file)).unwrap();
        let end_of = |version: &&[u8]| {
            Some(whole.windows(version.len()).position(|at| at == *version)? + version.len())
        };
        let mut newer = whole.clone();
        newer[versions.iter().filter_map(end_of).min().unwrap() - 1] += 6;
        std::fs::write(scratch.path(&file), &newer).unwrap();
        let ran = scratch.run(&command);
        let is_named =
            ran.err.contains(&file) && ran.err.contains("version 7") && !ran.err.contains("remove");
        assert!(ran.status != Some(0) && is_named, "{file}: {ran:?}");
        assert!(std::fs::read(scratch.path(&file)).unwrap() == newer, "{file}");
        std::fs::write(scratch.path(&file), whole).unwrap();
    }
}

/// What a command found, without the times and losses that differ from run to run.
fn findings(ran: &Ran) -> Value {
    let mut report = ran.json();
    if let Some(fields) = report.as_object_mut() {
        fields.retain(|key, _| {
            !["seconds", "latest", "devices", "mean_move_ms", "table"].contains(&key.as_str())
        });
    }
    report
}

#[test]
fn damage_is_named_with_a_way_out_or_changes_nothing() {
    let rounds: u64 = std::env::var("MOKU_FUZZ_ROUNDS").map_or(2, |rounds| rounds.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(1);
    for (file, command) in readers(&Scratch::released()) {
        let command = format!("{command} --json");
        let sound = findings(&Scratch::released().run(&command));
        for round in 0..rounds {
            let scratch = Scratch::released();
            let mut bytes = std::fs::read(scratch.path(&file)).unwrap();
            // Headers are a small part of the large files, and the part with most to go wrong.
            let place = rng.usize(..if round % 4 < 2 { bytes.len() } else { bytes.len().min(300) });
            match round % 2 {
                0 => bytes[place] ^= 1 << rng.u8(..8),
                _ => bytes.truncate(place),
            }
            std::fs::write(scratch.path(&file), bytes).unwrap();
            let ran = scratch.run(&command);
            let advises = |line: &str| line.contains(&file) && line.contains("; ");
            let is_noticed = matches!(ran.status, Some(0..=2))
                && (ran.err.lines().any(advises)
                    || ran.err.contains(&file) && ran.err.contains("restore it"));
            assert!(is_noticed || findings(&ran) == sound, "{file}, round {round}, byte {place}: {ran:?}");
        }
    }
}

#[test]
fn only_unrated_checkpoints_that_are_long_out_of_date_are_pruned() {
    let scratch = Scratch::released();
    let steps = || -> Vec<_> {
        scratch.files("run/checkpoints").into_iter().filter(|name| name.starts_with("step")).collect()
    };
    let fit = || {
        scratch.json("selfplay --run run --games 30 --threads 1");
        scratch.json("fit --run run --threads 1");
    };
    let rated = steps();
    fit();
    fit();
    let mut expected = steps();
    for name in &expected {
        let file = std::fs::File::open(scratch.path("run/checkpoints").join(name)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    fit();
    expected.remove(rated.len());
    assert_eq!(steps().split_last().unwrap().1, expected);
}

#[test]
fn removing_what_is_damaged_loses_nothing_else() {
    let scratch = Scratch::released();
    // Only `study.json` knows that the release's players did not prepare.
    let (study, game) = (command(&scratch, "balance") + " --prepare 0", command(&scratch, "match"));
    let sound = [&study, &game].map(|command| findings(&scratch.run(&format!("{command} --json"))));
    for log in [scratch.only_file("study/games"), "match/games.jsonl".into()] {
        scratch.write(&log, scratch.read(&log).split_once('\n').unwrap().1);
    }
    for file in ["study/study.json".into(), scratch.only_file("study/networks")] {
        std::fs::remove_file(scratch.path(&file)).unwrap();
    }
    for _ in 0..2 {
        assert_eq!(
            [&study, &game].map(|command| findings(&scratch.run(&format!("{command} --json")))),
            sound
        );
    }

    let checkpoints = scratch.files("run/checkpoints");
    std::fs::remove_file(scratch.path("run/ratings.json")).unwrap();
    scratch.json("train --run run --games 50 --threads 1");
    assert!(checkpoints.iter().all(|name| scratch.files("run/checkpoints").contains(name)));

    scratch.write("run/run.toml", &scratch.read("run/run.toml").replace("reuse = 3.5", "reuse = 0"));
    scratch.refuses("status --run run", "training.reuse = 0 cannot work");
    scratch.write("run/run.toml", &scratch.read("run/run.toml").replace("reuse = 0", "reuse = 2.5"));
    scratch.json("status --run run");
}
