//! Native inference, libtorch and the fused kernel all compute the same network.

use moku_games::{Game, Variant};
use moku_infer::simd::InstructionSet;
use moku_infer::{Accelerator, Architecture, Family, Network, RowShape, Weights};
use moku_model::{DeviceNetwork, Model, Precision, TorchEvaluator, to_array};
use moku_search::{Evaluator, Leaf};
use tch::{Device, Kind, Tensor};

fn pattern(channels: usize) -> Architecture {
    Architecture { family: Family::Pattern, channels, blocks: 0 }
}

fn refined(channels: usize, blocks: usize) -> Architecture {
    Architecture { blocks, ..pattern(channels) }
}

fn residual(blocks: usize, channels: usize) -> Architecture {
    Architecture { family: Family::Residual, channels, blocks }
}

/// Unfinished positions from random games, which are sometimes neighbours and sometimes not.
fn positions(variant: &Variant, count: usize) -> Vec<Game> {
    let (mut rng, mut game) = (fastrand::Rng::with_seed(7), Game::new(variant));
    let mut next = || {
        let position = game.clone();
        for _ in 0..rng.usize(1..6) {
            game.play_unchecked(rng.choice(game.legal()).unwrap());
            if game.outcome().is_some() {
                game = Game::new(variant);
            }
        }
        position
    };
    (0..count).map(|_| next()).collect()
}

/// Each position's logits, followed by its chances.
fn answers(evaluator: &mut dyn Evaluator, games: &[Game]) -> Vec<f32> {
    let mut leaves: Vec<Leaf> = games.iter().cloned().map(Leaf::new).collect();
    evaluator.evaluate(&mut leaves.iter_mut().collect::<Vec<_>>());
    leaves.iter().flat_map(|leaf| leaf.logits().iter().copied().chain(leaf.value().0)).collect()
}

fn largest(values: impl Iterator<Item = f32>) -> f32 {
    values.map(f32::abs).fold(0.0, f32::max)
}

fn assert_close(actual: &[f32], expected: &[f32], tolerance: f32, what: &str) {
    assert_eq!(actual.len(), expected.len(), "{what}");
    let (scale, error) =
        (largest(expected.iter().copied()), largest(actual.iter().zip(expected).map(|(a, b)| a - b)));
    assert!(scale > 1e-4 && error <= tolerance * scale, "{what}: off by {error} at a scale of {scale}");
}

#[test]
fn native_inference_matches_libtorch() {
    let cases = [
        ("gomoku-freestyle", pattern(32)),
        ("renju:opening=swap2", pattern(64)),
        ("caro:columns=34,rows=7", pattern(32)),
        ("connect6:size=11", pattern(32)),
        ("connect-four", pattern(32)),
        ("tic-tac-toe", pattern(32)),
        ("pente:size=9", pattern(32)),
        ("hex-gomoku:size=5", pattern(32)),
        ("qubic", pattern(32)),
        ("pentago", pattern(64)),
        ("three-player-four:size=8", pattern(32)),
        ("nine-in-a-row:size=12", refined(32, 1)),
        ("quarto", pattern(32)),
        ("shanjari:columns=7,rows=7", pattern(32)),
        ("neutral-four", pattern(32)),
        ("gomoku-freestyle", refined(32, 3)),
        ("renju", refined(64, 1)),
        ("caro:size=34", refined(32, 1)),
        ("connect6:size=11", refined(32, 2)),
        ("tic-tac-toe", refined(32, 2)),
        ("qubic", refined(32, 1)),
        ("pentago", refined(32, 1)),
        ("renju", residual(2, 32)),
        ("three-player-four:columns=9,rows=6", residual(3, 64)),
        ("connect-four", residual(1, 32)),
        ("connect-four", Architecture { family: Family::Nested, channels: 64, blocks: 2 }),
        ("quarto", Architecture { family: Family::Nested, channels: 128, blocks: 3 }),
        ("mnk:m=1,n=9", residual(2, 32)),
    ];
    for (game, architecture) in cases {
        let variant: Variant = game.parse().unwrap();
        let mut weights = Weights::random(&variant, architecture, 1).unwrap();
        if weights.tensors.contains_key("context.weight") {
            // The head of a large board would else be so large that the blocks leave their fixed-point range.
            weights
                .tensors
                .get_mut("head.weight")
                .unwrap()
                .values
                .iter_mut()
                .for_each(|value| *value *= 20.0 / variant.cell_count().max(20) as f32);
        }
        // Through a file, so that both sides see the table as it is stored.
        let weights = Weights::from_bytes(&weights.to_bytes().unwrap()).unwrap();
        let games = positions(&variant, 40);
        let expected = answers(&mut TorchEvaluator::new(&weights, Device::Cpu, 40), &games);
        let network = Network::new(&weights, &variant).unwrap();
        let native: Vec<_> = InstructionSet::available()
            .into_iter()
            .map(|set| answers(&mut *network.evaluator_on(set), &games))
            .collect();
        for answers in &native {
            let is_quantised = architecture.family == Family::Pattern;
            assert_close(answers, &expected, if is_quantised { 0.015 } else { 1e-4 }, game);
            assert!(!is_quantised || *answers == native[0], "{game}: instruction sets differ");
        }
    }
}

#[test]
fn the_device_path_matches_native_inference_from_bits_and_from_bytes() {
    for game in
        ["renju:size=9", "connect6:size=8", "connect-four", "three-player-four", "quixo", "pente:size=9"]
    {
        let variant: Variant = game.parse().unwrap();
        let weights = std::sync::Arc::new(Weights::random(&variant, residual(2, 32), 1).unwrap());
        let games = positions(&variant, 21);
        let mut native = Network::new(&weights, &variant).unwrap().evaluator();
        let normalised = |game: &Game| {
            let mut answer = answers(&mut *native, std::slice::from_ref(game));
            let logits = &mut answer[..game.legal().len()];
            let total = logits.iter().map(|logit| logit.exp()).sum::<f32>().ln();
            logits.iter_mut().for_each(|logit| *logit -= total);
            answer
        };
        // On a board that is nearly empty the search mixes in a policy of its own.
        let games: Vec<Game> = games.into_iter().filter(|game| game.plies() > 2).collect();
        let expected: Vec<f32> = games.iter().flat_map(normalised).collect();
        let lane = DeviceNetwork::new(&weights, Device::Cpu, Precision::Full).unwrap().lanes().remove(0);
        assert_close(&answers(&mut ThroughRows(lane, RowShape::of(&variant)), &games), &expected, 1e-4, game);
    }
}

#[test]
fn the_fused_kernel_matches_autograd() {
    for (game, architecture, threads) in [
        ("renju", pattern(32), 1),
        ("gomoku:columns=12,rows=9", pattern(64), 3),
        ("connect-four", pattern(32), 2),
        ("pentago", pattern(64), 1),
        ("three-player-four:size=8", pattern(32), 1),
        ("seven-in-a-row:size=9", pattern(32), 1),
        ("neutral-four", pattern(32), 2),
        ("hex-gomoku:size=4", pattern(32), 1),
        ("renju", refined(32, 3), 3),
        ("pentago", refined(64, 1), 1),
        ("tic-tac-toe", refined(32, 2), 2),
    ] {
        let variant: Variant = game.parse().unwrap();
        let mut weights = Weights::random(&variant, architecture, 2).unwrap();
        // Large enough for some activations to reach their upper limits.
        weights.tensors.get_mut("table").unwrap().values.iter_mut().for_each(|value| *value *= 5.0);
        let games = positions(&variant, 10);
        let run = |autograd_only: bool| {
            let mut model = Model::from_weights(&weights, Device::Cpu);
            model.set_threads(threads);
            if autograd_only {
                model.use_autograd_only();
            }
            let wave = |like: &Tensor| {
                Tensor::arange(like.numel() as i64, (Kind::Float, Device::Cpu)).sin().view_as(like)
            };
            let (_, shared) = model.parameters_mut().find(|(name, _)| *name == "shared").unwrap();
            tch::no_grad(|| shared.copy_(&(wave(shared) * 0.1)));
            let outputs = model.forward(&games.iter().collect::<Vec<_>>());
            let [policy, value] =
                [&outputs.policy, &outputs.value].map(|logits| (logits * wave(logits)).sum(None));
            let gradients = model
                .backward(&outputs, &policy, &value)
                .into_iter()
                .map(|g| (g.name, to_array(&g.values).values));
            let outputs = [("policy logits", &outputs.policy), ("value logits", &outputs.value)];
            gradients
                .chain(outputs.map(|(name, logits)| (name.to_string(), to_array(logits).values)))
                .collect::<Vec<_>>()
        };
        let (fused, expected) = (run(false), run(true));
        assert_eq!(fused.len(), weights.tensors.len() + 3);
        for ((name, fused), (expected_name, expected)) in fused.iter().zip(&expected) {
            assert_eq!(name, expected_name);
            assert_close(fused, expected, 1e-3, &format!("{game}, {name}"));
        }
    }
}

#[test]
fn exported_weights_include_the_shared_rows() {
    let variant: Variant = "gomoku:size=9".parse().unwrap();
    let mut model = Model::untrained(std::slice::from_ref(&variant), pattern(32), Device::Cpu, 3).unwrap();
    let mut exported = Model::from_weights(&model.to_weights(model.parameters(), 0), Device::Cpu);
    let games = positions(&variant, 10);
    let games: Vec<&Game> = games.iter().collect();
    let [before, after] =
        [&mut model, &mut exported].map(|model| to_array(&model.forward(&games).policy).values);
    assert_close(&after, &before, 1e-4, "policy");
}

/// The logits of the policy and of the value.
fn outputs(model: &mut Model, variant: &Variant) -> Vec<f32> {
    let outputs = model.forward(&positions(variant, 10).iter().collect::<Vec<_>>());
    [outputs.policy, outputs.value].iter().flat_map(|logits| to_array(logits).values).collect()
}

#[test]
fn new_blocks_change_nothing() {
    let variant: Variant = "renju:size=9".parse().unwrap();
    for (small, large) in
        [(pattern(32), refined(32, 2)), (refined(32, 2), refined(32, 4)), (residual(1, 32), residual(3, 32))]
    {
        let mut model = Model::from_weights(&Weights::random(&variant, small, 1).unwrap(), Device::Cpu);
        let before = outputs(&mut model, &variant);
        model.grow(large, 1).unwrap();
        let grown =
            Weights::from_bytes(&model.to_weights(model.parameters(), 0).to_bytes().unwrap()).unwrap();
        assert!(grown.architecture == large && outputs(&mut model, &variant) == before, "{large}");
    }
}

#[test]
fn each_game_of_a_network_is_played_as_it_is_trained() {
    let games =
        ["gomoku:size=9", "renju:size=9", "caro:size=11"].map(|game| game.parse::<Variant>().unwrap());
    for architecture in [refined(32, 1), residual(1, 32)] {
        let mut weights =
            Weights::random(&games[0], architecture, 1).unwrap().adapted_to_all(&games).unwrap();
        let mut rng = fastrand::Rng::with_seed(1);
        for (_, own) in weights.tensors.iter_mut().filter(|(name, _)| name.starts_with("rule_")) {
            // In whole steps of the stored table, to which one game's rows are rounded.
            own.values.fill_with(|| f32::from(rng.i8(-10..=10)) / 64.0);
        }
        let model = Model::to_train(&weights, Device::Cpu);
        let stored =
            Weights::from_bytes(&model.to_weights(model.parameters(), 0).to_bytes().unwrap()).unwrap();
        let reordered =
            stored.adapted_to_all(&[games[1].clone(), games[2].clone(), games[0].clone()]).unwrap();
        for game in &games {
            let alone = |weights: &Weights| {
                outputs(&mut Model::from_weights(&weights.adapted_to(game).unwrap(), Device::Cpu), game)
            };
            let trained = outputs(&mut Model::from_weights(&stored, Device::Cpu), game);
            assert_close(&alone(&stored), &trained, 1e-3, "alone");
            assert_close(&alone(&reordered), &trained, 1e-3, "in another order");
        }
        let told = |game| stored.adapted_to(game).unwrap().tensors[architecture.told_bias()].clone();
        assert!(told(&games[0]) != told(&games[1]) && told(&games[2]) == told(&"caro".parse().unwrap()));
    }
}

struct ThroughRows(Box<dyn Accelerator>, RowShape);

impl Evaluator for ThroughRows {
    fn evaluate(&mut self, leaves: &mut [&mut Leaf]) {
        let (Self(lane, shape), mut inputs) = (self, Vec::new());
        leaves.iter().for_each(|leaf| shape.pack(leaf, &mut Vec::new(), &mut inputs));
        let mut outputs = vec![0.0; leaves.len() * shape.output()];
        lane.evaluate(&inputs, &mut outputs).unwrap();
        outputs.chunks(shape.output()).zip(leaves).for_each(|(row, leaf)| shape.unpack(row, leaf));
    }
}
