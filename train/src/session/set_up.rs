//! Opening or starting a run. Whatever can be refused is refused here, before anything is written.

use std::fs::File;

use anyhow::Result;
use moku_base::{input_error, note, require, write_atomically};
use moku_infer::Weights;
use moku_runs::{Config, Run};
use tch::Device;

use super::{Job, Resources, Stages};

/// Returns the run with its settings resolved and saved, and the locks on this process's roles in it.
pub(super) fn open_run(job: &Job, resources: Resources, device: Device) -> Result<(Run, Vec<File>)> {
    let stored = Run::exists(&job.directory).then(|| Run::open(&job.directory)).transpose()?;
    let run = resolve(job, stored.as_ref(), device)?;
    let run = if stored.is_none() { adopt_folder(job, run, device)? } else { run };
    let from = job.from.as_ref().map(|weights| weights.adapted_to(&run.variant)).transpose()?;

    if job.stages.include(Stages::Evaluate) {
        drop((resources.exporter)()?);
    }

    let roles = [(Stages::Fit, "trainer"), (Stages::Evaluate, "evaluator")];
    let roles = roles.into_iter().filter(|&(stage, _)| job.stages.include(stage));
    let claims = roles.map(|(_, role)| Run::lock(&job.directory, role)).collect::<Result<_>>()?;
    let is_trained = !run.checkpoints()?.is_empty();
    // Other stages may try other settings, but only the trainer changes those of a run that has learned something.
    let fits = job.stages.include(Stages::Fit);
    if let Some(old) = stored
        .as_ref()
        .map(|stored| stored.config.network)
        .filter(|&old| old != run.config.network && fits && is_trained)
    {
        note!("note: a {} replaces the {old}, and learns afresh from the run's games", run.config.network);
    }
    if let Some(from) = from.as_ref().filter(|from| from.architecture != run.config.network && !is_trained) {
        note!(
            "note: a {} cannot take the weights of the {}, which only plays its first games",
            run.config.network,
            from.architecture
        );
    }
    if stored.is_none_or(|stored| stored.config != run.config && (fits || !is_trained)) {
        run.save()?;
    }
    match from {
        Some(_) if is_trained => note!("note: --from is ignored, since the run has a network of its own"),
        Some(weights) => write_atomically(&run.checkpoint(0), &Weights { steps: 0, ..weights }.to_bytes()?)?,
        None => {}
    }
    run.sweep_partial_files();
    Ok((run, claims))
}

/// A new run takes an empty folder, or one whose checkpoints show it to be a run of the same game that has lost its
/// `run.toml`. Hidden files, logs and the job's own settings may lie there.
fn adopt_folder(job: &Job, mut run: Run, device: Device) -> Result<Run> {
    let shown = job.directory.display();
    if let Some(steps) = run.checkpoints()?.pop() {
        let Weights { variant, architecture, .. } =
            moku_base::load(&run.checkpoint(steps), Weights::from_bytes)?;
        require!(
            variant.has_rules_of(&run.variant),
            "{shown} has no run.toml, but holds a run of {variant}; continue it with that --game, or use another --run"
        );
        if job.config.is_none() {
            let defaults = Config::defaults(&run.variant, device == Device::Cpu, Some(architecture.family));
            run.config = Config { network: architecture, ..defaults };
        }
        return Ok(run);
    }
    let is_foreign = |name: &String| {
        !name.starts_with('.') && ![".log", ".out", ".toml"].iter().any(|ending| name.ends_with(ending))
    };
    let entries = std::fs::read_dir(&job.directory).into_iter().flatten().flatten();
    let foreign =
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).filter(is_foreign).min();
    // Another process may have started the run meanwhile.
    match foreign.filter(|_| !job.force && !Run::exists(&job.directory)) {
        Some(name) => Err(input_error!(
            "{shown} is not a run, and holds other files, such as {name}; give --run a new folder, or --force"
        )),
        None => Ok(run),
    }
}

fn resolve(job: &Job, stored: Option<&Run>, device: Device) -> Result<Run> {
    let shown = job.directory.display();
    require!(!job.directory.is_file(), "{shown} is a file; give --run a directory");
    let variant = match (stored, &job.variant) {
        (Some(stored), Some(asked)) if !asked.continues(&stored.variant) => {
            let is_namesake = stored.variant.to_string() == asked.to_string();
            let other = if is_namesake { " with other rules".into() } else { format!(", not {asked}") };
            return Err(input_error!(
                "{shown} is a run of {}{other}; use another --run, or leave --game out",
                stored.variant
            ));
        }
        (Some(stored), _) => &stored.variant,
        (None, Some(asked)) if job.stages.include(Stages::SelfPlay) || job.duration.is_some() => asked,
        // This fails, unless another process has started the run meanwhile.
        (None, _) => return Run::open(&job.directory),
    };
    let is_untrained = stored.is_none_or(|stored| stored.checkpoints().is_ok_and(|all| all.is_empty()));
    let from = job.from.as_ref().filter(|_| is_untrained).map(|from| from.architecture);
    let own = stored.map(|stored| &stored.config);
    let config = Config::resolve(variant, device == Device::Cpu, own, from, job.config.as_deref())?;
    let seed = stored.map(|stored| stored.seed).or(job.seed).unwrap_or_else(|| fastrand::u32(..).into());
    Ok(Run { directory: job.directory.clone(), variant: variant.clone(), seed, config })
}
