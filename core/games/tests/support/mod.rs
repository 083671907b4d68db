//! Helpers that several test files share.
#![allow(dead_code, reason = "each test file uses a part")]

pub mod laws;
pub mod naive;

use fastrand::Rng;
use moku_games::{Action, Game, Variant};

pub fn variant(text: &str) -> Variant {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error:#}"))
}

pub fn cells(variant: &Variant) -> impl Iterator<Item = Action> + use<> {
    variant.cells().collect::<Vec<_>>().into_iter()
}

pub fn after(game: &Game, action: Action) -> Game {
    let mut next = game.clone();
    next.play_unchecked(action);
    next
}

/// A position given as the black and the white cells.
pub fn position(variant: &Variant, black: &str, white: &str, mover: usize) -> Game {
    let coloured = |text, colour| variant.parse_moves(text).unwrap().into_iter().map(move |c| (c, colour));
    let stones: Vec<_> = coloured(black, 0).chain(coloured(white, 1)).collect();
    Game::set_up(variant, &stones, mover).unwrap()
}

/// The actions of a whole game of uniformly random play.
pub fn random_game(variant: &Variant, rng: &mut Rng) -> Vec<Action> {
    let (mut game, mut actions) = (Game::new(variant), Vec::new());
    while let Some(action) = rng.choice(game.legal()) {
        game.play_unchecked(action);
        actions.push(action);
    }
    actions
}

/// The position after each of `actions`, and the one before the first.
pub fn positions(variant: &Variant, actions: &[Action]) -> Vec<Game> {
    let mut games = vec![Game::new(variant)];
    for (played, &action) in actions.iter().enumerate() {
        games.push(after(&games[played], action));
    }
    games
}

/// Calls `check` with each position of some random games, its image, and the map of actions between them.
pub fn for_images(variant: &Variant, mut check: impl FnMut(&Game, &Game, &dyn Fn(Action) -> Action)) {
    let mut rng = Rng::with_seed(2);
    for symmetry in 0..variant.symmetry_count() {
        let map = |action| variant.transform(action, symmetry);
        let actions = random_game(variant, &mut rng);
        let images: Vec<_> = actions.iter().copied().map(map).collect();
        for (game, image) in positions(variant, &actions).iter().zip(&positions(variant, &images)) {
            check(game, image, &map);
        }
    }
}
