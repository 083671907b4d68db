//! Boards of hexagons, in axial coordinates: each row lies half a cell to the right of the one above.

use anyhow::Result;
use itertools::Itertools;

use super::lattice::{Point, build};
use super::{Board, Shape};
use crate::MAX_SIDE;
use crate::file::Table;

pub(super) fn read(table: &Table) -> Result<Board> {
    let sides = || 1..=MAX_SIDE as i64;
    let places: Vec<(usize, usize)> = match table.optional_number("size", 2..=MAX_SIDE as i64 / 2)? {
        Some(side) => {
            let top = table.optional_number("top", sides())?.unwrap_or(side);
            let in_hexagon = |&(x, y): &(usize, usize)| (side - 1..2 * side + top - 2).contains(&(x + y));
            (0..top + side - 1).cartesian_product(0..2 * side - 1).filter(in_hexagon).collect()
        }
        // A rectangle in which every second row is set in by half a cell.
        None => {
            let (columns, rows) = (table.number("columns", sides())?, table.number("rows", sides())?);
            (0..columns).cartesian_product(0..rows).map(|(x, y)| (x + (rows - 1) / 2 - y / 2, y)).collect()
        }
    };
    let size = places.iter().fold((0, 0), |(width, height), &(x, y)| (width.max(x + 1), height.max(y + 1)));
    let cells: Vec<_> = places.into_iter().map(|(x, y)| (Point::flat(x as i16, y as i16), (x, y))).collect();
    let diagonals = [Point::flat(1, 1), Point::flat(2, -1), Point::flat(1, -2)];
    build(table, Shape::Hexagon, 2, &cells, size, if table.flag("diagonals")? { &diagonals } else { &[] })
}
