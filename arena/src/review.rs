//! Judging positions, and the moves of a whole game.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use moku_base::Progress;
use moku_games::{Action, Game};
use moku_records::Record;
use moku_search::{Proof, Value};

use crate::Thinker;

/// What a search makes of a position.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    /// The best action; `None` if the game is over.
    pub best: Option<Action>,
    /// The value with best play.
    pub value: Value,
    /// The result, if it is proven.
    pub proof: Option<Proof>,
}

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
    pub before: Verdict,
    /// The position after it.
    pub after: Verdict,
    /// The score that it gave away, which is 0 if it was the best action.
    pub loss: f32,
}

impl Thinker {
    /// Searches `game`, and past any forced moves, which a search plays without valuing them.
    pub fn verdict(&mut self, game: &Game, stop: &AtomicBool) -> Verdict {
        let (mut game, mut best, mut forced) = (game.clone(), None, 0);
        loop {
            let (proof, value) = match game.outcome() {
                Some(outcome) => (Some(Proof { outcome, length: 0 }), None),
                None => {
                    let action = self.think(&game, stop, &mut |_| {});
                    best.get_or_insert(action);
                    game.play_unchecked(action);
                    (self.search().proof(), self.search().candidates(1).first().and_then(|first| first.value))
                }
            };
            // A stopped search has no value either, and nobody will read it.
            let value = proof.map(|proof| proof.outcome.into()).or(value);
            if let Some(value) = value.or(stop.load(Relaxed).then(Value::default)) {
                let proof = proof.map(|proof| Proof { length: proof.length.saturating_add(forced), ..proof });
                return Verdict { best, value, proof };
            }
            forced += 1;
        }
    }

    /// Judges every action that a player chose, as far as it gets before `stop` is set. Progress goes to
    /// standard error.
    pub fn review(&mut self, record: &Record, stop: &AtomicBool) -> Vec<Judged> {
        let (mut game, seats, count) = (record.start(), record.variant.seats(), record.actions.len());
        let (mut judged, mut progress) = (Vec::new(), Progress::start());
        let mut before = self.verdict(&game, stop);
        for (index, &action) in record.actions.iter().enumerate() {
            let (seat, colour, is_book) = (game.seat(), game.colour_of(game.seat()), game.awaits_book());
            game.play_unchecked(action);
            let after = self.verdict(&game, stop);
            if stop.load(Relaxed) {
                break;
            }
            let fall = before.value.score(seat, seats) - after.value.score(seat, seats);
            let loss = if before.best == Some(action) { 0.0 } else { fall.max(0.0) };
            judged.extend((!is_book).then_some(Judged { index, seat, colour, before, after, loss }));
            before = after;
            progress
                .update(Some((index + 1) as f64 / count as f64), || format!("move {} of {count}", index + 1));
        }
        judged
    }
}
