//! Rectangles of squares, whole or masked.

use anyhow::Result;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::lattice::{Point, build, read_mask};
use super::{Board, Coordinates, Shape, Side};
use crate::file::values::{Text, fault};

#[derive(Deserialize, Serialize)]
pub struct Square {
    size: Option<Side>,
    columns: Option<Side>,
    rows: Option<Side>,
    mask: Vec<Text>,
    axes: Vec<Coordinates>,
}

impl Square {
    pub(super) fn build(&mut self) -> Result<Board> {
        let mask = match (read_mask(&self.mask)?, self.size, self.columns, self.rows) {
            (Some(mask), _, None, None) => mask,
            (None, Some(columns @ rows), None, None) | (None, None, Some(columns), Some(rows)) => {
                // One form for both ways of writing it.
                (self.size, self.columns, self.rows) = (None, Some(columns), Some(rows));
                vec![vec![true; columns.get()]; rows.get()]
            }
            _ => return Err(fault("a [board] of squares has `size`, or `columns` and `rows`, or `mask`")),
        };
        let size = (mask[0].len(), mask.len());
        let places = (0..size.0).cartesian_product(0..size.1).filter(|&(x, y)| mask[y][x]);
        let cells: Vec<_> = places.map(|(x, y)| (Point::flat(x as i16, y as i16), (x, y))).collect();
        build(&self.axes, Shape::Square, 2, &cells, size, &[])
    }
}
