//! What a run measures about itself as it goes.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use moku_games::{Game, Variant};
use moku_search::Value;
use moku_selfplay::{GameKind, Gauges, Shard, Tally};

use crate::trainer::Losses;

/// Openings are told apart after this many actions, or after their own stones if those are more.
const OPENING_ACTIONS: usize = 4;

/// Sums over the time since the last report.
pub(crate) struct Meter {
    pub started: Instant,
    games: f64,
    actions: f64,
    samples: f64,
    /// The games that reached their end, and the sum of their results.
    finished: f64,
    results: Value,
    openings: HashSet<u64>,
    simulations_per_move: u32,
    work: Tally,
    steps: f64,
    losses: Losses,
    /// The time spent on those steps.
    pub fitting: Duration,
}

impl Meter {
    pub fn start() -> Self {
        let (results, openings, work, losses) = Default::default();
        let started = Instant::now();
        Self {
            started,
            games: 0.0,
            actions: 0.0,
            samples: 0.0,
            finished: 0.0,
            results,
            openings,
            simulations_per_move: 0,
            work,
            steps: 0.0,
            losses,
            fitting: Duration::ZERO,
        }
    }

    pub fn add_shard(&mut self, plain: &Variant, shard: &Shard, work: Tally) {
        for record in shard.games.iter().filter(|record| record.kind() != GameKind::Scripted) {
            let mut game = Game::new(plain);
            record
                .actions()
                .take(record.opening_length().max(OPENING_ACTIONS))
                .for_each(|action| game.play_unchecked(action));
            self.openings.insert(game.symmetric_hash());
            self.games += 1.0;
            self.actions += record.actions().len() as f64;
            self.samples += record.sample_count() as f64;
            if let Some(outcome) = record.outcome() {
                (self.finished, self.results) =
                    (self.finished + 1.0, self.results.plus(1.0, &outcome.into()));
            }
        }
        self.simulations_per_move = shard.simulations;
        self.work.simulations += work.simulations;
    }

    pub fn add_steps(&mut self, steps: u64, losses: Losses) {
        self.steps += steps as f64;
        self.losses.iter_mut().zip(losses).for_each(|(sum, loss)| *sum += steps as f64 * loss);
    }

    /// The means and rates, by TensorBoard tag. What has not been seen is left out.
    pub fn scalars(&self, variant: &Variant, batch_size: usize) -> Vec<(String, f64)> {
        let seconds = self.started.elapsed().as_secs_f64();
        let mut scalars = Vec::new();
        let mut add = |tag: &str, value: f64| scalars.push((tag.to_string(), value));
        if self.finished > 0.0 {
            let results = self.results.times(1.0 / self.finished as f32);
            for seat in 0..variant.seats() {
                add(
                    &format!("selfplay/score_{}", variant.colour_name(seat)),
                    results.score(seat, variant.seats()).into(),
                );
            }
            add("selfplay/draw_rate", results.draw().into());
        }
        if self.games > 0.0 {
            add("selfplay/cut_short_rate", 1.0 - self.finished / self.games);
            add("selfplay/game_length", self.actions / self.games);
            add("selfplay/opening_variety", self.openings.len() as f64 / self.games);
            add("selfplay/simulations_per_move", self.simulations_per_move.into());
            add("speed/games_per_second", self.games / seconds);
            add("speed/samples_per_second", self.samples / seconds);
        }
        if self.work.simulations > 0 {
            add("speed/simulations_per_second", self.work.simulations as f64 / seconds);
        }
        if self.steps > 0.0 {
            add("loss/policy", self.losses[0] / self.steps);
            add("loss/value", self.losses[1] / self.steps);
            add("speed/trained_samples_per_second", self.steps * batch_size as f64 / seconds);
            add("waiting/trainer_for_games", 1.0 - self.fitting.as_secs_f64() / seconds);
        }
        scalars
    }
}

/// The same for devices whose full batches hold `batch_size` leaves.
pub(crate) fn device_scalars(gauges: Gauges, batch_size: usize) -> Vec<(String, f64)> {
    let (leaves, hits) = (gauges.leaves as f64, gauges.cache_hits as f64);
    let scalars = [
        ("speed/evaluations_per_second", leaves / gauges.elapsed.as_secs_f64()),
        ("speed/leaves_per_batch", leaves / gauges.batches as f64),
        ("device/batch_fill", leaves / gauges.batches as f64 / batch_size as f64),
        ("device/busy", gauges.busy.div_duration_f64(gauges.elapsed)),
        ("device/cache_hits", hits / (hits + leaves)),
        ("waiting/search_for_device", gauges.waiting.div_duration_f64(gauges.elapsed).min(1.0)),
    ];
    scalars.into_iter().filter(|_| gauges.batches > 0).map(|(tag, value)| (tag.into(), value)).collect()
}
