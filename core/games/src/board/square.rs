//! Rectangles of squares, whole or masked.

use anyhow::Result;
use itertools::Itertools;

use super::lattice::{Point, build, read_mask};
use super::{Board, Shape};
use crate::MAX_SIDE;
use crate::file::Table;

pub(super) fn read(table: &Table) -> Result<Board> {
    let sides = || 1..=MAX_SIDE as i64;
    let mask = match (read_mask(table)?, table.optional_number("size", sides())?) {
        (Some(mask), _) => mask,
        (None, Some(size)) => vec![vec![true; size]; size],
        (None, None) => vec![vec![true; table.number("columns", sides())?]; table.number("rows", sides())?],
    };
    let size = (mask[0].len(), mask.len());
    let places = (0..size.0).cartesian_product(0..size.1).filter(|&(x, y)| mask[y][x]);
    let cells: Vec<_> = places.map(|(x, y)| (Point::flat(x as i16, y as i16), (x, y))).collect();
    build(table, Shape::Square, 2, &cells, size, &[])
}
