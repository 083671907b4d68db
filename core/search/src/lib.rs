//! Monte Carlo search over any Moku game. It knows [`moku_games::Game`] and [`Evaluator`], and no network.
//!
//! Values are kept for each seat, positions reached by different orders share a node, and proofs
//! propagate. [`Search::think`] plays one position with PUCT. Self-play instead steps many searches with
//! [`Search::next_leaf`], using Gumbel sampling at the root, so that their leaves form one batch.
//! [`solver`] finds exact values instead.
//!
//! ```
//! use moku_games::Game;
//! use moku_search::{Limits, Rollouts, Search, SearchParams};
//!
//! let variant = "tic-tac-toe".parse()?;
//! let game = Game::from_moves(&variant, "a1 b2 c3")?;
//! let mut search = Search::new(&game, SearchParams::for_rollouts(), 1 << 20, 1);
//! let action = search.think(&game, &mut [Box::new(Rollouts::new(1))], &Limits::simulations(5000), &mut |_| {});
//! assert!(["b1", "a2", "c2", "b3"].contains(&&*variant.name(action)), "a corner loses");
//! # anyhow::Ok(())
//! ```

mod compact;
mod evaluator;
mod gumbel;
mod openings;
mod params;
mod prefetch;
mod race;
mod report;
mod rollouts;
mod search;
mod select;
pub mod solver;
mod think;
mod tree;
mod value;
mod walker;

pub use evaluator::{Evaluator, Leaf};
pub use openings::{BookSpec, OpeningSampler, balanced_book};
pub use params::SearchParams;
pub use race::Race;
pub use report::Candidate;
pub use rollouts::Rollouts;
pub use search::{Plan, Search};
pub use think::Limits;
pub use value::{Proof, Value};
