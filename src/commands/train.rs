//! `train`, and its stages alone: `selfplay`, `fit` and `evaluate`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use moku_arena::PlayerSpec;
use moku_train::{Job, Stages};

use crate::options::{Output, Seed, Threads, parse_duration};

#[derive(clap::Args)]
pub struct Args {
    /// The run's directory
    #[arg(long, value_name = "DIR")]
    run: PathBuf,
    /// The game; needed only to start a run. Repeat it for one network that learns several
    #[arg(long)]
    game: Vec<String>,
    /// Start half of self-play's games from these positions, which the run keeps. Give one file for all games, or
    /// one for each
    #[arg(long, value_name = "FILE")]
    openings: Vec<PathBuf>,
    /// How long to work, such as 10m. Without it, train and selfplay go on until Ctrl-C, and fit and evaluate
    /// until they have caught up
    #[arg(long = "for", value_name = "TIME", value_parser = parse_duration)]
    duration: Option<Duration>,
    /// A TOML file of settings to change; DIR/run.toml lists them all
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Start a new run from this network, which may be for a related game
    #[arg(long, value_name = "PLAYER")]
    from: Option<String>,
    /// auto, cpu, cuda (every GPU), a list such as cuda:0,cuda:1, or mps
    #[arg(long, default_value = "auto")]
    device: String,
    /// Start a run in a folder that holds other files, which it may replace or delete
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    output: Output,
}

/// The arguments of the commands that play games.
#[derive(clap::Args)]
pub struct PlayingArgs {
    #[command(flatten)]
    common: Args,
    /// Stop after playing this many games
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    games: Option<u64>,
}

pub fn play(args: PlayingArgs, stages: Stages) -> Result<()> {
    run(args.common, args.games, stages)
}

pub fn run(args: Args, games: Option<u64>, stages: Stages) -> Result<()> {
    let variants = args.game.iter().map(|game| moku_arena::load_variant(game)).collect::<Result<Vec<_>>>()?;
    let source = args.from.map(|player| player.parse::<PlayerSpec>()).transpose()?;
    let from = source.as_ref().map(|player| player.whole_weights(variants.first())).transpose()?;
    let student_from = source.map_or(Ok(None), |player| player.students_weights())?;
    let job = Job {
        stages,
        directory: args.run,
        variants,
        openings: args.openings,
        config: args.config,
        from,
        student_from,
        seed: args.seed.seed,
        duration: args.duration,
        games,
        until_samples: None,
        force: args.force,
    };
    let interrupt = crate::interrupt::flag_for_training(args.duration)?;
    let status = moku_train::work(&job, args.threads.for_training(&args.device, interrupt))?;
    args.output.print(&status, || &status)
}
