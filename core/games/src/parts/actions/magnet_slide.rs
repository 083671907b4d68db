//! Magneton's move: along a line that has pieces on only one side, a stone slides up to the nearest if that is an
//! enemy, and otherwise away to the edge.

use super::{Action, Reach, moving};
use crate::parts::prelude::*;

struct MagnetSlide;

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Action> {
    moving(table, builder, MagnetSlide)
}

impl Reach for MagnetSlide {
    fn any_target(&self, scene: Scene, from: Cell, visit: &mut dyn FnMut(Cell) -> bool) -> bool {
        let nearest = |mut ray: Ray| ray.find(|&cell| !scene.is_empty(cell));
        let target = |ray: Ray| {
            let piece = nearest(ray).filter(|_| nearest(ray.reversed()).is_none())?;
            if Selector::Enemy.matches(scene, piece) {
                ray.take_while(|&cell| cell != piece).last()
            } else {
                ray.reversed().last()
            }
        };
        scene.board().rays(from).filter_map(target).any(visit)
    }
}
