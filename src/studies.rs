//! What `balance` and `rebalance` share: their options, and the training that they are lent.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;
use moku_balance::{MOST_GAMES, MOST_ROUNDS, MOST_SEARCHES, Plan, Training, Work};
use moku_engine::Budget;
use moku_runs::{Run, Status};
use moku_train::{Job, Resources};

use crate::options::{Seed, Threads, parse_duration, parse_duration_or_zero};

/// A run that was stopped at its very end still needs a moment to be rated.
const LEAST_TRAINING: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct StudyOptions {
    /// The study's directory. The same command continues the study
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace reports and pages that no study or atlas wrote
    #[arg(long)]
    force: bool,
    /// Measure with this player instead of training. Its budget, if it has one, is the highest
    #[arg(long, conflicts_with_all = ["train_for", "seeds", "runs"])]
    player: Option<String>,
    /// Train each network once, for this time and on any device [default: by samples, which double each round]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    train_for: Option<Duration>,
    /// The networks to train for each game, each from its own seed [default: 2]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=16))]
    seeds: Option<u8>,
    /// Take networks from the runs in this directory, and train only the missing ones, there [default: OUT/runs]
    #[arg(long, value_name = "DIR")]
    runs: Option<PathBuf>,
    /// The most rounds, each with twice the training and the search of the one before [default: 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=MOST_ROUNDS as i64))]
    rounds: Option<u8>,
    /// The searches with which each player prepares its openings; 0 for none [default: 40 for each game, up to 8000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(0..=MOST_SEARCHES as i64))]
    prepare: Option<u32>,
    /// Simulations or times for a move, such as 50,200,800 [default: three that suit the slowest game]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    budgets: Vec<Budget>,
    /// Games at each budget [default: 200, or fewer if nearly all end alike]; with --within, the most
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MOST_GAMES as i64))]
    games: Option<u32>,
    /// The solver's time for each variant; 0 switches it off
    #[arg(long, value_name = "TIME", default_value = "2s", value_parser = parse_duration_or_zero)]
    solve_for: Duration,
    /// Stop after this time, and report what there is
    #[arg(long = "for", value_name = "TIME", value_parser = parse_duration)]
    duration: Option<Duration>,
    /// Where networks train and play: auto, cpu, cuda, a list such as cuda:0,cuda:1, mps, or libtorch
    #[arg(long, default_value = "auto")]
    device: String,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    threads: Threads,
}

impl StudyOptions {
    pub fn with_plan<T>(&self, work: impl FnOnce(Plan) -> Result<T>) -> Result<T> {
        let hardware = &moku_model::Libtorch::select(&self.device)?;
        let (stop, threads) = (crate::interrupt::flag_for_training(self.duration)?, self.threads.count());
        if let Some(duration) = self.duration {
            std::thread::spawn(move || {
                std::thread::sleep(duration);
                stop.store(true, Relaxed);
            });
        }
        let device = self.device.to_lowercase().replace("libtorch", "cpu");
        let resources = self.threads.for_training(&device, stop);
        let train = |training: &Training| train(training, resources);
        let typed = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
        work(Plan {
            out: self.out.clone(),
            force: self.force,
            player: self.player.as_deref().map(str::parse).transpose()?,
            train_for: self.train_for,
            seeds: self.seeds.map(usize::from),
            runs: self.runs.clone(),
            parents: Vec::new(),
            prepare: self.prepare.map(|searches| searches as usize),
            rounds: self.rounds.map(usize::from),
            budgets: self.budgets.clone(),
            games: self.games.map(|games| games as usize),
            within: None,
            records: Vec::new(),
            solve_for: self.solve_for,
            seed: self.seed.seed,
            threads,
            hardware,
            command: std::iter::once("moku".into()).chain(typed).collect(),
            train: &train,
            stop,
        })
    }
}

fn train(&Training { variant, directory, seed, work }: &Training, resources: Resources) -> Result<()> {
    let job = Job {
        variants: vec![variant.clone()],
        seed: Some(seed),
        directory: directory.into(),
        ..Job::default()
    };
    match work {
        Work::Samples(samples) => {
            let job = Job { until_samples: Some(samples), ..job };
            moku_train::work(&job, Resources { device: "cpu", threads: 1, ..resources })
        }
        Work::Time(time) => {
            let spent = Run::open(directory).and_then(|run| Status::of(&run)).map(|status| status.time());
            let duration = Some(time.saturating_sub(spent.unwrap_or_default()).max(LEAST_TRAINING));
            moku_train::work(&Job { duration, ..job }, resources)
        }
    }
    .map(drop)
}
