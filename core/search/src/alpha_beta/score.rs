//! Scores: the log-odds of the mover's expected score, and above those two bands of forced wins.

use moku_games::Outcome;

use crate::{Proof, Value};

/// A win that is proven, less its length.
pub(super) const WIN: f32 = 4000.0;
/// Beyond this a score is proven. No window reaches there, so such a score is never a mere bound on the wrong side.
pub(super) const PROVEN: f32 = 2000.0;
/// A win against all the moves that were kept, less its length.
pub(super) const PRESUMED: f32 = 1000.0;
/// Beyond this a score is a forced result, proven or presumed.
pub(super) const FORCED: f32 = 100.0;
/// The width of a null window.
pub(super) const GRAIN: f32 = 0.001;

pub(super) fn of_value(value: &Value, seat: usize) -> f32 {
    let score = value.score(seat, 2).clamp(0.002, 0.998);
    (score / (1.0 - score)).ln()
}

/// The chance of a `draw` is kept as far as the score allows.
pub(super) fn to_value(score: f32, draw: f32, seat: usize) -> Value {
    // Only a proof is certain.
    let most = if score.abs() > PROVEN { 30.0 } else { 6.9 };
    let share = 1.0 / (1.0 + (-score.clamp(-most, most)).exp());
    let (half_draw, mut value) = ((draw / 2.0).min(share).min(1.0 - share), Value::default());
    (value.0[seat], value.0[1 - seat]) = (share - half_draw, 1.0 - share - half_draw);
    value
}

pub(super) fn to_proof(score: f32, seat: usize) -> Option<Proof> {
    let winner = if score > 0.0 { seat } else { 1 - seat };
    (score.abs() > PROVEN)
        .then(|| Proof { outcome: Outcome::Win(winner as u8), length: (WIN - score.abs()) as u16 })
}

/// A child's score as its parent sees it.
#[inline]
pub(super) fn earlier(score: f32) -> f32 {
    if score.abs() > FORCED { score.signum() - score } else { -score }
}
