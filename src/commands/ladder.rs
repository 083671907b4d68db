use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use moku_arena::{Climb, Journal, Match, PlayerSpec};
use moku_base::{note, require};

use crate::options::{DeviceOption, GLOSSARY, Output, Threads};
use crate::starts::Starts;

#[derive(clap::Args)]
#[command(after_help = GLOSSARY)]
pub struct Args {
    /// The player to rate
    player: String,
    /// The opponents, weakest first. The climb ends at one that is clearly stronger
    #[arg(value_name = "PLAYER", required = true)]
    rungs: Vec<String>,
    /// The rules
    #[arg(long)]
    game: String,
    /// The opponents' ratings, in their order, which give the player one on the same scale
    #[arg(long, value_name = "ELO,...", value_delimiter = ',', allow_hyphen_values = true)]
    elo: Vec<f64>,
    /// Games against each opponent, rounded up to pairs
    #[arg(long, value_name = "N", default_value_t = 40, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    games: u32,
    #[command(flatten)]
    starts: Starts,
    /// Save each game here as it ends. The same command then continues the climb
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace records in --out that this climb did not write
    #[arg(long, requires = "out")]
    force: bool,
    /// Seeds the openings and the games
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    device: DeviceOption,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let (ratings, rungs) = (args.elo.len(), args.rungs.len());
    require!(
        ratings == 0 || ratings == rungs,
        "--elo gives {ratings} ratings for {rungs} opponents; give one for each, or none"
    );
    require!(args.elo.iter().all(|elo| elo.abs() <= 1e5), "--elo takes numbers from -100000 to 100000");
    let (variant, mut openings) =
        args.starts.choose_without_protocol(&moku_arena::load_variant(&args.game)?)?;
    let directory = |index: usize| args.out.as_ref().map(|out| out.join(format!("rung-{}", index + 1)));
    (0..rungs).filter_map(directory).try_for_each(|rung| Journal::check_folder(&rung, args.force))?;
    let first =
        directory(0).filter(|rung| rung.exists()).map(|rung| Journal::open(&rung, args.force)).transpose()?;
    let variant = first.and_then(|journal| journal.variant(&variant)).unwrap_or(variant);
    let interrupt = crate::interrupt::flag()?;
    let load = |text: &String| args.device.player(&text.parse::<PlayerSpec>()?, &variant, false);
    // Every engine is tried first, so that a wrong path does not show only after an hour.
    let mut players = vec![load(&args.player)?];
    let opponents = args.rungs.iter().map(load).collect::<Result<Vec<_>>>()?;

    let (mut climb, mut has_met_retired) = (Climb::default(), false);
    for (index, mut opponent) in opponents.into_iter().enumerate() {
        if climb.is_over() || interrupt.load(Relaxed) {
            break;
        }
        note!("rung {} of {rungs}: {}", index + 1, opponent.name());
        // One rating is fitted to all rungs, so `builtin` is the same network in all.
        if has_met_retired {
            opponent.retire();
        }
        players.truncate(1);
        players.push(opponent);
        let mut setup = Match::paired(variant.clone(), players, openings, args.games as usize, args.seed);
        let mut journal = directory(index).map(|rung| Journal::open(&rung, args.force)).transpose()?;
        if let Some(journal) = &mut journal {
            journal.excuse_lost_book(&setup);
            journal.restore_players(&mut setup);
        }
        has_met_retired |= setup.has_retired_player();
        setup.fill_book(journal.as_ref(), interrupt)?;
        climb.add(&setup.run(args.threads.count(), journal, interrupt)?, args.elo.get(index).copied());
        (players, openings) = (setup.players, setup.openings);
    }
    args.output.print(&climb, || &climb)
}
