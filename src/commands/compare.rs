use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;
use moku_arena::{Match, Player, PlayerSpec, SeededLead};
use moku_base::note;
use moku_engine::Budget;
use moku_train::Trial;

use crate::options::{Output, Threads, parse_duration};
use crate::starts::Starts;

#[derive(clap::Args)]
pub struct Args {
    /// The settings to try, as for `train --config`. Results are seen from this side
    #[arg(value_name = "CONFIG")]
    candidate: PathBuf,
    /// The settings to beat [default: the defaults]
    #[arg(value_name = "CONFIG")]
    baseline: Option<PathBuf>,
    /// The rules
    #[arg(long)]
    game: String,
    /// Where the runs are kept. Any that an earlier comparison finished there is used again
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The processor time of each run, summed over its threads
    #[arg(long = "train-for", value_name = "TIME", default_value = "1m", value_parser = parse_duration)]
    duration: Duration,
    /// Runs of each side, with the seeds from 1 up
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u64).range(1..=1000))]
    seeds: u64,
    /// Games for each seed, rounded up to pairs
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    games: u32,
    /// For each move of those games: a time, which counts a slower network's cost, or simulations
    #[arg(long, default_value = "2ms")]
    budget: Budget,
    /// Start all runs from this network
    #[arg(long, value_name = "PLAYER")]
    from: Option<PlayerSpec>,
    #[command(flatten)]
    starts: Starts,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let variant = moku_arena::load_variant(&args.game)?;
    let from = args.from.as_ref().map(|player| player.weights(Some(&variant))).transpose()?;
    let mut sides = Vec::new();
    for config in [Some(args.candidate.as_path()), args.baseline.as_deref()] {
        let trial = Trial::new(&variant, config, from.clone(), args.duration)?;
        let name = config.and_then(Path::file_stem).map_or("defaults".into(), |stem| stem.to_string_lossy());
        sides.push((format!("{name}-{:08x}", trial.fingerprint()?), trial));
    }
    let (interrupt, threads) = (crate::interrupt::flag()?, args.threads.count());
    let (variant, openings) = args.starts.choose_without_protocol(&variant)?;

    let mut by_seed = Vec::new();
    'seeds: for seed in 1..=args.seeds {
        let mut players = Vec::new();
        for (name, trial) in &sides {
            let directory = args.out.join(format!("{name}-seed{seed}"));
            let Some(network) = trial.train(&directory, seed, args.threads.for_training("cpu", interrupt))?
            else {
                break 'seeds;
            };
            let spec = PlayerSpec::of_path(&network).or_budget(args.budget);
            players.push(Player::new(&spec, &variant)?);
        }
        let mut setup = Match::paired(variant.clone(), players, openings.clone(), args.games as usize, seed);
        setup.fill_book(None, interrupt)?;
        let standings = setup.run(threads, None, interrupt)?;
        if interrupt.load(Relaxed) {
            break;
        }
        standings.warnings.iter().for_each(|warning| note!("warning: seed {seed}: {warning}"));
        by_seed.push(standings.evidence());
    }
    let lead = SeededLead::new(&by_seed);
    args.output.print(&lead, || format!("{} against {}\n{lead}", sides[0].0, sides[1].0))
}
