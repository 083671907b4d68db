//! Iterative deepening at the root, with aspiration windows, for one line or several.

use moku_games::{Action, Game};

use super::score::{FORCED, PROVEN, WIN};
use super::table::KEPT;
use super::window::Window;
use super::worker::{Depths, Halt, Worker};
use crate::tree::Move;

/// What each iteration adds to the depth.
pub(super) const STEP: f32 = 1.3;
/// Only a position with nothing left to find gets this deep.
const MOST_DEPTH: f32 = 150.0;
const FIRST_MARGIN: f32 = 0.1;

#[derive(Clone, Copy)]
pub(super) struct RootMove {
    pub step: Move,
    /// From the last search in which it was the best of its line, or lost by force.
    pub score: Option<f32>,
    pub simulations: u32,
}

impl RootMove {
    pub fn is_lost(&self) -> bool {
        self.score.is_some_and(|score| score < -PROVEN)
    }

    fn surprise(&self) -> f32 {
        -self.step.prior().ln()
    }
}

/// How far the search of a position has come. It can go on from any halt.
#[derive(Clone)]
pub(super) struct Root {
    /// The best moves of the lines in order, then the others.
    pub moves: Vec<RootMove>,
    pub lines: usize,
    pub depth: f32,
    /// The line that is being searched.
    line: usize,
    least_surprise: f32,
}

impl Root {
    /// `moves` are all that are worth a search, the likeliest first.
    pub fn new(moves: &[Move], lines: usize) -> Self {
        let moves: Vec<_> =
            moves.iter().map(|&step| RootMove { step, score: None, simulations: 0 }).collect();
        Self {
            lines: lines.min(moves.len()),
            depth: STEP,
            line: 0,
            least_surprise: moves[0].surprise(),
            moves,
        }
    }

    /// The position's score, if it is proven.
    pub fn proven_score(&self) -> Option<f32> {
        self.moves[0].score.filter(|&score| score > PROVEN || self.moves.iter().all(RootMove::is_lost))
    }

    pub fn is_complete(&self) -> bool {
        self.proven_score().is_some() || self.depth > MOST_DEPTH
    }

    /// The best move's share of the simulations.
    pub fn share_of_the_best(&self) -> f32 {
        let all: u32 = self.moves.iter().map(|one| one.simulations).sum();
        self.moves[0].simulations as f32 / all.max(1) as f32
    }

    /// Takes a proof that was found outside the search.
    pub fn settle(&mut self, action: Action, score: f32) {
        self.moves.iter_mut().filter(|one| one.step.action == action).for_each(|one| one.score = Some(score));
        self.put_forced_in_order();
    }

    /// Proven wins go first, and losses last even if they are only presumed.
    fn put_forced_in_order(&mut self) {
        let forced =
            |one: &RootMove| one.score.filter(|score| !(-FORCED..=PROVEN).contains(score)).unwrap_or(0.0);
        self.moves.sort_by(|a, b| forced(b).total_cmp(&forced(a)));
    }

    /// Finishes the present iteration.
    pub fn deepen(&mut self, worker: &mut Worker, game: &Game) -> Result<(), Halt> {
        while self.line < self.lines && self.proven_score().is_none() {
            let searched = self.search_line(worker, game);
            self.put_forced_in_order();
            searched?;
            self.line += 1;
        }
        let score = |one: &RootMove| one.score.unwrap_or(-PROVEN);
        self.moves[..self.lines].sort_by(|a, b| score(b).total_cmp(&score(a)));
        (self.line, self.depth) = (0, self.depth + STEP);
        Ok(())
    }

    fn search_line(&mut self, worker: &mut Worker, game: &Game) -> Result<(), Halt> {
        let (mut window, mut margin) = (Window { alpha: -PROVEN, beta: PROVEN }, FIRST_MARGIN);
        if let Some(score) = self.moves[self.line].score.filter(|score| score.abs() < FORCED) {
            window = Window { alpha: score - margin, beta: score + margin };
        }
        loop {
            let score = self.search_moves(worker, game, window)?;
            margin *= 2.0;
            if score.abs() > PROVEN {
                return Ok(());
            } else if score <= window.alpha {
                window.alpha = (score - margin).max(-PROVEN);
            } else if score >= window.beta {
                window.beta = (score + margin).min(PROVEN);
            } else {
                return Ok(());
            }
        }
    }

    /// The best score among the moves that no earlier line has. A move that raises alpha becomes this line's.
    fn search_moves(&mut self, worker: &mut Worker, game: &Game, mut window: Window) -> Result<f32, Halt> {
        let (mut best, mut searched) = (-WIN, 0);
        for index in self.line..self.moves.len() {
            let one = self.moves[index];
            if searched >= KEPT && best > -FORCED && one.score.is_none() {
                continue;
            } else if let Some(score) = one.score.filter(|_| one.is_lost()) {
                best = best.max(score);
                continue;
            }
            let (params, least) = (worker.spell.params, self.least_surprise);
            let surprise = least + params.root_surprise_share * (one.surprise() - least);
            let depths = Depths::after(self.depth, surprise, least, params);
            let before = worker.simulations;
            let score = worker.try_move(game, [one.step.action; 2], searched == 0, depths, window);
            self.moves[index].simulations += worker.simulations - before;
            let score = score?;
            // The first move's fall is noted at once, though it is only a bound, so that the clock hears of it.
            // So is a loss, and the end of one that was presumed.
            if searched == 0 || score > window.alpha || score.min(one.score.unwrap_or(0.0)) < -FORCED {
                self.moves[index].score = Some(score);
            }
            if score > window.alpha {
                window.alpha = score;
                self.moves[self.line..=index].rotate_right(1);
            }
            (best, searched) = (best.max(score), searched + 1);
            if score >= window.beta {
                break;
            }
        }
        Ok(best)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::alpha_beta::score::PRESUMED;

    #[test]
    fn a_move_that_is_presumed_to_lose_gives_way_to_any_that_may_hold() {
        let mut root = Root::new(&[0, 1, 2].map(|cell| Move::new(Action(cell), 0.3)), 1);
        root.settle(Action(0), 9.0 - PRESUMED);
        root.settle(Action(1), 9.0 - WIN);
        assert_eq!(Vec::from_iter(root.moves.iter().map(|one| one.step.action.0)), [2, 0, 1]);
        root.settle(Action(2), 9.0 - WIN);
        assert_eq!((root.moves[0].step.action, root.proven_score()), (Action(0), None));
    }
}
