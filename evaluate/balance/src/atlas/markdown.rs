//! The tables that the atlas's pages share.

use itertools::Itertools;

use super::results::{Figure, Row};
use crate::verdict::Doubt;
use crate::words::{percent, percent_within};

pub const COLUMNS: [&str; 11] = [
    "Verdict",
    "First seat",
    "At the lowest budget",
    "First colour",
    "Draws",
    "Turns",
    "Exact",
    "Games",
    "Budgets",
    "Player",
    "Warnings",
];

pub fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| {
        let padded = (0..header.len())
            .map(|column| cells.get(column).map_or(String::new(), |cell| cell.replace('|', "\\|")));
        format!("| {} |\n", padded.format(" | "))
    };
    format!("| {} |\n|{}\n{}", header.join(" | "), "---|".repeat(header.len()), rows.map(line).join(""))
}

pub fn progress(done: usize, all: usize, what: &str) -> String {
    if done == all {
        format!("All {all} {what} are measured.")
    } else {
        format!("**{} of the {all} {what} are not measured yet.**", all - done)
    }
}

/// The cells under [`COLUMNS`].
pub fn cells(row: Option<&Row>) -> Vec<String> {
    let Some(row) = row else { return vec!["not measured yet".into()] };
    let mean = |figure, show: fn(f64) -> String| {
        row.figure(figure).map(|estimate| show(estimate.mean)).unwrap_or_default()
    };
    let warning = |doubt: &Doubt| match doubt {
        Doubt::WeakPlayer => "weak player",
        Doubt::Repeats => "games repeat",
        Doubt::Unsettled => "trend not settled",
        Doubt::SeedsDiffer => "seeds differ",
        Doubt::TurnLimit => "turn limit",
        Doubt::Incomplete => "cut short",
    };
    vec![
        row.verdict.clone(),
        row.figure(Figure::FirstSeat).map(percent_within).unwrap_or_default(),
        mean(Figure::FirstSeatAtLowestBudget, percent),
        mean(Figure::FirstColour, percent),
        mean(Figure::Draws, percent),
        mean(Figure::Turns, |turns| format!("{turns:.0}")),
        row.exact.clone().unwrap_or_default(),
        row.games.to_string(),
        row.budgets.join(", "),
        row.player.clone(),
        row.warnings.iter().map(warning).join(", "),
    ]
}
