//! A player who cannot win at once must stop the next player from doing so.

use super::*;
use crate::stones::Restriction;

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
enum By {
    /// The turn must leave the next player no win, if any turn can.
    Turn,
    /// Taking one of that player's winning cells is demanded, and enough.
    Cell,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct MustBlock {
    by: By,
}

impl RestrictionPart for MustBlock {
    fn prepare(&mut self, builder: &mut Builder) -> Result<()> {
        builder.searches_turns = true;
        Ok(())
    }

    fn binds(&self, scene: Scene) -> bool {
        let next = || scene.handed_to(scene.rules.colour_after(scene.mover()));
        // A piece that moves can also uncover a win, which only trying each move shows.
        let is_threatened =
            || self.by == By::Turn && scene.rules.shared.pieces_move || scene.with(&next()).can_win();
        !scene.is_trial && is_threatened() && !scene.can_win()
    }

    fn allows(&self, scene: Scene, step: &Step, made: Move) -> bool {
        let (scene, colour) = (scene.trial(scene.state), scene.rules.colour_after(scene.mover()));
        if self.by == By::Cell {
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
        (self.by == By::Cell).then_some(Restriction::MustBlock)
    }
}
