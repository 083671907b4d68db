//! One of the mover's pieces and a neighbouring enemy piece change places.

use super::{Action, ActionPart};
use crate::parts::prelude::*;

struct Exchange(Directions);

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Action> {
    Ok((Box::new(Exchange(Directions::read(table)?)), builder.moving_clicks(table)?))
}

impl ActionPart for Exchange {
    fn can_start(&self, scene: Scene, click: Click) -> bool {
        Selector::Own.matches(scene, click.cell)
    }

    fn has_target(&self) -> bool {
        true
    }

    fn any_target(
        &self,
        scene: Scene,
        Click { cell: from, .. }: Click,
        visit: &mut dyn FnMut(Cell) -> bool,
    ) -> bool {
        scene
            .board()
            .neighbours(from, self.0)
            .iter()
            .any(|&to| Selector::Enemy.matches(scene, to) && visit(to))
    }

    fn apply(&self, _rules: &Rules, state: &mut State, step: Move) {
        state.cycle(&[step.from, step.to]);
    }
}
