//! One measurement game: how it starts, how it is varied, and what is noted of it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, ensure};
use fastrand::Rng;
use moku_arena::{GameStart, Observer, Player, Seeds, draw_opening};
use moku_games::{Action, Game, Tactic, Variant};
use moku_search::{Candidate, Search, Value};

/// A search picks among its good moves at random until the game so far had no more than this chance. A fixed
/// number of such turns would leave too few lines where a network is sure of itself.
const RARE_ENOUGH: f32 = 1e-5;
/// If the game is still not that rare after this many turns, it is no longer early.
const MOST_VARIED_TURNS: u32 = 40;
/// A good move trails the best by at most this many standard deviations of a win or a loss at the best's score:
/// 4 points in an even position, and fewer in a lopsided one.
const MARGIN: f32 = 0.08;
/// Beyond this many simulations the margin shrinks as the search's own error does, so that it caps no strength.
const ROUGH_SIMULATIONS: f32 = 256.0;
/// It also has at least this share of the best's visits, or its value would be too rough.
const LEAST_VISITS: f32 = 0.05;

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
pub struct Tracer {
    trace: Trace,
    /// The chance that the game's choices so far had.
    chance: f32,
    rng: Rng,
}

/// A game between the `players` of the seats, from the variant's true start. `None` if `stop` is set meanwhile.
pub fn start<'a>(
    variant: &Variant,
    players: Vec<&'a Player>,
    seed: u64,
    stop: &AtomicBool,
) -> Result<Option<GameStart<'a, Tracer>>> {
    let mut rng = Rng::with_seed(seed);
    let judge = players.iter().find_map(|player| player.engine()).filter(|_| variant.needs_book());
    let opening = judge.map_or(Some(Vec::new()), |judge| draw_opening(variant, judge, rng.u64(..), stop));
    ensure!(
        opening.is_some() || stop.load(Relaxed),
        "the player finds no balanced position for `{}`",
        variant.opening().id
    );
    let (seats, seeds) = (0..players.len()).map(|seat| (seat, Seeds::new(rng.u64(..)))).unzip();
    let observer = Tracer { trace: Trace::default(), chance: 1.0, rng };
    Ok(opening.map(|opening| GameStart { players, seats, opening, seeds, observer }))
}

impl Tracer {
    /// The trace of the game, which ended after `actions`.
    pub fn finish(mut self, actions: Vec<Action>) -> Trace {
        self.trace.scores.resize(actions.len(), Vec::new());
        Trace { actions, ..self.trace }
    }
}

impl Observer for Tracer {
    const WANTS_ALL_MOVES: bool = true;

    fn see(&mut self, game: &Game, history: &[Action], search: Option<&Search>, reply: &mut [Action]) {
        let (trace, seats) = (&mut self.trace, game.variant().seats());
        let Some(search) = search else {
            let mut actions = Vec::new();
            let is_forced = game.clone().tactics(0, &mut actions) != Tactic::Open || actions.len() == 1;
            return trace.forced.extend(is_forced.then_some(history.len()));
        };
        let candidates = search.candidates(usize::MAX);
        let mut picked = candidates.iter().find(|candidate| candidate.pv[0] == reply[0]);
        if self.chance > RARE_ENOUGH && game.plies() < MOST_VARIED_TURNS {
            trace.varied = history.len() + 1;
            let margin = MARGIN * (ROUGH_SIMULATIONS / search.simulations() as f32).sqrt().min(1.0);
            if let Some((other, share)) =
                picked.and_then(|best| vary(&candidates, best, game, margin, &mut self.rng))
            {
                (picked, self.chance) = (Some(other), self.chance * share);
            }
        }
        reply[0] = picked.map_or(reply[0], |picked| picked.pv[0]);
        let in_percent =
            |value: Value| (0..seats).map(|seat| (100.0 * value.score(seat, seats)).round() as u8).collect();
        trace.scores.resize(history.len(), Vec::new());
        trace.scores.push(picked.and_then(value_of).map(in_percent).unwrap_or_default());
        trace.forced.extend(leaves_no_choice(search, &candidates, game).then_some(history.len()));
    }
}

fn value_of(candidate: &Candidate) -> Option<Value> {
    candidate.proof.map(|proof| proof.outcome.into()).or(candidate.value)
}

/// Any move that is about as good as `best`, the more visited ones more often, with the chance that it had.
/// `None` for a proven win, which is not to be risked.
fn vary<'a>(
    candidates: &'a [Candidate],
    best: &Candidate,
    game: &Game,
    margin: f32,
    rng: &mut Rng,
) -> Option<(&'a Candidate, f32)> {
    let score = |candidate: &Candidate| Some(value_of(candidate)?.score(game.seat(), game.variant().seats()));
    let top = score(best).filter(|_| !best.proof.is_some_and(|proof| proof.wins_for(game.seat())))?;
    let least = top - margin * (top * (1.0 - top)).max(0.0).sqrt();
    let weight = |candidate: &Candidate| match (best.proof, candidate.proof) {
        (Some(own), other) => f32::from(other.is_some_and(|other| other.outcome == own.outcome)),
        (None, Some(proof)) if proof.loses_for(game.seat()) => 0.0,
        _ if score(candidate) < Some(least)
            || (candidate.visits as f32) < LEAST_VISITS * best.visits as f32 =>
        {
            0.0
        }
        _ => (candidate.visits as f32).sqrt(),
    };
    let total: f32 = candidates.iter().map(weight).sum();
    let mut ticket = rng.f32() * total;
    let is_drawn = |candidate: &&Candidate| {
        ticket -= weight(candidate);
        ticket < 0.0
    };
    candidates.iter().find(is_drawn).map(|drawn| (drawn, weight(drawn) / total))
}

/// Whether the rules or a sequence of threats gave the move, or every other legal one was proved to lose.
fn leaves_no_choice(search: &Search, candidates: &[Candidate], game: &Game) -> bool {
    let loses = |candidate: &&Candidate| candidate.proof.is_some_and(|proof| proof.loses_for(game.seat()));
    let refuted = candidates.iter().filter(loses).count();
    search.is_forced() || refuted > 0 && refuted + 1 == game.legal().len()
}
