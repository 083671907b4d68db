//! The self-play stage: threads that turn the newest network into shards.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_infer::Family;
use moku_runs::Run;
use moku_selfplay::{Backend, Generator, Shard, Tally};

use crate::shared::Shared;
use crate::weight_store::{Snapshot, WeightStore};

/// A shard is this share of the run so far, within these bounds of samples. Early on, the network changes
/// quickly and small shards bring it to the workers sooner.
const SHARD_SIZE: (f64, usize, usize) = (0.004, 500, 50_000);
/// Finished games are written at least this often, which bounds what a kill can lose.
const LONGEST_SHARD: Duration = Duration::from_secs(20);
/// The same while shards are of the least size, so that a slow network starts to learn at once.
const LONGEST_EARLY_SHARD: Duration = Duration::from_secs(3);
/// Until a run has this many samples, a slow network has seen too few ends of long games to learn from.
const FIRST_SAMPLES: u64 = 30_000;

/// The samples of a shard in a run that has so many.
pub(crate) fn shard_size(samples: u64) -> usize {
    ((SHARD_SIZE.0 * samples as f64) as usize).clamp(SHARD_SIZE.1, SHARD_SIZE.2)
}

pub(crate) struct Worker<'a> {
    run: &'a Run,
    store: &'a WeightStore<'a>,
    shared: &'a Shared,
    /// Until the weights are on the devices.
    device: Option<Backend>,
    seed: u64,
    /// With the weights that its backend plays.
    generator: Option<(Generator, Backend, Arc<Snapshot>)>,
    /// The number in the names of its shards.
    pub id: u64,
    sequence: u64,
}

impl<'a> Worker<'a> {
    pub fn new(run: &'a Run, store: &'a WeightStore<'a>, shared: &'a Shared, seed: u64) -> Self {
        let device = store.pool.as_ref().map(|pool| Backend::device(&pool.pipeline));
        Self { run, store, shared, device, seed, generator: None, id: fastrand::u64(..), sequence: 0 }
    }

    /// Games go on with newer weights, unless those move between the devices and the CPU.
    fn generator_for(&mut self, latest: &Arc<Snapshot>) -> (&mut Generator, &mut Backend) {
        let mut backend = || match &latest.native {
            Some(network) => Backend::Inline(network.evaluator()),
            None => self.device.take().expect("the weights move to the devices once at most"),
        };
        self.generator.take_if(|(.., own)| own.native.is_some() != latest.native.is_some());
        let (generator, current, own) = self.generator.get_or_insert_with(|| {
            let (Run { variant, config, .. }, seed) = (self.run, self.seed.wrapping_add(self.sequence));
            let generator = Generator::new(variant, config.search, config.selfplay.most_simulations, seed);
            (generator, backend(), latest.clone())
        });
        if latest.native.is_some() && !Arc::ptr_eq(own, latest) {
            (*current, *own) = (backend(), latest.clone());
        }
        (generator, current)
    }

    /// Plays and writes one shard, a smaller one if `should_stop`. With `is_timed`, slow play also cuts it short.
    pub fn play_shard(&mut self, is_timed: bool, should_stop: &dyn Fn() -> bool) -> Result<()> {
        let (shared, latest) = (self.shared, self.store.latest());
        let samples = shared.samples.load(Relaxed);
        let simulations = self.run.config.selfplay.simulations_after(samples);
        let (size, started) = (shard_size(samples), Instant::now());
        let longest = if size == SHARD_SIZE.1 { LONGEST_EARLY_SHARD } else { LONGEST_SHARD };
        // Reading the clock after each of these would be felt.
        let has_quick_steps = latest.native.is_some() && self.run.variant.bitboard_rules().is_some();
        let is_enough = |tally: &Tally| {
            let is_late = || should_stop() || is_timed && tally.games > 0 && started.elapsed() > longest;
            let looks_at_clock = !has_quick_steps || tally.steps.is_multiple_of(64);
            tally.samples >= size
                || tally.games as u64 >= shared.games_left.load(Relaxed)
                || looks_at_clock && is_late()
        };
        let is_slow = self.run.config.network.family != Family::Pattern && latest.native.is_some();
        let (generator, backend) = self.generator_for(&latest);
        generator.prime_long_games(is_slow && samples < FIRST_SAMPLES);
        let (mut games, tally) = generator.play(backend, simulations, is_enough)?;
        let claim = |left: u64| Some(left.saturating_sub(games.len() as u64));
        let allowed = shared.games_left.fetch_update(Relaxed, Relaxed, claim).unwrap_or(0);
        games.truncate(allowed.try_into().unwrap_or(usize::MAX));
        if !games.is_empty() {
            let game = self.run.variant.without_opening().to_stored();
            let shard = Shard { game, network_steps: latest.steps, simulations, games };
            shared.add_shard(shard.save(&self.run.samples(), self.id, self.sequence)?, shard, tally);
            self.sequence += 1;
        }
        Ok(())
    }

    pub fn keep_playing(mut self) {
        let shared = self.shared;
        shared.repeat(|| {
            if !shared.is_paused() && shared.games_left.load(Relaxed) > 0 {
                return self.play_shard(true, &|| shared.is_over.load(Relaxed));
            }
            let started = Instant::now();
            std::thread::sleep(Duration::from_millis(5));
            shared.paused_micros.fetch_add(started.elapsed().as_micros() as u64, Relaxed);
            Ok(())
        });
    }
}
