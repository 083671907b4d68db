//! Figures and seats as all outputs word them.

pub use moku_games::SEATS;

use moku_arena::Estimate;
use moku_games::Outcome;

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub fn whole_percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// Such as `[50.2, 69.1]`.
pub fn bounds([low, high]: [f64; 2]) -> String {
    format!("[{:.1}, {:.1}]", 100.0 * low, 100.0 * high)
}

/// Such as `60.0% [50.2, 69.1]`.
pub fn percent_within(estimate: Estimate) -> String {
    format!("{} {}", percent(estimate.mean), bounds(estimate.interval))
}

/// An exact value as a phrase: `draw`, or a seat that wins.
pub fn perfect_play(value: &str) -> String {
    if value == "draw" { "a draw".into() } else { format!("a win for the {value} seat") }
}

/// An exact value as files give it: `draw`, or the seat that wins.
pub fn value_name(outcome: Outcome) -> &'static str {
    if let Outcome::Win(seat) = outcome { SEATS[usize::from(seat)] } else { "draw" }
}
