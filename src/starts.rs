//! The positions that paired games start from.

use std::path::PathBuf;

use anyhow::Result;
use moku_arena::Openings;
use moku_games::Variant;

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
    pub fn choose(&self, variant: &Variant) -> Result<(Variant, Openings)> {
        Openings::choose(variant, self.openings.as_deref(), self.true_start)
    }

    /// As [`Self::choose`], but only `--true-start` plays the opening protocol.
    pub fn choose_without_protocol(&self, variant: &Variant) -> Result<(Variant, Openings)> {
        self.choose(&if self.true_start { variant.clone() } else { variant.without_opening() })
    }
}
