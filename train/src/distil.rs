//! Distillation: a run whose games are another network's.
//!
//! The student first gets the games from which the teacher learned last, with their deep searches. The teacher then
//! plays more with hardly any search, so that the targets are little more than its own evaluations, and cheap.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use moku_base::{note, require};
use moku_games::Variant;
use moku_infer::Weights;
use moku_runs::{Config, Run, Status};
use tch::Device;

use crate::coordinator::coordinate;
use crate::job::{Job, Resources, Stages};
use crate::set_up::open_run;

/// What holds during distillation, unless a config file says otherwise. The student's `run.toml` does not get it,
/// so that `moku train` can continue the run. The teacher's values are worth more than the results of its hasty
/// games, and none of its samples goes stale.
const SETTINGS: &str = "
selfplay = { first_simulations = 4, most_simulations = 4 }
training = { window_share = 1.0, reuse = 8.0, value_lambda = 0.3 }
";

/// A network to learn from.
pub struct Teacher {
    /// It may be for a related game.
    pub weights: Weights,
    /// Its run, if it has one.
    pub directory: Option<PathBuf>,
}

/// Trains the job's run, by default with the network that suits a CPU, on the teacher's games and evaluations. The
/// job's devices serve the teacher.
pub fn distil(job: &Job, resources: Resources, teacher: Teacher) -> Result<Status> {
    let (started, devices) = (Instant::now(), moku_model::select_devices(resources.device)?);
    let source = teacher.directory.as_deref().map(Run::open).transpose()?;
    let student = job.directory.canonicalize().ok();
    require!(
        source.as_ref().is_none_or(|source| source.directory.canonicalize().ok() != student),
        "the student needs a directory of its own; give another --run"
    );
    let stored = Run::find(&job.directory)?;
    let known = stored.as_ref().or(source.as_ref()).map_or_else(|| teacher.weights.games(), Run::games);
    let is_known = |asked: &Variant| known.iter().any(|known| asked.continues(known));
    let asks_for_known = job.variants.len() == known.len() && job.variants.iter().all(is_known);
    let variants = if job.variants.is_empty() || asks_for_known { known } else { job.variants.clone() };
    // Shards sort by their network's steps, and these must come before any that the student plays itself.
    let weights = teacher.weights.adapted_to_all(&variants)?.restarted();
    let job = &Job { stages: Stages::All, variants, ..job.clone() };
    let (mut run, _locks) = open_run(job, resources, Device::Cpu)?;
    let changes = Config::read_changes(job.config.as_deref())?;
    run.config = run.config.with_changes(&SETTINGS.parse()?)?.with_changes(&changes)?;
    let source = source.as_ref().filter(|source| source.is_for(&job.variants));
    let games = source.map_or(Ok(0), |source| run.copy_window(source))?;
    note!("teacher: {}, with {games} games from its run", weights.architecture);
    moku_model::guard(|| coordinate(job, resources, &run, &devices, Some(weights), started))?
}
