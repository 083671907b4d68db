//! Series of games, and having them played.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use itertools::Itertools;
use moku_arena::{Fingerprint, Player, Referee, Sample, TimeControl};
use moku_base::Progress;
use moku_games::Variant;

use crate::Plan;
use crate::book::Book;
use crate::facts::Facts;
use crate::folder::hash_of;
use crate::journal::Journal;
use crate::play;

/// The fewest games to add when an interval is still too wide.
const LEAST_INCREASE: usize = 40;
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
}

impl Measurement<'_> {
    /// Plays what the journal lacks of each series, and says whether that is all. `--within` makes the first go on.
    pub fn run(&self, series: &mut [Series], within: Option<f64>, journal: &mut Journal) -> Result<bool> {
        loop {
            if journal.retired_network.is_none() {
                self.play_missing(series, journal)?;
            }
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

    /// It depends on the games up to the present target alone, so a study that was stopped ends as any other.
    fn next_target(&self, series: &Series, within: f64, journal: &Journal) -> usize {
        let half_width = |seat| {
            let scores = series.unbroken(journal).map(|game| game.observe(game.score(seat)));
            Sample::of(scores).map_or(1.0, |scores| scores.share().half_width())
        };
        let widest = (0..self.variant.seats()).map(half_width).fold(0.0, f64::max);
        let needed = (series.target as f64 * (widest / within).powi(2).min(2.0)) as usize;
        if widest <= within { 0 } else { needed.max(series.target + LEAST_INCREASE) }
    }

    fn play_missing(&self, all: &[Series], journal: &mut Journal) -> Result<()> {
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
