//! The residual network. It has no normalisation layers: each block starts as the identity instead, as in
//! Fixup (Zhang et al. 2019), so training and inference compute the same thing.

use moku_features::InputShape;
use moku_games::Game;
use moku_infer::{Architecture, Family};
use ndarray::{Array4, Axis};
use rayon::prelude::*;
use tch::{Device, Kind, Tensor};

use crate::device::upload;
use crate::parameters::{Parameters, convolution, linear};

/// The games' input planes on the device, as bytes: positions x rows x columns x planes.
pub(crate) fn inputs(games: &[&Game], threads: usize, device: Device) -> Tensor {
    let variant = games[0].variant();
    let mut planes =
        Array4::<u8>::zeros((games.len(), variant.height(), variant.width(), InputShape::of(variant).planes));
    let share = games.len().div_ceil(threads);
    planes.axis_chunks_iter_mut(Axis(0), share).into_par_iter().zip(games.par_chunks(share)).for_each(
        |(mut planes, games)| {
            for (mut planes, game) in planes.outer_iter_mut().zip(games) {
                moku_features::write_planes(game, planes.as_slice_mut().expect("a new array is contiguous"));
            }
        },
    );
    let planes = Tensor::try_from(planes).expect("a new array is contiguous");
    upload(planes, device)
}

fn pool(image: &Tensor) -> Tensor {
    let cells = image.permute([0, 2, 3, 1]).flatten(1, 2);
    Tensor::cat(&[cells.mean_dim(1, false, None), cells.amax(1, false)], 1).to_kind(Kind::Float)
}

fn as_bias(values: Tensor, image: &Tensor) -> Tensor {
    values.to_kind(image.kind()).unsqueeze(2).unsqueeze(3)
}

fn through_branch(parameters: &Parameters, image: Tensor, (name, pools): (String, bool)) -> Tensor {
    let mut branch = convolution(parameters, &format!("{name}.first"), &image);
    if pools {
        branch += as_bias(linear(parameters, &format!("{name}.pool"), &pool(&image)), &image);
    }
    (convolution(parameters, &format!("{name}.second"), &branch.relu_()) + image).relu_()
}

/// Policy logits and value logits. `planes` are laid out as [`inputs`] gives them, so every image is channels-last.
/// The convolutions work in the type of `planes`, and the small layers after them in 32-bit floats.
pub(crate) fn forward(
    parameters: &Parameters,
    architecture: Architecture,
    planes: &Tensor,
) -> (Tensor, Tensor) {
    let mut trunk = convolution(parameters, "stem", &planes.permute([0, 3, 1, 2])).relu_();
    for block in 0..architecture.blocks {
        let through_branches = |image| {
            let branches = architecture.branches(block).into_iter();
            branches.fold(image, |image, branch| through_branch(parameters, image, branch))
        };
        trunk = if architecture.family == Family::Nested {
            let narrowed = convolution(parameters, &format!("block{block}.down"), &trunk).relu_();
            (convolution(parameters, &format!("block{block}.up"), &through_branches(narrowed)) + trunk)
                .relu_()
        } else {
            through_branches(trunk)
        };
    }
    let hidden = linear(parameters, "head", &pool(&trunk)).relu_();
    let cells = convolution(parameters, "policy_hidden", &trunk)
        + as_bias(linear(parameters, "policy_pool", &hidden), &trunk);
    let cells = cells.relu().permute([0, 2, 3, 1]).to_kind(Kind::Float);
    let cells = linear(parameters, "policy", &cells).permute([0, 3, 1, 2]).flatten(1, 3);
    (Tensor::cat(&[cells, linear(parameters, "buttons", &hidden)], 1), linear(parameters, "value", &hidden))
}
