//! Game records and lists of openings, in the formats that other programs use. Bytes go in and text comes out: the
//! caller reads and writes the files. `docs/records.md` gives the conventions and limits of each format.
//!
//! A format's file only parses and prints. `reader` settles the rules and collects the games, `replay` checks their
//! moves, and `sheet` reduces a game to what a file can hold.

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
use moku_base::{decode_text, input_error, require};

pub use format::Format;
use reader::Reader;
pub use reader::{Contents, Rules};
pub use record::{Record, Setup};
use sheet::Sheet;

/// Reads and checks the games of the file `name`. Its extension gives the format, or the content does if the
/// extension is `.txt` or unknown.
pub fn read(name: &str, bytes: &[u8], rules: Rules) -> Result<Contents> {
    let (format, mut reader) = (Format::of_file(name.as_ref(), bytes), Reader::new(rules));
    let stem = Path::new(name).file_stem().unwrap_or_default().to_string_lossy();
    let parsed = match format {
        Format::Psq => psq::read(&reader.decode(bytes, None), &stem, &mut reader),
        Format::Rec => rec::read(&reader.decode(bytes, None), &stem, &mut reader),
        Format::Pos => pos::read(&reader.decode(bytes, None), &mut reader),
        Format::Offsets => offsets::read(&reader.decode(bytes, None), &mut reader),
        Format::Sgf => sgf::read(bytes, &mut reader),
        Format::Rif => rif::read(bytes, &mut reader),
        Format::RenLib => renlib::read(bytes, &mut reader),
        Format::Pgn => Err(input_error!("PGN holds results but no moves; give the games as SGF or .psq")),
    };
    parsed.and_then(|()| reader.into_contents()).map_err(|error| {
        // SGF and XML may declare a charset, so it is no fault of theirs not to be UTF-8.
        let is_plain = !matches!(format, Format::Sgf | Format::Rif) || bytes.contains(&0);
        let fault = decode_text(bytes, None).1.filter(|_| is_plain && format != Format::RenLib);
        input_error!("{name}: {error:#}{}", fault.map_or_else(String::new, |fault| format!(" ({fault})")))
    })
}

/// The text of a file that holds `records`.
pub fn write(format: Format, records: &[Record]) -> Result<String> {
    let print = match format {
        Format::Psq => psq::print,
        Format::Sgf => sgf::print,
        Format::Pos => pos::print,
        Format::Offsets => offsets::print,
        Format::Pgn => pgn::print,
        Format::Rec | Format::Rif | Format::RenLib => {
            return Err(input_error!("this format can only be read; write psq, sgf, pos, offsets or pgn"));
        }
    };
    require!(!records.is_empty(), "there are no games to write");
    if !matches!(format, Format::Pos | Format::Pgn) {
        records.iter().try_for_each(|record| rules::require_stones(&record.variant, "write"))?;
    }
    let sheets = records.iter().zip(1..).map(|(record, number)| Sheet::new(record, number));
    print(&sheets.collect::<Result<Vec<_>>>()?)
}
