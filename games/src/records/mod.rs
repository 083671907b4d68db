//! Game records and lists of openings, in the formats that other programs use. `docs/records.md` gives
//! the conventions and limits of each.
//!
//! A format's file only parses and prints. `reader` settles the rules and collects the games, `replay`
//! checks their moves, and `sheet` reduces a game to what a file can hold.

mod format;
mod move_lines;
mod offsets;
mod pgn;
mod pos;
mod psq;
mod reader;
mod rec;
mod renlib;
mod replay;
mod rif;
mod sgf;
mod sgf_syntax;
mod sheet;
mod text;

use std::path::Path;

use anyhow::Result;
use moku_base::{decode_text, input_error, note, read_bytes, require, write_atomically};

use crate::{Action, Game, Outcome, Variant};
pub use format::Format;
use reader::Reader;
use sheet::Sheet;

/// Five times the RenjuNet database.
const MOST_BYTES: u64 = 256 << 20;

/// One game, or the start of one.
#[derive(Clone, Debug)]
pub struct Record {
    /// The rules and the board.
    pub variant: Variant,
    /// Legal actions from the start of the game.
    pub actions: Vec<Action>,
    /// Names by seat, or none if they are unknown.
    pub players: Vec<String>,
    /// The result by seat: from the board, or else as the file states it.
    pub result: Option<Outcome>,
}

impl Record {
    /// The last position.
    ///
    /// # Panics
    /// If an action is illegal, which is never so in a record from [`read`].
    pub fn game(&self) -> Game {
        Game::from_actions(&self.variant, &self.actions).expect("a record holds legal actions")
    }
}

/// What a file holds.
#[non_exhaustive]
pub struct Contents {
    /// At least one game.
    pub records: Vec<Record>,
    /// Tells of the games of a database that were left out for breaking the rules. [`read`] prints it.
    pub warning: Option<String>,
}

/// Reads and checks the games of a file, of which there is at least one. The extension gives the format,
/// or the content does if the extension is `.txt` or unknown.
///
/// `game` gives the rules, less its opening protocol, and the board of a record that states none. Without
/// it the rules are those that the file states, or else freestyle Gomoku on 15x15.
pub fn read(path: &Path, game: Option<&Variant>) -> Result<Vec<Record>> {
    read_with(path, Reader::of_records(game))
}

/// As [`read`], for the contents of a file. `name` only hints at the format and names it in errors.
pub fn from_bytes(name: &str, bytes: &[u8], game: Option<&Variant>) -> Result<Contents> {
    parse(name.as_ref(), bytes, Reader::of_records(game)).map_err(|error| input_error!("{name}: {error:#}"))
}

/// What [`write`] would put in a file.
pub fn to_text(format: Format, records: &[Record]) -> Result<String> {
    print(Some(format), records)
}

/// Reads at least one opening, from a file of any readable format. Each is an unfinished position on the
/// board of `game`, and follows its opening protocol if that starts from a book.
pub fn read_openings(path: &Path, game: &Variant) -> Result<Vec<Vec<Action>>> {
    let records = read_with(path, Reader::of_openings(game))?;
    Ok(records.into_iter().map(|record| record.actions).collect())
}

/// Replaces `path` in one step with `records`, in `format` or else that of the extension.
///
/// Only the stones really placed are written, and each name goes with the colour that its seat ended with.
pub fn write(path: &Path, format: Option<Format>, records: &[Record]) -> Result<()> {
    let text = print(format.or_else(|| Format::of_extension(path)), records)
        .map_err(|error| input_error!("cannot write {}: {error:#}", path.display()))?;
    write_atomically(path, text.as_bytes())
}

fn read_with(path: &Path, reader: Reader) -> Result<Vec<Record>> {
    let bytes = read_bytes(path, MOST_BYTES)?;
    let Contents { records, warning } =
        parse(path, &bytes, reader).map_err(|error| input_error!("{}: {error:#}", path.display()))?;
    if let Some(warning) = warning {
        note!("warning: {}: {warning}", path.display());
    }
    Ok(records)
}

fn parse(path: &Path, bytes: &[u8], mut reader: Reader) -> Result<Contents> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    match Format::of_file(path, bytes) {
        Format::Psq => psq::read(&decode_text(bytes), &stem, &mut reader),
        Format::Rec => rec::read(&decode_text(bytes), &stem, &mut reader),
        Format::Sgf => sgf::read(&sgf_syntax::decode(bytes), &mut reader),
        Format::Pos => pos::read(&decode_text(bytes), &mut reader),
        Format::Offsets => offsets::read(&decode_text(bytes), &mut reader),
        Format::Rif => rif::read(&decode_text(bytes), &mut reader),
        Format::RenLib => renlib::read(bytes, &mut reader),
        Format::Pgn => Err(input_error!("PGN holds results but no moves; give the games as SGF or .psq")),
    }?;
    reader.into_contents()
}

fn print(format: Option<Format>, records: &[Record]) -> Result<String> {
    const WRITTEN: &str = "name the file .psq, .sgf, .pos, .txt (offsets) or .pgn, or choose one with --to";
    let print = match format {
        Some(Format::Psq) => psq::print,
        Some(Format::Sgf) => sgf::print,
        Some(Format::Pos) => pos::print,
        Some(Format::Offsets) => offsets::print,
        Some(Format::Pgn) => pgn::print,
        Some(Format::Rec | Format::Rif | Format::RenLib) => {
            return Err(input_error!("this format can only be read; {WRITTEN}"));
        }
        None => return Err(input_error!("the extension names no format; {WRITTEN}")),
    };
    require!(!records.is_empty(), "there are no games to write");
    if !matches!(format, Some(Format::Pos | Format::Pgn)) {
        records.iter().try_for_each(|record| sheet::require_stones(&record.variant, "write"))?;
    }
    let sheets = records.iter().zip(1..).map(|(record, number)| Sheet::new(record, number));
    print(&sheets.collect::<Result<Vec<_>>>()?)
}
