//! Getting a variant's networks: from runs that exist, or else by training. Either way the study keeps copies.

use std::cmp::Reverse;
use std::fs;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;
use moku_arena::Fingerprint;
use moku_base::{format_count, load, note, write_atomically};
use moku_features::PatternLayout;
use moku_games::{Game, Variant};
use moku_infer::Weights;
use moku_runs::Run;
use moku_search::SearchParams;

use crate::folder::{Folder, file_stem};
use crate::plan::{Plan, Training, Work};
use crate::watch::watch;

/// Marks a run that a study began and has yet to finish. No other run is ever changed.
const UNFINISHED: &str = ".unfinished";
/// A fifth of them is enough on a tiny board, and all that a residual network has time for.
const FIRST_SAMPLES: u64 = 50_000;
const MOST_TINY_CELLS: usize = 16;
/// Up to here the bitboard engine makes samples several times as fast, and a result hangs on few moves.
const MOST_SMALL_CELLS: usize = 64;
/// Where there are no rounds, a network has the samples of this one.
pub const USUAL_ROUND: usize = 3;
/// A study asks about the true start, so its networks see more of that than a run's do.
const TRUE_START_SHARE: f32 = 0.35;

/// Whether a search is ever needed. Otherwise there is nothing to train on.
pub fn has_choices(variant: &Variant) -> bool {
    Game::new(&variant.without_opening()).has_choices(SearchParams::default().root_vcf_nodes)
}

/// The samples that a network has in the first round. Each further round doubles them.
pub fn samples_in(round: usize, variant: &Variant) -> u64 {
    let first = match variant.cell_count() {
        _ if PatternLayout::of(variant).is_none() => FIRST_SAMPLES / 5,
        ..=MOST_TINY_CELLS => FIRST_SAMPLES / 5,
        ..=MOST_SMALL_CELLS if variant.bitboard_rules().is_some() => 2 * FIRST_SAMPLES,
        _ => FIRST_SAMPLES,
    };
    first << (round - 1)
}

/// The networks of one game.
pub struct Nursery<'a> {
    plan: &'a Plan<'a>,
    folder: &'a Folder,
    plain: Variant,
    runs: PathBuf,
    /// Networks of related games, one for each seed, from which new ones start.
    parents: &'a [PathBuf],
}

impl<'a> Nursery<'a> {
    pub fn new(plan: &'a Plan, folder: &'a Folder, variant: &Variant, parents: &'a [PathBuf]) -> Self {
        let runs = plan.runs.clone().unwrap_or_else(|| folder.path.join("runs"));
        Self { plan, folder, plain: variant.without_opening(), runs, parents }
    }

    /// Where the study keeps its copies, one for each seed.
    fn paths(&self, round: Option<usize>) -> Vec<PathBuf> {
        let (stem, round) =
            (file_stem(&self.plain), round.map(|round| format!("-round-{round}")).unwrap_or_default());
        let path = |seed| self.folder.path.join(format!("networks/{stem}-{seed}{round}.safetensors"));
        (1..=self.plan.seed_count()).map(path).collect()
    }

    /// Whether the networks train on from round to round. Those that are adopted, or trained for a time, do not.
    pub fn grows(&self) -> bool {
        let has_any = |round| self.paths(round).iter().any(|path| path.exists());
        has_any(Some(1))
            || self.plan.train_for.is_none()
                && !has_any(None)
                && finished_runs(&self.runs, &self.plain).is_empty()
    }

    fn seed(&self, number: u64) -> u64 {
        Fingerprint::of([self.folder.seed, number]) >> 32
    }

    /// The directories of `count` runs to train, with their seeds. With `goes_on` they include the study's own.
    fn places(&self, count: usize, goes_on: bool) -> Vec<(PathBuf, u64)> {
        let place =
            |number| (self.runs.join(format!("{}-{number}", file_stem(&self.plain))), self.seed(number));
        let is_free = |(directory, seed): &(PathBuf, u64)| {
            !Run::exists(directory)
                || directory.join(UNFINISHED).exists()
                || goes_on && Run::open(directory).is_ok_and(|run| run.seed == *seed)
        };
        (1..).map(place).filter(is_free).take(count).collect()
    }

    /// The files of networks that do not grow. `None` if the study is stopped first.
    pub fn fixed(&self) -> Result<Option<Vec<PathBuf>>> {
        let paths = self.paths(None);
        if paths.iter().all(|path| path.exists()) {
            return Ok(Some(paths));
        }
        let mut networks = adopt(&self.runs, &self.plain, paths.len());
        let places = self.places(paths.len() - networks.len(), false);
        let work =
            self.plan.train_for.map_or(Work::Samples(samples_in(USUAL_ROUND, &self.plain)), Work::Time);
        // A time is spent with all threads, so such runs take turns.
        for places in places.chunks(if self.plan.train_for.is_some() { 1 } else { paths.len() }) {
            let Some(trained) = self.train(places, work)? else { return Ok(None) };
            networks.extend(trained);
            finish(places)?;
        }
        // In the order of adoption, so that a copy that was removed comes back in its place.
        networks.sort_by_cached_key(|network| Reverse(steps_of(network)));
        paths.iter().zip(&networks).try_for_each(|(path, network)| write_atomically(path, network))?;
        Ok(Some(paths))
    }

    /// The files of networks that grow, as they are in a round. `None` if the study is stopped first.
    pub fn grown(&self, round: usize) -> Result<Option<Vec<PathBuf>>> {
        let paths = self.paths(Some(round));
        if paths.iter().all(|path| path.exists()) {
            return Ok(Some(paths));
        }
        let places = self.places(paths.len(), true);
        let Some(networks) = self.train(&places, Work::Samples(samples_in(round, &self.plain)))? else {
            return Ok(None);
        };
        paths.iter().zip(&networks).try_for_each(|(path, network)| write_atomically(path, network))?;
        finish(&places).map(|()| Some(paths))
    }

    /// The weight file of each run after its work. `None` if the study is stopped first.
    fn train(&self, places: &[(PathBuf, u64)], work: Work) -> Result<Option<Vec<Vec<u8>>>> {
        let Self { plan, plain, .. } = self;
        if plan.is_stopped() {
            return Ok(None);
        }
        let train = |(place, (directory, seed)): (usize, &(PathBuf, u64))| {
            write_atomically(&directory.join(UNFINISHED), b"")?;
            if matches!(work, Work::Samples(_)) && !Run::exists(directory) {
                self.start_run(directory, *seed, self.parents.get(place))?;
            }
            (plan.train)(&Training { variant: plain, directory, seed: *seed, work })
        };
        match work {
            Work::Time(_) => {
                note!("training a network for {plain}");
                places.iter().enumerate().try_for_each(train)?;
            }
            Work::Samples(samples) => {
                let of_run = |(directory, _): &(PathBuf, u64)| {
                    Run::new(directory, plain.clone()).shards().map_or(0, |shards| shards.samples())
                };
                let share =
                    || places.iter().map(of_run).sum::<u64>() as f64 / (places.len() as u64 * samples) as f64;
                let text = format!("{plain}: training to {} samples", format_count(samples as f64));
                // Threads of their own: a trainer hands work to rayon, and must not be given another run meanwhile.
                watch(&text, share, || {
                    for wave in &places.iter().enumerate().chunks(plan.threads) {
                        std::thread::scope(|scope| {
                            let runs = wave.map(|run| scope.spawn(move || train(run))).collect_vec();
                            runs.into_iter()
                                .try_for_each(|run| run.join().unwrap_or_else(|panic| resume_unwind(panic)))
                        })?;
                    }
                    anyhow::Ok(())
                })?;
            }
        }
        let result = |(directory, _): &(PathBuf, u64)| best_of(directory);
        (!plan.is_stopped()).then(|| places.iter().map(result).collect()).transpose()
    }

    /// With the settings for a CPU, where one thread gives the same network every time.
    fn start_run(&self, directory: &Path, seed: u64, parent: Option<&PathBuf>) -> Result<()> {
        let mut run = Run { seed, ..Run::new(directory, self.plain.clone()) };
        run.config.selfplay.true_start_share = TRUE_START_SHARE;
        let parent = parent.map(|path| load(path, Weights::from_bytes)).transpose()?;
        if let Some(weights) = parent.and_then(|parent| parent.adapted_to(&self.plain).ok()) {
            run.config.network = weights.architecture;
            write_atomically(&run.checkpoint(0), &weights.restarted().to_bytes()?)?;
        }
        run.save()
    }
}

fn finish(places: &[(PathBuf, u64)]) -> Result<()> {
    let mut markers = places.iter().map(|(directory, _)| directory.join(UNFINISHED));
    markers.try_for_each(|marker| {
        fs::remove_file(&marker).with_context(|| format!("cannot remove {}", marker.display()))
    })
}

fn steps_of(network: &[u8]) -> u64 {
    Weights::from_bytes(network).map_or(0, |weights| weights.steps)
}

/// A run that a study trained by samples has no ratings, and its newest network stands for it.
fn best_of(run: &Path) -> Result<Vec<u8>> {
    let run = Run::open(run)?;
    match (run.ratings()?, run.checkpoints()?.pop()) {
        (None, Some(newest)) => run.load_checkpoint(newest),
        _ => run.best_weights(),
    }?
    .to_bytes()
}

/// The runs of `variant` that lie in `runs`, or up to two folders below.
fn finished_runs(runs: &Path, variant: &Variant) -> Vec<PathBuf> {
    let with_children = |folder: PathBuf| {
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
        if Run::exists(&folder) { vec![folder] } else { entries.sorted().collect() }
    };
    let fits = |run: &PathBuf| {
        Run::open(run).is_ok_and(|run| run.variant.has_rules_of(variant)) && !run.join(UNFINISHED).exists()
    };
    with_children(runs.into()).into_iter().flat_map(with_children).filter(fits).collect()
}

/// The best networks of up to `count` different ones of those. Those with the most training come first.
fn adopt(runs: &Path, variant: &Variant, count: usize) -> Vec<Vec<u8>> {
    let load = |run: PathBuf| {
        let best =
            best_of(&run).inspect_err(|error| note!("note: passing over {}: {error:#}", run.display()));
        Some((best.ok()?, run))
    };
    let found = finished_runs(runs, variant).into_iter().filter_map(load);
    let announce = |(network, run): (Vec<u8>, PathBuf)| {
        note!("taking the best network of {} for {variant}", run.display());
        network
    };
    let found = found.sorted_by_cached_key(|(network, _)| Reverse(steps_of(network)));
    found.unique_by(|(network, _)| network.clone()).take(count).map(announce).collect()
}
