//! Exact values and best turns, within a budget.
//!
//! Endless play is a draw: the rules' draws by repetition and by length are left out. With more than two seats
//! the only thing proved is a win that one seat can force against all the others.
//!
//! ```
//! use moku_games::{Game, Outcome};
//! use moku_search::solver::{Budget, solve};
//!
//! let game = Game::from_moves(&"tic-tac-toe".parse()?, "b2 b1")?;
//! let solution = solve(&game, &Budget::default(), &mut |_| false);
//! assert_eq!((solution.value, solution.turns), (Ok(Outcome::Win(0)), Some(5)));
//! # anyhow::Ok(())
//! ```

mod bound;
mod budget;
mod gravity;
mod lines;
mod prover;
mod questions;
mod retrograde;
mod table;

use moku_games::{Action, Game, Outcome};

pub use budget::Budget;
use budget::Meter;
use questions::Questions;
use retrograde::Graph;

/// What is proved about a position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    /// The outcome of perfect play.
    pub value: Result<Outcome, Unknown>,
    /// The rest of a turn that keeps the value. Where `turns` is known it wins fastest or loses slowest. It is
    /// empty if the game is over or the value unknown.
    pub best: Vec<Action>,
    /// The length of the fastest win against the longest defence, in turns of all seats, the current one
    /// included. `None` unless it is proved.
    pub turns: Option<u16>,
    /// The positions visited.
    pub nodes: u64,
}

/// Why there is no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unknown {
    /// The nodes ran out, or the search was stopped.
    Budget,
    /// The game can cycle, its states do not fit in memory, and no forced win was found.
    Memory,
    /// None of more than two seats can force a win, so the outcome depends on whom each prefers to help.
    Alliances,
}

/// The nodes for the first round, in which the methods take turns. Each later round has twice as many.
const FIRST_ROUND: u64 = 1 << 12;
/// Once a win is proved, the search for the fastest gets as many nodes as the proof took, or at least these.
const LEAST_FOR_LENGTH: u64 = 1 << 22;
/// With more legal actions than this, a short forced win is a likelier result than a search to the end.
pub const WIDE: usize = 48;

/// Solves a position on one thread. `should_stop` is asked often, with the number of positions visited, and must
/// stay true once it is.
pub fn solve(game: &Game, budget: &Budget, should_stop: &mut dyn FnMut(u64) -> bool) -> Solution {
    let mut solution = solve_without_limit(game, budget, should_stop);
    // The best turn puts the win off for longest, or gives none away, so it keeps the draw too.
    if solution.turns.zip(game.turns_left()).is_some_and(|(turns, left)| usize::from(turns) > left) {
        (solution.value, solution.turns) = (without_winner(game), None);
        solution.best.retain(|_| solution.value.is_ok());
    }
    solution
}

fn solve_without_limit(game: &Game, budget: &Budget, should_stop: &mut dyn FnMut(u64) -> bool) -> Solution {
    if let Some(outcome) = game.outcome() {
        let turns = (outcome != Outcome::Draw).then_some(0);
        return Solution { value: Ok(outcome), best: Vec::new(), turns, nodes: 0 };
    }
    let mut game = game.clone();
    game.forget_history();
    let can_cycle = game.variant().can_cycle();
    let graph_memory = if can_cycle { budget.memory / 4 * 3 } else { 0 };
    let mut graph = can_cycle.then(|| Graph::new(&game, graph_memory));
    let mut questions = Questions::new(&game, budget.memory - graph_memory);
    let mut meter = Meter::new(game.variant(), budget, should_stop);
    let (deepening_share, exhaustive_share) = if game.legal().len() > WIDE { (4, 1) } else { (1, 8) };

    let mut round = FIRST_ROUND;
    while questions.value().is_none() && !meter.is_spent() {
        meter.allow(round * deepening_share);
        let can_deepen = questions.deepen(&mut meter);
        if questions.value().is_some() || meter.is_spent() {
            break;
        } else if !can_cycle {
            meter.allow(round * exhaustive_share);
            questions.search_to_the_end(&mut meter);
        } else if let Some(states) = &mut graph {
            if let Some(solution) = states.advance(round * exhaustive_share, &mut meter) {
                return solution;
            }
            graph.take_if(|states| states.is_too_large());
        } else if !can_deepen {
            break;
        }
        round = (round * 2).min(1 << 48);
    }

    let unknown = if can_cycle && graph.is_none() { Unknown::Memory } else { Unknown::Budget };
    drop(graph);
    let value = questions.value().unwrap_or(Err(unknown));
    meter.allow(meter.nodes().max(LEAST_FOR_LENGTH));
    let (best, turns) = match value {
        Ok(Outcome::Win(seat)) => questions.fastest_win(seat.into(), &mut meter),
        Ok(Outcome::Draw) => (questions.drawing_turn(), None),
        Err(_) => (Vec::new(), None),
    };
    Solution { value, best, turns, nodes: meter.nodes() }
}

/// The value of a position in which no seat can force a win.
fn without_winner(game: &Game) -> Result<Outcome, Unknown> {
    if game.variant().seats() == 2 { Ok(Outcome::Draw) } else { Err(Unknown::Alliances) }
}

/// Makes `child` the position after `action`, with no history, and says whether the turn is over.
#[inline]
fn step(game: &Game, action: Action, child: &mut Game) -> bool {
    child.clone_from(game);
    child.play_unchecked(action);
    child.forget_history();
    child.plies() != game.plies()
}
