//! The mover gives up a stone from the hand.

use super::{Action, ActionPart, take_from_hand};
use crate::parts::prelude::*;

struct Discard {
    hand: usize,
    /// If set, only so many that this turn has placed and discarded this number of stones together.
    up_to: Option<usize>,
}

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Action> {
    let hand = builder
        .hand_of(PieceRule::Own(0))
        .ok_or_else(|| table.error("`discard` needs `own` in a section [hand]"))?;
    Ok((
        Box::new(Discard { hand, up_to: table.optional_number("up_to", 1..=255)? }),
        vec![builder.button("discard")],
    ))
}

impl ActionPart for Discard {
    fn can_start(&self, scene: Scene, _click: Click) -> bool {
        let placed =
            || scene.board().cells.iter().filter(|&&cell| Selector::ThisTurn.matches(scene, cell)).count();
        // The count is of this step's moves once a discard has been made, and until then of the placements.
        let discarded =
            if scene.state.core.last.first.is_button() { usize::from(scene.state.core.count) } else { 0 };
        scene.has_in_hand(Some(self.hand)) && self.up_to.is_none_or(|most| placed() + discarded < most)
    }

    fn apply(&self, _rules: &Rules, state: &mut State, step: Move) {
        take_from_hand(state, Some(self.hand));
        state.core.last = step;
    }

    fn arrives(&self) -> bool {
        false
    }
}
