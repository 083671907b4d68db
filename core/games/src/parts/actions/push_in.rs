//! Quixo's move: a rim cell that is blank or the mover's is taken out, and pushed back in as the mover's at
//! another end of its row or column.

use super::{Action, ActionPart};
use crate::parts::prelude::*;

struct PushIn;

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Action> {
    builder.board.need_rectangle(table)?;
    builder.uses(PieceRule::Own(0));
    let mut clicks = builder.moving_clicks(table)?;
    clicks.retain(|click| builder.board.is_on_rim(click.cell));
    Ok((Box::new(PushIn), clicks))
}

impl ActionPart for PushIn {
    fn can_start(&self, scene: Scene, click: Click) -> bool {
        scene.is_empty(click.cell) || Selector::Own.matches(scene, click.cell)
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
        scene.board().rays(from).filter(|ray| ray.line.is_orthogonal).filter_map(Ray::last).any(visit)
    }

    fn apply(&self, rules: &Rules, state: &mut State, step: Move) {
        let mut gap = step.from;
        for cell in rules.board().ray_towards(step.from, step.to).into_iter().flatten() {
            state.carry(cell, std::mem::replace(&mut gap, cell));
        }
        state.set(step.to, Piece::stone(state.mover()));
    }

    fn arriving(&self, scene: Scene, _step: Move) -> Piece {
        Piece::stone(scene.mover())
    }
}
