//! The main job and its stages, through the built programs.

use std::io::Write;
use std::process::{Command, Stdio};

use moku_games::{Game, Outcome};
use moku_infer::{Network, Weights};
use moku_search::{Evaluator, Limits, Search, SearchParams};
use rustix::process::{Pid, Signal, kill_process};

use crate::support::promises::{assert_kept, fields};
use crate::support::{QUICK, Ran, Scratch, await_that};

fn best_weights(scratch: &Scratch, run: &str) -> Weights {
    moku_runs::Run::open(&scratch.path(run)).unwrap().best_weights().unwrap()
}

/// What TensorBoard's own reader finds in the run `a`.
fn read_tensorboard(scratch: &Scratch) -> Option<serde_json::Value> {
    let python = crate::support::reference::python("TensorBoard")?;
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/read_tensorboard.py");
    let read = Command::new(python).arg(script).arg(scratch.path("a/tensorboard")).output().unwrap();
    assert!(read.status.success(), "{}", String::from_utf8_lossy(&read.stderr));
    Some(serde_json::from_slice(&read.stdout).unwrap())
}

#[test]
fn tensorboard_reads_the_histograms_and_the_picture_of_the_policy() {
    let scratch = Scratch::quick();
    scratch.json("train --game connect-four --run a --games 60 --config quick.toml --threads 1 --seed 1");
    let Some(log) = read_tensorboard(&scratch) else { return };
    let last =
        |tag: &str| log[tag].as_array().unwrap_or_else(|| panic!("no {tag}")).last().unwrap()[1].clone();
    let run = moku_runs::Run::open(&scratch.path("a")).unwrap();
    for (name, array) in run.load_checkpoint(run.checkpoints().unwrap().pop().unwrap()).unwrap().tensors {
        let [count, in_buckets, mean]: [f64; 3] =
            serde_json::from_value(last(&format!("weights/{name}"))).unwrap();
        let expected = array.values.iter().copied().map(f64::from).sum::<f64>() / count;
        assert!(
            [count, in_buckets] == [array.values.len() as f64; 2] && (mean - expected).abs() < 1e-3,
            "{name}"
        );
    }
    assert!((7.0..=42.0).contains(&last("selfplay/game_lengths")[2].as_f64().unwrap()));
    // Seven columns and six rows of twelve pixels, and only row 1 can be played.
    let picture = last("policy/first_move");
    assert!(
        picture[0] == serde_json::json!([84, 72]) && picture[1] == picture[0] && picture[2][1] == 0,
        "{picture}"
    );
}

#[test]
fn every_bitboard_game_trains_and_its_network_plays() {
    let scratch = Scratch::quick();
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
fn a_game_of_the_general_engine_is_learned() {
    let scratch = Scratch::new();
    scratch.json("train --game neutreeko --run a --games 1500 --threads 1 --seed 1");
    // Both sides have the same tactics.
    let result = scratch.json("match a@16 mcts@16 --game neutreeko --games 60 --seed 1");
    assert!(result["score"].as_f64() > Some(0.7), "{result}");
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

    let Some(scalars) = read_tensorboard(&scratch) else { return };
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
    let scratch = Scratch::quick();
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
    let scratch = Scratch::quick();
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

/// The code of a GPU run, on the CPU.
const BATCHED: &str = "selfplay.inference = 'libtorch'\nnetwork = { family = 'residual', blocks = 1 }\n";

#[test]
fn libtorch_gets_full_batches_from_hundreds_of_games_and_new_weights_meanwhile() {
    let scratch = Scratch::new();
    let sizes = "selfplay.batch_size = 64\nselfplay.concurrent_games = 256\n";
    scratch.write("batched.toml", &format!("{BATCHED}{sizes}{QUICK}"));
    let child = scratch
        .spawn("train --game connect-four --run a --config batched.toml --device cpu --threads 2 --json");
    await_that(|| {
        scratch
            .files("a/samples")
            .iter()
            .any(|name| name.ends_with("shard") && !name.starts_with("0000000000"))
    });
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let ran = Ran::from(child.wait_with_output().unwrap());
    let (status, text) = (ran.json(), scratch.run("status --run a").out);
    assert!(ran.err.contains("self-play: libtorch on cpu in fp32, batches of 64 from 256 games"), "{ran:?}");
    let latest = |tag: &str| status["latest"][tag].as_f64().unwrap();
    assert!(latest("speed/leaves_per_batch") > 32.0 && latest("device/cache_hits") > 0.0, "{status}");
    assert!(text.contains("% full") && text.contains("self-play for devices"), "{text}");
    assert!(status["best"].is_string() && scratch.path("a/player/pbrain-moku").exists());
}

#[test]
fn the_gpu_check_compares_on_the_cpu_and_fails_a_run_that_learns_nothing() {
    let scratch = Scratch::new();
    scratch.write("mine/report.json", "{}");
    scratch.refuses("gpu-check --device cpu --out mine", "--force");
    scratch.refuses("gpu-check --device cpu --out mine --only learning", "--force");
    assert_eq!(scratch.json("gpu-check --device cpu --out mine --only outputs")["ok"], true);
    assert_eq!(scratch.read("mine/report.json"), "{}");
    let ran = scratch.run("gpu-check --device cpu --threads 1 --for 1ms --json");
    let report: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!(scratch.read("gpu-check/report.json"), ran.out.trim_end());
    for tag in ["speed/evaluations_per_second", "speed/trained_samples_per_second", "device/busy"] {
        assert!(report["checks"][4]["figures"][tag].as_f64() > Some(0.0), "{tag}: {report}");
    }
    let checks = report["checks"].as_array().unwrap().iter();
    let results: Vec<_> =
        checks.map(|check| (check["name"].as_str().unwrap(), check["ok"] == true)).collect();
    assert_eq!(
        results,
        [
            ("outputs", true),
            ("gradients", true),
            ("learning", false),
            ("speed", true),
            ("speed:laptop", true)
        ],
        "{ran:?}"
    );
    assert_eq!(ran.status, Some(1));
    assert_kept("gpu-check.txt", fields("gpu-check", &report));
}

#[test]
fn a_student_learns_from_its_teachers_games_and_from_its_evaluations() {
    let scratch = Scratch::quick();
    let game = "--game gomoku-freestyle:size=9";
    // A weight file has no games, so all that this student knows is from evaluations.
    let status = scratch.json(&format!("distil builtin {game} --run a --games 300 --threads 1 --seed 1"));
    assert!(status["games"] == 300 && status["network"]["family"] == "pattern", "{status}");
    let result = scratch.json(&format!("match a@16 mcts@200 {game} --games 40 --seed 1"));
    assert!(result["score"].as_f64() > Some(0.7), "{result}");
    assert!(scratch.read("a/run.toml").contains("most_simulations = 400"), "`train` can continue it");

    scratch.write("large.toml", &format!("network = {{ family = 'nested', blocks = 3 }}\n{QUICK}"));
    let ran = scratch.run("train --game tic-tac-toe --run large --games 30 --config large.toml --device cpu");
    assert!(ran.text().contains("moku distil large --run large-small"), "{ran:?}");
    scratch.write("taught.toml", &format!("selfplay.inference = 'libtorch'\n{QUICK}"));
    for games in [35, 40] {
        let status = scratch.json("distil large --run small --games 5 --config taught.toml");
        assert!(
            status["games"] == games && status["distil"].is_null() && status["program"].is_string(),
            "{status}"
        );
    }
    scratch.refuses("distil large --run large/ --games 1", "a directory of its own");
    scratch.refuses("distil a --run small --games 1", "cannot play tic-tac-toe");
}

#[test]
fn samples_become_arrays() {
    let scratch = Scratch::quick();
    let played = scratch.json("selfplay --game connect-four --run a --games 30 --config quick.toml");
    assert_eq!(scratch.json("samples --run a --out all.npz")["samples"], played["samples"]);
    assert_eq!(scratch.json("samples --run a --out new/some.npz --count 50")["samples"], 50);
    scratch.refuses("samples --run a --out a/run.toml", ".npz");
    let Some(python) = crate::support::reference::python("NumPy") else { return };
    let script = "
import numpy as np
s = np.load('new/some.npz')
stones = s['planes'][:, [0, 3]].sum(axis=1)
assert s['format'] == 2 and stones.shape == (50, 6, 7) and s['value'].shape == s['outcome'].shape == (50, 3)
# The lowest empty cell of each column is legal.
below = np.concatenate([np.ones((50, 1, 7)), stones[:, :-1]], axis=1)
assert (s['legal'][:, :42] == ((stones == 0) & (below == 1)).reshape(50, 42)).all()
assert not s['policy'][s['legal'] == 0].any() and set(s['policy'].sum(axis=1).round(2)) <= {0, 1}
assert np.allclose(s['value'].sum(axis=1), 1, atol=1e-3) and (s['outcome'].max(axis=1) == 1).all()
black_wins = np.where(stones.sum(axis=(1, 2)) % 2, s['outcome'][:, 1], s['outcome'][:, 0])
assert all(len(set(black_wins[s['game'] == game])) == 1 for game in range(s['game'].max() + 1))
assert not s['cut_short'].any() and not s['scripted'].any()

s = np.load('marked.npz')
assert s['cut_short'].any() and s['scripted'].any() and not (s['cut_short'] & s['scripted']).any()
assert (s['outcome'].sum(axis=1) == ~s['cut_short']).all()
";
    scratch.write("few.toml", "selfplay.first_simulations = 4");
    scratch.json(
        "selfplay --game nine-in-a-row:size=10 --run b --games 20 --config few.toml --threads 1 --seed 1",
    );
    scratch.write("resigned.sgf", "(;GM[4]SZ[10]RE[W+R];B[ee];W[ff];B[aa])");
    scratch.json("import resigned.sgf --game nine-in-a-row:size=10 --run b --results");
    scratch.json("samples --run b --out marked.npz");
    let read = Command::new(python).args(["-c", script]).current_dir(scratch.path("")).output().unwrap();
    assert!(read.status.success(), "{}", String::from_utf8_lossy(&read.stderr));
}

#[test]
fn a_run_starts_from_a_related_network_and_grows_a_wider_one() {
    let scratch = Scratch::quick();
    scratch.json("train --game gomoku:size=9 --run a --games 20 --config quick.toml");
    scratch.json("selfplay --game renju:size=11 --run b --from a --games 20 --config quick.toml");
    let start =
        moku_base::load(&scratch.path("b/checkpoints/step-0000000000.safetensors"), Weights::from_bytes)
            .unwrap();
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

#[test]
fn a_change_of_family_keeps_the_users_settings() {
    let scratch = Scratch::new();
    scratch.write("own.toml", "training.kept_samples = 900000000");
    scratch.write("family.toml", "network.family = 'residual'");
    scratch.json("selfplay --game tic-tac-toe --run a --games 1 --config own.toml --device cpu");
    scratch.json("selfplay --run a --games 1 --config family.toml --device cpu");
    let settings = scratch.read("a/run.toml");
    for line in ["family = \"residual\"", "kept_samples = 900000000", "least_window = 4000"] {
        assert!(settings.contains(line), "{line}: {settings}");
    }
}

#[test]
fn a_student_searches_as_its_settings_say() {
    let scratch = Scratch::new();
    scratch.write("deep.toml", &QUICK.replace("first_simulations = 4", "first_simulations = 12"));
    let status =
        scratch.json("distil builtin --game gomoku-freestyle:size=9 --run a --games 5 --config deep.toml");
    assert_eq!(status["latest"]["selfplay/simulations_per_move"], 12.0);
}

#[test]
fn another_family_than_that_of_the_first_network_gets_its_own_defaults() {
    let scratch = Scratch::new();
    scratch.write("family.toml", &format!("network.family = 'residual'\n{QUICK}"));
    let status = scratch
        .json("train --game gomoku-freestyle:size=9 --run a --from builtin --games 20 --config family.toml");
    assert!(status["network"]["family"] == "residual" && status["steps"].as_u64() > Some(0), "{status}");
}

#[test]
fn a_run_takes_no_folder_that_holds_something_else() {
    let scratch = Scratch::quick();
    let start = "--game tic-tac-toe --games 200 --config quick.toml --threads 1 --seed 1";
    for name in ["player/pbrain-moku", "progress.json", "samples/mine.shard", "notes.txt"] {
        let folder = name.replace(['/', '.'], "-");
        scratch.write(&format!("{folder}/{name}"), "mine");
        scratch.refuses(&format!("train --run {folder} {start}"), "holds other files");
        assert!(scratch.read(&format!("{folder}/{name}")) == "mine" && scratch.files(&folder).len() == 1);
    }
    scratch.json(&format!("train --run notes-txt {start} --force"));

    scratch.write("a/train.log", "");
    let before = scratch.json(&format!("train --run a {start}"));
    std::fs::remove_file(scratch.path("a/run.toml")).unwrap();
    let files = ["a", "a/checkpoints", "a/samples"].map(|folder| scratch.files(folder));
    scratch.refuses("train --run a --game connect-four --games 1 --force", "holds a run of tic-tac-toe");
    assert_eq!(["a", "a/checkpoints", "a/samples"].map(|folder| scratch.files(folder)), files);
    assert!(scratch.json(&format!("train --run a {start}"))["steps"].as_u64() > before["steps"].as_u64());
}
