//! The mover does nothing. A player who has no move at all is dealt with by the variant's ending.

use super::{Action, ActionPart};
use crate::parts::prelude::*;

struct Pass;

pub(super) fn read(_table: &Table, builder: &mut Builder) -> Result<Action> {
    builder.can_cycle = true;
    Ok((Box::new(Pass), vec![Builder::PASS]))
}

impl ActionPart for Pass {
    fn can_start(&self, _scene: Scene, _click: Click) -> bool {
        true
    }

    fn apply(&self, _rules: &Rules, _state: &mut State, _step: Move) {}

    fn arrives(&self) -> bool {
        false
    }
}
