//! Every instruction set computes the same. `scripts/test-wasm.sh` also runs this under Node, against the same number.

use moku_games::Game;
use moku_infer::simd::InstructionSet;
use moku_infer::{Architecture, Family, Library, Network, Weights};
use moku_search::Leaf;

/// The logits and the score in each position of a random game, from the fourth move on.
fn outputs(weights: &Weights, instructions: InstructionSet) -> (Vec<f32>, Vec<f32>) {
    let mut evaluator = Network::new(weights, &weights.variant).unwrap().evaluator_on(instructions);
    let (mut game, mut rng) = (Game::new(&weights.variant), fastrand::Rng::with_seed(1));
    let (mut logits, mut scores) = (Vec::new(), Vec::new());
    while game.outcome().is_none() && game.plies() < 40 {
        let mut leaf = Leaf::new(game.clone());
        if game.plies() >= 3 {
            evaluator.evaluate(&mut [&mut leaf]);
            logits.extend(leaf.logits());
            scores.push(leaf.value().score(0, 2));
        }
        // A random `usize` would depend on the target's width.
        game.play_unchecked(leaf.actions()[rng.u32(..leaf.actions().len() as u32) as usize]);
    }
    (logits, scores)
}

#[test]
fn pattern_networks_give_the_same_bits_everywhere() {
    let shipped = ["gomoku-freestyle", "renju"].map(|game| Library::builtin().pick(&game.parse().unwrap()));
    let wide = Architecture { family: Family::Pattern, channels: 64, blocks: 0 };
    let random = ["connect-four", "pente"].map(|game| Weights::random(&game.parse().unwrap(), wide, 1));
    let mut hasher = crc32fast::Hasher::new();
    for weights in shipped.into_iter().chain(random).map(Result::unwrap) {
        let all =
            InstructionSet::available().into_iter().map(|set| outputs(&weights, set)).collect::<Vec<_>>();
        assert!(all.iter().all(|other| *other == all[0]), "{}", weights.variant);
        let (logits, scores) = &all[0];
        hasher.update(bytemuck::cast_slice(logits));
        // A score has been through `exp`, whose last bit depends on the target's mathematical library.
        hasher.update(&scores.iter().map(|score| (250.0 * score).round() as u8).collect::<Vec<_>>());
    }
    assert_eq!(hasher.finalize(), 1_247_353_733, "the arithmetic or a shipped network has changed");
}

#[test]
fn blocks_give_the_same_bits_on_every_instruction_set() {
    let deep = Architecture { family: Family::Pattern, channels: 32, blocks: 2 };
    let weights = Weights::random(&"renju".parse().unwrap(), deep, 1).unwrap();
    let all = InstructionSet::available().into_iter().map(|set| outputs(&weights, set)).collect::<Vec<_>>();
    assert!(all.iter().all(|other| *other == all[0]));
}

#[test]
#[cfg(target_arch = "wasm32")]
fn simd128_is_chosen_and_a_residual_network_gives_the_bits_of_plain_code() {
    let [portable, chosen] = [InstructionSet::available()[0], InstructionSet::chosen()];
    assert_eq!([portable.name(), chosen.name()], ["portable", "simd128"]);
    let residual = Architecture { family: Family::Residual, channels: 32, blocks: 2 };
    let weights = Weights::random(&"connect-four".parse().unwrap(), residual, 1).unwrap();
    assert!(outputs(&weights, portable) == outputs(&weights, chosen));
}
