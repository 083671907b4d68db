//! The opponent is left with few pieces, on the board and in hand together.

use super::{Found, GoalPart};
use crate::parts::prelude::*;

struct Reduce(usize);

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Box<dyn GoalPart>> {
    builder.need_two_colours(table)?;
    Ok(Box::new(Reduce(table.number("to", 0..=255)?)))
}

impl GoalPart for Reduce {
    fn find(&self, scene: Scene, _changed: &[Cell], found: Found) {
        for colour in 0..2 {
            let in_hand: usize = scene.state.core.hands[colour].iter().map(|&count| usize::from(count)).sum();
            let mut on_board =
                scene.state.squares.iter().filter(|square| square.piece.owner() == Some(colour));
            if in_hand <= self.0 && on_board.nth(self.0 - in_hand).is_none() {
                found(1 - colour, &[]);
            }
        }
    }
}
