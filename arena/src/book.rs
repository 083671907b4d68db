//! Making a book of balanced openings.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use moku_base::Progress;
use moku_games::{Action, Game, Variant};
use moku_search::{BookSpec, balanced_book};

use crate::fingerprint::Fingerprint;
use crate::{Budget, Searcher};

/// Attempts in a row without a new opening, after which the board is taken to have no more.
const PATIENCE: usize = 3000;
/// How many attempts a thread may be ahead of the slowest.
const LEAD: usize = 256;

/// Stones, and the first seat's score after them.
type Opening = (Vec<Action>, f32);

/// Up to `count` openings that `judge` finds balanced, distinct up to symmetry, each with the first seat's score.
/// There are fewer if no more turn up, or if `stop` is set. Progress goes to standard error.
pub fn make_book(
    variant: &Variant,
    judge: &Searcher,
    spec: BookSpec,
    count: usize,
    threads: usize,
    stop: &AtomicBool,
) -> Vec<Opening> {
    let (is_done, plain) = (&AtomicBool::new(false), variant.without_opening());
    std::thread::scope(|scope| {
        let spawn = |thread: usize| {
            let (sender, attempts) = mpsc::sync_channel(LEAD);
            let spec = BookSpec { seed: Fingerprint::of([spec.seed, thread as u64]), ..spec };
            scope.spawn(move || supply(variant, judge, spec, is_done).try_for_each(|one| sender.send(one)));
            attempts
        };
        let suppliers: Vec<_> = (0..threads.max(1)).map(spawn).collect();
        let (mut book, mut seen, mut progress) = (Vec::new(), HashSet::new(), Progress::start());
        let (mut attempts, mut last_success) = (0, 0);
        while book.len() < count && attempts - last_success < PATIENCE && !stop.load(Relaxed) {
            // Taking from the threads in turn makes the book independent of their speeds.
            match suppliers[attempts % suppliers.len()].recv_timeout(Duration::from_millis(50)) {
                Ok(attempt) => {
                    attempts += 1;
                    let is_new = |(actions, _): &Opening| {
                        Game::from_actions(&plain, actions)
                            .is_ok_and(|game| seen.insert(game.symmetric_hash()))
                    };
                    if let Some(opening) = attempt.filter(is_new) {
                        book.push(opening);
                        last_success = attempts;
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
pub fn draw_opening(
    variant: &Variant,
    judge: &Searcher,
    seed: u64,
    stop: &AtomicBool,
) -> Option<Vec<Action>> {
    let attempts = supply(variant, judge, BookSpec { seed, ..BookSpec::default() }, stop).take(PATIENCE);
    attempts.take_while(|_| !stop.load(Relaxed)).flatten().map(|(actions, _)| actions).next()
}

fn supply<'a>(
    variant: &Variant,
    judge: &Searcher,
    spec: BookSpec,
    stop: &'a AtomicBool,
) -> impl Iterator<Item = Option<Opening>> + use<'a> {
    let budget = match judge.budget.unwrap_or(Budget::Simulations(judge.default_simulations())) {
        Budget::Simulations(simulations) => (Some(simulations), None),
        Budget::Time(time) => (None, Some(time)),
    };
    balanced_book(variant, spec, (judge.evaluator(spec.seed), judge.params), budget, stop)
}
