//! The evaluation stage: matches between players and outside engines, their statistics, and the ratings of a
//! run's checkpoints. It takes any [`moku_search::Evaluator`], and never links libtorch.

mod book;
mod clock;
mod dialogue;
mod duel;
mod engine;
mod evidence;
mod fingerprint;
mod forfeit;
mod interval;
mod journal;
mod ladder;
mod pairs;
mod player;
mod pool;
mod process;
mod ratings;
mod referee;
mod review;
pub mod run_folder;
mod schedule;
mod searcher;
mod seeded_lead;
mod spec;
mod sprt;
mod standings;
mod tournament;

pub use book::{Book, draw_opening, make_book};
pub use clock::TimeControl;
pub use duel::{Duellist, duel};
pub use evidence::Evidence;
pub use fingerprint::Fingerprint;
pub use interval::{Estimate, Observation, Sample, Z95};
pub use journal::Journal;
pub use ladder::Climb;
pub use pairs::Pairs;
pub use player::{Player, Seated};
use pool::Pool;
pub use ratings::{Rating, Ratings};
pub use review::{Judged, Verdict};
pub use searcher::{Searcher, Thinker};
pub use seeded_lead::SeededLead;
pub use spec::{Budget, PlayerSpec};
pub use sprt::Sprt;
pub use standings::Standings;
pub use tournament::{Match, Openings};
