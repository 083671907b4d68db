//! Opening or starting a run. Whatever can be refused is refused here, before anything is written.

use std::fs::File;

use anyhow::Result;
use moku_base::{input_error, note, require, write_atomically};
use moku_infer::Weights;
use moku_runs::{Config, Run};
use tch::Device;

use crate::job::{Job, Resources, Stages};

/// Returns the run with its settings resolved and saved, and the locks on this process's roles in it.
pub(crate) fn open_run(job: &Job, resources: Resources, device: Device) -> Result<(Run, Vec<File>)> {
    let shown = job.directory.display();
    require!(!job.directory.is_file(), "{shown} is a file; give --run a directory");
    let may_start = job.stages.include(Stages::SelfPlay) || job.duration.is_some();
    let (mut run, is_new) = match &job.variant {
        Some(asked) if may_start && !Run::exists(&job.directory) => {
            let seed = job.seed.unwrap_or_else(|| fastrand::u32(..).into());
            (Run { seed, ..Run::new(&job.directory, asked.clone()) }, true)
        }
        _ => (Run::open(&job.directory)?, false),
    };
    let (stored, variant) = ((!is_new).then(|| run.config.clone()), &run.variant);
    if let Some(asked) = job.variant.as_ref().filter(|asked| !is_new && !asked.continues(variant)) {
        let is_namesake = variant.to_string() == asked.to_string();
        let other = if is_namesake { " with other rules".into() } else { format!(", not {asked}") };
        return Err(input_error!(
            "{shown} is a run of {variant}{other}; use another --run, or leave --game out"
        ));
    }
    let (is_trained, on_cpu) = (!run.checkpoints()?.is_empty(), device == Device::Cpu);
    let first_network = job.from.as_ref().filter(|_| !is_trained).map(|from| from.architecture);
    run.config = Config::resolve(variant, on_cpu, stored.as_ref(), first_network, job.config.as_deref())?;
    if is_new {
        adopt_folder(job, &mut run, on_cpu)?;
    }
    let from = job.from.as_ref().map(|weights| weights.adapted_to(&run.variant)).transpose()?;
    job.stages.include(Stages::Evaluate).then(resources.exporter).transpose()?;

    let roles = [(Stages::Fit, "trainer"), (Stages::Evaluate, "evaluator")];
    let roles = roles.into_iter().filter(|&(stage, _)| job.stages.include(stage));
    let locks = roles.map(|(_, role)| Run::lock(&job.directory, role)).collect::<Result<_>>()?;
    // Other stages may try other settings, but only the trainer changes those of a run that has learned something.
    if stored.is_none_or(|stored| stored != run.config && (job.stages.include(Stages::Fit) || !is_trained)) {
        run.save()?;
    }
    match from {
        Some(_) if is_trained => note!("note: --from is ignored, since the run has a network of its own"),
        Some(weights) => write_atomically(&run.checkpoint(0), &Weights { steps: 0, ..weights }.to_bytes()?)?,
        None => {}
    }
    run.sweep_partial_files();
    Ok((run, locks))
}

/// A new run takes an empty folder, or one whose checkpoints show it to be a run of the same game that has lost its
/// `run.toml`. Hidden files, logs and the job's own settings may lie there.
fn adopt_folder(job: &Job, run: &mut Run, on_cpu: bool) -> Result<()> {
    let shown = job.directory.display();
    if let Some(steps) = run.checkpoints()?.pop() {
        let Weights { variant, architecture, .. } =
            moku_base::load(&run.checkpoint(steps), Weights::from_bytes)?;
        require!(
            variant.has_rules_of(&run.variant),
            "{shown} has no run.toml, but holds a run of {variant}; continue it with that --game, or use another --run"
        );
        if job.config.is_none() {
            let defaults = Config::defaults(&run.variant, on_cpu, Some(architecture.family));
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
