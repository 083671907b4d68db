//! The positions that paired games start from.

use std::path::PathBuf;

use anyhow::Result;
use moku_arena::{Book, Openings};
use moku_base::note;
use moku_games::{Game, Variant};

use crate::record_files;

#[derive(clap::Args)]
pub struct Starts {
    /// Start each pair of games from the next position of this file, skipping any opening protocol [default: a
    /// new book of balanced openings]
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
    /// Start at the game's own start, where the first move's advantage may hide the players' difference
    #[arg(long, conflicts_with = "openings")]
    true_start: bool,
}

impl Starts {
    /// The rules to play by and the openings, whose book is still empty. A protocol in which the players
    /// choose their colours evens the game, and takes the place of a book.
    pub fn choose(&self, variant: &Variant) -> Result<(Variant, Openings)> {
        let Some(path) = &self.openings else {
            let is_bare = self.true_start || Game::new(variant).upcoming_choice().is_some();
            let has_book = !is_bare || variant.needs_book();
            let openings = if has_book { Openings::Generated(Book::default()) } else { Openings::TrueStart };
            return Ok((variant.clone(), openings));
        };
        if *variant != variant.without_opening() && !variant.needs_book() {
            note!("note: games start from the listed stones, not through `{}`", variant.opening().id);
        }
        Ok((variant.without_opening(), Openings::Listed(record_files::read_openings(path, variant)?)))
    }

    /// As [`Self::choose`], but only `--true-start` plays the opening protocol.
    pub fn choose_without_protocol(&self, variant: &Variant) -> Result<(Variant, Openings)> {
        self.choose(&if self.true_start { variant.clone() } else { variant.without_opening() })
    }
}
