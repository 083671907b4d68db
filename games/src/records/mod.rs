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
mod record;
mod renlib;
mod replay;
mod rif;
mod rules;
mod setup;
mod sgf;
mod sgf_result;
mod sgf_syntax;
mod sheet;
mod text;

use std::path::Path;

use anyhow::Result;
use moku_base::{decode_text, input_error, note, read_bytes, require, write_atomically};

use crate::{Action, Variant};
pub use format::Format;
use reader::Reader;
pub use reader::{Contents, Rules};
pub use record::{Record, Setup};
use sheet::Sheet;

/// Five times the RenjuNet database.
const MOST_BYTES: u64 = 256 << 20;

/// Reads and checks the games of a file, of which there is at least one. The extension gives the format,
/// or the content does if the extension is `.txt` or unknown.
///
/// `game` overrides the rules that the file states.
pub fn read(path: &Path, game: Option<&Variant>) -> Result<Vec<Record>> {
    read_with(path, game.map_or(Rules::Stated, Rules::Given))
}

/// As [`read`], for the contents of a file. `name` hints at the format and names the file in errors.
pub fn from_bytes(name: &str, bytes: &[u8], rules: Rules) -> Result<Contents> {
    let format = Format::of_file(name.as_ref(), bytes);
    parse(format, name.as_ref(), bytes, Reader::new(rules)).map_err(|error| {
        // SGF and XML may declare a charset, and are judged by that.
        let is_plain = !matches!(format, Format::Sgf | Format::Rif) || bytes.contains(&0);
        let fault = decode_text(bytes, None).1.filter(|_| is_plain && format != Format::RenLib);
        input_error!("{name}: {error:#}{}", fault.map_or_else(String::new, |fault| format!(" ({fault})")))
    })
}

/// What [`write`] would put in a file.
pub fn to_text(format: Format, records: &[Record]) -> Result<String> {
    print(Some(format), records)
}

/// Reads at least one opening, from a file of any readable format. Each is an unfinished position on the
/// board of `game`, and follows its opening protocol if that starts from a book.
pub fn read_openings(path: &Path, game: &Variant) -> Result<Vec<Vec<Action>>> {
    let records = read_with(path, Rules::OpeningsOf(game))?;
    Ok(records.into_iter().map(|record| record.actions).collect())
}

/// Replaces `path` in one step with `records`, in `format` or else that of the extension.
pub fn write(path: &Path, format: Option<Format>, records: &[Record]) -> Result<()> {
    let text = print(format.or_else(|| Format::of_extension(path)), records)
        .map_err(|error| input_error!("cannot write {}: {error:#}", path.display()))?;
    write_atomically(path, text.as_bytes())
}

fn read_with(path: &Path, rules: Rules) -> Result<Vec<Record>> {
    let name = path.to_string_lossy();
    let Contents { records, warning, notes } = from_bytes(&name, &read_bytes(path, MOST_BYTES)?, rules)?;
    warning.iter().for_each(|warning| note!("warning: {name}: {warning}"));
    notes.iter().for_each(|text| note!("note: {name}: {text}"));
    Ok(records)
}

fn parse(format: Format, path: &Path, bytes: &[u8], mut reader: Reader) -> Result<Contents> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    match format {
        Format::Psq => psq::read(&reader.decode(bytes, None), &stem, &mut reader),
        Format::Rec => rec::read(&reader.decode(bytes, None), &stem, &mut reader),
        Format::Pos => pos::read(&reader.decode(bytes, None), &mut reader),
        Format::Offsets => offsets::read(&reader.decode(bytes, None), &mut reader),
        Format::Sgf => sgf::read(bytes, &mut reader),
        Format::Rif => rif::read(bytes, &mut reader),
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
