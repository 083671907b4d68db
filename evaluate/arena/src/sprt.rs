//! The sequential probability ratio test, which ends a match as soon as its result is clear.

use std::str::FromStr;

use anyhow::Result;
use moku_base::input_error;
use serde::Serialize;

use crate::Evidence;

/// ln(0.95 / 0.05), for errors of 5% each way.
const BOUND: f64 = 2.944_439;
/// The variance of fewer pairs is too uncertain to stop on.
const LEAST_PAIRS: f64 = 16.0;

/// Two hypotheses about the first player's lead, in normalised Elo. It parses from `LOW,HIGH`.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Sprt {
    low: f64,
    high: f64,
}

impl FromStr for Sprt {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let bound = |text: &str| text.trim().parse::<f64>().ok().filter(|bound| bound.abs() <= 1000.0);
        let bounds = text.split_once(',').and_then(|(low, high)| bound(low).zip(bound(high)));
        let (low, high) = bounds
            .filter(|(low, high)| low < high)
            .ok_or_else(|| input_error!("give two bounds from -1000 to 1000, the lower first, as in 0,20"))?;
        Ok(Self { low, high })
    }
}

/// Where a test stands.
#[derive(Serialize)]
pub(crate) struct SprtState {
    #[serde(flatten)]
    test: Sprt,
    llr: f64,
    bounds: [f64; 2],
    /// `H0` for the low hypothesis and `H1` for the high one.
    pub accepted: Option<&'static str>,
}

impl Sprt {
    pub(crate) fn state(self, evidence: Evidence) -> SprtState {
        let llr = evidence.log_likelihood_ratio(self.low, self.high);
        let is_over = evidence.worth >= LEAST_PAIRS && llr.abs() >= BOUND;
        let accepted = is_over.then_some(if llr > 0.0 { "H1" } else { "H0" });
        SprtState { test: self, llr, bounds: [-BOUND, BOUND], accepted }
    }
}

impl std::fmt::Display for SprtState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Sprt { low, high } = self.test;
        write!(f, "SPRT ({low}, {high}): LLR {:.2} of ±{BOUND:.2}, ", self.llr)?;
        match self.accepted {
            Some(name) => {
                write!(f, "{name} accepted: the lead is nearer {}", if self.llr > 0.0 { high } else { low })
            }
            None => f.write_str("undecided"),
        }
    }
}
