use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use moku_arena::PlayerSpec;
use moku_train::{Job, Teacher};

use crate::options::{Output, Seed, Threads, parse_duration};

#[derive(clap::Args)]
pub struct Args {
    /// A run, whose games are used too, or any other PLAYER with a network
    teacher: String,
    /// The student's run, which is started if it does not exist
    #[arg(long, value_name = "DIR")]
    run: PathBuf,
    /// The student's game, which may be related to the teacher's [default: the teacher's]. Repeat it for several
    #[arg(long)]
    game: Vec<String>,
    /// How long to work, such as 30m [default: until Ctrl-C]
    #[arg(long = "for", value_name = "TIME", value_parser = parse_duration)]
    duration: Option<Duration>,
    /// Stop when the teacher has played this many new games
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    games: Option<u64>,
    /// A TOML file of the student's settings to change
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Where the teacher plays: auto, cpu, cuda, cuda:0,cuda:1 or mps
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

pub fn run(args: Args) -> Result<()> {
    let variants = args.game.iter().map(|game| moku_arena::load_variant(game)).collect::<Result<Vec<_>>>()?;
    let spec: PlayerSpec = args.teacher.parse()?;
    let is_run = spec.is_path() && Path::new(&args.teacher).is_dir();
    let teacher = Teacher {
        weights: spec.whole_weights(variants.first())?,
        directory: is_run.then(|| args.teacher.into()),
    };
    let job = Job {
        directory: args.run,
        variants,
        config: args.config,
        seed: args.seed.seed,
        duration: args.duration,
        games: args.games,
        force: args.force,
        ..Job::default()
    };
    let resources =
        args.threads.for_training(&args.device, crate::interrupt::flag_for_training(args.duration)?);
    let status = moku_train::distil(&job, resources, teacher)?;
    args.output.print(&status, || &status)
}
