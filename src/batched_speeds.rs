//! The measurements behind `moku bench --batched`: the path that feeds a GPU, without one.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_arena::{Player, duel};
use moku_base::format_count;
use moku_engine::Budget;
use moku_games::Variant;
use moku_infer::{Architecture, Family, Weights};
use moku_search::{OpeningSampler, SearchParams};
use moku_selfplay::{Backend, Gauges, Generator, Pipeline, SimulatedDevice, Sizes};
use moku_train::{BatchedSpeed, batched_speed, processor_time};
use serde::Serialize;

const SIMULATIONS: u32 = 100;
const BATCH_SIZE: usize = 256;
/// The simulated device's time for a batch and for a position. One core can supply it.
const SIMULATED_COST: (Duration, Duration) = (Duration::from_millis(1), Duration::from_micros(10));
const NETWORK: Architecture = Architecture { family: Family::Residual, channels: 32, blocks: 4 };
const MATCH_NETWORK: Architecture = Architecture { family: Family::Residual, channels: 96, blocks: 6 };
const MATCH_GAMES: usize = 100;
const MATCH_SIMULATIONS: u32 = 32;

#[derive(Serialize)]
pub struct Report {
    game: String,
    /// With a free evaluator, for each second of processor time in all threads.
    host_leaves_per_second: f64,
    simulated: Simulated,
    simulated_match: Simulated,
    libtorch: BatchedSpeed,
}

#[derive(Serialize)]
struct Simulated {
    per_second: f64,
    busy: f64,
    batch_fill: f64,
}

/// Plays on one thread, and returns the gauges, the device's own count of its busy time, and the processor time.
fn play(
    variant: &Variant,
    cost: (Duration, Duration),
    duration: Duration,
) -> Result<(Gauges, Duration, Duration)> {
    let device = SimulatedDevice::new(variant, cost.0, cost.1);
    let sizes = Sizes::for_self_play(&device.lanes(), BATCH_SIZE, 1, None);
    let pipeline = Pipeline::start(variant, device.lanes(), sizes);
    let mut generator = Generator::new(variant, SearchParams::default(), SIMULATIONS, 0);
    let mut backend = Backend::device(&pipeline);
    let mut play_for = |duration| {
        let (started, busy, processor) = (Instant::now(), device.busy(), processor_time());
        pipeline.take_gauges();
        generator.play(&mut backend, SIMULATIONS, |tally| {
            tally.evaluations > 4096 && started.elapsed() > duration
        })?;
        Ok((pipeline.take_gauges(), device.busy() - busy, processor_time() - processor))
    };
    play_for(duration / 2).and_then(|_| play_for(duration))
}

/// A whole match of two networks that share the simulated device, on one thread.
fn play_match(variant: &Variant) -> Result<Simulated> {
    let device = SimulatedDevice::new(variant, SIMULATED_COST.0, SIMULATED_COST.1);
    let player = |seed| {
        let player = Player::of_weights(&Weights::random(variant, MATCH_NETWORK, seed)?, variant, &device)?;
        anyhow::Ok(player.at(Some(Budget::Simulations(MATCH_SIMULATIONS))))
    };
    let (players, mut sampler) = ([player(1)?, player(2)?], OpeningSampler::new(variant, 0));
    let (openings, started) =
        ((MATCH_GAMES / 2, std::iter::repeat_with(|| sampler.random())), Instant::now());
    duel(variant, (players.each_ref(), 1), openings, 0, &|| false)?;
    let (elapsed, gauges) =
        (started.elapsed(), players.iter().filter_map(|player| Some(player.pipeline()?.take_gauges())));
    let (leaves, batches) =
        gauges.fold((0.0, 0.0), |sum, own| (sum.0 + own.leaves as f64, sum.1 + own.batches as f64));
    Ok(Simulated {
        per_second: leaves / elapsed.as_secs_f64(),
        busy: device.busy().div_duration_f64(elapsed),
        batch_fill: leaves / batches / Sizes::EAGER.batch as f64,
    })
}

pub fn measure(variant: &Variant, duration: Duration) -> Result<Report> {
    moku_model::limit_threads(1);
    let (free, _, processor) = play(variant, Default::default(), duration)?;
    let (gauges, busy, _) = play(variant, SIMULATED_COST, duration)?;
    let cpu = moku_model::select_devices("cpu")?;
    Ok(Report {
        game: variant.to_string(),
        host_leaves_per_second: free.leaves as f64 / processor.as_secs_f64().max(0.01),
        simulated: Simulated {
            per_second: gauges.leaves as f64 / gauges.elapsed.as_secs_f64(),
            busy: busy.div_duration_f64(gauges.elapsed),
            batch_fill: gauges.leaves as f64 / (gauges.batches as f64 * BATCH_SIZE as f64),
        },
        simulated_match: play_match(variant)?,
        libtorch: batched_speed(Weights::random(variant, NETWORK, 0)?, &cpu, 1, duration)?,
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { game, simulated, simulated_match, libtorch, .. } = self;
        writeln!(f, "{game}, {SIMULATIONS} simulations a move, one search thread\n")?;
        writeln!(
            f,
            "free evaluator    {} leaves for a second of one core",
            format_count(self.host_leaves_per_second)
        )?;
        writeln!(
            f,
            "simulated device  {} leaves/s, busy {:.1}% of the time, batches {:.1}% full ({:?} a batch of {BATCH_SIZE}, \
             and {:?} a position)",
            format_count(simulated.per_second),
            100.0 * simulated.busy,
            100.0 * simulated.batch_fill,
            SIMULATED_COST.0,
            SIMULATED_COST.1
        )?;
        writeln!(
            f,
            "a match on it     {} leaves/s, busy {:.1}% of the time ({MATCH_GAMES} games of a {MATCH_NETWORK} at \
             {MATCH_SIMULATIONS} simulations)",
            format_count(simulated_match.per_second),
            100.0 * simulated_match.busy
        )?;
        write!(
            f,
            "libtorch          {} leaves/s, {:.1}% of the bare network's {} ({NETWORK}; {})",
            format_count(libtorch.self_play),
            100.0 * libtorch.self_play / libtorch.bare,
            format_count(libtorch.bare),
            libtorch.setting
        )
    }
}
