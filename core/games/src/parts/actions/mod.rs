//! Actions: what a step does. A variant names one with `do`.

mod convert;
mod discard;
mod domino;
mod drop;
mod exchange;
mod follow;
mod give;
mod leap;
mod magnet_slide;
mod nest;
mod pass;
mod place;
mod push_in;
mod relocate;
mod remove;
mod rim_run;
mod rotate;
mod shift;
mod slide;
mod slider;
mod sow;
mod stack;
mod step;
mod take_black;

pub(super) use nest::pieces_in;

use super::prelude::*;

/// An action, with every first click that it can ever take.
pub(super) type Action = (Box<dyn ActionPart>, Vec<Click>);

type ReadAction = fn(&Table, &mut Builder) -> Result<Action>;

pub(super) const ALL: &[(&str, ReadAction)] = &[
    ("place", place::read),
    ("drop", drop::read),
    ("convert", convert::read),
    ("remove", remove::read),
    ("discard", discard::read),
    ("pass", pass::read),
    ("give", give::read),
    ("step", step::read),
    ("leap", leap::read),
    ("slide", slide::read),
    ("relocate", relocate::read),
    ("exchange", exchange::read),
    ("rotate", rotate::read),
    ("shift", shift::read),
    ("push-in", push_in::read),
    ("move-slider", slider::read_move),
    ("set-slider", slider::read_set),
    ("follow", follow::read),
    ("magnet-slide", magnet_slide::read),
    ("rim-run", rim_run::read),
    ("stack", stack::read_put),
    ("invert", stack::read_invert),
    ("domino", domino::read),
    ("nest", nest::read),
    ("leap-by-beads", sow::read_leap),
    ("scoop", sow::read_scoop),
    ("sow", sow::read_sow),
    ("take-black", take_black::read),
];

pub trait ActionPart: Send + Sync {
    /// Whether a move may begin with `click`, which is one of the action's own.
    fn can_start(&self, scene: Scene, click: Click) -> bool;

    /// A quick test that is false only if no click can start a move.
    fn may_start(&self, _scene: Scene) -> bool {
        true
    }

    /// The place of the first of `clicks` that can start a move. A whole scan thus costs one dynamic call.
    fn first_start(&self, scene: Scene, clicks: &[Click]) -> Option<usize> {
        self.may_start(scene).then(|| clicks.iter().position(|&click| self.can_start(scene, click)))?
    }

    /// Whether a move takes a second click.
    fn has_target(&self) -> bool {
        false
    }

    /// Visits the cells for the second click, until `visit` says true.
    fn any_target(&self, _scene: Scene, _first: Click, _visit: &mut dyn FnMut(Cell) -> bool) -> bool {
        false
    }

    /// By default, carries a piece from the first cell to the second.
    fn apply(&self, _rules: &Rules, state: &mut State, step: Move) {
        state.carry(step.from, step.to);
    }

    /// Whether a move puts a piece on its last cell.
    fn arrives(&self) -> bool {
        true
    }

    /// The piece that it puts there.
    fn arriving(&self, scene: Scene, step: Move) -> Piece {
        if step.from == NOWHERE { Piece::stone(scene.mover()) } else { scene.piece(step.from) }
    }

    /// The click that does in the mapped board what `click` does in this one, if there is one.
    fn image(&self, _board: &Board, click: Click, map: &[Cell]) -> Option<Click> {
        Some(Click { cell: map[usize::from(click.cell)], ..click })
    }

    /// Adds to the starting position what the action needs.
    fn set_up(&self, _rules: &Rules, _state: &mut State) {}

    /// Whether it is the plain placement of one of the mover's stones.
    fn places_own_stone(&self) -> bool {
        false
    }
}

/// An action that moves one of the mover's pieces to a cell that `Reach` gives.
struct Moving<R> {
    piece: Selector,
    reach: R,
}

trait Reach: Send + Sync + 'static {
    fn any_target(&self, scene: Scene, from: Cell, visit: &mut dyn FnMut(Cell) -> bool) -> bool;
}

/// Reads `piece`, the kind that may move: by default any of the mover's.
fn moving(table: &Table, builder: &mut Builder, reach: impl Reach) -> Result<Action> {
    let piece = Selector::read(table, "piece", Selector::Own, builder)?;
    table.demand(piece != Selector::Empty, "an empty cell cannot move")?;
    Ok((Box::new(Moving { piece, reach }), builder.moving_clicks(table)?))
}

impl<R: Reach> ActionPart for Moving<R> {
    fn can_start(&self, scene: Scene, click: Click) -> bool {
        self.piece.matches(scene, click.cell)
    }

    fn has_target(&self) -> bool {
        true
    }

    fn any_target(&self, scene: Scene, first: Click, visit: &mut dyn FnMut(Cell) -> bool) -> bool {
        self.reach.any_target(scene, first.cell, visit)
    }
}

/// Takes a piece from the mover's supply, if it is limited.
fn take_from_hand(state: &mut State, hand: Option<usize>) {
    if let Some(hand) = hand {
        state.core.hands[usize::from(state.core.mover)][hand] -= 1;
    }
}
