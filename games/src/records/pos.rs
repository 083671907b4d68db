//! pos: a position on each line, in Moku's own notation.

use anyhow::Result;

use super::reader::{Reader, check_count};
use super::sheet::{Sheet, print_lines};
use super::text;
use crate::Game;

/// Room for the longest game that moves pieces. A line is parsed whole before any of it is played.
const MOST_LINE_BYTES: usize = 1 << 20;

pub(super) fn read(text: &str, reader: &mut Reader) -> Result<()> {
    check_count(text::entries(text).count())?;
    for (place, line) in text::entries(text) {
        if line.len() > MOST_LINE_BYTES {
            return Err(
                place.error(format!("over {MOST_LINE_BYTES} bytes; put each position on its own line"))
            );
        }
        let mut replay = reader.start_position(place)?;
        let variant = replay.variant().clone();
        let actions = variant.parse_moves(line).map_err(|error| {
            let cause = text::one_line(&error.to_string());
            place.error(format!("{cause} (read as {variant}; --game sets another game or board)"))
        })?;
        if actions.is_empty() {
            return Err(place.error("there are no moves; write a position such as h8i9j10"));
        }
        for action in actions {
            if action.button().is_some() {
                let name = variant.name(action);
                return Err(place.error(format!("`{name}` is not a stone; list only the stones placed")));
            }
            replay.play(place, action, variant.name(action))?;
        }
        reader.finish(replay, [""; 2], None)?;
    }
    Ok(())
}

pub(super) fn print(sheets: &[Sheet]) -> Result<String> {
    print_lines(sheets, |sheet| {
        if !sheet.variant.parts().is_list_of_stones() {
            let actions: Vec<_> = sheet.moves.iter().map(|&(action, _)| action).collect();
            return Ok(Game::new(&sheet.variant.without_opening()).format_turns(&actions));
        }
        let names: Vec<_> = sheet.moves.iter().map(|&(action, _)| sheet.variant.name(action)).collect();
        // Other programs want no spaces, but a word cannot be run together with cells.
        let has_pass = sheet.moves.iter().any(|&(action, _)| action == sheet.variant.pass());
        Ok(names.join(if has_pass { " " } else { "" }))
    })
}
