//! Tuning a player's settings by games against itself, with simultaneous perturbation stochastic approximation (SPSA).
//!
//! In each pair of games every setting is raised for one side and lowered for the other, at random, and all then
//! move a little towards the winner's. Settings change by factors, so none changes its sign.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use itertools::Itertools;
use moku_base::{Progress, input_error, read_json, require, write_json};
use moku_engine::Engine;
use moku_infer::Setting;
use serde::{Deserialize, Serialize};

use crate::player::Source;
use crate::{Fingerprint, GameStart, Match, Player, Referee, Seeds};

const FORMAT: u32 = 1;
/// The logarithm of the factor by which the two sides differ from the present values.
const PERTURBATION: f64 = 0.3;
/// A pair won twice moves each setting by this many perturbations, over the square root of all pairs.
const STEP: f64 = 1.5;
/// The pairs that are played side by side, before the settings move.
pub const PAIRS_AT_ONCE: usize = 8;

/// One setting before and after.
#[derive(Debug, Serialize)]
pub struct Tuned {
    /// As `--set` takes it.
    pub name: &'static str,
    /// The player's own value.
    pub before: f64,
    /// The geometric mean over the second half of the games, which is steadier than the last value.
    pub after: f64,
}

/// How far a tuning has come.
#[derive(Serialize, Deserialize)]
struct Course {
    /// All that must not change if it is to go on.
    job: serde_json::Value,
    /// The logarithm of each setting's factor after each round.
    rounds: Vec<Vec<f64>>,
}

impl Course {
    fn last(&self, count: usize) -> Vec<f64> {
        self.rounds.last().cloned().unwrap_or_else(|| vec![0.0; count])
    }

    /// Adds a round in which the side with `signs` had each lead, from -1 to 1, in its pair.
    fn advance(&mut self, pairs: &[(Vec<f64>, f64)], all_pairs: usize, bounds: &[(f64, f64)]) {
        let mut point = self.last(bounds.len());
        for (index, (place, &(least, most))) in point.iter_mut().zip(bounds).enumerate() {
            let slope: f64 = pairs.iter().map(|(signs, lead)| signs[index] * lead).sum();
            *place = (*place + STEP * PERTURBATION * slope / (all_pairs as f64).sqrt()).clamp(least, most);
        }
        self.rounds.push(point);
    }

    fn mean(&self, index: usize) -> f64 {
        let half = &self.rounds[self.rounds.len() / 2..];
        half.iter().map(|point| point[index]).sum::<f64>() / half.len().max(1) as f64
    }
}

impl Match {
    /// Tunes the settings called `names` of the first player, and says after how many games. With a `file`, it saves
    /// its course there and goes on from it.
    pub fn tune(
        &self,
        names: &[String],
        threads: usize,
        file: Option<&Path>,
        stop: &AtomicBool,
    ) -> Result<(Vec<Tuned>, usize)> {
        let player = &self.players[0];
        let settings = check_tunable(player, names)?;
        let job = serde_json::json!({
            "game": self.variant.to_stored(),
            "player": player.identity(),
            "settings": settings.iter().map(|setting| setting.name).collect::<Vec<_>>(),
            "clock_ms": self.time.game.map(|time| time.as_millis() as u64),
        });
        let saved =
            file.map(|file| read_json::<Course>(file, FORMAT, "give another --out")).transpose()?.flatten();
        require!(
            saved.as_ref().is_none_or(|saved| saved.job == job),
            "--out holds another tuning; give another file"
        );
        let mut course = saved.unwrap_or(Course { job, rounds: Vec::new() });
        let bounds = settings.iter().map(|setting| {
            ((setting.least.max(0.0) / setting.value).ln(), (setting.most / setting.value).ln())
        });
        let (bounds, rounds) = (bounds.collect::<Vec<_>>(), self.games.div_ceil(2 * PAIRS_AT_ONCE));
        let (resumed, mut progress) = (course.rounds.len(), Progress::start());
        for round in resumed..rounds {
            let (point, mut rng) = (
                course.last(settings.len()),
                fastrand::Rng::with_seed(Fingerprint::of([self.seed, round as u64])),
            );
            let mut draw =
                || settings.iter().map(|_| if rng.bool() { 1.0 } else { -1.0 }).collect::<Vec<f64>>();
            let signs: Vec<_> = (0..PAIRS_AT_ONCE).map(|_| draw()).collect();
            let side = |signs: &Vec<f64>, way: f64| {
                let places = point.iter().zip(signs).map(|(place, sign)| place + way * sign * PERTURBATION);
                changed(player, settings.iter().zip(places))
            };
            let sides = signs
                .iter()
                .flat_map(|signs| [side(signs, 1.0), side(signs, -1.0)])
                .collect::<Result<Vec<_>>>()?;
            let Some(leads) = self.play_round(round, &sides, threads, stop)? else { break };
            course.advance(
                &signs.into_iter().zip(leads).collect::<Vec<_>>(),
                rounds * PAIRS_AT_ONCE,
                &bounds,
            );
            file.map(|file| write_json(file, FORMAT, &course)).transpose()?;
            let done = (round + 1 - resumed) as f64 / (rounds - resumed) as f64;
            progress.update(Some(done), || {
                format!("{} of {} games", 2 * PAIRS_AT_ONCE * (round + 1), self.games)
            });
        }
        let tuned = settings.iter().enumerate().map(|(index, setting)| Tuned {
            name: setting.name,
            before: value_at(setting, 0.0),
            after: value_at(setting, course.mean(index)),
        });
        Ok((tuned.collect(), 2 * PAIRS_AT_ONCE * course.rounds.len()))
    }

    /// The first side's lead in each pair, or `None` if it was stopped. `sides` has two players for each.
    fn play_round(
        &self,
        round: usize,
        sides: &[Player],
        threads: usize,
        stop: &AtomicBool,
    ) -> Result<Option<Vec<f64>>> {
        let (schedule, mut leads) = (self.schedule(), vec![0.0; PAIRS_AT_ONCE]);
        let start = |game: usize, _: &_| {
            let number = 2 * PAIRS_AT_ONCE * round + game;
            let seeds =
                [0, 1].map(|side| Seeds::new(Fingerprint::of([self.seed, number as u64, side]))).into();
            let (players, seats) =
                (sides[game / 2 * 2..][..2].iter().collect(), schedule.fixture(number).seats);
            Ok(Some(GameStart {
                players,
                seats,
                opening: self.opening(number / 2).to_vec(),
                seeds,
                observer: (),
            }))
        };
        let referee =
            Referee { variant: &self.variant, players: sides.iter().collect(), time: self.time, threads };
        referee.play(sides.len(), start, |finished| {
            if let Some((game, played, ())) = finished {
                leads[game / 2] += (played.half_points(0) as f64 - played.half_points(1) as f64) / 4.0;
            }
            Ok(!stop.load(Relaxed))
        })?;
        Ok((!stop.load(Relaxed)).then_some(leads))
    }
}

/// The player's settings that are called `names`, each once.
pub fn check_tunable(player: &Player, names: &[String]) -> Result<Vec<Setting>> {
    let fault = || {
        input_error!("{} has no search of Moku's to tune; use builtin, a run or a weight file", player.name())
    };
    let engine = player.engine().ok_or_else(fault)?;
    let settings = names.iter().map(|name| setting(engine, name)).collect::<Result<Vec<_>>>()?;
    Ok(settings.into_iter().unique_by(|setting| setting.name).collect())
}

fn setting(engine: &Engine, name: &str) -> Result<Setting> {
    let setting = engine.settings.find(name, &[])?;
    require!(
        setting.value > 0.0,
        "{name} is {}, and changes by factors; start it above 0 with --set",
        setting.value
    );
    Ok(setting)
}

/// Within its range, and whole or to four digits.
fn value_at(setting: &Setting, place: f64) -> f64 {
    let value = setting.value * place.exp();
    let rounded =
        if setting.is_whole { value.round() } else { format!("{value:.3e}").parse().unwrap_or(value) };
    rounded.clamp(setting.least, setting.most)
}

fn changed<'a>(player: &Player, places: impl Iterator<Item = (&'a Setting, f64)>) -> Result<Player> {
    let mut changed = player.at(player.engine().and_then(|engine| engine.budget));
    let Source::Engine(engine) = &mut changed.source else { unreachable!("only an engine is tuned") };
    for (setting, place) in places {
        engine.settings.set(setting.name, &value_at(setting, place).to_string(), &[])?;
    }
    Ok(changed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noisy_games_lead_to_the_peak_and_leave_a_setting_that_does_not_matter() {
        // The first setting is best at twice its value, and is 100 Elo short at first.
        let elo = |place: f64| -200.0 * (place - 2f64.ln()).powi(2);
        let (mut course, mut rng) =
            (Course { job: ().into(), rounds: Vec::new() }, fastrand::Rng::with_seed(1));
        for _ in 0..250 {
            let place = course.last(2)[0];
            let pair = |_| {
                let signs = vec![if rng.bool() { 1.0 } else { -1.0 }, if rng.bool() { 1.0 } else { -1.0 }];
                let lead = elo(place + signs[0] * PERTURBATION) - elo(place - signs[0] * PERTURBATION);
                let wins = (0..2).filter(|_| rng.f64() < 1.0 / (1.0 + 10f64.powf(-lead / 400.0))).count();
                (signs, wins as f64 - 1.0)
            };
            course.advance(&(0..PAIRS_AT_ONCE).map(pair).collect::<Vec<_>>(), 2000, &[(-9.0, 9.0); 2]);
        }
        assert!(
            (course.mean(0) - 2f64.ln()).abs() < 0.15 && course.mean(1).abs() < 0.6,
            "{:?}",
            course.last(2)
        );
    }
}
