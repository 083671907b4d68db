//! What a preparation knows of one position. Values are by colour, since a position may be reached with either seat
//! holding Black.

use moku_games::{Action, Game, Images, Outcome};
use moku_search::Value;

pub struct Node {
    /// The colour that the seat to act holds.
    pub mover: usize,
    /// What its search and the games that were played out from it made of it, and the number of games that this is worth.
    pub own: (Value, f32),
    pub value: Value,
    pub proof: Option<Outcome>,
    pub edges: Vec<Edge>,
    /// The other moves, the likeliest last. One gets an edge whenever all edges are proved, so that proofs can close.
    pub reserve: Vec<Action>,
    /// Whether its moves choose a colour.
    pub is_choice: bool,
}

pub struct Edge {
    /// In the position's [form](moku_games::Form).
    pub action: Action,
    pub prior: f32,
    /// The value that the search expected.
    pub guess: Value,
    pub proof: Option<Outcome>,
    pub games: u32,
    /// The key of the next position, and whether the seats exchange colours on the way.
    pub child: Option<(u64, bool)>,
}

impl Node {
    pub fn add_result(&mut self, result: Value) {
        let (value, weight) = self.own;
        self.own = (result.plus(weight, &value).times(1.0 / (1.0 + weight)), 1.0 + weight);
    }

    pub fn games(&self) -> u32 {
        self.edges.iter().map(|edge| edge.games).sum()
    }
}

impl Edge {
    /// Tells an edge of `game` where it leads.
    pub fn link(&mut self, game: &Game, next: &Images) {
        self.child = Some((next.form().key, next.game().seat_of(0) != game.seat_of(0)));
        self.proof = self.proof.or(next.game().outcome().map(|outcome| outcome_by_colour(game, outcome)));
    }
}

/// A value by seat, as one by the colours that the seats hold in `game`, or the other way round.
pub fn by_colour(game: &Game, value: Value) -> Value {
    exchanged(value, game.seat_of(0) != 0)
}

pub fn outcome_by_colour(game: &Game, outcome: Outcome) -> Outcome {
    outcome.map_winner(|seat| game.colour_of(seat))
}

pub fn exchanged(mut value: Value, swaps: bool) -> Value {
    value.0.swap(0, usize::from(swaps));
    value
}
