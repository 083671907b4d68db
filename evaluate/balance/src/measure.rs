//! Which games a variant needs, and having them played.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use itertools::Itertools;
use moku_arena::{Fingerprint, Player, Referee, Sample, TimeControl};
use moku_base::Progress;
use moku_engine::Budget;
use moku_games::Variant;

use crate::Plan;
use crate::facts::Facts;
use crate::folder::hash_of;
use crate::journal::{Journal, RANDOM};
use crate::play;

const MOST_SKILL_GAMES: usize = 200;
const GAMES_AGAINST_RANDOM: usize = 24;
/// So many rounds against random moves are played whatever the time, or a weak player would go unnoticed.
const LEAST_ROUNDS_AGAINST_RANDOM: usize = 4;
/// The fewest games to add when an interval is still too wide.
const LEAST_INCREASE: usize = 40;
/// No game is lost on time; this only ends an outside program that hangs.
const PATIENCE: Duration = Duration::from_secs(30);

/// The games of one variant.
pub struct Measured {
    /// For each budget, the games of the player against itself. Game `n` is by network `n % networks`.
    pub even: Vec<Vec<Facts>>,
    /// For each budget but the first, its games against the one before. In game `n` it has seat `n % seats`.
    pub odds: Vec<Vec<Facts>>,
    /// Likewise for the highest budget against random moves.
    pub against_random: Vec<Facts>,
    /// Whether all the games that the plan asks for were played.
    pub is_complete: bool,
}

/// Games between the same two sides.
struct Series {
    name: String,
    /// For each network.
    players: Vec<Player>,
    /// For each network, the player of all seats but one. Empty if that is the same player.
    opponents: Vec<Player>,
    target: usize,
    /// The games that are played even after the deadline.
    least: usize,
}

pub struct Measurement<'a> {
    pub plan: &'a Plan<'a>,
    pub variant: &'a Variant,
    /// One for each network.
    pub players: &'a [Player],
    pub budgets: &'a [Option<Budget>],
    pub seed: u64,
    /// No game begins after this, but the few that each series must have.
    pub deadline: Option<Instant>,
}

impl Measurement<'_> {
    /// Plays what the journal lacks. If it is stopped, it returns what there is.
    pub fn run(&self, mut journal: Journal) -> Result<Measured> {
        let (mut series, most) = (self.series()?, self.plan.game_limits().1);
        let is_complete = loop {
            self.play_missing(&series, &mut journal)?;
            if series.iter().any(|series| series.unbroken(&journal).count() < series.target) {
                break false;
            }
            let top = &mut series[self.budgets.len() - 1];
            match self.next_target(top, &journal).min(most) {
                target if target > top.target => top.target = target,
                _ => break true,
            }
        };
        let mut games = series.iter().map(|series| {
            let count = series.unbroken(&journal).count();
            journal.games.remove(&series.name).unwrap_or_default().into_values().take(count).collect()
        });
        let levels = self.budgets.len();
        Ok(Measured {
            even: games.by_ref().take(levels).collect(),
            odds: games.by_ref().take(levels - 1).collect(),
            against_random: games.next().unwrap_or_default(),
            is_complete,
        })
    }

    /// In the order of the fields of [`Measured`].
    fn series(&self) -> Result<Vec<Series>> {
        let at = |budget: Option<Budget>| self.players.iter().map(|player| player.at(budget)).collect();
        let name = |budget: Option<Budget>| budget.map_or(RANDOM.into(), |budget| budget.to_string());
        let (games, seats) = (self.plan.game_limits().0, self.variant.seats());
        let even = |&budget| Series {
            name: name(budget),
            players: at(budget),
            opponents: Vec::new(),
            target: games,
            least: 1,
        };
        let odds = |budget, lower, opponents, games: usize| Series {
            name: format!("{} against {}", name(budget), name(lower)),
            players: at(budget),
            opponents,
            target: games.next_multiple_of(seats),
            least: 1,
        };
        let mut series: Vec<_> = self.budgets.iter().map(even).collect();
        for (&lower, &budget) in self.budgets.iter().tuple_windows() {
            series.push(odds(budget, lower, at(lower), games.div_ceil(2).min(MOST_SKILL_GAMES)));
        }
        if let Some(&top @ Some(_)) = self.budgets.last() {
            let random = Player::new(&"random".parse()?, self.variant)?;
            series.push(Series {
                least: LEAST_ROUNDS_AGAINST_RANDOM * seats,
                ..odds(top, None, vec![random], games.min(GAMES_AGAINST_RANDOM))
            });
        }
        Ok(series)
    }

    /// It depends on the games up to the present target alone, so a study that was stopped ends as any other.
    fn next_target(&self, series: &Series, journal: &Journal) -> usize {
        let Some(within) = self.plan.within else { return 0 };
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
                    let player = series.seating(number, variant.seats())[seat];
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

impl Series {
    /// Its games up to its first missing game. Those that end first are the short ones, so any beyond a gap
    /// would bias the figures.
    fn unbroken<'a>(&self, journal: &'a Journal) -> impl Iterator<Item = &'a Facts> + use<'a> {
        let games = journal.games.get(&self.name).into_iter().flatten().enumerate();
        games
            .take_while(|(place, (number, _))| place == *number)
            .take(self.target)
            .map(|(_, (_, facts))| facts)
    }

    fn seating(&self, number: usize, seats: usize) -> Vec<&Player> {
        if self.opponents.is_empty() {
            return vec![&self.players[number % self.players.len()]; seats];
        }
        let round = number / seats;
        let side = |seat| if seat == number % seats { &self.players } else { &self.opponents };
        (0..seats).map(side).map(|side| &side[round % side.len()]).collect()
    }
}
