//! The devices on which networks play outside self-play.

use std::sync::Arc;

use anyhow::Result;
use moku_games::Variant;
use moku_infer::{Devices, Family, Hardware, Weights};
use tch::Device;

use crate::Precision;
use crate::batched::DeviceNetwork;
use crate::device::{limit_threads, select_devices};

/// Takes residual networks. A pattern network plays natively everywhere.
pub struct Libtorch {
    /// With none, it takes no network.
    pub devices: Vec<Device>,
    /// Of the convolutions.
    pub precision: Precision,
}

impl Libtorch {
    /// The GPUs of [`select_devices`], or for `libtorch` the CPU in a GPU's role.
    pub fn select(names: &str) -> Result<Self> {
        limit_threads(1);
        let devices = match names.trim().eq_ignore_ascii_case("libtorch") {
            true => vec![Device::Cpu],
            false => select_devices(names)?.into_iter().filter(|&device| device != Device::Cpu).collect(),
        };
        Ok(Self { devices, precision: Precision::Auto })
    }
}

impl Hardware for Libtorch {
    fn load(&self, weights: &Weights, variant: &Variant) -> Result<Option<Devices>> {
        if self.devices.is_empty() || weights.architecture.family == Family::Pattern {
            return Ok(None);
        }
        let weights = Arc::new(weights.adapted_to(variant)?);
        let lanes = |&device| Ok(DeviceNetwork::new(&weights, device, self.precision)?.lanes());
        self.devices.iter().map(lanes).collect::<Result<_>>().map(Some)
    }
}
