//! The directory that the server was given. It is only read, and may be in use.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Result;
use itertools::Itertools;
use moku_arena::run_folder;
use moku_base::require;
use moku_games::Variant;
use moku_selfplay::{GameKind, GameRecord, Shard, ShardName};
use moku_view::{Geometry, Snapshot};
use serde_json::{Value, json};

use crate::cache::Cache;
use crate::curves::Curves;
use crate::{lock, position, reports};

const RECENT_GAMES: usize = 6;

pub struct Directory {
    pub path: PathBuf,
    read_status: fn(&Path) -> Result<Value>,
    curves: Mutex<Curves>,
    /// By the shards that they are from.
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
        run_folder::exists(&self.path)
    }

    pub fn variant(&self) -> Result<Variant> {
        run_folder::game(&self.path)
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

    /// The last games of the newest shards.
    pub fn recent_games(&self) -> Result<Value> {
        let (variant, samples) = (self.variant()?.without_opening(), self.path.join("samples"));
        let entries = std::fs::read_dir(&samples).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| ShardName::parse(entry.file_name().to_str()?));
        let newest: Vec<_> = names.k_largest(RECENT_GAMES).collect();
        let describe = |record: &GameRecord| {
            let actions: Vec<_> = record.actions().collect();
            let (winner, cut_short) =
                (record.outcome().and_then(position::winner), record.outcome().is_none());
            let turns = Snapshot::of_turns(&variant, &actions)?;
            Ok(
                json!({ "moves": variant.format_moves(&actions), "winner": winner, "cut_short": cut_short, "turns": turns }),
            )
        };
        self.games.get_or_make(&format!("{newest:?}"), || {
            let shards = newest.iter().map(|name| Shard::load(&samples.join(name.file_name()), &variant));
            let records = shards.map_ok(|shard| shard.games.into_iter().rev()).flatten_ok();
            let records = records.filter_ok(|record| record.kind() != GameKind::Scripted).take(RECENT_GAMES);
            Ok(json!({
                "game": variant.to_stored(),
                "geometry": Geometry::of(&variant),
                "steps": newest.first().map_or(0, |name| name.network_steps),
                "games": records.map(|record| describe(&record?)).collect::<Result<Value>>()?,
            }))
        })
    }
}
