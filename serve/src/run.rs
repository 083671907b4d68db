//! The directory that the server was given. It is only read, and may be in use.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use moku_base::{input_error, read_text, require};
use moku_games::{Outcome, Variant};
use moku_selfplay::{GameRecord, Shard, ShardName};
use moku_view::{Geometry, Snapshot};
use serde_json::{Value, json};

use crate::cache::Cache;
use crate::curves::Curves;
use crate::{lock, reports};

const RECENT_GAMES: usize = 6;

pub struct Directory {
    pub path: PathBuf,
    read_status: fn(&Path) -> Result<Value>,
    curves: Mutex<Curves>,
    /// By shard.
    games: Cache<Value>,
}

impl Directory {
    pub fn open(path: PathBuf, read_status: fn(&Path) -> Result<Value>) -> Result<Self> {
        let directory = Self { path, read_status, curves: Mutex::default(), games: Cache::new(1) };
        require!(
            directory.is_run() || !reports::list(&directory.path).is_empty(),
            "{} is not a run and holds no balance report; check the path, or start one with `moku train`",
            directory.path.display()
        );
        directory.is_run().then(|| read_status(&directory.path)).transpose()?;
        Ok(directory)
    }

    fn is_run(&self) -> bool {
        self.path.join("run.toml").exists()
    }

    pub fn variant(&self) -> Result<Variant> {
        let path = self.path.join("run.toml");
        let table: toml::Table =
            read_text(&path, 1 << 20)?.parse().with_context(|| format!("cannot use {}", path.display()))?;
        let game = table.get("game").and_then(toml::Value::as_str);
        Variant::from_stored(game.ok_or_else(|| input_error!("{} has no `game`", path.display()))?)
    }

    pub fn describe(&self) -> Result<Value> {
        let (game, status) = match self.is_run() {
            true => (Some(self.variant()?.to_stored()), Some((self.read_status)(&self.path)?)),
            false => (None, None),
        };
        Ok(json!({
            "directory": self.path.to_string_lossy(),
            "game": game,
            "status": status,
            "curves": lock(&self.curves).refresh(&self.path.join("tensorboard")),
            "reports": reports::list(&self.path),
        }))
    }

    /// The last games of the newest shard.
    pub fn recent_games(&self) -> Result<Value> {
        let (variant, samples) = (self.variant()?.without_opening(), self.path.join("samples"));
        let answer = |steps: u64, games: Vec<Value>| json!({ "game": variant.to_stored(), "geometry": Geometry::of(&variant), "steps": steps, "games": games });
        let names = std::fs::read_dir(&samples).into_iter().flatten().flatten();
        let Some(newest) = names.filter_map(|entry| ShardName::parse(entry.file_name().to_str()?)).max()
        else {
            return Ok(answer(0, Vec::new()));
        };
        let describe = |record: &GameRecord| {
            let actions: Vec<_> = record.actions().collect();
            let winner = if let Outcome::Win(seat) = record.outcome() { Some(seat) } else { None };
            let turns = Snapshot::of_turns(&variant, &actions)?;
            Ok(json!({ "moves": variant.format_moves(&actions), "winner": winner, "turns": turns }))
        };
        self.games.get_or_make(&newest.file_name(), || {
            let shard = Shard::load(&samples.join(newest.file_name()), &variant)?;
            let games = shard.games.iter().rev().take(RECENT_GAMES).map(describe);
            Ok(answer(shard.network_steps, games.collect::<Result<_>>()?))
        })
    }
}
