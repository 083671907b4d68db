//! The self-play stage: threads that turn the latest weights into shards.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_infer::{Architecture, Family, Network, Weights};
use moku_runs::{Inference, Run};
use moku_selfplay::{Backend, Generator, Pipeline, Shard, ShardName, Tally};
use tch::Device;

/// A shard is this share of the run so far, within these bounds of samples. Early on, the network changes
/// quickly and small shards bring it to the players sooner.
const SHARD_SIZE: (f64, usize, usize) = (0.004, 500, 50_000);
/// Finished games are written at least this often, which bounds what a kill can lose.
const LONGEST_SHARD: Duration = Duration::from_secs(20);
/// The same while shards are of the least size, so that a slow network starts to learn at once.
const LONGEST_EARLY_SHARD: Duration = Duration::from_secs(3);
/// Until a run has this many samples, a slow network has seen too few ends of long games to learn from.
const FIRST_SAMPLES: u64 = 30_000;

/// Weights, ready to become an evaluator on any thread.
pub(crate) struct Playable {
    pub steps: u64,
    form: Form,
}

enum Form {
    Native(Network),
    Libtorch(Arc<Weights>),
}

impl Playable {
    /// Whether the network plays by Moku's own inference in a process that has `device`.
    pub fn is_native(network: Architecture, run: &Run, device: Device) -> bool {
        match run.config.selfplay.inference {
            _ if network.family == Family::Pattern => true,
            Inference::Auto => device == Device::Cpu,
            inference => inference == Inference::Native,
        }
    }

    pub fn new(weights: Weights, run: &Run, device: Device) -> Result<Self> {
        let steps = weights.steps;
        let form = if Self::is_native(weights.architecture, run, device) {
            Form::Native(Network::new(&weights, &run.variant)?)
        } else {
            Form::Libtorch(Arc::new(weights))
        };
        Ok(Self { steps, form })
    }

    /// The weights, unless they play natively.
    pub fn for_devices(&self) -> Option<&Arc<Weights>> {
        if let Form::Libtorch(weights) = &self.form { Some(weights) } else { None }
    }
}

/// What the players and the thread that leads them share.
pub(crate) struct Bulletin {
    latest: Mutex<Arc<Playable>>,
    /// The run's samples so far.
    pub samples: AtomicU64,
    /// Games that this process may still play.
    pub games_left: AtomicU64,
    /// Players wait while the run has more samples than this, so that the trainer keeps up.
    pub pause_at: AtomicU64,
    /// The time that all players together have waited for that.
    pub paused_micros: AtomicU64,
    /// Whether the trainer is so far behind that its network may be a new one, which should not be rated yet.
    pub is_far_behind: AtomicBool,
    pub is_over: AtomicBool,
}

impl Bulletin {
    pub fn new(latest: Playable, samples: u64, games: Option<u64>) -> Self {
        let games_left = games.unwrap_or(u64::MAX).into();
        Self {
            latest: Mutex::new(Arc::new(latest)),
            samples: samples.into(),
            games_left,
            pause_at: u64::MAX.into(),
            paused_micros: 0.into(),
            is_far_behind: false.into(),
            is_over: false.into(),
        }
    }

    pub fn latest(&self) -> Arc<Playable> {
        self.latest.lock().expect("the lock is held only to copy").clone()
    }

    pub fn publish(&self, playable: Playable) {
        *self.latest.lock().expect("the lock is held only to copy") = Arc::new(playable);
    }

    pub fn is_paused(&self) -> bool {
        self.samples.load(Relaxed) > self.pause_at.load(Relaxed)
    }

    pub fn shard_size(&self) -> usize {
        ((SHARD_SIZE.0 * self.samples.load(Relaxed) as f64) as usize).clamp(SHARD_SIZE.1, SHARD_SIZE.2)
    }
}

/// A shard that has been written, and what it took.
pub(crate) struct Delivery {
    pub name: ShardName,
    pub shard: Shard,
    pub tally: Tally,
}

/// One thread of self-play.
pub(crate) struct Player<'a> {
    run: &'a Run,
    bulletin: &'a Bulletin,
    /// Until the weights are on the devices.
    device: Option<Backend>,
    seed: u64,
    /// With the weights that its backend plays.
    generator: Option<(Generator, Backend, Arc<Playable>)>,
    worker: u64,
    sequence: u64,
}

impl<'a> Player<'a> {
    pub fn new(run: &'a Run, bulletin: &'a Bulletin, pipeline: Option<&Pipeline>, seed: u64) -> Self {
        Self {
            run,
            bulletin,
            device: pipeline.map(Backend::device),
            seed,
            generator: None,
            worker: fastrand::u64(..),
            sequence: 0,
        }
    }

    /// Games go on with newer weights, unless those move between the devices and the CPU.
    fn generator_for(&mut self, latest: &Arc<Playable>) -> (&mut Generator, &mut Backend) {
        let mut backend = || match &latest.form {
            Form::Native(network) => Backend::Inline(network.evaluator()),
            Form::Libtorch(_) => self.device.take().expect("the weights move to the devices once at most"),
        };
        self.generator.take_if(|(.., own)| own.for_devices().is_some() != latest.for_devices().is_some());
        let (generator, current, own) = self.generator.get_or_insert_with(|| {
            let Run { variant, config, .. } = self.run;
            let seed = self.seed.wrapping_add(self.sequence);
            (
                Generator::new(variant, config.search, config.selfplay.most_simulations, seed),
                backend(),
                latest.clone(),
            )
        });
        if latest.for_devices().is_none() && !Arc::ptr_eq(own, latest) {
            (*current, *own) = (backend(), latest.clone());
        }
        (generator, current)
    }

    /// The number in the names of this player's shards.
    pub fn worker(&self) -> u64 {
        self.worker
    }

    /// Plays and writes one shard, a smaller one if `should_stop`. With `is_timed`, slow play also cuts it short.
    pub fn play_shard(&mut self, is_timed: bool, should_stop: &dyn Fn() -> bool) -> Result<Option<Delivery>> {
        let (bulletin, latest) = (self.bulletin, self.bulletin.latest());
        let simulations = self.run.config.selfplay.simulations_after(bulletin.samples.load(Relaxed));
        let (size, started) = (bulletin.shard_size(), Instant::now());
        let longest = if size == SHARD_SIZE.1 { LONGEST_EARLY_SHARD } else { LONGEST_SHARD };
        let is_enough = |tally: &Tally| {
            let is_late = || should_stop() || is_timed && tally.games > 0 && started.elapsed() > longest;
            // Reading the clock after every native evaluation would be felt.
            let looks_at_clock = tally.steps.is_multiple_of(64) || latest.for_devices().is_some();
            tally.samples >= size
                || tally.games as u64 >= bulletin.games_left.load(Relaxed)
                || looks_at_clock && is_late()
        };
        let is_slow = self.run.config.network.family != Family::Pattern && latest.for_devices().is_none();
        let (generator, backend) = self.generator_for(&latest);
        generator.prime_long_games(is_slow && bulletin.samples.load(Relaxed) < FIRST_SAMPLES);
        let (mut games, tally) = generator.play(backend, simulations, is_enough)?;
        let claim = |left: u64| Some(left.saturating_sub(games.len() as u64));
        let allowed = bulletin.games_left.fetch_update(Relaxed, Relaxed, claim).unwrap_or(0);
        games.truncate(allowed.try_into().unwrap_or(usize::MAX));
        if games.is_empty() {
            return Ok(None);
        }
        let shard = Shard {
            game: self.run.variant.without_opening().to_stored(),
            network_steps: latest.steps,
            simulations,
            games,
        };
        let name = shard.save(&self.run.samples(), self.worker, self.sequence)?;
        self.sequence += 1;
        bulletin.samples.fetch_add(name.samples, Relaxed);
        Ok(Some(Delivery { name, shard, tally }))
    }

    /// Plays shard after shard until the work is over or fails.
    pub fn keep_playing(mut self, deliver: impl Fn(Result<Delivery>)) {
        let bulletin = self.bulletin;
        while !bulletin.is_over.load(Relaxed) {
            if bulletin.is_paused() || bulletin.games_left.load(Relaxed) == 0 {
                let started = Instant::now();
                std::thread::sleep(Duration::from_millis(5));
                bulletin.paused_micros.fetch_add(started.elapsed().as_micros() as u64, Relaxed);
                continue;
            }
            match moku_model::guard(|| self.play_shard(true, &|| bulletin.is_over.load(Relaxed))).flatten() {
                Ok(delivery) => delivery.into_iter().for_each(|delivery| deliver(Ok(delivery))),
                Err(error) => return deliver(Err(error)),
            }
        }
    }
}
