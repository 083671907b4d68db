//! The run directory, in which the stages of training meet. No other crate knows its file names. Every file is
//! written whole or not at all, so a run may be read while it is in use.

mod config;
mod progress;
mod ratings;
mod run;
mod samples;
mod settings;
mod shards;
mod status;

pub use config::{Config, leading_game};
pub use progress::{Metrics, Pace};
pub use ratings::{Pairing, Rating, Ratings};
pub use run::{Run, names_of};
pub use settings::{Inference, SelfPlay, Training};
pub use shards::Shards;
pub use status::Status;
