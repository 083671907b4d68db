//! Charts, as the JSON that `MokuChart` draws.

use std::collections::BTreeMap;

use itertools::Itertools;
use maud::Markup;
use moku_arena::Estimate;
use moku_engine::Budget;
use serde_json::{Value, json};

use super::html::drawing;
use crate::figures::Level;
use crate::finding::Finding;

const MOST_BARS: u32 = 24;

/// A budget as a number, and its unit.
fn size_of(level: &Level) -> (f64, &'static str) {
    match level.budget.as_ref().and_then(|budget| budget.parse().ok()) {
        Some(Budget::Simulations(count)) => (count.into(), "simulations a move"),
        Some(Budget::Time(time)) => (1000.0 * time.as_secs_f64(), "milliseconds a move"),
        None => (1.0, ""),
    }
}

fn line(name: &str, found: &Finding, figure: impl Fn(&Level) -> Estimate) -> Value {
    let point = |level: &Level| {
        let Estimate { mean, interval: [low, high] } = figure(level);
        json!({ "x": size_of(level).0, "y": mean, "low": low, "high": high })
    };
    json!({ "name": name, "points": found.budgets.iter().map(point).collect_vec() })
}

fn by_budget(lines: Vec<Value>, level: &Level, reference: Option<f64>) -> Markup {
    let mut spec = json!({
        "series": lines,
        "x": { "label": size_of(level).1, "log": true },
        "y": { "percent": true, "min": 0, "max": 1 },
        "height": 250,
    });
    if let Some(reference) = reference {
        spec["reference"] = reference.into();
    }
    drawing("chart", &spec)
}

/// One figure of several variants.
pub fn compared(all: &[&Finding], figure: impl Fn(&Level) -> Estimate, reference: Option<f64>) -> Markup {
    by_budget(all.iter().map(|found| line(&found.game, found, &figure)).collect(), &all[0].top, reference)
}

/// The seats' scores, the first colour's where that is another figure, and the draws.
pub fn scores(found: &Finding) -> Markup {
    let seats = &found.top.seats;
    let seat = |seat: usize| {
        line(&format!("{} seat", seats[seat].name), found, |level| level.seats[seat].estimate())
    };
    let mut lines = (0..if seats.len() == 2 { 1 } else { seats.len() }).map(seat).collect_vec();
    if found.swaps_colours() {
        lines.push(line(&found.top.colours[0].name, found, |level| level.colours[0].estimate()));
    }
    lines.push(line("draws", found, Level::draws));
    by_budget(lines, &found.top, Some(found.top.par()))
}

/// The share of games of each length, at each budget.
pub fn lengths(found: &Finding) -> Markup {
    let all = found.levels().flat_map(|level| level.lengths.keys().copied());
    let (shortest, longest) = all.minmax().into_option().unwrap_or_default();
    // Each seat wins on its own turns, so a bar of several turns holds whole rounds.
    let (span, seats) = (longest - shortest + 1, found.top.seats.len() as u32);
    let width = if span <= MOST_BARS { 1 } else { span.div_ceil(MOST_BARS).next_multiple_of(seats) };
    let bars = |level: &Level| {
        let mut bars: BTreeMap<_, _> = (shortest / width..=longest / width).map(|bar| (bar, 0)).collect();
        level.lengths.iter().for_each(|(turns, games)| *bars.entry(turns / width).or_default() += games);
        let point =
            |(bar, games): (u32, usize)| json!({ "x": bar * width, "y": games as f64 / level.games as f64 });
        let name = format!("budget {}", level.strength());
        json!({ "name": name, "points": bars.into_iter().map(point).collect_vec() })
    };
    let label = if width == 1 { "turns".into() } else { format!("turns, in steps of {width}") };
    let spec = json!({
        "series": found.levels().map(bars).collect_vec(),
        "bars": true,
        "x": { "label": label, "whole": true },
        "y": { "percent": true },
        "height": 250,
    });
    drawing("chart", &spec)
}
