//! Inference of a residual network on a device, from rows of bytes to rows of probabilities.
//!
//! `tch` has neither streams nor events, so all work on a GPU runs in the order in which it was queued, and the only
//! way to wait is to copy a result back. A lane therefore queues its whole batch under the network's lock, and waits
//! outside it, while the other lane queues the next batch behind.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use moku_base::note;
use moku_features::InputShape;
use moku_infer::{Accelerator, Family, RowShape, Weights};
use tch::{Device, Kind, Tensor};

use crate::device::{device_name, pinned, upload};
use crate::fault::{guard, halving, is_out_of_memory};
use crate::residual::Residual;
use crate::{Parameters, Precision, from_array, full_precision_name};

/// The logit of an action that the search does not consider.
const EXCLUDED: f64 = -1e4;
/// The time for which each size of batch is measured.
const TRIAL: Duration = Duration::from_millis(120);
/// The smallest batch with this share of the best speed is taken, since a larger one means more games at once, each
/// of which takes longer.
const ENOUGH_OF_BEST: f64 = 0.93;
const LONGEST_BATCH: Duration = Duration::from_millis(60);
/// Fused kernels would hide an overflow, so they are for networks that bear inputs this many times too large.
const HEADROOM: f64 = 16.0;
const PROBED_POSITIONS: usize = 32;

/// Weights on the device.
struct Resident {
    weights: Arc<Weights>,
    kind: Kind,
    parameters: Parameters,
    is_fused: bool,
    /// The eight masks of a byte, as a column.
    bits: Tensor,
}

impl Resident {
    fn new(weights: Arc<Weights>, kind: Kind, device: Device) -> Self {
        let place = |name: &str, array| {
            let layer = name.rsplit_once('.').map_or(name, |(layer, _)| layer);
            let is_convolution = weights.tensors[&format!("{layer}.weight")].shape.len() == 4;
            let tensor = upload(from_array(array, Device::Cpu), device);
            match tensor.dim() {
                4 => tensor.to_kind(kind).permute([0, 2, 3, 1]).contiguous().permute([0, 3, 1, 2]),
                _ if is_convolution => tensor.to_kind(kind),
                _ => tensor,
            }
        };
        let parameters =
            weights.tensors.iter().map(|(name, array)| (name.clone(), place(name, array))).collect();
        let bits = upload(Tensor::from_slice(&[1_u8, 2, 4, 8, 16, 32, 64, 128]).view([8, 1]), device);
        let plain = Self { weights, kind, parameters, is_fused: false, bits };
        Self { is_fused: device.is_cuda() && plain.has_headroom(), ..plain }
    }

    fn forward(&self, planes: &Tensor) -> (Tensor, Tensor) {
        let (parameters, architecture) = (&self.parameters, self.weights.architecture);
        Residual { parameters, architecture, is_fused: self.is_fused }.forward(planes)
    }

    /// Sparse ones, as in real positions. With zeros alone a GPU draws less power, and runs faster.
    fn random_planes(&self, positions: usize) -> Tensor {
        let [height, width, count] = self.board();
        let planes =
            Tensor::rand([positions as i64, height, width, count], (Kind::Float, self.bits.device()));
        planes.lt(0.15).to_kind(self.kind)
    }

    fn has_headroom(&self) -> bool {
        let (policy, value) = self.forward(&(self.random_planes(PROBED_POSITIONS) * HEADROOM));
        (policy.sum(None) + value.sum(None)).double_value(&[]).is_finite()
    }

    fn board(&self) -> [i64; 3] {
        let variant = &self.weights.variant;
        [variant.height(), variant.width(), InputShape::of(variant).planes].map(|size| size as i64)
    }

    /// Output rows for input rows, both on the device.
    fn answer(&self, mut rows: Tensor, shape: RowShape) -> Tensor {
        if shape.is_packed {
            rows = rows.unsqueeze(1).bitwise_and_tensor(&self.bits).ne(0).flatten(1, 2);
        }
        let [height, width, count] = self.board();
        let planes =
            rows.narrow(1, 0, shape.planes as i64).to_kind(self.kind).reshape([-1, height, width, count]);
        let is_excluded = rows.narrow(1, shape.planes as i64, shape.actions as i64).logical_not();
        let (policy, value) = self.forward(&planes);
        let policy = policy.masked_fill(&is_excluded, EXCLUDED).log_softmax(1, Kind::Float);
        Tensor::cat(&[policy, value.softmax(1, Kind::Float)], 1)
    }
}

/// A residual or nested network on one device. Clones share it.
#[derive(Clone)]
pub struct DeviceNetwork {
    device: Device,
    shape: RowShape,
    resident: Arc<Mutex<Resident>>,
}

impl DeviceNetwork {
    /// Copies `weights` to the device.
    pub fn new(weights: &Arc<Weights>, device: Device, precision: Precision) -> Result<Self> {
        ensure!(weights.architecture.family != Family::Pattern, "a pattern network plays only on the CPU");
        let resident = guard(|| {
            Resident::new(weights.clone(), crate::precision::for_inference(precision, device), device)
        })?;
        Ok(Self { device, shape: RowShape::of(&weights.variant), resident: Arc::new(Mutex::new(resident)) })
    }

    /// Evaluation changes nothing, so an error under the lock leaves the weights whole.
    fn resident(&self) -> MutexGuard<'_, Resident> {
        self.resident.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Replaces the weights between two batches. The lanes go on while they are copied.
    pub fn load(&self, weights: &Arc<Weights>) -> Result<()> {
        let kind = self.resident().kind;
        let resident = guard(|| Resident::new(weights.clone(), kind, self.device))?;
        *self.resident() = resident;
        Ok(())
    }

    /// Whether it runs on cuDNN's fused kernels.
    pub fn is_fused(&self) -> bool {
        self.resident().is_fused
    }

    /// `fp16`, `bf16`, or the name of full precision.
    pub fn precision_name(&self) -> &'static str {
        match self.resident().kind {
            Kind::Half => "fp16",
            Kind::BFloat16 => "bf16",
            _ => full_precision_name(self.device),
        }
    }

    /// Ways for threads to have batches evaluated. On a GPU one queues a batch while the other waits for its own.
    pub fn lanes(&self) -> Vec<Box<dyn Accelerator>> {
        (0..if self.device.is_cuda() { 2 } else { 1 }).map(|_| Box::new(Lane::new(self)) as _).collect()
    }

    /// Positions a second of the network alone: its input is on the device already, and its output stays there.
    pub fn bare_speed(&self, batch_size: usize, duration: Duration) -> Result<f64> {
        let resident = self.resident();
        guard(|| {
            let planes = resident.random_planes(batch_size);
            let run = |passes: u32| {
                let started = Instant::now();
                let pass = || resident.forward(&planes).1;
                (1..passes).for_each(|_| drop(pass()));
                pass().double_value(&[0, 0]);
                started.elapsed()
            };
            // The first pass plans the convolutions.
            let passes =
                [run(1), run(1)].map(|time| duration.div_duration_f64(time).clamp(2.0, 1e5) as u32)[1];
            f64::from(passes) * batch_size as f64 / run(passes).as_secs_f64()
        })
    }

    /// Times batches of growing size, and returns the one to use.
    pub fn measure_batch_size(&self) -> Result<usize> {
        let (least, most) = if self.device == Device::Cpu { (16, 64) } else { (32, 1024) };
        let mut speeds: Vec<(usize, f64)> = Vec::new();
        for size in std::iter::successors(Some(least), |size| Some(2 * size)).take_while(|&size| size <= most)
        {
            match self.bare_speed(size, TRIAL) {
                Ok(speed) => speeds.push((size, speed)),
                Err(error) if is_out_of_memory(&error) => break,
                Err(error) => return Err(error),
            }
            if speeds.last().is_some_and(|&(size, speed)| size as f64 / speed > LONGEST_BATCH.as_secs_f64()) {
                break;
            }
        }
        let best = speeds.iter().map(|&(_, speed)| speed).fold(0.0, f64::max);
        Ok(speeds.iter().find(|&&(_, speed)| speed >= ENOUGH_OF_BEST * best).map_or(least, |&(size, _)| size))
    }

    /// For weights that overflow in `kind`.
    fn widen(&self, kind: Kind) -> Result<()> {
        ensure!(
            kind != Kind::Float,
            "the network's outputs became NaN; lower training.learning_rate with --config and run again"
        );
        let mut resident = self.resident();
        if resident.kind != Kind::Float {
            note!(
                "warning: the network overflows 16 bits on {}, and goes on in 32",
                device_name(self.device)
            );
            *resident = guard(|| Resident::new(resident.weights.clone(), Kind::Float, self.device))?;
        }
        Ok(())
    }
}

struct Lane {
    network: DeviceNetwork,
    /// Larger batches have run out of memory, and are taken in parts.
    most_rows: usize,
    /// Pinned memory for the outputs.
    landing: Tensor,
}

/// One of two sizes in each doubling, since a device stops to plan its convolutions at every size that it has not seen.
fn padded_size(rows: usize) -> usize {
    rows.next_multiple_of((rows.next_power_of_two() / 4).max(1))
}

impl Lane {
    fn new(network: &DeviceNetwork) -> Self {
        Self {
            network: network.clone(),
            most_rows: usize::MAX,
            landing: Tensor::zeros([0], tch::kind::FLOAT_CPU),
        }
    }

    /// Returns the type in which the rows were computed.
    fn pass(&mut self, inputs: &[u8], outputs: &mut [f32]) -> Kind {
        let DeviceNetwork { device, shape, .. } = self.network;
        if self.landing.numel() < outputs.len() {
            self.landing = pinned(Tensor::zeros([outputs.len() as i64], (Kind::Float, Device::Cpu)), device);
        }
        let count = inputs.len() / shape.input();
        let rows = Tensor::from_slice(inputs).view([-1, shape.input() as i64]);
        let rows = upload(rows.constant_pad_nd([0, 0, 0, (padded_size(count) - count) as i64]), device);
        let mut landing = self.landing.narrow(0, 0, outputs.len() as i64);
        let resident = self.network.resident();
        let (answers, kind) =
            (resident.answer(rows, shape).narrow(0, 0, count as i64).view([-1]), resident.kind);
        drop(resident);
        landing.copy_(&answers);
        landing.copy_data(outputs, outputs.len());
        kind
    }
}

impl Accelerator for Lane {
    fn evaluate(&mut self, mut inputs: &[u8], mut outputs: &mut [f32]) -> Result<()> {
        let (shape, task) =
            (self.network.shape, format!("inference on {}", device_name(self.network.device)));
        while !inputs.is_empty() {
            let wanted = (inputs.len() / shape.input()).min(self.most_rows);
            let mut rows = wanted;
            let kind = halving(&mut rows, &task, |rows| {
                self.pass(&inputs[..rows * shape.input()], &mut outputs[..rows * shape.output()])
            })?;
            if rows < wanted {
                self.most_rows = rows;
            }
            if outputs[..rows * shape.output()].iter().fold(true, |all, value| all & value.is_finite()) {
                (inputs, outputs) = (&inputs[rows * shape.input()..], &mut outputs[rows * shape.output()..]);
            } else {
                self.network.widen(kind)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use moku_infer::Architecture;

    use super::*;

    /// A lane in `kind` on the CPU, and rows for it. The stem's weights are multiplied by `gain`.
    fn set_up(kind: Kind, gain: f32) -> (Lane, Vec<u8>, Vec<f32>) {
        let architecture = Architecture { family: Family::Residual, channels: 32, blocks: 2 };
        let mut weights = Weights::random(&"connect-four".parse().unwrap(), architecture, 1).unwrap();
        weights.tensors.get_mut("stem.weight").unwrap().values.iter_mut().for_each(|value| *value *= gain);
        let network = DeviceNetwork::new(&Arc::new(weights), Device::Cpu, Precision::Full).unwrap();
        let resident = Resident::new(network.resident().weights.clone(), kind, Device::Cpu);
        *network.resident() = resident;
        let (shape, mut rng) = (network.shape, fastrand::Rng::with_seed(1));
        let lane = Lane::new(&network);
        (lane, (0..7 * shape.input()).map(|_| rng.u8(..)).collect(), vec![0.0; 7 * shape.output()])
    }

    fn answers(kind: Kind, gain: f32, most_rows: usize) -> (Vec<f32>, &'static str) {
        let (mut lane, inputs, mut outputs) = set_up(kind, gain);
        lane.most_rows = most_rows;
        lane.evaluate(&inputs, &mut outputs).unwrap();
        (outputs, lane.network.precision_name())
    }

    #[test]
    fn parts_and_fp16_give_the_answers_of_a_whole_batch() {
        let (whole, _) = answers(Kind::Float, 1.0, 7);
        for (kind, most_rows, tolerance) in
            [(Kind::Float, 1, 1e-4), (Kind::Float, 3, 1e-4), (Kind::Half, 7, 1e-2)]
        {
            let (other, _) = answers(kind, 1.0, most_rows);
            assert!(whole.iter().zip(other).all(|(a, b)| (a - b).abs() < tolerance), "{kind:?}");
        }
    }

    #[test]
    fn a_network_that_is_near_an_overflow_has_no_headroom() {
        let has_headroom = |kind, gain| set_up(kind, gain).0.network.resident().has_headroom();
        assert!(has_headroom(Kind::Half, 1.0) && has_headroom(Kind::Float, 1e6));
        assert!(answers(Kind::Half, 5e3, 7).1 == "fp16" && !has_headroom(Kind::Half, 5e3));
    }

    #[test]
    fn padding_leaves_few_sizes() {
        let sizes: std::collections::BTreeSet<_> = (129..=512).map(padded_size).collect();
        assert_eq!(sizes, [192, 256, 384, 512].into());
    }

    #[test]
    fn an_overflow_widens_the_network_and_nan_is_an_error() {
        assert_eq!(answers(Kind::Half, 1.0, 7).1, "fp16");
        assert_eq!(answers(Kind::Half, 1e6, 7), answers(Kind::Float, 1e6, 7));
        let (mut lane, inputs, mut outputs) = set_up(Kind::Half, f32::NAN);
        assert!(lane.evaluate(&inputs, &mut outputs).unwrap_err().to_string().contains("NaN"));
    }
}
