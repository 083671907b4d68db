//! The trainer and the run directory: replay window, losses, optimiser, checkpoints, TensorBoard, and the loop
//! that joins self-play, fitting and evaluation.
//!
//! The stages meet only in the run directory, through files that are written whole or not at all. [`work`] runs
//! any of them in one process; several processes may share a run, each with some of the stages.

mod batch;
mod config;
mod evaluation;
mod metrics;
mod optimiser;
mod players;
mod run;
mod session;
mod status;
mod tensorboard;
mod trainer;
mod trial;
mod window;

use config::Config;
pub use session::{Job, Stages, work};
pub use status::Status;
pub use trainer::training_speed;
pub use trial::Trial;
