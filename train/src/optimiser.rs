//! AdamW with an average of the weights. The one in `tch` can neither save its state nor update some rows alone.

use moku_model::{Gradient, Model, Parameters};
use tch::Tensor;

const MOMENTUM: f64 = 0.9;
const SQUARE_MOMENTUM: f64 = 0.99;
const EPSILON: f64 = 1e-8;
/// The average takes in the weights once in this many steps...
const AVERAGING_INTERVAL: u64 = 8;
/// ...and reaches back over this share of the steps so far, up to the most.
const AVERAGING_SPAN: (f64, f64) = (0.03, 4000.0);

pub(crate) struct Optimiser {
    pub steps: u64,
    pub means: Parameters,
    pub squares: Parameters,
    /// The averaged weights, which are the ones that play.
    pub average: Parameters,
}

impl Optimiser {
    pub fn new(model: &Model) -> Self {
        let like = |make: fn(&Tensor) -> Tensor| {
            model.parameters().iter().map(|(name, tensor)| (name.clone(), make(&tensor.detach()))).collect()
        };
        Self {
            steps: 0,
            means: like(Tensor::zeros_like),
            squares: like(Tensor::zeros_like),
            average: like(Tensor::copy),
        }
    }

    /// `gradients` are in the order of the model's parameters. Rows without a gradient keep their weights and
    /// their moments, so a step costs only what its batch touched.
    pub fn step(&mut self, model: &mut Model, gradients: &[Gradient], rate: f64, decay: f64) {
        let _guard = tch::no_grad_guard();
        self.steps += 1;
        let correction = |momentum: f64| 1.0 - momentum.powf(self.steps as f64);
        let step_size = rate * correction(SQUARE_MOMENTUM).sqrt() / correction(MOMENTUM);
        let moments = self.means.values_mut().zip(self.squares.values_mut());
        for (((name, weights), (means, squares)), gradient) in
            model.parameters_mut().zip(moments).zip(gradients)
        {
            assert_eq!(*name, gradient.name);
            let update = |[weights, means, squares]: [&mut Tensor; 3]| {
                let _ = means.lerp_(&gradient.values, 1.0 - MOMENTUM);
                let mut scratch = &gradient.values * &gradient.values;
                let _ = squares.lerp_(&scratch, 1.0 - SQUARE_MOMENTUM);
                let _ = squares.sqrt_out(&scratch);
                scratch += EPSILON;
                scratch *= -1.0 / step_size;
                *weights *= 1.0 - rate * decay;
                let _ = weights.addcdiv_(means, &scratch);
            };
            let state = [&mut *weights, means, squares];
            match &gradient.rows {
                None => update(state),
                Some(rows) => {
                    let mut parts = state.each_ref().map(|tensor| tensor.index_select(0, rows));
                    update(parts.each_mut());
                    state
                        .into_iter()
                        .zip(&parts)
                        .for_each(|(tensor, part)| drop(tensor.index_copy_(0, rows, part)));
                }
            }
            if let Some(limit) = Model::limit_of(name) {
                let _ = weights.clamp_(-limit, limit);
            }
        }
        if self.steps.is_multiple_of(AVERAGING_INTERVAL) {
            let span = (AVERAGING_SPAN.0 * self.steps as f64).min(AVERAGING_SPAN.1);
            let share = (AVERAGING_INTERVAL as f64 / span).min(1.0);
            for (average, weights) in self.average.values_mut().zip(model.parameters().values()) {
                let _ = average.lerp_(weights, share);
            }
        }
    }
}
