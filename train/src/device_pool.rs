//! The devices that serve self-play: a copy of the network on each, and the pipeline that feeds them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use moku_infer::Weights;
use moku_model::{DeviceNetwork, device_name};
use moku_runs::{Config, SelfPlay};
use moku_selfplay::{Backend, Generator, Pipeline, Sizes};
use serde::Serialize;
use tch::Device;

/// Besides the lanes, which CUDA keeps spinning while they wait, training has a thread that queues its work and one
/// that draws its batches.
const THREADS_FOR_TRAINING: usize = 2;
const BENCHMARK_SIMULATIONS: u32 = 100;

pub(crate) struct DevicePool {
    pub pipeline: Pipeline,
    pub search_threads: usize,
    networks: Vec<DeviceNetwork>,
    places: String,
}

impl DevicePool {
    /// Shares `threads` between search and the devices. On a CPU each thread's libtorch counts as a device.
    pub fn open(
        weights: &Arc<Weights>,
        devices: &[Device],
        settings: &SelfPlay,
        threads: usize,
    ) -> Result<Self> {
        let places = devices.iter().map(|&device| device_name(device)).collect::<Vec<_>>().join(", ");
        let copies = if devices == [Device::Cpu] { vec![Device::Cpu; threads] } else { devices.to_vec() };
        let networks = copies.iter().map(|&device| DeviceNetwork::new(weights, device, settings.precision));
        let networks = networks.collect::<Result<Vec<_>>>()?;
        let batch_size = match settings.batch_size {
            // Devices share a queue, so all take the size that the hungriest needs.
            0 => measure(&networks[..devices.len()], DeviceNetwork::measure_batch_size)?
                .into_iter()
                .fold(1, usize::max),
            size => size,
        };
        let lanes: Vec<_> = networks.iter().map(DeviceNetwork::lanes).collect();
        let spare = threads.saturating_sub(lanes.iter().flatten().count() + THREADS_FOR_TRAINING);
        let search_threads =
            if devices == [Device::Cpu] { threads.div_ceil(8) } else { spare.max(threads.div_ceil(2)) };
        let games = Some(settings.concurrent_games).filter(|&games| games > 0);
        let sizes = Sizes::for_self_play(&lanes, batch_size, search_threads, games);
        let pipeline = Pipeline::start(&weights.variant, lanes, sizes);
        Ok(Self { pipeline, search_threads, networks, places })
    }

    pub fn load(&self, weights: &Arc<Weights>) -> Result<()> {
        self.networks.iter().try_for_each(|network| network.load(weights))?;
        self.pipeline.forget_answers();
        Ok(())
    }

    pub fn describe(&self) -> String {
        let (Self { places, search_threads, .. }, sizes) = (self, self.pipeline.sizes());
        let (precision, batch, games) = (self.networks[0].precision_name(), sizes.batch, sizes.games());
        let fused = if self.networks[0].is_fused() { " with fused kernels" } else { "" };
        format!(
            "libtorch on {places} in {precision}{fused}, batches of {batch} from {games} games on {search_threads} search threads"
        )
    }
}

/// Measures all networks at the same time, each on a thread of its own.
fn measure<T: Send>(
    networks: &[DeviceNetwork],
    of: impl Fn(&DeviceNetwork) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(networks.len()).build()?;
    threads.broadcast(|thread| of(&networks[thread.index()])).into_iter().collect()
}

/// How much of the devices' speed self-play gets.
#[derive(Serialize)]
pub struct BatchedSpeed {
    /// The devices, their precision and the sizes.
    pub setting: String,
    /// Evaluations a second of the network alone at the same batch size, summed over the devices.
    pub bare: f64,
    /// Evaluations a second in self-play. Answers from the cache do not count.
    pub self_play: f64,
    /// The share of the time that the devices had a batch in hand.
    pub busy: f64,
    /// The share of the places in batches that held a leaf.
    pub batch_fill: f64,
    /// The share of the time that search threads waited for a device. Near 0, more cores would help.
    pub waiting: f64,
}

/// Measures self-play as `moku train` sets it up, for `duration`, between two measurements of the bare network.
pub fn batched_speed(
    weights: Weights,
    devices: &[Device],
    threads: usize,
    duration: Duration,
) -> Result<BatchedSpeed> {
    let (weights, on_cpu) = (Arc::new(weights), devices[0] == Device::Cpu);
    let config = Config::defaults(&weights.variant, on_cpu, Some(weights.architecture.family));
    let pool = DevicePool::open(&weights, devices, &config.selfplay, threads)?;
    let (pipeline, sizes) = (&pool.pipeline, pool.pipeline.sizes());
    let bare = || measure(&pool.networks, |network| network.bare_speed(sizes.batch, duration / 2));
    let before = bare()?;
    let (is_over, under_way) = (AtomicBool::new(false), AtomicUsize::new(0));
    let play = |seed| {
        let mut generator = Generator::new(&weights.variant, config.search, BENCHMARK_SIMULATIONS, seed);
        let backend = &mut Backend::device(pipeline);
        let own_games = (sizes.games() / pool.search_threads) as u64;
        let dealt = generator.play(backend, BENCHMARK_SIMULATIONS, |tally| tally.evaluations > own_games);
        under_way.fetch_add(1, Relaxed);
        dealt?;
        generator.play(backend, BENCHMARK_SIMULATIONS, |_| is_over.load(Relaxed)).map(drop)
    };
    let gauges = std::thread::scope(|scope| {
        let workers: Vec<_> =
            (0..pool.search_threads as u64).map(|seed| scope.spawn(move || play(seed))).collect();
        while under_way.load(Relaxed) < workers.len() {
            std::thread::sleep(Duration::from_millis(1));
        }
        pipeline.take_gauges();
        std::thread::sleep(duration);
        let gauges = pipeline.take_gauges();
        is_over.store(true, Relaxed);
        workers.into_iter().try_for_each(|worker| worker.join().expect("self-play does not panic"))?;
        anyhow::Ok(gauges)
    })?;
    // The requests that are still queued would slow the bare network.
    while pipeline.take_gauges().busy > Duration::ZERO {
        std::thread::sleep(Duration::from_millis(20));
    }
    Ok(BatchedSpeed {
        setting: pool.describe(),
        bare: before.iter().chain(&bare()?).sum::<f64>() / 2.0,
        self_play: gauges.leaves as f64 / gauges.elapsed.as_secs_f64(),
        busy: gauges.busy.div_duration_f64(gauges.elapsed),
        batch_fill: gauges.leaves as f64 / (gauges.batches.max(1) * sizes.batch as u64) as f64,
        waiting: gauges.waiting.div_duration_f64(gauges.elapsed).min(1.0),
    })
}
