//! `pace.json`, by which a trainer holds back the self-play of other processes. It compares no two machines' clocks.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_runs::Run;

use crate::players::Bulletin;

/// The side of a process that only plays.
pub(crate) struct Follower {
    /// One that has a time limit and has never seen a trainer plays on without one.
    needs_trainer: bool,
    last_beat: Option<u32>,
    last_heard: Instant,
    is_abandoned: bool,
}

impl Follower {
    pub fn new(run: &Run, is_endless: bool) -> Self {
        let needs_trainer = is_endless || run.has_pace();
        Self { needs_trainer, last_beat: None, last_heard: Instant::now(), is_abandoned: false }
    }

    /// Pauses or frees the players, and returns a note if the trainer has gone or come back.
    pub fn follow(&mut self, run: &Run, bulletin: &Bulletin) -> Result<Option<String>> {
        let pace = run.pace()?;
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
