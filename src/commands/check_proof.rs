use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use moku_base::{Progress, format_count, load};
use moku_games::{Checked, Checker, Game};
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
    let started = Instant::now();
    let (game, winner, checked) = load(&args.file, check)?;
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

fn check(bytes: &[u8]) -> Result<(Game, usize, Checked)> {
    const REFUSAL: &str = "it proves nothing";
    let (game, winner, lemmas) = read_proof(bytes)?;
    let (mut checker, mut progress) = (Checker::new(&game, winner).context(REFUSAL)?, Progress::start());
    for lemma in lemmas {
        checker.check(&lemma?).context(REFUSAL)?;
        progress.update(None, || format!("checking: {} moves", format_count(checker.checked.moves as f64)));
    }
    Ok((game, winner, checker.finish().context(REFUSAL)?))
}
