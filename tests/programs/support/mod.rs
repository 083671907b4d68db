//! Running `moku` in a scratch directory, with mock engines and untrained networks.

pub mod promises;
#[path = "../../../core/games/tests/reference/mod.rs"]
pub mod reference;
pub mod server;

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use moku_infer::{Architecture, Family, Weights};
use serde_json::Value;

/// Takes the first free cell of a board that is five wide, and logs what it is sent. `on_start`, `on_move` and
/// `on_swap2` can be redefined.
const ENGINE: &str = r#"#!/bin/sh
echo $$ >> pids
on_start() { printf 'OK\r\n'; }
on_move() { move; }
on_swap2() { echo UNKNOWN; }
move() {
    cell=0
    while point=$((cell % 5)),$((cell / 5)); case "$taken" in *" $point"*) true;; *) false;; esac; do
        cell=$((cell + 1))
    done
    taken="$taken $point"
    printf '%s\r\n' "$point"
}
HOOKS
while read -r word rest; do
    echo $word $rest >> log
    case "$word" in
        START|RECTSTART) on_start;;
        BOARD|SWAP2BOARD) listing=$word taken= stones=0;;
        *,*) taken="$taken $word" stones=$((stones + 1)) last=$word;;
        TURN) taken="$taken $rest"; on_move;;
        BEGIN) on_move;;
        DONE) if [ $listing = BOARD ]; then on_move; else on_swap2; fi;;
        ABOUT) [ -z "$about" ] || echo "$about";;
        END) exit;;
    esac
done
"#;

/// Little search and little rating, for tests that are not about strength.
pub const QUICK: &str =
    "selfplay.first_simulations = 4\ntraining.batch_size = 16\nevaluation = { games = 2, simulations = 2 }\n";

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn copy_of(folder: &Path) -> Self {
        let scratch = Self::new();
        Ran::from(Command::new("cp").arg("-r").args([folder.join("."), scratch.path("")]).output().unwrap())
            .text();
        scratch
    }

    /// With the files of the newest release: a `run`, a `match` and a `study` of `tiny.toml`.
    pub fn released() -> Self {
        Self::copy_of(&releases().pop().unwrap())
    }

    /// With [`QUICK`] as `quick.toml`.
    pub fn quick() -> Self {
        let scratch = Self::new();
        scratch.write("quick.toml", QUICK);
        scratch
    }

    /// The path of the one file in a folder.
    pub fn only_file(&self, folder: &str) -> String {
        let [name] = &self.files(folder)[..] else { panic!("{folder} should hold one file") };
        format!("{folder}/{name}")
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// The names in a folder, in order.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    /// Writes the program `FOLDER/engine`.
    pub fn engine(&self, folder: &str, hooks: &str) {
        // A file written by this process could be held open by another test's fork, and then fail to run.
        self.write(&format!("{folder}/source"), &ENGINE.replace("HOOKS", hooks));
        assert!(
            Command::new("cp")
                .args(["source", "engine"])
                .current_dir(self.path(folder))
                .status()
                .unwrap()
                .success()
        );
        std::fs::set_permissions(self.path(folder).join("engine"), PermissionsExt::from_mode(0o755)).unwrap();
    }

    pub fn network(&self, name: &str, game: &str, seed: u64) {
        let architecture = Architecture { family: Family::Residual, channels: 32, blocks: 1 };
        let weights = Weights::random(&game.parse().unwrap(), architecture, seed).unwrap();
        moku_base::write_atomically(&self.path(name), &weights.to_bytes().unwrap()).unwrap();
    }

    /// Starts `moku`. Arguments are separated by spaces, and `~` stands for a space within one.
    pub fn spawn(&self, arguments: &str) -> Child {
        let mut command = Command::new(env!("CARGO_BIN_EXE_moku"));
        command
            .args(arguments.split_whitespace().map(|word| word.replace('~', " ")))
            .current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.feed(arguments, b"")
    }

    pub fn feed(&self, arguments: &str, input: &[u8]) -> Ran {
        let mut child = self.spawn(arguments);
        let _ = child.stdin.take().unwrap().write_all(input);
        child.wait_with_output().unwrap().into()
    }

    pub fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).json()
    }

    #[track_caller]
    pub fn refuses(&self, arguments: &str, message: &str) {
        let ran = self.run(arguments);
        assert!(ran.status == Some(2) && ran.err.contains(message), "{arguments}: {ran:?}");
    }

    /// Waits for the end of all processes that are listed in `FOLDER/pids`.
    pub fn await_no_process(&self, folder: &str) {
        let runs = |pid: &str| {
            std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z"))
        };
        let pids = self.read(&format!("{folder}/pids"));
        assert!(!pids.is_empty());
        await_that(|| !pids.lines().any(runs));
    }
}

/// The folders that `scripts/release-fixture.sh` wrote, oldest first.
pub fn releases() -> Vec<PathBuf> {
    let entries =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/releases")).unwrap().flatten();
    let mut folders: Vec<_> = entries.map(|entry| entry.path()).collect();
    folders.sort_by_key(|folder| {
        let version = folder.file_name().unwrap().to_str().unwrap();
        version.split('.').map(|number| number.parse().unwrap()).collect::<Vec<u32>>()
    });
    assert!(!folders.is_empty());
    folders
}

#[track_caller]
pub fn await_that(holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "waited in vain");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), out, err }
    }
}

impl Ran {
    #[track_caller]
    pub fn text(&self) -> &str {
        assert_eq!(self.status, Some(0), "{self:?}");
        &self.out
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(self.text()).unwrap()
    }
}
