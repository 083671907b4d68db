//! The input planes of the residual network.

use super::{Restriction, Rules, Stones};
use crate::grid::bits;

/// Stones, winning cells, and cells one stone short of that.
const PLANES_PER_COLOUR: usize = 3;
/// A line this long is built for many turns before it makes a threat, so its progress has a plane too.
const LEAST_LONG_LINE: u32 = 7;

impl Rules {
    /// After the colours' planes, from the mover onward: the board, the cells that a restriction bars,
    /// whether the mover has a further stone this turn, and whether the mover is a first colour that
    /// plays by rules of its own or counts on the parity of rows. Last, for a long line, each colour's progress.
    pub fn plane_count(&self) -> usize {
        (PLANES_PER_COLOUR + usize::from(self.has_long_line())) * self.definition.colours + 4
    }

    fn has_long_line(&self) -> bool {
        self.definition.goals.iter().any(|goal| goal.length >= LEAST_LONG_LINE)
    }

    /// Whether a position plays differently when the colours are exchanged.
    pub(super) fn colour_matters(&self) -> bool {
        matches!(self.definition.restriction, Restriction::Renju | Restriction::Gravity)
    }
}

impl Stones {
    /// Writes small numbers, indexed by cell and then by plane.
    pub fn write_planes(&self, rules: &Rules, planes: &mut [u8]) {
        let (count, colours) = (rules.plane_count(), rules.definition.colours);
        let shared = PLANES_PER_COLOUR * colours;
        planes[..count].fill(0);
        planes[shared] = 1;
        planes[shared + 2] = u8::from(self.turn.stones_left > 1);
        planes[shared + 3] = u8::from(rules.colour_matters() && self.mover() == 0);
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
        let colour_after = |offset: usize| (self.mover() + offset) % colours;
        for offset in 0..colours {
            mark_rows(PLANES_PER_COLOUR * offset, &|row| self.lines[row][colour_after(offset)]);
        }
        match rules.definition.restriction {
            Restriction::Renju => {
                let forbidden = self.forbidden_by_row(rules);
                mark_rows(shared + 1, &|row| forbidden[row]);
            }
            Restriction::Gravity => {
                mark_rows(shared + 1, &|row| {
                    row.checked_sub(1).map_or(0, |below| self.lines[below][super::EMPTY])
                });
            }
            Restriction::None | Restriction::MustBlock => {}
        }
        for offset in 0..colours {
            self.for_threat_cells(rules, colour_after(offset), |cell, lacking| {
                planes[cell * count + PLANES_PER_COLOUR * offset + lacking] = 1;
            });
            if rules.has_long_line() {
                self.for_begun_windows(rules, colour_after(offset), |cell, stones| {
                    let most = &mut planes[cell * count + shared + 4 + offset];
                    *most = stones.max(*most);
                });
            }
        }
    }

    /// Visits the empty cells of each window that `colour` has begun and can still fill, with its stones there.
    fn for_begun_windows(&self, rules: &Rules, colour: usize, mut visit: impl FnMut(usize, u8)) {
        let goal = rules.definition.goals[colour];
        for (number, line) in rules.grid.lines.iter().enumerate() {
            let content = self.line_bits(number, colour);
            for span in bits(line.cells).map(|start| goal.span(start)) {
                if span & content.own != 0 && span & !(content.own | content.empty) == 0 {
                    let stones = (span & content.own).count_ones() as u8;
                    bits(span & content.empty).for_each(|bit| visit(line.cell(bit), stones));
                }
            }
        }
    }
}
