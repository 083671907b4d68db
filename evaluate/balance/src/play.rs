//! One measurement game: how it starts, how it is varied, and what is noted of it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, ensure};
use fastrand::Rng;
use moku_arena::{GameStart, Observer, Player, Seeds, draw_opening};
use moku_games::{Action, Game, Tactic, Variant};
use moku_search::{Candidate, Search, Value};

use crate::book::Book;
use crate::variety::{Variety, value_of};

/// A game, with what its players thought.
#[derive(Default)]
pub struct Trace {
    pub actions: Vec<Action>,
    /// For each action, every seat's score in percent as the mover saw it; empty if it gave none.
    pub scores: Vec<Vec<u8>>,
    /// The places of the actions that left no choice.
    pub forced: Vec<usize>,
    /// How many actions it took the searches to vary the game.
    pub varied: usize,
}

/// Varies a game as it is played, and fills its trace.
pub struct Tracer<'a> {
    trace: Trace,
    /// For each seat, the book that it has prepared.
    books: Vec<Option<&'a Book>>,
    /// Until a book lacks a position after the protocol.
    is_in_book: bool,
    variety: Variety,
}

/// A game between the players of the seats, each with its book if it has one, from the variant's true start. `None` if `stop` is set meanwhile.
pub fn start<'a>(
    variant: &Variant,
    (players, books): (Vec<&'a Player>, Vec<Option<&'a Book>>),
    seed: u64,
    stop: &AtomicBool,
) -> Result<Option<GameStart<'a, Tracer<'a>>>> {
    let mut rng = Rng::with_seed(seed);
    let judge = players.iter().find_map(|player| player.engine()).filter(|_| variant.needs_book());
    let opening = judge.map_or(Some(Vec::new()), |judge| draw_opening(variant, judge, rng.u64(..), stop));
    ensure!(
        opening.is_some() || stop.load(Relaxed),
        "the player finds no balanced position for `{}`",
        variant.opening().id
    );
    let (seats, seeds) = (0..players.len()).map(|seat| (seat, Seeds::new(rng.u64(..)))).unzip();
    let observer = Tracer { trace: Trace::default(), books, is_in_book: true, variety: Variety::new(rng) };
    Ok(opening.map(|opening| GameStart { players, seats, opening, seeds, observer }))
}

impl Tracer<'_> {
    /// The mover's book move in `game`, with the chance that it had.
    fn book_move(&mut self, game: &Game) -> Option<(Action, f32)> {
        let book = self.books[game.seat()].filter(|_| self.is_in_book)?;
        let reply = book.moves.reply(game, &mut self.variety.rng);
        self.is_in_book = reply.is_some() || game.in_opening();
        reply
    }

    /// The trace of the game, which ended after `actions`.
    pub fn finish(mut self, actions: Vec<Action>) -> Trace {
        self.trace.scores.resize(actions.len(), Vec::new());
        Trace { actions, ..self.trace }
    }
}

impl Observer for Tracer<'_> {
    const WANTS_ALL_MOVES: bool = true;

    fn see(&mut self, game: &Game, history: &[Action], search: Option<&Search>, reply: &mut [Action]) {
        let prepared = self.book_move(game);
        let (trace, seats) = (&mut self.trace, game.variant().seats());
        let Some(search) = search else {
            let mut actions = Vec::new();
            let is_forced = game.clone().tactics(0, &mut actions) != Tactic::Open || actions.len() == 1;
            return trace.forced.extend(is_forced.then_some(history.len()));
        };
        let candidates = search.candidates(usize::MAX);
        let mut picked = candidates.iter().find(|candidate| candidate.pv[0] == reply[0]);
        if let Some((action, share)) = prepared {
            let tried = candidates.iter().find(|candidate| candidate.pv[0] == action);
            (reply[0], picked, trace.varied) = (action, tried, history.len() + 1);
            self.variety.chance *= share;
        } else if self.variety.goes_on(game) {
            trace.varied = history.len() + 1;
            picked = picked.map(|best| self.variety.pick((&candidates, search.simulations()), best, game));
        }
        reply[0] = picked.map_or(reply[0], |picked| picked.pv[0]);
        let in_percent =
            |value: Value| (0..seats).map(|seat| (100.0 * value.score(seat, seats)).round() as u8).collect();
        trace.scores.resize(history.len(), Vec::new());
        trace.scores.push(picked.and_then(value_of).map(in_percent).unwrap_or_default());
        trace.forced.extend(leaves_no_choice(search, &candidates, game).then_some(history.len()));
    }
}

/// Whether the rules or a sequence of threats gave the move, or every other legal one was proved to lose.
fn leaves_no_choice(search: &Search, candidates: &[Candidate], game: &Game) -> bool {
    let loses = |candidate: &&Candidate| candidate.proof.is_some_and(|proof| proof.loses_for(game.seat()));
    let refuted = candidates.iter().filter(loses).count();
    search.is_forced() || refuted > 0 && refuted + 1 == game.legal().len()
}
