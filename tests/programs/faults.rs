//! `train`, `match` and `balance` under kills, and on a disk that is full or read-only. `MOKU_KILLS` sets the number
//! of kills of each.

use std::process::Command;
use std::time::Duration;

use crate::support::{Ran, Scratch};

/// Kills `command` again and again at a random moment, start-up included, and calls `check` after each.
fn keep_killing(scratch: &Scratch, command: &str, mut check: impl FnMut()) {
    let kills: usize = std::env::var("MOKU_KILLS").map_or(2, |kills| kills.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..kills {
        let mut child = scratch.spawn(command);
        std::thread::sleep(Duration::from_millis(rng.u64(300..2500)));
        child.kill().unwrap();
        let ran = Ran::from(child.wait_with_output().unwrap());
        assert!(ran.status.is_none() && !ran.err.contains("warning"), "{ran:?}");
        check();
    }
}

/// Kills an endless command, which must never lose a whole line of its log, and returns the log.
fn log_after_kills(scratch: &Scratch, command: &str, log: impl Fn() -> String) -> String {
    let mut finished = String::new();
    keep_killing(scratch, command, || {
        let mut now = log();
        now.truncate(now.rfind('\n').map_or(0, |end| end + 1));
        assert!(now.starts_with(&finished));
        finished = now;
    });
    finished
}

#[test]
fn a_killed_run_keeps_its_games_and_its_best() {
    let scratch = Scratch::released();
    let counts = || {
        let status = scratch.json("status --run run");
        assert!(scratch.path("run/checkpoints").join(status["best"].as_str().unwrap()).exists());
        ["games", "samples"].map(|field| status[field].as_u64().unwrap())
    };
    let mut before = counts();
    keep_killing(&scratch, "train --run run --threads 1", || {
        let after = counts();
        assert!(after[0] >= before[0] && after[1] >= before[1]);
        before = after;
    });
    let ran = scratch.run("train --run run --games 10 --json");
    assert!(ran.json()["games"] == before[0] + 10 && !ran.err.contains("warning"), "{ran:?}");
}

#[test]
fn a_killed_match_ends_as_an_unbroken_one() {
    let (scratch, command) =
        (Scratch::new(), "match mcts@300 random --game connect-four --seed 1 --threads 1");
    let log = || scratch.read("part/games.jsonl");
    let finished = log_after_kills(&scratch, &format!("{command} --games 1000000 --out part"), log);
    let games = finished.lines().count() + 10;
    let [part, whole] = ["part", "whole"].map(|out| {
        scratch.json(&format!("{command} --games {games} --out {out}"));
        scratch.read(&format!("{out}/games.sgf"))
    });
    assert!(log().starts_with(&finished) && part == whole && part.matches("(;").count() == games);
}

#[test]
fn a_killed_study_ends_as_an_unbroken_one() {
    let scratch = Scratch::new();
    let command = "balance connect-four --player mcts --budgets 100,300 --rounds 1 --prepare 100 --solve-for 0 --seed 1 --threads 1";
    let log = || {
        scratch
            .files("part/games")
            .pop()
            .map_or_else(String::new, |name| scratch.read(&format!("part/games/{name}")))
    };
    let finished = log_after_kills(&scratch, &format!("{command} --games 100000 --out part"), log);
    let [part, whole] =
        ["part", "whole"].map(|out| scratch.json(&format!("{command} --games 30 --out {out}")));
    assert!(log().starts_with(&finished));
    assert_eq!(part, whole);
}

/// Runs the command on a full tmpfs, then on a read-only one, then with room. Its last output is the script's.
const DISK_SCRIPT: &str = r#"
set -e
mkdir disk && mount -t tmpfs -o size=64m none disk && cp -r run match study tiny.toml disk && cd disk
cat /dev/zero > filler 2> /dev/null || true
if "$@" 2> ../full; then exit 3; fi
"$@" 2> log || echo $? > ../unheard
rm filler
mount -o remount,bind,ro "$PWD"
if "$@" 2> ../read-only; then exit 4; fi
mount -o remount,bind,rw "$PWD"
"$@" --json
"#;

#[test]
fn a_full_or_read_only_disk_is_explained_and_costs_no_saved_game() {
    let in_namespace = |scratch: &Scratch, script: &str, command: &str| {
        let mut shell = Command::new("unshare");
        shell.args(["--map-root-user", "--mount", "sh", "-c", script, "sh", env!("CARGO_BIN_EXE_moku")]);
        shell.args(command.split(' ')).current_dir(scratch.path("")).output().ok().map(Ran::from)
    };
    if in_namespace(&Scratch::new(), "mount -t tmpfs none .", "").is_none_or(|ran| ran.status != Some(0)) {
        return crate::support::reference::skip("`unshare` cannot make a mount namespace here");
    }
    let trained = Scratch::released().json("status --run run")["games"].as_u64().unwrap();
    for (command, folder, field, games) in [
        ("train --run run --games 50", "run/", "/games", trained + 50),
        ("match mcts@8 random --game tiny.toml --games 100 --out match", "match/", "/games", 100),
        (
            "balance tiny.toml --runs run --seeds 1 --budgets 4,8 --games 50 --out study",
            "study/",
            "/0/games",
            50,
        ),
    ] {
        let scratch = Scratch::released();
        let ran = in_namespace(&scratch, DISK_SCRIPT, command).unwrap();
        assert!(ran.json().pointer(field) == Some(&games.into()) && !ran.err.contains("damaged"), "{ran:?}");
        for (file, advice) in [("full", "free some space"), ("read-only", "work on a copy")] {
            let said = scratch.read(file);
            assert!(said.contains(&format!("cannot write {folder}")) && said.contains(advice), "{said}");
        }
        assert_eq!(scratch.read("unheard"), "1\n", "a log on the full disk causes no panic");
    }
}
