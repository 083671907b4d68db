use moku_games::{Action, Game, Outcome};

use crate::{Evaluator, Leaf};

/// Values a position by one random game from it, and knows nothing else.
pub struct Rollouts {
    rng: fastrand::Rng,
    game: Option<Game>,
    scratch: Vec<Action>,
}

impl Rollouts {
    /// The same seed gives the same games.
    pub fn new(seed: u64) -> Self {
        Self { rng: fastrand::Rng::with_seed(seed), game: None, scratch: Vec::new() }
    }
}

impl Evaluator for Rollouts {
    fn evaluate(&mut self, leaves: &mut [&mut Leaf]) {
        self.evaluate_until(leaves, &|| false);
    }

    fn evaluate_until(&mut self, leaves: &mut [&mut Leaf], should_stop: &dyn Fn() -> bool) {
        for leaf in leaves {
            let game = self.game.get_or_insert_with(|| leaf.game.clone());
            game.clone_from(&leaf.game);
            leaf.value =
                game.play_out(&mut self.rng, &mut self.scratch, should_stop).unwrap_or(Outcome::Draw).into();
            // Equal priors are tried in the order given, which must favour no part of the board.
            self.rng.shuffle(&mut leaf.actions);
            leaf.logits.clear();
            leaf.logits.resize(leaf.actions.len(), 0.0);
        }
    }
}
