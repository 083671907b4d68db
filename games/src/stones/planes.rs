//! The input planes of the residual network.

use super::{Restriction, Rules, Stones};
use crate::grid::bits;

/// Stones, winning cells, and cells one stone short of that.
const PLANES_PER_COLOUR: usize = 3;

impl Rules {
    /// After the colours' planes, from the mover onward: the board, the cells that a restriction bars,
    /// whether the mover has a further stone this turn, and whether the mover is a first colour that
    /// plays by rules of its own or counts on the parity of rows.
    pub fn plane_count(&self) -> usize {
        PLANES_PER_COLOUR * self.definition.colours + 4
    }

    /// Whether a position plays differently when the colours are exchanged.
    pub(super) fn colour_matters(&self) -> bool {
        matches!(self.definition.restriction, Restriction::Renju | Restriction::Gravity)
    }
}

impl Stones {
    /// Writes zeros and ones, indexed by cell and then by plane.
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
        }
    }
}
