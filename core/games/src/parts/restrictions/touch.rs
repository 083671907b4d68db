//! The cell must have some neighbours of a class. A piece that moves does not count itself.

use super::RestrictionPart;
use crate::parts::prelude::*;

struct Touch {
    what: Selector,
    count: usize,
    directions: Directions,
}

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Box<dyn RestrictionPart>> {
    let (what, count) = (
        Selector::read(table, "what", Selector::Any, builder)?,
        table.optional_number("count", 1..=26)?.unwrap_or(1),
    );
    Ok(Box::new(Touch { what, count, directions: Directions::read(table)? }))
}

impl RestrictionPart for Touch {
    fn allows(&self, scene: Scene, _step: &Step, made: Move) -> bool {
        let counts = |&&cell: &&Cell| {
            if cell == made.from { self.what == Selector::Empty } else { self.what.matches(scene, cell) }
        };
        scene.board().neighbours(made.to, self.directions).iter().filter(counts).nth(self.count - 1).is_some()
    }
}
