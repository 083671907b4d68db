//! The cell must keep away from pieces of a class. A piece that moves does not count itself.

use arrayvec::ArrayVec;

use super::*;
use crate::cell_set::CellSet;

const PLACES: usize = crate::MAX_SIDE * crate::MAX_SIDE;

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Measure {
    Steps,
    /// Only cells in line count.
    Lines,
    /// Joined through the mover's pieces, at any distance.
    Group,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Apart {
    from: Named<Selector>,
    by: Measure,
    /// The greatest distance that is too near.
    within: Count<LONGEST>,
    directions: Directions,
}

impl RestrictionPart for Apart {
    fn prepare(&mut self, builder: &mut Builder) -> Result<()> {
        if self.within.get() > 1 && self.by == Measure::Steps {
            builder.board.need_lattice()?;
        }
        self.from.resolve(Selector::Own, builder)
    }

    fn allows(&self, view: StateView, _step: &Step, made: Move) -> bool {
        let board = view.board();
        let offends = |cell: Cell| cell != made.from && cell != made.to && self.from.matches(view, cell);
        let (neighbours, is_own) = (board.neighbours(made.to, self.directions), |cell| {
            cell != made.from && Selector::Own.matches(view, cell)
        });
        !match (self.by, &board.lattice) {
            (Measure::Steps, Some(lattice)) if self.within.get() > 1 => board.cells.iter().any(|&cell| {
                offends(cell)
                    && lattice.distance(lattice.point(cell), lattice.point(made.to)) <= self.within.get()
            }),
            (Measure::Steps, _) => neighbours.iter().any(|&cell| offends(cell)),
            (Measure::Lines, _) => board
                .rays(made.to)
                .filter(|ray| self.directions.include(board, ray.line))
                .any(|ray| ray.take(self.within.get()).any(offends)),
            (Measure::Group, _) if !neighbours.iter().any(|&cell| is_own(cell)) => false,
            (Measure::Group, _) if *self.from == Selector::ThisTurn && view.state.core.way.is_none() => false,
            (Measure::Group, _) => {
                // Unlike a flood, this ends at the first offender: a group can fill half the board.
                let (mut seen, mut open) = (CellSet::from_iter([made.to]), ArrayVec::<_, PLACES>::new());
                open.push(made.to);
                while let Some(cell) = open.pop() {
                    for &next in board.neighbours(cell, self.directions) {
                        if is_own(next) && !seen.contains(next) {
                            if offends(next) {
                                return false;
                            }
                            seen.insert(next);
                            open.push(next);
                        }
                    }
                }
                false
            }
        }
    }

    fn is_blind(&self) -> bool {
        *self.from == Selector::ThisTurn && self.by != Measure::Group
    }

    fn describe(&self, words: Words) -> String {
        let (class, steps) = (words.class(*self.from), counted(self.within.get(), "step"));
        let directions = words.directions(self.directions);
        match self.by {
            Measure::Steps if self.within.get() == 1 => {
                let exception = only_if(self.directions == Directions::Orthogonal, ", except diagonally");
                format!("the cell may not touch {class}{exception}")
            }
            Measure::Steps => format!("the cell may not be within {steps} of {class}"),
            Measure::Lines => {
                format!("the cell may not be within {steps} of {class} along a line{directions}")
            }
            Measure::Group => {
                format!("the cell may not be joined to {class} by a chain{directions} of own pieces")
            }
        }
    }
}
