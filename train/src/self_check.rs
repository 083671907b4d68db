//! The device path's check of itself. Every part runs the code that `moku train` does.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use moku_arena::{Player, duel};
use moku_base::{format_count, write_atomically};
use moku_engine::Budget;
use moku_games::{Game, Variant};
use moku_infer::{Architecture, Family, Network, Weights};
use moku_model::{
    DeviceNetwork, Gradient, Libtorch, Model, Precision, device_name, full_precision_name, guard,
    select_devices, to_array,
};
use moku_runs::{Config, Run};
use moku_search::{Evaluator, Leaf, OpeningSampler, Rollouts};
use moku_selfplay::{Backend, Generator, Pipeline, Sizes, Tally};
use serde::{Deserialize, Serialize};
use tch::{Device, Tensor};

use crate::coordinator::work;
use crate::device_pool::batched_speed;
use crate::job::{Job, Resources};
use crate::optimiser::Optimiser;
use crate::trainer::Trainer;
use crate::weight_store::untrained_weights;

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

/// The first has none of its own settings. Only the first two are light enough for a CPU.
const RECIPES: [(&str, &str); 5] = [
    ("speed", "network.family = 'residual'"),
    ("speed:laptop", include_str!("../../recipes/laptop.toml")),
    ("speed:gpu-hours", include_str!("../../recipes/gpu-hours.toml")),
    ("speed:gpu-days", include_str!("../../recipes/gpu-days.toml")),
    ("speed:multi-gpu", include_str!("../../recipes/multi-gpu.toml")),
];
/// The least and the most time for one speed.
const MEASUREMENT: (Duration, Duration) = (Duration::from_millis(400), Duration::from_secs(6));

/// The names of the checks, in their order.
pub const CHECKS: [&str; 9] = {
    let [(own, _), (laptop, _), (hours, _), (days, _), (many, _)] = RECIPES;
    ["cuda", "outputs", "gradients", "learning", own, laptop, hours, days, many]
};

/// The result of one check.
#[derive(Default, Serialize, Deserialize)]
pub struct Finding {
    /// One of [`CHECKS`].
    pub name: String,
    /// Whether it passed.
    pub ok: bool,
    /// What was measured, or what is wrong.
    pub detail: String,
    /// The same as numbers.
    pub figures: BTreeMap<String, f64>,
}

impl Finding {
    /// A check that could not be finished.
    pub fn failure(name: &str, error: &anyhow::Error) -> Self {
        Self { name: name.into(), detail: format!("{error:#}"), ..Self::default() }
    }

    fn passed(detail: String) -> Self {
        Self { ok: true, detail, ..Self::default() }
    }
}

/// What the checks work with. On `cpu` they rehearse, with a smaller board and network.
pub struct Checkup<'a> {
    /// The devices to check, and the threads.
    pub resources: Resources<'a>,
    /// The length of the short run.
    pub duration: Duration,
    /// Where its best network goes.
    pub network: &'a Path,
}

impl Checkup<'_> {
    /// Runs one of [`CHECKS`], unless it does not apply to the device.
    pub fn run(&self, name: &str) -> Result<Option<Finding>> {
        let devices = &select_devices(self.resources.device)?[..];
        let recipes = if devices[0] == Device::Cpu { &RECIPES[..2] } else { &RECIPES };
        moku_model::limit_threads(1);
        let result = guard(|| match name {
            "cuda" => devices[0].is_cuda().then(|| cuda().map(Finding::passed)),
            "outputs" => Some(on_each(devices, outputs).map(Finding::passed)),
            "gradients" => Some(on_each(&devices[..1], gradients).map(Finding::passed)),
            "learning" => Some(self.learning(devices[0])),
            _ => recipes.iter().find(|recipe| recipe.0 == name).map(|recipe| self.speed(recipe.1, devices)),
        });
        ensure!(!self.resources.interrupt.load(Relaxed), "the check was interrupted");
        Ok(result.transpose().map(|result| match result.flatten() {
            Ok(finding) => Finding { name: name.into(), ..finding },
            Err(error) => Finding::failure(name, &error),
        }))
    }

    fn learning(&self, device: Device) -> Result<Finding> {
        let scratch = tempfile::tempdir()?;
        let (directory, config) = (scratch.path().join("run"), scratch.path().join("config.toml"));
        let (game, settings) = if device == Device::Cpu {
            ("gomoku-freestyle:size=9", "selfplay = { inference = 'libtorch', first_simulations = 8 }")
        } else {
            ("gomoku-freestyle", "")
        };
        std::fs::write(&config, format!("network.family = 'residual'\n{settings}"))?;
        let (variants, config, duration) = (vec![game.parse()?], Some(config), Some(self.duration));
        let job = Job { directory, variants, config, seed: Some(1), duration, ..Job::default() };
        work(&job, self.resources)?;
        let run = Run::open(&job.directory)?;
        ensure!(!run.checkpoints()?.is_empty(), "the run trained nothing; give it longer with --for");
        let best = run.best_weights()?;
        write_atomically(self.network, &best.to_bytes()?)?;
        ensure!(run.player().exists(), "the run exported no player");

        let hardware = Libtorch { devices: vec![device], precision: Precision::Auto };
        let budget = Some(Budget::Simulations(DUEL.1));
        let player =
            |weights: &Weights| anyhow::Ok(Player::of_weights(weights, &run.variant, &hardware)?.at(budget));
        let players = [&player(&best)?, &player(&untrained_weights(&run)?)?];
        let mut sampler = OpeningSampler::new(&run.variant, 0);
        let openings = (DUEL.0, std::iter::repeat_with(|| sampler.random()));
        let evidence =
            duel(&run.variant, (players, 1), openings, 0, &|| self.resources.interrupt.load(Relaxed))?;
        let (pairs, interval) = (evidence.pairs, evidence.score_interval());
        let [score, low, high] = [pairs.score(), interval[0], interval[1]].map(|share| 100.0 * share);
        let detail = format!(
            "after {} steps, a {} scores {score:.0}% [{low:.0}, {high:.0}] against an untrained one at {game}",
            best.steps, run.config.network
        );
        let mut figures = run.metrics()?.scalars;
        figures.extend([("steps".into(), best.steps as f64), ("score".into(), pairs.score())]);
        Ok(Finding { ok: low > 50.0, figures, ..Finding::passed(detail) })
    }

    /// Self-play and training, each with the devices to itself.
    fn speed(&self, recipe: &str, devices: &[Device]) -> Result<Finding> {
        let (variant, changes): (Variant, _) = ("gomoku-freestyle".parse()?, recipe.parse()?);
        let config = Config::from_changes(&variant, devices[0] == Device::Cpu, &changes)?;
        let duration = (self.duration / 8).clamp(MEASUREMENT.0, MEASUREMENT.1);
        let weights = Weights::random(&variant, config.network, 0)?;

        let mut generator = Generator::new(&variant, config.search, 2, 0);
        let is_enough = |tally: &Tally| tally.samples > 2 * config.training.batch_size;
        let (games, _) = generator.play(&mut Backend::inline(Rollouts::new(0)), 2, is_enough)?;
        let mut trainer = Trainer::new(Model::from_weights(&weights, devices[0]), &config, 0, 1);
        let precision = if trainer.adapt(true) { "bf16" } else { full_precision_name(devices[0]) };
        let trained = trainer.speed(games, duration)?;

        let speed = batched_speed(weights, devices, self.resources.threads, duration)?;
        ensure!(speed.self_play > 0.0, "self-play evaluated nothing in {duration:?}");
        let detail = format!(
            "{}: self-play makes {} evaluations/s, {:.0}% of the bare network's {}, with the devices {:.0}% busy \
             ({}; {:.0}% full); training takes {} samples/s in {precision}",
            config.network,
            format_count(speed.self_play),
            100.0 * speed.self_play / speed.bare,
            format_count(speed.bare),
            100.0 * speed.busy,
            speed.setting,
            100.0 * speed.batch_fill,
            format_count(trained),
        );
        let figures = [
            ("speed/evaluations_per_second", speed.self_play),
            ("speed/bare_evaluations_per_second", speed.bare),
            ("speed/trained_samples_per_second", trained),
            ("device/busy", speed.busy),
            ("device/batch_fill", speed.batch_fill),
            ("waiting/search_for_device", speed.waiting),
        ];
        let figures = figures.map(|(tag, value)| (tag.into(), value)).into();
        Ok(Finding { figures, ..Finding::passed(detail) })
    }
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
    let query = ["--query-gpu=name,driver_version", "--format=csv,noheader"];
    let cards = Command::new("nvidia-smi").args(query).output().map(|cards| cards.stdout).unwrap_or_default();
    let cards = String::from_utf8_lossy(&cards).trim().replace('\n', "; ");
    let (cudnn, count) = (tch::utils::version_cudnn(), tch::Cuda::device_count());
    Ok(format!("linked, with cuDNN {cudnn} and {count} GPUs: {cards}"))
}

fn positions(variant: &Variant) -> Result<Vec<Game>> {
    let mut sampler = OpeningSampler::new(variant, 0);
    (0..32).map(|_| Game::from_actions(variant, &sampler.random())).collect()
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
        let pipeline = Pipeline::start(&variant, vec![half.lanes()], Sizes::EAGER);
        let mut client = pipeline.client();
        let actual = answers(&mut client);
        client.check()?;
        ensure!(
            half.precision_name() != full_precision_name(device),
            "a {network} gives NaN in half precision"
        );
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
    let precision = if is_mixed { "bf16" } else { full_precision_name(device) };
    Ok(format!("cosines of {least:.4} or more with the CPU's, in {precision}"))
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
        Tensor::from_slice(&Vec::from_iter(model.parameters().values().flat_map(|one| to_array(one).values)))
    };
    let mut model = Model::from_weights(weights, device);
    let before = all(&model);
    let gradients: Vec<_> = gradients.iter().map(moved).collect();
    Optimiser::new(&model).step(&mut model, &gradients, 0.01, &settings);
    all(&model) - before
}
