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
        let reach = |ray: Ray| {
            ray.take_while(|&cell| cell == from || scene.is_empty(cell))
                .skip(self.least - 1)
                .collect::<Vec<_>>()
        };
        match self.stop {
            Stop::Anywhere => rays(from).flat_map(reach).any(visit),
            Stop::Blocked => rays(from).filter_map(|ray| reach(ray).pop()).any(visit),
            Stop::Turning => {
                // Each stop is kept with the line by which it was reached, since the piece may not go back along it.
                let (mut stops, mut next) = (vec![(from, std::ptr::null())], 0);
                while let Some(&(cell, arrived_by)) = stops.get(next) {
                    for ray in rays(cell).filter(|ray| !std::ptr::eq(ray.line, arrived_by)) {
                        let stop = reach(ray).pop().map(|end| (end, std::ptr::from_ref(ray.line)));
                        stops.extend(stop.filter(|stop| !stops.contains(stop)));
                    }
                    next += 1;
                }
                stops.into_iter().any(|(to, _)| to != from && visit(to))
            }
        }
    }
}
