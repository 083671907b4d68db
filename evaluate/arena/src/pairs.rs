//! Statistics of paired games. The two games of a pair share an opening, so the pair is the sample.

use serde::Serialize;

/// The number of pairs in which the first player scored 0, ½, 1, 1½ and 2 points.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(transparent)]
pub struct Pairs(pub [u32; 5]);

impl Pairs {
    /// Adds a pair in which the first player scored `half_points`, from 0 to 4.
    pub(crate) fn add(&mut self, half_points: usize) {
        self.0[half_points] += 1;
    }

    /// The number of pairs.
    pub(crate) fn count(&self) -> f64 {
        self.0.iter().copied().map(f64::from).sum()
    }

    fn mean_of(&self, of_score: impl Fn(f64) -> f64) -> f64 {
        let total: f64 = self
            .0
            .iter()
            .zip(0..)
            .map(|(&count, bin)| f64::from(count) * of_score(f64::from(bin) / 4.0))
            .sum();
        total / self.count().max(1.0)
    }

    /// The first player's mean score, from 0 to 1.
    pub fn score(&self) -> f64 {
        self.mean_of(|score| score)
    }

    /// The variance of a pair's score.
    pub(crate) fn variance(&self) -> f64 {
        let mean = self.score();
        self.mean_of(|score| (score - mean).powi(2))
    }
}
