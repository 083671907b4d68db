//! The main loop. Other threads only play; this one does whatever is most pressing, and plays when nothing is.

mod report;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_base::Progress;
use moku_infer::Weights;
use moku_model::Model;
use moku_runs::Rating;
use moku_runs::{Metrics, Run};
use tch::Device;

use super::fitting::Fitting;
use super::liaison::keep_in_touch;
use super::placement::Placement;
use super::rating::{LONGEST_RATING, keep_rating, rate_and_export};
use super::{Job, Resources, Stages};
use crate::evaluation::Referee;
use crate::metrics::Meter;
use crate::pace::Follower;
use crate::players::{Bulletin, Delivery, Playable, Player};
use crate::stations::Stations;
use crate::tensorboard::EventFile;

/// How often the directory is searched for a trainer's work.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// The longest stretch of training between looks at everything else.
const FITTING_SPELL: Duration = Duration::from_secs(1);
/// The trainer may fall this many shards behind for each thread before the players wait for it.
const SHARDS_AHEAD: usize = 8;
/// With more threads than this, the leading one has enough to do without playing.
const MOST_THREADS_TO_JOIN_IN: usize = 4;
/// The players get new weights when the steps have grown by this part, or by this many. The weights that play are
/// an average that reaches back three times as far.
const PUBLISHING_GAP: (u64, u64) = (100, 500);
/// Copying weights to devices takes no more than one part in this many of the trainer's time.
const PUBLISHING_SHARE: u32 = 30;

/// What other threads tell the leading one.
pub(super) enum Event {
    Played(Delivery),
    /// A shard from another process.
    Collected(Delivery),
    Rated(Rating),
    Warning(String),
}

struct Lead<'a> {
    job: &'a Job,
    resources: Resources<'a>,
    run: &'a Run,
    device: Device,
    /// Whether a teacher plays, in place of the run's own network.
    is_taught: bool,
    bulletin: &'a Bulletin,
    stations: Option<Stations>,
    next_publishing: Instant,
    inbox: Receiver<Result<Event>>,
    player_count: usize,
    player: Option<Player<'a>>,
    follower: Option<Follower>,
    fitting: Option<Fitting<'a>>,
    referee: Option<Referee<'a>>,
    games: u64,
    started: Instant,
    last_poll: Instant,
    progress: Progress,
    meter: Meter,
    readings: Metrics,
    events: Option<EventFile>,
}

fn untrained_weights(run: &Run) -> Result<Weights> {
    let model = Model::untrained(&run.variant, run.config.network, Device::Cpu, run.seed)?;
    Ok(model.to_weights(model.parameters(), 0))
}

fn newest_weights(run: &Run) -> Result<Weights> {
    run.checkpoints()?.pop().map_or_else(|| untrained_weights(run), |steps| run.load_checkpoint(steps))
}

pub(super) fn lead(
    job: &Job,
    resources: Resources,
    run: &Run,
    devices: &[Device],
    teacher: Option<Weights>,
    started: Instant,
) -> Result<()> {
    let (includes, is_taught) = (|stage| job.stages.include(stage), teacher.is_some());
    let placement = Placement::choose(job, resources, run, devices, teacher.as_ref())?;
    moku_model::limit_threads(placement.libtorch_threads);
    let mut progress = Progress::start();
    progress.note(&format!("{}: {}, {}", run.directory.display(), run.variant, run.config.network));
    placement.warning.iter().for_each(|warning| progress.note(warning));

    // Whatever may refuse the run is read before anything in it is changed.
    let (stock, mut readings) = (run.shards()?, run.metrics()?);
    let (games, samples) = (stock.games(), stock.samples());
    let playable = Playable::new(teacher.map_or_else(|| newest_weights(run), Ok)?, run, devices[0])?;
    let mut referee = includes(Stages::Evaluate)
        .then(|| Referee::new(run, placement.rating, (resources.exporter)()?))
        .transpose()?;
    let mut fitting = includes(Stages::Fit)
        .then(|| Fitting::resume(run, &stock, placement.training, placement.fitting_threads, &mut progress))
        .transpose()?;
    let is_mixed = fitting.as_mut().is_some_and(|fitting| fitting.trainer.adapt(placement.works_ahead));
    let for_devices = match playable.for_devices() {
        _ if !includes(Stages::SelfPlay) => None,
        // A pattern network plays on until the residual one that replaces it has caught up.
        None if !placement.is_native && !is_taught => Some(untrained_weights(run)?.into()),
        weights => weights.cloned(),
    };
    let stations = for_devices
        .map(|weights| Stations::open(&weights, devices, &run.config.selfplay, resources.threads))
        .transpose()?;
    let bulletin = &Bulletin::new(playable, samples, job.games);
    readings.scalars.retain(|tag, _| !tag.starts_with("device/") && !tag.starts_with("waiting/"));
    readings.devices = placement.describe(job, resources, stations.as_ref(), is_mixed);
    progress.note(&readings.devices.join("\n"));

    // Processes that only play must differ even when they start from the same run at the same moment.
    let seed =
        job.seed.unwrap_or_else(|| if job.stages == Stages::All { run.seed } else { fastrand::u64(..) });
    let mut seeds = fastrand::Rng::with_seed(seed ^ games.rotate_left(32));
    let player_count = match &stations {
        Some(stations) => stations.search_threads,
        None if includes(Stages::SelfPlay) => resources.threads,
        None => 0,
    };
    let pipeline = stations.as_ref().map(|stations| &stations.pipeline);
    let mut players: Vec<_> =
        (0..player_count).map(|_| Player::new(run, bulletin, pipeline, seeds.u64(..))).collect();
    let workers: Vec<_> = players.iter().map(Player::worker).collect();
    let player = players
        .pop_if(|_| stations.is_none())
        .filter(|_| resources.threads <= MOST_THREADS_TO_JOIN_IN || fitting.is_none());
    // Rating on a device is mostly waiting, which the trainer must not do.
    let referee_beside = referee.take_if(|_| job.stages == Stages::All && !placement.is_native);

    let (sender, inbox) = channel();
    let events =
        (job.stages != Stages::SelfPlay).then(|| EventFile::create(&run.tensorboard())).transpose()?;
    let mut lead = Lead {
        job,
        resources,
        run,
        device: devices[0],
        is_taught,
        bulletin,
        stations,
        next_publishing: started,
        inbox,
        player_count: players.len() + usize::from(player.is_some()),
        player,
        follower: (job.stages == Stages::SelfPlay && job.games.is_none())
            .then(|| Follower::new(run, job.duration.is_none())),
        fitting,
        referee,
        games,
        started,
        last_poll: Instant::now(),
        progress,
        meter: Meter::start(),
        readings,
        events,
    };
    let send = &move |event: Result<Event>| drop(sender.send(event));
    std::thread::scope(|scope| {
        let ends_the_others = EndOnDrop(bulletin);
        for player in players {
            scope.spawn(move || player.keep_playing(|delivery| send(delivery.map(Event::Played))));
        }
        if includes(Stages::Fit) {
            scope.spawn(|| keep_in_touch(run, bulletin, stock.names, &workers, send));
        }
        let rater =
            referee_beside.map(|referee| scope.spawn(move || keep_rating(referee, run, bulletin, send)));
        lead.work()?;
        drop(ends_the_others);
        if let Some(rater) = rater {
            lead.referee = Some(rater.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        anyhow::Ok(())
    })?;
    lead.finish()
}

/// Lets the other threads go however the leading thread leaves, a panic included.
struct EndOnDrop<'a>(&'a Bulletin);

impl Drop for EndOnDrop<'_> {
    fn drop(&mut self) {
        self.0.is_over.store(true, Relaxed);
    }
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
            let (deadline, interrupt) = (self.deadline(), self.resources.interrupt);
            let should_stop =
                || interrupt.load(Relaxed) || deadline.is_some_and(|deadline| Instant::now() >= deadline);
            if should_stop() {
                return Ok(());
            }
            self.take_events()?;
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
            match self.player.as_mut().filter(|_| !self.bulletin.is_paused()) {
                Some(player) => {
                    if let Some(delivery) = player.play_shard(self.job.games.is_none(), &should_stop)? {
                        self.take(delivery);
                    }
                }
                None => std::thread::sleep(Duration::from_millis(10)),
            }
        }
    }

    fn take_events(&mut self) -> Result<()> {
        while let Ok(event) = self.inbox.try_recv() {
            match event? {
                Event::Played(delivery) => self.take(delivery),
                Event::Collected(delivery) => {
                    self.bulletin.samples.fetch_add(delivery.name.samples, Relaxed);
                    self.take(delivery);
                }
                Event::Rated(rating) => self.announce(&rating)?,
                Event::Warning(warning) => self.progress.note(&warning),
            }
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

    /// Looks for what a trainer in another process has written.
    fn poll(&mut self) -> Result<()> {
        if let Some(note) =
            self.follower.as_mut().map_or(Ok(None), |follower| follower.follow(self.run, self.bulletin))?
        {
            self.progress.note(&note);
        }
        let newest = if self.fitting.is_none() { self.run.checkpoints()?.pop() } else { None };
        if let Some(newest) = newest {
            if self.job.stages == Stages::SelfPlay && newest > self.bulletin.latest().steps {
                match self.run.load_checkpoint(newest) {
                    // A newer one has replaced it since the listing.
                    Err(_) if !self.run.checkpoint(newest).exists() => {}
                    weights => self.publish(weights?)?,
                }
            }
            self.rate(newest, false)?;
        }
        self.last_poll = Instant::now();
        Ok(())
    }

    /// Hands new weights to the players, whose games go on.
    fn publish(&mut self, weights: Weights) -> Result<()> {
        let started = Instant::now();
        let playable = Playable::new(weights, self.run, self.device)?;
        if let Some((stations, weights)) = self.stations.as_ref().zip(playable.for_devices()) {
            stations.load(weights)?;
            self.next_publishing = started + (started.elapsed() * PUBLISHING_SHARE).max(2 * FITTING_SPELL);
        }
        self.bulletin.publish(playable);
        Ok(())
    }

    /// The backlog of samples at which the players wait. It must stay well inside the window, or samples would
    /// leave that without their share of training. A teacher's samples never go stale, so it need not wait.
    fn allowed_backlog(&self, samples: u64) -> f64 {
        let (settings, shard) = (&self.run.config.training, self.bulletin.shard_size());
        if self.is_taught {
            return (settings.most_window / 2) as f64;
        }
        let most = (settings.window_size(samples) / 3).max(2 * SHARDS_AHEAD * shard);
        let has_other_workers = self.job.stages == Stages::Fit;
        (if has_other_workers { most } else { most.min(SHARDS_AHEAD * self.resources.threads * shard) })
            as f64
    }

    /// Trains for a spell if there is a backlog, and says whether there was.
    fn fit(&mut self, should_stop: &dyn Fn() -> bool) -> Result<bool> {
        let Some(lead) = self.fitting.as_ref().map(|fitting| self.allowed_backlog(fitting.samples)) else {
            return Ok(false);
        };
        let Some(fitting) = self.fitting.as_mut().filter(|fitting| fitting.has_work()) else {
            self.bulletin.pause_at.store(u64::MAX, Relaxed);
            return Ok(false);
        };
        self.bulletin.pause_at.store(
            (fitting.samples as f64 - fitting.trainer.backlog(fitting.samples) + lead) as u64,
            Relaxed,
        );
        let (first_step, spell) = (fitting.trainer.steps(), Instant::now());
        let losses = fitting
            .trainer
            .fit(&fitting.window, fitting.samples, || should_stop() || spell.elapsed() > FITTING_SPELL)?;
        let steps = fitting.trainer.steps();
        self.meter.add_steps(steps - first_step, losses);
        self.meter.fitting += spell.elapsed();

        // A network that is far behind may be a new one, which should not play or be rated yet.
        let is_far_behind = fitting.trainer.backlog(fitting.samples) > 2.0 * lead;
        self.bulletin.is_far_behind.store(is_far_behind, Relaxed);
        // With one thread nobody plays during a backlog, and the clock must not decide which weights play after it.
        let is_wanted = self.job.stages == Stages::All
            && !self.is_taught
            && (self.resources.threads > 1 || self.stations.is_some() || !fitting.has_work());
        let is_due = steps >= self.bulletin.latest().steps + (steps / PUBLISHING_GAP.0).min(PUBLISHING_GAP.1)
            && Instant::now() >= self.next_publishing;
        let weights = (is_wanted && is_due && !is_far_behind).then(|| fitting.trainer.weights());
        let is_saved = fitting.is_checkpoint_due(Duration::from_secs_f64(self.readings.seconds));
        if is_saved {
            fitting.save()?;
        }
        weights.map(|weights| self.publish(weights)).transpose()?;
        if is_saved && !is_far_behind && self.referee.as_ref().is_some_and(|referee| referee.is_due(steps)) {
            self.bulletin.pause_at.store(u64::MAX, Relaxed);
            self.rate(steps, false)?;
        }
        Ok(true)
    }

    /// Rates the checkpoint if that is due, or in any case if it is the `last`, and says whether it did.
    fn rate(&mut self, steps: u64, is_last: bool) -> Result<bool> {
        let is_due =
            |referee: &&mut Referee| if is_last { referee.is_new(steps) } else { referee.is_due(steps) };
        let Some(referee) = self.referee.as_mut().filter(is_due) else { return Ok(false) };
        let time = match self.job.duration {
            _ if self.resources.interrupt.load(Relaxed) => Duration::ZERO,
            _ if self.job.stages == Stages::All => referee.share_of_time(),
            Some(duration) => duration.saturating_sub(self.started.elapsed()),
            None => LONGEST_RATING,
        };
        // Ctrl-C is how an endless run ends, so the run's last checkpoint is still rated after it.
        let is_owed = is_last && self.job.stages == Stages::All;
        if is_last {
            self.progress.note(&format!("rating step {steps}"));
        }
        let rating =
            rate_and_export(referee, steps, time, &|| !is_owed && self.resources.interrupt.load(Relaxed))?;
        if is_last && rating.is_none() {
            self.progress
                .note(&format!("step {steps} is not rated yet; `moku evaluate` takes the time for it"));
        }
        Ok(rating.map(|rating| self.announce(&rating)).transpose()?.is_some())
    }

    /// Saves what the players finished last, and rates and exports the last checkpoint.
    fn finish(&mut self) -> Result<()> {
        self.take_events()?;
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
        let is_exported =
            self.run.checkpoints()?.pop().map_or(Ok(false), |newest| self.rate(newest, true))?;
        self.referee.as_ref().filter(|_| !is_exported).map_or(Ok(()), Referee::export)
    }
}
