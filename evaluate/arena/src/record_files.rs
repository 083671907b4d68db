//! Records on disk.

use std::path::Path;

use anyhow::Result;
use moku_base::{input_error, note, read_bytes, write_atomically};
use moku_games::{Action, Variant};
use moku_records::{Contents, Format, Record, Rules};

/// Five times the RenjuNet database.
const MOST_BYTES: u64 = 256 << 20;

/// At least one game. `game` overrides the rules that the file states.
pub fn read_records(path: &Path, game: Option<&Variant>) -> Result<Vec<Record>> {
    read_under(path, game.map_or(Rules::Stated, Rules::Given))
}

/// At least one position that `game` can start from.
pub(crate) fn read_openings(path: &Path, game: &Variant) -> Result<Vec<Vec<Action>>> {
    Ok(read_under(path, Rules::OpeningsOf(game))?.into_iter().map(|record| record.actions).collect())
}

fn read_under(path: &Path, rules: Rules) -> Result<Vec<Record>> {
    let name = path.to_string_lossy();
    let Contents { records, warning, notes } =
        moku_records::read(&name, &read_bytes(path, MOST_BYTES)?, rules)?;
    warning.iter().for_each(|warning| note!("warning: {name}: {warning}"));
    notes.iter().for_each(|text| note!("note: {name}: {text}"));
    Ok(records)
}

/// Replaces `path` in one step.
pub fn write_records(path: &Path, format: Format, records: &[Record]) -> Result<()> {
    let text = moku_records::write(format, records)
        .map_err(|error| input_error!("cannot write {}: {error:#}", path.display()))?;
    write_atomically(path, text.as_bytes())
}
