//! How the game goes at each budget, without preparation, and what more search is worth.

use anyhow::Result;
use itertools::Itertools;
use moku_arena::Player;
use moku_engine::Budget;

use crate::cast::Cast;
use crate::facts::Facts;
use crate::figures::{Level, Odds};
use crate::journal::{Journal, RANDOM};
use crate::measure::{Measurement, Series};

const GAMES_AGAINST_RANDOM: usize = 24;
/// So many rounds against random moves are played whatever the time, or a weak player would go unnoticed.
const LEAST_ROUNDS_AGAINST_RANDOM: usize = 4;

pub struct Ladder {
    /// In rising order.
    pub levels: Vec<Level>,
    /// Those at the highest budget.
    pub played: Vec<Facts>,
    pub against_random: Option<Odds>,
    /// Whether all the games that the plan asks for were played.
    pub is_complete: bool,
}

impl Ladder {
    /// The highest budget gets `top_games`, and goes on until its scores are known to `within`. `None` if the study is
    /// stopped before each budget has a game.
    pub fn measure(
        measurement: &Measurement,
        (cast, journal): (&Cast, &mut Journal),
        budgets: &[Option<Budget>],
        (top_games, within): (usize, Option<f64>),
    ) -> Result<Option<Self>> {
        let Measurement { plan, variant, .. } = *measurement;
        let at = |budget: Option<Budget>| cast.players.iter().map(|player| player.at(budget)).collect();
        let name = |budget: Option<Budget>| budget.map_or(RANDOM.into(), |budget| budget.to_string());
        let (games, seats) = (plan.game_limits().0, variant.seats());
        let even = |budget| Series {
            name: name(budget),
            players: at(budget),
            books: &[],
            opponents: Vec::new(),
            target: games,
            least: 1,
        };
        let odds = |budget, lower, opponents, games: usize| Series {
            name: format!("{} against {}", name(budget), name(lower)),
            opponents,
            target: games.next_multiple_of(seats),
            ..even(budget)
        };
        let mut series = budgets.iter().rev().copied().map(even).collect_vec();
        series[0].target = top_games;
        for (&lower, &budget) in budgets.iter().tuple_windows() {
            series.push(odds(budget, lower, at(lower), plan.skill_games()));
        }
        if let Some(&top @ Some(_)) = budgets.last() {
            let random = Player::new(&"random".parse()?, variant)?;
            series.push(Series {
                least: LEAST_ROUNDS_AGAINST_RANDOM * seats,
                ..odds(top, None, vec![random], games.min(GAMES_AGAINST_RANDOM))
            });
        }
        let is_complete = measurement.run(&mut series, within, journal)?;

        let (even, odds) = series.split_at(budgets.len());
        let level = |(&budget, series): (_, &Series)| {
            let level = Level::of(variant, budget, &series.games(journal), cast.players.len())?;
            Some(if cast.is_trained() { level.with_scatter() } else { level })
        };
        let Some(mut levels) = budgets.iter().zip(even.iter().rev()).map(level).collect::<Option<Vec<_>>>()
        else {
            return Ok(None);
        };
        let odds_of = |(series, &lower): (&Series, _)| Odds::of(name(lower), &series.games(journal), seats);
        let lower = budgets[..budgets.len() - 1].iter().chain([&None]);
        let mut odds = odds.iter().zip(lower).map(odds_of);
        levels.iter_mut().skip(1).zip(&mut odds).for_each(|(level, skill)| level.skill = skill);
        Ok(Some(Self {
            levels,
            played: even[0].games(journal),
            against_random: odds.next().flatten(),
            is_complete,
        }))
    }
}
