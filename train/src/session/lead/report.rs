//! What the main loop tells the terminal, TensorBoard and `progress.json`.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;
use moku_base::format_count;
use moku_runs::Rating;

use super::Lead;
use crate::Stages;
use crate::metrics::{Meter, device_scalars};
use crate::stations::Stations;

const REPORT_INTERVAL: Duration = Duration::from_secs(5);
/// A longer time limit only keeps a stage from ending when it has caught up, so no time left is shown.
const ENDLESS: Duration = Duration::from_secs(365 * 86_400);

impl Lead<'_> {
    pub(super) fn announce(&mut self, rating: &Rating) -> Result<()> {
        let [low, high] = rating.gain_interval;
        self.progress.note(&format!(
            "step {}: Elo {:+.0}, a gain of {:.0} ± {:.0}",
            rating.steps,
            rating.elo,
            rating.gain,
            (high - low) / 2.0
        ));
        let scalars = [
            ("elo/over_anchor", rating.elo),
            ("elo/low", rating.elo_interval[0]),
            ("elo/high", rating.elo_interval[1]),
            ("elo/gain", rating.gain),
        ];
        let scalars = scalars.map(|(tag, value)| (tag.to_string(), value));
        self.events.as_mut().map_or(Ok(()), |events| events.add_scalars(rating.steps, &scalars))
    }

    pub(super) fn report(&mut self, is_last: bool) -> Result<()> {
        let elapsed = self.meter.started.elapsed();
        if is_last || elapsed > REPORT_INTERVAL {
            let meter = std::mem::replace(&mut self.meter, Meter::start());
            let batch_size = self.fitting.as_ref().map_or(0, |fitting| fitting.trainer.batch_size());
            let mut scalars = meter.scalars(&self.run.variant, batch_size);
            if let Some(Stations { pipeline, .. }) = &self.stations {
                scalars.extend(device_scalars(pipeline.take_gauges(), pipeline.sizes().batch));
            }
            if self.player_count > 0 {
                let paused = Duration::from_micros(self.bulletin.paused_micros.swap(0, Relaxed));
                let share = paused.div_duration_f64(elapsed) / self.player_count as f64;
                scalars.push(("waiting/search_for_trainer".into(), share.min(1.0)));
            }
            // The last stretch is a stub that includes winding down, so it says little if there is another.
            let is_stub = is_last && self.started.elapsed().saturating_sub(elapsed) > REPORT_INTERVAL;
            scalars.retain(|(tag, _)| !is_stub || !self.readings.scalars.contains_key(tag));
            if let (Some(fitting), Some(events)) = (&mut self.fitting, &mut self.events) {
                let validation = fitting.trainer.validate(&fitting.window).into_iter().flatten();
                scalars.extend(
                    ["validation/policy", "validation/value"].map(String::from).into_iter().zip(validation),
                );
                scalars.push(("training/learning_rate".into(), fitting.trainer.learning_rate()));
                scalars.push(("training/window".into(), fitting.window.training.sample_count() as f64));
                scalars.retain(|(_, value)| value.is_finite());
                events.add_scalars(fitting.trainer.steps(), &scalars)?;
                self.readings.steps = fitting.trainer.steps();
            }
            self.readings.seconds += elapsed.as_secs_f64();
            self.readings.scalars.extend(scalars);
            if self.fitting.is_some() {
                self.run.save_metrics(&self.readings)?;
            }
        }
        let limit = self.job.duration.filter(|&duration| duration < ENDLESS);
        let by_time = limit.map(|duration| self.started.elapsed().div_duration_f64(duration));
        let by_games =
            self.job.games.map(|games| 1.0 - self.bulletin.games_left.load(Relaxed) as f64 / games as f64);
        self.progress.update(by_time.into_iter().chain(by_games).reduce(f64::max), || {
            if let Some(referee) = self.referee.as_ref().filter(|_| self.job.stages == Stages::Evaluate) {
                return format!("{} checkpoints rated", referee.ratings.checkpoints.len());
            }
            let samples = format_count(self.bulletin.samples.load(Relaxed) as f64);
            let mut text = format!("{} games, {samples} samples", format_count(self.games as f64));
            if let Some(fitting) = &self.fitting {
                text += &format!(", {} steps", format_count(fitting.trainer.steps() as f64));
            }
            let reading = |tag: &str| self.readings.scalars.get(tag).copied();
            if let Some((policy, value)) =
                reading("loss/policy").zip(reading("loss/value")).filter(|_| self.fitting.is_some())
            {
                text += &format!(", loss {policy:.3} + {value:.3}");
            }
            if let Some(speed) = reading("speed/simulations_per_second").filter(|_| self.player_count > 0) {
                text += &format!(", {} simulations/s", format_count(speed));
            }
            if let Some(busy) = reading("device/busy") {
                text += &format!(", devices {:.0}% busy", 100.0 * busy);
            }
            text
        });
        Ok(())
    }
}
