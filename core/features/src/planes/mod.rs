//! The input planes of the residual network.

mod bitboard;
mod general;

use moku_games::parts::StateView;
use moku_games::position::Position;
use moku_games::{Game, Variant};

/// The sizes of a residual network's input and policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InputShape {
    /// Input values for each cell.
    pub planes: usize,
    /// Whether each is 0 or 1.
    pub is_binary: bool,
    /// Actions for each cell.
    pub action_planes: usize,
    /// Actions of the rules that are not cells, such as a pass.
    pub buttons: usize,
}

impl InputShape {
    /// The sizes that a residual network for `variant` must have.
    pub fn of(variant: &Variant) -> Self {
        let (parts, bitboard) = (variant.parts(), variant.bitboard_rules());
        Self {
            planes: match bitboard {
                Some(rules) => bitboard::plane_count(rules),
                None => general::plane_count(StateView::new(parts, &parts.start(0))),
            },
            is_binary: bitboard.is_some(),
            action_planes: parts.shared.planes.len(),
            buttons: variant.policy_size() - variant.pass().index(),
        }
    }
}

/// Writes the residual network's input as small numbers, by cell and then by plane, for the colour to move.
pub fn write_planes(game: &Game, planes: &mut [u8]) {
    match game.position() {
        Position::Stones(stones) => bitboard::write_planes(stones, game.variant().rules(), planes),
        Position::Parts(state) => {
            general::write_planes(StateView::new(game.variant().parts(), state), planes)
        }
    }
}
