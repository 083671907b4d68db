//! One process's work on a run.

mod distil;
mod fitting;
mod lead;
mod liaison;
mod placement;
mod rating;
mod set_up;

use std::time::Instant;

use anyhow::Result;
use moku_runs::{Run, Status};

pub use self::distil::{Teacher, distil};
use crate::job::{Job, Resources, Stages};

/// Does the job, with progress on standard error, and returns the run's status afterwards.
pub fn work(job: &Job, resources: Resources) -> Result<Status> {
    let started = Instant::now();
    let devices = moku_model::select_devices(resources.device)?;
    let (run, _claims) = set_up::open_run(job, resources, devices[0])?;
    moku_model::guard(|| lead::lead(job, resources, &run, &devices, None, started))??;
    Status::of(&Run::open(&run.directory)?)
}
