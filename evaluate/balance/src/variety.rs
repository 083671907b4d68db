//! A network repeats its favourite lines, so a game's first moves are drawn from those that are about as good.

use fastrand::Rng;
use moku_games::Game;
use moku_search::{Candidate, Value};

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

pub struct Variety {
    /// The chance that the game's choices so far had.
    pub chance: f32,
    pub rng: Rng,
}

impl Variety {
    pub fn new(rng: Rng) -> Self {
        Self { chance: 1.0, rng }
    }

    pub fn goes_on(&self, game: &Game) -> bool {
        self.chance > RARE_ENOUGH && game.plies() < MOST_VARIED_TURNS
    }

    /// The `best` of the candidates of a search, or another that is about as good.
    pub fn pick<'a>(
        &mut self,
        (candidates, simulations): (&'a [Candidate], u32),
        best: &'a Candidate,
        game: &Game,
    ) -> &'a Candidate {
        let margin = MARGIN * (ROUGH_SIMULATIONS / simulations as f32).sqrt().min(1.0);
        let (picked, share) = vary(candidates, best, game, margin, &mut self.rng).unwrap_or((best, 1.0));
        self.chance *= share;
        picked
    }
}

pub fn value_of(candidate: &Candidate) -> Option<Value> {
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
