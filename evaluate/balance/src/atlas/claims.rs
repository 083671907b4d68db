//! Claims as data, and what the results say of them.

use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;
use moku_arena::Estimate;
use moku_base::require;
use moku_games::{Game, Variant};
use serde::{Deserialize, Deserializer};

use super::results::{Figure, Results, Row, UNKNOWN};
use crate::words::{SEATS, perfect_play};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    pub id: String,
    pub about: String,
    pub says: String,
    /// What is known from elsewhere, what the tests leave out, or why there is none.
    pub note: Option<String>,
    /// The tests cover only a part of the claim, so they can contradict it and never support it.
    #[serde(default)]
    pub partial: bool,
    #[serde(default)]
    pub measures: Vec<Measure>,
    #[serde(default)]
    pub solves: Vec<Solve>,
}

/// A range in which a figure must lie, for each variant of `game`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Measure {
    pub game: String,
    figure: Figure,
    /// The same figure of this game is subtracted...
    minus: Option<String>,
    /// ...or divides it.
    over: Option<String>,
    above: Option<f64>,
    below: Option<f64>,
    /// The claim is about perfect play, so imperfect players can support it and never contradict it.
    #[serde(default)]
    perfect: bool,
}

/// The value that a position must have.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Solve {
    pub game: String,
    /// The position in words.
    name: String,
    /// Each colour's stones, with the first colour to move, instead of the start.
    #[serde(default)]
    stones: Vec<String>,
    #[serde(default)]
    moves: String,
    value: String,
    #[serde(deserialize_with = "duration")]
    pub time: Duration,
}

/// A claim has the greatest status of its tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Supported,
    Undecided,
    NotMeasured,
    Contradicted,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Supported => "supported",
            Self::Undecided => "undecided",
            Self::NotMeasured => "undecided: not measured yet",
            Self::Contradicted => "contradicted",
        }
    }
}

/// What one test asks, what was found, and what follows.
pub struct Check {
    pub test: String,
    pub found: String,
    pub status: Status,
}

pub fn status_of(checks: &[Check]) -> Status {
    checks.iter().map(|check| check.status).max().unwrap_or(Status::Undecided)
}

pub fn check_value(value: &str) -> Result<()> {
    require!(
        value == "draw" || SEATS.contains(&value),
        "`{value}` is no value; give draw, first, second, ..."
    );
    Ok(())
}

impl Claim {
    pub fn check(&self) -> Result<()> {
        let has_tests = !self.measures.is_empty() || !self.solves.is_empty();
        require!(has_tests || self.note.is_some(), "a claim without tests needs a `note` that says why");
        for test in &self.measures {
            require!(test.above.or(test.below).is_some(), "a measure needs `above` or `below`");
            require!(
                test.minus.is_none() || test.over.is_none(),
                "a measure has `minus` or `over`, not both"
            );
        }
        self.solves.iter().try_for_each(|test| check_value(&test.value))
    }
}

pub fn duration<'de, D: Deserializer<'de>>(text: D) -> Result<Duration, D::Error> {
    humantime::parse_duration(&String::deserialize(text)?).map_err(serde::de::Error::custom)
}

impl Solve {
    pub fn is_start(&self) -> bool {
        self.stones.is_empty() && self.moves.is_empty()
    }

    pub fn position(&self, variant: &Variant) -> Result<Game> {
        let mut stones = Vec::new();
        for (colour, cells) in self.stones.iter().enumerate() {
            stones.extend(variant.parse_moves(cells)?.into_iter().map(|cell| (cell, colour)));
        }
        let mut game =
            if stones.is_empty() { Game::new(variant) } else { Game::set_up(variant, &stones, 0)? };
        variant.parse_moves(&self.moves)?.into_iter().try_for_each(|action| game.try_play(action))?;
        Ok(game)
    }

    /// It changes with the position and the time, so that either is tried anew.
    pub fn key(&self) -> String {
        let all = format!("{:?} {} {:?}", self.stones, self.moves, self.time);
        format!("{}: {} ({:08x})", self.game, self.name, crate::folder::hash_of(&all) >> 32)
    }

    pub fn check(&self, results: &Results) -> Check {
        let (found, status) = match results.solutions.get(&self.key()) {
            None => (String::new(), Status::NotMeasured),
            Some(value) if value == UNKNOWN => {
                (format!("not solved in {}", humantime::format_duration(self.time)), Status::Undecided)
            }
            Some(value) => (
                format!("solved: {}", perfect_play(value)),
                if *value == self.value { Status::Supported } else { Status::Contradicted },
            ),
        };
        Check {
            test: format!("`{}`: {} is {}", self.game, self.name, perfect_play(&self.value)),
            found,
            status,
        }
    }
}

impl Measure {
    pub fn baseline(&self) -> Option<&str> {
        self.minus.as_deref().or(self.over.as_deref())
    }

    fn show(&self, value: f64) -> String {
        match self.over {
            Some(_) => format!("{value:.2}"),
            None if self.figure.is_share() => format!("{:.1}%", 100.0 * value),
            None => format!("{value:.1}"),
        }
    }

    pub fn check(&self, game: &str, baseline: Option<&str>, results: &Results) -> Check {
        let relation = baseline.map(|other| {
            format!(", {} that of `{other}`,", if self.over.is_some() { "over" } else { "minus" })
        });
        let limits = [("above", self.above), ("below", self.below)];
        let limits = limits
            .iter()
            .filter_map(|&(side, limit)| Some(format!("{side} {}", self.show(limit?).replace(".0%", "%"))));
        let test = format!(
            "`{game}`: {}{} {}",
            self.figure.name(),
            relation.unwrap_or_default(),
            limits.format(" and ")
        );
        let rows = std::iter::once(game)
            .chain(baseline)
            .map(|game| results.rows.get(game))
            .collect::<Option<Vec<_>>>();
        let (found, status) = rows.map_or((String::new(), Status::NotMeasured), |rows| self.judge(&rows));
        Check { test, found, status }
    }

    /// `rows` are the game's, and then the baseline's if there is one.
    fn judge(&self, rows: &[&Row]) -> (String, Status) {
        let figures = rows.iter().map(|row| row.figure(self.figure)).collect::<Option<Vec<_>>>();
        let Estimate { mean, interval: [low, high] } = match figures.as_deref() {
            Some(&[own]) => own,
            Some(&[own, other]) if self.minus.is_some() => own.minus(other),
            Some(&[own, other]) => Estimate {
                mean: own.mean / other.mean,
                interval: [own.interval[0] / other.interval[1], own.interval[1] / other.interval[0]],
            },
            _ => return ("too few games give this figure".into(), Status::Undecided),
        };
        let (above, below) = (self.above.unwrap_or(f64::MIN), self.below.unwrap_or(f64::MAX));
        let asks_for_fairness = self.figure == Figure::Lead && self.below.is_some();
        let is_drawish = rows[0].figure(Figure::Draws).is_some_and(|draws| draws.mean >= 0.5);
        let (status, reason) = if rows.iter().any(|row| row.is_weak()) {
            (Status::Undecided, "; the player is too weak")
        } else if rows.iter().any(|row| row.is_unsettled()) {
            (Status::Undecided, "; the figure has not settled")
        } else if !rows.iter().map(|row| (row.pattern, row.shipped_player(), &row.budgets)).all_equal() {
            (Status::Undecided, "; the two players are not comparable")
        } else if asks_for_fairness && is_drawish {
            (Status::Undecided, "; a level score that is made of draws shows no balance")
        } else if low > above && high < below {
            (Status::Supported, "")
        } else if high >= above && low <= below {
            (Status::Undecided, "")
        } else if self.perfect {
            (Status::Undecided, "; imperfect play refutes no claim about perfect play")
        } else {
            (Status::Contradicted, "")
        };
        let effort =
            rows.iter().map(|row| format!("{} games at {}", row.games, row.budget())).dedup().join(" and ");
        (format!("{} [{}, {}]; {effort}{reason}", self.show(mean), self.show(low), self.show(high)), status)
    }
}

#[cfg(test)]
mod tests {
    use super::Status::*;
    use super::*;
    use crate::verdict::{Doubt, NO_EVIDENCE};

    fn row(draws: [f64; 3]) -> Row {
        Row {
            pattern: true,
            budgets: vec!["64".into()],
            games: 100,
            figures: [(Figure::Draws, draws)].into(),
            ..Row::default()
        }
    }

    fn status(test: &str, rows: &[&Row]) -> Status {
        toml::from_str::<Measure>(&format!("game = 'a'\nfigure = 'draws'\n{test}")).unwrap().judge(rows).1
    }

    #[test]
    fn only_a_whole_interval_decides() {
        let (high, low) = (row([0.7, 0.6, 0.8]), row([0.3, 0.2, 0.4]));
        assert_eq!(status("above = 0.5", &[&high]), Supported);
        assert_eq!(status("above = 0.65", &[&high]), Undecided);
        assert_eq!(status("above = 0.5\nbelow = 0.75", &[&high]), Undecided);
        assert_eq!(status("above = 0.5", &[&low]), Contradicted);
        assert_eq!(status("below = 0.5", &[&high]), Contradicted);
        assert_eq!(status("above = 0.5\nperfect = true", &[&low]), Undecided);
        assert_eq!(status("minus = 'b'\nbelow = 0", &[&low, &high]), Supported);
        assert_eq!(status("minus = 'b'\nbelow = 0", &[&high, &low]), Contradicted);
        assert_eq!(status("over = 'b'\nabove = 1.4", &[&high, &low]), Supported);
    }

    #[test]
    fn weak_or_unlike_players_decide_nothing() {
        let (high, low) = (|| row([0.7, 0.6, 0.8]), row([0.3, 0.2, 0.4]));
        assert_eq!(status("above = 0.5", &[&Row { warnings: vec![Doubt::WeakPlayer], ..high() }]), Undecided);
        assert_eq!(status("minus = 'b'\nabove = 0", &[&Row { pattern: false, ..high() }, &low]), Undecided);
        let shipped = Row { player: "builtin".into(), ..high() };
        assert_eq!(status("minus = 'b'\nabove = 0", &[&shipped, &low]), Undecided);
        let later = Row { player: "builtin of 9 steps".into(), ..low };
        assert_eq!(status("minus = 'b'\nabove = 0", &[&shipped, &later]), Undecided);
    }

    #[test]
    fn a_verdict_that_was_taken_back_decides_nothing() {
        let warned = || Row { warnings: vec![Doubt::Unsettled], ..row([0.3, 0.2, 0.4]) };
        assert_eq!(status("above = 0.5", &[&warned()]), Contradicted);
        assert_eq!(status("above = 0.5", &[&Row { verdict: NO_EVIDENCE.into(), ..warned() }]), Undecided);
    }

    #[test]
    fn draws_do_not_make_a_game_fair() {
        let fair: Measure = toml::from_str("game = 'a'\nfigure = 'lead'\nbelow = 0.1").unwrap();
        for (draws, expected) in [([0.3, 0.2, 0.4], Supported), ([0.7, 0.6, 0.8], Undecided)] {
            let mut level = row(draws);
            level.figures.insert(Figure::Lead, [0.01, 0.0, 0.05]);
            assert_eq!(fair.judge(&[&level]).1, expected);
        }
    }
}
