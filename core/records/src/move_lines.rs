//! What `.psq` and `.rec` share: a line `x,y,ms` for each move, and Piskvork's status after them.

use anyhow::Result;
use moku_base::require;
use moku_games::Outcome;

use crate::replay::Replay;
use crate::text::{self, Place};

pub(crate) type Line<'a> = (Place, &'a str);

/// The largest board has 1156 cells.
const MOST_LINES: usize = 2000;
const STATUS_ERROR: i64 = -2;

pub(crate) fn split(text: &str) -> Result<Vec<Line<'_>>> {
    let lines: Vec<_> = text::rows(text).take(MOST_LINES + 1).collect();
    require!(lines.len() <= MOST_LINES, "more than {MOST_LINES} lines; this format holds one game to a file");
    Ok(lines)
}

/// Whether `line` is meant as a move. Only its start counts, so that a damaged move is not taken for a name.
pub(crate) fn is_move(line: &str) -> bool {
    line.split_once(',').is_some_and(|(x, _)| x.trim().parse::<i64>().is_ok())
}

/// Takes the status off the end, if there is one.
pub(crate) fn take_status(lines: &mut &[Line]) -> Option<i64> {
    let status = lines.last()?.1.parse().ok()?;
    lines.split_off_last();
    Some(status)
}

/// Plays moves whose coordinates count from `origin`, and says whether any of them took time.
pub(crate) fn play(lines: &[Line], origin: i64, replay: &mut Replay) -> Result<bool> {
    let mut is_timed = false;
    for &(place, line) in lines {
        let fields = line.split(',').take(4).map(|field| field.trim().parse::<i64>().ok());
        let (x, y, time) = match fields.collect::<Option<Vec<_>>>().as_deref() {
            Some(&[x, y]) => (x, y, 0),
            Some(&[x, y, time]) => (x, y, time),
            _ => return Err(replay.fault(place, line, "a move is column,row,milliseconds, such as 8,8,0")),
        };
        is_timed |= time != 0;
        replay.play_at(place, (x.saturating_sub(origin), y.saturating_sub(origin)), line)?;
    }
    Ok(is_timed)
}

/// Piskvork stores no result, but its status confirms that a last illegal move was really played.
pub(crate) fn forfeit(status: Option<i64>, replay: &Replay) -> Option<Outcome> {
    (status == Some(STATUS_ERROR) && replay.is_forfeited()).then(|| replay.mover_loses())
}
