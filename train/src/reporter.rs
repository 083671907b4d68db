//! What a process tells the terminal, TensorBoard and `moku status`.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_base::{Progress, format_count};
use moku_runs::{Metrics, Rating, Run};
use ndarray::aview1;
use rayon::prelude::*;
use tensorboard_rs::summary::scalar;

use crate::device_pool::DevicePool;
use crate::learner::Learner;
use crate::meter::{Meter, device_scalars};
use crate::shared::Shared;
use crate::tensorboard::{EventFile, heat_map, histogram};

const REPORT_INTERVAL: Duration = Duration::from_secs(5);
/// Histograms and pictures are large, so they wait until the steps have grown by this factor.
const PICTURE_GAP: f64 = 1.1;

pub(crate) struct Reporter<'a> {
    pub run: &'a Run,
    pub shared: &'a Shared,
    pub progress: Progress,
    /// `None` in a process that only plays.
    pub events: Option<EventFile>,
    pub metrics: Metrics,
    /// Of the whole run.
    pub games: u64,
    pub workers: usize,
    pub meter: Meter,
    /// When the last report was made, and whether there has been one.
    pub last_report: (Instant, bool),
    /// The steps of the last pictures.
    pub pictured: u64,
}

impl Reporter<'_> {
    pub fn announce(&mut self, rating: &Rating) -> Result<()> {
        let Rating { steps, elo, gain, elo_interval: [low, high], gain_interval: [least, most], .. } =
            *rating;
        self.progress
            .note(&format!("step {steps}: Elo {elo:+.0}, a gain of {gain:.0} ± {:.0}", (most - least) / 2.0));
        let scalars = [("elo/over_anchor", elo), ("elo/low", low), ("elo/high", high), ("elo/gain", gain)];
        let scalars = scalars.map(|(tag, value)| scalar(tag, value as f32));
        self.events.as_mut().map_or(Ok(()), |events| events.add(steps, scalars))
    }

    /// Records what has been measured since the last report, if another is due.
    pub fn report(
        &mut self,
        learner: Option<&mut Learner>,
        pool: Option<&DevicePool>,
        is_last: bool,
    ) -> Result<()> {
        let (elapsed, has_reported) = (self.last_report.0.elapsed(), self.last_report.1);
        if !is_last && elapsed <= REPORT_INTERVAL {
            return Ok(());
        }
        self.last_report = (Instant::now(), true);
        let meter = std::mem::take(&mut self.meter);
        let batch_size = learner.as_ref().map_or(0, |learner| learner.trainer.batch_size());
        let mut scalars = meter.scalars(&self.run.variant, batch_size, elapsed);
        if let Some(DevicePool { pipeline, .. }) = pool {
            scalars.extend(device_scalars(pipeline.take_gauges(), pipeline.sizes().batch));
        }
        if self.workers > 0 {
            let paused = Duration::from_micros(self.shared.paused_micros.swap(0, Relaxed));
            let share = paused.div_duration_f64(elapsed) / self.workers as f64;
            scalars.insert("waiting/search_for_trainer".into(), share.min(1.0));
        }
        // The last stretch is a stub that includes winding down, so it says little if there is another.
        scalars.retain(|tag, _| !(is_last && has_reported && self.metrics.scalars.contains_key(tag)));
        self.metrics.seconds += elapsed.as_secs_f64();
        let (Some(Learner { trainer, buffer, .. }), Some(events)) = (learner, &mut self.events) else {
            self.metrics.scalars.extend(scalars);
            return Ok(());
        };
        let (steps, validation) = (trainer.steps(), trainer.validate(buffer).into_iter().flatten());
        scalars
            .extend(["validation/policy", "validation/value"].map(String::from).into_iter().zip(validation));
        scalars.insert("training/learning_rate".into(), trainer.learning_rate());
        scalars.insert("training/window".into(), buffer.training.sample_count() as f64);
        scalars.retain(|_, value| value.is_finite());
        events.add(steps, scalars.iter().map(|(tag, &value)| scalar(tag, value as f32)))?;
        if steps as f64 > self.pictured as f64 * if is_last { 1.0 } else { PICTURE_GAP } {
            let weights = trainer.weights().tensors.into_iter();
            let mut all =
                Vec::from_iter(weights.map(|(name, array)| (format!("weights/{name}"), array.values)));
            all.push(("selfplay/game_lengths".into(), meter.lengths));
            all.retain(|(_, values)| !values.is_empty());
            events.add(
                steps,
                all.par_iter().map(|(tag, values)| histogram(tag, aview1(values))).collect::<Vec<_>>(),
            )?;
            events.add(steps, [heat_map("policy/first_move", trainer.first_move_policy().view())])?;
            self.pictured = steps;
        }
        self.metrics.steps = steps;
        self.metrics.scalars.extend(scalars);
        self.run.save_metrics(&self.metrics)
    }

    /// The progress line of a process that plays, or trains and has taken `steps`.
    pub fn show(&mut self, done: Option<f64>, steps: Option<u64>) {
        self.progress.update(done, || {
            let count = |count: u64| format_count(count as f64);
            let latest = |tag: &str| self.metrics.scalars.get(tag).copied();
            let losses = steps.and(latest("loss/policy").zip(latest("loss/value")));
            let speed = latest("speed/simulations_per_second").filter(|_| self.workers > 0);
            let parts = [
                Some(format!(
                    "{} games, {} samples",
                    count(self.games),
                    count(self.shared.samples.load(Relaxed))
                )),
                steps.map(|steps| format!("{} steps", count(steps))),
                losses.map(|(policy, value)| format!("loss {policy:.3} + {value:.3}")),
                speed.map(|speed| format!("{} simulations/s", format_count(speed))),
                latest("device/busy").map(|busy| format!("devices {:.0}% busy", 100.0 * busy)),
            ];
            Vec::from_iter(parts.into_iter().flatten()).join(", ")
        });
    }
}
