//! The balance lab: how fair is a variant or an opening rule?
//!
//! A [`study`] has each variant's players train, prepare and play themselves from the true start, in rounds of doubling
//! strength, and reads figures, intervals and a verdict from those games. The [`atlas`] does that for the whole catalogue.
//! Training is handed in as a function, so the crate never links libtorch.

mod atlas;
mod best_play;
mod book;
mod cast;
mod effects;
mod examination;
mod facts;
mod figures;
mod finding;
mod folder;
mod journal;
mod ladder;
mod measure;
mod networks;
mod openings;
mod people;
mod plan;
mod play;
mod rebalance;
mod report;
mod rounds;
mod study;
mod sweep;
mod unfairness;
mod variety;
mod verdict;
mod watch;
mod words;

pub use atlas::atlas;
pub use book::Preparation;
pub use finding::Findings;
pub use plan::{MOST_GAMES, MOST_ROUNDS, MOST_SEARCHES, Plan, Training, Work};
pub use rebalance::{Rebalanced, rebalance};
pub use study::study;
