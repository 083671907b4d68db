//! Asking an outside program whether it plays a game, and telling its answer from a complaint.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use moku_games::Variant;

use crate::process::Process;

const PROBE_TIME: Duration = Duration::from_secs(3);

pub(crate) fn any_game(variant: &Variant) -> String {
    format!("MOKUGAME {} {}", variant.opening().id, variant.without_opening())
}

/// Whether a new process accepts the game through Moku's extension.
pub(crate) fn knows_game(process: &mut Process, variant: &Variant) -> bool {
    process.send(&any_game(variant));
    let (deadline, never) = (Instant::now() + PROBE_TIME, AtomicBool::new(false));
    let mut lines = std::iter::from_fn(|| process.read(deadline, &never).ok().flatten());
    lines
        .find(|line| line.eq_ignore_ascii_case("OK") || is_complaint(line))
        .is_some_and(|line| !is_complaint(&line))
}

pub(crate) fn after_word<'a>(line: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then(|| rest.trim())
}

pub(crate) fn is_complaint(line: &str) -> bool {
    ["ERROR", "UNKNOWN"].iter().any(|word| after_word(line, word).is_some())
}
