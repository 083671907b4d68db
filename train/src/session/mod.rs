//! One process's work on a run.

mod distil;
mod fitting;
mod lead;
mod liaison;
mod placement;
mod rating;
mod set_up;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_games::Variant;
use moku_infer::Weights;

pub use self::distil::{Teacher, distil};
use crate::Status;

/// Which stages a process runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stages {
    /// All three.
    All,
    /// Games with the newest checkpoint. Any number of processes may do this.
    SelfPlay,
    /// Training on the games. Without a time limit it ends when it has caught up with them.
    Fit,
    /// Rating checkpoints and exporting the best. Without a time limit it ends when it has caught up with them.
    Evaluate,
}

impl Stages {
    fn include(self, stage: Stages) -> bool {
        self == stage || self == Stages::All
    }
}

/// What to do, and for how long.
pub struct Job<'a> {
    /// The stages to run.
    pub stages: Stages,
    /// The run, which is started if it does not exist.
    pub directory: PathBuf,
    /// Needed for a new run. An existing one must have the same.
    pub variant: Option<Variant>,
    /// A file of settings to change.
    pub config: Option<PathBuf>,
    /// A network for a new run to start from.
    pub from: Option<Weights>,
    /// See [`moku_model::select_devices`].
    pub device: String,
    /// The threads to keep busy.
    pub threads: usize,
    /// With one thread and a number of games, the same seed gives the same network.
    pub seed: Option<u64>,
    /// The time to work.
    pub duration: Option<Duration>,
    /// The games to play.
    pub games: Option<u64>,
    /// Whether a new run may start in a folder that holds other files.
    pub force: bool,
    /// Set to end the work cleanly.
    pub interrupt: &'a AtomicBool,
}

impl<'a> Job<'a> {
    /// All stages of the run in `directory`, until it is interrupted.
    pub fn new(directory: PathBuf, threads: usize, interrupt: &'a AtomicBool) -> Self {
        let (variant, config, from, seed, duration, games, force) = Default::default();
        let (stages, device) = (Stages::All, "auto".into());
        Self {
            stages,
            directory,
            variant,
            config,
            from,
            device,
            threads,
            seed,
            duration,
            games,
            force,
            interrupt,
        }
    }
}

/// Does the job, with progress on standard error, and returns the run's status afterwards.
pub fn work(job: &Job) -> Result<Status> {
    let started = Instant::now();
    let devices = moku_model::select_devices(&job.device)?;
    let (run, _claims) = set_up::open_run(job, devices[0])?;
    moku_model::guard(|| lead::lead(job, &run, &devices, None, started))??;
    Status::read(&run.directory)
}
