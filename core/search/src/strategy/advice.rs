//! Which of the attacker's moves to try, and how hard a position looks.

use moku_base::Host;
use moku_games::{Action, Fours, Game, ThreatBoard};

use crate::{Evaluator, Leaf, Limits, Search, SearchParams};

const SIMULATIONS: u32 = 3000;
const MEMORY: usize = 16 << 20;
/// A position's cost is guessed from the odds against the attacker: one more than this multiple of them, to this power.
const DOUBT: f32 = 30.0;
const DOUBT_POWER: f32 = 1.5;
/// A network may call a line easy for ever, and only the work that has failed shows otherwise.
const OPEN_COST: f32 = 8.0;
/// Most replies are poor, and so many of them take as long to beat as one that is guessed at.
const EASY_REPLIES: usize = 4;
/// Without a network, a move's weight is the best promise over its own, to this power.
const PROMISE_POWER: i32 = 3;
/// A four has few replies, which makes it look cheap, and the threat search has already tried it.
const MERIT_OF_A_FOUR: f32 = 0.1;

/// A network with a search of its own, if there is one.
pub(super) struct Advisor(Option<(Search, [Box<dyn Evaluator>; 1])>);

impl Advisor {
    pub fn new(game: &Game, network: Option<Box<dyn Evaluator>>) -> Self {
        Self(network.map(|network| (Search::new(game, SearchParams::default(), MEMORY, 0), [network])))
    }

    /// What each position that was worked on and is still open adds to a cost, in the choice of where to work.
    pub fn open_cost(&self) -> f32 {
        if self.0.is_some() { OPEN_COST } else { 0.0 }
    }

    /// The cost of an attack, at a glance.
    pub fn guess(&mut self, game: &Game, board: &mut ThreatBoard) -> f32 {
        let Some((_, [network])) = &mut self.0 else { return 1.0 };
        let (mut leaf, mut threes) = (Leaf::new(game.clone()), Vec::new());
        network.evaluate(&mut [&mut leaf]);
        board.set_up(game);
        board.fill_attacks(game.colour(), &mut threes);
        // Where no move threatens, each reply will need a search of its own.
        let searches = if threes.is_empty() { leaf.actions.len().div_ceil(EASY_REPLIES) } else { 1 };
        searches as f32 * cost(leaf.value.score(game.seat(), 2))
    }

    /// Its cost on a closer look, and all its moves with their weights, the lightest first.
    pub fn moves(
        &mut self,
        game: &Game,
        board: &mut ThreatBoard,
        host: &dyn Host,
    ) -> (f32, Vec<(Action, f32)>) {
        let (attacker, mut cells) = (game.colour(), Vec::new());
        board.set_up(game);
        board.fill_allowed(attacker, &mut cells);
        if let Fours::At(_, stops) = board.fours(1 - attacker) {
            cells.retain(|cell| stops.contains(cell));
        }
        let (mut guess, mut merits) = (1.0, Vec::new());
        if let Some((search, network)) = &mut self.0 {
            search.think(game, network, &Limits { host, ..Limits::simulations(SIMULATIONS) }, &mut |_| {});
            let candidates = search.candidates(usize::MAX);
            // The search's choice leads, even if it was found late.
            let visits = |cell: Action| match candidates.iter().position(|candidate| candidate.pv[0] == cell)
            {
                Some(0) => candidates.iter().map(|candidate| candidate.visits).sum(),
                place => place.map_or(0, |place| candidates[place].visits),
            };
            merits.extend(cells.iter().map(|&cell| (visits(cell) as f32 + 0.1).sqrt()));
            guess = search.value().map_or(guess, |value| cost(value.score(game.seat(), 2)));
        } else {
            for &cell in &cells {
                let promise = 1.0
                    + board.promise(cell, attacker) as f32
                    + board.promise(cell, 1 - attacker).min(100) as f32 / 2.0;
                board.add(cell, attacker);
                let is_four = board.fours(attacker) != Fours::None;
                board.take_back();
                merits.push(promise.powi(PROMISE_POWER) * if is_four { MERIT_OF_A_FOUR } else { 1.0 });
            }
        }
        let best = merits.iter().copied().fold(0.0, f32::max);
        let mut moves: Vec<_> =
            cells.into_iter().zip(merits).map(|(cell, merit)| (cell, best / merit)).collect();
        moves.sort_by(|a, b| a.1.total_cmp(&b.1));
        (guess, moves)
    }
}

fn cost(score: f32) -> f32 {
    (1.0 + DOUBT * (1.0 - score) / score.max(0.01)).powf(DOUBT_POWER)
}
