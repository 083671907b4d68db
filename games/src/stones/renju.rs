//! Black's forbidden points, by the Renju International Federation's rules.

use super::goal::{Goal, LineBits};
use super::{Restriction, Rules, Stones};
use crate::MAX_SIDE;
use crate::grid::{AXES, Slot, bits};

const BLACK: usize = 0;
const FIVE: Goal = Goal::exactly(5);

/// Black stones that are imagined on the board while a point is judged, newest first.
struct Imagined<'a> {
    cell: usize,
    earlier: Option<&'a Imagined<'a>>,
}

/// The first cells of the runs of four that two or one more stones would make a *straight four*: four
/// in a row that either end completes to exactly five.
#[inline]
fn straight_fours(line: LineBits) -> [u64; 3] {
    let open = (line.empty << 1) & (line.empty >> 4) & !(line.own << 2) & !(line.own >> 5);
    Goal::at_least(4).windows(line).map(|runs: u64| runs & open)
}

/// How many distinct sets of four stones the windows hold. The two windows of a straight four hold one.
#[inline]
pub(super) fn count_fours(goal: Goal, windows: u64, own: u64) -> u32 {
    let same_stones = windows & (windows >> 1) & !own & !(own >> goal.length);
    windows.count_ones() - same_stones.count_ones()
}

impl Stones {
    /// Whether the rules forbid `colour` the empty `cell`.
    #[inline]
    pub(crate) fn is_forbidden(&self, rules: &Rules, cell: usize, colour: usize) -> bool {
        is_restricted(rules, colour) && self.judge(rules, &Imagined { cell, earlier: None }, true)
    }

    /// Whether `cell` is forbidden, or could become so through enemy stones that turn false threes real.
    #[inline]
    pub(super) fn may_be_forbidden(&self, rules: &Rules, cell: usize, colour: usize) -> bool {
        is_restricted(rules, colour) && self.judge(rules, &Imagined { cell, earlier: None }, false)
    }

    /// Black's forbidden points, as a bitboard for each row.
    pub(super) fn forbidden_by_row(&self, rules: &Rules) -> [u64; MAX_SIDE] {
        let [mut seen, mut judged, mut forbidden] = [[0; MAX_SIDE]; 3];
        for (index, line) in rules.grid.lines.iter().enumerate() {
            let content = self.line_bits(index, BLACK);
            if content.own & content.own.wrapping_sub(1) == 0 {
                continue;
            }
            // A foul needs threes or fours on two lines, or else four stones already on one.
            let [_, near_five, near_four] = Goal::at_least(5).windows(content);
            let threes = Goal::at_least(4).cells_of(straight_fours(content)[2]);
            let suffices = content.own.count_ones() >= 4;
            for bit in bits((threes | FIVE.cells_of(near_five | near_four)) & content.empty) {
                let cell = line.cell(bit);
                let slot = rules.grid.slots[cell][0];
                let (row, mask) = (slot.line(), slot.mask());
                if (suffices || seen[row] & mask != 0) && judged[row] & mask == 0 {
                    judged[row] |= mask;
                    forbidden[row] |= if self.is_forbidden(rules, cell, BLACK) { mask } else { 0 };
                }
                seen[row] |= mask;
            }
        }
        forbidden
    }

    fn imagined_lines(&self, rules: &Rules, stones: &Imagined) -> [(Slot, LineBits); AXES] {
        std::array::from_fn(|axis| {
            let slot = rules.grid.slots[stones.cell][axis];
            let added = std::iter::successors(Some(stones), |stone| stone.earlier)
                .map(|stone| rules.grid.slots[stone.cell][axis])
                .filter(|other| other.line() == slot.line())
                .fold(0, |added, other| added | other.mask());
            (slot, self.line_bits(slot.line(), BLACK).with_own(added))
        })
    }

    /// Whether the newest imagined stone is a foul. Without `verify`, every three counts as real.
    fn judge(&self, rules: &Rules, stones: &Imagined, verify: bool) -> bool {
        let lines = self.imagined_lines(rules, stones);
        if makes_five(&lines) {
            return false;
        }
        let mut fours = 0;
        let mut extensions = [0; AXES];
        for (&(slot, line), extensions) in lines.iter().zip(&mut extensions) {
            let (six, four) = (Goal::at_least(6), Goal::at_least(4));
            let [overlines] = six.windows(line);
            let [_, near_five] = FIVE.windows(line);
            fours += count_fours(FIVE, near_five & FIVE.covering(slot.bit()), line.own);
            if overlines & six.covering(slot.bit()) != 0 || fours >= 2 {
                return true;
            }
            *extensions = four.cells_of(straight_fours(line)[1] & four.covering(slot.bit())) & line.empty;
        }
        if extensions.iter().filter(|&&cells| cells != 0).count() < 2 {
            return false;
        }
        let is_real = |axis: &usize| {
            bits(extensions[*axis]).any(|bit| {
                let cell = rules.grid.lines[lines[*axis].0.line()].cell(bit);
                let extended = Imagined { cell, earlier: Some(stones) };
                !makes_five(&self.imagined_lines(rules, &extended)) && !self.judge(rules, &extended, true)
            })
        };
        !verify || (0..AXES).filter(is_real).nth(1).is_some()
    }
}

#[inline]
fn is_restricted(rules: &Rules, colour: usize) -> bool {
    rules.definition.restriction == Restriction::Renju && colour == BLACK
}

fn makes_five(lines: &[(Slot, LineBits); AXES]) -> bool {
    lines.iter().any(|&(slot, line)| FIVE.windows::<1>(line)[0] & FIVE.covering(slot.bit()) != 0)
}
