//! A piece jumps by a fixed offset, in any orientation, to an empty cell.

use itertools::Itertools;

use super::{Action, Reach, moving};
use crate::parts::prelude::*;

/// The cells in reach, by place.
struct Leap(Vec<Vec<Cell>>);

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Action> {
    let (lattice, offset) =
        (builder.board.need_lattice(table)?, Point::read(table.need("offset")?, "offset")?);
    let offsets: Vec<Point> = lattice.turns.iter().map(|turn| turn.of(offset)).unique().collect();
    let in_reach = |cell| offsets.iter().filter_map(|&offset| lattice.shifted(cell, offset)).collect();
    let leap = Leap((0..builder.board.places() as Cell).map(in_reach).collect());
    moving(table, builder, leap)
}

impl Reach for Leap {
    fn any_target(&self, scene: Scene, from: Cell, visit: &mut dyn FnMut(Cell) -> bool) -> bool {
        self.0[usize::from(from)].iter().any(|&to| scene.is_empty(to) && visit(to))
    }
}
