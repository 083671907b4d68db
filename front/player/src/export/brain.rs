//! An exported player as a child process, held to the strictest manager's demands.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use moku_games::{Action, Game, Variant};

use super::wine::Wine;
use crate::play::is_playable;
use crate::protocol::{Dialect, Point};

/// This only catches a hang: the machine may be busy with training.
const PATIENCE: Duration = Duration::from_secs(30);

/// Dropping it ends the process.
pub(super) struct Brain {
    process: Child,
    lines: Receiver<String>,
}

impl Brain {
    /// Starts the program for a game of `variant`, at `turn` a move.
    pub fn launch(program: &Path, wine: Option<&Wine>, variant: &Variant, turn: Duration) -> Result<Self> {
        let program = std::path::absolute(program)?;
        let mut command = wine.map_or_else(|| Command::new(&program), |wine| wine.command(&program));
        let (output, writer) = std::io::pipe()?;
        // Piskvork reads standard error as replies. Under Wine it holds Wine's own remarks.
        command.stderr(if wine.is_some() { Stdio::null() } else { writer.try_clone()?.into() });
        let process = command.stdin(Stdio::piped()).stdout(writer).spawn();
        let process = process.with_context(|| format!("cannot start {}", program.display()))?;
        drop(command);
        let (sender, lines) = sync_channel(64);
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });

        let mut brain = Self { process, lines };
        brain.send(&match (variant.width(), variant.height()) {
            _ if !is_playable(variant) => format!("MOKUGAME free {variant}"),
            (columns, rows) if columns == rows => format!("START {columns}"),
            (columns, rows) => format!("RECTSTART {columns},{rows}"),
        })?;
        brain.send(&format!("INFO timeout_turn {}", turn.as_millis()))?;
        brain.send("INFO timeout_match 180000\nINFO max_memory 367001600\nINFO game_type 3")?;
        brain.send(&format!("INFO rule {}", variant.gomocup_rule().unwrap_or(0)))?;
        let reply = brain.reply(if wine.is_some() { Wine::LAUNCH_TIME } else { PATIENCE })?;
        ensure!(reply == "OK", "it answered START with `{reply:.200}`");
        Ok(brain)
    }

    /// Its move after `actions`, of which it has seen all but the last, or none.
    pub fn ask(&mut self, variant: &Variant, actions: &[Action], is_first: bool) -> Result<Action> {
        let points: Vec<Point> =
            actions.iter().filter_map(|&action| Dialect::Gomocup.point(variant, action)).collect();
        self.send("INFO time_left 180000")?;
        match points.last() {
            Some(last) if !is_first => self.send(&format!("TURN {last}"))?,
            _ => {
                let stone = |(index, point)| format!("{point},{}\n", 1 + (points.len() - index) % 2);
                let stones: String = points.iter().enumerate().map(stone).collect();
                self.send(&format!("BOARD\n{stones}DONE"))?;
            }
        }
        let reply = self.reply(PATIENCE)?;
        let action = Point::parse(&reply).and_then(|point| variant.cell(point.x, point.y));
        let action = action.with_context(|| format!("it answered `{reply:.200}` in place of a move"))?;
        Game::from_actions(variant, actions)?.try_play(action).map_err(|error| anyhow::anyhow!("{error}"))?;
        Ok(action)
    }

    /// Its next turn in a game that it plays alone through the extension.
    pub fn ask_turn(&mut self, variant: &Variant) -> Result<Vec<Action>> {
        self.send("MOKUTURN")?;
        let reply = self.reply(PATIENCE)?;
        let turn = reply.strip_prefix("MOKUTURN ").and_then(|turn| variant.parse_moves(turn).ok());
        turn.filter(|turn| !turn.is_empty())
            .with_context(|| format!("it answered `{reply:.200}` in place of a turn"))
    }

    /// Checks that it exits on `END`.
    pub fn end(mut self) -> Result<()> {
        self.send("END")?;
        let deadline = Instant::now() + PATIENCE;
        while self.process.try_wait()?.is_none() {
            ensure!(Instant::now() < deadline, "it did not exit after END");
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(())
    }

    fn send(&mut self, lines: &str) -> Result<()> {
        let input = self.process.stdin.as_mut().context("its input is closed")?;
        input.write_all(format!("{lines}\n").replace('\n', "\r\n").as_bytes()).context("it has exited")
    }

    /// The next line that is not a `MESSAGE`.
    fn reply(&mut self, patience: Duration) -> Result<String> {
        let deadline = Instant::now() + patience;
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            match self.lines.recv_timeout(left) {
                Ok(line) if line.starts_with("MESSAGE ") => {}
                Ok(line) => return Ok(line),
                Err(RecvTimeoutError::Disconnected) => bail!("it exited without an answer"),
                Err(RecvTimeoutError::Timeout) => break,
            }
        }
        bail!("it gave no answer in {} seconds", patience.as_secs())
    }
}

impl Drop for Brain {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
