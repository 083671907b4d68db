use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use moku_arena::{Journal, Match, Player, PlayerSpec, Sprt, TimeControl};
use moku_base::{input_error, note, require};

use crate::interrupt;
use crate::options::{DeviceOption, GLOSSARY, Output, Seed, Threads, parse_duration, parse_duration_or_zero};
use crate::starts::Starts;

#[derive(clap::Args)]
#[command(after_help = GLOSSARY)]
pub struct Args {
    /// Two or more. With two, results are seen from the first
    #[arg(value_name = "PLAYER", required = true, num_args = 1..)]
    players: Vec<String>,
    /// The rules
    #[arg(long)]
    game: String,
    /// Games for each pairing. With an odd number the last has no pair: it counts in the score, not in the Elo
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    games: u32,
    #[command(flatten)]
    starts: Starts,
    /// Pair the first player with each of the others, instead of all with all
    #[arg(long)]
    gauntlet: bool,
    /// A setting for player N (from 1, or `all`): INFO for an engine; otherwise a search or time setting, threads=2 or
    /// opening=random
    #[arg(long, value_name = "N:KEY=VALUE")]
    set: Vec<String>,
    /// Each player's time for a whole game, such as 10s
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    clock: Option<Duration>,
    /// Added to the clock after each move
    #[arg(long, value_name = "TIME", value_parser = parse_duration_or_zero, requires = "clock")]
    increment: Option<Duration>,
    /// By how much a player may overstep its time before it forfeits
    #[arg(long, value_name = "TIME", value_parser = parse_duration_or_zero, default_value = "1s")]
    tolerance: Duration,
    /// Stop once it is clear which of two leads, in normalised Elo, the first player is nearer to, such as 0,20
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true)]
    sprt: Option<Sprt>,
    /// End a game once both players' scores agree on its result
    #[arg(long)]
    adjudicate: bool,
    /// Save each game here as it ends. The same command then continues the match
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace records in --out that this match did not write
    #[arg(long, requires = "out")]
    force: bool,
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
    require!(args.players.len() >= 2, "a match needs two players or more; add one, such as mcts");
    require!(args.sprt.is_none() || args.players.len() == 2, "--sprt compares two players; give just two");
    let (variant, openings) = args.starts.choose(&moku_arena::load_variant(&args.game)?)?;
    require!(
        !args.adjudicate || variant.seats() == 2,
        "--adjudicate needs a game of two seats, and {variant} has {}; leave it out",
        variant.seats()
    );
    let specs = args.players.iter().map(|text| text.parse()).collect::<Result<Vec<PlayerSpec>>>()?;
    let interrupt = interrupt::flag()?;
    let journal = args.out.as_deref().map(|out| Journal::open(out, args.force)).transpose()?;
    let variant = journal.as_ref().and_then(|journal| journal.variant(&variant)).unwrap_or(variant);
    let mut players = specs
        .iter()
        .map(|spec| args.device.player(spec, &variant, args.clock.is_some()))
        .collect::<Result<Vec<_>>>()?;
    for setting in &args.set {
        apply(setting, &mut players).with_context(|| format!("--set {setting}"))?;
    }
    let seed = args.seed.seed.or_else(|| journal.as_ref()?.seed()).unwrap_or_else(|| args.seed.value());
    let time = TimeControl {
        game: args.clock,
        increment: args.increment.unwrap_or_default(),
        tolerance: args.tolerance,
    };
    let (is_gauntlet, games, sprt, adjudicates) =
        (args.gauntlet, args.games as usize, args.sprt, args.adjudicate);
    let mut setup = Match { variant, players, openings, is_gauntlet, games, time, sprt, adjudicates, seed };
    journal.iter().for_each(|journal| journal.restore_players(&mut setup));
    setup.fill_book(journal.as_ref(), interrupt)?;
    let standings = setup.run(args.threads.count(), journal, interrupt)?;
    if args.output.json {
        standings.warnings.iter().for_each(|warning| note!("warning: {warning}"));
    }
    args.output.print(&standings, || &standings)
}

fn apply(setting: &str, players: &mut [Player]) -> Result<()> {
    let parts = setting.split_once(':').and_then(|(whom, rest)| Some((whom, rest.split_once('=')?)));
    let (whom, (key, value)) = parts
        .filter(|(_, (key, value))| !key.is_empty() && !value.is_empty())
        .ok_or_else(|| input_error!("write it as N:KEY=VALUE, such as 2:max_node=10000"))?;
    if whom == "all" {
        return players.iter_mut().try_for_each(|player| player.set(key, value));
    }
    let count = players.len();
    let player = whom.parse::<usize>().ok().and_then(|place| players.get_mut(place.checked_sub(1)?));
    player
        .ok_or_else(|| input_error!("there is no player `{whom}`; give 1 to {count}, or `all`"))?
        .set(key, value)
}
