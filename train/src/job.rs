//! What a process is asked to do on a run, and what it has to do it with.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::Result;
use moku_games::Variant;
use moku_infer::Weights;

/// Which stages a process runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stages {
    /// All three.
    #[default]
    All,
    /// Games with the newest checkpoint. Any number of processes may do this.
    SelfPlay,
    /// Training on the games. Without a time limit it ends when it has caught up with them.
    Fit,
    /// Rating checkpoints and exporting the best. Without a time limit it ends when it has caught up with them.
    Evaluate,
}

impl Stages {
    pub(crate) fn include(self, stage: Stages) -> bool {
        self == stage || self == Stages::All
    }
}

/// What to do, and for how long. Without a limit it goes on until it is interrupted.
#[derive(Clone, Default)]
pub struct Job {
    /// The stages to run.
    pub stages: Stages,
    /// The run, which is started if it does not exist.
    pub directory: PathBuf,
    /// Needed for a new run. An existing one must have the same.
    pub variants: Vec<Variant>,
    /// Files of positions from which self-play may start: one for all games, or one for each.
    pub openings: Vec<PathBuf>,
    /// A file of settings to change.
    pub config: Option<PathBuf>,
    /// A network for a new run to start from.
    pub from: Option<Weights>,
    /// Likewise for its student.
    pub student_from: Option<Weights>,
    /// With one thread and a number of games, the same seed gives the same network.
    pub seed: Option<u64>,
    /// The time to work.
    pub duration: Option<Duration>,
    /// The games to play.
    pub games: Option<u64>,
    /// The samples that the run is to reach, for a caller that judges the network and shows the progress itself.
    /// Nothing is then rated, exported or printed. With one thread, the same seed gives the same network.
    pub until_samples: Option<u64>,
    /// Whether a new run may start in a folder that holds other files.
    pub force: bool,
}

/// Writes a program that plays a network.
pub type Exporter = Box<dyn Fn(&Weights, &Path) -> Result<()> + Send + Sync>;

/// What the process has to work with.
#[derive(Clone, Copy)]
pub struct Resources<'a> {
    /// See [`moku_model::select_devices`].
    pub device: &'a str,
    /// The threads to keep busy.
    pub threads: usize,
    /// Set to end the work cleanly.
    pub interrupt: &'a AtomicBool,
    /// Gives what exports the run's best network, or says why nothing can.
    pub exporter: fn() -> Result<Exporter>,
}
