//! A move may not bring back the board from before the previous turn.

use super::*;

#[derive(Clone, Deserialize, Serialize)]
pub struct NoUndo {}

impl RestrictionPart for NoUndo {
    fn allows(&self, scene: Scene, step: &Step, made: Move) -> bool {
        let earlier = scene.state.core.recalled[0];
        earlier == 0 || {
            let mut next = scene.state.sketch();
            step.apply(scene.rules, &mut next, made);
            next.board_key() != earlier
        }
    }

    fn before(&self, state: &mut State) {
        state.core.recalled[1] = state.board_key();
    }
}
