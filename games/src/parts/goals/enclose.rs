//! An enemy piece has no path to the rim through cells that are free of the mover's pieces.

use super::{Found, GoalPart};
use crate::parts::prelude::*;

struct Enclose;

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Box<dyn GoalPart>> {
    builder.board.need_lattice(table)?;
    Ok(Box::new(Enclose))
}

impl GoalPart for Enclose {
    fn find(&self, scene: Scene, changed: &[Cell], found: Found) {
        let (board, is_own) = (scene.board(), |cell| Selector::Own.matches(scene, cell));
        let sides = |cell| board.neighbours(cell, Directions::Orthogonal).iter().copied();
        // Most cells see the rim along a line, which spares the flood.
        let sees_rim = |cell| {
            board.is_on_rim(cell)
                || board.rays(cell).any(|mut ray| ray.line.is_orthogonal && !ray.any(is_own))
        };
        for start in changed
            .iter()
            .filter(|&&cell| is_own(cell))
            .flat_map(|&cell| sides(cell))
            .filter(|&cell| !is_own(cell) && !sees_rim(cell))
        {
            let region = board.flood(&[start], Directions::Orthogonal, |cell| !is_own(cell));
            if !region.iter().any(|&cell| board.is_on_rim(cell))
                && region.iter().any(|&cell| Selector::Enemy.matches(scene, cell))
            {
                found(scene.mover(), &region);
            }
        }
    }
}
