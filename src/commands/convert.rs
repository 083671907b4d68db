use std::path::PathBuf;

use anyhow::Result;
use moku_games::Variant;
use moku_games::records;
use serde_json::json;

use crate::options::Output;

#[derive(clap::Args)]
pub struct Args {
    /// A .psq, .rec, .sgf, .rif or .lib file, or one of pos or offset lines
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// A .psq, .sgf, .pgn, .pos or .txt (offsets) file
    #[arg(value_name = "OUT")]
    target: PathBuf,
    /// The rules, and the board where the file states none
    #[arg(long)]
    game: Option<String>,
    /// The format to write, whatever the extension: psq, sgf, pgn, pos or offsets
    #[arg(long, value_name = "FORMAT")]
    to: Option<String>,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let variant: Option<Variant> = args.game.as_deref().map(str::parse).transpose()?;
    let format = args.to.as_deref().map(str::parse).transpose()?;
    let games = records::read(&args.input, variant.as_ref())?;
    records::write(&args.target, format, &games)?;
    let report = json!({ "games": games.len(), "file": args.target.to_string_lossy() });
    let plural = if games.len() == 1 { "" } else { "s" };
    args.output.print(&report, || format!("wrote {} game{plural} to {}", games.len(), args.target.display()))
}
