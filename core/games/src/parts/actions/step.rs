//! A piece moves to the next cell.

use super::{Action, Reach, moving};
use crate::parts::prelude::*;

struct OneStep {
    directions: Directions,
    /// What the cell must hold. A piece there is taken.
    onto: Selector,
}

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Action> {
    let step = OneStep {
        directions: Directions::read(table)?,
        onto: Selector::read(table, "onto", Selector::Empty, builder)?,
    };
    moving(table, builder, step)
}

impl Reach for OneStep {
    fn any_target(&self, scene: Scene, from: Cell, visit: &mut dyn FnMut(Cell) -> bool) -> bool {
        let board = scene.board();
        let is_on_main_line = |to| {
            board.rays(from).any(|mut ray| self.directions.include(board, ray.line) && ray.next() == Some(to))
        };
        let is_target = |&to: &Cell| {
            self.onto.matches(scene, to) && (self.directions != Directions::Main || is_on_main_line(to))
        };
        board.neighbours(from, self.directions).iter().copied().filter(is_target).any(visit)
    }
}
