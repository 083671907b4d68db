//! What a study is asked to do, and the defaults for what is left open.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;
use moku_arena::{PlayerSpec, Z95};
use moku_base::require;
use moku_engine::Budget;
use moku_games::Variant;

/// The most games of one variant at one budget.
pub const MOST_GAMES: usize = 200_000;
pub const DEFAULT_GAMES: usize = 200;
const MOST_SKILL_GAMES: usize = 200;
const DEFAULT_SEEDS: usize = 2;
/// The most rounds of a study.
pub const MOST_ROUNDS: usize = 8;
const DEFAULT_ROUNDS: usize = 4;
/// The most searches of a book in its first round.
pub const MOST_SEARCHES: usize = 100_000;
/// By default a book has so many searches for each game that is to be played with it.
const SEARCHES_FOR_A_GAME: usize = 40;
const MOST_BUDGETS: usize = 8;
/// Each default budget is this many times the one before.
const BUDGET_STEP: u32 = 4;

/// A run that a study needs.
pub struct Training<'a> {
    /// The game, without an opening protocol.
    pub variant: &'a Variant,
    /// The run's directory, which may hold a run that was stopped.
    pub directory: &'a Path,
    /// Its seed.
    pub seed: u64,
    /// All its work, with that of earlier invocations.
    pub work: Work,
}

/// How long a run trains.
#[derive(Clone, Copy)]
pub enum Work {
    /// On one thread of the CPU, until it has so many.
    Samples(u64),
    /// With all threads and devices.
    Time(Duration),
}

/// The settings of a study. Whatever is `None` or empty gets a default that suits the games.
#[derive(Clone)]
pub struct Plan<'a> {
    /// The study's directory.
    pub out: PathBuf,
    /// Whether to replace reports and pages that are not its own.
    pub force: bool,
    /// The player for every variant, instead of trained ones.
    pub player: Option<PlayerSpec>,
    /// The time to train each network, instead of samples that double with each round.
    pub train_for: Option<Duration>,
    /// The networks to train for each game.
    pub seeds: Option<usize>,
    /// Where runs are looked for, and new ones go.
    pub runs: Option<PathBuf>,
    /// Weight files of a related game, one for each seed, from which new networks start.
    pub parents: Vec<PathBuf>,
    /// The searches of each book; 0 for players that prepare nothing.
    pub prepare: Option<usize>,
    /// The most rounds.
    pub rounds: Option<usize>,
    /// The budgets at which to measure.
    pub budgets: Vec<Budget>,
    /// The games at each budget; with `within`, the most.
    pub games: Option<usize>,
    /// The strongest players play until the luck of the games moves no seat's score further than this.
    pub within: Option<f64>,
    /// Files of games that were played elsewhere, to show beside the study's own.
    pub records: Vec<PathBuf>,
    /// The solver's time for each variant.
    pub solve_for: Duration,
    /// The seed of all games, and of the training runs.
    pub seed: Option<u64>,
    /// The games to play at once.
    pub threads: usize,
    /// Where networks play.
    pub hardware: &'a dyn moku_infer::Hardware,
    /// The command line, for the report.
    pub command: Vec<String>,
    /// Trains a run, or goes on with one that was stopped.
    pub train: &'a (dyn Fn(&Training) -> Result<()> + Sync),
    /// Set to end the work and report what there is.
    pub stop: &'a AtomicBool,
}

/// What a player's thinking costs, from most to least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pace {
    Engine,
    LargeResidual,
    Residual,
    Quick,
    Rollouts,
    Random,
}

impl Pace {
    pub fn of_network(variant: &Variant, is_pattern: bool) -> Self {
        match variant.cell_count() {
            _ if is_pattern => Self::Quick,
            ..=25 => Self::Quick,
            26..=100 => Self::Residual,
            _ => Self::LargeResidual,
        }
    }
}

impl Plan<'_> {
    pub(crate) fn is_stopped(&self) -> bool {
        self.stop.load(Relaxed)
    }

    pub(crate) fn seed_count(&self) -> usize {
        self.seeds.unwrap_or(DEFAULT_SEEDS)
    }

    pub(crate) fn round_limit(&self) -> usize {
        self.rounds.unwrap_or(DEFAULT_ROUNDS)
    }

    /// The games of a stronger player against a weaker one.
    pub(crate) fn skill_games(&self) -> usize {
        self.game_limits().0.div_ceil(2).min(MOST_SKILL_GAMES)
    }

    /// The games of a round, unless it turns out to be the last.
    pub(crate) fn round_games(&self) -> usize {
        self.game_limits().0.min(DEFAULT_GAMES)
    }

    /// The simulations for a move in a round, from 1, and the searches of its books. One or the other doubles: the
    /// simulations, until they reach a `top` budget that was asked for.
    pub(crate) fn effort(&self, round: usize, top: u32) -> (u32, usize) {
        let searches = self.prepare.unwrap_or(SEARCHES_FOR_A_GAME * self.round_games());
        let is_asked =
            !self.budgets.is_empty() || self.player.as_ref().is_some_and(|player| player.budget.is_some());
        match round {
            1 if is_asked && self.round_limit() == 1 => (top, searches),
            1 => (top.div_ceil(2), searches),
            _ if is_asked => (top, searches << (round - 2)),
            _ => (top << (round - 2), searches),
        }
    }

    /// The games to play at each budget before the intervals are first looked at, and the most.
    pub(crate) fn game_limits(&self) -> (usize, usize) {
        let Some(within) = self.within else {
            let games = self.games.unwrap_or(DEFAULT_GAMES);
            return (games, games);
        };
        // Twice what independent games need at worst. If that is too few, they repeat, and more will not help.
        let most =
            self.games.unwrap_or((2.0 * (Z95 / 2.0 / within).powi(2)).max(DEFAULT_GAMES as f64) as usize);
        (most.min(DEFAULT_GAMES), most.min(MOST_GAMES))
    }

    /// The budgets in rising order. All variants get the same, so the slowest `pace` among them decides.
    pub(crate) fn ladder(&self, pace: Pace) -> Result<Vec<Option<Budget>>> {
        let own = self.player.as_ref().and_then(|player| player.budget);
        require!(
            own.is_none() || self.budgets.is_empty(),
            "give --budgets or a budget after the player, not both"
        );
        let top = own.unwrap_or(match pace {
            Pace::Engine => Budget::Time(Duration::from_millis(160)),
            Pace::LargeResidual => Budget::Simulations(64),
            Pace::Residual => Budget::Simulations(128),
            Pace::Quick => Budget::Simulations(256),
            Pace::Rollouts | Pace::Random => Budget::Simulations(1600),
        });
        let lower = |budget: &Budget| match *budget {
            Budget::Simulations(count) => {
                Some(count / BUDGET_STEP).filter(|&count| count > 1).map(Budget::Simulations)
            }
            Budget::Time(time) => {
                Some(time / BUDGET_STEP).filter(|time| time.as_millis() >= 1).map(Budget::Time)
            }
        };
        let budgets: Vec<_> = match &self.budgets[..] {
            [] => std::iter::successors(Some(top), lower).take(3).collect(),
            given => given.to_vec(),
        };
        require!(budgets.len() <= MOST_BUDGETS, "a study has at most {MOST_BUDGETS} budgets; leave some out");
        require!(
            budgets.iter().map(std::mem::discriminant).all_equal(),
            "--budgets mixes simulations and times; give one kind"
        );
        if pace == Pace::Random {
            return Ok(vec![None]);
        }
        let size = |budget: &Budget| match *budget {
            Budget::Simulations(count) => count.into(),
            Budget::Time(time) => time.as_nanos(),
        };
        Ok(budgets.into_iter().sorted_by_key(size).dedup().map(Some).collect())
    }
}
