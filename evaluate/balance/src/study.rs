//! A whole study: check everything, examine each variant in turn, give the contenders more games, and report.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use moku_base::{note, require};
use moku_engine::Budget;
use moku_features::PatternLayout;
use moku_games::Variant;

use crate::cast::Cast;
use crate::examination::{Depth, Examination};
use crate::finding::{Blank, Finding, Findings, Row};
use crate::folder::{self, Folder};
use crate::journal::Journal;
use crate::plan::Pace;
use crate::{Plan, people, report, sweep};

struct Study<'a> {
    plan: &'a Plan<'a>,
    folder: Folder,
    budgets: Vec<Option<Budget>>,
    depth: Depth,
}

/// Measures the variants that the GAME arguments name, and writes the report. A variant that fails is among the
/// findings with its error; whatever can be refused is refused before any work.
pub fn study(games: &[String], plan: &Plan) -> Result<Findings> {
    run(&sweep::variants(games)?, plan, Depth::FULL)
}

pub fn run(variants: &[Variant], plan: &Plan, depth: Depth) -> Result<Findings> {
    let is_begun = |variant: &Variant| folder::has_files_of(&plan.out, variant);
    let in_force = |asked: &Variant| asked.former().filter(is_begun).unwrap_or_else(|| asked.clone());
    let variants = &variants.iter().map(in_force).collect::<Vec<_>>();
    let given = |variant| Cast::given(plan, variant).with_context(|| format!("cannot study {variant}"));
    let casts = variants.iter().map(given).collect::<Result<Vec<_>>>()?;
    let pace = |(variant, cast): (&Variant, &Option<Cast>)| {
        cast.as_ref()
            .map_or_else(|| Pace::of_network(variant, PatternLayout::of(variant).is_some()), |cast| cast.pace)
    };
    let budgets = plan.ladder(variants.iter().zip(&casts).map(pace).min().unwrap_or(Pace::Random))?;
    if let Some(runs) = &plan.runs {
        require!(!runs.is_file(), "{} is a file; give --runs a directory", runs.display());
    }
    let recorded = people::read(&plan.records, variants)?;
    let study = Study { plan, folder: Folder::open(plan)?, budgets, depth };
    let seat = |variant, cast: Option<Cast>| cast.map(|cast| cast.seated(&study.folder, variant)).transpose();
    let casts =
        variants.iter().zip(casts).map(|(variant, cast)| seat(variant, cast)).collect::<Result<Vec<_>>>()?;

    let (mut rows, games) = (Vec::new(), plan.game_limits().0);
    for (index, (variant, cast)) in variants.iter().zip(casts).enumerate() {
        let namesakes =
            variants[..index].iter().filter(|other| other.to_string() == variant.to_string()).count();
        let game = if namesakes == 0 { variant.to_string() } else { format!("{variant} #{}", namesakes + 1) };
        if !plan.is_stopped() {
            note!("{game} ({} of {})", index + 1, variants.len());
        }
        rows.push(study.examine(variant, game, cast, &parents(plan, variant, &rows), games));
    }
    let mut findings = Findings::new(rows, plan.out.join("index.html"));
    let contenders = findings.contenders();
    if contenders.len() > 1 && plan.games.is_none() && plan.within.is_none() && !plan.is_stopped() {
        let mut rows = findings.rows;
        for (index, game) in contenders {
            note!("{game} may be the fairest, and gets more games");
            let variant = &variants[index];
            let parents = parents(plan, variant, &rows[..index]);
            rows[index] = study.examine(
                variant,
                game,
                seat(variant, Cast::given(plan, variant)?)?,
                &parents,
                2 * games,
            );
        }
        findings = Findings::new(rows, findings.report);
    }
    for (row, recorded) in findings.rows.iter_mut().zip(recorded) {
        if let Row::Found(found) = row {
            found.recorded = recorded;
        }
    }
    let mut command = plan.command.clone();
    command.extend(plan.seed.is_none().then(|| format!("--seed={}", study.folder.seed)));
    report::write(&findings, &command, &plan.out)?;
    Ok(findings)
}

/// The networks of the latest `earlier` variant of the same game, which have learned much that still holds.
fn parents(plan: &Plan, variant: &Variant, earlier: &[Row]) -> Vec<PathBuf> {
    let is_related =
        |found: &&Finding| found.variant.entry().id == variant.entry().id && !found.files.is_empty();
    earlier
        .iter()
        .filter_map(Row::found)
        .rfind(is_related)
        .map_or(&plan.parents, |found| &found.files)
        .clone()
}

impl Study<'_> {
    fn examine(
        &self,
        variant: &Variant,
        game: String,
        given: Option<(Cast, Journal)>,
        parents: &[PathBuf],
        games: usize,
    ) -> Row {
        let Self { plan, folder, budgets, depth } = self;
        let examination = Examination { plan, folder, variant, budgets, parents, depth: *depth, games };
        let found = catch_unwind(AssertUnwindSafe(|| examination.run(&game, given)));
        match found.unwrap_or_else(|_| Err(anyhow!("Moku has a fault; see its message above"))) {
            Ok(Some(found)) => Row::Found(Box::new(found)),
            Ok(None) => Row::Blank(Blank { game, games: 0, error: None }),
            Err(error) => {
                note!("error: {game}: {error:#}");
                Row::Blank(Blank { game, games: 0, error: Some(format!("{error:#}")) })
            }
        }
    }
}
