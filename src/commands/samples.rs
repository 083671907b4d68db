use std::path::{Path, PathBuf};

use anyhow::Result;
use moku_base::{Receipts, require};
use moku_records::{Format, Record};
use moku_runs::Run;
use moku_selfplay::GameRecord;
use serde_json::json;

use crate::options::Output;

#[derive(clap::Args)]
pub struct Args {
    /// The run's directory
    #[arg(long, value_name = "DIR")]
    run: PathBuf,
    /// The file to write: .npz for arrays, of up to 2 GiB, or .sgf, .pos or .txt for the games
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Which of a run's several games [default: the first]
    #[arg(long)]
    game: Option<String>,
    /// The most samples, from the newest games
    #[arg(long, default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// Replace a file that the same command did not write
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let is_npz = args.out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npz"));
    let (format, file) = (Format::of_extension(&args.out), args.out.display().to_string());
    require!(
        (is_npz || format.is_some()) && !args.out.is_dir(),
        "--out names a file that ends in .npz, or in .sgf or another format of records, not {file}"
    );
    require!(format != Some(Format::Pgn), "Moku's PGN has results and no moves; end --out in .sgf");
    let (run, most) = (Run::open(&args.run)?, args.count as usize);
    let place = run.place_of(args.game.as_deref().map(moku_arena::load_variant).transpose()?.as_ref())?;
    let of_game = if place == 0 { String::new() } else { format!(" {place}") };
    let receipts = Receipts::new(&format!("{:?} {most}{of_game}", args.run.canonicalize().ok()), args.force);
    receipts.check(&args.out)?;
    let (what, count) = match format {
        Some(format) => ("games", write_games(&run, place, most, (&args.out, format))?),
        None => ("samples", run.export_samples(place, most, &args.out)?),
    };
    receipts.sign(&args.out)?;
    args.output.print(&json!({ what: count, "file": file }), || format!("{count} {what} in {file}"))
}

fn write_games(
    run: &Run,
    place: usize,
    most_samples: usize,
    (out, format): (&Path, Format),
) -> Result<usize> {
    let (variant, games) = (&run.plain_game(place), run.newest_games(place, most_samples, &false.into())?);
    let record = |game: &GameRecord| Record {
        result: game.outcome(),
        ..Record::new(variant, game.actions().collect())
    };
    let records = Vec::from_iter(games.iter().filter(|game| game.kind().is_self_play()).map(record));
    require!(
        !records.is_empty(),
        "the newest samples of {} are not of self-play; raise --count",
        run.directory.display()
    );
    moku_arena::write_records(out, format, &records).map(|()| records.len())
}
