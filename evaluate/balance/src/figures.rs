//! The figures of one variant at one budget.

use std::collections::BTreeMap;

use itertools::Itertools;
use moku_arena::{Estimate, Fingerprint, Observation, Sample, Z95, students_t};
use moku_engine::Budget;
use moku_games::Variant;
use serde::Serialize;

use crate::facts::{Facts, sample, share};
use crate::openings::{Decision, decisions};
use crate::words::SEATS;

/// Two or three networks say little of their scatter. So it is taken to be this share of the standard deviation of a
/// game's result, with the weight of so many more networks.
const USUAL_SCATTER: (f64, f64) = (0.08, 2.0);
/// Added to the variance of a game's result, since games that all end alike may do so by a shared blind spot.
const LEAST_VARIANCE: f64 = 0.02;

/// How a seat or a colour fared.
#[derive(Clone, Serialize)]
pub struct Side {
    pub name: String,
    pub score: f64,
    pub interval: [f64; 2],
    pub win_rate: f64,
    pub win_interval: [f64; 2],
}

/// The games of one network.
#[derive(Clone, Serialize)]
pub struct Seed {
    pub games: usize,
    /// The score of each seat.
    pub seats: Vec<Estimate>,
    pub draw_rate: Estimate,
    #[serde(skip)]
    colours: Vec<Estimate>,
}

/// How a player fared against a weaker one, in every seat alike.
#[derive(Clone, Serialize)]
pub struct Odds {
    pub against: String,
    pub games: usize,
    pub score: f64,
    pub interval: [f64; 2],
}

#[derive(Clone, Serialize)]
pub struct Level {
    /// Absent for random moves.
    pub budget: Option<String>,
    /// The searches of the players' books, if they prepared.
    pub book: Option<usize>,
    pub games: usize,
    pub distinct_games: usize,
    pub effective_games: f64,
    pub first_seat: Side,
    pub seats: Vec<Side>,
    pub colours: Vec<Side>,
    pub draw_rate: f64,
    pub draw_interval: [f64; 2],
    pub draw_causes: BTreeMap<String, usize>,
    pub wins_by: BTreeMap<String, usize>,
    pub turns: Estimate,
    /// The games of each length in turns.
    pub lengths: BTreeMap<u32, usize>,
    pub forced_share: Estimate,
    pub lead_changes: Option<Estimate>,
    /// The share of wins that the loser did not see coming.
    pub unforeseen_losses: Option<Estimate>,
    pub branching: Estimate,
    pub board_use: Estimate,
    pub drama: Option<Estimate>,
    pub decisiveness: Option<Estimate>,
    pub choices: Vec<Decision>,
    pub skill: Option<Odds>,
    pub seeds: Vec<Seed>,
    /// The standard deviation of the first seat's score among networks, beyond that of sampling.
    pub seed_spread: Option<f64>,
    /// The seats' scores and the draw rate, with the luck of the games alone in their intervals.
    #[serde(skip)]
    pub sampled: Vec<Estimate>,
    #[serde(skip)]
    pub sampled_draws: Estimate,
    /// The first seat's score after its worst first move, by the books.
    #[serde(skip)]
    pub worst_start: Option<f64>,
}

impl Side {
    fn of(name: &str, games: &[Facts], seat_in: impl Fn(&Facts) -> usize) -> Option<Self> {
        let Estimate { mean: score, interval } = share(games, |game| game.score(seat_in(game)))?;
        let wins = share(games, |game| f64::from(game.winner == Some(seat_in(game))))?;
        Some(Self { name: name.into(), score, interval, win_rate: wins.mean, win_interval: wins.interval })
    }

    pub fn estimate(&self) -> Estimate {
        Estimate { mean: self.score, interval: self.interval }
    }
}

impl Odds {
    /// A round, in which the stronger player has each seat once, is one observation: the seats' edge cancels in it.
    pub fn of(against: String, games: &[Facts], seats: usize) -> Option<Self> {
        let observe = |round: &[Facts]| Observation {
            value: round.iter().enumerate().map(|(seat, game)| game.score(seat)).sum::<f64>() / seats as f64,
            opening: Fingerprint::of(round.iter().map(|game| game.cluster.0)),
            game: Fingerprint::of(round.iter().map(|game| game.cluster.1)),
        };
        let Estimate { mean: score, interval } = Sample::of(games.chunks_exact(seats).map(observe))?.share();
        Some(Self { against, games: games.len() / seats * seats, score, interval })
    }

    pub fn estimate(&self) -> Estimate {
        Estimate { mean: self.score, interval: self.interval }
    }
}

impl Level {
    /// `None` without games.
    pub fn of(variant: &Variant, budget: Option<Budget>, games: &[Facts], networks: usize) -> Option<Self> {
        let count = variant.seats();
        let seats =
            (0..count).map(|seat| Side::of(SEATS[seat], games, |_| seat)).collect::<Option<Vec<_>>>()?;
        let colour = |colour| Side::of(variant.colour_name(colour), games, |game| game.holders[colour]);
        let is_draw = |game: &Facts| f64::from(game.winner.is_none());
        let endings = |drawn: bool| {
            let ended = games.iter().filter(|game| game.winner.is_none() == drawn);
            ended.map(|game| game.ending.clone()).counts().into_iter().collect()
        };
        let seed = |network| {
            let own = games.iter().skip(network).step_by(networks);
            let seats =
                (0..count).map(|seat| share(own.clone(), |game| game.score(seat))).collect::<Option<_>>()?;
            let colour = |colour: usize| share(own.clone(), |game| game.score(game.holders[colour]));
            let colours = (0..count).map(colour).collect::<Option<_>>()?;
            Some(Seed { games: own.len(), seats, colours, draw_rate: share(own, is_draw)? })
        };
        let (draws, seeds) = (share(games, is_draw)?, (0..networks).filter_map(seed).collect_vec());
        Some(Self {
            budget: budget.map(|budget| budget.to_string()),
            book: None,
            worst_start: None,
            sampled: seats.iter().map(Side::estimate).collect(),
            sampled_draws: draws,
            games: games.len(),
            distinct_games: games.iter().map(|game| game.key).unique().count(),
            effective_games: sample(games, |game| Some(game.score(0)))?.effective_count(),
            first_seat: seats[0].clone(),
            seats,
            colours: (0..count).map(colour).collect::<Option<_>>()?,
            draw_rate: draws.mean,
            draw_interval: draws.interval,
            draw_causes: endings(true),
            wins_by: endings(false),
            turns: sample(games, |game| Some(game.turns.into()))?.count(),
            lengths: games.iter().map(|game| game.turns).counts().into_iter().collect(),
            forced_share: share(games, |game| game.forced_share)?,
            lead_changes: sample(games, |game| game.lead_changes.map(f64::from)).map(|all| all.count()),
            unforeseen_losses: sample(games, |game| game.was_unforeseen.map(f64::from))
                .map(|all| all.share()),
            branching: sample(games, |game| Some(game.branching))?.count(),
            board_use: sample(games, |game| Some(game.board_use))?.count(),
            drama: sample(games, |game| Some(game.course?.drama)).map(|all| all.count()),
            decisiveness: sample(games, |game| Some(game.course?.decisiveness)).map(|all| all.count()),
            choices: decisions(variant, games),
            skill: None,
            seed_spread: spread(&seeds.iter().map(|seed| seed.seats[0]).collect_vec()),
            seeds,
        })
    }

    /// With the scatter among its networks and books inside the intervals of the scores and of the draw rate.
    pub fn with_scatter(mut self) -> Self {
        let (seeds, draws, par) = (&self.seeds, self.draw_rate, self.par());
        let widen = |side: &mut Side, own: &dyn Fn(&Seed) -> Estimate| {
            let variance = side.win_rate + draws * par * par - side.score * side.score;
            side.interval = widened(side.estimate(), variance, &seeds.iter().map(own).collect_vec());
        };
        self.seats.iter_mut().enumerate().for_each(|(place, side)| widen(side, &|seed| seed.seats[place]));
        self.colours
            .iter_mut()
            .enumerate()
            .for_each(|(place, side)| widen(side, &|seed| seed.colours[place]));
        let rates = seeds.iter().map(|seed| seed.draw_rate).collect_vec();
        self.draw_interval = widened(self.draws(), draws * (1.0 - draws), &rates);
        Self { first_seat: self.seats[0].clone(), ..self }
    }

    /// Such as `256`, or `256 and a book`.
    pub fn strength(&self) -> String {
        let budget = self.budget.as_deref().unwrap_or("random moves");
        format!("{budget}{}", if self.book.is_some() { " and a book" } else { "" })
    }

    pub fn draws(&self) -> Estimate {
        Estimate { mean: self.draw_rate, interval: self.draw_interval }
    }

    /// The score of every seat in a fair game.
    pub fn par(&self) -> f64 {
        1.0 / self.seats.len() as f64
    }

    /// The seat with the highest score; among equals, the earliest.
    pub fn favourite(&self) -> usize {
        self.seats.iter().position_min_by(|a, b| b.score.total_cmp(&a.score)).unwrap_or(0)
    }

    /// By how much the best seat's score exceeds a fair share.
    pub fn lead(&self) -> Estimate {
        let above = |score: &dyn Fn(&Side) -> f64| {
            self.seats.iter().map(|seat| score(seat) - self.par()).fold(0.0, f64::max)
        };
        Estimate {
            mean: above(&|seat| seat.score),
            interval: [0, 1].map(|end| above(&|seat| seat.interval[end])),
        }
    }
}

/// The mean of independent estimates.
pub fn pooled(estimates: impl Iterator<Item = Estimate>) -> Estimate {
    let all = estimates.collect_vec();
    let mean = all.iter().map(|one| one.mean).sum::<f64>() / all.len() as f64;
    let reach = |end: usize| {
        all.iter().fold(0.0, |sum: f64, one| sum.hypot(one.interval[end] - one.mean)) / all.len() as f64
    };
    Estimate { mean, interval: [mean - reach(0), mean + reach(1)] }
}

/// The interval of a mean over `seeds`, in whose games the result has this `variance`.
fn widened(
    Estimate { mean, interval: [low, high] }: Estimate,
    variance: f64,
    seeds: &[Estimate],
) -> [f64; 2] {
    let ((share, weight), count) = (USUAL_SCATTER, seeds.len() as f64);
    let seen = spread(seeds).map_or(0.0, |spread| (count - 1.0) * spread * spread);
    let scatter =
        (weight * share * share * (variance.max(0.0) + LEAST_VARIANCE) + seen) / (weight + count - 1.0);
    let reach = students_t(weight + count) * (scatter / count).sqrt();
    [(mean - (mean - low).hypot(reach)).max(0.0), (mean + (high - mean).hypot(reach)).min(1.0)]
}

/// By the method of moments: the variance of the scores, less what sampling explains.
fn spread(scores: &[Estimate]) -> Option<f64> {
    let count = Some(scores.len() as f64).filter(|&count| count > 1.0)?;
    let mean = scores.iter().map(|score| score.mean).sum::<f64>() / count;
    let seen = scores.iter().map(|score| (score.mean - mean).powi(2)).sum::<f64>() / (count - 1.0);
    let sampling = scores.iter().map(|score| (score.half_width() / Z95).powi(2)).sum::<f64>() / count;
    Some((seen - sampling).max(0.0).sqrt())
}

/// Levels for tests.
#[cfg(test)]
pub mod samples {
    use super::*;
    use crate::play::Trace;

    pub const FIRST: &str = "a1 a2 b1 b2 c1";
    pub const SECOND: &str = "a1 a2 b1 b2 a3 c2";
    pub const DRAW: &str = "a1 b2 c3 b1 b3 a3 c1 c2 a2";

    /// Games that count as distinct. The networks take them in turn.
    pub fn level(results: impl IntoIterator<Item = &'static str>, networks: usize) -> Level {
        let variant: Variant = "tic-tac-toe".parse().unwrap();
        let game = |(moves, number)| {
            let actions = variant.parse_moves(moves).unwrap();
            let trace = Trace { scores: vec![Vec::new(); actions.len()], actions, ..Trace::default() };
            Facts { cluster: (number, 0), ..Facts::of(&variant, &[0], trace).unwrap() }
        };
        let games = results.into_iter().zip(0..).map(game).collect_vec();
        Level::of(&variant, Some(Budget::Simulations(64)), &games, networks).unwrap()
    }

    pub fn tally([first, draws, second]: [usize; 3]) -> Level {
        level([vec![FIRST; first], vec![DRAW; draws], vec![SECOND; second]].concat(), 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each network has its own true score, and plays a hundred independent games.
    #[test]
    fn intervals_cover_the_mean_of_networks_that_scatter() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (scatter, least) in [(0.0, 0.95), (0.04, 0.95), (0.08, 0.88)] {
            let mut study = || {
                let truths =
                    [(); 2].map(|()| 0.6 + scatter * ((0..12).map(|_| rng.f64()).sum::<f64>() - 6.0));
                let game = |number: usize| {
                    if rng.f64() < truths[number % 2] { samples::FIRST } else { samples::SECOND }
                };
                let level = samples::level((0..200).map(game), 2);
                [level.first_seat.estimate(), level.with_scatter().first_seat.estimate()]
                    .map(|it| !it.excludes(0.6))
            };
            let covered = (0..300).map(|_| study()).collect_vec();
            let [plain, wide] =
                [0, 1].map(|kind| covered.iter().filter(|both| both[kind]).count() as f64 / 300.0);
            assert!(wide >= least && (scatter < 0.08 || plain < 0.8), "{scatter}: {plain} {wide}");
        }
    }

    #[test]
    fn the_spread_leaves_out_sampling_error() {
        let within = |error: f64| {
            move |mean: f64| Estimate { mean, interval: [mean - Z95 * error, mean + Z95 * error] }
        };
        // These have a standard deviation of 0.05, and 0.05² - 0.03² = 0.04².
        let scores = [0.45, 0.5, 0.55];
        assert!((spread(&scores.map(within(0.03))).unwrap() - 0.04).abs() < 1e-9);
        assert_eq!(spread(&scores.map(within(0.06))), Some(0.0));
        assert_eq!(spread(&[within(0.03)(0.5)]), None);
    }
}
