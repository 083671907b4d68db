//! The piece must bracket a run of enemy pieces, as in Reversi.

use super::RestrictionPart;
use crate::parts::effects::bracketed;
use crate::parts::prelude::*;

struct MustBracket;

pub(super) fn read(_table: &Table, _builder: &mut Builder) -> Result<Box<dyn RestrictionPart>> {
    Ok(Box::new(MustBracket))
}

impl RestrictionPart for MustBracket {
    fn allows(&self, scene: Scene, _step: &Step, made: Move) -> bool {
        scene.board().rays(made.to).any(|ray| bracketed(scene.state, ray, scene.mover()) > 0)
    }
}
