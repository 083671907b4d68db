//! Means with 95% intervals, for games that may repeat or share an opening.

use std::collections::BTreeMap;

pub use moku_arena::Z95;
use serde::Serialize;

/// A number that one game gave.
#[derive(Clone, Copy)]
pub struct Observation {
    pub value: f64,
    /// Equal for games with the same opening.
    pub opening: u64,
    /// Equal for games that are the same throughout.
    pub game: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub mean: f64,
    pub interval: [f64; 2],
}

impl Estimate {
    pub fn half_width(self) -> f64 {
        (self.interval[1] - self.interval[0]) / 2.0
    }

    /// The difference of two independent estimates, by Newcombe's square-and-add.
    pub fn minus(self, other: Self) -> Self {
        let reach = |estimate: Self| estimate.interval.map(|end| end - estimate.mean);
        let ([down, up], [other_down, other_up], mean) = (reach(self), reach(other), self.mean - other.mean);
        Self { mean, interval: [mean - down.hypot(other_up), mean + up.hypot(other_down)] }
    }

    pub fn excludes(self, value: f64) -> bool {
        value < self.interval[0] || value > self.interval[1]
    }
}

#[derive(Clone, Copy, Default)]
struct Sums {
    count: f64,
    values: f64,
    squares: f64,
}

impl Sums {
    fn add(&mut self, value: f64) {
        *self = Self {
            count: self.count + 1.0,
            values: self.values + value,
            squares: self.squares + value * value,
        };
    }

    /// Half the squared difference, summed over all ordered pairs.
    fn scatter(self) -> f64 {
        (self.count * self.squares - self.values * self.values).max(0.0)
    }
}

/// By how much less the distinct games of one opening differ than games of different openings do. It is 1 where the
/// games cannot tell.
fn correlation(openings: impl Iterator<Item = impl Iterator<Item = f64>>) -> f64 {
    let (mut all, mut within, mut sibling_pairs) = (Sums::default(), 0.0, 0.0);
    for games in openings {
        let mut own = Sums::default();
        for value in games {
            own.add(value);
            all.add(value);
        }
        within += own.scatter();
        sibling_pairs += own.count * (own.count - 1.0);
    }
    let (between, stranger_pairs) = (all.scatter() - within, all.count * (all.count - 1.0) - sibling_pairs);
    if between < 1e-9 || sibling_pairs == 0.0 || stranger_pairs == 0.0 {
        return 1.0;
    }
    (1.0 - (within / sibling_pairs) / (between / stranger_pairs)).max(0.0)
}

/// The mean and variance of some observations, and what they are worth.
pub struct Sample {
    mean: f64,
    variance: f64,
    /// Each value, and how often it was seen.
    counts: Vec<(f64, f64)>,
    /// The number of independent games that would give the same precision.
    pub effective_count: f64,
}

impl Sample {
    /// Copies of one game are correlated in full, and other games of one opening as [`correlation`] says. `None`
    /// without observations.
    pub fn of(observations: impl IntoIterator<Item = Observation>) -> Option<Self> {
        let (mut all, mut counts) = (Sums::default(), BTreeMap::new());
        let mut openings: BTreeMap<u64, BTreeMap<u64, Sums>> = BTreeMap::new();
        for Observation { value, opening, game } in observations {
            all.add(value);
            counts.entry(value.to_bits()).or_insert((value, 0.0)).1 += 1.0;
            openings.entry(opening).or_default().entry(game).or_default().add(value);
        }
        let all_pairs = Some(all.count * all.count).filter(|&pairs| pairs > 0.0)?;
        let copy_pairs: f64 =
            openings.values().flat_map(BTreeMap::values).map(|game| game.count.powi(2)).sum();
        let opening_pairs: f64 =
            openings.values().map(|games| games.values().map(|game| game.count).sum::<f64>().powi(2)).sum();
        let distinct = openings.values().map(|games| games.values().map(|game| game.values / game.count));
        Some(Self {
            mean: all.values / all.count,
            variance: all.scatter() / all_pairs,
            counts: counts.into_values().collect(),
            effective_count: all_pairs / (copy_pairs + correlation(distinct) * (opening_pairs - copy_pairs)),
        })
    }

    /// For values from 0 to 1: the score interval, which holds each mean that the sample lies within 1.96 standard
    /// errors of, under the likeliest distribution with that mean. For wins and losses it is Wilson's, and with
    /// draws it is Tango's. Unlike the usual interval it has a width when every game ends alike.
    pub fn share(&self) -> Estimate {
        let weight = Z95 * Z95 / self.effective_count;
        let end = |limit: f64| {
            // The likeliest distribution divides each value's count by 1 - λ(value - mean), and at the interval's
            // end λ is weight / (mean - self.mean). Nearer than `inside`, that would need more of the limit.
            let (mut inside, mut outside) = ((self.mean + weight * limit) / (1.0 + weight), limit);
            for _ in 0..40 {
                let mean = (inside + outside) / 2.0;
                let tilt = weight / (mean - self.mean);
                let pull =
                    |&(value, count): &(f64, f64)| count * (value - mean) / (1.0 - tilt * (value - mean));
                let reaches = tilt * self.counts.iter().map(pull).sum::<f64>() > 0.0;
                *(if reaches { &mut inside } else { &mut outside }) = mean;
            }
            inside
        };
        Estimate {
            mean: self.mean,
            interval: [end(0.0).clamp(0.0, self.mean), end(1.0).clamp(self.mean, 1.0)],
        }
    }

    /// For counts, such as of turns.
    pub fn count(&self) -> Estimate {
        let reach = Z95 * (self.variance / (self.effective_count - 1.0).max(0.1)).sqrt();
        Estimate { mean: self.mean, interval: [(self.mean - reach).max(0.0), self.mean + reach] }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn independent(values: impl IntoIterator<Item = f64>) -> Sample {
        let observe = |(value, key)| Observation { value, opening: key, game: key };
        Sample::of(values.into_iter().zip(0..).map(observe)).unwrap()
    }

    #[test]
    fn wins_and_losses_get_wilsons_interval() {
        let [low, high] = independent((0..100).map(|game| f64::from(game < 60))).share().interval;
        assert!((low - 0.502).abs() < 5e-4 && (high - 0.691).abs() < 5e-4, "{low} {high}");
    }

    #[test]
    fn draws_alone_leave_room_for_unseen_wins() {
        // Wilson's bound for an event never seen in 100 games is 3.7%, and a win is half a point above a draw.
        let [low, high] = independent([0.5; 100]).share().interval;
        assert!((low - 0.4815).abs() < 1e-4 && (high - 0.5185).abs() < 1e-4, "{low} {high}");
    }

    #[test]
    fn copies_of_a_game_are_worth_one() {
        let copies = Sample::of([Observation { value: 1.0, opening: 1, game: 1 }; 1000]).unwrap();
        assert_eq!(copies.share(), independent([1.0]).share());
    }

    /// Newcombe 1998, example (a): 56 of 70 against 48 of 80.
    #[test]
    fn differences_match_newcombes() {
        let rate = |wins, games| independent((0..games).map(|game| f64::from(game < wins))).share();
        let [low, high] = rate(56, 70).minus(rate(48, 80)).interval;
        assert!((low - 0.0524).abs() < 1e-4 && (high - 0.3339).abs() < 1e-4, "{low} {high}");
    }

    /// A world in which each opening moves the chance of a win by up to `bias`, and has only so many `lines`.
    struct World {
        openings: u64,
        lines: u64,
        bias: f64,
        wins: f64,
        draws: f64,
    }

    impl World {
        /// Squaring makes some openings far more popular than others.
        fn sample(&self, games: usize, rng: &mut Rng) -> Vec<Observation> {
            let salt = rng.u64(..);
            let fixed = |key: u64| Rng::with_seed(moku_arena::Fingerprint::of([salt, key])).f64();
            let play = |_| {
                let opening = (rng.f64().powi(2) * self.openings as f64) as u64;
                let game = (opening + 1) << 32 | rng.u64(..self.lines);
                let (wins, luck) = (self.wins + self.bias * (2.0 * fixed(opening) - 1.0), fixed(game));
                let value = (f64::from(luck < wins) + f64::from(luck < wins + self.draws)) / 2.0;
                Observation { value, opening, game }
            };
            (0..games).map(play).collect()
        }
    }

    #[test]
    fn intervals_cover_the_truth_95_times_in_100() {
        const STUDIES: usize = 3000;
        const MANY: u64 = 1 << 30;
        let mut rng = Rng::with_seed(1);
        for (name, games, openings, lines, bias, wins, draws) in [
            ("independent games", 200, MANY, MANY, 0.0, 0.6, 0.1),
            ("mostly draws", 200, MANY, MANY, 0.0, 0.07, 0.9),
            ("lopsided", 200, MANY, MANY, 0.0, 0.93, 0.03),
            ("repeated games", 400, 40, 1, 0.0, 0.55, 0.2),
            ("a dozen games, repeated", 400, 12, 1, 0.0, 0.5, 0.2),
            ("shared openings", 400, 60, MANY, 0.4, 0.45, 0.1),
            ("shared openings that hardly matter", 400, 60, MANY, 0.1, 0.5, 0.1),
            ("both", 400, 50, 3, 0.3, 0.5, 0.15),
        ] {
            let (world, truth) = (World { openings, lines, bias, wins, draws }, wins + draws / 2.0);
            let (mut covered, mut naively_covered) = (0.0, 0.0);
            for _ in 0..STUDIES {
                let sample = world.sample(games, &mut rng);
                let covers = |sample: Sample| f64::from(!sample.share().excludes(truth)) / STUDIES as f64;
                naively_covered += covers(independent(sample.iter().map(|game| game.value)));
                covered += covers(Sample::of(sample).unwrap());
            }
            println!("{name}: {:.1}%; as if independent {:.1}%", 100.0 * covered, 100.0 * naively_covered);
            // A dozen games are worth about six, and the interval of so few errs on the wide side.
            assert!(covered >= 0.93 && (covered <= 0.97 || openings == 12), "{name}: {covered}");
            let is_clustered = lines < MANY || bias > 0.2;
            assert!(!is_clustered || naively_covered < 0.9, "{name} tests nothing");
        }
    }
}
