//! `pace.json`, by which a trainer holds back the self-play of other processes. It compares no two machines' clocks.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_base::{check_format, is_newer_format, read_text, write_atomically};
use serde::{Deserialize, Serialize};

use crate::players::Bulletin;
use crate::run::Run;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Pace {
    format: u32,
    /// Differs at each writing, which shows that the trainer lives.
    beat: u32,
    /// In the whole run.
    samples: u64,
    behind: bool,
}

fn path(run: &Run) -> PathBuf {
    run.directory.join("pace.json")
}

pub(crate) fn write(run: &Run, bulletin: &Bulletin) -> Result<()> {
    let (samples, behind) = (bulletin.samples.load(Relaxed), bulletin.is_paused());
    write_atomically(
        &path(run),
        &serde_json::to_vec(&Pace { format: FORMAT, beat: fastrand::u32(..), samples, behind })?,
    )
}

/// A trainer that ends in good order leaves no file.
pub(crate) fn remove(run: &Run) {
    let _ = std::fs::remove_file(path(run));
}

/// The side of a process that only plays.
pub(crate) struct Follower {
    /// One that has a time limit and has never seen a trainer plays on without one.
    needs_trainer: bool,
    last_beat: Option<u32>,
    last_heard: Instant,
    is_abandoned: bool,
}

/// A file that cannot be read counts as silence, but one of a newer trainer is refused.
fn read(run: &Run) -> Result<Option<Pace>> {
    let text = read_text(&path(run), 1 << 20).unwrap_or_default();
    let pace: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
    match check_format(pace["format"].as_u64(), FORMAT) {
        Err(error) if is_newer_format(&error) => {
            Err(error.context(format!("cannot use {}", path(run).display())))
        }
        checked => Ok(checked.ok().and_then(|()| serde_json::from_value(pace).ok())),
    }
}

impl Follower {
    pub fn new(run: &Run, is_endless: bool) -> Self {
        let needs_trainer = is_endless || path(run).exists();
        Self { needs_trainer, last_beat: None, last_heard: Instant::now(), is_abandoned: false }
    }

    /// Pauses or frees the players, and returns a note if the trainer has gone or come back.
    pub fn follow(&mut self, run: &Run, bulletin: &Bulletin) -> Result<Option<String>> {
        let pace = read(run)?;
        if let Some(pace) = pace.as_ref().filter(|pace| Some(pace.beat) != self.last_beat) {
            (self.needs_trainer, self.last_beat, self.last_heard) = (true, Some(pace.beat), Instant::now());
            bulletin.samples.fetch_max(pace.samples, Relaxed);
        }
        let patience = run.config.selfplay.patience_seconds;
        let is_abandoned = self.needs_trainer && self.last_heard.elapsed() > Duration::from_secs(patience);
        let must_wait = is_abandoned || pace.is_some_and(|pace| pace.behind);
        bulletin.pause_at.store(if must_wait { 0 } else { u64::MAX }, Relaxed);
        Ok(match (std::mem::replace(&mut self.is_abandoned, is_abandoned), is_abandoned) {
            (false, true) => Some(format!(
                "paused: no trainer has been heard from for {patience}s; start `moku fit --for TIME`, or give \
                 --games to play without one"
            )),
            (true, false) => Some("the trainer is back".into()),
            _ => None,
        })
    }
}
