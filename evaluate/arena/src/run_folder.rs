//! What a reader of a run needs to know of its directory. The trainer owns the rest.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use moku_base::{check_toml_format, input_error, read_text};
use moku_games::Variant;

/// The version of `run.toml`.
pub const FORMAT: u32 = 1;
/// It holds the whole text of a user's variant.
const MOST_SETTINGS_BYTES: u64 = 4 << 20;

/// The path of `run.toml`.
pub fn settings(run: &Path) -> PathBuf {
    run.join("run.toml")
}

/// The directory of the weight files.
pub fn checkpoints(run: &Path) -> PathBuf {
    run.join("checkpoints")
}

/// Whether the directory holds a run.
pub fn exists(run: &Path) -> bool {
    settings(run).exists()
}

/// The text of `run.toml`.
pub fn read_settings(run: &Path) -> Result<String> {
    read_text(&settings(run), MOST_SETTINGS_BYTES)
}

/// The run's game.
pub fn game(run: &Path) -> Result<Variant> {
    let read = |text: String| {
        let table: toml::Table = text.parse().map_err(|error| input_error!("{error}"))?;
        check_toml_format(&table, FORMAT)?;
        let game = table.get("game").and_then(toml::Value::as_str);
        Variant::from_stored(game.ok_or_else(|| input_error!("it has no `game`"))?)
    };
    read(read_settings(run)?).with_context(|| format!("cannot use {}", settings(run).display()))
}
