//! The batched game generator and the sample files that it fills.
//!
//! Samples are games, not tensors: a [`Shard`] holds lists of actions with sparse search targets, and outlives
//! any change of network or inputs. The generator takes any [`moku_search::Evaluator`].
//!
//! For a GPU, a [`PipelinedGenerator`] on each search thread sends its leaves through one [`Pipeline`] to any
//! number of [`Accelerator`]s, and searches other games while they are away.

mod accelerator;
mod cache;
mod focus;
mod generator;
mod pipeline;
mod record;
mod shard;
mod simulated;

pub use accelerator::{Accelerator, DirectEvaluator, RowShape};
pub use generator::{Generator, PipelinedGenerator, Tally};
pub use pipeline::{Gauges, Pipeline, Sizes};
pub use record::{GameKind, GameRecord, Sample};
pub use shard::{Shard, ShardName};
pub use simulated::SimulatedDevice;
