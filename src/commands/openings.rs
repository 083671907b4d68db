use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use moku_arena::{Player, PlayerSpec, make_book};
use moku_base::{Receipts, check_replaceable, input_error, note, require};
use moku_games::Variant;
use moku_records::{Format, Record};
use moku_search::{BookSpec, OpeningSampler};
use serde_json::json;

use crate::interrupt;
use crate::options::{GLOSSARY, Output, Seed, Threads};

#[derive(clap::Args)]
#[command(after_help = GLOSSARY)]
pub struct Args {
    /// The rules. The openings keep to a protocol that has no choice of colour, such as pro or shape
    #[arg(long)]
    game: String,
    /// Stones in each opening [default: from 1 to 8, as suits the board]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    stones: Option<u16>,
    /// Openings to make
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: u32,
    /// Who judges the balance [default: builtin if it can play the game, or else mcts]
    #[arg(long)]
    player: Option<String>,
    /// Keep all stones inside the central square of this side
    #[arg(long, value_name = "SIDE", value_parser = clap::value_parser!(u16).range(1..))]
    zone: Option<u16>,
    /// The most by which one seat's score may lead another's; 0.2 admits 40% to 60%
    #[arg(long, default_value_t = BookSpec::default().tolerance)]
    max_lead: f32,
    /// Write a file instead of printing: .txt (offsets from the centre), .sgf, or else pos lines
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace a file that the same command did not write
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let variant = moku_arena::load_variant(&args.game)?;
    let (stones, zone) = (args.stones.map(usize::from), args.zone.map(usize::from));
    let spec = BookSpec { stones, zone, tolerance: args.max_lead, seed: args.seed.value() };
    check(&variant, spec)?;
    let format = args.out.as_deref().map(|path| format_of(path, &variant)).transpose()?;
    let player = args.player.as_deref().map_or_else(|| Ok(PlayerSpec::default_for(&variant)), str::parse)?;
    let job = json!([
        variant.to_stored(),
        player.to_string(),
        args.count,
        stones,
        zone,
        args.max_lead,
        args.seed.seed
    ]);
    let receipts = Receipts::new(&job.to_string(), args.force);
    args.out.iter().try_for_each(|path| receipts.check(path))?;
    let (judge, interrupt, count) = (
        Player::load_engine(&player, &variant, &moku_infer::Native)?,
        interrupt::flag()?,
        args.count as usize,
    );
    note!("judging the balance with {player}, seed {}", spec.seed);
    let book = make_book(&variant, &judge, spec, count, args.threads.count(), interrupt);

    // A part of a book never takes the place of an earlier one.
    let is_worth_writing =
        |path: &&Path| book.len() == count || !book.is_empty() && check_replaceable(path, false).is_ok();
    let out = args.out.as_deref().filter(is_worth_writing);
    if let Some((path, format)) = out.zip(format) {
        // Only a protocol's own book follows it. Other openings take its place.
        let rules = if variant.needs_book() { variant.clone() } else { variant.without_opening() };
        let record = |(actions, _): &(Vec<_>, _)| Record::new(&rules, actions.clone());
        moku_arena::write_records(path, format, &book.iter().map(record).collect::<Vec<_>>())?;
        receipts.sign(path)?;
        note!("wrote {} openings to {}", book.len(), path.display());
    } else if let Some(path) = &args.out {
        note!("note: the book is not whole, so {} is unchanged", path.display());
    }
    if args.output.json || out.is_none() && !book.is_empty() {
        let lines: Vec<_> = book.iter().map(|(actions, _)| variant.format_moves(actions)).collect();
        let openings =
            lines.iter().zip(&book).map(|(moves, (_, score))| json!({"moves": moves, "score": score}));
        let report = json!({
            "game": variant.to_string(),
            "player": player.to_string(),
            "seed": spec.seed,
            "openings": openings.collect::<Vec<_>>(),
        });
        args.output.print(&report, || lines.join("\n"))?;
    }
    require!(
        book.len() == count || interrupt.load(Relaxed),
        "found only {} of {count} balanced openings that are distinct up to symmetry: {variant} has too few of \
         this kind; ask for fewer, or change --stones, --zone or --max-lead",
        book.len()
    );
    Ok(())
}

fn check(variant: &Variant, spec: BookSpec) -> Result<()> {
    require!(spec.tolerance > 0.0 && spec.tolerance <= 1.0, "--max-lead is above 0 and at most 1");
    let Some(stones) = spec.stones else { return Ok(()) };
    if variant.needs_book() {
        let (id, due) = (variant.opening().id, OpeningSampler::new(variant, 0).random().len());
        require!(
            due == 0 || stones == due,
            "the book of `{id}` has {due} stones in each opening; leave --stones out"
        );
    }
    let span = |side: usize| spec.zone.map_or(side, |zone| zone.min(side));
    let room = (span(variant.width()) * span(variant.height())).min(variant.cell_count() - 1);
    require!(
        stones <= room,
        "there is room for {room} stones, not {stones}; use fewer, or a larger board or --zone"
    );
    Ok(())
}

fn format_of(path: &Path, variant: &Variant) -> Result<Format> {
    let shown = path.display();
    require!(!path.is_dir(), "{shown} is a directory; give --out a file's name");
    match Format::of_extension(path).unwrap_or(Format::Pos) {
        Format::Sgf if variant.seats() == 2 => Ok(Format::Sgf),
        format @ (Format::Pos | Format::Offsets) => Ok(format),
        _ => Err(input_error!("{shown} cannot hold openings of {variant}; name the file .txt or .pos")),
    }
}
