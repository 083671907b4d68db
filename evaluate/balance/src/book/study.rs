//! What the searches made of one position, and the node that holds it in a preparation.

use moku_games::{Action, Images, Outcome};
use moku_search::Value;

use super::node::{Edge, Node, by_colour, outcome_by_colour};

/// The games that a search's opinion is worth in play.
const OPINION_IN_PLAY: f32 = 1.0;
/// A move that the search did not try is taken to be this much nearer to a loss.
const UNTRIED_DISCOUNT: f32 = 0.25;
/// The shares of a move's prior that come from the search's visits and from the network. The rest is even.
const PRIOR_SHARES: (f32, f32) = (0.5, 0.3);

/// What is thought of a move, by seat.
#[derive(Clone, Copy)]
pub struct Opinion {
    pub action: Action,
    pub value: Option<Value>,
    pub proof: Option<Outcome>,
    pub visits: u32,
    pub policy: f32,
}

/// Values are by seat.
pub struct Study {
    pub value: Value,
    pub proof: Option<Outcome>,
    pub is_forced: bool,
    /// All legal moves up to symmetry, the likeliest first.
    pub distinct: Vec<Action>,
    /// Those of them that get an edge.
    pub opinions: Vec<Opinion>,
}

impl Study {
    pub fn is_choice(&self) -> bool {
        self.distinct.iter().all(|action| action.button().is_some())
    }

    pub fn node(&self, images: &Images) -> Node {
        let (game, form) = (images.game(), images.form());
        // The moves that a search leaves for a forced one are no better.
        let is_spare = |action: &&Action| {
            !self.is_forced
                && self.proof.is_none()
                && self.opinions.iter().all(|kept| kept.action != **action)
        };
        let value = by_colour(game, self.value);
        Node {
            mover: game.colour_of(game.seat()),
            own: (value, if self.is_forced { 0.0 } else { OPINION_IN_PLAY }),
            value,
            proof: self.proof.map(|outcome| outcome_by_colour(game, outcome)),
            edges: self.edges(images),
            reserve: self.distinct.iter().rev().filter(is_spare).map(|&action| form.inward(action)).collect(),
            is_choice: self.is_choice(),
        }
    }

    fn edges(&self, images: &Images) -> Vec<Edge> {
        let (game, form, Self { value, opinions, .. }) = (images.game(), images.form(), self);
        let visits = opinions.iter().map(|opinion| opinion.visits).sum::<u32>().max(1) as f32;
        let policy = opinions.iter().map(|opinion| opinion.policy).sum::<f32>().max(f32::MIN_POSITIVE);
        let lost = Value::from(Outcome::Win(((game.seat() + 1) % game.variant().seats()) as u8));
        let untried = if self.is_forced {
            *value
        } else {
            value.times(1.0 - UNTRIED_DISCOUNT).plus(UNTRIED_DISCOUNT, &lost)
        };
        let edge = |opinion: &Opinion| {
            let mut edge = Edge {
                action: form.inward(opinion.action),
                prior: PRIOR_SHARES.0 * opinion.visits as f32 / visits
                    + PRIOR_SHARES.1 * opinion.policy / policy
                    + (1.0 - PRIOR_SHARES.0 - PRIOR_SHARES.1) / opinions.len() as f32,
                guess: by_colour(game, opinion.value.unwrap_or(untried)),
                proof: self.proof.or(opinion.proof).map(|outcome| outcome_by_colour(game, outcome)),
                games: 0,
                child: None,
            };
            // Taking either colour leads to one position, so the games of one choice speak for both.
            if self.is_choice() {
                edge.link(game, &images.after(opinion.action));
            }
            edge
        };
        opinions.iter().map(edge).collect()
    }
}
