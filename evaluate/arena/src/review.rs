//! Judging the moves of a whole game.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use moku_base::Progress;
use moku_engine::SearchResult;
use moku_games::Game;
use moku_records::Record;

use crate::analyst::Analyst;

/// A seat whose score is below this has lost, and one with the second still has a game.
const LOST: f32 = 0.1;
const ALIVE: f32 = 0.25;

/// One action of a game, judged.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Judged {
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
pub(crate) fn review(analyst: &mut dyn Analyst, record: &Record, stop: &AtomicBool) -> Result<Vec<Judged>> {
    let (actions, seats) = (&record.actions, record.variant.seats());
    let (mut games, mut results, mut progress) = (vec![record.start()], Vec::new(), Progress::start());
    for index in 0..=actions.len() {
        let result = analyst.judge(&games[index], &actions[..index])?;
        if stop.load(Relaxed) {
            break;
        }
        results.push(result);
        if let Some(&action) = actions.get(index) {
            games.push(games[index].clone());
            games[index + 1].play_unchecked(action);
        }
        progress.update(Some(index as f64 / actions.len() as f64), || {
            format!("move {index} of {}", actions.len())
        });
    }
    // Backwards, so that what was found late in the game counts for the moves before.
    for index in (0..results.len().saturating_sub(1)).rev() {
        let (before, after, seat) = (results[index], results[index + 1], games[index].seat());
        let proof = after.proof.filter(|_| before.proof.is_none());
        if let Some(proof) = proof.filter(|proof| proof.wins_for(seat)) {
            results[index] =
                SearchResult { best: Some(actions[index]), proof: Some(proof.earlier_by(1)), ..after };
        } else if proof.is_some() && before.best == Some(actions[index]) && !stop.load(Relaxed) {
            let again = analyst.judge(&games[index], &actions[..index])?;
            results[index] = if stop.load(Relaxed) { before } else { again };
        }
    }
    let judge = |(index, (pair, game)): (usize, (&[SearchResult], &Game))| {
        let (before, after, seat) = (pair[0], pair[1], game.seat());
        let fall = before.value.score(seat, seats) - after.value.score(seat, seats);
        let loss = if before.best == Some(actions[index]) { 0.0 } else { fall.max(0.0) };
        (!game.awaits_book()).then(|| Judged {
            index,
            seat,
            colour: game.colour_of(seat),
            before,
            after,
            loss,
        })
    };
    Ok(results.windows(2).zip(&games).enumerate().filter_map(judge).collect())
}

/// In a game of two seats that ends with one of them lost: its last action from a position in which it had a game.
pub(crate) fn losing_move(judged: &[Judged], seats: usize) -> Option<&Judged> {
    let end = judged.last().filter(|_| seats == 2)?.after.value;
    let loser = (0..seats).find(|&seat| end.score(seat, seats) < LOST)?;
    judged.iter().rfind(|one| one.seat == loser && one.before.value.score(loser, seats) >= ALIVE)
}
