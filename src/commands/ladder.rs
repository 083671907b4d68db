use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use moku_arena::{Climb, Journal, Match, Player, PlayerSpec, TimeControl};
use moku_base::{note, require};

use crate::options::{GLOSSARY, Output, Threads};
use crate::starts::{Starts, generate_book};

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
    /// Seeds the openings and the games
    #[arg(long, default_value_t = 1)]
    seed: u64,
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
    let variant = args.game.parse::<moku_games::Variant>()?.without_opening();
    let interrupt = crate::interrupt::flag()?;
    let load = |text: &String| Player::new(&text.parse::<PlayerSpec>()?, &variant);
    // Every engine is tried first, so that a wrong path does not show only after an hour.
    let mut players = vec![load(&args.player)?];
    let opponents = args.rungs.iter().map(load).collect::<Result<Vec<_>>>()?;
    let games = (args.games as usize).next_multiple_of(2);
    let openings = match args.starts.read(&variant)? {
        Some(openings) => openings,
        None => generate_book(&variant, &PlayerSpec::default_for(&variant), games / 2, args.seed, interrupt)?,
    };

    let mut climb = Climb::default();
    for (index, opponent) in opponents.into_iter().enumerate() {
        if climb.is_over() || interrupt.load(Relaxed) {
            break;
        }
        note!("rung {} of {rungs}: {}", index + 1, opponent.name());
        players.truncate(1);
        players.push(opponent);
        let directory = args.out.as_ref().map(|out| out.join(format!("rung-{}", index + 1)));
        let setup = Match {
            variant: variant.clone(),
            players,
            openings: openings.clone(),
            is_gauntlet: false,
            games,
            time: TimeControl::default(),
            sprt: None,
            seed: args.seed,
        };
        let journal = directory.as_deref().map(Journal::open).transpose()?;
        climb.add(&setup.run(args.threads.count(), journal, interrupt)?, args.elo.get(index).copied());
        players = setup.players;
    }
    args.output.print(&climb, || &climb)
}
