//! Ratings of many players from their pairings, by the Bradley-Terry model.

use crate::evidence::ELO_PER_LOGIT;
use crate::{Evidence, Z95};

/// The ratings that fit a set of results best, with player 0 fixed at 0.
pub struct Pool {
    logits: Vec<f64>,
    covariance: Vec<Vec<f64>>,
}

impl Pool {
    /// Fits `players` ratings to results between two of them, seen from the first. Each pairing gets one
    /// imagined draw, which keeps a clean sweep finite. A player without a chain of games to player 0 gets a
    /// vast interval.
    pub fn fit(players: usize, results: &[(usize, usize, Evidence)]) -> Self {
        let mut pool = Self { logits: vec![0.0; players], covariance: Vec::new() };
        // Newton's method. Steps are capped because far from the fit the curvature is no guide.
        for _ in 0..200 {
            let mut slope = vec![0.0; players];
            let mut curvature = vec![vec![0.0; players]; players];
            (0..players).for_each(|player| curvature[player][player] = if player == 0 { 1e9 } else { 1e-6 });
            for &(a, b, evidence) in results {
                let count = evidence.worth + 0.5;
                let (score, trials) =
                    ((evidence.worth * evidence.pairs.score() + 0.25) / count, count / evidence.dispersion());
                let expected = 1.0 / (1.0 + (pool.logits[b] - pool.logits[a]).exp());
                for (this, other, sign) in [(a, b, 1.0), (b, a, -1.0)] {
                    slope[this] += sign * trials * (score - expected);
                    curvature[this][this] += trials * expected * (1.0 - expected);
                    curvature[this][other] -= trials * expected * (1.0 - expected);
                }
            }
            pool.covariance = invert(curvature);
            let steps: Vec<f64> =
                pool.covariance.iter().map(|row| row.iter().zip(&slope).map(|(a, b)| a * b).sum()).collect();
            let longest = steps.iter().fold(0.0, |longest: f64, step| longest.max(step.abs()));
            pool.logits
                .iter_mut()
                .zip(&steps)
                .skip(1)
                .for_each(|(logit, step)| *logit += step / longest.max(1.0));
            if longest < 1e-7 {
                break;
            }
        }
        pool
    }

    /// By how much `player` leads `other` in Elo, and the 95% interval of that.
    pub fn lead(&self, player: usize, other: usize) -> (f64, [f64; 2]) {
        let c = &self.covariance;
        let deviation = (c[player][player] + c[other][other] - 2.0 * c[player][other]).max(0.0).sqrt();
        let lead = self.logits[player] - self.logits[other];
        (ELO_PER_LOGIT * lead, [-Z95, Z95].map(|z| ELO_PER_LOGIT * (lead + z * deviation)))
    }
}

/// Gauss-Jordan elimination in place. The matrix is positive definite, so it needs no pivoting.
fn invert(mut matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for pivot in 0..matrix.len() {
        let scale = 1.0 / std::mem::replace(&mut matrix[pivot][pivot], 1.0);
        matrix[pivot].iter_mut().for_each(|value| *value *= scale);
        let pivot_row = matrix[pivot].clone();
        for (_, row) in matrix.iter_mut().enumerate().filter(|&(index, _)| index != pivot) {
            let factor = std::mem::take(&mut row[pivot]);
            row.iter_mut().zip(&pivot_row).for_each(|(value, above)| *value -= factor * above);
        }
    }
    matrix
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Pairs;

    #[test]
    fn a_chain_adds_up_and_its_uncertainty_grows() {
        let pairs = Evidence::from(Pairs([100, 0, 400, 0, 500]));
        let (elo, [low, high]) = pairs.elo();
        let pool = Pool::fit(3, &[(1, 0, pairs), (2, 1, pairs)]);
        let ((one, near), (two, far)) = (pool.lead(1, 0), pool.lead(2, 0));
        assert!((one - elo).abs() < 0.5 && (two - 2.0 * elo).abs() < 1.0);
        assert!((near[0] - low).abs() < 1.0 && (near[1] - high).abs() < 1.0);
        assert!(((far[1] - far[0]) / (near[1] - near[0]) - 2.0_f64.sqrt()).abs() < 0.01);
    }

    #[test]
    fn sweeps_stay_finite_and_ordered() {
        let sweep = Evidence::from(Pairs([0, 0, 0, 0, 50]));
        let results: Vec<_> =
            (1..12).flat_map(|player| [(player, player - 1, sweep), (player, 0, sweep)]).collect();
        let pool = Pool::fit(12, &results);
        assert!((1..12).all(|player| (300.0..1200.0).contains(&pool.lead(player, player - 1).0)));
    }
}
