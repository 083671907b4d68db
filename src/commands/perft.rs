use anyhow::Result;
use serde_json::json;

use crate::options::Output;
use crate::position::Position;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    position: Position,
    /// The number of whole turns
    #[arg(long)]
    depth: u32,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let game = args.position.record()?.game();
    let mut progress = moku_base::Progress::start();
    let count = moku_games::perft_with_progress(&game, args.depth, |done| {
        progress.update(Some(done), || "counting".into())
    });
    drop(progress);
    args.output
        .print(&json!({ "game": game.variant().to_string(), "depth": args.depth, "count": count }), || count)
}
