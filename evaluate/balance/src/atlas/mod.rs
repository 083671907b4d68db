//! The atlas: a study of every game in the catalogue, of the opening protocols, and of published claims.
//!
//! Its directory holds `atlas.toml`, which people write; `results.jsonl`, which grows by a line for each game that
//! is measured or position that is tried; and pages that follow from those two.

mod claims;
mod contents;
mod markdown;
mod pages;
mod protocols;
mod results;

use std::path::Path;

use anyhow::Result;
use moku_base::{check_replaceable, note, read_text, require, write_atomically};
use moku_games::Variant;

use crate::examination::{Depth, exact_value};
use crate::folder::file_stem;
use crate::{Plan, study, sweep};
use contents::Contents;
use results::{Results, Row};

/// Measures what the atlas in `directory` lacks, or only that of it which is about the `games` if any are named,
/// and writes its pages after each step. Returns a summary, and the number of games that failed.
pub fn atlas(directory: &Path, games: &[String], plan: &Plan) -> Result<(String, usize)> {
    let (contents, only) = (Contents::load(directory)?, sweep::variants(games)?);
    let mut results = Results::load(directory)?;
    let is_wanted =
        |variant: &Variant| only.is_empty() || only.iter().any(|one| one.to_stored() == variant.to_stored());
    let (subjects, positions) = (contents.subjects()?, contents.positions()?);
    for variant in &only {
        let mut all = subjects.iter().chain(positions.iter().map(|(_, game, _)| game.variant()));
        require!(
            all.any(|other| other.to_stored() == variant.to_stored()),
            "{variant} is not in the atlas; study it without --atlas"
        );
    }
    for (name, _) in pages::pages(&contents, &results)? {
        let path = directory.join(name);
        let is_own = read_text(&path, u32::MAX.into()).is_ok_and(|text| text.starts_with(pages::GENERATED));
        check_replaceable(&path, is_own || plan.force)?;
    }
    let publish = |results: &Results| {
        results.save(directory)?;
        let pages = pages::pages(&contents, results)?;
        pages.iter().try_for_each(|(name, text)| write_atomically(&directory.join(name), text.as_bytes()))
    };
    publish(&results)?;

    let mut failures = 0;
    for variant in subjects.iter().filter(|variant| is_wanted(variant)) {
        if results.rows.contains_key(&variant.to_string()) || plan.is_stopped() {
            continue;
        }
        match measure(variant, &contents, plan) {
            Ok(row) => results.rows.extend(row.map(|row| (row.game.clone(), row))),
            Err(error) => {
                note!("error: {variant}: {error:#}");
                failures += 1;
            }
        }
        publish(&results)?;
    }
    for (key, game, time) in positions.iter().filter(|(_, game, _)| is_wanted(game.variant())) {
        if results.solutions.contains_key(key) || plan.is_stopped() || plan.solve_for.is_zero() {
            continue;
        }
        note!("solving a position of {}", game.variant());
        let value = exact_value(game, *time, plan);
        if !plan.is_stopped() {
            results.solutions.insert(key.clone(), value.unwrap_or(results::UNKNOWN).into());
            publish(&results)?;
        }
    }
    let measured = subjects.iter().filter(|variant| results.rows.contains_key(&variant.to_string())).count();
    let tried = positions.iter().filter(|(key, ..)| results.solutions.contains_key(key)).count();
    let summary = format!(
        "{measured} of {} variants are measured, and {tried} of {} positions tried. The atlas begins at {}",
        subjects.len(),
        positions.len(),
        directory.join("README.md").display()
    );
    Ok((summary, failures))
}

/// Each variant has a study of its own, and all share one directory of runs. `None` if it was stopped.
fn measure(variant: &Variant, contents: &Contents, plan: &Plan) -> Result<Option<Row>> {
    let mut own = Plan {
        out: plan.out.join(file_stem(variant)),
        runs: plan.runs.clone().or(Some(plan.out.join("runs"))),
        ..plan.clone()
    };
    if Contents::is_shipped(variant) {
        own = Plan { player: Some("builtin".parse()?), train_for: None, ..own };
        own.games = plan.games.or(Some(contents.builtin_games));
    }
    let findings = study::run(
        std::slice::from_ref(variant),
        &own,
        Depth { measure_for: contents.measure_for, ..Depth::FULL },
    )?;
    if let Some(error) = findings.blanks().find_map(|blank| blank.error.as_ref()) {
        anyhow::bail!("{error}");
    }
    let found = findings.ranked().pop().filter(|_| !plan.is_stopped());
    Ok(found.map(|found| Row::of(found, own.player.is_some())))
}
