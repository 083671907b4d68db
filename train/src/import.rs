//! A user's game records as shards of a run.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use itertools::Itertools;
use moku_arena::{Fingerprint, Player, PlayerSpec, read_records};
use moku_base::{Progress, input_error, note, require};
use moku_engine::{Budget, Engine};
use moku_games::Variant;
use moku_runs::Run;
use moku_selfplay::{GameRecord, PlainGame, Shard};
use rayon::prelude::*;
use serde::Serialize;

use crate::job::{Job, Resources, Stages};
use crate::set_up::open_run;

const GAMES_IN_A_SHARD: usize = 64;
const USUAL_SIMULATIONS: u32 = 200;
const MOST_SIMULATIONS: u32 = 100_000;

/// What gives the samples their targets.
pub enum Labels {
    /// The moves that were played, and the results.
    Results,
    /// Searches by this player, or else by the run's best network, or else by `builtin` or `mcts`.
    Search(Option<PlayerSpec>),
}

/// What became of the games.
#[derive(Default, Serialize)]
pub struct Imported {
    /// Those that were added.
    pub games: u64,
    /// The samples in them.
    pub samples: u64,
    /// Those that the run had from an earlier import.
    pub known: u64,
    /// Those that cannot be used.
    pub left_out: u64,
}

/// The usable games of one file, of the run's game at `place`.
struct Part {
    place: usize,
    games: Vec<PlainGame>,
    /// With its simulations.
    searcher: Option<(Engine, u32)>,
}

/// Adds the games of `files` to the job's run, which is started if it does not exist. The job's variant, if it has
/// one, takes the place of the rules that the files state.
pub fn import(job: &Job, resources: Resources, files: &[PathBuf], labels: &Labels) -> Result<Imported> {
    let stored = Run::find(&job.directory)?;
    let (mut variants, mut parts, mut imported) =
        (stored.as_ref().map(Run::games).unwrap_or_default(), Vec::new(), Imported::default());
    for file in files {
        let records = read_records(file, job.variants.first())?;
        variants.extend(variants.is_empty().then(|| records[0].variant.clone()));
        imported.left_out += records.len() as u64;
        for (place, variant) in variants.iter().enumerate() {
            let own = records
                .iter()
                .filter(|record| record.setup.is_none() && record.variant.has_rules_of(variant));
            let games =
                own.filter_map(|record| PlainGame::of(&record.variant, &record.actions, record.result));
            let games = Vec::from_iter(
                games.filter(|game| game.result.is_some() || matches!(labels, Labels::Search(_))),
            );
            imported.left_out -= games.len() as u64;
            if !games.is_empty() {
                parts.push(Part {
                    place,
                    games,
                    searcher: labels.searcher(stored.as_ref(), &variant.without_opening())?,
                });
            }
        }
    }
    let why = format!(
        "a game must be of {} (see --game), without a set-up position and past any opening protocol{}",
        variants.iter().join(" or "),
        if matches!(labels, Labels::Results) { ", and have a result" } else { "" }
    );
    require!(!parts.is_empty(), "none of the games can be used: {why}");
    if imported.left_out > 0 {
        note!("warning: left out {} of the games: {why}", imported.left_out);
    }
    let job = &Job { stages: Stages::SelfPlay, variants, ..job.clone() };
    let (mut run, _) = open_run(job, resources, moku_model::select_devices(resources.device)?[0])?;
    let _lock = Run::lock(&run.directory, "trainer")?;
    let network_steps = run.checkpoints()?.pop().unwrap_or(0);
    add_shards((&run, network_steps), &parts, labels, resources, &mut imported)?;
    make_room(&mut run, network_steps).map(|()| imported)
}

fn add_shards(
    (run, network_steps): (&Run, u64),
    parts: &[Part],
    labels: &Labels,
    resources: Resources,
    imported: &mut Imported,
) -> Result<()> {
    let mut known = run.shards()?.names;
    let threads = rayon::ThreadPoolBuilder::new().num_threads(resources.threads).build()?;
    let (all, mut progress) = (parts.iter().map(|part| part.games.len()).sum::<usize>(), Progress::start());
    for &Part { place, ref games, ref searcher } in parts {
        let variant = &run.plain_game(place);
        for games in games.chunks(GAMES_IN_A_SHARD).take_while(|_| !resources.interrupt.load(Relaxed)) {
            // The name tells these games with these labels, so an import that was stopped goes on where it was.
            let worker = labels.fingerprint(place, games);
            if let Some(name) = known.iter().find(|name| name.worker == worker) {
                imported.known += name.games;
                continue;
            }
            let (games, simulations) = threads.install(|| label(variant, games, searcher.as_ref()))?;
            let shard = Shard { game: variant.to_stored(), network_steps, simulations, games, place };
            let name = shard.save(&run.samples(), worker, 0)?;
            known.push(name);
            (imported.games, imported.samples) =
                (imported.games + name.games, imported.samples + name.samples);
            let done = (imported.games + imported.known) as f64 / all as f64;
            progress.update(Some(done), || format!("{} samples", imported.samples));
        }
    }
    Ok(())
}

/// Samples that left the window before the trainer had seen them would be lost to it. Its checkpoint of
/// `network_steps` has seen none that came later, be they of this import, of an earlier one, or of self-play.
fn make_room(run: &mut Run, network_steps: u64) -> Result<()> {
    let shards = run.shards()?;
    let unseen = shards.names.iter().filter(|name| name.network_steps >= network_steps);
    let samples = unseen.map(|name| name.samples as usize).sum::<usize>();
    let (needed, total) = (samples * run.games().len(), shards.samples());
    let training = &mut run.config.training;
    if training.window_size(total) >= needed {
        return Ok(());
    }
    (training.least_window, training.most_window) = (needed, training.most_window.max(needed));
    note!("note: training.least_window is now {needed}, to hold the samples that are yet to be learned");
    run.save()
}

impl Labels {
    fn searcher(&self, run: Option<&Run>, game: &Variant) -> Result<Option<(Engine, u32)>> {
        let Self::Search(given) = self else { return Ok(None) };
        let trained = run.filter(|run| run.checkpoints().is_ok_and(|all| !all.is_empty()));
        let usual = || {
            trained.map_or_else(|| PlayerSpec::default_for(game), |run| PlayerSpec::of_path(&run.directory))
        };
        let spec = given.clone().unwrap_or_else(usual).or_budget(Budget::Simulations(USUAL_SIMULATIONS));
        match (Player::without_books(&spec, game, &moku_infer::Native)?.engine(), spec.budget) {
            (Some(engine), Some(Budget::Simulations(count @ 2..=MOST_SIMULATIONS))) => {
                Ok(Some((engine.clone(), count)))
            }
            _ => Err(input_error!(
                "{spec} cannot label samples; give a network or mcts with 2 to {MOST_SIMULATIONS} simulations, as in builtin@400"
            )),
        }
    }

    fn fingerprint(&self, place: usize, games: &[PlainGame]) -> u64 {
        let source = match self {
            Self::Results => games.iter().map(|game| format!("{:?}", game.result)).collect(),
            Self::Search(given) => given.iter().join(""),
        };
        let actions = games.iter().flat_map(|game| &game.actions).map(|action| action.0.into());
        Fingerprint::of([place as u64, Fingerprint::of_bytes(source.bytes())].into_iter().chain(actions))
    }
}

/// The samples, and the simulations behind each.
fn label(
    variant: &Variant,
    games: &[PlainGame],
    searcher: Option<&(Engine, u32)>,
) -> Result<(Vec<GameRecord>, u32)> {
    let Some(&(ref engine, simulations)) = searcher else {
        return Ok((games.iter().filter_map(|game| game.by_result(variant)).collect(), 0));
    };
    let search = |game: &PlainGame| {
        game.by_search(variant, (&mut *engine.evaluator(0), engine.settings.search), simulations)
    };
    Ok((games.par_iter().map(search).collect::<Result<_>>()?, simulations))
}
