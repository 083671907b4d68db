//! From stored games to positions, targets and losses.

use moku_games::{Action, Game, Tactic, Variant};
use moku_model::{Outputs, upload};
use moku_search::Value;
use moku_selfplay::GameRecord;
use ndarray::Array2;
use tch::{Device, Kind, Tensor};

use crate::window::Games;

/// Added to the logits of actions that the search would not consider.
const EXCLUDED: f32 = -1e4;

pub(crate) struct Batch {
    /// The start under each symmetry.
    starts: Vec<Game>,
    games: Vec<Game>,
    exclusions: Array2<f32>,
    policies: Array2<f32>,
    /// A win by each colour from the mover onward, then a draw.
    values: Array2<f32>,
}

/// The value target of a sample: the search's values from there on, fading into the game's result.
pub(crate) fn value_target(record: &GameRecord, index: usize, lambda: f32) -> Value {
    let (mut target, mut weight) = (Value::default(), 1.0);
    for later in index..record.sample_count() {
        target = target.plus(weight * (1.0 - lambda), &record.sample(later).value);
        weight *= lambda;
        if weight < 1e-4 {
            return target.times(1.0 / (1.0 - weight));
        }
    }
    target.plus(weight, &record.final_value())
}

impl Batch {
    pub fn new(variant: &Variant, size: usize) -> Self {
        let starts: Vec<Game> =
            (0..variant.symmetry_count()).map(|symmetry| Game::turned(variant, symmetry)).collect();
        let policies = Array2::zeros((size, variant.policy_size()));
        let values = Array2::zeros((size, variant.seats() + 1));
        Self { games: vec![starts[0].clone(); size], starts, exclusions: policies.clone(), policies, values }
    }

    /// Draws new samples, each under a random symmetry.
    pub fn fill(&mut self, source: &Games, lambda: f32, rng: &mut fastrand::Rng) {
        let variant = self.starts[0].variant();
        let mut considered: Vec<Action> = Vec::new();
        self.exclusions.fill(EXCLUDED);
        self.policies.fill(0.0);
        for (row, game) in self.games.iter_mut().enumerate() {
            let (record, index) = source.draw(rng);
            let (sample, symmetry) = (record.sample(index), rng.usize(..variant.symmetry_count()));
            game.clone_from(&self.starts[symmetry]);
            record
                .actions()
                .take(sample.actions_before)
                .for_each(|action| game.play_unchecked(variant.transform(action, symmetry)));

            if game.tactics(0, &mut considered) != Tactic::Open {
                game.fill_legal(&mut considered);
            }
            for (action, probability) in sample.policy() {
                let action = variant.transform(action, symmetry);
                self.policies[[row, action.index()]] = probability;
                considered.push(action);
            }
            considered.iter().for_each(|action| self.exclusions[[row, action.index()]] = 0.0);

            let (value, seats) = (value_target(record, index, lambda), variant.seats());
            (0..seats).for_each(|offset| {
                self.values[[row, offset]] = value.0[game.seat_of((game.colour() + offset) % seats)]
            });
            self.values[[row, seats]] = value.draw();
        }
    }

    pub fn games(&self) -> Vec<&Game> {
        self.games.iter().collect()
    }

    /// The mean cross-entropies of the policy and of the value.
    pub fn losses(&self, outputs: &Outputs, device: Device) -> [Tensor; 2] {
        let tensor = |array: &Array2<f32>| {
            let values = array.as_slice().expect("the array is contiguous");
            upload(Tensor::from_slice(values).view([array.nrows() as i64, -1]), device)
        };
        let cross_entropy = |logits: &Tensor, targets: &Array2<f32>| {
            logits.log_softmax(1, Kind::Float).view(-1).dot(&tensor(targets).view(-1))
                / -(targets.nrows() as f64)
        };
        [
            cross_entropy(&(&outputs.policy + tensor(&self.exclusions)), &self.policies),
            cross_entropy(&outputs.value, &self.values),
        ]
    }
}
