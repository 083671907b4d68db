//! Judging the moves of a whole game.

use anyhow::Result;
use moku_base::Progress;
use moku_engine::{SearchResult, Searcher};
use moku_records::Record;
use moku_search::Limits;

/// One action of a game, judged.
#[derive(Clone, Copy, Debug)]
pub struct Judged {
    /// Its place among the game's actions, from 0.
    pub index: usize,
    /// The seat that took it.
    pub seat: usize,
    /// The colour that this seat held.
    pub colour: usize,
    /// The position before it.
    pub before: SearchResult,
    /// The position after it.
    pub after: SearchResult,
    /// The score that it gave away, which is 0 if it was the best action.
    pub loss: f32,
}

/// Judges every action that a player chose, as far as it gets before it is stopped. Progress goes to
/// standard error.
pub fn review(searcher: &mut Searcher, record: &Record, limits: &Limits) -> Result<Vec<Judged>> {
    let (mut game, seats, count) = (record.start(), record.variant.seats(), record.actions.len());
    let (mut judged, mut progress) = (Vec::new(), Progress::start());
    let mut before = searcher.judge(&game, limits)?;
    for (index, &action) in record.actions.iter().enumerate() {
        let (seat, colour, is_book) = (game.seat(), game.colour_of(game.seat()), game.awaits_book());
        game.play_unchecked(action);
        let after = searcher.judge(&game, limits)?;
        if limits.host.is_stopped() {
            break;
        }
        let fall = before.value.score(seat, seats) - after.value.score(seat, seats);
        let loss = if before.best == Some(action) { 0.0 } else { fall.max(0.0) };
        judged.extend((!is_book).then_some(Judged { index, seat, colour, before, after, loss }));
        before = after;
        progress.update(Some((index + 1) as f64 / count as f64), || format!("move {} of {count}", index + 1));
    }
    Ok(judged)
}
