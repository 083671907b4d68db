//! The figures as CSV: a row for each variant and budget.

use anyhow::Result;
use serde::Serialize;

use crate::figures::Level;
use crate::finding::{Findings, Row};
use crate::folder::FORMAT;

#[derive(Default, Serialize)]
struct Line {
    format: u32,
    game: String,
    /// Only at the highest budget.
    verdict: Option<String>,
    exact: Option<String>,
    budget: Option<String>,
    games: usize,
    distinct_games: Option<usize>,
    effective_games: Option<f64>,
    first_seat: Option<f64>,
    first_seat_low: Option<f64>,
    first_seat_high: Option<f64>,
    first_colour: Option<f64>,
    first_colour_low: Option<f64>,
    first_colour_high: Option<f64>,
    draw_rate: Option<f64>,
    draw_low: Option<f64>,
    draw_high: Option<f64>,
    turns: Option<f64>,
    forced_share: Option<f64>,
    lead_changes: Option<f64>,
    skill: Option<f64>,
    seed_spread: Option<f64>,
    reconstructed: Option<bool>,
    error: Option<String>,
}

/// A spreadsheet would run a text that begins like a formula.
fn as_text(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}

fn figures(level: &Level) -> Line {
    let short = |value: f64| Some((1e4 * value).round() / 1e4);
    let (seat, colour) = (&level.first_seat, &level.colours[0]);
    Line {
        format: FORMAT,
        budget: level.budget.clone(),
        games: level.games,
        distinct_games: Some(level.distinct_games),
        effective_games: short(level.effective_games),
        first_seat: short(seat.score),
        first_seat_low: short(seat.interval[0]),
        first_seat_high: short(seat.interval[1]),
        first_colour: short(colour.score),
        first_colour_low: short(colour.interval[0]),
        first_colour_high: short(colour.interval[1]),
        draw_rate: short(level.draw_rate),
        draw_low: short(level.draw_interval[0]),
        draw_high: short(level.draw_interval[1]),
        turns: short(level.turns.mean),
        forced_share: short(level.forced_share.mean),
        lead_changes: level.lead_changes.and_then(|changes| short(changes.mean)),
        skill: level.skill.as_ref().and_then(|odds| short(odds.score)),
        seed_spread: level.seed_spread.and_then(short),
        ..Line::default()
    }
}

pub fn csv(findings: &Findings) -> Result<Vec<u8>> {
    let mut sheet = csv::Writer::from_writer(Vec::new());
    for row in &findings.rows {
        match row {
            Row::Found(found) => found.budgets.iter().try_for_each(|level| {
                let verdict = (level.budget == found.top.budget).then(|| found.verdict.headline());
                sheet.serialize(Line {
                    game: as_text(&found.game),
                    reconstructed: Some(found.variant.is_reconstructed()),
                    verdict,
                    exact: found.exact.as_deref().map(as_text),
                    ..figures(level)
                })
            }),
            Row::Blank(blank) => sheet.serialize(Line {
                format: FORMAT,
                game: as_text(&blank.game),
                error: Some(blank.reason()),
                ..Line::default()
            }),
        }?;
    }
    Ok(sheet.into_inner()?)
}
