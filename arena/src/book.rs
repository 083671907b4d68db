//! Making a book of balanced openings.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use moku_base::Progress;
use moku_games::{Action, Variant};
use moku_search::{BookSpec, balanced_book};

use crate::{Budget, Searcher};

/// Attempts in a row without a new opening, after which the board is taken to have no more.
const PATIENCE: usize = 3000;

/// Up to `count` openings that `judge` finds balanced, distinct up to symmetry, each with the first seat's score.
/// There are fewer if no more turn up, or if `stop` is set. Progress goes to standard error.
pub fn make_book(
    variant: &Variant,
    judge: &Searcher,
    spec: BookSpec,
    count: usize,
    stop: &AtomicBool,
) -> Vec<(Vec<Action>, f32)> {
    let (simulations, time) = match judge.budget {
        Some(Budget::Simulations(simulations)) => (Some(simulations), None),
        Some(Budget::Time(time)) => (None, Some(time)),
        None => (Some(judge.default_simulations()), None),
    };
    let judge = (judge.evaluator(spec.seed), judge.params);
    let mut attempts = balanced_book(variant, spec, judge, (simulations, time), stop);
    let (mut book, mut failures, mut progress) = (Vec::new(), 0, Progress::start());
    while book.len() < count && failures < PATIENCE && !stop.load(Relaxed) {
        let opening = attempts.next().flatten();
        failures = if opening.is_some() { 0 } else { failures + 1 };
        book.extend(opening);
        progress
            .update(Some(book.len() as f64 / count as f64), || format!("{} of {count} openings", book.len()));
    }
    book
}
