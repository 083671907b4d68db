//! The fitting stage: feeding the trainer from the run's shards, and saving what it learns.

use std::time::{Duration, Instant};

use anyhow::Result;
use moku_base::Progress;
use moku_runs::{Run, Shards};
use moku_selfplay::{Shard, ShardName};
use tch::Device;

use super::liaison::read_shards;
use crate::trainer::Trainer;
use crate::window::Window;

/// The time between checkpoints is this share of the time worked, within these bounds.
const CHECKPOINT_GAP: (f64, Duration, Duration) = (0.15, Duration::from_secs(5), Duration::from_secs(120));
/// Shards are read side by side, this many at a time.
const SHARDS_AT_ONCE: usize = 64;

pub(super) struct Fitting<'a> {
    run: &'a Run,
    pub trainer: Trainer,
    pub window: Window,
    /// In all shards that have been taken in.
    pub samples: u64,
    last_saved: (u64, Instant),
}

impl<'a> Fitting<'a> {
    /// Reads only as many of the newest shards as fill the window.
    pub fn resume(
        run: &'a Run,
        stock: &Shards,
        device: Device,
        threads: usize,
        progress: &mut Progress,
    ) -> Result<Self> {
        let total = stock.samples();
        let trainer = Trainer::resume(run, total, device, threads)?;
        let saved_steps = if run.checkpoint(trainer.steps()).exists() { trainer.steps() } else { 0 };
        let window = Window::default();
        let mut fitting =
            Self { run, last_saved: (saved_steps, Instant::now()), trainer, window, samples: 0 };
        run.reject_misnamed_shards()?.iter().for_each(|warning| progress.note(warning));
        let needed = stock.for_window(run);
        fitting.samples = total - needed.iter().map(|shard| shard.samples).sum::<u64>();
        for names in needed.chunks(SHARDS_AT_ONCE) {
            for (name, shard) in read_shards(run, names, &mut |warning| progress.note(&warning))? {
                fitting.add(name, shard, total);
            }
            progress.update(None, || "reading the replay window".into());
        }
        Ok(fitting)
    }

    /// Takes in a new shard. The window is sized for a run of at least `total` samples.
    pub fn add(&mut self, name: ShardName, shard: Shard, total: u64) {
        self.samples += name.samples;
        self.window.add(name, shard.games, &self.run.config.training, total.max(self.samples));
    }

    pub fn has_work(&self) -> bool {
        self.trainer.has_work(&self.window, self.samples)
    }

    pub fn is_checkpoint_due(&self, worked: Duration) -> bool {
        self.last_saved.1.elapsed()
            > worked.mul_f64(CHECKPOINT_GAP.0).clamp(CHECKPOINT_GAP.1, CHECKPOINT_GAP.2)
    }

    /// Writes a checkpoint if there is anything new, and prunes old files.
    pub fn save(&mut self) -> Result<()> {
        if self.trainer.steps() > self.last_saved.0 {
            self.trainer.save(self.run)?;
            self.run.prune_shards()?;
            self.run.prune_checkpoints()?;
            self.last_saved = (self.trainer.steps(), Instant::now());
        }
        Ok(())
    }
}
