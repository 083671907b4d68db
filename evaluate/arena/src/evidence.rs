//! What the pairs of a match show, when games may repeat or share an opening.

use std::collections::HashSet;

use serde::Serialize;

use crate::interval::score_interval;
use crate::{Fingerprint, Observation, Pairs, Sample};

pub(crate) const ELO_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;
/// The end of an interval that a clean sweep leaves open. JSON has no infinity.
pub(crate) const UNBOUNDED_ELO: f64 = 9999.0;

/// An end of an Elo interval, as infinity if it is open.
pub(crate) fn open_end(elo: f64) -> f64 {
    if elo.abs() == UNBOUNDED_ELO { elo * f64::INFINITY } else { elo }
}

/// Such as `+338 [-233, +inf]`.
pub(crate) fn elo_text((elo, interval): (f64, [f64; 2])) -> String {
    // Adding zero turns -0 into 0.
    let [elo, low, high] = [elo, open_end(interval[0]), open_end(interval[1])].map(|elo| elo.round() + 0.0);
    format!("{elo:+.0} [{low:+.0}, {high:+.0}]")
}

/// Pairs of games, with what they are worth.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Evidence {
    /// All that were played.
    pub pairs: Pairs,
    /// The number of independent pairs that would give the same precision.
    #[serde(rename = "effective_pairs")]
    pub(crate) worth: f64,
}

/// For pairs that are known to be independent.
impl From<Pairs> for Evidence {
    fn from(pairs: Pairs) -> Self {
        Self { pairs, worth: pairs.count() }
    }
}

impl Evidence {
    /// The variance as a share of the most that the mean allows. Two imagined pairs at the value for
    /// independent games without draws, one half, keep it from zero when all pairs agree.
    pub(crate) fn dispersion(&self) -> f64 {
        let most = self.pairs.score() * (1.0 - self.pairs.score());
        let seen = if most > 0.0 { self.pairs.variance() / most } else { 0.5 };
        (self.worth * seen + 1.0) / (self.worth + 2.0)
    }

    /// The 95% interval of the score.
    pub fn score_interval(&self) -> [f64; 2] {
        let seen = (0..).zip(self.pairs.0).filter(|&(_, count)| count > 0);
        let counts: Vec<_> = seen.map(|(bin, count)| (f64::from(bin) / 4.0, f64::from(count))).collect();
        score_interval(&counts, self.pairs.score(), self.worth)
    }

    /// The first player's lead in Elo, and its 95% interval. A sweep's lead is what half a draw would make it.
    pub(crate) fn elo(&self) -> (f64, [f64; 2]) {
        let elo =
            |score: f64| (ELO_PER_LOGIT * (score / (1.0 - score)).ln()).clamp(-UNBOUNDED_ELO, UNBOUNDED_ELO);
        let margin = 0.125 / self.worth.max(1.0);
        let score = match self.pairs.score() {
            _ if self.worth == 0.0 => 0.5,
            0.0 => margin,
            1.0 => 1.0 - margin,
            score => score,
        };
        (elo(score), self.score_interval().map(elo))
    }

    /// The log-likelihood ratio of a lead of `high` against one of `low`, both in normalised Elo, by fishtest's
    /// closed form.
    pub(crate) fn log_likelihood_ratio(&self, low: f64, high: f64) -> f64 {
        let t = (self.pairs.score() - 0.5) / (2.0 * self.pairs.variance().max(1e-3)).sqrt();
        let misfit = |bound: f64| 1.0 + (t - bound / (2.0 * ELO_PER_LOGIT)).powi(2);
        self.worth * (misfit(low) / misfit(high)).ln()
    }
}

/// The pairs of two players as they come.
#[derive(Default)]
pub(crate) struct Series {
    pairs: Pairs,
    sample: Sample,
    games: HashSet<u64>,
}

impl Series {
    /// Adds a pair, with hashes of its `games` and, if it was drawn from several, of its `opening`.
    pub fn add(&mut self, half_points: usize, games: [u64; 2], opening: Option<u64>) {
        let game = Fingerprint::of([games[0].min(games[1]), games[0].max(games[1])]);
        self.pairs.add(half_points);
        self.sample.add(Observation {
            value: half_points as f64 / 4.0,
            opening: opening.unwrap_or(game),
            game,
        });
        self.games.extend(games);
    }

    pub fn evidence(&self) -> Evidence {
        // Pairs that differ may still have a game in common.
        Evidence {
            pairs: self.pairs,
            worth: self.sample.effective_count().min(self.games.len() as f64 / 2.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// Published results of Stockfish (b52f01471) and Monty (78c7708).
    #[test]
    fn published_tests_come_out_alike() {
        let near = |value: f64, expected: f64| {
            assert!((value - expected).abs() < 0.011, "{value} is not {expected}")
        };
        let stockfish = Evidence::from(Pairs([1721, 77704, 208246, 77189, 1732]));
        near(stockfish.log_likelihood_ratio(-1.75, 0.25), 3.19);
        let monty = Evidence::from(Pairs([62, 1528, 3234, 1465, 50]));
        near(monty.log_likelihood_ratio(1.0, 5.0), -3.18);
        let (elo, [low, high]) = monty.elo();
        near(elo, -2.38);
        near(low, -5.53);
        near(high, 0.77);
    }

    #[test]
    fn a_sweep_leaves_its_interval_open() {
        assert_eq!(elo_text(Evidence::from(Pairs([0, 0, 0, 0, 1])).elo()), "+338 [-234, +inf]");
        for count in 1..200 {
            let (elo, [low, high]) = Evidence::from(Pairs([0, 0, 0, 0, count])).elo();
            assert!(low < elo && elo < high && high == UNBOUNDED_ELO);
            assert_eq!(Evidence::from(Pairs([count, 0, 0, 0, 0])).elo().1[0], -UNBOUNDED_ELO);
        }
    }

    #[test]
    fn repeated_pairs_and_games_count_once() {
        let (mut copies, mut half_copies) = (Series::default(), Series::default());
        for number in 1..100 {
            copies.add(4, [1, 2], None);
            half_copies.add(4, [0, number], None);
        }
        assert_eq!(copies.evidence().elo(), Evidence::from(Pairs([0, 0, 0, 0, 1])).elo());
        assert_eq!(half_copies.evidence().worth, 50.0);
    }

    #[test]
    fn elo_intervals_cover_the_truth() {
        const MATCHES: usize = 3000;
        let mut rng = Rng::with_seed(1);
        // An opening favours one seat by up to `bias`, and either has one pair of games, or ever new ones.
        for (name, pairs, openings, repeats, bias, score) in [
            ("lopsided openings", 60, 60, false, 0.35, 0.6),
            ("one pair, a lead of 600", 1, 1, false, 0.0, 0.97),
            ("three pairs, a lead of 600", 3, 3, false, 0.0, 0.97),
            ("ten pairs, a lead of 240", 10, 10, false, 0.15, 0.8),
            ("five openings, repeated", 50, 5, true, 0.2, 0.7),
            ("twenty openings, repeated", 100, 20, true, 0.2, 0.6),
            ("twenty openings, played anew", 100, 20, false, 0.2, 0.6),
        ] {
            let truth = ELO_PER_LOGIT * f64::ln(score / (1.0 - score));
            let covers = |_: &usize| {
                let (mut series, salt) = (Series::default(), rng.u64(..));
                for pair in 0..pairs {
                    let opening = pair % openings;
                    let key = if repeats { opening } else { pair };
                    let edge = bias * Rng::with_seed(Fingerprint::of([salt, 0, opening])).f64();
                    let mut luck = Rng::with_seed(Fingerprint::of([salt, 1, key]));
                    let wins =
                        [score + edge, score - edge].iter().filter(|&&chance| luck.f64() < chance).count();
                    series.add(2 * wins, [2 * key, 2 * key + 1], Some(opening));
                }
                let (_, [low, high]) = series.evidence().elo();
                (low..=high).contains(&truth)
            };
            let covered = (0..MATCHES).filter(covers).count() as f64 / MATCHES as f64;
            println!("{name}: {:.1}%", 100.0 * covered);
            // Few pairs have few outcomes, and their intervals err on the wide side.
            assert!(covered >= 0.935 && (covered <= 0.975 || openings <= 20), "{name}: {covered}");
        }
    }
}
