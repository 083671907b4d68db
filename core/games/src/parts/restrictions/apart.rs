//! The cell must keep away from pieces of a class. A piece that moves does not count itself.

use super::RestrictionPart;
use crate::parts::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Measure {
    Steps,
    /// Only cells in line count.
    Lines,
    /// Joined through the mover's pieces, at any distance.
    Group,
}

struct Apart {
    from: Selector,
    measure: Measure,
    /// The greatest distance that is too near.
    within: usize,
    directions: Directions,
}

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Box<dyn RestrictionPart>> {
    let from = Selector::read(table, "from", Selector::Own, builder)?;
    let measure = table
        .choice("by", &[("steps", Measure::Steps), ("lines", Measure::Lines), ("group", Measure::Group)])?;
    let within = table.optional_number("within", 1..=LONGEST)?.unwrap_or(1);
    if within > 1 && measure == Measure::Steps {
        builder.board.need_lattice(table)?;
    }
    Ok(Box::new(Apart { from, measure, within, directions: Directions::read(table)? }))
}

impl RestrictionPart for Apart {
    fn allows(&self, scene: Scene, _step: &Step, made: Move) -> bool {
        let board = scene.board();
        let offends = |cell: Cell| cell != made.from && cell != made.to && self.from.matches(scene, cell);
        let (neighbours, is_own) = (board.neighbours(made.to, self.directions), |cell| {
            cell != made.from && Selector::Own.matches(scene, cell)
        });
        !match (self.measure, &board.lattice) {
            (Measure::Steps, Some(lattice)) if self.within > 1 => board.cells.iter().any(|&cell| {
                offends(cell) && lattice.distance(lattice.point(cell), lattice.point(made.to)) <= self.within
            }),
            (Measure::Steps, _) => neighbours.iter().any(|&cell| offends(cell)),
            (Measure::Lines, _) => board
                .rays(made.to)
                .filter(|ray| self.directions.include(board, ray.line))
                .any(|ray| ray.take(self.within).any(offends)),
            (Measure::Group, _) if !neighbours.iter().any(|&cell| is_own(cell)) => false,
            (Measure::Group, _) => {
                // The flood dries up at the first offender, since a group can fill half the board.
                let mut is_joined = false;
                board.flood(&[made.to], self.directions, |cell| {
                    is_joined = is_joined || is_own(cell) && offends(cell);
                    !is_joined && is_own(cell)
                });
                is_joined
            }
        }
    }
}
