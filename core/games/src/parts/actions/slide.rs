//! A piece moves along a line over empty cells.

use super::{Action, Reach, moving};
use crate::parts::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Stop {
    Anywhere,
    /// Only where it is blocked.
    Blocked,
    /// Where it is blocked; from there it may set off again along another line.
    Turning,
}

struct Slide {
    directions: Directions,
    stop: Stop,
    least: usize,
}

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Action> {
    let stop = table.choice(
        "stop",
        &[("anywhere", Stop::Anywhere), ("blocked", Stop::Blocked), ("turning", Stop::Turning)],
    )?;
    let least = table.optional_number("least", 1..=LONGEST)?.unwrap_or(1);
    moving(table, builder, Slide { directions: Directions::read(table)?, stop, least })
}

impl Reach for Slide {
    fn any_target(&self, scene: Scene, from: Cell, visit: &mut dyn FnMut(Cell) -> bool) -> bool {
        let board = scene.board();
        let rays = |cell| board.rays(cell).filter(|ray| self.directions.include(board, ray.line));
        let is_free = |&cell: &Cell| cell == from || scene.is_empty(cell);
        let reach = |ray| Ray::take_while(ray, is_free).skip(self.least - 1);
        match self.stop {
            Stop::Anywhere => rays(from).flat_map(reach).any(visit),
            Stop::Blocked => rays(from).filter_map(|ray| reach(ray).last()).any(visit),
            Stop::Turning => {
                // Each stop is kept with the line by which it was reached, since the piece may not go back along it.
                let (mut stops, mut next) = (vec![(from, std::ptr::null())], 0);
                while let Some(&(cell, arrived_by)) = stops.get(next) {
                    for ray in rays(cell).filter(|ray| !std::ptr::eq(ray.line, arrived_by)) {
                        let stop = reach(ray).last().map(|end| (end, std::ptr::from_ref(ray.line)));
                        if let Some(stop @ (to, _)) = stop.filter(|stop| !stops.contains(stop)) {
                            if to != from && visit(to) {
                                return true;
                            }
                            stops.push(stop);
                        }
                    }
                    next += 1;
                }
                false
            }
        }
    }
}
