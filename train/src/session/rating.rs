//! Rating as a process does it: in between other work, or on a thread of its own.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;
use moku_runs::Rating;
use moku_runs::Run;

use super::lead::Event;
use crate::evaluation::Referee;
use crate::players::Bulletin;

/// Where rating holds up nothing else.
pub(super) const LONGEST_RATING: Duration = Duration::from_secs(600);

/// [`Referee::rate`], after which the run's files are brought up to date.
pub(super) fn rate_and_export(
    referee: &mut Referee,
    steps: u64,
    time: Duration,
    stop: &dyn Fn() -> bool,
) -> Result<Option<Rating>> {
    let Some(rating) = referee.rate(steps, time, stop)?.cloned() else { return Ok(None) };
    referee.run.prune_checkpoints()?;
    referee.export()?;
    Ok(Some(rating))
}

/// Rates checkpoints as they fall due until the work is over, and hands the referee back for the last.
pub(super) fn keep_rating<'a>(
    mut referee: Referee<'a>,
    run: &Run,
    bulletin: &Bulletin,
    send: &dyn Fn(Result<Event>),
) -> Referee<'a> {
    let stop = || bulletin.is_over.load(Relaxed);
    while !stop() {
        let turn = moku_model::guard(|| {
            match run
                .checkpoints()?
                .pop()
                .filter(|&steps| referee.is_due(steps) && !bulletin.is_far_behind.load(Relaxed))
            {
                Some(steps) => rate_and_export(&mut referee, steps, LONGEST_RATING, &stop),
                None => Ok(None),
            }
        });
        match turn.flatten().transpose() {
            Some(rating) => send(rating.map(Event::Rated)),
            None => std::thread::sleep(Duration::from_millis(250)),
        }
    }
    referee
}
