//! `run.toml`, the checkpoints, and the places of everything else.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use moku_base::{advise, check_toml_format, input_error, lock_file, read_text, require, write_atomically};
use moku_games::Variant;
use moku_infer::Weights;
use toml::{Table, Value};
use toml_edit::{DocumentMut, Item, TableLike};

use crate::config::{Config, FORMAT, HEADER};

const SETTINGS: &str = "run.toml";
/// It holds the whole text of a user's variant.
const MOST_SETTINGS_BYTES: u64 = 4 << 20;

/// A run, with the settings that it had when it was opened.
#[derive(Clone)]
pub struct Run {
    /// Where it is.
    pub directory: PathBuf,
    /// Its game.
    pub variant: Variant,
    /// Of its first network and its batches.
    pub seed: u64,
    /// Its settings.
    pub config: Config,
}

impl Run {
    /// The folders in a run.
    pub const FOLDERS: [&str; 4] = ["samples", "checkpoints", "tensorboard", "player"];

    /// A run with the defaults for a CPU, which is not yet saved.
    pub fn new(directory: &Path, variant: Variant) -> Self {
        Self { directory: directory.into(), config: Config::defaults(&variant, true, None), variant, seed: 0 }
    }

    /// Whether the directory holds a run.
    pub fn exists(directory: &Path) -> bool {
        directory.join(SETTINGS).exists()
    }

    /// As [`Self::open`], where there need not be a run.
    pub fn find(directory: &Path) -> Result<Option<Self>> {
        Self::exists(directory).then(|| Self::open(directory)).transpose()
    }

    /// Reads `run.toml`, which its user may have edited.
    pub fn open(directory: &Path) -> Result<Self> {
        require!(
            Self::exists(directory),
            "{} is not a run: it has no {SETTINGS}. Start one with `moku train --game GAME`",
            directory.display()
        );
        let path = directory.join(SETTINGS);
        let read = |text: String| {
            let mut table: Table = text.parse()?;
            check_toml_format(&table, FORMAT)?;
            let [game, seed, ..] = HEADER.map(|key| table.remove(key));
            let variant =
                Variant::from_stored(game.as_ref().and_then(Value::as_str).context("it has no `game`")?)?;
            let seed = seed.as_ref().and_then(Value::as_integer).context("it has no `seed`")? as u64;
            let config = Config::from_changes(&variant, true, &table.to_string().to_lowercase().parse()?)?;
            anyhow::Ok(Self { directory: directory.into(), variant, seed, config })
        };
        read(read_text(&path, MOST_SETTINGS_BYTES)?)
            .map_err(|error| advise(error, "put it right, or restore it from a copy"))
            .with_context(|| format!("cannot use {}", path.display()))
    }

    /// Writes `run.toml`, and keeps its user's comments.
    pub fn save(&self) -> Result<()> {
        let (moku, game) = (env!("CARGO_PKG_VERSION"), Value::from(self.variant.to_stored()));
        let (seed, settings) = (self.seed as i64, toml::to_string(&self.config)?);
        let text =
            format!("format = {FORMAT}\nmoku = \"{moku}\"\ngame = {game}\nseed = {seed}\n\n{settings}");
        let path = self.directory.join(SETTINGS);
        let stored = if path.exists() { read_text(&path, MOST_SETTINGS_BYTES)? } else { text.clone() };
        let mut document: DocumentMut = stored.parse()?;
        take_values(document.as_table_mut(), text.parse::<DocumentMut>()?.as_table());
        write_atomically(&path, document.to_string().as_bytes())
    }

    /// Takes a role that only one process may have in a directory, for as long as the file is open.
    pub fn lock(directory: &Path, role: &str) -> Result<File> {
        let shown = directory.display();
        lock_file(&directory.join(format!(".{role}.lock")))?.ok_or_else(|| {
            input_error!("another {role} is working on {shown}; stop it, or use another directory")
        })
    }

    /// The file name of a checkpoint, by which the ratings know it.
    pub fn checkpoint_name(steps: u64) -> String {
        format!("step-{steps:010}.safetensors")
    }

    pub(crate) fn checkpoint_steps(name: &str) -> Option<u64> {
        let steps = name.strip_prefix("step-")?.strip_suffix(".safetensors")?.parse().ok();
        steps.filter(|&steps| Self::checkpoint_name(steps) == name)
    }

    /// The weight file after so many steps.
    pub fn checkpoint(&self, steps: u64) -> PathBuf {
        self.directory.join("checkpoints").join(Self::checkpoint_name(steps))
    }

    /// The steps of each checkpoint, in order.
    pub fn checkpoints(&self) -> Result<Vec<u64>> {
        list(&self.directory.join("checkpoints"), Self::checkpoint_steps)
    }

    /// With the `[search]` and `[time]` that the run has now.
    pub fn load_checkpoint(&self, steps: u64) -> Result<Weights> {
        let path = self.checkpoint(steps);
        let weights = moku_base::load(&path, Weights::from_bytes)
            .map_err(|error| advise(error, "remove it to go on without it"))?;
        let (shown, game) = (path.display(), &weights.variant);
        require!(
            game.has_rules_of(&self.variant),
            "{shown} is for {game}, not for this run's game; put the `game` in {SETTINGS} back, or remove it"
        );
        Ok(Weights { settings: self.config.play_settings(), ..weights })
    }

    /// The optimiser's state, from which training continues.
    pub fn trainer_state(&self) -> PathBuf {
        self.directory.join("checkpoints/trainer.safetensors")
    }

    /// The folder of the event files.
    pub fn tensorboard(&self) -> PathBuf {
        self.directory.join("tensorboard")
    }

    /// The program that plays the best checkpoint.
    pub fn player(&self) -> PathBuf {
        self.directory.join("player/pbrain-moku")
    }

    /// Removes what writers left that were killed.
    pub fn sweep_partial_files(&self) {
        for folder in Self::FOLDERS.into_iter().chain([""]) {
            moku_base::sweep_partial_files(&self.directory.join(folder));
        }
    }
}

/// Gives `table` the keys and values of `new`, with its own spelling, order and comments.
fn take_values(table: &mut dyn TableLike, new: &dyn TableLike) {
    let own_keys: Vec<_> = table.iter().map(|(key, _)| key.to_owned()).collect();
    for key in own_keys.iter().filter(|key| !new.contains_key(&key.to_lowercase())) {
        table.remove(key);
    }
    for (key, item) in new.iter() {
        let key = own_keys.iter().find(|own| own.eq_ignore_ascii_case(key)).map_or(key, String::as_str);
        let own = table.entry(key).or_insert(item.clone());
        if let Some((own, new)) = own.as_table_like_mut().zip(item.as_table_like()) {
            take_values(own, new);
        } else if let (Item::Value(own), Item::Value(new)) = (own, item) {
            let comments = own.decor().clone();
            *own = new.clone();
            *own.decor_mut() = comments;
        }
    }
}

/// What `parse` makes of the names in a folder, sorted.
pub(crate) fn list<T: Ord>(directory: &Path, parse: impl Fn(&str) -> Option<T>) -> Result<Vec<T>> {
    let entries = match fs::read_dir(directory) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.with_context(|| format!("cannot list {}", directory.display()))?,
    };
    let mut found: Vec<T> =
        entries.flatten().filter_map(|entry| parse(entry.file_name().to_str()?)).collect();
    found.sort_unstable();
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn run_toml_is_edited_like_any_file() {
        let directory = tempfile::tempdir().unwrap();
        let run = Run { seed: u64::MAX, ..Run::new(directory.path(), "renju:size=9".parse().unwrap()) };
        run.save().unwrap();
        let saved = fs::read_to_string(directory.path().join(SETTINGS)).unwrap();
        let edit = |old: &str, new: &str| {
            assert!(saved.contains(old), "{old}");
            fs::write(directory.path().join(SETTINGS), saved.replace(old, new)).unwrap();
            Run::open(directory.path())
        };
        let same = edit("\n", " # mine\r\n").unwrap();
        assert!(!saved.contains("crc32") && same.config == run.config && same.seed == run.seed);
        assert!(edit("moku =", "crc32 = 7\nmoku =").is_ok(), "the checksum of a released run is ignored");
        assert_eq!(edit("reuse = 3.5", "Reuse = 2").unwrap().config.training.reuse, 2.0);
        let mut changed = edit("reuse = 3.5", "# why\r\nReuse = 2 # mine").unwrap();
        changed.config.training.reuse = 4.0;
        changed.save().unwrap();
        let kept = fs::read_to_string(directory.path().join(SETTINGS)).unwrap();
        assert_eq!(kept, saved.replace("reuse = 3.5", "# why\nReuse = 4.0 # mine"));
        for (old, new, expected) in [
            ("reuse = 3.5", "reuse = 0", "training.reuse = 0 cannot work: give a value from 0.01 to 1000"),
            ("reuse = 3.5", "resue = 3.5", "did you mean `reuse`"),
            ("hold_out_every = 40", "hold_out_every = 1", "training.hold_out_every = 1 cannot work"),
            ("moves_ahead = 14", "moves_ahead = 1", "time.moves_ahead = 1 cannot work"),
            ("[training]", "[training", "line"),
        ] {
            let error = edit(old, new).err().unwrap();
            let text = format!("{error:#}");
            assert!(
                moku_base::is_input_error(&error) && text.contains(SETTINGS) && text.contains(expected),
                "{text}"
            );
        }
    }
}
