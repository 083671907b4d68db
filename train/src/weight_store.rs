//! The newest network, as the workers play it: natively, or on the device pool.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_infer::{Network, Weights};
use moku_model::Model;
use moku_runs::Run;
use tch::Device;

use crate::device_pool::DevicePool;
use crate::job::Stages;
use crate::placement::{Placement, plays_natively};

/// New weights are due when the steps have grown by this part, or by this many. The weights that play are an average
/// that reaches back three times as far.
const PUBLISHING_GAP: (u64, u64) = (100, 500);
/// Copying weights to devices takes no more than one part in this many of the trainer's time, and is followed by this
/// wait at least.
const DEVICE_GAP: (u32, Duration) = (30, Duration::from_secs(2));

pub(crate) struct Snapshot {
    pub steps: u64,
    /// For each of the run's games, or `None` if the weights are on the devices.
    pub native: Option<Vec<Network>>,
    kept_until: Instant,
}

pub(crate) struct WeightStore<'a> {
    run: &'a Run,
    device: Device,
    /// For each of the run's games, or none if self-play is native.
    pub pools: Vec<DevicePool>,
    latest: Mutex<Arc<Snapshot>>,
}

pub(crate) fn untrained_weights(run: &Run) -> Result<Weights> {
    let model = Model::untrained(&run.games(), run.config.network, Device::Cpu, run.seed)?;
    Ok(model.to_weights(model.parameters(), 0))
}

fn native(weights: &Weights, run: &Run, device: Device) -> Result<Option<Vec<Network>>> {
    let networks = || weights.games().iter().map(|game| Network::new(weights, game)).collect();
    plays_natively(weights.architecture, run, device).then(networks).transpose()
}

impl<'a> WeightStore<'a> {
    pub fn open(run: &'a Run, placement: &Placement, weights: Weights) -> Result<Self> {
        let (device, steps) = (placement.devices[0], weights.steps);
        let native = native(&weights, run, device)?;
        let on_devices = match native {
            _ if !placement.stages.include(Stages::SelfPlay) => None,
            None => Some(weights),
            // A pattern network plays on until the residual one that replaces it has caught up.
            Some(_) if !placement.is_native && !placement.is_taught => Some(untrained_weights(run)?),
            Some(_) => None,
        };
        let (threads, mut pools) =
            (placement.threads.saturating_sub(placement.student_threads).max(1), Vec::new());
        let mut settings = run.config.selfplay.clone();
        for (weights, game) in on_devices.iter().cycle().zip(run.games()) {
            let pool = DevicePool::open(
                &Arc::new(weights.adapted_to(&game)?),
                placement.devices,
                &settings,
                threads,
            )?;
            // Measuring takes a second, and the games share a network.
            settings.batch_size = pool.pipeline.sizes().batch;
            pools.push(pool);
        }
        let latest = Mutex::new(Arc::new(Snapshot { steps, native, kept_until: Instant::now() }));
        Ok(Self { run, device, pools, latest })
    }

    pub fn latest(&self) -> Arc<Snapshot> {
        self.latest.lock().expect("the lock is held only to copy").clone()
    }

    /// Whether a trainer that has taken so many steps should publish its weights.
    pub fn is_due(&self, steps: u64) -> bool {
        let latest = self.latest();
        steps >= latest.steps + (steps / PUBLISHING_GAP.0).min(PUBLISHING_GAP.1)
            && Instant::now() >= latest.kept_until
    }

    /// Hands new weights to the workers, whose games go on.
    pub fn publish(&self, weights: Weights) -> Result<()> {
        let native = native(&weights, self.run, self.device)?;
        let mut snapshot = Snapshot { steps: weights.steps, native, kept_until: Instant::now() };
        if !self.pools.is_empty() && snapshot.native.is_none() {
            for (pool, game) in self.pools.iter().zip(weights.games()) {
                pool.load(&Arc::new(weights.adapted_to(&game)?))?;
            }
            snapshot.kept_until += (snapshot.kept_until.elapsed() * DEVICE_GAP.0).max(DEVICE_GAP.1);
        }
        *self.latest.lock().expect("the lock is held only to copy") = Arc::new(snapshot);
        Ok(())
    }
}
