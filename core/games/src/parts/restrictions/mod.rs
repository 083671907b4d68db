//! Restrictions: which of an action's moves are allowed. A variant names one with `kind`.

mod apart;
mod duty;
mod fouls;
mod in_line;
mod ko;
mod must_block;
mod must_bracket;
mod no_run;
mod no_undo;
mod no_win;
mod support;
mod touch;
mod zone;

use super::prelude::*;
use crate::stones::Restriction;

pub(super) const ALL: &[(&str, Read<dyn RestrictionPart>)] = &[
    ("support", support::read),
    ("touch", touch::read),
    ("apart", apart::read),
    ("zone", zone::read),
    ("in-line", in_line::read),
    ("no-run", no_run::read),
    ("no-win", no_win::read),
    ("fouls", fouls::read),
    ("must-bracket", must_bracket::read),
    ("must-block", must_block::read),
    ("ko", ko::read),
    ("no-undo", no_undo::read),
    ("duty", duty::read),
];

pub trait RestrictionPart: Send + Sync {
    /// Whether `made`, a move of `step`, is allowed. It has not been made yet.
    fn allows(&self, scene: Scene, step: &Step, made: Move) -> bool;

    /// Whether it is in force in this position. It is asked once for all moves.
    fn binds(&self, _scene: Scene) -> bool {
        true
    }

    /// Whether it is always dropped when no move meets it, as `if_possible` makes any restriction.
    fn is_waivable(&self) -> bool {
        false
    }

    /// Notes what it needs to know of the position before a move.
    fn before(&self, _state: &mut State) {}

    /// Notes what it needs to know of a move that has just been made, whether or not it was in force.
    fn after(&self, _rules: &Rules, _state: &mut State, _made: Move) {}

    /// Whether it is the same on the mapped board.
    fn keeps(&self, _board: &Board, _map: &[Cell]) -> bool {
        true
    }

    /// The same restriction in the bitboard engine, if that has it.
    fn for_bitboards(&self) -> Option<Restriction> {
        None
    }
}
