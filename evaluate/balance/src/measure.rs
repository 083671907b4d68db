//! Series of games, and having them played.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use itertools::Itertools;
use moku_arena::{Fingerprint, Player, Referee, TimeControl};
use moku_base::Progress;
use moku_games::Variant;

use crate::Plan;
use crate::book::Book;
use crate::facts::{Facts, share};
use crate::folder::hash_of;
use crate::journal::Journal;
use crate::plan::DEFAULT_GAMES;
use crate::play;

/// The fewest games to add when an interval is still too wide.
const LEAST_INCREASE: usize = 40;
/// A series of the default length may end after so many games, which suit any number of seats...
const EARLY_ENDS: [usize; 2] = [48, 96];
/// ...if their luck moves no figure further than this. That of a whole series of even games moves a score by 7 points.
const EARLY_WITHIN: f64 = 0.05;
/// No game is lost on time; this only ends an outside program that hangs.
const PATIENCE: Duration = Duration::from_secs(30);

/// Games between the same two sides. Without opponents, game `n` is by player `n % players`. With them, the player has
/// seat `n % seats`.
pub struct Series<'a> {
    pub name: String,
    pub players: Vec<Player>,
    /// One for each player, or none.
    pub books: &'a [Book],
    /// For each player, the one that has all other seats. Empty if that is the same player.
    pub opponents: Vec<Player>,
    pub target: usize,
    /// The games that are played even after the deadline.
    pub least: usize,
}

pub struct Measurement<'a> {
    pub plan: &'a Plan<'a>,
    pub variant: &'a Variant,
    pub seed: u64,
    /// No game begins after this, but the few that each series must have.
    pub deadline: Option<Instant>,
    /// Whether a series whose games nearly all end alike has fewer.
    pub ends_early: bool,
}

impl Measurement<'_> {
    /// Plays what the journal lacks of each series, and says whether that is all. `--within` makes the first go on.
    pub fn run(&self, series: &mut [Series], within: Option<f64>, journal: &mut Journal) -> Result<bool> {
        if self.ends_early {
            EARLY_ENDS.into_iter().try_for_each(|end| self.end_if_clear(series, end, journal))?;
        }
        loop {
            self.play_missing(series, journal)?;
            if series.iter().any(|series| series.unbroken(journal).count() < series.target) {
                return Ok(false);
            }
            let next = within.map_or(0, |within| self.next_target(&series[0], within, journal));
            match next.min(self.plan.game_limits().1) {
                target if target > series[0].target => series[0].target = target,
                _ => return Ok(true),
            }
        }
    }

    /// Plays each series up to `end`, and lowers its target to that if those games tell enough.
    fn end_if_clear(&self, all: &mut [Series], end: usize, journal: &mut Journal) -> Result<()> {
        let targets = all.iter().map(|series| series.target).collect_vec();
        all.iter_mut().for_each(|series| series.target = series.target.min(end));
        self.play_missing(all, journal)?;
        for (series, target) in all.iter_mut().zip(targets) {
            let is_clear = series.unbroken(journal).count() == end
                && self.luck(series, journal) <= EARLY_WITHIN
                && series.half_width(journal, |game| f64::from(game.winner.is_none())) <= EARLY_WITHIN;
            if !is_clear || target > DEFAULT_GAMES {
                series.target = target;
            }
        }
        Ok(())
    }

    /// How far the luck of the games moves a seat's score, at most.
    fn luck(&self, series: &Series, journal: &Journal) -> f64 {
        let of_seat = |seat| series.half_width(journal, |game| game.score(seat));
        (0..self.variant.seats()).map(of_seat).fold(0.0, f64::max)
    }

    /// It depends on the games up to the present target alone, so a study that was stopped ends as any other.
    fn next_target(&self, series: &Series, within: f64, journal: &Journal) -> usize {
        let widest = self.luck(series, journal);
        let needed = (series.target as f64 * (widest / within).powi(2).min(2.0)) as usize;
        if widest <= within { 0 } else { needed.max(series.target + LEAST_INCREASE) }
    }

    fn play_missing(&self, all: &[Series], journal: &mut Journal) -> Result<()> {
        if journal.retired_network.is_some() {
            return Ok(());
        }
        let is_missing = |&(series, number): &(&Series, usize)| {
            journal.games.get(&series.name).is_none_or(|games| !games.contains_key(&number))
        };
        // All series advance together, so a study that is cut short has some of each.
        let share = |&(series, number): &(&Series, usize)| {
            if number < series.least { 0.0 } else { number as f64 / series.target as f64 }
        };
        let jobs = all.iter().flat_map(|series| (0..series.target).map(move |number| (series, number)));
        let jobs: Vec<_> = jobs.filter(is_missing).sorted_by(|a, b| share(a).total_cmp(&share(b))).collect();
        let (variant, mut progress, mut done) = (self.variant, Progress::start(), 0);
        let (deadline, seed) = (self.deadline, Fingerprint::of([self.seed, hash_of(&variant.to_stored())]));
        let start = |job: usize, stop: &_| {
            let (series, number) = jobs[job];
            if number >= series.least && deadline.is_some_and(|end| Instant::now() > end) {
                return Ok(None);
            }
            let seed = Fingerprint::of([seed, hash_of(&series.name), number as u64]);
            play::start(variant, series.seating(number, variant.seats()), seed, stop)
        };
        let players = all.iter().flat_map(|series| series.players.iter().chain(&series.opponents)).collect();
        let time = TimeControl { tolerance: PATIENCE, ..TimeControl::default() };
        Referee { variant, players, time, threads: self.plan.threads }.play(jobs.len(), start, |finished| {
            if let Some((job, game, tracer)) = finished {
                let (series, number) = jobs[job];
                if let Some((seat, reason)) = game.forfeiter() {
                    let player = series.seating(number, variant.seats()).0[seat];
                    bail!("{} failed in a game: {reason}", player.name());
                }
                journal.add_game(&series.name, number, tracer.finish(game.actions))?;
                done += 1;
            }
            progress.update(Some(f64::from(done) / jobs.len() as f64), || {
                format!("{variant}: {done} of {} games", jobs.len())
            });
            Ok(!self.plan.is_stopped())
        })
    }
}

impl Series<'_> {
    pub fn games(&self, journal: &Journal) -> Vec<Facts> {
        self.unbroken(journal).cloned().collect()
    }

    fn half_width(&self, journal: &Journal, value: impl Fn(&Facts) -> f64) -> f64 {
        share(self.unbroken(journal), value).map_or(1.0, |share| share.half_width())
    }

    /// Its games up to its first missing game. Those that end first are the short ones, so any beyond a gap
    /// would bias the figures.
    fn unbroken<'a>(&self, journal: &'a Journal) -> impl Iterator<Item = &'a Facts> + use<'a> {
        let games = journal.games.get(&self.name).into_iter().flatten().enumerate();
        games
            .take_while(|(place, (number, _))| place == *number)
            .take(self.target)
            .map(|(_, (_, facts))| facts)
    }

    fn seating(&self, number: usize, seats: usize) -> (Vec<&Player>, Vec<Option<&Book>>) {
        let team = if self.opponents.is_empty() { number } else { number / seats } % self.players.len();
        let side = |seat| match &self.opponents[..] {
            [_, ..] if seat != number % seats => (&self.opponents[team % self.opponents.len()], None),
            _ => (&self.players[team], self.books.get(team)),
        };
        (0..seats).map(side).unzip()
    }
}
