//! Making a book of balanced openings.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_base::{Progress, SystemHost, note, require};
use moku_engine::{Budget, Engine};
use moku_games::{Action, Game, Variant};
use moku_search::{BookSpec, balanced_book};

use crate::fingerprint::Fingerprint;
use crate::{Book, Journal, Match, Openings, Player, PlayerSpec};

/// Attempts in a row without a new opening, after which the board is taken to have no more.
const PATIENCE: usize = 3000;
/// How many attempts a thread may be ahead of the slowest.
const LEAD: usize = 256;

/// A match would sooner start from fewer openings than wait long for more.
const MATCH_PATIENCE: usize = 400;
/// The same for a judge that goes by the clock, as a multiple of its time for a search.
const PATIENCE_IN_SEARCHES: u32 = 20;
/// A longer match goes through its book again.
const MOST_MATCH_OPENINGS: usize = 500;
/// The leads that a match admits. It takes the next only if it finds no opening at all.
const MATCH_LEADS: [f32; 2] = [0.2, 1.0];

impl Match {
    /// Makes the book, if one is due. A match that was begun in `journal` goes on as it began.
    pub fn fill_book(&mut self, journal: Option<&Journal>, stop: &AtomicBool) -> Result<()> {
        let Openings::Generated(book) = &self.openings else { return Ok(()) };
        let needs_book = self.variant.needs_book();
        if !needs_book && journal.is_some_and(Journal::began_at_true_start) {
            note!("note: this match began at the true start, and goes on so");
            self.openings = Openings::TrueStart;
            return Ok(());
        }
        let saved = journal.map(|journal| journal.book(self)).transpose()?.unwrap_or_default();
        let book =
            if saved.is_exhausted || saved.lines.len() > book.lines.len() { saved } else { book.clone() };
        let book = if needs_book { book.standard(self, stop)? } else { book.quick(self, stop)? };
        self.openings = Openings::Generated(book);
        Ok(())
    }
}

impl Book {
    /// The book that `builtin`, or else `mcts`, makes with its full budget. It depends on no player.
    fn standard(mut self, setup: &Match, stop: &AtomicBool) -> Result<Self> {
        let variant = &setup.variant;
        if self.is_short_for(setup) {
            let judge = PlayerSpec::default_for(variant);
            note!("note: making a book of balanced openings with {judge}; --openings gives another");
            let judge = Player::load_engine(&judge, variant, &moku_infer::Native)?;
            self.grow(setup, Judge::of(&judge), MATCH_LEADS[0], PATIENCE, stop);
        }
        require!(
            !self.lines.is_empty() || stop.load(Relaxed),
            "no balanced opening for {variant} turned up; list some with --openings"
        );
        Ok(self)
    }

    /// A book that costs a fraction of the match. It is empty if every position is decided at once.
    fn quick(mut self, setup: &Match, stop: &AtomicBool) -> Result<Self> {
        if self.is_short_for(setup) {
            let (name, judge) = quick_judge(setup)?;
            note!(
                "note: making a book of balanced openings with {name}; --openings or --true-start replaces it"
            );
            let judge = Judge { engine: &judge, most_time: most_judging_time(setup) };
            self.grow(setup, judge, MATCH_LEADS[0], MATCH_PATIENCE, stop);
            if self.lines.is_empty() && !stop.load(Relaxed) {
                self.grow(setup, judge, MATCH_LEADS[1], MATCH_PATIENCE, stop);
                self.is_exhausted = true;
                let start = if self.lines.is_empty() { "the true start" } else { "uneven openings" };
                note!("note: no balanced opening turned up, so games begin from {start}");
            }
        }
        Ok(self)
    }

    fn is_short_for(&self, setup: &Match) -> bool {
        !self.is_exhausted && self.lines.len() < setup.schedule().rounds().min(MOST_MATCH_OPENINGS)
    }

    fn grow(&mut self, setup: &Match, judge: Judge, tolerance: f32, patience: usize, stop: &AtomicBool) {
        let spec = BookSpec { seed: setup.seed, tolerance, ..BookSpec::default() };
        let count = setup.schedule().rounds().min(MOST_MATCH_OPENINGS);
        // One thread, so that the seed alone decides the book.
        for (line, _) in gather(&setup.variant, judge, spec, count, 1, patience, stop) {
            if self.lines.len() < count && !self.lines.contains(&line) {
                self.lines.push(line);
            }
        }
        self.is_exhausted = self.lines.len() < count;
    }
}

/// `builtin` if it can play, or else the last player's network, or else `mcts`, searching four times as much
/// as the players do, within bounds.
fn quick_judge(setup: &Match) -> Result<(String, Engine)> {
    const SIMULATIONS: [u128; 2] = [32, 800];
    const SIMULATIONS_PER_MS: u128 = 10;
    let simulations = |player: &Player| match player.engine().and_then(|engine| engine.budget) {
        Some(Budget::Simulations(count)) => count.into(),
        Some(Budget::Time(time)) => time.as_millis() * SIMULATIONS_PER_MS,
        None if player.is_random() => 0,
        None => SIMULATIONS[1],
    };
    let most = setup.players.iter().map(simulations).max().unwrap_or(0);
    let budget = Budget::Simulations((4 * most).clamp(SIMULATIONS[0], SIMULATIONS[1]) as u32);
    let spec = PlayerSpec::default_for(&setup.variant).or_budget(budget);
    let judge = Player::load_engine(&spec, &setup.variant, &moku_infer::Native)?;
    let mut engines = setup.players.iter().filter_map(|player| Some((player.name(), player.engine()?)));
    Ok(match engines.rfind(|(_, engine)| engine.has_network()) {
        Some((name, own)) if !judge.has_network() => (format!("the network of {name}"), own.at(Some(budget))),
        _ => (spec.to_string(), judge),
    })
}

/// Where all who search go by the clock, a judge's simulations must not take far longer than their moves, however
/// slow the game is.
fn most_judging_time(setup: &Match) -> Option<Duration> {
    const MOVES: u32 = 20;
    const LEAST: Duration = Duration::from_millis(250);
    let searching = setup.players.iter().filter(|player| !player.is_random());
    let times = searching.map(|player| player.time_budget(setup.time.game.is_some()).or(setup.time.game));
    times.collect::<Option<Vec<_>>>()?.into_iter().max().map(|time| (MOVES * time).max(LEAST))
}

/// An engine, and a limit on each of its searches besides its budget.
#[derive(Clone, Copy)]
struct Judge<'a> {
    engine: &'a Engine,
    most_time: Option<Duration>,
}

impl<'a> Judge<'a> {
    fn of(engine: &'a Engine) -> Self {
        Self { engine, most_time: None }
    }
}

/// Stones, and the first seat's score after them.
type Opening = (Vec<Action>, f32);

/// Up to `count` openings that `judge` finds balanced, distinct up to symmetry, each with the first seat's score.
/// There are fewer if no more turn up, or if `stop` is set. Progress goes to standard error.
pub fn make_book(
    variant: &Variant,
    judge: &Engine,
    spec: BookSpec,
    count: usize,
    threads: usize,
    stop: &AtomicBool,
) -> Vec<Opening> {
    gather(variant, Judge::of(judge), spec, count, threads, PATIENCE, stop)
}

fn gather(
    variant: &Variant,
    judge: Judge,
    spec: BookSpec,
    count: usize,
    threads: usize,
    patience: usize,
    stop: &AtomicBool,
) -> Vec<Opening> {
    let (is_done, plain) = (&AtomicBool::new(false), variant.without_opening());
    let host = &SystemHost(is_done);
    std::thread::scope(|scope| {
        let spawn = |thread: usize| {
            let (sender, attempts) = mpsc::sync_channel(LEAD);
            let spec = BookSpec { seed: Fingerprint::of([spec.seed, thread as u64]), ..spec };
            scope.spawn(move || supply(variant, judge, spec, host).try_for_each(|one| sender.send(one)));
            attempts
        };
        let suppliers: Vec<_> = (0..threads.max(1)).map(spawn).collect();
        let (mut book, mut seen, mut progress) = (Vec::new(), HashSet::new(), Progress::start());
        let (mut failures, mut attempts, mut last_success) = (0, 0, Instant::now());
        let longest_wait = judge.most_time.map_or(Duration::MAX, |time| PATIENCE_IN_SEARCHES * time);
        while book.len() < count
            && failures < patience
            && last_success.elapsed() < longest_wait
            && !stop.load(Relaxed)
        {
            // Taking from the threads in turn makes the book independent of their speeds.
            match suppliers[attempts % suppliers.len()].recv_timeout(Duration::from_millis(50)) {
                Ok(attempt) => {
                    (attempts, failures) = (attempts + 1, failures + 1);
                    let is_new = |(actions, _): &Opening| {
                        Game::from_actions(&plain, actions)
                            .is_ok_and(|game| seen.insert(game.symmetric_hash()))
                    };
                    if let Some(opening) = attempt.filter(is_new) {
                        book.push(opening);
                        (failures, last_success) = (0, Instant::now());
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            let found = book.len();
            progress.update(Some(found as f64 / count as f64), || format!("{found} of {count} openings"));
        }
        is_done.store(true, Relaxed);
        book
    })
}

/// One opening that `judge` finds balanced, on this thread. `None` if none turns up, or if `stop` is set.
pub fn draw_opening(variant: &Variant, judge: &Engine, seed: u64, stop: &AtomicBool) -> Option<Vec<Action>> {
    let host = &SystemHost(stop);
    let attempts =
        supply(variant, Judge::of(judge), BookSpec { seed, ..BookSpec::default() }, host).take(PATIENCE);
    attempts.take_while(|_| !stop.load(Relaxed)).flatten().map(|(actions, _)| actions).next()
}

fn supply<'a>(
    variant: &Variant,
    Judge { engine, most_time }: Judge,
    spec: BookSpec,
    host: &'a dyn moku_base::Host,
) -> impl Iterator<Item = Option<Opening>> + use<'a> {
    let mut limits = engine.limits(host);
    limits.time = limits.time.or(most_time);
    balanced_book(variant, spec, (engine.evaluator(spec.seed), engine.settings.search), limits)
}
