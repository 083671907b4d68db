//! Counting sequences of turns, to check the rules against published figures.

use rustc_hash::FxHashSet;

use crate::{Action, Game};

/// The number of sequences of `depth` whole turns from `game`. Finished games are not extended, repetition ends none, and
/// orders of the same stones within one turn of normal play count once.
pub fn perft(game: &Game, depth: u32) -> u64 {
    perft_with_progress(game, depth, |_| {})
}

/// As [`perft`], calling `progress` with the share done after each first action.
pub fn perft_with_progress(game: &Game, depth: u32, mut progress: impl FnMut(f64)) -> u64 {
    if depth == 0 {
        1
    } else {
        count(game, depth, &mut FxHashSet::default(), &mut Vec::new(), Some(&mut progress))
    }
}

/// Buffers for one level of the recursion, kept between visits.
type Level = (Game, Vec<Action>, FxHashSet<u64>);

/// `reached` holds the positions that the current turn has led to so far.
fn count(
    game: &Game,
    depth: u32,
    reached: &mut FxHashSet<u64>,
    spare: &mut Vec<Level>,
    mut progress: Option<&mut dyn FnMut(f64)>,
) -> u64 {
    let (mut next, mut actions, mut reached_next) =
        spare.pop().unwrap_or_else(|| (game.clone(), Vec::new(), FxHashSet::default()));
    let has_orders = game.variant().parts().shared.has_orders;
    game.fill_legal(&mut actions);
    let mut total = 0;
    for (index, &action) in actions.iter().enumerate() {
        next.clone_from(game);
        next.forget_history();
        next.play_unchecked(action);
        total += if next.plies() == game.plies() {
            count(&next, depth, reached, spare, None)
        } else if has_orders && !reached.insert(next.state_key()) {
            0
        } else if depth == 1 {
            1
        } else {
            reached_next.clear();
            count(&next, depth - 1, &mut reached_next, spare, None)
        };
        if let Some(progress) = &mut progress {
            progress((index + 1) as f64 / actions.len() as f64);
        }
    }
    spare.push((next, actions, reached_next));
    total
}
