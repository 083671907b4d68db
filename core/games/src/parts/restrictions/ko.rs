//! A move may not involve a cell that the previous turn's move with this restriction did.

use super::RestrictionPart;
use crate::parts::prelude::*;

struct Ko {
    notes: bool,
    bars: bool,
}

pub(super) fn read(table: &Table, _builder: &mut Builder) -> Result<Box<dyn RestrictionPart>> {
    // One step may set the ko that another must keep to.
    let (notes, bars) =
        table.choice("role", &[("both", (true, true)), ("sets", (true, false)), ("obeys", (false, true))])?;
    Ok(Box::new(Ko { notes, bars }))
}

fn cells(made: Move) -> impl Iterator<Item = Cell> {
    [made.from, made.to].into_iter().filter(|&cell| cell != NOWHERE)
}

impl RestrictionPart for Ko {
    fn allows(&self, scene: Scene, _step: &Step, made: Move) -> bool {
        !self.bars || !cells(made).any(|cell| scene.state.has(cell, Marks::RECALLED))
    }

    fn after(&self, _rules: &Rules, state: &mut State, made: Move) {
        cells(made).filter(|_| self.notes).for_each(|cell| state.mark(cell, Marks::NOTED));
    }
}
