//! The residual network. It has no normalisation layers: each block starts as the identity instead, as in
//! Fixup (Zhang et al. 2019), so training and inference compute the same thing.

use moku_games::Game;
use ndarray::{Array4, Axis};
use rayon::prelude::*;
use tch::{Device, Kind, Tensor};

use crate::parameters::{Parameters, convolution, linear};

/// The games' input planes, which cross to the device as bytes and stay channels-last.
pub(crate) fn inputs(games: &[&Game], threads: usize, device: Device) -> Tensor {
    let variant = games[0].variant();
    let mut planes =
        Array4::<u8>::zeros((games.len(), variant.height(), variant.width(), variant.input_shape().planes));
    let share = games.len().div_ceil(threads);
    planes.axis_chunks_iter_mut(Axis(0), share).into_par_iter().zip(games.par_chunks(share)).for_each(
        |(mut planes, games)| {
            for (mut planes, game) in planes.outer_iter_mut().zip(games) {
                game.write_planes(planes.as_slice_mut().expect("a new array is contiguous"));
            }
        },
    );
    let planes = Tensor::try_from(planes).expect("a new array is contiguous");
    planes.to_device(device).to_kind(Kind::Float).permute([0, 3, 1, 2])
}

fn pool(image: &Tensor) -> Tensor {
    let cells = image.permute([0, 2, 3, 1]).flatten(1, 2);
    Tensor::cat(&[cells.mean_dim(1, false, None), cells.amax(1, false)], 1)
}

/// Policy logits and value logits.
pub(crate) fn forward(parameters: &Parameters, blocks: usize, input: &Tensor) -> (Tensor, Tensor) {
    let as_bias = |values: Tensor| values.unsqueeze(2).unsqueeze(3);
    let mut trunk = convolution(parameters, "stem", input).relu_();
    for block in 0..blocks {
        let mut branch = convolution(parameters, &format!("block{block}.first"), &trunk);
        if block % 2 == 1 {
            branch += as_bias(linear(parameters, &format!("block{block}.pool"), &pool(&trunk)));
        }
        trunk = (convolution(parameters, &format!("block{block}.second"), &branch.relu_()) + trunk).relu_();
    }
    let hidden = linear(parameters, "head", &pool(&trunk)).relu_();
    let cells = convolution(parameters, "policy_hidden", &trunk)
        + as_bias(linear(parameters, "policy_pool", &hidden));
    let cells =
        linear(parameters, "policy", &cells.relu().permute([0, 2, 3, 1])).permute([0, 3, 1, 2]).flatten(1, 3);
    (Tensor::cat(&[cells, linear(parameters, "buttons", &hidden)], 1), linear(parameters, "value", &hidden))
}
