//! Draws in games that could go on for ever.

use std::collections::HashSet;

use moku_games::{Game, Outcome, Variant};

use crate::script::{self, Script};

#[rustfmt::skip]
const REPETITIONS: &[Script] = &[
    ("shisima", "the start counts as an occurrence",
        "b1-c3 d5-e4 c3-b1 e4-d5 b1-c3 d5-e4 c3-b1; open; e4-d5; draw"),
    ("ergo", "the third occurrence draws",
        "e5 a1 e5-e6 a1-b1 e6-e5 b1-a1 e5-e6 a1-b1 e6-e5; open; b1-a1; draw"),
    ("ergo", "a promoted piece makes another position",
        "b2 j9 b2-b1 j9-j8 b1-b2 j8-j9 b2-b1 j9-j8 b1-b2 j8-j9; open; b2-b1; draw"),
    ("kassle", "the barred line is part of the position",
        "a1 b2 row:e1 row:e2 row:a1 row:a2 row:e1 row:e2 row:a1 row:a2; open; row:e1; draw"),
    ("complica", "a full column cycles", "a1..a7 a7 a7 a7; open; a7; draw"),
    ("bones", "covering cycles",
        "f5-g5 g5-h5 f5-g5 g5-h5 f5-g5; open; g5-h5; draw"),
];

#[test]
fn the_third_occurrence_draws() {
    script::run_all(REPETITIONS);
}

/// Plays on without a repetition or a win, and returns the length of the game.
fn plies_until_drawn(variant: &Variant) -> u32 {
    let (mut game, mut seen, mut rng) = (Game::new(variant), HashSet::new(), fastrand::Rng::with_seed(1));
    while game.outcome().is_none() {
        let mut next = game.clone();
        while next.plies() == game.plies() {
            next.play_unchecked(rng.choice(next.legal()).unwrap());
        }
        if !matches!(next.outcome(), Some(Outcome::Win(_))) && seen.insert(next.state_key()) {
            game = next;
        }
    }
    game.plies()
}

#[test]
fn a_long_game_is_drawn_after_200_plies_or_four_for_each_cell() {
    assert_eq!(plies_until_drawn(&"qui-vive".parse().unwrap()), 200);
    assert_eq!(plies_until_drawn(&"firedrill".parse().unwrap()), 4 * 64);
}

#[test]
fn a_variant_can_set_the_limit() {
    let text = "format = 1\nextends = \"qui-vive\"\n[ending]\nmax_plies = 15\n";
    assert_eq!(plies_until_drawn(&Variant::from_toml(text).unwrap()), 15);
}
