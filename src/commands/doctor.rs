use anyhow::{Result, ensure};
use moku_base::{row, table};
use moku_games::{Game, Variant};
use moku_infer::simd::InstructionSet;
use moku_infer::{Architecture, Family, Library, Network, Weights};
use moku_model::{
    TorchEvaluator, cuda_status, guard, has_nvidia_driver, is_cuda_linked, loaded_libtorch, select_device,
};
use moku_player::{Target, find_template};
use moku_search::{Evaluator, Leaf};
use serde::Serialize;
use serde_json::json;

use crate::options::Output;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    /// `ok`, `note` for something optional that is absent, or `problem`.
    state: &'static str,
    detail: String,
}

pub fn run(args: Args) -> Result<()> {
    let check = |name, if_failed, result: Result<String>| match result {
        Ok(detail) => Check { name, state: "ok", detail },
        Err(error) => Check { name, state: if_failed, detail: format!("{error:#}") },
    };
    let template = |target| find_template(target).map(|path| path.display().to_string());
    let shipped: Vec<String> = Library::builtin().games().map(Variant::to_string).collect();
    let checks = [
        check("processor", "problem", processor()),
        check("libtorch", "problem", libtorch()),
        check("gpu", if has_nvidia_driver() { "problem" } else { "note" }, gpus()),
        check("builtin", "note", Ok(shipped.join(", "))),
        check("player", "problem", template(Target::Linux)),
        check("windows player", "note", template(Target::Windows)),
    ];
    let problems = checks.iter().filter(|check| check.state == "problem").count();
    let version = env!("CARGO_PKG_VERSION");
    args.output.print(&json!({ "version": version, "ok": problems == 0, "checks": checks }), || {
        let rows = checks.iter().map(|check| row![check.state, check.name, check.detail]);
        format!("moku {version}\n{}", table("", rows))
    })?;
    ensure!(problems == 0, "{problems} of the checks failed");
    Ok(())
}

fn processor() -> Result<String> {
    let names: Vec<_> = InstructionSet::available().into_iter().map(InstructionSet::name).collect();
    let (wanted, chosen) =
        (std::env::var(InstructionSet::OVERRIDE).unwrap_or_default(), InstructionSet::chosen().name());
    ensure!(
        wanted.is_empty() || wanted.eq_ignore_ascii_case(chosen),
        "{}={wanted} is ignored: this processor has {}",
        InstructionSet::OVERRIDE,
        names.join(", ")
    );
    Ok(format!("{} cores; using {chosen} of {}", std::thread::available_parallelism()?, names.join(", ")))
}

fn libtorch() -> Result<String> {
    let version = moku_model::check_libtorch()?;
    let places = [std::env::current_exe()?.with_file_name("libtorch/lib"), env!("MOKU_LIBTORCH").into()];
    let built = places.iter().find_map(|place| place.canonicalize().ok()).unwrap_or_default();
    let loaded = loaded_libtorch().unwrap_or_else(|| built.clone());
    ensure!(
        loaded == built || !built.exists(),
        "moku should use the libtorch in {}, but has loaded the one in {}; take that out of LD_LIBRARY_PATH, or \
         rebuild for it with `make LIBTORCH=DIR`",
        built.display(),
        loaded.display()
    );
    agreement("cpu")?;
    Ok(format!(
        "works, {} CUDA: {version} from {}",
        if is_cuda_linked() { "with" } else { "without" },
        loaded.display()
    ))
}

fn gpus() -> Result<String> {
    let count = cuda_status().map_err(anyhow::Error::msg)?;
    (0..count).try_for_each(|index| agreement(&format!("cuda:{index}")))?;
    Ok(format!("{count} with CUDA, agreeing with the CPU; `moku gpu-check` tests training on them"))
}

/// Runs a small network in libtorch on the device, and natively.
fn agreement(device: &str) -> Result<()> {
    let variant: Variant = "gomoku:size=9".parse()?;
    let weights =
        Weights::random(&variant, Architecture { family: Family::Residual, channels: 32, blocks: 2 }, 0)?;
    let game = Game::from_moves(&variant, "e5 d4 f4")?;
    let logits = |evaluator: &mut dyn Evaluator| {
        let mut leaf = Leaf::new(game.clone());
        evaluator.evaluate(&mut [&mut leaf]);
        leaf.logits().to_vec()
    };
    let native = logits(&mut *Network::new(&weights, &variant)?.evaluator());
    let place = select_device(device)?;
    let torch = guard(|| logits(&mut TorchEvaluator::new(&weights, place, 1)))?;
    // GPUs convolve with 10-bit mantissas by default.
    let agrees = native.iter().zip(&torch).all(|(a, b)| (a - b).abs() < 0.02);
    ensure!(agrees, "libtorch on {device} and native inference give different results; rebuild with `make`");
    Ok(())
}
