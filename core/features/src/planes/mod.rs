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
            is_binary: bitboard.is_some_and(|rules| !bitboard::has_long_line(rules)),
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

/// As [`write_planes`], by plane and then by cell, which is PyTorch's usual order.
pub fn write_whole_planes(game: &Game, scratch: &mut Vec<u8>, planes: &mut [u8]) {
    scratch.resize(planes.len(), 0);
    write_planes(game, scratch);
    gather_planes(scratch, planes.len() / game.variant().cell_count(), planes);
}

/// Reorders `count` planes from the order of [`write_planes`] to that of [`write_whole_planes`].
pub fn gather_planes(by_cell: &[u8], count: usize, planes: &mut [u8]) {
    for (index, plane) in planes.chunks_exact_mut(by_cell.len() / count).enumerate() {
        plane.iter_mut().zip(by_cell.chunks_exact(count)).for_each(|(value, cell)| *value = cell[index]);
    }
}

/// What each plane shows, in a few words.
pub fn plane_names(variant: &Variant) -> Vec<String> {
    match variant.bitboard_rules() {
        Some(rules) => bitboard::plane_names(rules),
        None => general::plane_names(StateView::new(variant.parts(), &variant.parts().start(0))),
    }
}
