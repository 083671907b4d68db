//! The figures as CSV: a row for each variant and budget, and one for its prepared play.

use anyhow::Result;
use serde::Serialize;

use crate::effects::{parameters, value_of};
use crate::figures::Level;
use crate::finding::{Findings, Row};
use crate::folder::FORMAT;

#[derive(Default, Serialize)]
struct Line {
    format: u32,
    game: String,
    /// Only in the row of the strongest play.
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
    book: Option<usize>,
    best_play: Option<String>,
    tier: Option<usize>,
    branching: Option<f64>,
    board_use: Option<f64>,
    drama: Option<f64>,
    decisiveness: Option<f64>,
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
        book: level.book,
        branching: short(level.branching.mean),
        board_use: short(level.board_use.mean),
        drama: level.drama.and_then(|drama| short(drama.mean)),
        decisiveness: level.decisiveness.and_then(|decisiveness| short(decisiveness.mean)),
        ..Line::default()
    }
}

pub fn csv(findings: &Findings) -> Result<Vec<u8>> {
    let (mut sheet, swept) =
        (csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new()), parameters(findings));
    let names = serde_json::to_value(Line::default())?;
    let names = names.as_object().into_iter().flat_map(|line| line.keys().cloned());
    sheet.write_record(names.chain(swept.iter().map(|key| format!("parameter:{key}"))))?;
    for row in &findings.rows {
        let value = |key: &String| {
            row.found().and_then(|found| value_of(&found.variant, key)).as_deref().map(as_text)
        };
        let values: Vec<_> = swept.iter().map(value).collect();
        lines(row).into_iter().try_for_each(|line| sheet.serialize((line, &values)))?;
    }
    Ok(sheet.into_inner()?)
}

fn lines(row: &Row) -> Vec<Line> {
    let found = match row {
        Row::Found(found) => found,
        Row::Blank(blank) => {
            return vec![Line {
                format: FORMAT,
                game: as_text(&blank.game),
                error: Some(blank.reason()),
                ..Line::default()
            }];
        }
    };
    let line = |level: &Level| {
        let is_strongest = level.strength() == found.top.strength();
        Line {
            game: as_text(&found.game),
            reconstructed: Some(found.variant.is_reconstructed()),
            verdict: is_strongest.then(|| found.verdict.headline()),
            exact: found.exact.as_deref().map(as_text),
            best_play: found.best_play.value.as_deref().map(as_text),
            tier: Some(found.tier),
            ..figures(level)
        }
    };
    found.levels().map(line).collect()
}
