//! Rounds of prepared play. Each has twice the training and twice the search of the one before, until the answer holds
//! still.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use anyhow::{Context, Result};
use itertools::Itertools;
use moku_arena::{Fingerprint, Player};
use moku_engine::Budget;
use rayon::prelude::*;

use crate::book::{Book, Preparation};
use crate::cast::Cast;
use crate::facts::Facts;
use crate::figures::{Level, Odds};
use crate::folder::{Folder, file_stem, hash_of};
use crate::journal::Journal;
use crate::measure::{Measurement, Series};
use crate::openings::first_move_values;
use crate::watch::watch;

/// One player also prepares twice, to show how much a book's luck matters.
const LEAST_BOOKS: usize = 2;

/// The players of one round, each with its book.
pub struct Teams {
    players: Vec<Player>,
    pub books: Vec<Book>,
    simulations: u32,
    searches: usize,
}

/// Their games against themselves.
pub struct Prepared {
    pub level: Level,
    pub played: Vec<Facts>,
    pub is_complete: bool,
}

impl Teams {
    /// Reads their books, or prepares them. `None` if that was stopped.
    pub fn prepare(
        Measurement { plan, variant, .. }: &Measurement,
        folder: &Folder,
        (cast, journal): (&Cast, &Journal),
        (simulations, searches): (u32, usize),
    ) -> Result<Option<Self>> {
        let count = cast.players.len().max(LEAST_BOOKS);
        let at_budget = |player: &Player| player.at(Some(Budget::Simulations(simulations)));
        let players = cast.players.iter().cycle().take(count).map(at_budget).collect_vec();
        // A retired network has only the books that it left.
        let (done, stopped) = (&AtomicUsize::new(0), &AtomicBool::new(true));
        let stop = if journal.retired_network.is_some() { stopped } else { plan.stop };
        let open = |(number, player): (usize, &Player)| {
            let network = journal.retired_network.or(player.fingerprint()).unwrap_or(0) >> 32;
            let name =
                format!("{}-{}-{network:08x}-{simulations}-{searches}", file_stem(variant), number + 1);
            let engine = player.engine().context("only Moku's own searches prepare")?;
            let seed = Fingerprint::of([folder.seed, hash_of(&name)]);
            let preparation = Preparation { variant, engine, searches, seed, done, stop };
            Book::open(&folder.path.join(format!("books/{name}.json")), &preparation)
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(plan.threads).build()?;
        let share = || done.load(Relaxed) as f64 / (count * searches) as f64;
        let books = watch(&format!("{variant}: preparing at {simulations} simulations"), share, || {
            pool.install(|| players.par_iter().enumerate().map(open).collect::<Result<Option<Vec<_>>>>())
        })?;
        Ok(books.map(|books| Self { players, books, simulations, searches }))
    }

    /// A seat or `draw`, if a book has proved the value of the start.
    pub fn proved(&self) -> Option<String> {
        self.books.iter().find_map(|book| book.contents.proved.clone())
    }

    fn series(&self, target: usize) -> Series<'_> {
        Series {
            name: format!("{} with a book of {}", self.simulations, self.searches),
            players: self
                .players
                .iter()
                .map(|player| player.at(Some(Budget::Simulations(self.simulations))))
                .collect(),
            books: &self.books,
            opponents: Vec::new(),
            target,
            least: 1,
        }
    }

    /// So many `games`, and more until the scores are known to `within`. `None` if the study is stopped before any.
    pub fn play(
        &self,
        measurement: &Measurement,
        journal: &mut Journal,
        (games, within): (usize, Option<f64>),
    ) -> Result<Option<Prepared>> {
        let mut series = [self.series(games)];
        let is_complete = measurement.run(&mut series, within, journal)?;
        let (played, budget) = (series[0].games(journal), Some(Budget::Simulations(self.simulations)));
        let level = Level::of(measurement.variant, budget, &played, self.players.len());
        let worst_start = first_move_values(measurement.variant, &self.books).last().map(|worst| worst.score);
        let level =
            level.map(|level| Level { book: Some(self.searches), worst_start, ..level.with_scatter() });
        Ok(level.map(|level| Prepared { level, played, is_complete }))
    }

    /// What the books are worth: their score against the same players without them, and whether all games were played.
    pub fn against_unprepared(
        &self,
        measurement: &Measurement,
        journal: &mut Journal,
    ) -> Result<(Option<Odds>, bool)> {
        let seats = measurement.variant.seats();
        let own = self.series(measurement.plan.skill_games().next_multiple_of(seats));
        let name = format!("{} against {}", own.name, self.simulations);
        let mut series = [Series { name, opponents: self.series(0).players, ..own }];
        let is_complete = measurement.run(&mut series, None, journal)?;
        Ok((Odds::of(self.simulations.to_string(), &series[0].games(journal), seats), is_complete))
    }
}
