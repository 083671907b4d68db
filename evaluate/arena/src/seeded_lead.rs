//! One configuration's lead over another, from matches between runs of several seeds.

use std::fmt;

use serde::Serialize;

use crate::evidence::{UNBOUNDED_ELO, elo_text, open_end};
use crate::interval::students_t;
use crate::{Evidence, Pairs};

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
    pub fn new(by_seed: &[Evidence]) -> Self {
        let describe = |evidence: &Evidence| {
            let (pairs, (elo, elo_interval)) = (evidence.pairs, evidence.elo());
            SeedResult { pairs, score: pairs.score(), elo, elo_interval }
        };
        let seeds: Vec<_> = by_seed.iter().map(describe).collect();
        let count = seeds.len() as f64;
        let mean = seeds.iter().map(|seed| seed.elo).sum::<f64>() / count;
        let mean_square =
            |of: &dyn Fn(&SeedResult) -> f64| seeds.iter().map(|seed| of(seed).powi(2)).sum::<f64>() / count;
        let of_seeds =
            students_t(count).powi(2) * mean_square(&|seed| seed.elo - mean) / (count - 1.0).max(1.0);
        let reach = |end: usize| {
            (mean_square(&|seed| open_end(seed.elo_interval[end]) - seed.elo) / count).max(of_seeds).sqrt()
        };
        let interval = [mean - reach(0), mean + reach(1)].map(|end| end.clamp(-UNBOUNDED_ELO, UNBOUNDED_ELO));
        let (elo, elo_interval) = (!seeds.is_empty()).then_some((mean, interval)).unzip();
        Self { seeds, elo, elo_interval }
    }
}

impl fmt::Display for SeededLead {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (seed, SeedResult { pairs, score, elo, elo_interval }) in (1..).zip(&self.seeds) {
            let (percent, games) = (100.0 * score, 2.0 * pairs.count());
            writeln!(
                f,
                "seed {seed}: {percent:.1}% of {games} games, Elo {}",
                elo_text((*elo, *elo_interval))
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
        writeln!(f, "Elo {} at 95%: {verdict}", elo_text((elo, [low, high])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_that_disagree_widen_the_interval() {
        let [ahead, behind, sweep] =
            [[10, 0, 60, 0, 30], [30, 0, 60, 0, 10], [0, 0, 0, 0, 50]].map(|pairs| Pairs(pairs).into());
        let width =
            |seeds: &[Evidence]| SeededLead::new(seeds).elo_interval.map(|[low, high]| high - low).unwrap();
        assert!((width(&[ahead; 4]) / width(&[ahead]) - 0.5).abs() < 1e-9);
        assert!(width(&[ahead, behind, ahead, behind]) > 3.0 * width(&[ahead; 4]));
        assert!(SeededLead::new(&[ahead; 2]).to_string().contains("stronger"));
        assert!(SeededLead::new(&[ahead, behind]).to_string().contains("no difference"));
        assert_eq!(SeededLead::new(&[]).elo, None);
        assert!(SeededLead::new(&[sweep; 2]).to_string().contains("+inf] at 95%: stronger"));
    }
}
