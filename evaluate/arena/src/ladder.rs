//! A player's climb up a ladder of opponents, and its rating on their scale.

use std::fmt;

use moku_base::{row, table};
use serde::Serialize;

use crate::evidence::{ELO_PER_LOGIT, UNBOUNDED_ELO, open_end};
use crate::interval::bisect;
use crate::{Evidence, Pairs, Z95};

/// A climb ends at an opponent against whom the score is surely below this. Those above would tell little.
const HOPELESS_SCORE: f64 = 0.5;

/// The games against one opponent.
#[derive(Serialize)]
struct Rung {
    opponent: String,
    opponent_elo: Option<f64>,
    pairs: Pairs,
    score: f64,
    score_interval: [f64; 2],
    /// The climber's, then the opponent's.
    mean_move_ms: [f64; 2],
    forfeits: [usize; 2],
    unequal_times: bool,
    warnings: Vec<String>,
    #[serde(skip)]
    evidence: Evidence,
}

/// The results so far, weakest opponent first.
#[derive(Default, Serialize)]
pub struct Climb {
    rungs: Vec<Rung>,
    elo: Option<f64>,
    elo_interval: Option<[f64; 2]>,
}

impl Climb {
    /// Adds a match of two players, the climber first, and the opponent's rating if it is known.
    pub fn add(&mut self, standings: &crate::Standings, opponent_elo: Option<f64>) {
        let (evidence, climber, opponent) = (standings.evidence(), &standings.table[0], &standings.table[1]);
        self.rungs.push(Rung {
            opponent: opponent.player.clone(),
            opponent_elo,
            pairs: evidence.pairs,
            score: evidence.pairs.score(),
            score_interval: evidence.score_interval(),
            mean_move_ms: [climber.mean_move_ms, opponent.mean_move_ms],
            forfeits: [climber.forfeits, opponent.forfeits],
            unequal_times: standings.unequal_times,
            warnings: standings.warnings.clone(),
            evidence,
        });
        let rated = self.rungs.iter().filter_map(|rung| Some((rung.opponent_elo?, rung.evidence)));
        (self.elo, self.elo_interval) = rating(&rated.collect::<Vec<_>>()).unzip();
    }

    /// Whether the last opponent was clearly the stronger.
    pub fn is_over(&self) -> bool {
        self.rungs.last().is_some_and(|rung| rung.score_interval[1] < HOPELESS_SCORE)
    }
}

/// The rating whose expected points equal those won, and all ratings whose expected points are within 1.96
/// standard errors of them. The opponents' ratings are taken as exact. One imagined drawn pair, shared among
/// them, keeps the rating of a clean sweep finite.
fn rating(results: &[(f64, Evidence)]) -> Option<(f64, [f64; 2])> {
    let results: Vec<_> = results.iter().filter(|(_, evidence)| evidence.worth > 0.0).collect();
    let sum = |elo: f64, term: &dyn Fn(&Evidence, f64) -> f64| {
        let expected = |opponent: f64| 1.0 / (1.0 + ((opponent - elo) / ELO_PER_LOGIT).exp());
        results.iter().map(|(opponent, evidence)| term(evidence, expected(*opponent))).sum::<f64>()
    };
    let surplus = |elo| sum(elo, &|evidence, expected| evidence.worth * (evidence.pairs.score() - expected));
    let imagined = |elo| sum(elo, &|_, expected| (0.5 - expected) / results.len() as f64);
    let variance = |elo| {
        sum(elo, &|evidence, expected| evidence.worth * evidence.dispersion() * expected * (1.0 - expected))
    };
    let ratings = results.iter().map(|(opponent, _)| *opponent);
    let (least, most) = (ratings.clone().reduce(f64::min)? - 4000.0, ratings.reduce(f64::max)? + 4000.0);
    let elo = bisect(least, most, |elo| surplus(elo) + imagined(elo) > 0.0);
    let fits = |elo| surplus(elo).powi(2) <= Z95 * Z95 * variance(elo);
    let end =
        |limit: f64| if fits(limit) { UNBOUNDED_ELO.copysign(limit - elo) } else { bisect(elo, limit, fits) };
    Some((elo, [least, most].map(end)))
}

impl fmt::Display for Climb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = vec![row!["opponent", "Elo", "games", "score [95%]", "ms/move", "forfeits"]];
        for rung @ Rung { mean_move_ms: ms, forfeits, score_interval: [low, high], .. } in &self.rungs {
            rows.push(row![
                rung.opponent,
                rung.opponent_elo.map_or("-".into(), |elo| format!("{elo:.0}")),
                2.0 * rung.pairs.count(),
                format!("{:.1}% [{:.1}, {:.1}]", 100.0 * rung.score, 100.0 * low, 100.0 * high),
                format!("{:.1}:{:.1}", ms[0], ms[1]),
                format!("{}:{}", forfeits[0], forfeits[1]),
            ]);
        }
        f.write_str(&table("<>>>>>", rows))?;
        for Rung { opponent, warnings, .. } in &self.rungs {
            warnings.iter().try_for_each(|warning| writeln!(f, "against {opponent}: {warning}"))?;
        }
        if let Some((elo, [low, high])) = self.elo.zip(self.elo_interval.map(|ends| ends.map(open_end))) {
            writeln!(f, "Elo on the ladder's scale: {elo:.0} [{low:.0}, {high:.0}] at 95%")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_rung_gives_the_elo_of_its_match() {
        let pairs = Pairs([62, 1528, 3234, 1465, 50]);
        let (elo, [low, high]) = rating(&[(500.0, pairs.into())]).unwrap();
        // Monty's commit 78c7708 reports -2.38 in [-5.53, 0.77] for these pairs.
        assert!([elo - 497.62, low - 494.47, high - 500.77].iter().all(|error| error.abs() < 0.02));
    }

    #[test]
    fn intervals_cover_the_true_rating() {
        let (mut rng, truth) = (fastrand::Rng::with_seed(1), 430.0);
        let mut covers = || {
            let results = [0.0, 250.0, 500.0, 780.0].map(|opponent: f64| {
                let (chance, mut pairs) =
                    (1.0 / (1.0 + 10_f64.powf((opponent - truth) / 400.0)), Pairs::default());
                (0..25).for_each(|_| pairs.add((0..2).map(|_| 2 * usize::from(rng.f64() < chance)).sum()));
                (opponent, pairs.into())
            });
            let (_, [low, high]) = rating(&results).unwrap();
            (low..high).contains(&truth)
        };
        assert!((1860..=1940).contains(&(0..2000).filter(|_| covers()).count()));
    }

    #[test]
    fn a_sweep_has_no_upper_bound_and_no_games_give_no_rating() {
        let (elo, [low, high]) = rating(&[(0.0, Pairs([0, 0, 0, 0, 10]).into())]).unwrap();
        assert!((400.0..700.0).contains(&elo) && (100.0..elo).contains(&low) && high == UNBOUNDED_ELO);
        assert_eq!(rating(&[(0.0, Evidence::default())]), None);
    }
}
