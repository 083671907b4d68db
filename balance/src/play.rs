//! Playing one measurement game from the variant's true start.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use fastrand::Rng;
use moku_arena::{Player, TimeControl, draw_opening};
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
/// No game is lost on time; this only ends an engine that hangs.
const PATIENCE: Duration = Duration::from_secs(30);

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

/// Plays a game between the `players` of the seats. `None` if `stop` is set before its end.
pub fn play(variant: &Variant, players: &[&Player], seed: u64, stop: &AtomicBool) -> Result<Option<Trace>> {
    let (mut game, mut trace, mut rng) = (Game::new(variant), Trace::default(), Rng::with_seed(seed));
    if let Some(judge) = players.iter().find_map(|player| player.searcher()).filter(|_| variant.needs_book())
    {
        match draw_opening(variant, judge, rng.u64(..), stop) {
            _ if stop.load(Relaxed) => return Ok(None),
            Some(stones) => trace.actions = stones,
            None => {
                return Err(anyhow!("the player finds no balanced position for `{}`", variant.opening().id));
            }
        }
        trace.actions.iter().for_each(|&action| game.play_unchecked(action));
    }
    let control = TimeControl { tolerance: PATIENCE, ..TimeControl::default() };
    let mut seated: Vec<_> =
        players.iter().map(|player| player.sit(&game, control, rng.u64(..), stop)).collect();
    let mut chance = 1.0;
    while game.outcome().is_none() {
        let (seat, is_varied) = (game.seat(), chance > RARE_ENOUGH && game.plies() < MOST_VARIED_TURNS);
        let reply = if game.awaits_book() {
            Ok(rng.choice(game.legal()).into_iter().collect())
        } else {
            seated[seat].reply(&game, &trace.actions)
        };
        if stop.load(Relaxed) {
            return Ok(None);
        }
        let mut reply = reply.with_context(|| format!("{} failed in a game", players[seat].name()))?;
        trace.scores.resize(trace.actions.len(), Vec::new());
        let is_forced = match seated[seat].search() {
            Some(search) => {
                let candidates = search.candidates(usize::MAX);
                let mut picked = candidates.iter().find(|candidate| candidate.line[0] == reply[0]);
                if is_varied {
                    trace.varied = trace.actions.len() + 1;
                    let margin = MARGIN * (ROUGH_SIMULATIONS / search.simulations() as f32).sqrt().min(1.0);
                    if let Some((other, share)) =
                        picked.and_then(|best| vary(&candidates, best, &game, margin, &mut rng))
                    {
                        (picked, chance) = (Some(other), chance * share);
                    }
                }
                reply[0] = picked.map_or(reply[0], |picked| picked.line[0]);
                let in_percent = |value: Value| {
                    let seats = variant.seats();
                    (0..seats).map(|seat| (100.0 * value.score(seat, seats)).round() as u8).collect()
                };
                trace.scores.push(picked.and_then(value_of).map(in_percent).unwrap_or_default());
                leaves_no_choice(search, &candidates, &game)
            }
            None => {
                let mut actions = Vec::new();
                game.clone().tactics(0, &mut actions) != Tactic::Open || actions.len() == 1
            }
        };
        trace.forced.extend(is_forced.then_some(trace.actions.len()));
        reply.iter().for_each(|&action| game.play_unchecked(action));
        trace.actions.extend(reply);
    }
    trace.scores.resize(trace.actions.len(), Vec::new());
    Ok(Some(trace))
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
