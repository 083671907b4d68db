//! A piece that has been on the board since before this turn becomes another.

use super::{Action, ActionPart, take_from_hand};
use crate::parts::prelude::*;

struct Convert {
    from: Selector,
    to: PieceRule,
    hand: Option<usize>,
}

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Action> {
    let (from, to) =
        (Selector::read(table, "from", Selector::Enemy, builder)?, builder.piece_or_own(table, "to")?);
    let hand = builder.hand_of(to);
    builder.can_cycle |= hand.is_none();
    Ok((Box::new(Convert { from, to, hand }), builder.cell_clicks(table)?))
}

impl ActionPart for Convert {
    fn can_start(&self, scene: Scene, click: Click) -> bool {
        self.from.matches(scene, click.cell)
            && !scene.state.has(click.cell, Marks::THIS_TURN)
            && scene.has_in_hand(self.hand)
    }

    fn apply(&self, rules: &Rules, state: &mut State, step: Move) {
        take_from_hand(state, self.hand);
        state.set(step.to, self.to.piece(rules, state.mover()));
    }

    fn arriving(&self, scene: Scene, _step: Move) -> Piece {
        self.to.piece(scene.rules, scene.mover())
    }
}
