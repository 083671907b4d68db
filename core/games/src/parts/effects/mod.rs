//! Effects: what follows a move by itself. A variant names one with `kind`.

mod bracket;
mod cut_off;
mod fall;
mod forfeit_hands;
mod magnet;
mod mill;
mod promote;
mod recentre;
mod trail;

pub(super) use bracket::bracketed;

use super::prelude::*;
use crate::stones;

pub(super) const ALL: &[(&str, Read<dyn EffectPart>)] = &[
    ("capture", bracket::read_capture),
    ("flip", bracket::read_flip),
    ("mill", mill::read),
    ("fall", fall::read),
    ("magnet", magnet::read),
    ("trail", trail::read),
    ("promote", promote::read),
    ("cut-off", cut_off::read),
    ("recentre", recentre::read),
    ("forfeit-hands", forfeit_hands::read),
];

pub trait EffectPart: Send + Sync {
    /// Follows `made`, which has been made.
    fn apply(&self, _rules: &Rules, _state: &mut State, _made: Move) {}

    /// Follows every turn, whatever was played in it.
    fn between_turns(&self, _rules: &Rules, _state: &mut State) {}

    /// The run that sets it off and the lines that count, if a run does.
    fn line(&self) -> Option<(stones::Goal, Directions)> {
        None
    }

    /// Whether it is the same on the mapped board.
    fn keeps(&self, _board: &Board, _map: &[Cell]) -> bool {
        true
    }
}
