//! Renju's forbidden moves, or the double three alone.

use super::*;
use crate::stones::{Fouls, Imagined, LineBits, Lines, Restriction, is_foul};

const MOST_AXES: usize = 6;
/// The bit of a line's first cell.
const MARGIN: u32 = 8;

#[derive(Clone, Deserialize, Serialize)]
pub struct FoulRule {
    #[serde(rename = "forbid")]
    fouls: Fouls,
    #[serde(rename = "for")]
    colour: Colour,
    /// Whether a foul is allowed when it alone saves the game from being lost in the next turn.
    #[serde(rename = "unless_only_defence")]
    may_save: bool,
}

/// The board as the mover sees it, without a piece that has been lifted.
struct View<'a>(Scene<'a>, Cell);

impl Lines<MOST_AXES> for View<'_> {
    fn through(&self, stones: &Imagined) -> [(usize, u32, LineBits); MOST_AXES] {
        let Self(scene, lifted) = *self;
        let mut lines = [(0, MARGIN, LineBits { own: 0, empty: 0, enemy: 0 }); MOST_AXES];
        for (slot, (line, place)) in lines.iter_mut().zip(scene.board().lines_through(stones.cell as Cell)) {
            let mut bits = slot.2;
            for (&cell, bit) in scene.board().lines[line].cells.iter().zip(MARGIN..) {
                let is_own = stones.cells().any(|other| other == usize::from(cell))
                    || cell != lifted && scene.piece(cell) == Piece::stone(scene.mover());
                bits.own |= u64::from(is_own) << bit;
                bits.empty |= u64::from(!is_own && (cell == lifted || scene.is_empty(cell))) << bit;
            }
            *slot = (line, MARGIN + place as u32, bits);
        }
        lines
    }

    fn cell(&self, line: usize, bit: u32) -> usize {
        self.0.board().lines[line].cells[(bit - MARGIN) as usize].into()
    }
}

/// Whether `enemy` has won, or can win next turn however the turn in progress is finished.
fn is_lost_to(scene: Scene, enemy: usize) -> bool {
    let is_lost_after = |click| {
        let mut next = scene.state.sketch();
        scene.rules.play(&mut next, scene.rules.action(click));
        is_lost_to(scene.with(&next), enemy)
    };
    match scene.state.core.outcome {
        Some(outcome) => outcome == Outcome::Win(enemy as u8),
        None if scene.mover() == enemy => scene.can_win(),
        None => scene.legal().into_iter().all(is_lost_after),
    }
}

impl FoulRule {
    fn is_foul(&self, scene: Scene, made: Move) -> bool {
        // Any foul needs four stones near the cell.
        let near = scene
            .board()
            .rays(made.to)
            .flat_map(|ray| ray.take(5))
            .filter(|&cell| scene.piece(cell) == Piece::stone(scene.mover()));
        near.count() >= 4
            && is_foul(
                &View(scene, made.from),
                &Imagined { cell: made.to.into(), earlier: None },
                self.fouls,
                true,
            )
    }

    fn is_only_defence(&self, scene: Scene, step: &Step, made: Move) -> bool {
        let (scene, enemy) = (scene.trial(scene.state), 1 - scene.mover());
        let is_lost = |state: &State| is_lost_to(scene.with(state), enemy);
        let mut idle = scene.state.sketch();
        scene.rules.end_turn(&mut idle, true);
        let saves = |made| !is_lost(&scene.after(step, made));
        is_lost(&idle)
            && saves(made)
            && !step.any_move_without(scene, self, &mut |other| !self.is_foul(scene, other) && saves(other))
    }
}

impl RestrictionPart for FoulRule {
    fn prepare(&mut self, builder: &mut Builder) -> Result<()> {
        builder.need_two_colours()?;
        builder.searches_turns |= self.may_save;
        self.colour.resolve(builder)?;
        demand(
            builder.board.cells.iter().all(|&cell| builder.board.axes(cell).count() <= MOST_AXES),
            "`fouls` needs a board with at most six lines through a cell",
        )
    }

    fn allows(&self, scene: Scene, step: &Step, made: Move) -> bool {
        self.colour.is_some_and(|colour| colour != scene.mover())
            || !self.is_foul(scene, made)
            || self.may_save && !scene.is_trial && self.is_only_defence(scene, step, made)
    }

    fn for_bitboards(&self) -> Option<Restriction> {
        (self.fouls == Fouls::All && *self.colour == Some(0) && !self.may_save).then_some(Restriction::Renju)
    }
}
