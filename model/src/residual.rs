//! The residual network. It has no normalisation layers: each block starts as the identity instead, as in
//! Fixup (Zhang et al. 2019), so training and inference compute the same thing.

use moku_features::InputShape;
use moku_games::Game;
use moku_infer::{Architecture, Family};
use ndarray::{Array4, Axis};
use rayon::prelude::*;
use tch::{Device, Kind, Tensor};

use crate::device::upload;
use crate::parameters::{Parameters, layer, linear};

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

/// A network, and how its convolutions are computed.
#[derive(Clone, Copy)]
pub(crate) struct Residual<'a> {
    pub parameters: &'a Parameters,
    pub architecture: Architecture,
    /// Whether cuDNN adds and rectifies within a convolution, which saves three passes over memory. Those kernels
    /// have no gradient, and may turn the NaN of an overflow into 0.
    pub is_fused: bool,
}

impl Residual<'_> {
    /// A convolution plus `added`, which may be the same for all cells, rectified.
    fn convolve(self, name: &str, image: &Tensor, added: Option<&Tensor>) -> Tensor {
        // Autograd passes through the cast, so 32-bit parameters get 32-bit gradients from a 16-bit convolution.
        let [weight, bias] = layer(self.parameters, name).map(|tensor| tensor.to_kind(image.kind()));
        let (ones, padding) = ([1; 2], [weight.size()[2] / 2; 2]);
        match added {
            None if self.is_fused => {
                image.cudnn_convolution_relu(&weight, Some(bias), ones, padding, ones, 1)
            }
            Some(added) if self.is_fused => {
                let added = added.expand([-1, -1, image.size()[2], image.size()[3]], false);
                image.cudnn_convolution_add_relu(&weight, &added, 1.0, Some(bias), ones, padding, ones, 1)
            }
            _ => {
                let mut sum = image.conv2d(&weight, Some(bias), ones, padding, ones, 1);
                added.into_iter().for_each(|added| sum += added);
                sum.relu_()
            }
        }
    }

    fn through_branch(self, image: Tensor, (name, pools): (String, bool)) -> Tensor {
        let pooled = || as_bias(linear(self.parameters, &format!("{name}.pool"), &pool(&image)), &image);
        let branch = self.convolve(&format!("{name}.first"), &image, pools.then(pooled).as_ref());
        self.convolve(&format!("{name}.second"), &branch, Some(&image))
    }

    /// Policy logits and value logits. `planes` are laid out as [`inputs`] gives them, so every image is channels-last.
    /// The convolutions work in the type of `planes`, and the small layers after them in 32-bit floats.
    pub fn forward(self, planes: &Tensor) -> (Tensor, Tensor) {
        let Self { parameters, architecture, .. } = self;
        let mut trunk = self.convolve("stem", &planes.permute([0, 3, 1, 2]), None);
        for block in 0..architecture.blocks {
            let through_branches = |image| {
                let branches = architecture.branches(block).into_iter();
                branches.fold(image, |image, branch| self.through_branch(image, branch))
            };
            trunk = if architecture.family == Family::Nested {
                let narrowed = self.convolve(&format!("block{block}.down"), &trunk, None);
                self.convolve(&format!("block{block}.up"), &through_branches(narrowed), Some(&trunk))
            } else {
                through_branches(trunk)
            };
        }
        let hidden = linear(parameters, "head", &pool(&trunk)).relu_();
        let pooled = as_bias(linear(parameters, "policy_pool", &hidden), &trunk);
        let cells = self.convolve("policy_hidden", &trunk, Some(&pooled));
        let cells = cells.permute([0, 2, 3, 1]).to_kind(Kind::Float);
        let cells = linear(parameters, "policy", &cells).permute([0, 3, 1, 2]).flatten(1, 3);
        (
            Tensor::cat(&[cells, linear(parameters, "buttons", &hidden)], 1),
            linear(parameters, "value", &hidden),
        )
    }
}
