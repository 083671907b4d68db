//! The piece may not become part of a run of some length or more.

use super::RestrictionPart;
use crate::parts::prelude::*;

struct NoRun(usize, Directions);

pub(super) fn read(table: &Table, _builder: &mut Builder) -> Result<Box<dyn RestrictionPart>> {
    Ok(Box::new(NoRun(table.number("length", 2..=LONGEST)?, Directions::read(table)?)))
}

impl RestrictionPart for NoRun {
    fn allows(&self, scene: Scene, step: &Step, made: Move) -> bool {
        let piece = step.action.arriving(scene, made);
        let run = |ray: Ray| ray.take_while(|&cell| cell != made.from && scene.piece(cell) == piece).count();
        let mut axes = scene.board().axes(made.to).filter(|ray| self.1.include(scene.board(), ray.line));
        axes.all(|ray| run(ray) + 1 + run(ray.reversed()) < self.0)
    }
}
