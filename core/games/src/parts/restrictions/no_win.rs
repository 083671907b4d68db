//! The move may not reach a goal, for either side.

use super::*;

#[derive(Clone, Deserialize, Serialize)]
pub struct NoWin {}

impl RestrictionPart for NoWin {
    fn allows(&self, scene: Scene, step: &Step, made: Move) -> bool {
        let mut next = scene.state.sketch();
        step.apply(scene.rules, &mut next, made);
        scene.rules.judge(&mut next, true);
        next.core.outcome.is_none()
    }
}
