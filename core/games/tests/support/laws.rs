//! What must hold in any game, whatever its rules.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use moku_features::InputShape;
use moku_games::{Action, Game, Variant};

/// More than the longest game that the limit on turns allows on the boards tested.
const MOST_ACTIONS: usize = 20_000;

/// How many times over to run the random tests: `MOKU_TEST_ROUNDS`, or once.
pub fn rounds() -> usize {
    std::env::var("MOKU_TEST_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap())
}

/// Checks all of `cases` before failing, so that one run names every case at fault.
pub fn check_each(cases: impl IntoIterator<Item = String>, check: impl Fn(&str)) {
    let fails = |case: &String| {
        println!("{case}");
        catch_unwind(AssertUnwindSafe(|| check(case))).is_err()
    };
    let failed: Vec<_> = cases.into_iter().filter(fails).collect();
    assert!(failed.is_empty(), "{} failed:\n{}", failed.len(), failed.join("\n"));
}

/// Plays one game to its end, beside its image under a symmetry.
pub fn check_random_game(variant: &Variant, rng: &mut Rng) {
    let symmetry = rng.usize(1..variant.symmetry_count().max(2)) % variant.symmetry_count();
    let (mut game, mut image) = (Game::new(variant), Game::turned(variant, symmetry));
    let mut actions = Vec::new();
    loop {
        let (legal, is_sampled) = (game.legal(), rng.usize(..actions.len() / 4 + 2) == 0);
        assert_eq!(legal.is_empty(), game.outcome().is_some(), "\n{game}");
        let view = |game: &Game| (game.outcome(), game.seat(), game.plies(), game.points());
        assert_eq!(view(&game), view(&image), "symmetry {symmetry}\n{game}\n{image}");
        let Some(&action) = rng.choice(&legal) else { break };
        if is_sampled {
            check_position(&game, &legal, rng);
            let mut images: Vec<_> =
                legal.iter().map(|&action| variant.transform(action, symmetry)).collect();
            images.sort();
            assert_eq!(images, image.legal(), "symmetry {symmetry}\n{game}\n{image}");
            assert_eq!(game.symmetric_hash(), image.symmetric_hash(), "symmetry {symmetry}\n{game}\n{image}");
        }
        game.play_unchecked(action);
        image.play_unchecked(variant.transform(action, symmetry));
        actions.push(action);
        assert!(actions.len() < MOST_ACTIONS, "the game does not end\n{game}");
    }
    check_position(&game, &[], rng);
    for text in [Game::new(variant).format_turns(&actions), variant.format_moves(&actions).to_uppercase()] {
        assert_eq!(variant.parse_moves(&text).unwrap(), actions, "{text}");
    }
    // A copy made over another position must keep nothing of that one.
    image.clone_from(&game);
    assert_eq!((image.hash(), image.to_string()), (game.hash(), game.to_string()));
}

fn check_position(game: &Game, legal: &[Action], rng: &mut Rng) {
    let variant = game.variant();
    assert!(game.in_opening() || legal.is_sorted_by(|a, b| a < b));
    assert!(legal.iter().all(|action| action.button().is_some() || action.index() < variant.policy_size()));

    let any = [0; 3].map(|_| Action(rng.u16(..variant.policy_size() as u16 + 2)));
    for action in any.into_iter().chain([variant.pass()]).chain(rng.choice(legal).copied()) {
        let mut next = game.clone();
        let is_accepted = next.try_play(action).is_ok();
        assert_eq!(is_accepted, legal.contains(&action), "{}\n{game}", variant.name(action));
        assert!(is_accepted || next.hash() == game.hash());
    }

    let [zeros, ones] = [0, u8::MAX].map(|stale| {
        let mut planes = vec![stale; InputShape::of(variant).planes * variant.cell_count()];
        moku_features::write_planes(game, &mut planes);
        planes
    });
    assert!(zeros == ones && zeros.iter().any(|&value| value > 0), "some inputs are not written");
    assert!(game.to_string().lines().count() > variant.height());
}
