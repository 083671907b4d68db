//! A number of captured pieces.

use super::{Found, GoalPart};
use crate::parts::prelude::*;

/// By colour.
struct Captures(Vec<u8>);

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Box<dyn GoalPart>> {
    table.demand(
        builder.has_captures,
        "nothing is ever captured; add an [[effect]] with kind = \"capture\"",
    )?;
    builder.counts_captures = true;
    Ok(Box::new(Captures(
        builder.for_each_colour(table.need("count")?, |node| Ok(node.number("count", 1..=200)? as u8))?,
    )))
}

impl GoalPart for Captures {
    fn find(&self, scene: Scene, _changed: &[Cell], found: Found) {
        (0..self.0.len())
            .filter(|&colour| scene.state.core.captures[colour] >= self.0[colour])
            .for_each(|colour| found(colour, &[]));
    }
}
