//! A run's samples as NumPy arrays.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::Result;
use moku_base::{Progress, replace_file, require};
use moku_games::{Action, Game, Variant};
use moku_search::Value;
use moku_selfplay::{GameRecord, RowShape, Shard};
use tch::{TchError, Tensor};

use crate::batch::value_target;
use crate::run::Run;

const FORMAT: i64 = 1;
const MOST_BYTES: usize = 2 << 30;

#[derive(Default)]
struct Arrays {
    planes: Vec<u8>,
    legal: Vec<u8>,
    policy: Vec<f32>,
    value: Vec<f32>,
    outcome: Vec<f32>,
    game: Vec<i64>,
}

impl Arrays {
    fn add(&mut self, variant: &Variant, record: &GameRecord, lambda: f32) {
        let (shape, seats) = (RowShape::of(variant), variant.seats());
        let (actions, number) =
            (record.actions().collect::<Vec<Action>>(), self.game.last().map_or(0, |last| last + 1));
        let (mut game, mut played) = (Game::new(variant), 0);
        for index in 0..record.sample_count() {
            let (sample, row) = (record.sample(index), self.game.len());
            while played < sample.actions_before {
                game.play_unchecked(actions[played]);
                played += 1;
            }
            self.planes.resize((row + 1) * shape.planes, 0);
            self.legal.resize((row + 1) * shape.actions, 0);
            self.policy.resize((row + 1) * shape.actions, 0.0);
            moku_features::write_planes(&game, &mut self.planes[row * shape.planes..]);
            game.legal().iter().for_each(|action| self.legal[row * shape.actions + action.index()] = 1);
            sample
                .policy()
                .for_each(|(action, share)| self.policy[row * shape.actions + action.index()] = share);
            let chances = |value: Value| {
                let wins = (0..seats).map(|offset| value.0[game.seat_of((game.colour() + offset) % seats)]);
                wins.chain([value.draw()]).collect::<Vec<_>>()
            };
            self.value.extend(chances(value_target(record, index, lambda)));
            self.outcome.extend(chances(record.outcome().into()));
            self.game.push(number);
        }
    }
}

/// tch drops the error of a disk that fills while the zip's last record is written, so that record is looked for.
fn check_closed(zip: &Path) -> io::Result<()> {
    const LAST_RECORD_BYTES: u64 = 22;
    let (file, mut signature) = (File::open(zip)?, [0; 4]);
    file.read_exact_at(&mut signature, file.metadata()?.len().saturating_sub(LAST_RECORD_BYTES))?;
    if signature == *b"PK\x05\x06" { Ok(()) } else { Err(ErrorKind::StorageFull.into()) }
}

/// Writes up to `most` samples of the newest games in `directory` as an `.npz` file, and returns their number.
pub fn export_samples(directory: &Path, most: usize, out: &Path) -> Result<usize> {
    let run = Run::open(directory)?;
    let (variant, shards) = (run.variant.without_opening(), run.shards()?);
    let (shape, mut progress) = (RowShape::of(&variant), Progress::start());
    let wanted = most.min(shards.iter().map(|shard| shard.samples as usize).sum());
    let limit = MOST_BYTES / (shape.planes + 5 * shape.actions + 8 * shape.chances + 8);
    require!(
        wanted <= limit,
        "{wanted} samples are more than the limit of 2 GiB holds; give --count {limit} or less"
    );
    let mut arrays = Arrays::default();
    for name in shards.iter().rev() {
        if arrays.game.len() >= wanted {
            break;
        }
        match Shard::load(&run.samples().join(name.file_name()), &variant) {
            Ok(shard) => shard.games.iter().for_each(|record| {
                if arrays.game.len() < wanted {
                    arrays.add(&variant, record, run.config.training.value_lambda);
                }
            }),
            Err(error) => progress.note(&format!("warning: {error:#}; it is left out")),
        }
        progress.update(Some(arrays.game.len() as f64 / wanted as f64), || "reading games".into());
    }
    let (rows, kept) = (arrays.game.len() as i64, arrays.game.len().min(wanted) as i64);
    require!(rows > 0, "{} has no samples yet", directory.display());

    let table = |tensor: Tensor| tensor.view([rows, -1]).narrow(0, 0, kept);
    let board = [kept, variant.height() as i64, variant.width() as i64, -1];
    let tensors = [
        ("format", Tensor::from(FORMAT)),
        ("planes", table(Tensor::from_slice(&arrays.planes)).view(board).permute([0, 3, 1, 2]).contiguous()),
        ("legal", table(Tensor::from_slice(&arrays.legal))),
        ("policy", table(Tensor::from_slice(&arrays.policy))),
        ("value", table(Tensor::from_slice(&arrays.value))),
        ("outcome", table(Tensor::from_slice(&arrays.outcome))),
        ("game", Tensor::from_slice(&arrays.game[..kept as usize])),
    ];
    drop(arrays);
    replace_file(out, |partial| {
        Tensor::write_npz(&tensors, partial).map_err(|error| match error {
            TchError::Io(error) => error,
            other => io::Error::other(other),
        })?;
        check_closed(partial)
    })?;
    Ok(kept as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zip_that_lacks_its_end_is_noticed() {
        let file = tempfile::NamedTempFile::new().unwrap();
        Tensor::write_npz(&[("format", Tensor::from(FORMAT))], file.path()).unwrap();
        check_closed(file.path()).unwrap();
        for length in (0..file.path().metadata().unwrap().len()).rev() {
            file.as_file().set_len(length).unwrap();
            assert!(check_closed(file.path()).is_err(), "{length}");
        }
    }
}
