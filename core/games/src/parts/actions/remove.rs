//! A piece leaves the board: one that an earlier effect of the turn has marked, or any of a class.

use super::{Action, ActionPart};
use crate::parts::prelude::*;

struct Remove {
    /// `None` for marked pieces.
    piece: Option<Selector>,
    /// Whether choosing one marked piece removes them all.
    all: bool,
    to_hand: bool,
}

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Action> {
    let piece =
        table.get("piece").map(|_| Selector::read(table, "piece", Selector::Enemy, builder)).transpose()?;
    let to_hand = table.flag("to_hand")?;
    builder.can_cycle |= to_hand || builder.hands.is_empty();
    builder.has_captures |= !to_hand;
    Ok((Box::new(Remove { piece, all: table.flag("all")?, to_hand }), builder.cell_clicks(table)?))
}

impl ActionPart for Remove {
    fn can_start(&self, scene: Scene, Click { cell, .. }: Click) -> bool {
        !scene.is_empty(cell)
            && self.piece.map_or(scene.state.has(cell, Marks::TARGET), |piece| piece.matches(scene, cell))
    }

    fn may_start(&self, scene: Scene) -> bool {
        self.piece.is_some() || scene.state.has_anywhere(Marks::TARGET)
    }

    fn apply(&self, rules: &Rules, state: &mut State, step: Move) {
        for &cell in &rules.board().cells {
            if cell == step.to || self.all && state.has(cell, Marks::TARGET) {
                if self.to_hand {
                    rules.return_to_hand(state, state.piece(cell));
                } else {
                    state.count_captures(rules, state.mover(), 1);
                }
                state.set(cell, Piece::EMPTY);
            }
        }
    }

    fn arrives(&self) -> bool {
        false
    }
}
