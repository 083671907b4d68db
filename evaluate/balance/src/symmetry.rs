//! Which games count as mirror images of each other.

use moku_games::{Game, Variant};

/// The symmetries that leave the start as it is.
pub fn symmetries(variant: &Variant) -> Vec<usize> {
    let start = Game::new(variant).hash();
    (0..variant.symmetry_count())
        .filter(|&symmetry| Game::turned(variant, symmetry).hash() == start)
        .collect()
}
