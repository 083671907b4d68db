//! The cell must be in the row or column of the previous turn's, whatever lies between.

use super::RestrictionPart;
use crate::board::Shape;
use crate::parts::prelude::*;

struct InLine;

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Box<dyn RestrictionPart>> {
    table.demand(builder.board.shape == Shape::Square, "`in-line` needs a board of squares")?;
    Ok(Box::new(InLine))
}

impl RestrictionPart for InLine {
    fn allows(&self, scene: Scene, _step: &Step, made: Move) -> bool {
        scene.state.has(made.to, Marks::RECALLED)
    }

    fn after(&self, rules: &Rules, state: &mut State, made: Move) {
        let width = rules.board().width as Cell;
        let is_in_line = |&&cell: &&Cell| cell / width == made.to / width || cell % width == made.to % width;
        rules.board().cells.iter().filter(is_in_line).for_each(|&cell| state.mark(cell, Marks::NOTED));
    }
}
