//! What decides the games of a match.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use moku_base::note;
use moku_games::{Action, Game, Variant};

use crate::evidence::Series;
use crate::played::{Played, line_key};
use crate::record_files::read_openings;
use crate::schedule::Schedule;
use crate::{Player, Sprt, TimeControl};

/// Finished games by number.
pub(crate) type Games = BTreeMap<usize, Played>;

/// The openings that a match makes for itself.
#[derive(Clone, Default)]
pub struct Book {
    pub(crate) lines: Vec<Vec<Action>>,
    /// Whether no more turned up.
    pub(crate) is_exhausted: bool,
}

/// Where the games of a match start.
#[derive(Clone)]
pub enum Openings {
    /// At the variant's own start.
    TrueStart,
    /// From the user's list.
    Listed(Vec<Vec<Action>>),
    /// From a book that follows from the seed, and grows with the number of games.
    Generated(Book),
}

impl Openings {
    /// The rules to play by and the openings, whose book is still empty. A protocol in which the players
    /// choose their colours evens the game, and takes the place of a book.
    pub fn choose(variant: &Variant, file: Option<&Path>, true_start: bool) -> Result<(Variant, Self)> {
        let Some(path) = file else {
            let is_bare = true_start || Game::new(variant).upcoming_choice().is_some();
            let has_book = !is_bare || variant.needs_book();
            let openings = if has_book { Self::Generated(Book::default()) } else { Self::TrueStart };
            return Ok((variant.clone(), openings));
        };
        if *variant != variant.without_opening() && !variant.needs_book() {
            note!("note: games start from the listed stones, not through `{}`", variant.opening().id);
        }
        Ok((variant.without_opening(), Self::Listed(read_openings(path, variant)?)))
    }

    pub(crate) fn lines(&self) -> &[Vec<Action>] {
        match self {
            Self::TrueStart => &[],
            Self::Listed(lines) | Self::Generated(Book { lines, .. }) => lines,
        }
    }
}

/// Everything that decides the games of a match.
pub struct Match {
    /// The rules.
    pub variant: Variant,
    /// Two or more.
    pub players: Vec<Player>,
    /// Legal starts of unfinished games, used in order and then again.
    pub openings: Openings,
    /// Whether only the first player meets the others.
    pub is_gauntlet: bool,
    /// Games for each pairing, or for each table in a game of more seats.
    pub games: usize,
    /// The clock.
    pub time: TimeControl,
    /// A test that may end a match of two players early.
    pub sprt: Option<Sprt>,
    /// Whether a game of two seats ends once both agree on its result.
    pub adjudicates: bool,
    /// Seeds every game.
    pub seed: u64,
}

impl Match {
    /// Whether a player stands for the `builtin` of another release.
    pub fn has_retired_player(&self) -> bool {
        self.players.iter().any(|player| player.is_retired)
    }

    /// At least so many `games`, in whole pairs, with no game clock and no test.
    pub fn paired(
        variant: Variant,
        players: Vec<Player>,
        openings: Openings,
        games: usize,
        seed: u64,
    ) -> Self {
        let (games, time) = (games.next_multiple_of(2), TimeControl::default());
        Self {
            variant,
            players,
            openings,
            is_gauntlet: false,
            games,
            time,
            sprt: None,
            adjudicates: false,
            seed,
        }
    }

    pub(crate) fn schedule(&self) -> Schedule {
        Schedule::new(self.players.len(), self.variant.seats(), self.is_gauntlet, self.games)
    }

    pub(crate) fn opening(&self, round: usize) -> &[Action] {
        let lines = self.openings.lines();
        lines.get(round % lines.len().max(1)).map_or(&[], Vec::as_slice)
    }

    /// Adds two `games` of the round of game `number` to a `series`, as a pair.
    pub(crate) fn add_pair(
        &self,
        series: &mut Series,
        number: usize,
        games: [&Played; 2],
        half_points: usize,
    ) {
        let opening = self.opening(self.schedule().fixture(number).round);
        let opening = (self.openings.lines().len() > 1).then(|| line_key(&self.variant, opening));
        series.add(half_points, games.map(|game| game.key(&self.variant)), opening);
    }
}
