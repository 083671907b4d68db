//! Under gravity: wins in which each drop leaves the other side one safe drop at most.

use arrayvec::ArrayVec;

use super::threats::{Threat, Threats, distinct_holes};
use super::{Rules, Stones};
use crate::Action;
use crate::grid::MAX_SIDE;

type Drops = ArrayVec<u16, MAX_SIDE>;

impl Stones {
    /// Looks for a win by the mover that begins with one of the `safe` drops, after which the other cannot win at once.
    /// Nor may the mover have a win at once.
    pub(super) fn find_win_by_drops(
        &mut self,
        rules: &Rules,
        safe: &[Action],
        mut nodes: u32,
    ) -> Option<(Action, u16)> {
        let (crowded, colour) = (self.turn.crowded, self.mover());
        let win =
            self.attack_by_drops(rules, colour, safe.iter().map(|action| action.0).collect(), &mut nodes);
        self.turn.crowded = crowded;
        win.map(|(cell, length)| (Action(cell), length))
    }

    /// All first drops are tried before any line is followed, so a win in two turns is found within a node a column.
    fn attack_by_drops(
        &mut self,
        rules: &Rules,
        colour: usize,
        drops: Drops,
        nodes: &mut u32,
    ) -> Option<(u16, u16)> {
        let mut forcing = ArrayVec::<[u16; 2], MAX_SIDE>::new();
        for cell in drops {
            *nodes = nodes.checked_sub(1)?;
            self.put(rules, cell.into(), colour);
            let replies = self.safe_drops(rules, 1 - colour, nodes);
            self.toggle(rules, cell.into(), colour);
            match replies.as_deref() {
                Some([]) => return Some((cell, 3)),
                Some(&[reply]) => forcing.push([cell, reply]),
                _ => {}
            }
        }
        forcing.into_iter().find_map(|[cell, reply]| {
            self.put(rules, cell.into(), colour);
            self.put(rules, reply.into(), 1 - colour);
            let drops = self.safe_drops(rules, colour, nodes).unwrap_or_else(|| self.drops(rules).collect());
            let win = self.attack_by_drops(rules, colour, drops, nodes);
            self.toggle(rules, reply.into(), 1 - colour);
            self.toggle(rules, cell.into(), colour);
            win.map(|(_, length)| (cell, length + 2))
        })
    }

    /// The empty cells that rest on a stone or on the floor, in increasing order.
    #[inline]
    pub(super) fn drops(&self, rules: &Rules) -> impl Iterator<Item = u16> {
        let mut supported = !0;
        rules.grid.lines.iter().zip(&self.lines).take(rules.grid.height).flat_map(move |(line, boards)| {
            let free = boards[super::EMPTY] & std::mem::replace(&mut supported, !boards[super::EMPTY]);
            crate::grid::bits(free).map(|bit| line.cell(bit) as u16)
        })
    }

    /// The drops of `colour` after which the other cannot win at once. `None` if it has no threat, or the board is full.
    fn safe_drops(&self, rules: &Rules, colour: usize, nodes: &mut u32) -> Option<Drops> {
        let mut fours = Threats::new();
        self.find_fours(rules, 1 - colour, &mut fours);
        if fours.is_full() {
            // Some of these drops may not be safe, so none may be followed.
            *nodes = 0;
        }
        (!fours.is_empty() && self.drops(rules).next().is_some()).then(|| self.drops_that_stop(rules, &fours))
    }

    /// The drops after which the opponent cannot complete one of `fours`.
    pub(super) fn drops_that_stop(&self, rules: &Rules, fours: &[Threat]) -> Drops {
        let mut drops: Drops = self.drops(rules).collect();
        for hole in distinct_holes(fours) {
            let is_open = self.is_supported(rules, hole);
            drops.retain(|&mut cell| {
                if is_open { cell == hole } else { usize::from(cell) + rules.grid.width != usize::from(hole) }
            });
        }
        drops
    }
}
