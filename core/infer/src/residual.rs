//! The residual network in 32-bit floats, one position at a time.
//!
//! An image is a run of pixels with one pixel of zeros between rows and a row of zeros above and below, so a
//! convolution is the same nine offsets everywhere.

use std::sync::Arc;

use moku_features::InputShape;
use moku_games::Variant;
use moku_search::{Evaluator, Leaf};

use crate::linear::{Block, Linear, chances, to_blocks};
use crate::simd::{F32s, InstructionSet, Kernel, LANES, Simd};
use crate::{Family, HEAD_WIDTH, Weights};

/// Pixels computed together. Their sums fill twelve registers.
const TILE: usize = 6;
const BLOCK_LANES: usize = size_of::<Block>() / size_of::<f32>();

#[derive(Clone, Copy)]
struct Frame {
    width: usize,
    height: usize,
}

impl Frame {
    fn stride(self) -> usize {
        self.width + 1
    }

    /// The pixel of the first cell.
    fn first(self) -> usize {
        self.stride() + 1
    }

    /// Pixels from the first cell to the last, those between rows included.
    fn span(self) -> usize {
        self.height * self.stride() - 1
    }

    /// With room for a last tile that overshoots.
    fn length(self) -> usize {
        2 * self.first() + self.span() + TILE
    }

    fn cells(self) -> impl Iterator<Item = usize> {
        (0..self.height).flat_map(move |y| (0..self.width).map(move |x| self.first() + y * self.stride() + x))
    }

    fn gaps(self) -> impl Iterator<Item = usize> {
        let between_rows = (1..self.height).map(move |y| self.first() + y * self.stride() - 1);
        between_rows.chain((self.first() + self.span()..).take(TILE))
    }
}

struct Convolution {
    inputs: usize,
    /// From a pixel's upper left neighbour to each tap.
    taps: Vec<usize>,
    /// By block of outputs, then by tap, then by input.
    weights: Vec<Block>,
    biases: Vec<Block>,
}

impl Convolution {
    fn new(weights: &Weights, name: &str, frame: Frame) -> Self {
        let [weight, bias] = ["weight", "bias"].map(|part| &weights.tensors[&format!("{name}.{part}")]);
        let (outputs, inputs, side) = (weight.shape[0], weight.shape[1], weight.shape[2]);
        let offset = |tap: usize| if side == 1 { frame.first() } else { tap / 3 * frame.stride() + tap % 3 };
        let taps: Vec<usize> = (0..side * side).map(offset).collect();
        let mut blocks = Vec::new();
        for first in (0..outputs).step_by(BLOCK_LANES) {
            for (tap, input) in (0..taps.len()).flat_map(|tap| (0..inputs).map(move |input| (tap, input))) {
                blocks.extend(to_blocks(BLOCK_LANES, |i| {
                    weight.values[((first + i) * inputs + input) * taps.len() + tap]
                }));
            }
        }
        let biases = to_blocks(outputs, |output| bias.values[output]).collect();
        Self { inputs, taps, weights: blocks, biases }
    }

    /// Replaces `output` with the rectified sum of the convolution, `extra_bias`, and if `skip` its old self.
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        simd: S,
        frame: Frame,
        input: &[f32],
        extra_bias: &[Block],
        skip: bool,
        output: &mut [Block],
    ) {
        let blocks = self.biases.len();
        for (block, weights) in self.weights.chunks(self.taps.len() * self.inputs).enumerate() {
            let mut bias = self.biases[block];
            for (bias, &extra) in bias.iter_mut().zip(extra_bias.get(block).unwrap_or(&Block::default())) {
                *bias = simd.add(*bias, extra);
            }
            for start in (0..frame.span()).step_by(TILE) {
                let sums: [Block; TILE] = if S::WIDE {
                    self.tile::<S, 2>(simd, input, start, weights, 0)
                } else {
                    let [low, high] = [
                        self.tile::<S, 1>(simd, input, start, weights, 0),
                        self.tile::<S, 1>(simd, input, start, weights, 1),
                    ];
                    std::array::from_fn(|pixel| [low[pixel][0], high[pixel][0]])
                };
                for (pixel, sums) in sums.iter().enumerate() {
                    let output = &mut output[(frame.first() + start + pixel) * blocks + block];
                    for (vector, output) in output.iter_mut().enumerate() {
                        let sum = simd.add(sums[vector], bias[vector]);
                        *output = simd.max(if skip { simd.add(sum, *output) } else { sum }, F32s::ZERO);
                    }
                }
            }
        }
        frame.gaps().for_each(|pixel| output[pixel * blocks..][..blocks].fill(Block::default()));
    }

    /// `N` vectors of a block, from `first_vector`, for the pixels of one tile.
    #[inline(always)]
    fn tile<S: Simd, const N: usize>(
        &self,
        simd: S,
        input: &[f32],
        start: usize,
        weights: &[Block],
        first_vector: usize,
    ) -> [[F32s; N]; TILE] {
        let mut sums = [[F32s::ZERO; N]; TILE];
        let inputs = self.inputs;
        for (tap, &offset) in self.taps.iter().enumerate() {
            let weights = &weights[tap * inputs..][..inputs];
            let mut pixels = [&input[..inputs]; TILE];
            for (pixel, values) in pixels.iter_mut().enumerate() {
                *values = &input[(start + offset + pixel) * inputs..][..inputs];
            }
            for channel in 0..inputs {
                for (sums, values) in sums.iter_mut().zip(pixels) {
                    let value = simd.splat(values[channel]);
                    for (sum, &weight) in sums.iter_mut().zip(&weights[channel][first_vector..]) {
                        *sum = simd.multiply_add(value, weight, *sum);
                    }
                }
            }
        }
        sums
    }
}

struct Branch {
    first: Convolution,
    second: Convolution,
    pool: Option<Linear>,
}

struct ResidualBlock {
    /// Down to the branches' width and up again, in a nested block.
    bottleneck: Option<[Convolution; 2]>,
    branches: Vec<Branch>,
}

pub(crate) struct ResidualNetwork {
    variant: Variant,
    frame: Frame,
    pixels: Vec<usize>,
    stem: Convolution,
    blocks: Vec<ResidualBlock>,
    head: Linear,
    policy_hidden: Convolution,
    policy_pool: Linear,
    /// A row of weights and a bias for each action plane.
    policy: Vec<(Block, f32)>,
    buttons: Linear,
    value: Linear,
}

impl ResidualNetwork {
    pub fn new(weights: &Weights) -> Self {
        let frame = Frame { width: weights.variant.width(), height: weights.variant.height() };
        let convolution = |name: &str| Convolution::new(weights, name, frame);
        let branch = |(name, pools): (String, bool)| Branch {
            first: convolution(&format!("{name}.first")),
            second: convolution(&format!("{name}.second")),
            pool: pools.then(|| Linear::new(weights, &format!("{name}.pool"))),
        };
        let block = |index| ResidualBlock {
            bottleneck: (weights.architecture.family == Family::Nested)
                .then(|| ["down", "up"].map(|way| convolution(&format!("block{index}.{way}")))),
            branches: weights.architecture.branches(index).into_iter().map(branch).collect(),
        };
        let policy = &weights.tensors["policy.weight"].values;
        let policy =
            to_blocks(policy.len(), |index| policy[index]).zip(weights.tensors["policy.bias"].values.clone());
        Self {
            variant: weights.variant.clone(),
            frame,
            pixels: frame.cells().collect(),
            stem: convolution("stem"),
            blocks: (0..weights.architecture.blocks).map(block).collect(),
            head: Linear::new(weights, "head"),
            policy_hidden: convolution("policy_hidden"),
            policy_pool: Linear::new(weights, "policy_pool"),
            policy: policy.collect(),
            buttons: Linear::new(weights, "buttons"),
            value: Linear::new(weights, "value"),
        }
    }

    pub fn evaluator(self: &Arc<Self>, instructions: InstructionSet) -> Box<dyn Evaluator> {
        let InputShape { planes, buttons, .. } = InputShape::of(&self.variant);
        let (length, blocks) = (self.frame.length(), self.stem.biases.len());
        let branch_blocks = self.blocks[0].branches[0].first.biases.len();
        let zeros = |count| vec![Block::default(); count];
        let buffers = Buffers {
            planes: vec![0; self.pixels.len() * planes],
            input: vec![0.0; length * planes],
            trunk: zeros(length * blocks),
            narrowed: zeros(if branch_blocks < blocks { length * branch_blocks } else { 0 }),
            branch: zeros(length * branch_blocks),
            policy: zeros(length),
            pooled: zeros(2 * blocks),
            pool_bias: zeros(branch_blocks),
            buttons: zeros(buttons.div_ceil(BLOCK_LANES)),
        };
        Box::new(ResidualEvaluator { network: self.clone(), instructions, buffers })
    }

    /// The mean of each channel over the board, then its maximum.
    #[inline(always)]
    fn pool<S: Simd>(&self, simd: S, image: &[Block], pooled: &mut [Block]) {
        let (image, pooled) = (image.as_flattened(), pooled.as_flattened_mut());
        let vectors = pooled.len() / 2;
        for vector in 0..vectors {
            let (mut sum, mut maximum) = (F32s::ZERO, F32s::ZERO);
            for pixel in &self.pixels {
                let value = image[pixel * vectors + vector];
                (sum, maximum) = (simd.add(sum, value), simd.max(maximum, value));
            }
            pooled[vector] = simd.multiply(sum, simd.splat(1.0 / self.pixels.len() as f32));
            pooled[vectors + vector] = maximum;
        }
    }
}

struct Buffers {
    planes: Vec<u8>,
    input: Vec<f32>,
    trunk: Vec<Block>,
    narrowed: Vec<Block>,
    branch: Vec<Block>,
    policy: Vec<Block>,
    pooled: Vec<Block>,
    pool_bias: Vec<Block>,
    buttons: Vec<Block>,
}

struct ResidualEvaluator {
    network: Arc<ResidualNetwork>,
    instructions: InstructionSet,
    buffers: Buffers,
}

impl Evaluator for ResidualEvaluator {
    fn evaluate(&mut self, leaves: &mut [&mut Leaf]) {
        for leaf in leaves {
            self.instructions.run(Pass { network: &self.network, buffers: &mut self.buffers, leaf });
        }
    }
}

struct Pass<'a> {
    network: &'a ResidualNetwork,
    buffers: &'a mut Buffers,
    leaf: &'a mut Leaf,
}

impl Kernel for Pass<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let (network, frame) = (self.network, self.network.frame);
        let Buffers { planes, input, trunk, narrowed, branch, policy, pooled, pool_bias, buttons } =
            self.buffers;
        moku_features::write_planes(self.leaf.game(), planes);
        let count = network.stem.inputs;
        for (pixel, planes) in network.pixels.iter().zip(planes.chunks(count)) {
            input[pixel * count..].iter_mut().zip(planes).for_each(|(input, &plane)| *input = plane.into());
        }

        network.stem.apply(simd, frame, input, &[], false, trunk);
        for block in &network.blocks {
            let image = match &block.bottleneck {
                Some([down, _]) => {
                    down.apply(simd, frame, bytemuck::cast_slice(trunk), &[], false, narrowed);
                    &mut *narrowed
                }
                None => &mut *trunk,
            };
            for Branch { first, second, pool } in &block.branches {
                if let Some(pool) = pool {
                    let pooled = &mut pooled[..2 * pool_bias.len()];
                    network.pool(simd, image, pooled);
                    pool.apply(simd, pooled.as_flattened(), pool_bias, false);
                }
                let pool_bias = if pool.is_some() { &pool_bias[..] } else { &[] };
                first.apply(simd, frame, bytemuck::cast_slice(image), pool_bias, false, branch);
                second.apply(simd, frame, bytemuck::cast_slice(branch), &[], true, image);
            }
            if let Some([_, up]) = &block.bottleneck {
                up.apply(simd, frame, bytemuck::cast_slice(narrowed), &[], true, trunk);
            }
        }

        let mut hidden = [Block::default(); HEAD_WIDTH / (2 * LANES)];
        let (mut outcomes, mut policy_bias) = ([Block::default()], [Block::default()]);
        network.pool(simd, trunk, pooled);
        network.head.apply(simd, pooled.as_flattened(), &mut hidden, true);
        network.value.apply(simd, hidden.as_flattened(), &mut outcomes, false);
        network.buttons.apply(simd, hidden.as_flattened(), buttons, false);
        network.policy_pool.apply(simd, hidden.as_flattened(), &mut policy_bias, false);
        network.policy_hidden.apply(simd, frame, bytemuck::cast_slice(trunk), &policy_bias, false, policy);

        let (cells, buttons) = (network.pixels.len(), bytemuck::cast_slice::<_, f32>(buttons));
        self.leaf.answer(
            &chances(&outcomes[0], network.variant.seats()),
            #[inline(always)]
            |action| match network.policy.get(action.index() / cells) {
                Some((weights, bias)) => {
                    let [low, high] = policy[network.pixels[action.index() % cells]];
                    simd.total(simd.multiply_add(low, weights[0], simd.multiply(high, weights[1]))) + bias
                }
                None => buttons[action.index() - network.policy.len() * cells],
            },
        );
    }
}
