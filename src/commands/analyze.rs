use anyhow::Result;
use moku_arena::{
    Analysis, Player, PlayerSpec, TIME_FOR_A_POSITION, TIME_FOR_EACH_MOVE, best_moves, mistakes,
};
use moku_base::require;
use moku_engine::Budget;

use crate::interrupt;
use crate::options::{DeviceOption, GLOSSARY, Output, Seed, Settings};
use crate::position::Position;

#[derive(clap::Args)]
#[command(after_help = GLOSSARY)]
pub struct Args {
    #[command(flatten)]
    position: Position,
    /// Who thinks: for 1s, or 250ms a move with --mistakes, unless it has a budget [default: builtin if it can
    /// play the game, or else mcts]
    #[arg(long)]
    player: Option<String>,
    /// The most moves to list
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..), conflicts_with = "mistakes")]
    top: u16,
    /// Go through the whole game and mark its mistakes
    #[arg(long)]
    mistakes: bool,
    /// The loss in score that makes a move a mistake
    #[arg(long, value_name = "LOSS", default_value_t = 0.15, requires = "mistakes")]
    threshold: f32,
    /// Threads for the search. With more than one, results vary from run to run
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=128))]
    threads: u8,
    #[command(flatten)]
    set: Settings,
    #[command(flatten)]
    device: DeviceOption,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    require!(args.threshold > 0.0 && args.threshold <= 1.0, "--threshold is above 0 and at most 1");
    let record = args.position.record()?;
    require!(!args.mistakes || !record.actions.is_empty(), "--mistakes needs a game; give --moves or --file");
    let variant = &record.variant;
    let player = args.player.as_deref().map_or_else(|| Ok(PlayerSpec::default_for(variant)), str::parse)?;
    let usual = if args.mistakes { TIME_FOR_EACH_MOVE } else { TIME_FOR_A_POSITION };
    let player = player.or_budget(Budget::Time(usual));
    let mut analyst = Player::without_books(&player, variant, &args.device.hardware()?)?;
    args.set.apply(&mut analyst)?;
    if analyst.engine().is_some_and(|engine| engine.threads < args.threads.into()) {
        analyst.set("threads", &args.threads.to_string())?;
    }
    let analyst = analyst.named(player.to_string());
    let stop = interrupt::flag_within(analyst.time_budget(false).filter(|_| !args.mistakes))?;
    let Analysis { json, text } = match args.mistakes {
        true => mistakes(&analyst, &record, args.threshold, args.seed.value(), stop)?,
        false => best_moves(&analyst, &record, args.top.into(), args.seed.value(), stop)?,
    };
    args.output.print(&json, || text)
}
