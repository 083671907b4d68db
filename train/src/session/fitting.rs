//! The fitting stage: feeding the trainer from the run's shards, and saving what it learns.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use moku_base::Progress;
use moku_selfplay::{Shard, ShardName, Tally};
use tch::Device;

use crate::metrics::Meter;
use crate::run::Run;
use crate::trainer::Trainer;
use crate::window::Window;

/// The time between checkpoints is this share of the time worked, within these bounds.
const CHECKPOINT_GAP: (f64, Duration, Duration) = (0.15, Duration::from_secs(5), Duration::from_secs(120));

pub(super) struct Fitting<'a> {
    run: &'a Run,
    pub trainer: Trainer,
    pub window: Window,
    known: HashSet<ShardName>,
    /// In all shards that have been taken in.
    pub samples: u64,
    last_saved: (u64, Instant),
}

impl<'a> Fitting<'a> {
    /// Reads only as many of the newest `shards` as fill the window.
    pub fn resume(
        run: &'a Run,
        shards: &[ShardName],
        device: Device,
        threads: usize,
        progress: &mut Progress,
    ) -> Result<Self> {
        let total = shards.iter().map(|shard| shard.samples).sum();
        let trainer = Trainer::resume(run, total, device, threads)?;
        let saved_steps = if run.checkpoint(trainer.steps()).exists() { trainer.steps() } else { 0 };
        let (window, known) = Default::default();
        let mut fitting =
            Self { run, last_saved: (saved_steps, Instant::now()), trainer, window, known, samples: 0 };
        let first_needed = total.saturating_sub(Window::size(&run.config.training, total) as u64 * 11 / 10);
        for &name in shards {
            if fitting.samples + name.samples > first_needed {
                if let Some(shard) = fitting.read(name, progress)? {
                    fitting.add(name, shard, total);
                }
                progress.update(None, || "reading the replay window".into());
            } else {
                fitting.known.insert(name);
                fitting.samples += name.samples;
            }
        }
        Ok(fitting)
    }

    /// Takes in a new shard. The window is sized for a run of at least `total` samples.
    pub fn add(&mut self, name: ShardName, shard: Shard, total: u64) {
        self.known.insert(name);
        self.samples += name.samples;
        self.window.add(name, shard.games, &self.run.config.training, total.max(self.samples));
    }

    /// A shard that cannot be used is renamed, so that it is neither counted nor met again.
    fn read(&self, name: ShardName, progress: &mut Progress) -> Result<Option<Shard>> {
        let path = self.run.samples().join(name.file_name());
        match Shard::load(&path, &self.run.variant.without_opening()) {
            Ok(shard) => Ok(Some(shard)),
            Err(error) => {
                let aside = path.with_extension("rejected");
                std::fs::rename(&path, &aside)
                    .with_context(|| format!("{error:#}; and it cannot be set aside"))?;
                progress.note(&format!("warning: {error:#}; it is now {}", aside.display()));
                Ok(None)
            }
        }
    }

    /// Takes in the shards that other processes have written, and returns their names.
    pub fn collect(
        &mut self,
        is_own: impl Fn(&ShardName) -> bool,
        meter: &mut Meter,
        progress: &mut Progress,
    ) -> Result<Vec<ShardName>> {
        let mut found = self.run.shards()?;
        found.retain(|name| !self.known.contains(name) && !is_own(name));
        let mut taken = Vec::new();
        for name in found {
            if let Some(shard) = self.read(name, progress)? {
                meter.add_shard(&self.run.variant.without_opening(), &shard, Tally::default());
                self.add(name, shard, 0);
                taken.push(name);
            }
        }
        Ok(taken)
    }

    pub fn has_work(&self) -> bool {
        self.trainer.has_work(&self.window, self.samples)
    }

    pub fn is_checkpoint_due(&self, worked: Duration) -> bool {
        self.last_saved.1.elapsed()
            > worked.mul_f64(CHECKPOINT_GAP.0).clamp(CHECKPOINT_GAP.1, CHECKPOINT_GAP.2)
    }

    /// Writes a checkpoint if there is anything new.
    pub fn save(&mut self) -> Result<()> {
        if self.trainer.steps() > self.last_saved.0 {
            self.trainer.save(self.run)?;
            self.last_saved = (self.trainer.steps(), Instant::now());
        }
        Ok(())
    }
}
