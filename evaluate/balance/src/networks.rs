//! Getting a variant's networks: from runs that exist, or else by training. Either way the study keeps copies.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;
use moku_arena::Fingerprint;
use moku_base::{note, write_atomically};
use moku_games::{Game, Variant};
use moku_infer::Weights;
use moku_runs::Run;
use moku_search::SearchParams;

use crate::folder::{Folder, file_stem};
use crate::plan::{Plan, Training};

/// Marks a run that a study began and has yet to finish. No other run is ever changed.
const UNFINISHED: &str = ".unfinished";

/// Whether a search is ever needed. Otherwise there is nothing to train on.
pub fn has_choices(variant: &Variant) -> bool {
    Game::new(&variant.without_opening()).has_choices(SearchParams::default().root_vcf_nodes)
}

/// Where the study keeps the variant's networks, one for each seed.
pub fn frozen_paths(plan: &Plan, folder: &Folder, variant: &Variant) -> Vec<PathBuf> {
    let stem = file_stem(&variant.without_opening());
    (1..=plan.seed_count())
        .map(|seed| folder.path.join(format!("networks/{stem}-{seed}.safetensors")))
        .collect()
}

/// Fills [`frozen_paths`], and says whether it got that far before it was stopped.
pub fn freeze(plan: &Plan, folder: &Folder, variant: &Variant) -> Result<bool> {
    let (paths, plain) = (frozen_paths(plan, folder, variant), variant.without_opening());
    if paths.iter().all(|path| path.exists()) {
        return Ok(true);
    }
    let runs = plan.runs.clone().unwrap_or_else(|| folder.path.join("runs"));
    let mut networks = adopt(&runs, &plain, paths.len());
    for number in 1.. {
        let directory = runs.join(format!("{}-{number}", file_stem(&plain)));
        let marker = directory.join(UNFINISHED);
        if networks.len() == paths.len() {
            break;
        } else if plan.is_stopped() {
            return Ok(false);
        } else if Run::exists(&directory) && !marker.exists() {
            continue;
        }
        note!("training network {} of {} for {plain}", networks.len() + 1, paths.len());
        write_atomically(&marker, b"")?;
        let seed = Fingerprint::of([folder.seed, number]) >> 32;
        (plan.train)(&Training {
            variant: &plain,
            directory: &directory,
            seed,
            duration: plan.training_time(&plain),
        })?;
        if !plan.is_stopped() {
            networks.push(best_of(&directory)?);
            fs::remove_file(&marker).with_context(|| format!("cannot remove {}", marker.display()))?;
        }
    }
    // In the order of adoption, so that a copy that was removed comes back in its place.
    networks.sort_by_cached_key(|network| Reverse(steps_of(network)));
    paths.iter().zip(&networks).try_for_each(|(path, network)| write_atomically(path, network))?;
    Ok(true)
}

fn steps_of(network: &[u8]) -> u64 {
    Weights::from_bytes(network).map_or(0, |weights| weights.steps)
}

fn best_of(run: &Path) -> Result<Vec<u8>> {
    Run::open(run)?.best_weights()?.to_bytes()
}

/// The best networks of up to `count` different runs of `variant` that lie in `runs`, or up to two folders below.
/// Those with the most training come first.
fn adopt(runs: &Path, variant: &Variant, count: usize) -> Vec<Vec<u8>> {
    let with_children = |folder: PathBuf| {
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
        if Run::exists(&folder) { vec![folder] } else { entries.sorted().collect() }
    };
    let fits = |run: &PathBuf| {
        Run::open(run).is_ok_and(|run| run.variant.has_rules_of(variant)) && !run.join(UNFINISHED).exists()
    };
    let load = |run: PathBuf| {
        let best =
            best_of(&run).inspect_err(|error| note!("note: passing over {}: {error:#}", run.display()));
        Some((best.ok()?, run))
    };
    let found = with_children(runs.into()).into_iter().flat_map(with_children).filter(fits).filter_map(load);
    let announce = |(network, run): (Vec<u8>, PathBuf)| {
        note!("taking the best network of {} for {variant}", run.display());
        network
    };
    let found = found.sorted_by_cached_key(|(network, _)| Reverse(steps_of(network)));
    found.unique_by(|(network, _)| network.clone()).take(count).map(announce).collect()
}
