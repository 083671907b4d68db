//! The evaluation stage: matches between players and outside engines, their statistics, and the ratings of a
//! run's checkpoints. It takes any [`moku_search::Evaluator`], and never links libtorch.

mod duel;
mod pairs;
mod pool;
mod ratings;

pub use duel::{Duellist, duel};
pub use pairs::{Pairs, elo_of};
pub use pool::Pool;
pub use ratings::{Rating, Ratings};
