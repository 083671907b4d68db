//! The run directory.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use moku_arena::run_folder::{self, FORMAT};
use moku_base::{
    advise, check_toml_format, input_error, lock_file, read_text, require, text_checksum, write_atomically,
};
use moku_games::Variant;
use moku_infer::Weights;
use moku_selfplay::ShardName;
use serde::Serialize;
use toml::Table;

use crate::Config;

const MOST_CONFIG_BYTES: u64 = 1 << 20;
/// The keys of `run.toml` that are not settings.
const HEADER: [&str; 5] = ["format", "crc32", "moku", "game", "seed"];

#[derive(Clone)]
pub(crate) struct Run {
    pub directory: PathBuf,
    pub variant: Variant,
    pub seed: u64,
    pub config: Config,
}

/// The checksum covers the lines after its own. A file without one is taken as it stands.
fn verify(text: &str, stored: Option<toml::Value>) -> Result<()> {
    let covered = text.split_once("crc32").and_then(|(_, rest)| rest.split_once('\n')).unwrap_or_default().1;
    require!(
        stored.is_none_or(|stored| stored.as_integer() == Some(text_checksum(covered).into())),
        "it was edited or damaged (the checksum differs)"
    );
    Ok(())
}

/// Reads a config file. Letter case does not matter, and another run's `run.toml` will do.
pub(crate) fn read_changes(path: &Path) -> Result<Table> {
    let text = read_text(path, MOST_CONFIG_BYTES)?.to_lowercase();
    let mut changes: Table = text.parse().map_err(|error| input_error!("{}: {error}", path.display()))?;
    if changes.contains_key("format") {
        check_toml_format(&changes, FORMAT).with_context(|| format!("cannot use {}", path.display()))?;
        changes.retain(|key, _| !HEADER.contains(&key));
    }
    Ok(changes)
}

impl Run {
    pub fn open(directory: &Path) -> Result<Self> {
        require!(
            run_folder::exists(directory),
            "{} is not a run: it has no run.toml. Start one with `moku train --game GAME`",
            directory.display()
        );
        let path = run_folder::settings(directory);
        let text = run_folder::read_settings(directory)?;
        let read = || {
            let mut table: Table = text.parse()?;
            check_toml_format(&table, FORMAT)?;
            let [_, checksum, _, game, seed] = HEADER.map(|key| table.remove(key));
            verify(&text, checksum)?;
            let variant = Variant::from_stored(
                game.as_ref()
                    .and_then(|game| game.as_str())
                    .ok_or_else(|| input_error!("it has no `game`"))?,
            )?;
            let seed = seed
                .and_then(|seed| seed.as_integer())
                .ok_or_else(|| input_error!("it has no `seed`"))? as u64;
            let config = Config::defaults(&variant, true, Config::family_in(&table)).with_changes(&table)?;
            anyhow::Ok(Self { directory: directory.into(), variant, seed, config })
        };
        let advice = "restore it from a copy, or put it right and delete its `crc32` line";
        read()
            .map_err(|error| advise(error, advice))
            .with_context(|| format!("cannot use {}", path.display()))
    }

    pub fn save(&self) -> Result<()> {
        #[derive(Serialize)]
        struct Header {
            moku: &'static str,
            game: String,
            seed: i64,
        }
        let header = Header {
            moku: env!("CARGO_PKG_VERSION"),
            game: self.variant.to_stored(),
            seed: self.seed as i64,
        };
        let text = format!("{}\n{}", toml::to_string(&header)?, toml::to_string(&self.config)?);
        let text = format!("format = {FORMAT}\ncrc32 = {}\n{text}", text_checksum(&text));
        write_atomically(&run_folder::settings(&self.directory), text.as_bytes())
    }

    pub fn samples(&self) -> PathBuf {
        self.directory.join("samples")
    }

    /// The files, oldest network first. [`crate::stock::Stock`] has the run's counts.
    pub fn shards(&self) -> Result<Vec<ShardName>> {
        list(&self.samples(), ShardName::parse)
    }

    /// Files that claim to be shards, under names that Moku does not give.
    pub fn misnamed_shards(&self) -> Result<Vec<PathBuf>> {
        let is_misnamed = |name: &str| name.ends_with(".shard") && ShardName::parse(name).is_none();
        list(&self.samples(), |name| is_misnamed(name).then(|| self.samples().join(name)))
    }

    pub fn checkpoint_name(steps: u64) -> String {
        format!("step-{steps:010}.safetensors")
    }

    pub fn checkpoint(&self, steps: u64) -> PathBuf {
        run_folder::checkpoints(&self.directory).join(Self::checkpoint_name(steps))
    }

    /// The steps of each checkpoint, in order.
    pub fn checkpoints(&self) -> Result<Vec<u64>> {
        let steps_in = |name: &str| {
            let steps = name.strip_prefix("step-")?.strip_suffix(".safetensors")?.parse().ok();
            steps.filter(|&steps| Self::checkpoint_name(steps) == name)
        };
        list(&run_folder::checkpoints(&self.directory), steps_in)
    }

    /// With the settings that the run has now.
    pub fn load_checkpoint(&self, steps: u64) -> Result<Weights> {
        let weights = Weights::load(&self.checkpoint(steps))
            .map_err(|error| advise(error, "remove it to go on without it"))?;
        require!(
            weights.variant.has_rules_of(&self.variant),
            "{} is for {}, not for this run's game; remove it",
            self.checkpoint(steps).display(),
            weights.variant
        );
        Ok(Weights { settings: self.config.play_settings(), ..weights })
    }

    pub fn trainer_state(&self) -> PathBuf {
        run_folder::checkpoints(&self.directory).join("trainer.safetensors")
    }

    pub fn player(&self) -> PathBuf {
        self.directory.join("player").join("pbrain-moku")
    }

    pub fn sweep_partial_files(&self) {
        for part in ["", "samples", "checkpoints", "player"] {
            moku_base::sweep_partial_files(&self.directory.join(part));
        }
    }
}

fn list<T: Ord>(directory: &Path, parse: impl Fn(&str) -> Option<T>) -> Result<Vec<T>> {
    let entries = match fs::read_dir(directory) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.with_context(|| format!("cannot list {}", directory.display()))?,
    };
    let mut found: Vec<T> =
        entries.flatten().filter_map(|entry| parse(entry.file_name().to_str()?)).collect();
    found.sort_unstable();
    Ok(found)
}

/// Claims a role that only one process may have in a run.
pub(crate) fn claim(directory: &Path, role: &str) -> Result<File> {
    lock_file(&directory.join(format!(".{role}.lock")))?.ok_or_else(|| {
        input_error!(
            "another {role} is working on {}; stop it, or use another directory",
            directory.display()
        )
    })
}
