//! A run's samples for other programs.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use moku_base::{Progress, replace_file, require};
use moku_selfplay::{SampleArrays, Samples, ShardName};
use ndarray::arr0;
use ndarray_npy::{NpzWriter, WriteNpzError};

use crate::run::Run;

const NPZ_FORMAT: i64 = 2;

fn count_of(shards: &[ShardName], most: usize) -> usize {
    most.min(shards.iter().map(|shard| shard.samples as usize).sum())
}

fn write_npz(arrays: SampleArrays, file: File) -> Result<BufWriter<File>, WriteNpzError> {
    let SampleArrays { planes, legal, policy, value, outcome, action, game, cut_short, scripted } = arrays;
    let (mut npz, format) = (NpzWriter::new(BufWriter::new(file)), arr0(NPZ_FORMAT));
    macro_rules! add {
        ($($name:ident),*) => { $(npz.add_array(stringify!($name), &$name)?;)* };
    }
    add!(format, planes, legal, policy, value, outcome, action, game, cut_short, scripted);
    npz.finish()
}

impl Run {
    /// Up to `most` samples, the newest shard's first. If `stop` is set, they are those read so far.
    pub fn newest_samples(&self, most: usize, stop: &AtomicBool) -> Result<Samples> {
        let (shards, mut samples) = (self.shards()?.names, Samples::new(&self.variant));
        let (wanted, lambda, mut progress) =
            (count_of(&shards, most), self.config.training.value_lambda, Progress::start());
        for name in shards.into_iter().rev() {
            if samples.len() >= wanted || stop.load(Relaxed) {
                break;
            }
            match self.load_shard(name) {
                Ok(shard) => shard.games.into_iter().for_each(|game| samples.add(game, lambda)),
                Err(error) => progress.note(&format!("warning: {error:#}; it is left out")),
            }
            progress.update(Some(samples.len() as f64 / wanted as f64), || "reading games".into());
        }
        require!(!samples.is_empty(), "{} has no samples yet", self.directory.display());
        Ok(samples.select(0..samples.len().min(wanted)))
    }

    /// Writes up to `most` of the newest samples as an `.npz` file, and returns their number.
    pub fn export_samples(&self, most: usize, out: &Path) -> Result<usize> {
        let (wanted, limit) = (count_of(&self.shards()?.names, most), SampleArrays::most_rows(&self.variant));
        require!(
            wanted <= limit,
            "{wanted} samples are more than the limit of 2 GiB holds; give --count {limit} or less"
        );
        let samples = self.newest_samples(wanted, &AtomicBool::new(false))?;
        let arrays = samples.arrays(&Vec::from_iter((0..samples.len()).map(|index| (index, 0))));
        replace_file(out, |partial| {
            write_npz(arrays, File::create(partial)?).map_err(io::Error::other)?.flush()
        })?;
        Ok(samples.len())
    }
}
