//! Ends an auction: the mover plays the first colour from now on, the other seat moves next, and stage 2 begins.

use super::{Action, ActionPart};
use crate::parts::prelude::*;

struct TakeBlack;

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Action> {
    builder.need_two_colours(table)?;
    builder.exchanges_seats = true;
    Ok((Box::new(TakeBlack), vec![builder.button("take")]))
}

impl ActionPart for TakeBlack {
    fn can_start(&self, scene: Scene, _click: Click) -> bool {
        scene.state.core.stage == 0
    }

    fn apply(&self, _rules: &Rules, state: &mut State, _step: Move) {
        (state.core.swapped, state.core.mover, state.core.stage) = (state.core.mover == 1, 0, 1);
    }

    fn arrives(&self) -> bool {
        false
    }
}
