//! A run's shards, and the pruning of the oldest. `pruned.json` keeps their counts, since the size of the window and
//! the depth of the search follow from all the samples that a run has ever had.

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::Result;
use moku_base::{cannot_write, read_json, write_json};
use moku_selfplay::ShardName;
use serde::{Deserialize, Serialize};

use crate::run::Run;
use crate::window::Window;

const FORMAT: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
struct Pruned {
    games: u64,
    samples: u64,
    /// The latest files, sorted. They are counted here before they are deleted, so a kill may leave some.
    latest: Vec<String>,
}

pub(crate) struct Stock {
    /// Oldest network first.
    pub shards: Vec<ShardName>,
    pruned: Pruned,
}

fn path(run: &Run) -> PathBuf {
    run.directory.join("pruned.json")
}

impl Stock {
    pub fn of(run: &Run) -> Result<Self> {
        let mut shards = run.shards()?;
        let advice = "remove it, and the run counts only the games that it still has";
        let pruned: Pruned = read_json(&path(run), FORMAT, advice)?.unwrap_or_default();
        shards.retain(|shard| pruned.latest.binary_search(&shard.file_name()).is_err());
        Ok(Self { shards, pruned })
    }

    /// With the pruned ones.
    pub fn games(&self) -> u64 {
        self.pruned.games + self.shards.iter().map(|shard| shard.games).sum::<u64>()
    }

    /// With the pruned ones.
    pub fn samples(&self) -> u64 {
        self.pruned.samples + self.shards.iter().map(|shard| shard.samples).sum::<u64>()
    }

    pub fn is_whole(&self) -> bool {
        self.pruned.games == 0
    }

    /// The fewest of the newest shards that hold so many samples, or else all.
    pub fn newest(&self, samples: u64) -> &[ShardName] {
        let mut held = 0;
        let is_needed = |shard: &&ShardName| {
            held += shard.samples;
            held - shard.samples < samples
        };
        &self.shards[self.shards.len() - self.shards.iter().rev().take_while(is_needed).count()..]
    }

    /// Enough samples to fill the window, although some are held out.
    pub fn needed_samples(&self, run: &Run) -> u64 {
        Window::size(&run.config.training, self.samples()) as u64 * 11 / 10
    }

    /// Deletes the shards that neither the window nor `training.kept_samples` needs. Only the trainer may.
    pub fn prune(self, run: &Run) -> Result<()> {
        let delete = |names: &[String]| {
            names.iter().map(|name| run.samples().join(name)).try_for_each(|path| match std::fs::remove_file(
                &path,
            ) {
                Err(error) if error.kind() != ErrorKind::NotFound => Err(cannot_write(&path, error)),
                _ => Ok(()),
            })
        };
        let kept = self.newest(run.config.training.kept_samples.max(self.needed_samples(run))).len();
        let old = &self.shards[..self.shards.len() - kept];
        if old.is_empty() {
            return Ok(());
        }
        let mut pruned = self.pruned;
        delete(&std::mem::take(&mut pruned.latest))?;
        for shard in old {
            pruned.games += shard.games;
            pruned.samples += shard.samples;
            pruned.latest.push(shard.file_name());
        }
        pruned.latest.sort();
        write_json(&path(run), FORMAT, &pruned)?;
        delete(&pruned.latest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Config;

    #[test]
    fn pruning_keeps_the_window_and_the_counts_even_if_it_is_cut_off() {
        let (variant, directory) = ("connect-four".parse().unwrap(), tempfile::tempdir().unwrap());
        let config = Config::defaults(&variant, true, None);
        let mut run = Run { directory: directory.path().into(), variant, seed: 0, config };
        let (samples, name) = (run.samples(), |sequence| ShardName {
            sequence,
            games: 3,
            samples: 10_000,
            ..Default::default()
        });
        let write =
            |sequence| moku_base::write_atomically(&samples.join(name(sequence).file_name()), b"").unwrap();
        (0..100).for_each(write);
        // The window is a quarter of all samples, and gets a tenth more.
        for (kept_samples, first_kept) in [(2_000_000, 0), (495_000, 50), (0, 72)] {
            run.config.training.kept_samples = kept_samples;
            Stock::of(&run).unwrap().prune(&run).unwrap();
            assert_eq!(run.shards().unwrap(), (first_kept..100).map(name).collect::<Vec<_>>());
            // As if the trainer had been killed before it deleted this one.
            first_kept.checked_sub(1).into_iter().for_each(write);
            let stock = Stock::of(&run).unwrap();
            assert_eq!((stock.games(), stock.samples()), (300, 1_000_000));
        }
    }
}
