//! The rules of N-in-a-row games, their opening protocols and notation. The crate knows
//! nothing of search or tensors.
//!
//! A [`Variant`] is a validated set of rules, and a [`Game`] is a position under them. A turn is a
//! sequence of small [`Action`]s. The game says which *seat* acts; a seat may act several times
//! running, there may be more than two, and an opening protocol may change which colour it holds.
//!
//! ```
//! use moku_games::{Game, Outcome, Variant};
//!
//! let variant: Variant = "tic-tac-toe".parse()?;
//! let game = Game::from_moves(&variant, "a1 b1 b2 c1 c3")?;
//! assert_eq!(game.outcome(), Some(Outcome::Win(0)));
//! # anyhow::Ok(())
//! ```

mod action;
mod board;
mod book;
mod catalogue;
mod cell_set;
mod diagram;
mod file;
mod game;
mod notation;
mod opening;
mod outcome;
mod perft;
pub mod picture;
mod placement;
mod proof;
mod protocol;
mod threat_board;
mod typed;
mod variant;
mod wording;

// The insides of the two engines, from which `moku-features` reads a position.
#[doc(hidden)]
pub mod grid;
#[doc(hidden)]
pub mod parts;
#[doc(hidden)]
pub mod position;
#[doc(hidden)]
pub mod stones;

pub use action::{Action, Button};
pub use book::{Book, BookLines, Form, Images, StoredBook};
pub use catalogue::catalogue;
pub use file::{Entry, Parameter};
pub use game::Game;
pub use grid::MAX_SIDE;
pub use opening::UpcomingChoice;
pub use outcome::{Ending, MAX_SEATS, Outcome, SEATS};
pub use parts::has_crawled;
pub use perft::{perft, perft_with_progress};
pub use placement::Placement;
pub use proof::{Checked, Checker, Lemma, ProofTree};
pub use protocol::{Protocol, protocols};
pub use stones::{Foul, Tactic};
pub use threat_board::{Effort, Fours, Replies, ThreatBoard};
pub use typed::{is_result, plain_text};
pub use variant::Variant;
