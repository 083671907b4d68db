//! A player's climb up a ladder of opponents, and its rating on their scale.

use std::fmt;

use serde::Serialize;

use crate::Pairs;
use crate::pairs::{ELO_PER_LOGIT, Z95};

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
        let (pairs, [climber, opponent]) = standings.head_to_head();
        self.rungs.push(Rung {
            opponent: opponent.player.clone(),
            opponent_elo,
            pairs,
            score: pairs.score(),
            score_interval: pairs.score_interval(),
            mean_move_ms: [climber.mean_move_ms, opponent.mean_move_ms],
            forfeits: [climber.forfeits, opponent.forfeits],
        });
        let rated = self.rungs.iter().filter_map(|rung| Some((rung.opponent_elo?, rung.pairs)));
        (self.elo, self.elo_interval) = rating(&rated.collect::<Vec<_>>()).unzip();
    }

    /// Whether the last opponent was clearly the stronger.
    pub fn is_over(&self) -> bool {
        self.rungs.last().is_some_and(|rung| rung.score_interval[1] < HOPELESS_SCORE)
    }
}

/// The rating whose expected points equal those won, with its 95% interval. The opponents' ratings are taken as
/// exact. One imagined drawn pair, shared among them, keeps a clean sweep finite.
fn rating(results: &[(f64, Pairs)]) -> Option<(f64, [f64; 2])> {
    let results: Vec<_> = results.iter().filter(|(_, pairs)| pairs.count() > 0.0).collect();
    let imagined = 1.0 / results.len() as f64;
    let expected = |elo: f64, opponent: f64| 1.0 / (1.0 + ((opponent - elo) / ELO_PER_LOGIT).exp());
    let surplus = |elo: f64| {
        let of_rung = |&&(opponent, pairs): &&(f64, Pairs)| {
            let expected = expected(elo, opponent);
            pairs.count() * (pairs.score() - expected) + imagined * (0.5 - expected)
        };
        results.iter().map(of_rung).sum::<f64>()
    };
    let ratings = results.iter().map(|(opponent, _)| *opponent);
    let (mut low, mut high) =
        (ratings.clone().reduce(f64::min)? - 4000.0, ratings.reduce(f64::max)? + 4000.0);
    for _ in 0..60 {
        let middle = (low + high) / 2.0;
        *(if surplus(middle) > 0.0 { &mut low } else { &mut high }) = middle;
    }
    let (mut slope, mut variance) = (0.0, 0.0);
    for &(opponent, pairs) in results {
        let information = (pairs.count() + imagined) * expected(low, opponent) * expected(opponent, low);
        slope += information;
        variance += information * pairs.dispersion();
    }
    let margin = Z95 * ELO_PER_LOGIT * variance.sqrt() / slope;
    Some((low, [low - margin, low + margin]))
}

impl fmt::Display for Climb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.rungs.iter().map(|rung| rung.opponent.chars().count()).fold(8, usize::max);
        writeln!(f, "{:width$}    Elo  games  score [95%]            ms/move  forfeits", "opponent")?;
        for Rung { opponent, opponent_elo, pairs, score, score_interval, mean_move_ms, forfeits } in
            &self.rungs
        {
            let elo = opponent_elo.map_or_else(|| "-".into(), |elo| format!("{elo:.0}"));
            let [score, low, high] =
                [*score, score_interval[0], score_interval[1]].map(|score| 100.0 * score);
            writeln!(
                f,
                "{opponent:width$} {elo:>6} {:6} {score:5.1}% [{low:4.1}, {high:5.1}] {:7.1}:{:<7.1} {}:{}",
                2.0 * pairs.count(),
                mean_move_ms[0],
                mean_move_ms[1],
                forfeits[0],
                forfeits[1]
            )?;
        }
        if let Some((elo, [low, high])) = self.elo.zip(self.elo_interval) {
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
        let (elo, [low, high]) = rating(&[(500.0, pairs)]).unwrap();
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
                (opponent, pairs)
            });
            let (_, [low, high]) = rating(&results).unwrap();
            (low..high).contains(&truth)
        };
        assert!((1860..=1940).contains(&(0..2000).filter(|_| covers()).count()));
    }

    #[test]
    fn a_sweep_is_finite_and_no_games_give_no_rating() {
        assert!(
            rating(&[(0.0, Pairs([0, 0, 0, 0, 10]))]).is_some_and(|(elo, _)| (400.0..700.0).contains(&elo))
        );
        assert_eq!(rating(&[(0.0, Pairs::default())]), None);
    }
}
