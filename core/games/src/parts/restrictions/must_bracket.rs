//! The piece must bracket a run of enemy pieces, as in Reversi.

use super::*;
use crate::parts::effects::bracketed;

#[derive(Clone, Deserialize, Serialize)]
pub struct MustBracket {}

impl RestrictionPart for MustBracket {
    fn allows(&self, scene: Scene, _step: &Step, made: Move) -> bool {
        scene.board().rays(made.to).any(|ray| bracketed(scene.state, ray, scene.mover()) > 0)
    }
}
