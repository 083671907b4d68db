//! The piece may not become part of a run of some length or more.

use super::*;

#[derive(Clone, Deserialize, Serialize)]
pub struct NoRun {
    length: Length,
    directions: Directions,
}

impl RestrictionPart for NoRun {
    fn allows(&self, scene: Scene, step: &Step, made: Move) -> bool {
        let piece = step.action.arriving(scene, made);
        let run = |ray: Ray| ray.take_while(|&cell| cell != made.from && scene.piece(cell) == piece).count();
        let mut axes =
            scene.board().axes(made.to).filter(|ray| self.directions.include(scene.board(), ray.line));
        axes.all(|ray| run(ray) + 1 + run(ray.reversed()) < self.length.get())
    }
}
