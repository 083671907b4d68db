//! The main loop. Other threads only play; this one does whatever is most pressing, and plays when nothing is.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_base::{Progress, format_count};
use moku_infer::simd::InstructionSet;
use moku_model::Model;
use tch::Device;

use super::fitting::Fitting;
use super::{Job, Stages};
use crate::evaluation::Referee;
use crate::metrics::{Meter, Readings};
use crate::players::{Bulletin, Delivery, Playable, Player};
use crate::run::Run;
use crate::tensorboard::EventFile;

/// How often the directory is searched for the work of other processes.
const POLL_INTERVAL: Duration = Duration::from_secs(2);
const REPORT_INTERVAL: Duration = Duration::from_secs(5);
/// For `evaluate` without a time limit.
const LONGEST_RATING: Duration = Duration::from_secs(600);
/// The longest stretch of training between looks at everything else.
const FITTING_SPELL: Duration = Duration::from_secs(1);
/// The trainer may fall this many shards behind for each thread before the players wait for it.
const SHARDS_AHEAD: usize = 8;
/// With more threads than this, the leading one has enough to do without playing.
const MOST_THREADS_TO_JOIN_IN: usize = 4;

struct Lead<'a> {
    job: &'a Job<'a>,
    run: &'a Run,
    device: Device,
    bulletin: &'a Bulletin,
    deliveries: Receiver<Result<Delivery>>,
    workers: Vec<u64>,
    player: Option<Player<'a>>,
    fitting: Option<Fitting<'a>>,
    referee: Option<Referee<'a>>,
    games: u64,
    started: Instant,
    last_poll: Instant,
    progress: Progress,
    meter: Meter,
    readings: Readings,
    events: Option<EventFile>,
}

pub(super) fn lead(job: &Job, run: &Run, device: Device, started: Instant) -> Result<()> {
    let includes = |stage| job.stages.include(stage);
    let fitting_threads = if job.stages == Stages::Fit { job.threads } else { (job.threads / 4).max(1) };
    moku_model::limit_threads(if Playable::is_native(run, device) || job.stages == Stages::Fit {
        fitting_threads
    } else {
        1
    });
    let mut progress = Progress::start();
    progress.note(&describe(job, run, device));
    if device == Device::Cpu && job.device == "auto" && Path::new("/proc/driver/nvidia/version").exists() {
        progress.note(&format!(
            "warning: using the CPU: {}",
            moku_model::cuda_status().err().unwrap_or_default()
        ));
    }

    let shards = run.shards()?;
    let (games, samples) =
        shards.iter().fold((0, 0), |(games, samples), shard| (games + shard.games, samples + shard.samples));
    let referee = includes(Stages::Evaluate).then(|| Referee::new(run, device)).transpose()?;
    let fitting = includes(Stages::Fit)
        .then(|| Fitting::resume(run, &shards, device, fitting_threads, &mut progress))
        .transpose()?;
    let weights = match run.checkpoints()?.pop() {
        Some(steps) => run.load_checkpoint(steps)?,
        None => {
            let model = Model::untrained(&run.variant, run.config.network, Device::Cpu, run.seed)?;
            model.to_weights(model.parameters(), 0)
        }
    };
    let bulletin = &Bulletin::new(Playable::new(weights, run, device)?, samples, job.games);

    // Processes that only play must differ even when they start from the same run at the same moment.
    let seed =
        job.seed.unwrap_or_else(|| if job.stages == Stages::All { run.seed } else { fastrand::u64(..) });
    let mut seeds = fastrand::Rng::with_seed(seed ^ games.rotate_left(32));
    let player_count = if includes(Stages::SelfPlay) { job.threads } else { 0 };
    let mut players: Vec<_> = (0..player_count).map(|_| Player::new(run, bulletin, seeds.u64(..))).collect();
    let workers = players.iter().map(Player::worker).collect();
    let player = players.pop().filter(|_| job.threads <= MOST_THREADS_TO_JOIN_IN || fitting.is_none());

    let (sender, deliveries) = channel();
    let events = (job.stages != Stages::SelfPlay)
        .then(|| EventFile::create(&run.directory.join("tensorboard")))
        .transpose()?;
    let (meter, readings, last_poll) = (Meter::start(), Readings::load(&run.directory), Instant::now());
    let mut lead = Lead {
        job,
        run,
        device,
        bulletin,
        deliveries,
        workers,
        player,
        fitting,
        referee,
        games,
        started,
        last_poll,
        progress,
        meter,
        readings,
        events,
    };
    std::thread::scope(|scope| {
        for player in players {
            let sender = sender.clone();
            scope.spawn(move || player.keep_playing(|delivery| drop(sender.send(delivery))));
        }
        let _ends_the_players = EndOnDrop(bulletin);
        lead.work()
    })?;
    lead.finish()
}

/// Lets the players go however the leading thread leaves, a panic included.
struct EndOnDrop<'a>(&'a Bulletin);

impl Drop for EndOnDrop<'_> {
    fn drop(&mut self) {
        self.0.is_over.store(true, Relaxed);
    }
}

fn describe(job: &Job, run: &Run, device: Device) -> String {
    let place = match device {
        Device::Cuda(index) => format!("cuda:{index}"),
        other => format!("{other:?}").to_lowercase(),
    };
    let inference = if Playable::is_native(run, device) {
        format!("native {}", InstructionSet::chosen().name())
    } else {
        format!("libtorch on {place}, {} games a batch", run.config.selfplay.concurrent_games)
    };
    let stages = [
        (Stages::SelfPlay, format!("self-play: {} threads, {inference}", job.threads)),
        (Stages::Fit, format!("training: libtorch on {place}")),
        (Stages::Evaluate, format!("rating: {inference}")),
    ];
    let stages: Vec<_> =
        stages.into_iter().filter(|(stage, _)| job.stages.include(*stage)).map(|(_, text)| text).collect();
    format!("{}: {}, {}\n{}", run.directory.display(), run.variant, run.config.network, stages.join("; "))
}

impl Lead<'_> {
    /// Work ends early enough for the last checkpoint to be rated within the time given.
    fn deadline(&self) -> Option<Instant> {
        let rating = self
            .referee
            .as_ref()
            .filter(|_| self.fitting.is_some())
            .map_or(Duration::ZERO, |referee| referee.last_duration);
        self.job.duration.map(|duration| self.started + duration - rating.min(duration / 10))
    }

    fn work(&mut self) -> Result<()> {
        loop {
            let (deadline, interrupt) = (self.deadline(), self.job.interrupt);
            let should_stop =
                || interrupt.load(Relaxed) || deadline.is_some_and(|deadline| Instant::now() >= deadline);
            if should_stop() {
                return Ok(());
            }
            self.take_deliveries()?;
            if self.last_poll.elapsed() > POLL_INTERVAL {
                self.poll()?;
            }
            self.report(false)?;
            if self.fit(&should_stop)? {
                continue;
            }
            let has_games_left = self.bulletin.games_left.load(Relaxed) > 0;
            if !has_games_left || !self.job.stages.include(Stages::SelfPlay) && deadline.is_none() {
                return Ok(());
            }
            match &mut self.player {
                Some(player) => {
                    if let Some(delivery) = player.play_shard(self.job.games.is_none(), &should_stop)? {
                        self.take(delivery);
                    }
                }
                None => std::thread::sleep(Duration::from_millis(10)),
            }
        }
    }

    fn take_deliveries(&mut self) -> Result<()> {
        while let Ok(delivery) = self.deliveries.try_recv() {
            self.take(delivery?);
        }
        Ok(())
    }

    fn take(&mut self, Delivery { name, shard, tally }: Delivery) {
        self.games += name.games;
        self.meter.add_shard(&self.run.variant.without_opening(), &shard, tally);
        if let Some(fitting) = &mut self.fitting {
            fitting.add(name, shard, 0);
        }
    }

    /// Looks for what the stages in other processes have written.
    fn poll(&mut self) -> Result<()> {
        if let Some(fitting) = &mut self.fitting {
            for name in fitting.collect(
                |name| self.workers.contains(&name.worker),
                &mut self.meter,
                &mut self.progress,
            )? {
                self.games += name.games;
                self.bulletin.samples.fetch_add(name.samples, Relaxed);
            }
        } else if let Some(newest) = self.run.checkpoints()?.pop() {
            if self.job.stages == Stages::SelfPlay && newest > self.bulletin.latest().steps {
                self.bulletin.publish(Playable::new(
                    self.run.load_checkpoint(newest)?,
                    self.run,
                    self.device,
                )?);
                self.bulletin
                    .samples
                    .store(self.run.shards()?.iter().map(|shard| shard.samples).sum(), Relaxed);
            }
            self.rate(newest, false)?;
        }
        self.last_poll = Instant::now();
        Ok(())
    }

    /// Trains for a spell if there is a backlog, and says whether there was.
    fn fit(&mut self, should_stop: &dyn Fn() -> bool) -> Result<bool> {
        let Some(fitting) = self.fitting.as_mut().filter(|fitting| fitting.has_work()) else {
            self.bulletin.pause_at.store(u64::MAX, Relaxed);
            return Ok(false);
        };
        let lead = (SHARDS_AHEAD * self.job.threads * self.bulletin.shard_size()) as f64;
        self.bulletin.pause_at.store(
            (fitting.samples as f64 - fitting.trainer.backlog(fitting.samples) + lead) as u64,
            Relaxed,
        );
        let (steps, spell) = (fitting.trainer.steps(), Instant::now());
        let losses = fitting
            .trainer
            .fit(&fitting.window, fitting.samples, || should_stop() || spell.elapsed() > FITTING_SPELL)?;
        self.meter.add_steps(fitting.trainer.steps() - steps, losses);

        // A network that is far behind may be a new one, which should not play or be rated yet.
        let is_far_behind = fitting.trainer.backlog(fitting.samples) > 2.0 * lead;
        if self.job.stages == Stages::All && !is_far_behind {
            self.bulletin.publish(Playable::new(fitting.trainer.weights(), self.run, self.device)?);
        }
        if fitting.is_checkpoint_due(Duration::from_secs_f64(self.readings.seconds)) {
            fitting.save()?;
            let steps = fitting.trainer.steps();
            if !is_far_behind {
                self.bulletin.pause_at.store(u64::MAX, Relaxed);
                self.rate(steps, false)?;
            }
        }
        Ok(true)
    }

    /// Rates the checkpoint if that is due, or in any case if it is the `last`.
    fn rate(&mut self, steps: u64, is_last: bool) -> Result<()> {
        let is_due =
            |referee: &&mut Referee| if is_last { referee.is_new(steps) } else { referee.is_due(steps) };
        let Some(referee) = self.referee.as_mut().filter(is_due) else { return Ok(()) };
        let time = match self.job.duration {
            _ if self.job.interrupt.load(Relaxed) => Duration::ZERO,
            _ if self.job.stages == Stages::All => referee.share_of_time(),
            Some(duration) => duration.saturating_sub(self.started.elapsed()),
            None => LONGEST_RATING,
        };
        // Ctrl-C is how an endless run ends, so the run's last checkpoint is still rated after it.
        let is_owed = is_last && self.job.stages == Stages::All;
        if is_last {
            self.progress.note(&format!("rating step {steps}"));
        }
        let Some(rating) = referee.rate(steps, time, &|| !is_owed && self.job.interrupt.load(Relaxed))?
        else {
            return Ok(());
        };
        let [low, high] = rating.gain_interval;
        let text = format!(
            "step {steps}: Elo {:+.0}, a gain of {:.0} ± {:.0}",
            rating.elo,
            rating.gain,
            (high - low) / 2.0
        );
        let scalars = [
            ("elo/over_anchor", rating.elo),
            ("elo/low", rating.elo_interval[0]),
            ("elo/high", rating.elo_interval[1]),
            ("elo/gain", rating.gain),
        ];
        self.progress.note(&text);
        if let Some(events) = &mut self.events {
            events.add_scalars(steps, &scalars.map(|(tag, value)| (tag.to_string(), value)))?;
        }
        referee.prune()?;
        referee.export()
    }

    fn report(&mut self, is_last: bool) -> Result<()> {
        let elapsed = self.meter.started.elapsed();
        if is_last || elapsed > REPORT_INTERVAL {
            let meter = std::mem::replace(&mut self.meter, Meter::start());
            let mut scalars = meter.scalars(&self.run.variant, self.run.config.training.batch_size);
            // The last stretch is a stub that includes winding down, so it says little if there is another.
            scalars.retain(|(tag, _)| !is_last || !self.readings.scalars.contains_key(tag));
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
                self.readings.save(&self.run.directory)?;
            }
        }
        let by_time = self.job.duration.map(|duration| self.started.elapsed().div_duration_f64(duration));
        let by_games =
            self.job.games.map(|games| 1.0 - self.bulletin.games_left.load(Relaxed) as f64 / games as f64);
        self.progress.update(by_time.into_iter().chain(by_games).reduce(f64::max), || {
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
            if let Some(speed) = reading("speed/simulations_per_second").filter(|_| !self.workers.is_empty())
            {
                text += &format!(", {} simulations/s", format_count(speed));
            }
            text
        });
        Ok(())
    }

    /// Saves what the players finished last, and rates and exports the last checkpoint.
    fn finish(&mut self) -> Result<()> {
        self.take_deliveries()?;
        if self.fitting.as_ref().is_some_and(|fitting| fitting.trainer.steps() == 0) {
            self.fit(&|| false)?;
        }
        if let Some(fitting) = &mut self.fitting {
            fitting.save()?;
            if fitting.trainer.steps() == 0 {
                let (have, need) =
                    (fitting.window.training.sample_count(), self.run.config.training.batch_size);
                self.progress.note(&format!(
                    "warning: nothing was trained: there are {have} samples, and a step needs {need}"
                ));
            }
        }
        self.report(true)?;
        if let Some(newest) = self.run.checkpoints()?.pop() {
            self.rate(newest, true)?;
        }
        self.referee.as_ref().map_or(Ok(()), Referee::export)
    }
}
