//! `moku export`, through the built programs.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Output};

use moku_infer::{Architecture, Family, Weights};
use serde_json::{Value, json};

use crate::player_support::{Brain, TEMPLATE, random_weights};

const MOKU: &str = env!("CARGO_BIN_EXE_moku");

/// A directory with a file of untrained weights for each game, named after it.
fn directory_with(games: &[&str]) -> tempfile::TempDir {
    let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    for game in games {
        std::fs::write(directory.path().join(game), random_weights(game).to_bytes().unwrap()).unwrap();
    }
    directory
}

fn export(moku: impl AsRef<Path>, directory: &Path, arguments: &str) -> Output {
    let mut command = Command::new(moku.as_ref());
    // With no search path there is no Wine, wherever the tests run.
    command.current_dir(directory).env("PATH", "").arg("export").args(arguments.split(' ')).output().unwrap()
}

fn report(output: Output) -> Value {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[track_caller]
fn assert_fails(output: Output, status: i32, part: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(status) && message.contains(part), "{}: {message}", output.status);
}

/// `moku` in a directory of its own, where the test decides which templates lie beside it.
fn install(directory: &Path) -> std::path::PathBuf {
    std::fs::hard_link(MOKU, directory.join("moku")).unwrap();
    directory.join("moku")
}

#[test]
fn several_networks_become_one_tested_program_and_its_zip() {
    let games = ["gomoku", "renju", "caro"];
    let directory = directory_with(&games);
    let report = report(export(MOKU, directory.path(), "gomoku renju caro --out out --name My_1.0 --json"));
    assert_eq!((&report["networks"], &report["entry_test"]), (&json!(games), &json!("passed")));
    assert_eq!(report["fits_size_limit"], true);

    let path = |key: &str| directory.path().join(report[key].as_str().unwrap());
    let mut zip = zip::ZipArchive::new(std::fs::File::open(path("zip")).unwrap()).unwrap();
    assert_eq!(zip.file_names().collect::<Vec<_>>(), ["pbrain-My_1.0"]);
    let mut zipped = Vec::new();
    zip.by_index(0).unwrap().read_to_end(&mut zipped).unwrap();
    assert!(zipped == std::fs::read(path("program")).unwrap());
}

#[test]
fn a_named_network_takes_the_place_of_the_built_in_one() {
    let directory = directory_with(&["renju"]);
    let report = report(export(MOKU, directory.path(), "renju builtin --out out --json"));
    let games = ["renju", "gomoku-freestyle", "gomoku-freestyle:size=20", "gomoku", "caro"];
    assert_eq!(report["networks"], json!(games));
}

#[test]
fn the_built_in_player_has_only_gomocups_games_and_fits_the_limit() {
    let directory = directory_with(&[]);
    let report = report(export(MOKU, directory.path(), "builtin --out out --json"));
    let games = ["gomoku-freestyle", "gomoku-freestyle:size=20", "gomoku", "renju", "caro"];
    assert!(report["networks"] == json!(games) && report["fits_size_limit"] == true, "{report}");
}

#[test]
fn a_page_has_the_built_in_network_of_its_own_game() {
    let directory = directory_with(&[]);
    let arguments = "builtin --target web --game connect-four:columns=8 --out out --json";
    let report = report(export(MOKU, directory.path(), arguments));
    assert_eq!(report["networks"].as_array().unwrap()[4..], ["caro", "connect-four"]);
}

#[test]
fn a_zip_above_the_limit_gets_a_warning() {
    let directory = directory_with(&[]);
    let architecture = Architecture { family: Family::Residual, channels: 192, blocks: 4 };
    let weights = Weights::random(&"tic-tac-toe".parse().unwrap(), architecture, 1).unwrap();
    std::fs::write(directory.path().join("large"), weights.to_bytes().unwrap()).unwrap();
    let output = export(MOKU, directory.path(), "large --out out --json");
    assert!(String::from_utf8_lossy(&output.stderr).contains("more than 8 MB only on written request"));
    assert_eq!(report(output)["fits_size_limit"], false);
}

#[test]
fn a_run_gives_its_best_checkpoint() {
    let directory = directory_with(&["tic-tac-toe"]);
    let run = directory.path().join("run");
    std::fs::create_dir_all(run.join("checkpoints")).unwrap();
    assert_fails(export(MOKU, directory.path(), "run --out out"), 2, "is not a run");
    let run = moku_runs::Run::new(&run, "tic-tac-toe".parse().unwrap());
    run.save().unwrap();
    std::fs::rename(directory.path().join("tic-tac-toe"), run.checkpoint(1)).unwrap();
    std::fs::write(run.checkpoint(2), "newer, and not the best").unwrap();
    let best = Some(moku_runs::Run::checkpoint_name(1));
    run.save_ratings(&moku_runs::Ratings { best, ..Default::default() }).unwrap();

    assert_eq!(report(export(MOKU, directory.path(), "run --out out --json"))["program"], "out/pbrain-moku");
    Brain::launch(directory.path().join("out/pbrain-moku")).expect("START 3", "OK");
}

#[test]
fn bad_input_is_refused_before_anything_is_written() {
    let directory = directory_with(&["tic-tac-toe", "mnk"]);
    std::fs::write(directory.path().join("junk"), "junk").unwrap();
    for (arguments, part) in [
        ("missing --out out", "missing"),
        ("junk --out out", "not a whole Moku network file"),
        ("mnk --out junk", "is not a directory"),
        ("mnk --out out --name ../up", "cannot name a Gomocup player"),
        ("mnk --out out --name pbrain-", "cannot name a Gomocup player"),
        ("mnk tic-tac-toe --out out", "a second network"),
    ] {
        assert_fails(export(MOKU, directory.path(), arguments), 2, part);
    }
    assert!(!directory.path().join("out").exists());
}

#[test]
fn windows_needs_its_template_and_says_when_it_was_not_run() {
    let directory = directory_with(&["mnk"]);
    let (moku, arguments) = (install(directory.path()), "mnk --out out --target windows --json");
    assert_fails(export(&moku, directory.path(), arguments), 1, "`make windows`");
    std::fs::write(directory.path().join("pbrain-moku64.exe"), "MZ").unwrap();
    let report = report(export(&moku, directory.path(), arguments));
    let fields = ["program", "zip", "entry_test"].map(|key| report[key].as_str().unwrap());
    assert_eq!(fields, ["out/pbrain-moku64.exe", "out/moku.zip", "skipped"]);
}

#[test]
fn a_player_that_misbehaves_fails_the_entry_test() {
    let directory = directory_with(&["mnk"]);
    let (moku, template) = (install(directory.path()), directory.path().join("pbrain-moku"));
    std::fs::write(&template, format!("#!/bin/sh\necho hello >&2\nexec '{TEMPLATE}'\n")).unwrap();
    assert_fails(export(&moku, directory.path(), "mnk --out out"), 1, "it answered START with `hello`");
    let earlier = directory.path().join("out/pbrain-moku");
    std::fs::write(&earlier, "earlier").unwrap();
    assert_fails(export(&moku, directory.path(), "mnk --out out --force"), 1, "is unchanged");
    assert_eq!(std::fs::read(earlier).unwrap(), b"earlier");
    assert_fails(export(&moku, directory.path(), "mnk --out ."), 2, "is the template");
}
