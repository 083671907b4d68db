//! What a study found, as JSON and as a table for the terminal.

use std::fmt;
use std::path::PathBuf;

use itertools::Itertools;
use moku_arena::Estimate;
use moku_base::{row, table};
use moku_games::Variant;
use moku_infer::Family;
use serde::Serialize;

use crate::best_play::BestPlay;
use crate::facts::Facts;
use crate::figures::{Level, Odds};
use crate::openings::Openings;
use crate::people::Recorded;
use crate::unfairness::Unfairness;
use crate::verdict::{Doubt, Kind, Verdict, Warning};
use crate::words::{percent, percent_within};

/// One variant's results.
#[derive(Serialize)]
pub struct Finding {
    #[serde(skip)]
    pub variant: Variant,
    /// The variant's name, which differs from all others in the study.
    pub game: String,
    /// The figures of the strongest play: the last round's, or else those at the highest budget.
    #[serde(flatten)]
    pub top: Level,
    /// From 1, the fairest.
    pub rank: usize,
    /// One more than the number of variants that are fairer beyond chance.
    pub tier: usize,
    pub verdict: Verdict,
    pub best_play: BestPlay,
    pub warnings: Vec<Warning>,
    /// The seat that wins under perfect play, or `draw`, if the solver knows.
    pub exact: Option<String>,
    /// In words, one for each network.
    pub players: Vec<String>,
    /// The family and the training steps of each network.
    #[serde(skip)]
    pub networks: Vec<(Family, u64)>,
    /// Their weight files, if the study has its own.
    #[serde(skip)]
    pub files: Vec<PathBuf>,
    pub against_random: Option<Odds>,
    /// The score of the books against the same players without them.
    pub preparation: Option<Odds>,
    /// The share of games in which a seat let a short win go.
    pub missed_wins: f64,
    /// The games of `--records`, which have no part in the verdict.
    pub recorded: Vec<Recorded>,
    pub assumed: Vec<String>,
    pub openings: Openings,
    pub rounds: Vec<Round>,
    /// Without preparation, in rising order.
    pub budgets: Vec<Level>,
    /// Those of the strongest play.
    #[serde(skip)]
    pub played: Vec<Facts>,
}

/// One round of prepared play.
#[derive(Serialize)]
pub struct Round {
    /// Those that each network had been trained on, if the networks grew.
    pub samples: Option<u64>,
    pub budget: Option<String>,
    pub book: Option<usize>,
    pub games: usize,
    pub first_seat: Estimate,
    pub draw_rate: Estimate,
}

impl Round {
    pub fn of(level: &Level, samples: Option<u64>) -> Self {
        let Level { book, games, .. } = *level;
        let (first_seat, draw_rate) = (level.first_seat.estimate(), level.draws());
        Self { samples, budget: level.budget.clone(), book, games, first_seat, draw_rate }
    }
}

impl Finding {
    /// The budgets, and then the prepared play if there is any.
    pub(crate) fn levels(&self) -> impl Iterator<Item = &Level> + Clone {
        self.budgets.iter().chain(self.top.book.map(|_| &self.top))
    }

    fn is_weak(&self) -> bool {
        self.warnings.iter().any(|warning| warning.kind == Doubt::WeakPlayer)
    }

    fn unfairness(&self) -> Unfairness {
        Unfairness::new(self.top.lead(), self.top.draw_rate, self.is_weak())
    }

    /// Its name for people, which marks a reconstruction.
    pub(crate) fn title(&self) -> String {
        self.variant.title_as(&self.game)
    }

    /// Whether a score by colour can differ from the score by seat.
    pub fn swaps_colours(&self) -> bool {
        !self.top.choices.is_empty() || self.played.iter().any(|game| game.holders[0] != 0)
    }
}

/// A variant without results.
#[derive(Serialize)]
pub struct Blank {
    pub game: String,
    /// Always 0, for readers that expect the field.
    pub games: usize,
    /// Absent if the study was stopped before it got there.
    pub error: Option<String>,
}

impl Blank {
    pub fn reason(&self) -> String {
        self.error.as_ref().map_or_else(
            || "not measured yet; the same command continues the study".into(),
            |error| format!("failed: {error}"),
        )
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Row {
    Found(Box<Finding>),
    Blank(Blank),
}

impl Row {
    pub fn found(&self) -> Option<&Finding> {
        if let Self::Found(found) = self { Some(found) } else { None }
    }
}

/// The results of a study. They serialise as a list in the order of the variants, and print as a ranked table.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Findings {
    pub(crate) rows: Vec<Row>,
    #[serde(skip)]
    pub(crate) report: PathBuf,
}

impl Findings {
    /// Ranks the variants by their best seat's lead.
    pub(crate) fn new(mut rows: Vec<Row>, report: PathBuf) -> Self {
        let all = rows.iter().filter_map(Row::found).map(Finding::unfairness).collect_vec();
        let found =
            rows.iter_mut().filter_map(|row| if let Row::Found(found) = row { Some(found) } else { None });
        for ((found, own), rank) in found.zip(&all).sorted_by(|a, b| a.1.order(*b.1)).zip(1..) {
            (found.rank, found.tier) = (rank, own.tier(&all));
        }
        Self { rows, report }
    }

    pub(crate) fn ranked(&self) -> Vec<&Finding> {
        self.rows.iter().filter_map(Row::found).sorted_by_key(|found| found.rank).collect()
    }

    /// The place and the name of each decisive variant than which none is fairer beyond chance.
    pub(crate) fn contenders(&self) -> Vec<(usize, String)> {
        let found = self.rows.iter().enumerate().filter_map(|(place, row)| Some((place, row.found()?)));
        let contends = |(_, found): &(usize, &Finding)| found.tier == 1 && found.unfairness().is_decisive();
        found.filter(contends).map(|(place, found)| (place, found.game.clone())).collect()
    }

    /// All that was found, in one sentence.
    pub(crate) fn answer(&self) -> String {
        let ranked = self.ranked();
        let figures = |Finding { top, .. }: &Finding| {
            format!(
                "the first seat scores {}, with {} draws",
                percent_within(top.first_seat.estimate()),
                percent(top.draw_rate)
            )
        };
        let tied = ranked.iter().filter(|found| found.tier == 1).map(|found| &found.game).collect_vec();
        match &ranked[..] {
            [] => "No variant has been measured.".into(),
            [only] => {
                let verdict = match only.verdict.kind {
                    Kind::NotEnoughEvidence => "has no verdict yet".into(),
                    Kind::Favours => only.verdict.headline(),
                    Kind::Even | Kind::Drawish => format!("is {}", only.verdict.headline()),
                };
                let best_play = only.best_play.text[..1].to_lowercase() + &only.best_play.text[1..];
                format!("{} {verdict} ({}); {best_play}", only.game, figures(only))
            }
            [first, ..] if !first.unfairness().is_decisive() => {
                format!(
                    "None of the {} variants is shown to be fair: each is drawish, or its player too weak.",
                    ranked.len()
                )
            }
            [first, ..] => match &tied[..] {
                [] | [_] => format!("{} is the fairest of {}: {}.", first.game, ranked.len(), figures(first)),
                [_, other] => format!(
                    "{} may be the fairest ({}), but {other} is within chance of it.",
                    first.game,
                    figures(first)
                ),
                _ => format!(
                    "{} may be the fairest ({}), but {} others are within chance of it.",
                    first.game,
                    figures(first),
                    tied.len() - 1
                ),
            },
        }
    }

    /// In the order of the variants.
    pub(crate) fn into_found(self) -> impl Iterator<Item = Finding> {
        self.rows.into_iter().filter_map(|row| if let Row::Found(found) = row { Some(*found) } else { None })
    }

    pub(crate) fn blanks(&self) -> impl Iterator<Item = &Blank> {
        self.rows.iter().filter_map(|row| if let Row::Blank(blank) = row { Some(blank) } else { None })
    }

    /// The number of variants that failed.
    pub fn failures(&self) -> usize {
        self.blanks().filter(|blank| blank.error.is_some()).count()
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header =
            row!["game", "first seat [95%]", "draws", "turns", "games", "budget", "best play", "verdict"];
        let cells = |found: &&Finding| {
            let top = &found.top;
            row![
                found.title(),
                percent_within(top.first_seat.estimate()),
                percent(top.draw_rate),
                format!("{:.0}", top.turns.mean),
                top.games,
                top.strength(),
                found.best_play.headline(),
                found.verdict.headline(),
            ]
        };
        let recorded = |recorded: &Recorded| {
            let Recorded { file, games, first_seat, draw_rate, turns } = recorded;
            row![
                format!("  {file}"),
                percent_within(*first_seat),
                percent(draw_rate.mean),
                format!("{:.0}", turns.mean),
                games
            ]
        };
        let ranked = self.ranked();
        let rows = ranked
            .iter()
            .flat_map(|found| [cells(found)].into_iter().chain(found.recorded.iter().map(recorded)));
        if !ranked.is_empty() {
            writeln!(f, "{}\n", self.answer())?;
            f.write_str(&table("<>>>>>", std::iter::once(header).chain(rows)))?;
        }
        for found in ranked.iter().filter(|found| !found.warnings.is_empty()) {
            writeln!(f, "\n{}", found.game)?;
            found.warnings.iter().try_for_each(|warning| writeln!(f, "  {}", warning.text))?;
        }
        self.blanks().try_for_each(|blank| writeln!(f, "\n{}\n  {}", blank.game, blank.reason()))?;
        write!(f, "\nThe report is {}", self.report.display())
    }
}
