//! A run's samples as NumPy arrays.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use moku_base::{Progress, replace_file, require};
use moku_games::{Game, Variant};
use moku_infer::RowShape;
use moku_runs::Run;
use moku_selfplay::{GameKind, GameRecord};
use ndarray::{Array1, Array2, Array4, arr0, s};
use ndarray_npy::{NpzWriter, WriteNpzError};

use crate::batch::{chances, value_target};

const FORMAT: i64 = 2;
const MOST_BYTES: usize = 2 << 30;

/// Room for a number of samples, of which the first `rows` are filled.
struct Arrays {
    rows: usize,
    /// Channels last, as the rules write them.
    planes: Array4<u8>,
    legal: Array2<u8>,
    policy: Array2<f32>,
    value: Array2<f32>,
    outcome: Array2<f32>,
    game: Array1<i64>,
    kinds: Array1<GameKind>,
}

impl Arrays {
    fn new(variant: &Variant, count: usize) -> Self {
        let RowShape { actions, chances, .. } = RowShape::of(variant);
        let planes = moku_features::InputShape::of(variant).planes;
        Self {
            rows: 0,
            planes: Array4::zeros([count, variant.height(), variant.width(), planes]),
            legal: Array2::zeros([count, actions]),
            policy: Array2::zeros([count, actions]),
            value: Array2::zeros([count, chances]),
            outcome: Array2::zeros([count, chances]),
            game: Array1::zeros(count),
            kinds: Array1::default(count),
        }
    }

    fn add(&mut self, variant: &Variant, record: &GameRecord, lambda: f32) {
        let number = self.rows.checked_sub(1).map_or(0, |last| self.game[last] + 1);
        let (mut game, mut actions, mut played) = (Game::new(variant), record.actions(), 0);
        for (index, row) in (0..record.sample_count()).zip(self.rows..self.game.len()) {
            let sample = record.sample(index);
            let before = actions.by_ref().take(sample.actions_before - played);
            before.for_each(|action| game.play_unchecked(action));
            played = sample.actions_before;
            let planes = self.planes.slice_mut(s![row, .., .., ..]).into_slice();
            moku_features::write_planes(&game, planes.expect("a row is contiguous"));
            game.legal().iter().for_each(|action| self.legal[[row, action.index()]] = 1);
            sample.policy().for_each(|(action, share)| self.policy[[row, action.index()]] = share);
            self.value.row_mut(row).assign(&chances(&game, value_target(record, index, lambda)));
            if let Some(outcome) = record.outcome() {
                self.outcome.row_mut(row).assign(&chances(&game, outcome.into()));
            }
            (self.game[row], self.kinds[row], self.rows) = (number, record.kind(), row + 1);
        }
    }

    fn write(&self, file: File) -> Result<BufWriter<File>, WriteNpzError> {
        let (mut npz, rows) = (NpzWriter::new(BufWriter::new(file)), ..self.rows);
        npz.add_array("format", &arr0(FORMAT))?;
        npz.add_array("planes", &self.planes.slice(s![rows, .., .., ..]).permuted_axes([0, 3, 1, 2]))?;
        npz.add_array("legal", &self.legal.slice(s![rows, ..]))?;
        for (name, array) in [("policy", &self.policy), ("value", &self.value), ("outcome", &self.outcome)] {
            npz.add_array(name, &array.slice(s![rows, ..]))?;
        }
        npz.add_array("game", &self.game.slice(s![rows]))?;
        for (name, kind) in [("cut_short", GameKind::CutShort), ("scripted", GameKind::Scripted)] {
            npz.add_array(name, &self.kinds.slice(s![rows]).mapv(|own| own == kind))?;
        }
        npz.finish()
    }
}

/// Writes up to `most` samples of the newest games in `directory` as an `.npz` file, and returns their number.
pub fn export_samples(directory: &Path, most: usize, out: &Path) -> Result<usize> {
    let run = Run::open(directory)?;
    let (variant, shards) = (run.variant.without_opening(), run.shards()?.names);
    let (shape, mut progress) = (RowShape::of(&variant), Progress::start());
    let wanted = most.min(shards.iter().map(|shard| shard.samples as usize).sum());
    let limit = MOST_BYTES / (shape.planes + 5 * shape.actions + 8 * shape.chances + 10);
    require!(
        wanted <= limit,
        "{wanted} samples are more than the limit of 2 GiB holds; give --count {limit} or less"
    );
    let mut arrays = Arrays::new(&variant, wanted);
    for name in shards.iter().rev() {
        if arrays.rows == wanted {
            break;
        }
        let lambda = run.config.training.value_lambda;
        match run.load_shard(*name) {
            Ok(shard) => shard.games.iter().for_each(|game| arrays.add(&variant, game, lambda)),
            Err(error) => progress.note(&format!("warning: {error:#}; it is left out")),
        }
        progress.update(Some(arrays.rows as f64 / wanted as f64), || "reading games".into());
    }
    require!(arrays.rows > 0, "{} has no samples yet", directory.display());
    replace_file(out, |partial| arrays.write(File::create(partial)?).map_err(io::Error::other)?.flush())?;
    Ok(arrays.rows)
}
