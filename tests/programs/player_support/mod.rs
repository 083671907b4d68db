//! Driving the built player as a manager does.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use moku_games::Variant;
use moku_infer::{Architecture, Family, Library, Weights};
use tempfile::TempDir;

pub const TEMPLATE: &str = env!("CARGO_BIN_EXE_pbrain-moku");
const HANG: Duration = Duration::from_secs(120);

pub fn random_weights(game: &str) -> Weights {
    let variant: Variant = game.parse().unwrap();
    let (family, blocks) = if variant.seats() == 2 { (Family::Pattern, 0) } else { (Family::Residual, 1) };
    Weights::random(&variant, Architecture { family, channels: 32, blocks }, 1).unwrap()
}

pub fn library(games: &[&str]) -> Library {
    let mut library = Library::default();
    games.iter().for_each(|game| library.push(&random_weights(game)).unwrap());
    library
}

/// A program with untrained networks, which lasts as long as this does.
pub struct Player {
    pub path: PathBuf,
    _directory: TempDir,
}

impl Player {
    pub fn with(games: &[&str]) -> Self {
        Self::holding(&library(games))
    }

    pub fn holding(networks: &Library) -> Self {
        let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let path = directory.path().join("pbrain-test");
        moku_player::attach(TEMPLATE.as_ref(), networks, &path).unwrap();
        Self { path, _directory: directory }
    }

    pub fn launch(&self) -> Brain {
        Brain::launch(&self.path)
    }
}

/// Standard error is read along with standard output, as Piskvork reads it.
pub struct Brain {
    process: Child,
    lines: Receiver<String>,
    pub line_end: &'static str,
    /// The `MESSAGE` lines that [`Self::reply`] has passed over.
    pub messages: Vec<String>,
}

impl Brain {
    pub fn launch(program: impl AsRef<Path>) -> Self {
        let (output, writer) = std::io::pipe().unwrap();
        let mut command = Command::new(program.as_ref());
        command.stdin(Stdio::piped()).stderr(writer.try_clone().unwrap()).stdout(writer);
        let process = loop {
            match command.spawn() {
                // Another test's child may briefly hold the newly written file open.
                Err(error) if error.kind() == std::io::ErrorKind::ExecutableFileBusy => {
                    std::thread::yield_now()
                }
                result => break result.unwrap(),
            }
        };
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(output).lines().try_for_each(|line| sender.send(line.unwrap()))
        });
        Self { process, lines, line_end: "\n", messages: Vec::new() }
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// ` / ` separates lines.
    pub fn send(&mut self, lines: &str) {
        self.send_bytes((lines.replace(" / ", self.line_end) + self.line_end).as_bytes());
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.process.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    /// `None` once the program has exited.
    pub fn line(&mut self) -> Option<String> {
        match self.lines.recv_timeout(HANG) {
            Err(RecvTimeoutError::Timeout) => panic!("the player hangs"),
            line => line.ok(),
        }
    }

    pub fn reply(&mut self) -> String {
        loop {
            match self.line().expect("the player is running") {
                line if line.starts_with("MESSAGE ") => self.messages.push(line),
                line => return line,
            }
        }
    }

    pub fn ask(&mut self, lines: &str) -> String {
        self.send(lines);
        self.reply()
    }

    #[track_caller]
    pub fn expect(&mut self, lines: &str, start: &str) {
        let reply = self.ask(lines);
        assert!(reply.starts_with(start), "`{lines:.100}` got `{reply}`, not `{start}`");
    }

    #[track_caller]
    pub fn ask_move(&mut self, lines: &str) -> (usize, usize) {
        point(&self.ask(lines))
    }

    pub fn count_messages(&self, part: &str) -> usize {
        self.messages.iter().filter(|message| message.contains(part)).count()
    }

    /// Closes the input, and returns all that is printed until the program exits.
    pub fn rest(mut self) -> Vec<String> {
        self.process.stdin = None;
        self.until_exit()
    }

    /// Sends `END`, and returns the same.
    pub fn end(mut self) -> Vec<String> {
        self.send("END");
        self.until_exit()
    }

    fn until_exit(&mut self) -> Vec<String> {
        let lines = std::iter::from_fn(|| self.line()).collect();
        assert!(self.process.wait().unwrap().success(), "it failed after {lines:?}");
        lines
    }
}

impl Drop for Brain {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub fn parse_point(text: &str) -> Option<(usize, usize)> {
    let (x, y) = text.split_once(',')?;
    Some((x.parse().ok()?, y.parse().ok()?))
}

#[track_caller]
pub fn point(text: &str) -> (usize, usize) {
    parse_point(text).unwrap_or_else(|| panic!("`{text}` is not a move"))
}

/// A command with the stones of `moves`, in playing order, as the side to move sees them.
pub fn stones(command: &str, moves: &str) -> String {
    let variant: Variant = "gomoku:size=34".parse().unwrap();
    let actions = variant.parse_moves(moves).unwrap();
    let line = |(index, &action)| {
        let (x, y) = variant.coordinates(action).unwrap();
        format!("{x},{y},{} / ", 1 + (actions.len() - index) % 2)
    };
    format!("{command} / {}DONE", actions.iter().enumerate().map(line).collect::<String>())
}
