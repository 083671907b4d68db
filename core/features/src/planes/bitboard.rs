//! The planes of a position of the bitboard engine.

use moku_games::grid::bits;
use moku_games::stones::{EMPTY, Restriction, Rules, Stones};

use crate::globals::COLOURS;

const OF_EACH_COLOUR: [&str; 3] = ["stone", "line lacking 1", "line lacking 2"];
const PLANES_PER_COLOUR: usize = OF_EACH_COLOUR.len();
/// The last says whether the mover is a first colour that plays by rules of its own or counts on the parity of rows.
const SHARED: [&str; 4] = ["board", "barred", "a further stone this turn", "first colour to move"];
/// A line this long is built for many turns before it makes a threat, so its progress has a plane too.
const LEAST_LONG_LINE: u32 = 7;

pub(super) fn plane_count(rules: &Rules) -> usize {
    (PLANES_PER_COLOUR + usize::from(has_long_line(rules))) * rules.definition.colours + SHARED.len()
}

pub(super) fn plane_names(rules: &Rules) -> Vec<String> {
    let colours = &COLOURS[..rules.definition.colours];
    let own = colours.iter().flat_map(|who| OF_EACH_COLOUR.map(|what| format!("{who}: {what}")));
    let progress = colours.iter().filter(|_| has_long_line(rules)).map(|who| format!("{who}: fullest line"));
    own.chain(SHARED.map(String::from)).chain(progress).collect()
}

pub(super) fn has_long_line(rules: &Rules) -> bool {
    rules.definition.goals.iter().any(|goal| goal.length >= LEAST_LONG_LINE)
}

/// Whether a position plays differently when the colours are exchanged.
fn colour_matters(rules: &Rules) -> bool {
    matches!(rules.definition.restriction, Restriction::Renju | Restriction::Gravity)
}

/// Writes small numbers, indexed by cell and then by plane.
pub(super) fn write_planes(stones: &Stones, rules: &Rules, planes: &mut [u8]) {
    let (count, colours) = (plane_count(rules), rules.definition.colours);
    let shared = PLANES_PER_COLOUR * colours;
    planes[..count].fill(0);
    planes[shared] = 1;
    planes[shared + 2] = u8::from(stones.stones_left() > 1);
    planes[shared + 3] = u8::from(colour_matters(rules) && stones.mover() == 0);
    // Every cell starts as the first does.
    let mut filled = count;
    while filled < planes.len() {
        planes.copy_within(..filled.min(planes.len() - filled), filled);
        filled *= 2;
    }
    let mut mark_rows = |plane: usize, row_bits: &dyn Fn(usize) -> u64| {
        for (row, line) in rules.grid.lines[..rules.grid.height].iter().enumerate() {
            bits(row_bits(row)).for_each(|bit| planes[line.cell(bit) * count + plane] = 1);
        }
    };
    let colour_after = |offset: usize| (stones.mover() + offset) % colours;
    for offset in 0..colours {
        mark_rows(PLANES_PER_COLOUR * offset, &|row| stones.lines[row][colour_after(offset)]);
    }
    match rules.definition.restriction {
        Restriction::Renju => {
            let forbidden = stones.forbidden_by_row(rules);
            mark_rows(shared + 1, &|row| forbidden[row]);
        }
        Restriction::Gravity => {
            mark_rows(shared + 1, &|row| row.checked_sub(1).map_or(0, |below| stones.lines[below][EMPTY]));
        }
        Restriction::None | Restriction::MustBlock => {}
    }
    for offset in 0..colours {
        stones.for_threat_cells(rules, colour_after(offset), |cell, lacking| {
            planes[cell * count + PLANES_PER_COLOUR * offset + lacking] = 1;
        });
        if has_long_line(rules) {
            for_begun_windows(stones, rules, colour_after(offset), |cell, own| {
                let most = &mut planes[cell * count + shared + SHARED.len() + offset];
                *most = own.max(*most);
            });
        }
    }
}

/// Visits the empty cells of each window that `colour` has begun and can still fill, with its stones there.
fn for_begun_windows(stones: &Stones, rules: &Rules, colour: usize, mut visit: impl FnMut(usize, u8)) {
    let goal = rules.definition.goals[colour];
    for (number, line) in rules.grid.lines.iter().enumerate() {
        let content = stones.line_bits(number, colour);
        for span in bits(line.cells).map(|start| goal.span(start)) {
            if span & content.own != 0 && span & !(content.own | content.empty) == 0 {
                let own = (span & content.own).count_ones() as u8;
                bits(span & content.empty).for_each(|bit| visit(line.cell(bit), own));
            }
        }
    }
}
