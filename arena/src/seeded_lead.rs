//! One configuration's lead over another, from matches between runs of several seeds.

use std::fmt;

use serde::Serialize;

use crate::Pairs;
use crate::pairs::Z95;

#[derive(Serialize)]
struct SeedResult {
    pairs: Pairs,
    score: f64,
    elo: f64,
    elo_interval: [f64; 2],
}

/// The mean lead in Elo, which is unknown without any seed.
#[derive(Serialize)]
pub struct SeededLead {
    seeds: Vec<SeedResult>,
    elo: Option<f64>,
    elo_interval: Option<[f64; 2]>,
}

impl SeededLead {
    /// The interval comes from the games or from the scatter of the seeds, whichever makes it wider, since two
    /// runs of one configuration differ too.
    pub fn new(by_seed: &[Pairs]) -> Self {
        let describe = |&pairs: &Pairs| {
            let (elo, elo_interval) = pairs.elo();
            SeedResult { pairs, score: pairs.score(), elo, elo_interval }
        };
        let seeds: Vec<_> = by_seed.iter().map(describe).collect();
        let count = seeds.len() as f64;
        let mean = seeds.iter().map(|seed| seed.elo).sum::<f64>() / count;
        let mean_square =
            |of: &dyn Fn(&SeedResult) -> f64| seeds.iter().map(|seed| of(seed).powi(2)).sum::<f64>() / count;
        let of_games = mean_square(&|seed| (seed.elo_interval[1] - seed.elo_interval[0]) / 2.0) / count;
        let freedom = seeds.len().saturating_sub(1).max(1);
        let of_seeds = students_t(freedom).powi(2) * mean_square(&|seed| seed.elo - mean) / freedom as f64;
        let margin = of_games.max(of_seeds).sqrt();
        let (elo, elo_interval) =
            (!seeds.is_empty()).then_some((mean, [mean - margin, mean + margin])).unzip();
        Self { seeds, elo, elo_interval }
    }
}

/// Standard errors in half of a 95% interval, when they are estimated with so many degrees of freedom.
fn students_t(freedom: usize) -> f64 {
    let beyond_the_table = Z95 + 2.37 / freedom as f64 + 3.3 / (freedom * freedom) as f64;
    [12.71, 4.30, 3.18].get(freedom - 1).copied().unwrap_or(beyond_the_table)
}

impl fmt::Display for SeededLead {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (seed, SeedResult { pairs, score, elo, elo_interval: [low, high] }) in (1..).zip(&self.seeds) {
            let (percent, games) = (100.0 * score, 2.0 * pairs.count());
            writeln!(
                f,
                "seed {seed}: {percent:.1}% of {games} games, Elo {elo:+.0} [{low:+.0}, {high:+.0}]"
            )?;
        }
        let Some((elo, [low, high])) = self.elo.zip(self.elo_interval) else {
            return writeln!(f, "no seed was finished");
        };
        let verdict = match (self.seeds.len(), low > 0.0, high < 0.0) {
            (1, ..) => "one seed cannot tell a setting's effect from a run's luck",
            (_, true, _) => "stronger",
            (_, _, true) => "weaker",
            _ => "no difference shown",
        };
        writeln!(f, "Elo {elo:+.0} [{low:+.0}, {high:+.0}] at 95%: {verdict}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_that_disagree_widen_the_interval() {
        let (ahead, behind) = (Pairs([10, 0, 60, 0, 30]), Pairs([30, 0, 60, 0, 10]));
        let width =
            |seeds: &[Pairs]| SeededLead::new(seeds).elo_interval.map(|[low, high]| high - low).unwrap();
        assert!((width(&[ahead; 4]) / width(&[ahead]) - 0.5).abs() < 1e-9);
        assert!(width(&[ahead, behind, ahead, behind]) > 3.0 * width(&[ahead; 4]));
        assert!(SeededLead::new(&[ahead; 2]).to_string().contains("stronger"));
        assert!(SeededLead::new(&[ahead, behind]).to_string().contains("no difference"));
        assert_eq!(SeededLead::new(&[]).elo, None);
        assert!([(4, 2.776), (10, 2.228), (60, 2.0)].iter().all(|&(n, t)| (students_t(n) - t).abs() < 0.02));
    }
}
