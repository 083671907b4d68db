use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use itertools::Itertools;
use moku_arena::{PlayerSpec, load_variant};
use moku_balance::Preparation;
use moku_base::{Receipts, load, note, require, write_atomically};
use moku_engine::{Budget, Engine};
use moku_games::{Book, BookLines, StoredBook, Variant};
use moku_infer::Weights;
use serde_json::json;

use crate::interrupt;
use crate::options::{GLOSSARY, Output, Seed, Threads};
use crate::solving::files::book_of_proof;

const SIMULATIONS: u32 = 256;

#[derive(clap::Args)]
#[command(after_help = GLOSSARY)]
pub struct Args {
    /// A run directory, a weight file or `builtin`. Its searches have 256 simulations, or as many as follow an @
    player: String,
    /// A game to search out a book for, with its opening protocol; repeatable
    #[arg(long, required_unless_present = "proof")]
    game: Vec<String>,
    /// A proof that `moku solve --proof` wrote for the start of a game, whose moves become a book; repeatable
    #[arg(long, value_name = "FILE")]
    proof: Vec<PathBuf>,
    /// The searches for each --game
    #[arg(long, value_name = "N", default_value_t = 40_000, value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    searches: u32,
    /// The weight file to write: the player's network with its earlier books and these
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace a file that was not prepared from the same PLAYER, games and proofs
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let spec = args.player.parse::<PlayerSpec>()?.or_budget(Budget::Simulations(SIMULATIONS));
    require!(
        matches!(spec.budget, Some(Budget::Simulations(_))),
        "a book is prepared by simulations, not by time; write a number after the @, as in @1000"
    );
    let games: Vec<_> = args.game.iter().map(|game| load_variant(game)).try_collect()?;
    let job = json!([args.player, games.iter().map(Variant::to_stored).collect_vec(), args.proof]);
    let (receipts, out) = (Receipts::new(&job.to_string(), args.force), args.out.display());
    require!(!args.out.is_dir(), "{out} is a directory; give --out a file's name");
    receipts.check(&args.out)?;
    let proved: Vec<_> = args.proof.iter().map(|path| load(path, book_of_proof)).try_collect()?;
    let all = games.iter().chain(proved.iter().map(|(game, _)| game)).collect_vec();
    let mut weights = spec.whole_weights(Some(all[0]))?;
    check_games(&spec, &weights, &all)?;
    weights.books.retain(|book| {
        !Variant::from_stored(&book.game).is_ok_and(|own| all.iter().any(|game| is_same(&own, game)))
    });
    // Where books share a position the first counts, and a proof knows best.
    for (game, lines) in &proved {
        Book::default().add(game, lines)?;
        weights.books.insert(0, StoredBook { game: game.to_stored(), lines: lines.clone() });
    }

    let stop = interrupt::flag()?;
    for (place, game) in games.iter().enumerate() {
        let engine = Engine::native(&weights.adapted_to(game)?, game)?.at(spec.budget);
        let Some(lines) = search_out(&args, game, &engine, stop)? else {
            // Some of the books never take the place of all.
            if place == 0 || args.out.exists() {
                note!("note: stopped at {game}, so {out} was not written");
                return Ok(());
            }
            note!("note: stopped, so {out} has no book for {}", games[place..].iter().format(" or "));
            break;
        };
        weights.books.push(StoredBook { game: game.to_stored(), lines });
    }
    write_atomically(&args.out, &weights.to_bytes()?)?;
    receipts.sign(&args.out)?;

    let size = |book: &StoredBook| anyhow::Ok((Variant::from_stored(&book.game)?, book.lines.len()));
    let sizes: Vec<_> = weights.books.iter().map(size).try_collect()?;
    let book = |(game, positions): &(Variant, usize)| json!({"game": game.to_string(), "opening": game.opening().id, "positions": positions});
    args.output.print(&json!({"weights": args.out, "books": sizes.iter().map(book).collect_vec()}), || {
        let line = |(game, positions): &(Variant, usize)| format!("book     {game}: {positions} positions");
        format!("weights  {out}\n{}", sizes.iter().map(line).format("\n"))
    })
}

fn check_games(spec: &PlayerSpec, weights: &Weights, games: &[&Variant]) -> Result<()> {
    for (place, game) in games.iter().enumerate() {
        require!(!game.needs_book(), "the players do not choose how {game} begins; name another opening");
        require!(
            !games[..place].iter().any(|earlier| is_same(earlier, game)),
            "{game} would get two books; give it one --game or one --proof"
        );
        require!(
            spec.is_path() || spec.whole_weights(Some(game))?.games() == weights.games(),
            "{spec} has one network for {} and another for {game}; prepare each in a file of its own",
            games[0]
        );
        let nearest = weights.clone().into_nearest(game)?;
        nearest.adapted_to(game)?;
        spec.note_if_foreign(&nearest, game);
    }
    Ok(())
}

fn is_same(one: &Variant, other: &Variant) -> bool {
    one.has_rules_of(other) && one.opening().id == other.opening().id
}

fn search_out(
    args: &Args,
    variant: &Variant,
    engine: &Engine,
    stop: &AtomicBool,
) -> Result<Option<BookLines>> {
    let (searches, seed, done) = (args.searches as usize, args.seed.value(), &Default::default());
    Preparation { variant, engine, searches, seed, done, stop }.lines(args.threads.count())
}
