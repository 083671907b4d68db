//! Symmetries and hashes, against recomputation from nothing.

mod support;

use std::collections::HashMap;

use fastrand::Rng;
use moku_games::{Action, Game};
use support::{cells, for_images, positions, random_game, variant};

#[test]
fn symmetries_are_distinct_and_commute_with_moves() {
    let counts = [("renju", 8), ("caro:rows=9", 4), ("connect-four", 2), ("connect-four:size=6", 2)];
    for (text, count) in counts {
        let variant = variant(text);
        let mut images: Vec<_> =
            (0..variant.symmetry_count()).map(|s| variant.transform(Action(1), s)).collect();
        assert_eq!(images[0], Action(1));
        images.sort();
        images.dedup();
        assert_eq!((images.len(), variant.symmetry_count()), (count, count), "{text}");
    }
    for text in [
        "mnk:m=12,n=1,k=3",
        "caro:columns=9,rows=12",
        "connect-four",
        "connect6:size=12",
        "three-player-four:size=8",
        "renju:size=9,opening=soosyrv-8",
        "gomoku:size=9,opening=swap2",
    ] {
        for_images(&variant(text), |game, image, map| {
            let (mut mapped, mut legal): (Vec<_>, _) =
                (game.legal().into_iter().map(map).collect(), image.legal());
            mapped.sort();
            legal.sort();
            assert_eq!(mapped, legal, "{text}\n{game}");
            let summary = |game: &Game| (game.seat(), game.outcome(), game.symmetric_hash());
            assert_eq!(summary(game), summary(image), "{text}\n{game}");
        });
    }
}

#[test]
fn hashes_are_equal_exactly_when_positions_are() {
    let variants = [
        "tic-tac-toe",
        "tic-tac-toe:opening=swap2",
        "connect6:size=3,k=3",
        "connect-four:size=4",
        "three-player-four:size=3,k=3",
        "gomoku:size=5,k=3,opening=rif",
    ];
    let mut rng = Rng::with_seed(3);
    for variant in variants.map(variant) {
        let (mut by_hash, mut by_state, mut transpositions) = (HashMap::new(), HashMap::new(), 0);
        for _ in 0..1000 {
            let actions = random_game(&variant, &mut rng);
            for (played, game) in positions(&variant, &actions).iter().enumerate() {
                let mut offers = game.offers().to_vec();
                offers.sort();
                let board: Vec<_> = cells(&variant).map(|cell| game.colour_at(cell)).collect();
                let mut legal = game.legal();
                legal.sort();
                let state = (board, game.colour(), game.seat_of(0), game.in_opening(), offers, legal);
                assert_eq!(*by_hash.entry(game.hash()).or_insert(state.clone()), state, "{variant}");
                let (hash, path) = by_state.entry(state).or_insert((game.hash(), actions[..played].to_vec()));
                assert_eq!(*hash, game.hash(), "{variant}\n{game}");
                transpositions += u32::from(path != &actions[..played]);
            }
        }
        assert!(transpositions > 0, "{variant}");
    }
}

#[test]
fn the_hash_tells_the_mover_and_the_stone_of_the_turn() {
    let variant = variant("connect6");
    let mid_turn = Game::from_moves(&variant, "a1 b1").unwrap();
    let set_up = |mover| Game::set_up(&variant, &[(Action(0), 0), (Action(1), 1)], mover).unwrap().hash();
    assert!(mid_turn.hash() != set_up(1) && set_up(1) != set_up(0));
}
