//! The type in which a residual network's convolutions work.

use std::time::{Duration, Instant};

use moku_infer::Precision;
use tch::{Device, Kind, Tensor};

use crate::guard;

/// What full precision is on a device. From Ampere on, cuDNN rounds the factors of a convolution to TF32's ten bits of
/// mantissa, and `tch` cannot turn that off.
pub fn full_precision_name(device: Device) -> &'static str {
    if device.is_cuda() { "fp32 (TF32 where the GPU has it)" } else { "fp32" }
}

/// Every GPU has fp16, which is the more exact. Processors are likelier to have bf16.
pub(crate) fn for_inference(precision: Precision, device: Device) -> Kind {
    match (precision, device) {
        (Precision::Full, _) | (Precision::Auto, Device::Cpu) => Kind::Float,
        (Precision::Half, Device::Cpu) => Kind::BFloat16,
        _ => Kind::Half,
    }
}

/// Gradients need bf16's range; fp16 would need a scaled loss, and a check of each step for overflow. GPUs
/// before Ampere only emulate bf16, and `tch` cannot ask a GPU what it is, so both types are timed.
pub(crate) fn for_training(precision: Precision, device: Device) -> Kind {
    let is_half = match (precision, device) {
        (Precision::Full, _) | (Precision::Auto, Device::Cpu) => false,
        (Precision::Half, _) => true,
        (Precision::Auto, _) => {
            convolution_time(Kind::BFloat16, device) < convolution_time(Kind::Float, device)
        }
    };
    if is_half { Kind::BFloat16 } else { Kind::Float }
}

/// The least of a few tries, the first of which loads the kernels.
fn convolution_time(kind: Kind, device: Device) -> Duration {
    let time = || {
        let channels_last = |size: [i64; 4]| Tensor::ones(size, (kind, device)).permute([0, 3, 1, 2]);
        let (image, weight) = (channels_last([256, 15, 15, 128]), channels_last([128, 3, 3, 128]));
        let started = Instant::now();
        let outputs = (0..8).map(|_| image.conv2d(&weight, None::<Tensor>, 1, 1, 1, 1));
        outputs.fold(0.0, |_, output| output.double_value(&[0, 0, 0, 0]));
        started.elapsed()
    };
    (0..4).map(|_| guard(time).unwrap_or(Duration::MAX)).min().unwrap_or(Duration::MAX)
}
