//! Boards of three to six dimensions, laid out as layers side by side.

use anyhow::Result;
use itertools::Itertools;

use super::lattice::{MOST_DIMENSIONS, Point, build, read_mask};
use super::{Board, Shape};
use crate::MAX_SIDE;
use crate::file::Table;

pub(super) fn read(table: &Table) -> Result<Board> {
    let size = table.number("size", 2..=MAX_SIDE as i64)?;
    let dimensions = table.optional_number("dimensions", 3..=MOST_DIMENSIONS as i64)?.unwrap_or(3);
    // A mask gives the shape of every layer.
    let mask = read_mask(table)?.unwrap_or_else(|| vec![vec![true; size]; size]);
    let (columns, rows, layers) = (mask[0].len(), mask.len(), size.pow(dimensions as u32 - 2));
    table.demand(layers <= MAX_SIDE * MAX_SIDE, "the board has far more cells than the limit of 34x34")?;
    let across = size.pow((dimensions as u32 - 1) / 2).min(MAX_SIDE / columns);
    let cell = |(layer, (x, y)): (usize, (usize, usize))| {
        let mut point = Point::flat(x as i16, y as i16);
        (2..dimensions).for_each(|dimension| {
            point.0[dimension] = (layer / size.pow(dimension as u32 - 2) % size) as i16
        });
        (point, (layer % across * columns + x, layer / across * rows + y))
    };
    let places = (0..columns).cartesian_product(0..rows).filter(|&(x, y)| mask[y][x]);
    let cells: Vec<_> = (0..layers).cartesian_product(places).map(cell).collect();
    build(
        table,
        Shape::Cube(columns, rows),
        dimensions,
        &cells,
        (across * columns, layers.div_ceil(across) * rows),
        &[],
    )
}
