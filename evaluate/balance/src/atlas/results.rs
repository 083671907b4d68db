//! `results.jsonl`: the little that the atlas keeps of each study.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use moku_arena::{Estimate, Sample};
use moku_base::{Log, sealed_line, write_atomically};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::facts::{Facts, sample};
use crate::figures::Level;
use crate::finding::Finding;
use crate::openings::Openings;
use crate::unfairness::Unfairness;
use crate::verdict::{Doubt, Kind, NO_EVIDENCE, Verdict};
use crate::words::SEATS;

const FILE: &str = "results.jsonl";
const FORMAT: u32 = 1;
/// The value of a position that the solver tried in vain.
pub const UNKNOWN: &str = "unknown";
/// The player of a row that a shipped network played.
const BUILTIN: &str = "builtin";
/// An opening lies near the edge if its stones have fewer cells than this between them and it, on average.
const NEAR_EDGE: f64 = 3.0;

/// What claims can be about. All but one are at the highest budget.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Figure {
    FirstSeat,
    FirstSeatAtLowestBudget,
    FirstColour,
    Lead,
    Draws,
    Turns,
    Skill,
    Preparation,
    EarlyThreats,
    EdgeTurns,
    EdgeForced,
}

impl Figure {
    pub fn name(self) -> &'static str {
        match self {
            Self::FirstSeat => "first seat's score",
            Self::FirstSeatAtLowestBudget => "first seat's score at the lowest budget",
            Self::FirstColour => "first colour's score",
            Self::Lead => "best seat's lead over a fair share",
            Self::Draws => "draws",
            Self::Turns => "turns",
            Self::Skill => "score against the budget before",
            Self::Preparation => "score of the books against the same players without them",
            Self::EarlyThreats => "first colour's share of the early threats",
            Self::EdgeTurns => "turns after openings near the edge, less those after the others",
            Self::EdgeForced => "forced moves after openings near the edge, less those after the others",
        }
    }

    pub fn is_share(self) -> bool {
        !matches!(self, Self::Turns | Self::EdgeTurns)
    }

    fn of(self, found: &Finding) -> Option<Estimate> {
        let (top, games) = (&found.top, &found.played);
        let by_edge = |value: fn(&Facts) -> f64, estimate: fn(&Sample) -> Estimate| {
            let part = |is_near: bool| {
                let belongs =
                    |game: &Facts| Some((game.opening.as_ref()?.edge_distance < NEAR_EDGE) == is_near);
                let part = sample(games, |game| belongs(game)?.then(|| value(game)))?;
                // Fewer games give no usable variance.
                (part.effective_count() >= 10.0).then(|| estimate(&part))
            };
            Some(part(true)?.minus(part(false)?))
        };
        match self {
            Self::FirstSeat => Some(top.first_seat.estimate()),
            Self::FirstSeatAtLowestBudget => found.budgets.first().map(|level| level.first_seat.estimate()),
            Self::FirstColour => Some(top.colours[0].estimate()),
            Self::Lead => Some(top.lead()),
            Self::Draws => Some(top.draws()),
            Self::Turns => Some(top.turns),
            Self::Skill => top.skill.as_ref().map(|odds| odds.estimate()),
            Self::Preparation => found.preparation.as_ref().map(|odds| odds.estimate()),
            Self::EarlyThreats => sample(games, |game| game.early_threats).map(|all| all.share()),
            Self::EdgeTurns => by_edge(|game| game.turns.into(), Sample::count),
            Self::EdgeForced => by_edge(|game| game.forced_share, Sample::share),
        }
    }
}

/// The openings of the strongest games, up to symmetry.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct OpeningCounts {
    pub distinct: usize,
    pub playable: usize,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Row {
    pub game: String,
    /// Its networks' training steps, which also tell one release's `builtin` from another's.
    pub player: String,
    /// Whether the networks are of the pattern family.
    pub pattern: bool,
    pub budgets: Vec<String>,
    pub games: usize,
    pub verdict: String,
    pub warnings: Vec<Doubt>,
    pub exact: Option<String>,
    /// The mean and the ends of its interval.
    pub figures: BTreeMap<Figure, [f64; 3]>,
    /// Only players with books have them: the openings of others say little of a rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub openings: Option<OpeningCounts>,
}

impl Row {
    /// Its player, if that is a shipped network.
    pub fn shipped_player(&self) -> Option<&str> {
        self.player.starts_with(BUILTIN).then_some(&self.player)
    }

    pub fn of(found: &Finding, is_builtin: bool) -> Self {
        use Figure::*;
        let all = [
            FirstSeat,
            FirstSeatAtLowestBudget,
            FirstColour,
            Lead,
            Draws,
            Turns,
            Skill,
            Preparation,
            EarlyThreats,
            EdgeTurns,
            EdgeForced,
        ];
        let keep = |figure: Figure| {
            let Estimate { mean, interval: [low, high] } = figure.of(found)?;
            Some((figure, [mean, low, high].map(|value| (1e3 * value).round() / 1e3)))
        };
        let Openings { distinct, playable, .. } = found.openings;
        let steps = found.networks.iter().map(|&(_, steps)| steps).join(" and ");
        Self {
            game: found.game.clone(),
            player: match &steps[..] {
                "" => if is_builtin { BUILTIN } else { "mcts" }.into(),
                _ if is_builtin => format!("{BUILTIN} of {steps} steps"),
                _ => format!("{steps} steps"),
            },
            pattern: found.networks.iter().all(|&(family, _)| family == moku_infer::Family::Pattern),
            budgets: found.levels().map(Level::strength).collect(),
            games: found.top.games,
            verdict: found.verdict.headline(),
            warnings: found.warnings.iter().map(|warning| warning.kind).collect(),
            exact: found.best_play.value.clone().filter(|_| found.best_play.proved),
            figures: all.into_iter().filter_map(keep).collect(),
            openings: found.top.book.map(|_| OpeningCounts { distinct, playable }),
        }
    }

    /// Takes back a verdict that the game's known `value` contradicts, as a study does where its solver has one.
    pub fn hold_against(&mut self, value: &str, source: &str) {
        let (kind, seat) = (
            if value == "draw" { Kind::Drawish } else { Kind::Favours },
            SEATS.into_iter().find(|&seat| seat == value),
        );
        if ![NO_EVIDENCE, &Verdict { kind, seat, text: String::new() }.headline()].contains(&&*self.verdict) {
            self.verdict = NO_EVIDENCE.into();
            self.warnings.insert(0, Doubt::WeakPlayer);
        }
        self.exact.get_or_insert_with(|| {
            if source.is_empty() { value.into() } else { format!("{value} ({source})") }
        });
    }

    pub fn figure(&self, figure: Figure) -> Option<Estimate> {
        self.figures.get(&figure).map(|&[mean, low, high]| Estimate { mean, interval: [low, high] })
    }

    pub fn is_weak(&self) -> bool {
        self.warnings.contains(&Doubt::WeakPlayer)
    }

    /// Whether there is no verdict, and more search or another network gave other figures.
    pub fn is_unsettled(&self) -> bool {
        let moves = |doubt: &Doubt| matches!(doubt, Doubt::SeedsDiffer | Doubt::Unsettled);
        self.verdict == NO_EVIDENCE && self.warnings.iter().any(moves)
    }

    pub fn unfairness(&self) -> Option<Unfairness> {
        Some(Unfairness::new(self.figure(Figure::Lead)?, self.figure(Figure::Draws)?.mean, self.is_weak()))
    }

    pub fn budget(&self) -> &str {
        self.budgets.last().map_or("", String::as_str)
    }
}

#[derive(Deserialize)]
struct Solution {
    position: String,
    value: String,
}

#[derive(Clone, Default)]
pub struct Results {
    /// By game.
    pub rows: BTreeMap<String, Row>,
    /// By position: a seat, `draw` or [`UNKNOWN`].
    pub solutions: BTreeMap<String, String>,
}

impl Results {
    pub fn load(directory: &Path) -> Result<Self> {
        let mut results = Self::default();
        Log::read(&directory.join(FILE), FORMAT)?.replay(|line: Value| {
            if line.get("position").is_some() {
                let Solution { position, value } = serde_json::from_value(line).ok()?;
                results.solutions.insert(position, value);
            } else {
                let row: Row = serde_json::from_value(line).ok()?;
                results.rows.insert(row.game.clone(), row);
            }
            Some(())
        })?;
        Ok(results)
    }

    pub fn save(&self, directory: &Path) -> Result<()> {
        let rows = self.rows.values().map(|row| json!(row));
        let solutions =
            self.solutions.iter().map(|(position, value)| json!({ "position": position, "value": value }));
        let lines = std::iter::once(json!({ "format": FORMAT })).chain(rows).chain(solutions);
        let text = lines.map(|line| sealed_line(&line)).collect::<Result<String>>()?;
        write_atomically(&directory.join(FILE), text.as_bytes())
    }
}
