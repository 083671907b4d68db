//! The fully connected layers of the heads.

use moku_games::MAX_SEATS;

use crate::Weights;
use crate::simd::{F32s, LANES, Simd};

/// Vectors of output computed together.
const BLOCK: usize = 2;

pub(crate) type Block = [F32s; BLOCK];

/// Lays out `outputs` values in blocks, padded with zeros.
pub(crate) fn to_blocks(outputs: usize, value: impl Fn(usize) -> f32) -> impl Iterator<Item = Block> {
    (0..outputs).step_by(BLOCK * LANES).map(move |first| {
        let lanes: [f32; BLOCK * LANES] =
            std::array::from_fn(|i| if first + i < outputs { value(first + i) } else { 0.0 });
        bytemuck::cast(lanes)
    })
}

pub(crate) struct Linear {
    inputs: usize,
    /// By block of outputs, then by input.
    weights: Vec<Block>,
    biases: Vec<Block>,
}

impl Linear {
    pub fn new(weights: &Weights, name: &str) -> Self {
        let [weight, bias] = ["weight", "bias"].map(|part| &weights.tensors[&format!("{name}.{part}")]);
        let (outputs, inputs) = (weight.shape[0], weight.shape[1]);
        let columns: Vec<Vec<Block>> = (0..inputs)
            .map(|input| to_blocks(outputs, |output| weight.values[output * inputs + input]).collect())
            .collect();
        let biases: Vec<Block> = to_blocks(outputs, |output| bias.values[output]).collect();
        let weights =
            (0..biases.len()).flat_map(|block| columns.iter().map(move |column| column[block])).collect();
        Self { inputs, weights, biases }
    }

    /// Rounds after every operation, so that all instruction sets give the same bits.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, input: &[F32s], output: &mut [Block], rectify: bool) {
        let (pairs, _) = bytemuck::cast_slice::<_, f32>(input)[..self.inputs].as_chunks::<2>();
        for ((output, bias), weights) in
            output.iter_mut().zip(&self.biases).zip(self.weights.chunks(self.inputs))
        {
            // Even and odd inputs are summed apart, which halves the chain of dependent additions.
            let mut sums = [*bias, [F32s::ZERO; BLOCK]];
            for (values, weights) in pairs.iter().zip(weights.as_chunks::<2>().0) {
                for half in 0..2 {
                    for (sum, &weight) in sums[half].iter_mut().zip(&weights[half]) {
                        *sum = simd.add(*sum, simd.multiply(simd.splat(values[half]), weight));
                    }
                }
            }
            for (vector, output) in output.iter_mut().enumerate() {
                let sum = simd.add(sums[0][vector], sums[1][vector]);
                *output = if rectify { simd.max(sum, F32s::ZERO) } else { sum };
            }
        }
    }
}

/// The softmax of the value head's logits: one for each of `seats`, then the draw's.
#[inline(always)]
pub(crate) fn chances(logits: &Block, seats: usize) -> [f32; MAX_SEATS + 1] {
    let logits = &logits[0].0[..=seats];
    let top = logits.iter().copied().fold(f32::MIN, f32::max);
    let mut chances = [0.0; MAX_SEATS + 1];
    chances.iter_mut().zip(logits).for_each(|(chance, logit)| *chance = (logit - top).exp());
    let total: f32 = chances.iter().sum();
    chances.map(|chance| chance / total)
}
