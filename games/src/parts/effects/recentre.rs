//! After each turn the pieces move together to the middle of the board, which so stands for one without edges.

use itertools::{Itertools, MinMaxResult};

use super::EffectPart;
use crate::parts::prelude::*;

struct Recentre;

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Box<dyn EffectPart>> {
    builder.board.need_rectangle(table)?;
    Ok(Box::new(Recentre))
}

impl EffectPart for Recentre {
    fn between_turns(&self, rules: &Rules, state: &mut State) {
        let (width, height) = (rules.board().width as isize, rules.board().height as isize);
        let taken = || {
            rules
                .board()
                .cells
                .iter()
                .filter(|&&cell| !state.piece(cell).is_empty())
                .map(|&cell| cell as isize)
        };
        let shift = |extent: MinMaxResult<isize>, side: isize| {
            extent.into_option().map_or(0, |(low, high)| side / 2 - (low + high + 1) / 2)
        };
        let right = shift(taken().map(|cell| cell % width).minmax(), width);
        let down = shift(taken().map(|cell| cell / width).minmax(), height);
        let before = state.squares.clone();
        for (square, place) in state.squares.iter_mut().zip(0..) {
            let (x, y) = (place % width - right, place / width - down);
            let is_inside = (0..width).contains(&x) && (0..height).contains(&y);
            *square = if is_inside { before[(y * width + x) as usize] } else { Default::default() };
        }
    }

    /// Rounding favours one corner, so only the maps that fix it remain.
    fn keeps(&self, _board: &Board, map: &[Cell]) -> bool {
        map[0] == 0
    }
}
