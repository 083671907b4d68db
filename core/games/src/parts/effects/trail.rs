//! A piece that moves leaves a stone of the mover's behind.

use super::EffectPart;
use crate::parts::prelude::*;

struct Trail;

pub(super) fn read(_table: &Table, builder: &mut Builder) -> Result<Box<dyn EffectPart>> {
    builder.uses(PieceRule::Own(0));
    Ok(Box::new(Trail))
}

impl EffectPart for Trail {
    fn apply(&self, _rules: &Rules, state: &mut State, made: Move) {
        if made.from != NOWHERE {
            state.set(made.from, Piece::stone(state.mover()));
        }
    }
}
