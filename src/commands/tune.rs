use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use moku_arena::{Match, PlayerSpec};
use moku_base::{row, table};
use serde_json::json;

use crate::options::{DeviceOption, GLOSSARY, Output, Seed, Settings, Threads, parse_duration};
use crate::starts::Starts;

#[derive(clap::Args)]
#[command(after_help = GLOSSARY)]
pub struct Args {
    /// Who is tuned, at the budget that matters to you
    #[arg(value_name = "PLAYER")]
    player: PlayerSpec,
    /// The rules
    #[arg(long)]
    game: String,
    /// The search and time settings to tune
    #[arg(
        long,
        value_name = "NAME,...",
        value_delimiter = ',',
        default_value = "exploration,exploration_growth,first_play_reduction,temperature"
    )]
    settings: Vec<String>,
    /// Games in all, rounded up to a multiple of 16
    #[arg(long, value_name = "N", default_value_t = 4000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    games: u32,
    #[command(flatten)]
    set: Settings,
    /// Each side's time for a whole game, without which the time settings have no effect
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    clock: Option<Duration>,
    /// Save the course in this file as it goes. The same command then continues it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    starts: Starts,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    device: DeviceOption,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let (variant, openings) = args.starts.choose_without_protocol(&moku_arena::load_variant(&args.game)?)?;
    let mut player = args.device.player(&args.player, &variant, args.clock.is_some())?;
    args.set.apply(&mut player)?;
    moku_arena::check_tunable(&player, &args.settings)?;
    let twin = player.at(args.player.budget);
    let (games, interrupt) =
        ((args.games as usize).next_multiple_of(2 * moku_arena::PAIRS_AT_ONCE), crate::interrupt::flag()?);
    let mut setup = Match::paired(variant, vec![player, twin], openings, games, args.seed.value());
    setup.time.game = args.clock;
    setup.fill_book(None, interrupt)?;
    let (tuned, games) = setup.tune(&args.settings, args.threads.count(), args.out.as_deref(), interrupt)?;
    let report = json!({"game": setup.variant.to_string(), "games": games, "settings": tuned});
    args.output.print(&report, || {
        let rows = tuned.iter().map(|tuned| row![tuned.name, tuned.before, tuned.after]);
        let flags = tuned.iter().map(|tuned| format!(" --set 1:{}={}", tuned.name, tuned.after));
        format!(
            "{}After {games} games. A setting that matters little drifts, so confirm the gain in a match, with{}",
            table("<>>", [row!["setting", "before", "after"]].into_iter().chain(rows).collect::<Vec<_>>()),
            flags.collect::<String>()
        )
    })
}
