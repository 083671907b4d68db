//! The device path's check of itself. Every part runs the code that `moku train` does.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use moku_arena::{Duellist, duel};
use moku_base::format_count;
use moku_games::{Game, Variant};
use moku_infer::{Architecture, Family, Network, Weights};
use moku_model::{DeviceNetwork, Gradient, Model, Precision, device_name, guard, select_devices, to_array};
use moku_search::{Evaluator, Leaf, OpeningSampler};
use moku_selfplay::DirectEvaluator;
use serde::Serialize;
use tch::{Device, Tensor};

use crate::optimiser::Optimiser;
use crate::run::Run;
use crate::{Config, Job, Stages, batched_speed, work};

const NETWORKS: [Architecture; 2] = [
    Architecture { family: Family::Residual, channels: 64, blocks: 2 },
    Architecture { family: Family::Nested, channels: 64, blocks: 2 },
];
const PATTERN: Architecture = Architecture { family: Family::Pattern, channels: 32, blocks: 0 };
/// Of the logarithm of a probability, and of a chance. Rounding to bf16 makes about a fifth of this.
const LARGEST_ERROR: f32 = 0.05;
/// The cosine between a gradient in mixed precision and the CPU's.
const LEAST_COSINE: f64 = 0.98;
/// Pairs of games between the network of the short run and an untrained one, which search so little that the
/// networks decide.
const DUEL: (usize, u32) = (100, 4);

/// Gives what it measured, or what is wrong.
type Check<'a> = Box<dyn Fn() -> Result<String> + 'a>;

/// The result of one check.
#[derive(Serialize)]
pub struct Finding {
    /// `cuda`, `outputs`, `gradients`, `learning` or `speed`.
    pub name: &'static str,
    /// Whether it passed.
    pub ok: bool,
    /// What was measured, or what is wrong.
    pub detail: String,
}

/// Checks the devices that `--device` names, with a run of `duration`, and passes each finding to `report`. On
/// `cpu` it rehearses with a smaller game and network.
pub fn check_devices(
    names: &str,
    threads: usize,
    duration: Duration,
    interrupt: &AtomicBool,
    report: &mut dyn FnMut(Finding),
) -> Result<()> {
    let devices = &select_devices(names)?[..];
    moku_model::limit_threads(1);
    let mut checks: Vec<(_, Check)> = vec![
        ("outputs", Box::new(|| on_each(devices, outputs))),
        ("gradients", Box::new(|| on_each(&devices[..1], gradients))),
        ("learning", Box::new(|| learning(names, devices[0], threads, duration, interrupt))),
        ("speed", Box::new(|| speed(devices, threads, duration / 8))),
    ];
    if devices[0].is_cuda() {
        checks.insert(0, ("cuda", Box::new(cuda)));
    }
    for (name, check) in checks {
        let result = guard(check).flatten();
        ensure!(!interrupt.load(Relaxed), "the check was interrupted");
        report(Finding {
            name,
            ok: result.is_ok(),
            detail: result.unwrap_or_else(|error| format!("{error:#}")),
        });
    }
    Ok(())
}

fn on_each(devices: &[Device], check: fn(Device) -> Result<String>) -> Result<String> {
    let details = devices.iter().map(|&device| {
        Ok(format!("{}: {}", device_name(device), check(device).with_context(|| device_name(device))?))
    });
    Ok(details.collect::<Result<Vec<_>>>()?.join("; "))
}

fn cuda() -> Result<String> {
    ensure!(moku_model::is_cuda_linked(), "libtorch_cuda.so is not loaded; rebuild with `make TORCH=cuda`");
    ensure!(
        tch::Cuda::cudnn_is_available(),
        "cuDNN is missing, so convolutions are slow; rebuild with `make TORCH=cuda`"
    );
    Ok(format!("linked, with cuDNN {} and {} GPUs", tch::utils::version_cudnn(), tch::Cuda::device_count()))
}

fn positions(variant: &Variant) -> Result<Vec<Game>> {
    let mut sampler = OpeningSampler::new(variant, 0);
    (0..32).map(|_| Game::from_actions(variant, &sampler.random())).collect()
}

fn on_device(weights: &Weights, device: Device, precision: Precision) -> Result<DirectEvaluator> {
    let network = DeviceNetwork::new(&Arc::new(weights.clone()), device, precision)?;
    Ok(DirectEvaluator::new(&weights.variant, network.lane(), 2 * DUEL.0))
}

/// The device in half precision against Moku's own inference, which shares no code with libtorch.
fn outputs(device: Device) -> Result<String> {
    let variant: Variant = "renju:size=9".parse()?;
    let games = positions(&variant)?;
    let answers = |evaluator: &mut dyn Evaluator| {
        let mut leaves: Vec<Leaf> = games.iter().cloned().map(Leaf::new).collect();
        evaluator.evaluate(&mut leaves.iter_mut().collect::<Vec<_>>());
        let normalised = |leaf: &Leaf| {
            let total = leaf.logits().iter().map(|logit| logit.exp()).sum::<f32>().ln();
            leaf.logits().iter().map(|logit| logit - total).chain(leaf.value().0).collect::<Vec<_>>()
        };
        leaves.iter().flat_map(normalised).collect::<Vec<_>>()
    };
    let mut largest = 0.0_f32;
    for network in NETWORKS {
        let weights = Weights::random(&variant, network, 1)?;
        let expected = answers(&mut *Network::new(&weights, &variant)?.evaluator());
        let half = DeviceNetwork::new(&Arc::new(weights), device, Precision::Half)?;
        let actual = answers(&mut DirectEvaluator::new(&variant, half.lane(), games.len()));
        ensure!(half.precision_name() != "fp32", "a {network} gives NaN in half precision");
        for (a, b) in actual.iter().zip(expected) {
            ensure!((a - b).abs() < LARGEST_ERROR, "a {network} gives {a} where the CPU gives {b}");
            largest = largest.max((a - b).abs());
        }
    }
    Ok(format!("within {largest:.4} of native inference, in half precision"))
}

fn gradients(device: Device) -> Result<String> {
    let variant: Variant = "renju:size=9".parse()?;
    let (games, mut least, mut is_mixed) = (positions(&variant)?, 1.0_f64, false);
    for network in [PATTERN].into_iter().chain(NETWORKS) {
        let weights = Weights::random(&variant, network, 1)?;
        let mut gradients = |device, precision| {
            let mut model = Model::from_weights(&weights, device);
            is_mixed = model.set_precision(precision);
            let outputs = model.forward(&games.iter().collect::<Vec<_>>());
            let [policy, value] = [&outputs.policy, &outputs.value].map(|logits| logits.square().mean(None));
            model.backward(&outputs, &policy, &value)
        };
        let expected = gradients(Device::Cpu, Precision::Full);
        let precision = if device == Device::Cpu { Precision::Half } else { Precision::Auto };
        for (actual, expected) in gradients(device, precision).iter().zip(&expected) {
            let [a, b] =
                [actual, expected].map(|gradient| Tensor::from_slice(&to_array(&gradient.values).values));
            let cosine = (a.dot(&b) / a.norm() / b.norm()).double_value(&[]);
            ensure!(
                cosine > LEAST_COSINE,
                "the gradient of a {network}'s {} has a cosine of {cosine} with the CPU's",
                actual.name
            );
            least = least.min(cosine);
        }
        let [actual, expected] =
            [device, Device::Cpu].map(|device| after_a_step(&weights, &expected, device));
        ensure!(
            (&actual - &expected).norm().double_value(&[]) < 0.05 * expected.norm().double_value(&[]),
            "the optimiser moves a {network} otherwise than on the CPU"
        );
    }
    Ok(format!("cosines of {least:.4} or more with the CPU's, in {}", if is_mixed { "bf16" } else { "fp32" }))
}

/// What one step of the optimiser on `device` adds to the parameters.
fn after_a_step(weights: &Weights, gradients: &[Gradient], device: Device) -> Tensor {
    let settings = Config::defaults(&weights.variant, true, Some(weights.architecture.family)).training;
    let moved = |Gradient { name, rows, values }: &Gradient| Gradient {
        name: name.clone(),
        rows: rows.as_ref().map(|rows| rows.to_device(device)),
        values: values.to_device(device),
    };
    let all = |model: &Model| {
        Tensor::from_slice(
            &model.parameters().values().flat_map(|tensor| to_array(tensor).values).collect::<Vec<_>>(),
        )
    };
    let mut model = Model::from_weights(weights, device);
    let before = all(&model);
    Optimiser::new(&model).step(
        &mut model,
        &gradients.iter().map(moved).collect::<Vec<_>>(),
        0.01,
        &settings,
    );
    all(&model) - before
}

fn learning(
    names: &str,
    device: Device,
    threads: usize,
    duration: Duration,
    interrupt: &AtomicBool,
) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let (directory, config) = (scratch.path().join("run"), scratch.path().join("config.toml"));
    let (game, settings) = if device == Device::Cpu {
        (
            "connect-four",
            "selfplay = { inference = 'libtorch', first_simulations = 8 }\nevaluation.games = 2\n",
        )
    } else {
        ("gomoku-freestyle:size=9", "")
    };
    std::fs::write(&config, format!("network.family = 'residual'\n{settings}"))?;
    work(&Job {
        stages: Stages::All,
        directory: directory.clone(),
        variant: Some(game.parse()?),
        config: Some(config),
        from: None,
        device: names.into(),
        threads,
        seed: Some(1),
        duration: Some(duration),
        games: None,
        interrupt,
    })?;
    let run = Run::open(&directory)?;
    let steps = run.checkpoints()?.pop().context("the run trained nothing; give it longer with --for")?;
    ensure!(run.player().exists(), "the run exported no player");
    let untrained = Model::untrained(&run.variant, run.config.network, Device::Cpu, run.seed)?;
    let mut trained = on_device(&run.load_checkpoint(steps)?, device, Precision::Auto)?;
    let mut untrained = on_device(&untrained.to_weights(untrained.parameters(), 0), device, Precision::Auto)?;
    let mut sampler = OpeningSampler::new(&run.variant, 0);
    let openings: Vec<_> = (0..DUEL.0).map(|_| sampler.random()).collect();
    let sides = [&mut trained, &mut untrained].map(|evaluator| Duellist {
        evaluator,
        params: run.config.search,
        simulations: DUEL.1,
    });
    let pairs = duel(&run.variant, &openings, sides, 0, &|| interrupt.load(Relaxed));
    let [score, low, high] =
        [pairs.score(), pairs.score_interval()[0], pairs.score_interval()[1]].map(|share| 100.0 * share);
    let detail = format!(
        "after {steps} steps, a {} scores {score:.0}% [{low:.0}, {high:.0}] against an untrained one at {game}",
        run.config.network
    );
    ensure!(low > 50.0, "{detail}");
    Ok(detail)
}

fn speed(devices: &[Device], threads: usize, duration: Duration) -> Result<String> {
    let variant: Variant = "gomoku-freestyle".parse()?;
    let network = Config::defaults(&variant, devices[0] == Device::Cpu, Some(Family::Residual)).network;
    moku_model::limit_threads(1);
    let speed = batched_speed(Weights::random(&variant, network, 0)?, devices, threads, duration)?;
    Ok(format!(
        "self-play makes {} evaluations/s, {:.0}% of the bare network's {} ({network} at {variant}; {}; batches \
         {:.0}% full; search threads wait {:.0}% of the time)",
        format_count(speed.self_play),
        100.0 * speed.self_play / speed.bare,
        format_count(speed.bare),
        speed.setting,
        100.0 * speed.batch_fill,
        100.0 * speed.waiting
    ))
}
