//! A piece on the rim runs any distance along it, round corners, over empty cells.

use super::{Action, Reach, moving};
use crate::parts::prelude::*;

struct RimRun;

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Action> {
    builder.board.need_lattice(table)?;
    moving(table, builder, RimRun)
}

impl Reach for RimRun {
    fn any_target(&self, scene: Scene, from: Cell, visit: &mut dyn FnMut(Cell) -> bool) -> bool {
        let board = scene.board();
        let is_open = |cell| board.is_on_rim(cell) && scene.is_empty(cell);
        board.is_on_rim(from)
            && board.flood(&[from], Directions::Orthogonal, is_open).into_iter().skip(1).any(visit)
    }
}
