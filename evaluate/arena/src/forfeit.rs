//! Losing a game to something other than a better move.

use serde::{Deserialize, Serialize};

/// The kinds of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Cause {
    Crash,
    Timeout,
    Flood,
    Illegal,
    Refusal,
    /// No forfeit, since no game was played: it ends the match.
    #[serde(skip)]
    Start,
    /// Nor is this: a GPU has failed.
    #[serde(skip)]
    Device,
}

/// Why a player forfeits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Fault {
    pub cause: Cause,
    pub reason: String,
}

impl Fault {
    pub fn new(cause: Cause, reason: impl Into<String>) -> Self {
        Self { cause, reason: reason.into() }
    }
}

/// The start of something that an engine printed, made safe for a terminal.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(120).map(|c| if c.is_control() { ' ' } else { c }).collect()
}
