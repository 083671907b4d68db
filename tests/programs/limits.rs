//! Signals and time limits, also where single moves are slow. Nothing is timed: a command need only end.

use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Ran, Scratch, await_that};

const MUST_BLOCK: &str = "extends = 'connect6'\n[[restriction]]\nkind = 'must-block'\n";

/// Waits until the program handles SIGTERM, and then sends `signal`.
fn send(child: &Child, signal: Signal) {
    await_that(|| {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let caught = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        u64::from_str_radix(caught.trim(), 16).unwrap() >> (Signal::TERM.as_raw() - 1) & 1 == 1
    });
    kill_process(Pid::from_child(child), signal).unwrap();
}

/// Fails, instead of hanging, if the program does not end.
fn finish(mut child: Child) -> Ran {
    for _ in 0..6000 {
        if child.try_wait().unwrap().is_some() {
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    child.kill().unwrap();
    child.wait_with_output().unwrap().into()
}

#[test]
fn a_hangup_ends_a_run_cleanly_unless_it_is_under_nohup() {
    for wrapper in [&["nohup"][..], &["env", "--default-signal=HUP"]] {
        let scratch = Scratch::new();
        let mut command = Command::new(wrapper[0]);
        command.args(&wrapper[1..]).arg(env!("CARGO_BIN_EXE_moku")).current_dir(scratch.path(""));
        command.args("train --game tic-tac-toe --run a --threads 1 --games 2000 --json".split(' '));
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        await_that(|| scratch.path("a/run.toml").exists());
        send(&child, Signal::HUP);
        let games = finish(child).json()["games"].as_u64().unwrap();
        assert_eq!(games >= 2000, wrapper == ["nohup"], "{wrapper:?}: {games} games");
    }
}

#[test]
fn time_limits_hold_where_moves_look_ahead() {
    let scratch = Scratch::new();
    scratch.write("slow.toml", MUST_BLOCK);
    let json = |command: &str| finish(scratch.spawn(&format!("{command} --game slow.toml --json"))).json();
    assert_eq!(json("solve --for 200ms")["value"], "unknown");
    assert_eq!(json("match mcts@5ms random --games 2 --threads 1")["forfeits"], serde_json::json!([0, 0]));
}

#[test]
fn a_signal_ends_every_command_where_moves_are_slow() {
    let scratch = Scratch::new();
    // With captures no shortcut applies, and one random game takes minutes.
    scratch.write("slow.toml", &format!("{MUST_BLOCK}[[effect]]\nkind = 'capture'"));
    let (analyze, duel) = ("analyze --player mcts@1000000", "match mcts@1000000 random --threads 1");
    for command in ["solve", analyze, duel, "train --run a --threads 1"] {
        let child = scratch.spawn(&format!("{command} --game slow.toml"));
        send(&child, Signal::TERM);
        let ran = finish(child);
        assert!(matches!(ran.status, Some(0 | 130)), "{command}: {ran:?}");
    }
}

#[test]
fn a_time_limit_ends_a_run_within_a_move_that_crawls_and_leaves_it_whole() {
    let scratch = Scratch::new();
    // The run must outlast its time and the 12 seconds that it is waited for, on the fastest machine too. So each
    // trial move has all the effects allowed, and the seed is fixed, as some first moves are quick.
    scratch.write("crawl.toml", &format!("{MUST_BLOCK}{}", "[[effect]]\nkind = 'capture'\n".repeat(16)));
    let train = "train --game crawl.toml:columns=34,rows=34 --run a --threads 1 --seed 1 --for 1s";
    let ran = finish(scratch.spawn(train));
    assert!(ran.status == Some(1) && ran.err.contains("stopped within a move"), "{ran:?}");
    assert_eq!(finish(scratch.spawn("status --run a --json")).json()["games"], 0);
}
