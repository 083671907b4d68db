//! The move may not reach a goal, for either side.

use super::RestrictionPart;
use crate::parts::prelude::*;

struct NoWin;

pub(super) fn read(_table: &Table, _builder: &mut Builder) -> Result<Box<dyn RestrictionPart>> {
    Ok(Box::new(NoWin))
}

impl RestrictionPart for NoWin {
    fn allows(&self, scene: Scene, step: &Step, made: Move) -> bool {
        let mut next = scene.state.sketch();
        step.apply(scene.rules, &mut next, made);
        scene.rules.judge(&mut next, true);
        next.core.outcome.is_none()
    }
}
