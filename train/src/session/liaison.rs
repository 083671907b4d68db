//! The trainer's dealings with self-play in other processes. They have a thread of their own, so that a step costs
//! the same however many shards there are.

use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_runs::Run;
use moku_selfplay::{Shard, ShardName, Tally};
use rayon::prelude::*;

use super::lead::Event;
use crate::players::{Bulletin, Delivery};

const INTERVAL: Duration = Duration::from_secs(1);
/// Listing the shards takes no more than one part in this many of a core.
const LISTING_SHARE: u32 = 50;
const SHARDS_BETWEEN_BEATS: usize = 16;

/// Reads shards side by side, and returns the usable ones in order.
pub(super) fn read_shards(
    run: &Run,
    names: &[ShardName],
    warn: &mut dyn FnMut(String),
) -> Result<Vec<(ShardName, Shard)>> {
    let loaded: Vec<_> = names.par_iter().map(|&name| run.load_shard(name)).collect();
    let mut shards = Vec::new();
    for (name, shard) in names.iter().zip(loaded) {
        match shard {
            Ok(shard) => shards.push((*name, shard)),
            Err(error) => warn(run.reject_shard(*name, &error)?),
        }
    }
    Ok(shards)
}

/// Until the work is over, writes the pace and passes on each shard that is neither `known` nor by `own_workers`.
pub(super) fn keep_in_touch(
    run: &Run,
    bulletin: &Bulletin,
    known: Vec<ShardName>,
    own_workers: &[u64],
    send: &dyn Fn(Result<Event>),
) {
    let mut known: HashSet<_> = known.into_iter().collect();
    let (mut next_beat, mut next_listing) = (Instant::now(), Instant::now() + INTERVAL);
    let mut unread = Vec::new();
    let mut turn = || {
        let now = Instant::now();
        if now >= next_beat {
            run.save_pace(bulletin.samples.load(Relaxed), bulletin.is_paused())?;
            next_beat = now + INTERVAL;
        }
        if !unread.is_empty() {
            let names: Vec<_> = unread.drain(..unread.len().min(SHARDS_BETWEEN_BEATS)).collect();
            for (name, shard) in read_shards(run, &names, &mut |warning| send(Ok(Event::Warning(warning))))? {
                send(Ok(Event::Collected(Delivery { name, shard, tally: Tally::default() })));
            }
        } else if now >= next_listing {
            let started = Instant::now();
            unread = run.shards()?.names;
            known.retain(|name| unread.binary_search(name).is_ok());
            unread.retain(|&name| !own_workers.contains(&name.worker) && known.insert(name));
            next_listing = started + INTERVAL.max(started.elapsed() * LISTING_SHARE);
        } else {
            std::thread::sleep(Duration::from_millis(25));
        }
        anyhow::Ok(())
    };
    while !bulletin.is_over.load(Relaxed) {
        if let Err(error) = turn() {
            send(Err(error));
            break;
        }
    }
    run.remove_pace();
}
