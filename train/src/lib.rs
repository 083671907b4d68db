//! The trainer and the run directory: replay window, losses, optimiser, checkpoints, TensorBoard, and the loop
//! that joins self-play, fitting and evaluation.
//!
//! The stages meet only in the run directory, through files that are written whole or not at all. [`work`] runs
//! any of them in one process; several processes may share a run, each with some of the stages.

mod batch;
mod config;
mod evaluation;
mod export;
mod metrics;
mod optimiser;
mod pace;
mod players;
mod run;
mod self_check;
mod session;
mod stations;
mod status;
mod stock;
mod tensorboard;
mod trainer;
mod trial;
mod window;

use config::Config;
pub use export::export_samples;
pub use self_check::{CHECKS, Checkup, Finding};
pub use session::{Job, Stages, Teacher, distil, work};
pub use stations::{BatchedSpeed, batched_speed};
pub use status::Status;
pub use trainer::training_speed;
pub use trial::{Trial, processor_time};
