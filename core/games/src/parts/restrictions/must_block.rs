//! A player who cannot win at once must stop the next player from doing so.

use super::RestrictionPart;
use crate::Outcome;
use crate::parts::prelude::*;
use crate::stones::Restriction;

struct MustBlock {
    /// Whether taking one of the next player's winning cells is demanded, and enough. Otherwise the turn must leave
    /// that player no win, if any turn can.
    by_cell: bool,
}

pub(super) fn read(table: &Table, _builder: &mut Builder) -> Result<Box<dyn RestrictionPart>> {
    Ok(Box::new(MustBlock { by_cell: table.choice("by", &[("turn", false), ("cell", true)])? }))
}

impl RestrictionPart for MustBlock {
    fn binds(&self, scene: Scene) -> bool {
        let next = || scene.handed_to(scene.rules.colour_after(scene.mover()));
        // A piece that moves can also uncover a win, which only trying each move shows.
        let is_threatened =
            || !self.by_cell && scene.rules.shared.pieces_move || scene.with(&next()).can_win();
        !scene.is_trial && is_threatened() && !scene.can_win()
    }

    fn allows(&self, scene: Scene, step: &Step, made: Move) -> bool {
        let (scene, colour) = (scene.trial(scene.state), scene.rules.colour_after(scene.mover()));
        if self.by_cell {
            let mut taken = scene.handed_to(colour);
            taken.set(made.to, Piece::stone(colour));
            scene.rules.judge(&mut taken, true);
            return taken.core.outcome == Some(Outcome::Win(colour as u8));
        }
        let next = scene.after(step, made);
        next.core.way.is_some() || !scene.with(&next).can_win()
    }

    fn is_waivable(&self) -> bool {
        true
    }

    fn for_bitboards(&self) -> Option<Restriction> {
        self.by_cell.then_some(Restriction::MustBlock)
    }
}
