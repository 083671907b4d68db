//! The batched game generator and the sample files that it fills.
//!
//! Samples are games, not tensors: a [`Shard`] holds lists of actions with sparse search targets, and outlives
//! any change of network or inputs. The generator takes any [`moku_search::Evaluator`].

mod generator;
mod record;
mod shard;

pub use generator::{Generator, Tally};
pub use record::{GameRecord, Sample};
pub use shard::{Shard, ShardName};
