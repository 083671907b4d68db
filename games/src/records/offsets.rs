//! Offset openings: a position on each line, as pairs `x,y` counted from the centre.

use anyhow::Result;

use super::reader::{Reader, check_count};
use super::sheet::{Sheet, print_lines, require_stones};
use super::text::{self, excerpt};
use crate::Variant;

fn centre(variant: &Variant) -> (i64, i64) {
    (variant.width() as i64 / 2, variant.height() as i64 / 2)
}

pub(super) fn read(text: &str, reader: &mut Reader) -> Result<()> {
    check_count(text::entries(text).count())?;
    for (place, line) in text::entries(text) {
        let mut replay = reader.start_position(place)?;
        require_stones(replay.variant(), "use")?;
        let (column, row) = centre(replay.variant());
        let malformed =
            |cause: &str| place.error(format!("{cause}; write offsets in pairs, such as 0,0, 1,-1"));
        let words =
            line.split(|c: char| ",;()\"".contains(c) || c.is_whitespace()).filter(|word| !word.is_empty());
        let mut numbers = words.map(|word| {
            word.replace('\u{2212}', "-")
                .parse::<i32>()
                .map_err(|_| malformed(&format!("`{}` is not an offset", excerpt(word))))
        });
        while let Some(x) = numbers.next() {
            let (x, y) = (x?, numbers.next().ok_or_else(|| malformed("the last move has no row"))??);
            replay.play_at(place, (column + i64::from(x), row + i64::from(y)), format_args!("{x},{y}"))?;
        }
        if replay.game().stone_count() == 0 {
            return Err(malformed("there are no moves"));
        }
        reader.finish(replay, [""; 2], None)?;
    }
    Ok(())
}

pub(super) fn print(sheets: &[Sheet]) -> Result<String> {
    print_lines(sheets, |sheet| {
        let (column, row) = centre(sheet.variant);
        let pairs =
            sheet.points()?.into_iter().map(|(x, y)| format!("{},{}", x as i64 - column, y as i64 - row));
        Ok(pairs.collect::<Vec<_>>().join(", "))
    })
}
