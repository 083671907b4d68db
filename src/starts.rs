//! The positions that paired games start from.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use moku_arena::{PlayerSpec, Searcher, make_book};
use moku_base::{note, require};
use moku_games::{Action, Variant};
use moku_search::BookSpec;

use crate::record_files;

/// A longer match goes through its generated book again.
const MOST_GENERATED_OPENINGS: usize = 500;

#[derive(clap::Args)]
pub struct Starts {
    /// Start each pair of games from the next position of this file [default: a new book of balanced openings]
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
}

impl Starts {
    /// The file's openings, if there is one.
    pub fn read(&self, variant: &Variant) -> Result<Option<Vec<Vec<Action>>>> {
        self.openings.as_deref().map(|path| record_files::read_openings(path, variant)).transpose()
    }
}

pub fn generate_book(
    variant: &Variant,
    judge: &PlayerSpec,
    count: usize,
    seed: u64,
    interrupt: &AtomicBool,
) -> Result<Vec<Vec<Action>>> {
    let count = count.min(MOST_GENERATED_OPENINGS);
    note!("note: making a book of {count} openings with {judge}; --openings gives another");
    let spec = BookSpec { seed, ..BookSpec::default() };
    // One thread, so that the seed alone decides the book.
    let book = make_book(variant, &Searcher::new(judge, variant)?, spec, count, 1, interrupt);
    require!(
        !book.is_empty() || interrupt.load(Relaxed),
        "{judge} finds no balanced opening for {variant}; list some with --openings"
    );
    Ok(book.into_iter().map(|(actions, _)| actions).collect())
}
