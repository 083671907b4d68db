//! Distillation: a run whose games are another network's.
//!
//! The student first gets the games from which the teacher learned last, with their deep searches. The teacher then
//! plays more with hardly any search, so that the targets are little more than its own evaluations, and cheap.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use moku_base::{cannot_write, input_error, note, require, write_atomically};
use moku_infer::Weights;
use moku_selfplay::ShardName;
use tch::Device;

use super::{Job, Stages, lead, set_up};
use crate::Status;
use crate::run::{Run, read_changes};
use crate::stock::Stock;
use crate::window::Window;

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
pub fn distil(job: &Job, teacher: Teacher) -> Result<Status> {
    let started = Instant::now();
    let devices = moku_model::select_devices(&job.device)?;
    let source = teacher.directory.as_deref().map(Run::open).transpose()?;
    let student = job.directory.canonicalize().ok();
    require!(
        source.as_ref().is_none_or(|source| source.directory.canonicalize().ok() != student),
        "the student needs a directory of its own; give another --run"
    );
    let stored =
        moku_arena::run_folder::exists(&job.directory).then(|| Run::open(&job.directory)).transpose()?;
    let known = stored.as_ref().or(source.as_ref()).map_or(&teacher.weights.variant, |run| &run.variant);
    let variant = job.variant.as_ref().filter(|asked| !asked.continues(known)).unwrap_or(known);
    // Shards sort by their network's steps, and these must come before any that the student plays itself.
    let weights = Weights { steps: 0, ..teacher.weights.adapted_to(variant)? };
    let job = &Job {
        stages: Stages::All,
        directory: job.directory.clone(),
        variant: Some(variant.clone()),
        config: job.config.clone(),
        from: job.from.clone(),
        device: job.device.clone(),
        ..*job
    };
    let (mut run, _claims) = set_up::open_run(job, Device::Cpu)?;
    let changes = job.config.as_deref().map(read_changes).transpose()?.unwrap_or_default();
    run.config = run.config.with_changes(&SETTINGS.parse()?)?.with_changes(&changes)?;
    let games = source
        .as_ref()
        .filter(|source| source.variant.has_rules_of(variant))
        .map_or(Ok(0), |source| copy_window(source, &run))?;
    note!("teacher: {}, with {games} games from its run", weights.architecture);
    moku_model::guard(|| lead::lead(job, &run, &devices, Some(weights), started))??;
    Status::read(&run.directory)
}

/// Gives the student the shards of the teacher's replay window that it lacks, and returns the games in the window.
fn copy_window(teacher: &Run, student: &Run) -> Result<u64> {
    let stock = Stock::of(teacher)?;
    let window = stock.newest(Window::size(&teacher.config.training, stock.samples()) as u64);
    // Shards that the student has pruned must not come back.
    let is_wanted = Stock::of(student)?.is_whole();
    fs::create_dir_all(student.samples()).map_err(|error| cannot_write(&student.samples(), error))?;
    for &name in window.iter().filter(|_| is_wanted) {
        let from = teacher.samples().join(name.file_name());
        let to = student.samples().join(ShardName { network_steps: 0, ..name }.file_name());
        if !to.exists() && !to.with_extension("rejected").exists() && fs::hard_link(&from, &to).is_err() {
            let bytes =
                fs::read(&from).map_err(|error| input_error!("cannot read {}: {error}", from.display()))?;
            write_atomically(&to, &bytes)?;
        }
    }
    Ok(window.iter().map(|shard| shard.games).sum())
}
