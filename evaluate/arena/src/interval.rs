//! Means with 95% intervals, for games that may repeat or share an opening.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Gamma, StudentsT};

/// Standard deviations in half of a 95% interval.
pub const Z95: f64 = 1.959_964;

/// Standard errors in half of a 95% interval, when they are estimated from `count` values.
pub fn students_t(count: f64) -> f64 {
    StudentsT::new(0.0, 1.0, (count - 1.0).max(1.0)).expect("the freedom is positive").inverse_cdf(0.975)
}

/// A number that one game, or one pair of games, gave.
#[derive(Clone, Copy)]
pub struct Observation {
    /// The number.
    pub value: f64,
    /// Equal for games with the same opening.
    pub opening: u64,
    /// Equal for games that are the same throughout.
    pub game: u64,
}

/// What a sample says of a mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The sample's mean.
    pub mean: f64,
    /// The 95% interval.
    pub interval: [f64; 2],
}

impl Estimate {
    /// Half the length of the interval.
    pub fn half_width(self) -> f64 {
        (self.interval[1] - self.interval[0]) / 2.0
    }

    /// The difference of two independent estimates, by Newcombe's square-and-add.
    pub fn minus(self, other: Self) -> Self {
        let reach = |estimate: Self| estimate.interval.map(|end| end - estimate.mean);
        let ([down, up], [other_down, other_up], mean) = (reach(self), reach(other), self.mean - other.mean);
        Self { mean, interval: [mean - down.hypot(other_up), mean + up.hypot(other_down)] }
    }

    /// Whether `value` lies outside the interval.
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

/// Observations, and what they are worth. Copies of one game are correlated in full, and other games of one
/// opening as much as they show.
#[derive(Default)]
pub struct Sample {
    all: Sums,
    /// How often each value was seen, by its bits.
    counts: BTreeMap<u64, f64>,
    /// How often each game of each opening was seen.
    copies: HashMap<(u64, u64), f64>,
    /// How often each opening was seen, and its distinct games.
    openings: HashMap<u64, (f64, Sums)>,
    /// Ordered pairs of observations of one game, and of one opening.
    copy_pairs: f64,
    opening_pairs: f64,
    distinct: Sums,
    /// Ordered pairs of distinct games of one opening, and their scatter.
    sibling_pairs: f64,
    sibling_scatter: f64,
}

impl Sample {
    /// `None` without observations.
    pub fn of(observations: impl IntoIterator<Item = Observation>) -> Option<Self> {
        let mut sample = Self::default();
        observations.into_iter().for_each(|observation| sample.add(observation));
        (sample.all.count > 0.0).then_some(sample)
    }

    pub(crate) fn add(&mut self, Observation { value, opening, game }: Observation) {
        self.all.add(value);
        *self.counts.entry(value.to_bits()).or_default() += 1.0;
        let copies = self.copies.entry((opening, game)).or_default();
        let (uses, siblings) = self.openings.entry(opening).or_default();
        if *copies == 0.0 {
            self.sibling_pairs += 2.0 * siblings.count;
            self.sibling_scatter -= siblings.scatter();
            siblings.add(value);
            self.sibling_scatter += siblings.scatter();
            self.distinct.add(value);
        }
        self.copy_pairs += 2.0 * *copies + 1.0;
        self.opening_pairs += 2.0 * *uses + 1.0;
        *copies += 1.0;
        *uses += 1.0;
    }

    /// By how much less the distinct games of one opening differ than games of different openings do. It is 1
    /// where the games cannot tell.
    fn correlation(&self) -> f64 {
        let between = self.distinct.scatter() - self.sibling_scatter;
        let stranger_pairs = self.distinct.count * (self.distinct.count - 1.0) - self.sibling_pairs;
        if between < 1e-9 || self.sibling_pairs == 0.0 || stranger_pairs == 0.0 {
            return 1.0;
        }
        (1.0 - (self.sibling_scatter / self.sibling_pairs) / (between / stranger_pairs)).max(0.0)
    }

    /// The number of independent observations that would give the same precision.
    pub fn effective_count(&self) -> f64 {
        let correlated = self.copy_pairs + self.correlation() * (self.opening_pairs - self.copy_pairs);
        self.all.count.powi(2) / correlated.max(1.0)
    }

    /// For values from 0 to 1.
    pub fn share(&self) -> Estimate {
        let counts: Vec<_> =
            self.counts.iter().map(|(&bits, &count)| (f64::from_bits(bits), count)).collect();
        let mean = self.all.values / self.all.count;
        Estimate { mean, interval: score_interval(&counts, mean, self.effective_count()) }
    }

    /// For counts, such as of turns.
    pub fn count(&self) -> Estimate {
        let (mean, worth) = (self.all.values / self.all.count, self.effective_count());
        let variance = self.all.scatter() / self.all.count.powi(2);
        let reach = students_t(worth) * (variance / (worth - 1.0).max(0.1)).sqrt();
        Estimate { mean, interval: [(mean - reach).max(0.0), mean + reach] }
    }
}

/// The score interval of values from 0 to 1 with their `counts`, which have the mean `seen` and are `worth` so
/// many independent ones. It holds each mean that the sample lies within 1.96 standard errors of, under the
/// likeliest distribution with that mean. For wins and losses it is Wilson's, and with draws it is Tango's.
/// Unlike the usual interval it has a width when every game ends alike.
pub(crate) fn score_interval(counts: &[(f64, f64)], seen: f64, worth: f64) -> [f64; 2] {
    if worth == 0.0 {
        return [0.0, 1.0];
    }
    let weight = Z95 * Z95 / worth;
    let end = |limit: f64| {
        // The likeliest distribution divides each value's count by 1 - λ(value - mean), and at the interval's
        // end λ is weight / (mean - seen). Nearer than `nearest`, that would need more of the limit.
        let nearest = (seen + weight * limit) / (1.0 + weight);
        bisect(nearest, limit, |mean| {
            let tilt = weight / (mean - seen);
            let pull = |&(value, count): &(f64, f64)| count * (value - mean) / (1.0 - tilt * (value - mean));
            tilt * counts.iter().map(pull).sum::<f64>() > 0.0
        })
    };
    // Where only a few values differ from a limit, that end is too near, and Poisson's one-sided bound takes its
    // place (Brown, Cai and DasGupta's modified Wilson interval).
    let rare_end = |limit: f64| {
        let count_of = |is_counted: &dyn Fn(f64) -> bool| -> f64 {
            counts.iter().filter(|(value, _)| is_counted(*value)).map(|(_, count)| count).sum()
        };
        let events = worth * count_of(&|value| value != limit) / count_of(&|_| true);
        let rare = Gamma::new(events, 1.0).ok().filter(|_| events <= (worth / 2.0).min(3.0) + 1e-9);
        let poisson = rare
            .map(|rare| limit + (seen - limit) * bisect(0.0, events, |rate| rare.cdf(rate) < 0.05) / events);
        poisson.unwrap_or(seen)
    };
    [end(0.0).min(rare_end(0.0)).clamp(0.0, seen), end(1.0).max(rare_end(1.0)).clamp(seen, 1.0)]
}

/// How far from `inside` towards `outside` a condition `holds`.
pub(crate) fn bisect(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..40 {
        let middle = (inside + outside) / 2.0;
        *(if holds(middle) { &mut inside } else { &mut outside }) = middle;
    }
    inside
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
    fn quantiles_match_the_printed_tables() {
        for (count, quantile) in [(2.0, 12.706), (5.0, 2.776), (61.0, 2.0), (1e4, Z95)] {
            assert!((students_t(count) - quantile).abs() < 1e-3, "{count}");
        }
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
            let fixed = |key: u64| Rng::with_seed(crate::Fingerprint::of([salt, key])).f64();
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
