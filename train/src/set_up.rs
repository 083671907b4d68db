//! Opening or starting a run. Whatever can be refused is refused here, before anything is written.

use std::fs::File;

use anyhow::Result;
use moku_base::{note, require, write_atomically};
use moku_games::{Action, Game, Variant};
use moku_infer::Weights;
use moku_runs::{Config, Run, leading_game, names_of};
use tch::Device;

use crate::job::{Job, Resources, Stages};

const MOST_STARTS: usize = 20_000;

/// Returns the run with its settings resolved and saved, and the locks on this process's roles in it.
pub(crate) fn open_run(job: &Job, resources: Resources, device: Device) -> Result<(Run, Vec<File>)> {
    require!(!job.directory.is_file(), "{} is a file; give --run a directory", job.directory.display());
    let may_start = job.stages.include(Stages::SelfPlay) || job.duration.is_some();
    let (mut run, is_new) = match &job.variants[..] {
        [first, others @ ..] if may_start && !Run::exists(&job.directory) => {
            let seed = job.seed.unwrap_or_else(|| fastrand::u32(..).into());
            (Run { seed, others: others.into(), ..Run::new(&job.directory, first.clone()) }, true)
        }
        _ => (Run::open(&job.directory)?, false),
    };
    let (stored, games) = ((!is_new).then(|| run.clone()), run.games());
    check_games(job, &games)?;
    let (is_trained, on_cpu) = (!run.checkpoints()?.is_empty(), device == Device::Cpu);
    let (settings, first_network) =
        (stored.as_ref().map(|run| &run.config), job.from.as_ref().filter(|_| !is_trained));
    run.config = Config::resolve(&games, on_cpu, settings, first_network, job.config.as_deref())?;
    if !job.openings.is_empty() {
        run.starts = read_starts(job, &games, run.config.search.root_vcf_nodes)?;
    }
    if is_new {
        adopt_folder(job, &mut run, on_cpu)?;
    }
    let from = job.from.as_ref().map(|weights| weights.adapted_to_all(&games)).transpose()?;
    let exports =
        job.stages.include(if run.config.training.student { Stages::Fit } else { Stages::Evaluate });
    (exports && job.until_samples.is_none()).then(resources.exporter).transpose()?;

    let roles = [(Stages::Fit, "trainer"), (Stages::Evaluate, "evaluator")];
    let roles = roles.into_iter().filter(|&(stage, _)| job.stages.include(stage));
    let locks = roles.map(|(_, role)| Run::lock(&job.directory, role)).collect::<Result<_>>()?;
    // Other stages may try other settings, but only the trainer changes those of a run that has learned something.
    let differs = |stored: &Run| stored.config != run.config || stored.starts != run.starts;
    if stored
        .as_ref()
        .is_none_or(|stored| differs(stored) && (job.stages.include(Stages::Fit) || !is_trained))
    {
        run.save()?;
    } else if let Some(stored) = stored.filter(|stored| stored.starts != run.starts) {
        Run { starts: run.starts.clone(), ..stored }.save()?;
    }
    match from {
        Some(_) if is_trained => note!("note: --from is ignored, since the run has a network of its own"),
        Some(weights) => {
            if let Some(from) = job.student_from.as_ref().filter(|_| run.config.training.student) {
                start_student(&run, from)?;
            }
            write_atomically(&run.checkpoint(0), &weights.restarted().to_bytes()?)?;
        }
        None => {}
    }
    run.sweep_partial_files();
    Ok((run, locks))
}

/// The student is the run's player, which would otherwise be a beginner again.
fn start_student(teacher: &Run, from: &Weights) -> Result<()> {
    let (mut student, games) = (teacher.student()?, teacher.games());
    match from.adapted_to_all(&games) {
        Ok(weights) => {
            student.config = student.config.continuing(&games, from);
            student.save()?;
            write_atomically(&student.checkpoint(0), &weights.restarted().to_bytes()?)?;
        }
        Err(error) => note!("note: the student starts from random weights: {error:#}"),
    }
    Ok(())
}

/// The job may name the run's `games` in any order, or none.
fn check_games(job: &Job, games: &[Variant]) -> Result<()> {
    let (asked, own) = (names_of(&job.variants), names_of(games));
    let is_asked = |game: &Variant| job.variants.iter().any(|asked| asked.continues(game));
    let other = if asked == own { " with other rules".into() } else { format!(", not {asked}") };
    require!(
        job.variants.is_empty() || job.variants.len() == games.len() && games.iter().all(is_asked),
        "{} is a run of {own}{other}; use another --run, or leave --game out",
        job.directory.display()
    );
    Ok(())
}

fn read_starts(job: &Job, games: &[Variant], vcf_nodes: u32) -> Result<Vec<Vec<Vec<Action>>>> {
    let files = &job.openings;
    require!(
        [1, games.len()].contains(&files.len()),
        "give --openings once, or once for each of the run's games ({}), not {} times",
        names_of(games),
        files.len()
    );
    let read = |(place, game): (usize, &Variant)| {
        // The files are in the order in which the job names the games.
        let place = job.variants.iter().position(|asked| asked.continues(game)).unwrap_or(place);
        let file = &files[place % files.len()];
        let plain = game.without_opening();
        let starts = moku_arena::read_openings(file, &plain)?;
        let (shown, count) = (file.display(), starts.len());
        require!(
            count <= MOST_STARTS,
            "{shown} has {count} openings, and a run takes up to {MOST_STARTS} for a game"
        );
        let is_decided = |start: &&Vec<Action>| {
            Game::from_actions(&plain, start).is_ok_and(|game| !game.has_choices(vcf_nodes))
        };
        let decided = starts.iter().filter(is_decided).count();
        if decided > 0 {
            note!(
                "warning: threats decide {decided} of the {count} openings in {shown}, so those teach little"
            );
        }
        Ok(starts)
    };
    games.iter().enumerate().map(read).collect()
}

/// A new run takes an empty folder, or one whose checkpoints show it to be a run of the same game that has lost its
/// `run.toml`. Hidden files, logs and the job's own settings may lie there.
fn adopt_folder(job: &Job, run: &mut Run, on_cpu: bool) -> Result<()> {
    let shown = job.directory.display();
    if let Some(steps) = run.checkpoints()?.pop() {
        let weights = moku_base::load(&run.checkpoint(steps), Weights::from_bytes)?;
        let (architecture, games) = (weights.architecture, names_of(&weights.games()));
        require!(
            run.is_for(&weights.games()),
            "{shown} has no run.toml, but holds a run of {games}; continue it with that --game, or use another --run"
        );
        if job.config.is_none() {
            let defaults = Config::defaults(leading_game(&run.games()), on_cpu, Some(architecture.family));
            run.config = Config { network: architecture, ..defaults };
        }
        return Ok(());
    }
    let is_foreign = |name: &String| {
        !name.starts_with('.') && ![".log", ".out", ".toml"].iter().any(|ending| name.ends_with(ending))
    };
    let entries = std::fs::read_dir(&job.directory).into_iter().flatten().flatten();
    let foreign =
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).filter(is_foreign).min();
    // Another process may have started the run meanwhile.
    require!(
        foreign.is_none() || job.force || Run::exists(&job.directory),
        "{shown} is not a run, and holds other files, such as {}; give --run a new folder, or --force",
        foreign.unwrap_or_default()
    );
    Ok(())
}
