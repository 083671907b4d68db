//! The figures of one variant at one budget.

use std::collections::BTreeMap;

use itertools::Itertools;
use moku_arena::{Estimate, Fingerprint, Observation, Sample, Z95};
use moku_engine::Budget;
use moku_games::Variant;
use serde::Serialize;

use crate::facts::{Facts, sample, share};
use crate::openings::{Decision, decisions};
use crate::words::SEATS;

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
    pub choices: Vec<Decision>,
    pub skill: Option<Odds>,
    pub seeds: Vec<Seed>,
    /// The standard deviation of the first seat's score among networks, beyond that of sampling.
    pub seed_spread: Option<f64>,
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
            Some(Seed { games: own.len(), seats, draw_rate: share(own, is_draw)? })
        };
        let (draws, seeds) = (share(games, is_draw)?, (0..networks).filter_map(seed).collect_vec());
        Some(Self {
            budget: budget.map(|budget| budget.to_string()),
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
            choices: decisions(variant, games),
            skill: None,
            seed_spread: spread(&seeds.iter().map(|seed| seed.seats[0]).collect_vec()),
            seeds,
        })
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

/// By the method of moments: the variance of the scores, less what sampling explains.
fn spread(scores: &[Estimate]) -> Option<f64> {
    let count = Some(scores.len() as f64).filter(|&count| count > 1.0)?;
    let mean = scores.iter().map(|score| score.mean).sum::<f64>() / count;
    let seen = scores.iter().map(|score| (score.mean - mean).powi(2)).sum::<f64>() / (count - 1.0);
    let sampling = scores.iter().map(|score| (score.half_width() / Z95).powi(2)).sum::<f64>() / count;
    Some((seen - sampling).max(0.0).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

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
