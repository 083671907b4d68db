//! The trainer and the run directory: replay window, losses, optimiser, checkpoints, TensorBoard, and the loop
//! that joins self-play, fitting and evaluation.
//!
//! The stages meet only in the run directory, through files that are written whole or not at all. [`work`] runs
//! any of them in one process; several processes may share a run, each with some of the stages.

mod batch;
mod evaluation;
mod export;
mod job;
mod metrics;
mod optimiser;
mod pace;
mod players;
mod self_check;
mod session;
mod stations;
mod tensorboard;
mod trainer;
mod trial;
mod window;

pub use export::export_samples;
pub use job::{Exporter, Job, Resources, Stages};
pub use self_check::{CHECKS, Checkup, Finding};
pub use session::{Teacher, distil, work};
pub use stations::{BatchedSpeed, batched_speed};
pub use trainer::training_speed;
pub use trial::{Trial, processor_time};
