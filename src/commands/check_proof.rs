use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use moku_base::{Progress, format_count};
use serde_json::json;

use crate::options::Output;
use crate::solving::files::read_proof;

#[derive(clap::Args)]
pub struct Args {
    /// A file that `moku solve --proof` wrote
    #[arg(value_name = "PROOF")]
    file: PathBuf,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let ((game, winner, tree), started) = (read_proof(&args.file)?, Instant::now());
    let mut progress = Progress::start();
    let checked = tree.check(&game, winner, &mut |checked| {
        progress.update(None, || format!("checking: {} moves", format_count(checked.moves as f64)));
        true
    });
    drop(progress);
    let checked = checked.with_context(|| format!("{} proves nothing", args.file.display()))?;
    let (variant, seconds) = (game.variant(), started.elapsed().as_secs_f64());
    let winner = variant.colour_name(winner);
    let report = json!({
        "game": variant.to_string(),
        "winner": winner,
        "moves": checked.moves,
        "replies": checked.replies,
        "seconds": seconds,
    });
    args.output.print(&report, || {
        let [moves, replies] = [checked.moves, checked.replies].map(|count| format_count(count as f64));
        format!(
            "{}\n{game}\nThe proof holds: {winner} wins. {moves} moves and {replies} replies checked in {seconds:.1}s",
            variant.title()
        )
    })
}
