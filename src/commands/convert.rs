use std::path::PathBuf;

use anyhow::Result;
use moku_base::{check_replaceable, input_error, note, require};
use moku_games::Variant;
use moku_records::Format;
use serde_json::json;

use crate::options::Output;

#[derive(clap::Args)]
pub struct Args {
    /// A .psq, .rec, .sgf, .rif or .lib file, or one of pos or offset lines
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// A new .psq, .sgf, .pgn, .pos or .txt (offsets) file. It gets main lines, without comments
    #[arg(value_name = "OUT")]
    target: PathBuf,
    /// The rules, in place of those that the file states, and the board where it states none
    #[arg(long)]
    game: Option<String>,
    /// The format to write, whatever the extension: psq, sgf, pgn, pos or offsets
    #[arg(long, value_name = "FORMAT")]
    to: Option<String>,
    /// Replace OUT if it exists, unless it is IN
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let variant = args.game.as_deref().map(moku_arena::load_variant).transpose()?;
    let shown = args.target.display();
    let format =
        args.to.as_deref().map(str::parse).transpose()?.or_else(|| Format::of_extension(&args.target));
    let format = format.ok_or_else(|| {
        input_error!(
            "{shown} names no format; end it in .psq, .sgf, .pos, .txt (offsets) or .pgn, or give --to"
        )
    })?;
    require!(
        !args.target.canonicalize().is_ok_and(|target| args.input.canonicalize().ok() == Some(target)),
        "{shown} is the input, whose comments and variations would be lost; name another file"
    );
    check_replaceable(&args.target, args.force)?;
    let games = moku_arena::read_records(&args.input, variant.as_ref())?;
    moku_arena::write_records(&args.target, format, &games)?;
    let is_lost = |variant: &&Variant| format != Format::Pgn && !format.states(variant);
    if let Some(variant) = games.iter().map(|game| &game.variant).find(is_lost) {
        note!("note: {shown} cannot state that the game is {variant}; read it with --game, or write SGF");
    }
    let report = json!({ "games": games.len(), "file": args.target.to_string_lossy() });
    let plural = if games.len() == 1 { "" } else { "s" };
    args.output.print(&report, || format!("wrote {} game{plural} to {shown}", games.len()))
}
