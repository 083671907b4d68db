//! Stones that a record puts on the board instead of playing them.

use std::collections::VecDeque;

use anyhow::Result;
use moku_base::{input_error, require};
use moku_games::{Action, Game, Variant};

use crate::record::Setup;

/// The cells of each colour.
pub(crate) type Stones = [VecDeque<Action>; 2];

/// The stones as moves from `game`, if playing them in turn leaves just them on the board and `mover` to play.
pub(crate) fn in_turn(game: &Game, mut stones: Stones, mover: Option<usize>) -> Option<Vec<Action>> {
    let (mut next, mut moves) = (game.clone(), Vec::new());
    while let Some(cell) = stones[next.colour()].pop_front() {
        next.try_play(cell).ok()?;
        moves.push(cell);
    }
    let is_their_turn = |mover| next.outcome().is_some() || next.colour() == mover && !next.is_mid_turn();
    let is_whole =
        stones.iter().all(VecDeque::is_empty) && next.stone_count() == game.stone_count() + moves.len();
    (is_whole && mover.is_none_or(is_their_turn)).then_some(moves)
}

/// The stones as a position of their own. Each must be able to stand where it does, without having ended the game.
pub(crate) fn as_position(variant: &Variant, stones: &Stones, mover: usize) -> Result<(Setup, Game)> {
    let stones: Vec<_> =
        (0..2).flat_map(|colour| stones[colour].iter().map(move |&cell| (cell, colour))).collect();
    let game = Game::set_up(variant, &stones, mover)?;
    for (index, &(cell, colour)) in stones.iter().enumerate() {
        let mut others = Game::set_up(variant, &[&stones[..index], &stones[index + 1..]].concat(), colour)?;
        // Puzzles of Renju have black shapes that could not be played last.
        if !others.forbidden().contains(&cell) {
            others.try_play(cell).map_err(|error| input_error!("the set-up stone {error}"))?;
            require!(others.outcome().is_none(), "the set-up stones already end the game; remove one");
        }
    }
    Ok((Setup { stones, mover }, game))
}
