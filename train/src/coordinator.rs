//! One process's work on a run. Other threads play, collect shards or rate; this one does whatever is most pressing,
//! and plays when nothing is.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_base::{Progress, note};
use moku_infer::Weights;
use moku_runs::{Run, Status};
use moku_selfplay::{Shard, ShardName};
use tch::Device;

use crate::evaluator::{Evaluator, LONGEST_RATING};
use crate::job::{Job, Resources, Stages};
use crate::learner::{FITTING_SPELL, Learner};
use crate::placement::Placement;
use crate::remote::{Follower, collect_shards};
use crate::reporter::Reporter;
use crate::set_up::open_run;
use crate::shared::{Event, Shared};
use crate::student::Student;
use crate::tensorboard::EventFile;
use crate::weight_store::{WeightStore, untrained_weights};
use crate::worker::{Worker, shard_size};

/// How often the directory is searched for a trainer's work.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// The trainer may fall this many shards behind for each thread before the workers wait for it.
const SHARDS_AHEAD: usize = 8;
/// With more threads than this, the coordinator has enough to do without playing.
const MOST_THREADS_TO_JOIN_IN: usize = 4;
/// A longer time limit only keeps a stage from ending when it has caught up, so no time left is shown.
const ENDLESS: Duration = Duration::from_secs(365 * 86_400);

struct Coordinator<'a> {
    job: &'a Job,
    run: &'a Run,
    placement: &'a Placement<'a>,
    interrupt: &'a AtomicBool,
    started: Instant,
    shared: &'a Shared,
    store: &'a WeightStore<'a>,
    inbox: Receiver<Event>,
    learner: Option<Learner<'a>>,
    evaluator: Option<Evaluator<'a>>,
    to_student: Option<Sender<(ShardName, Shard)>>,
    reporter: Reporter<'a>,
}

/// Does the job, with progress on standard error, and returns the run's status afterwards.
pub fn work(job: &Job, resources: Resources) -> Result<Status> {
    let (started, devices) = (Instant::now(), moku_model::select_devices(resources.device)?);
    let (run, _locks) = open_run(job, resources, devices[0])?;
    moku_model::guard(|| coordinate(job, resources, &run, &devices, None, started))?
}

/// Starts the job's stages in a run that is open, and sees them to their end.
pub(crate) fn coordinate(
    job: &Job,
    resources: Resources,
    run: &Run,
    devices: &[Device],
    teacher: Option<Weights>,
    started: Instant,
) -> Result<Status> {
    let (stages, Resources { threads, interrupt, exporter, .. }) = (job.stages, resources);
    let teachers_network = teacher.as_ref().map(|teacher| teacher.architecture);
    let placement = &Placement::choose(stages, resources, run, devices, teachers_network)?;
    moku_model::limit_threads(placement.libtorch_threads);

    // Whatever may refuse the run is read before anything in it is changed.
    let (shards, mut metrics) = (run.shards()?, run.metrics()?);
    let newest = run
        .checkpoints()?
        .pop()
        .map_or_else(|| untrained_weights(run), |steps| run.load_checkpoint(steps))?;
    let (old, new) =
        (newest.architecture, run.config.network_after(shards.samples(), Some(newest.architecture)));
    let is_watched = job.until_samples.is_some();
    if !is_watched {
        note!("{}: {}, {new}", run.directory.display(), run.game_names().join(" and "));
    }
    if !old.grows_into(new) && stages != Stages::Evaluate {
        note!("note: a {new} replaces the {old}, and learns afresh from the run's games before it plays");
    }
    let own_exporter =
        || (!run.config.training.student).then(|| anyhow::Ok((exporter()?, run.player()))).transpose();
    let evaluator = || Evaluator::new(run, placement.rating(), own_exporter()?);
    let mut evaluator = (stages.include(Stages::Evaluate) && !is_watched).then(evaluator).transpose()?;
    let learner = stages
        .include(Stages::Fit)
        .then(|| Learner::resume(run, (run, &shards), placement.training))
        .transpose()?;
    let (students_run, (to_student, for_student)) =
        ((placement.student_threads > 0).then(|| run.student()).transpose()?, channel());
    let resume =
        |own| Student::resume(own, (run, &shards), placement.student_threads, exporter()?, for_student);
    let student = students_run.as_ref().map(resume).transpose()?;
    let store = &WeightStore::open(run, placement, teacher.unwrap_or(newest))?;
    metrics.scalars.retain(|tag, _| !tag.starts_with("device/") && !tag.starts_with("waiting/"));
    metrics.devices = placement.describe(store.pools.first(), learner.as_ref().is_some_and(|it| it.is_mixed));
    if !is_watched {
        note!("{}", metrics.devices.join("\n"));
    }

    let (sender, inbox) = channel();
    let shared = &Shared::new(sender, &shards, job.games);
    // Processes that only play must differ even when they start from the same run at the same moment.
    let seed = job.seed.unwrap_or_else(|| if stages == Stages::All { run.seed } else { fastrand::u64(..) });
    let mut seeds = fastrand::Rng::with_seed(seed ^ shards.games().rotate_left(32));
    let count = store.pools.first().map_or(threads, |pool| pool.search_threads);
    let count = if stages.include(Stages::SelfPlay) { count } else { 0 };
    let mut workers: Vec<_> =
        (0..count).map(|_| Worker::new(run, store, shared, seeds.u64(..), count)).collect();
    let ids: Vec<_> = workers.iter().map(|worker| worker.id).collect();
    let joins_in = threads <= MOST_THREADS_TO_JOIN_IN || learner.is_none();
    let own_worker = workers.pop_if(|_| store.pools.is_empty()).filter(|_| joins_in);
    // Rating on a device is mostly waiting, which the trainer must not do.
    let beside = evaluator.take_if(|_| stages == Stages::All && !placement.is_native);

    let reporter = Reporter {
        run,
        shared,
        progress: Progress::start(),
        events: (stages != Stages::SelfPlay).then(|| EventFile::create(&run.tensorboard())).transpose()?,
        metrics,
        games: shards.games(),
        workers: workers.len() + usize::from(own_worker.is_some()),
        meter: Default::default(),
        last_report: (Instant::now(), false),
        pictured: 0,
    };
    let mut coordinator = Coordinator {
        job,
        run,
        placement,
        interrupt,
        started,
        shared,
        store,
        inbox,
        learner,
        evaluator,
        to_student: student.is_some().then_some(to_student),
        reporter,
    };
    let student = std::thread::scope(|scope| {
        let ends_the_others = EndOnDrop(shared);
        workers.into_iter().for_each(|worker| drop(scope.spawn(|| worker.keep_playing())));
        if stages.include(Stages::Fit) {
            scope.spawn(|| collect_shards(run, shared, shards.names, &ids));
        }
        let beside = beside.map(|evaluator| scope.spawn(|| evaluator.keep_rating(shared)));
        let student = student.map(|student| scope.spawn(|| student.keep_learning(shared)));
        coordinator.take_turns(own_worker)?;
        drop(ends_the_others);
        // A worker whose move crawls may never return.
        coordinator.learner.as_mut().map(Learner::save).transpose()?;
        if let Some(beside) = beside {
            // Nothing else needs the cores during the last rating.
            coordinator.evaluator.insert(beside.join().expect("rating is guarded")).threads = threads;
        }
        anyhow::Ok(student.map(|student| student.join().expect("the student is guarded")))
    })?;
    coordinator.take_events()?;
    // A job with no time limit has time for the student to catch up.
    let should_hurry = || job.duration.is_some() || interrupt.load(Relaxed);
    std::thread::scope(|scope| {
        let student =
            student.map(|student| scope.spawn(|| moku_model::guard(|| student.finish(&should_hurry))?));
        coordinator.finish()?;
        student.map_or(Ok(()), |student| student.join().expect("the student is guarded"))
    })?;
    // A distillation has worked with other settings than the run keeps.
    Status::of(&Run::open(&run.directory)?)
}

/// Lets the other threads go however the coordinator leaves, a panic included.
struct EndOnDrop<'a>(&'a Shared);

impl Drop for EndOnDrop<'_> {
    fn drop(&mut self) {
        self.0.is_over.store(true, Relaxed);
    }
}

impl Coordinator<'_> {
    fn take_turns(&mut self, mut worker: Option<Worker>) -> Result<()> {
        let (&Job { stages, duration, games, until_samples, .. }, interrupt) = (self.job, self.interrupt);
        let follows = stages == Stages::SelfPlay && games.is_none();
        let mut follower = follows.then(|| Follower::new(self.run, duration.is_none()));
        let mut last_poll = Instant::now();
        loop {
            // Work ends early enough for the last checkpoint to be rated within the time given.
            let evaluator = self.evaluator.as_ref().filter(|_| stages == Stages::All);
            let rating = evaluator.map_or(Duration::ZERO, |evaluator| evaluator.last_duration);
            let deadline = duration.map(|duration| self.started + duration - rating.min(duration / 10));
            let should_stop = || interrupt.load(Relaxed) || deadline.is_some_and(|end| Instant::now() >= end);
            if should_stop() {
                return Ok(());
            }
            self.take_events()?;
            if last_poll.elapsed() > POLL_INTERVAL && self.learner.is_none() {
                self.follow_trainer(follower.as_mut())?;
                last_poll = Instant::now();
            }
            self.report(false)?;
            if self.fit(&should_stop)? {
                continue;
            }
            if self.shared.games_left.load(Relaxed) == 0
                || until_samples.is_some_and(|samples| self.shared.samples.load(Relaxed) >= samples)
                || !stages.include(Stages::SelfPlay) && duration.is_none()
            {
                return Ok(());
            }
            match worker.as_mut().filter(|_| !self.shared.is_paused()) {
                Some(worker) => worker.play_shard(games.or(until_samples).is_none(), &should_stop)?,
                None => std::thread::sleep(Duration::from_millis(10)),
            }
        }
    }

    /// New shards go into the replay buffer here.
    fn take_events(&mut self) -> Result<()> {
        for event in self.inbox.try_iter() {
            match event {
                Event::Shard(name, shard, tally) => {
                    self.reporter.games += name.games;
                    self.reporter.meter.add_shard(&self.run.plain_game(shard.place), &shard, tally);
                    self.to_student.iter().for_each(|student| drop(student.send((name, shard.clone()))));
                    if let Some(learner) = &mut self.learner {
                        learner.add(name, shard, 0);
                    }
                }
                Event::Rated(by_game, rating) => self.reporter.announce(&rating, &by_game)?,
                Event::Warning(warning) => self.reporter.progress.note(&warning),
                Event::Failed(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Plays or rates what a trainer in another process has written.
    fn follow_trainer(&mut self, follower: Option<&mut Follower>) -> Result<()> {
        if let Some(note) = follower.map_or(Ok(None), |follower| follower.follow(self.run, self.shared))? {
            self.reporter.progress.note(&note);
        }
        let Some(newest) = self.run.checkpoints()?.pop() else { return Ok(()) };
        if self.job.stages == Stages::SelfPlay && newest > self.store.latest().steps {
            match self.run.load_checkpoint(newest) {
                // A newer one has replaced it since the listing.
                Err(_) if !self.run.checkpoint(newest).exists() => {}
                weights => self.store.publish(weights?)?,
            }
        }
        self.rate(newest, false).map(drop)
    }

    /// The backlog of samples at which the workers wait. It must stay well inside the window, or samples would
    /// leave that without their share of training. A teacher's samples never go stale, so it need not wait.
    fn allowed_backlog(&self, samples: u64) -> usize {
        let settings = &self.run.config.training;
        let ahead = SHARDS_AHEAD * shard_size(self.shared.samples.load(Relaxed));
        let most = (settings.window_size(samples) / 3).max(2 * ahead);
        match self.job.stages {
            _ if self.placement.is_taught => settings.most_window / 2,
            Stages::Fit => most,
            _ => most.min(ahead * self.placement.threads),
        }
    }

    /// Trains for a spell if there is a backlog, and says whether there was. What is learned goes to the workers, to a
    /// checkpoint and to be rated, as each falls due.
    fn fit(&mut self, should_stop: &dyn Fn() -> bool) -> Result<bool> {
        let Some(samples) = self.learner.as_ref().map(|learner| learner.samples) else { return Ok(false) };
        let allowed = self.allowed_backlog(samples) as f64;
        let Some(learner) = self.learner.as_mut().filter(|learner| learner.has_work()) else {
            self.shared.pause_at.store(u64::MAX, Relaxed);
            return Ok(false);
        };
        let trainer = &learner.trainer;
        self.shared.pause_at.store((samples as f64 - trainer.backlog(samples) + allowed) as u64, Relaxed);
        let (first_step, spell) = (trainer.steps(), Instant::now());
        let losses = learner.fit(|| should_stop() || spell.elapsed() > FITTING_SPELL)?;
        let trainer = &learner.trainer;
        let (steps, is_far_behind) = (trainer.steps(), trainer.backlog(samples) > 2.0 * allowed);
        self.reporter.meter.add_steps(steps - first_step, losses, spell.elapsed());
        self.shared.is_far_behind.store(is_far_behind, Relaxed);

        let is_saved = learner.is_checkpoint_due(Duration::from_secs_f64(self.reporter.metrics.seconds));
        if is_saved {
            learner.save()?;
        }
        // With one thread nobody plays during a backlog, and the clock must not decide which weights play after it.
        let is_wanted = self.job.stages == Stages::All
            && !self.placement.is_taught
            && (self.placement.threads > 1 || !self.store.pools.is_empty() || !learner.has_work());
        if is_wanted && !is_far_behind && self.store.is_due(steps) {
            self.store.publish(learner.trainer.weights())?;
        }
        if is_saved && !is_far_behind && self.evaluator.as_ref().is_some_and(|it| it.is_due(steps)) {
            self.shared.pause_at.store(u64::MAX, Relaxed);
            self.rate(steps, false)?;
        }
        Ok(true)
    }

    /// Rates the checkpoint if that is due, or in any case if it is the last, and says whether it did.
    fn rate(&mut self, steps: u64, is_last: bool) -> Result<bool> {
        let is_due = |it: &&mut Evaluator| if is_last { it.is_new(steps) } else { it.is_due(steps) };
        let Some(evaluator) = self.evaluator.as_mut().filter(is_due) else { return Ok(false) };
        let time = match self.job.duration {
            _ if self.interrupt.load(Relaxed) => Duration::ZERO,
            _ if self.job.stages == Stages::All => evaluator.share_of_time(),
            Some(duration) => duration.saturating_sub(self.started.elapsed()),
            None => LONGEST_RATING,
        };
        // Ctrl-C is how an endless run ends, so the run's last checkpoint is still rated after it.
        let (is_owed, progress) = (is_last && self.job.stages == Stages::All, &mut self.reporter.progress);
        if is_last {
            progress.note(&format!("rating step {steps}"));
        }
        let rating = evaluator.rate(steps, time, &|| !is_owed && self.interrupt.load(Relaxed))?;
        if is_last && rating.is_none() {
            progress.note(&format!("step {steps} is not rated yet; `moku evaluate` takes the time for it"));
        }
        Ok(rating
            .map(|rating| self.reporter.announce(&rating, &evaluator.by_game(steps)))
            .transpose()?
            .is_some())
    }

    fn report(&mut self, is_last: bool) -> Result<()> {
        self.reporter.report(self.learner.as_mut(), &self.store.pools, is_last)?;
        let limit = self.job.duration.filter(|&duration| duration < ENDLESS);
        let by_time = limit.map(|duration| self.started.elapsed().div_duration_f64(duration));
        let by_games =
            self.job.games.map(|all| 1.0 - self.shared.games_left.load(Relaxed) as f64 / all as f64);
        let done = by_time.into_iter().chain(by_games).reduce(f64::max);
        match (&self.learner, self.evaluator.as_ref().map(|it| it.ratings.checkpoints.len())) {
            _ if self.job.until_samples.is_some() => {}
            (None, Some(rated)) => {
                self.reporter.progress.update(done, || format!("{rated} checkpoints rated"))
            }
            (learner, _) => self.reporter.show(done, learner.as_ref().map(|it| it.trainer.steps())),
        }
        Ok(())
    }

    /// Saves, rates and exports the last checkpoint.
    fn finish(&mut self) -> Result<()> {
        if self.learner.as_ref().is_some_and(|learner| learner.trainer.steps() == 0) {
            self.fit(&|| false)?;
        }
        self.learner.as_mut().map_or(Ok(()), Learner::save)?;
        if let Some(learner) = self.learner.as_ref().filter(|learner| learner.trainer.steps() == 0) {
            let (have, need) = (learner.buffer.sample_count(), learner.trainer.batch_size());
            let warning =
                format!("warning: nothing was trained: there are {have} samples, and a step needs {need}");
            self.reporter.progress.note(&warning);
        }
        self.report(true)?;
        let is_exported =
            self.run.checkpoints()?.pop().map_or(Ok(false), |newest| self.rate(newest, true))?;
        self.evaluator.as_ref().filter(|_| !is_exported).map_or(Ok(()), Evaluator::export)
    }
}
