//! Self-play and training in different processes: shards go one way, and the trainer's pace the other.

use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_runs::Run;
use moku_selfplay::{ShardName, Tally};

use crate::shared::{Event, Shared};

const INTERVAL: Duration = Duration::from_secs(1);
/// Listing the shards takes no more than one part in this many of a core.
const LISTING_SHARE: u32 = 50;
const SHARDS_BETWEEN_BEATS: usize = 16;

/// The trainer's side: writes the pace, and passes on each shard that is neither `known` nor by `own_workers`. It has
/// a thread of its own, so that a step costs the same however many shards there are.
pub(crate) fn collect_shards(run: &Run, shared: &Shared, known: Vec<ShardName>, own_workers: &[u64]) {
    let (mut known, mut unread) = (HashSet::<_>::from_iter(known), Vec::new());
    let (mut next_beat, mut next_listing) = (Instant::now(), Instant::now() + INTERVAL);
    shared.repeat(|| {
        if Instant::now() >= next_beat {
            next_beat = Instant::now() + INTERVAL;
            run.save_pace(shared.samples.load(Relaxed), shared.is_paused())?;
        }
        let now = Instant::now();
        if !unread.is_empty() {
            let names: Vec<_> = unread.drain(..unread.len().min(SHARDS_BETWEEN_BEATS)).collect();
            for (name, shard) in run.load_shards(&names, |warning| shared.send(Event::Warning(warning)))? {
                shared.add_shard(name, shard, Tally::default());
            }
        } else if now >= next_listing {
            unread = run.shards()?.names;
            known.retain(|name| unread.binary_search(name).is_ok());
            unread.retain(|&name| !own_workers.contains(&name.worker) && known.insert(name));
            next_listing = now + INTERVAL.max(now.elapsed() * LISTING_SHARE);
        } else {
            std::thread::sleep(Duration::from_millis(25));
        }
        Ok(())
    });
    run.remove_pace();
}

/// The side of a process that only plays.
pub(crate) struct Follower {
    /// One that has a time limit and has never seen a trainer plays on without one.
    needs_trainer: bool,
    last_beat: Option<u32>,
    last_seen: Instant,
    is_abandoned: bool,
}

impl Follower {
    pub fn new(run: &Run, is_endless: bool) -> Self {
        let needs_trainer = is_endless || run.has_pace();
        Self { needs_trainer, last_beat: None, last_seen: Instant::now(), is_abandoned: false }
    }

    /// Pauses or frees the workers, and returns a note if the trainer has gone or come back.
    pub fn follow(&mut self, run: &Run, shared: &Shared) -> Result<Option<String>> {
        let pace = run.pace()?;
        if let Some(pace) = pace.as_ref().filter(|pace| Some(pace.beat) != self.last_beat) {
            (self.needs_trainer, self.last_beat, self.last_seen) = (true, Some(pace.beat), Instant::now());
            shared.samples.fetch_max(pace.samples, Relaxed);
        }
        let patience = run.config.selfplay.patience_seconds;
        let is_abandoned = self.needs_trainer && self.last_seen.elapsed() > Duration::from_secs(patience);
        let must_wait = is_abandoned || pace.is_some_and(|pace| pace.behind);
        shared.pause_at.store(if must_wait { 0 } else { u64::MAX }, Relaxed);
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
