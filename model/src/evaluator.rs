use moku_games::Game;
use moku_infer::Weights;
use moku_search::{Evaluator, Leaf};
use tch::{Device, Kind};

use crate::Model;
use crate::parameters::to_array;

/// Evaluates whole batches of leaves in libtorch, on any device.
pub struct TorchEvaluator {
    model: Model,
    batch_size: usize,
}

impl TorchEvaluator {
    /// An evaluator that asks for `batch_size` leaves at once.
    pub fn new(weights: &Weights, device: Device, batch_size: usize) -> Self {
        let mut model = Model::from_weights(weights, device);
        model.use_autograd_only();
        Self { model, batch_size }
    }
}

impl Evaluator for TorchEvaluator {
    fn batch_size(&self) -> usize {
        self.batch_size
    }

    fn evaluate(&mut self, leaves: &mut [&mut Leaf]) {
        if leaves.is_empty() {
            return;
        }
        let games: Vec<&Game> = leaves.iter().map(|leaf| leaf.game()).collect();
        let outputs = tch::no_grad(|| self.model.forward(&games));
        let [policy, chances] = [&outputs.policy, &outputs.value.softmax(1, Kind::Float)].map(to_array);
        let answers = policy.values.chunks(policy.shape[1]).zip(chances.values.chunks(chances.shape[1]));
        for (leaf, (logits, chances)) in leaves.iter_mut().zip(answers) {
            leaf.answer(chances, |action| logits[action.index()]);
        }
    }
}
