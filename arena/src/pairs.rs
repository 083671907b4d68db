//! Statistics of paired games. The two games of a pair share an opening, so the pair is the sample.

use serde::{Deserialize, Serialize};

/// Standard deviations in half of a 95% interval.
pub const Z95: f64 = 1.959_964;
pub(crate) const ELO_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;

/// The number of pairs in which the first player scored 0, ½, 1, 1½ and 2 points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Pairs(pub [u32; 5]);

/// The Elo difference that gives an expected `score`. It is infinite at 0 and 1.
fn elo_of(score: f64) -> f64 {
    400.0 * (score / (1.0 - score)).log10()
}

impl Pairs {
    /// Adds a pair in which the first player scored `half_points`, from 0 to 4.
    pub fn add(&mut self, half_points: usize) {
        self.0[half_points] += 1;
    }

    /// The number of pairs.
    pub fn count(&self) -> f64 {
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

    /// The variance as a share of the most that the mean allows. Two imagined pairs at the value for
    /// independent games without draws, one half, keep it from zero when all pairs agree.
    pub(crate) fn dispersion(&self) -> f64 {
        let most = self.score() * (1.0 - self.score());
        let seen = if most > 0.0 { self.variance() / most } else { 0.5 };
        (self.count() * seen + 1.0) / (self.count() + 2.0)
    }

    /// The 95% interval of the score: Wilson's, for as many independent trials as the pairs are worth. For
    /// many pairs it is the usual mean ± 1.96 standard errors, and it stays honest for a clean sweep.
    pub fn score_interval(&self) -> [f64; 2] {
        if self.count() == 0.0 {
            return [0.0, 1.0];
        }
        let (score, widening) = (self.score(), Z95 * Z95 * self.dispersion() / self.count());
        let half = (widening * score * (1.0 - score) + widening * widening / 4.0).sqrt();
        [-half, half].map(|half| ((score + widening / 2.0 + half) / (1.0 + widening)).clamp(0.0, 1.0))
    }

    /// The first player's lead in Elo, and its 95% interval. To keep them finite, no score counts as nearer to
    /// 0 or 1 than half a draw would bring it.
    pub fn elo(&self) -> (f64, [f64; 2]) {
        let margin = 0.125 / self.count().max(1.0);
        let elo = |score: f64| elo_of(score.clamp(margin, 1.0 - margin));
        (if self.count() == 0.0 { 0.0 } else { elo(self.score()) }, self.score_interval().map(elo))
    }

    /// The log-likelihood ratio of a lead of `high` against one of `low`, both in normalised Elo, by fishtest's
    /// closed form.
    pub fn log_likelihood_ratio(&self, low: f64, high: f64) -> f64 {
        const NORMALISED_ELO: f64 = 800.0 / std::f64::consts::LN_10;
        let t = (self.score() - 0.5) / (2.0 * self.variance().max(1e-3)).sqrt();
        let misfit = |bound: f64| 1.0 + (t - bound / NORMALISED_ELO).powi(2);
        self.count() * (misfit(low) / misfit(high)).ln()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Published results of Stockfish (b52f01471) and Monty (78c7708).
    #[test]
    fn published_tests_come_out_alike() {
        let near = |value: f64, expected: f64| {
            assert!((value - expected).abs() < 0.011, "{value} is not {expected}")
        };
        near(Pairs([1721, 77704, 208246, 77189, 1732]).log_likelihood_ratio(-1.75, 0.25), 3.19);
        let monty = Pairs([62, 1528, 3234, 1465, 50]);
        near(monty.log_likelihood_ratio(1.0, 5.0), -3.18);
        let (elo, [low, high]) = monty.elo();
        near(elo, -2.38);
        near(low, -5.53);
        near(high, 0.77);
    }

    #[test]
    fn a_sweep_has_a_finite_interval_of_some_width() {
        let (elo, [low, high]) = Pairs([0, 0, 0, 0, 10]).elo();
        assert!(100.0 < low && low < elo && elo <= high && high.is_finite());
    }

    #[test]
    fn intervals_cover_the_truth_when_openings_are_lopsided() {
        let mut rng = fastrand::Rng::with_seed(1);
        let covers = |_: &u32| {
            let mut pairs = Pairs::default();
            for _ in 0..60 {
                let bias = 0.35 * rng.f64();
                pairs.add(2 * [0.6 + bias, 0.6 - bias].iter().filter(|&&chance| rng.f64() < chance).count());
            }
            let [low, high] = pairs.score_interval();
            (low..=high).contains(&0.6)
        };
        let covered = (0..4000).filter(covers).count();
        assert!((3720..=3880).contains(&covered), "{covered} of 4000");
    }
}
