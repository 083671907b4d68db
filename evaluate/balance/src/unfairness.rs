//! What variants are ranked by, and which differences between them are beyond chance.

use moku_arena::Estimate;

use crate::verdict::DRAWISH;

/// The best seat's lead. Draws and weak play shrink any lead, so they add more than a lead can be.
#[derive(Clone, Copy)]
pub struct Unfairness(Estimate);

impl Unfairness {
    pub fn new(lead: Estimate, draw_rate: f64, is_weak: bool) -> Self {
        let of = |lead| lead + f64::from(draw_rate >= DRAWISH) + 2.0 * f64::from(is_weak);
        Self(Estimate { mean: of(lead.mean), interval: lead.interval.map(of) })
    }

    /// The fairest first.
    pub fn order(self, other: Self) -> std::cmp::Ordering {
        self.0.mean.total_cmp(&other.0.mean)
    }

    /// Whether a player that is not weak wins most of the games, for one seat or another.
    pub fn is_decisive(self) -> bool {
        self.0.mean < 1.0
    }

    /// One more than the number of `others` that are fairer beyond chance.
    pub fn tier(self, others: &[Self]) -> usize {
        1 + others.iter().filter(|other| self.0.minus(other.0).interval[0] > 0.0).count()
    }
}
