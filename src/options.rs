//! Options that several commands share.

use std::fmt::Display;
use std::io::Write;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result};
use moku_arena::{Player, PlayerSpec};
use moku_base::input_error;
use moku_engine::Budget;
use moku_games::Variant;
use moku_infer::Library;
use moku_model::Libtorch;
use moku_player::{Target, attach, find_template};
use moku_train::{Exporter, Resources};
use serde::Serialize;

pub const GLOSSARY: &str = "\
GAME is an id from `moku games` or a variant's .toml file, with optional parameters: gomoku:size=9,opening=swap2
MOVES is \"h8 i9\" or h8i9; a1 is Gomocup's 0,0
PLAYER is random, mcts, builtin, a run directory, a weight file or pbrain:COMMAND, with an optional budget: \
@400 simulations or @100ms";

#[derive(clap::Args)]
pub struct Output {
    /// Print JSON instead of text
    #[arg(long)]
    pub json: bool,
}

impl Output {
    /// Prints a command's result to standard output, in the form asked for.
    pub fn print<T: Display>(&self, json: &impl Serialize, text: impl FnOnce() -> T) -> Result<()> {
        print(if self.json { serde_json::to_string_pretty(json)? } else { text().to_string() })
    }
}

#[derive(Debug)]
struct ClosedOutput;

impl Display for ClosedOutput {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("standard output is closed")
    }
}

/// Prints a line to standard output, without `println!`'s panic when that fails.
pub fn print(text: impl Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{}", text.to_string().trim_end()) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Err(error).context(ClosedOutput),
        result => result.context("cannot write to standard output"),
    }
}

/// Whether the reader of the output, such as `head`, has had enough.
pub fn is_closed_output(error: &anyhow::Error) -> bool {
    error.is::<ClosedOutput>()
}

#[derive(clap::Args)]
pub struct Threads {
    /// Threads to use [default: all cores]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    pub fn count(&self) -> usize {
        self.threads.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from)
    }

    /// What training gets to work with.
    pub fn for_training<'a>(&self, device: &'a str, interrupt: &'a AtomicBool) -> Resources<'a> {
        let exporter = || -> Result<Exporter> {
            let template = find_template(Target::Linux)?;
            Ok(Box::new(move |weights, program| {
                let mut networks = Library::default();
                networks.push(weights)?;
                attach(&template, &networks, program)
            }))
        };
        Resources { device, threads: self.count(), interrupt, exporter }
    }
}

#[derive(clap::Args)]
pub struct Seed {
    /// Makes the random choices repeatable [default: a new one each time]
    #[arg(long)]
    pub seed: Option<u64>,
}

impl Seed {
    pub fn value(&self) -> u64 {
        self.seed.unwrap_or_else(|| fastrand::u32(..).into())
    }
}

#[derive(clap::Args)]
pub struct Settings {
    /// A setting for the player: INFO for an engine, otherwise a search or time setting
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl Settings {
    pub fn apply(&self, player: &mut Player) -> Result<()> {
        apply_settings(&self.set, |key, value| player.set(key, value))
    }
}

/// Hands each `KEY=VALUE` of `--set` to `set`.
pub fn apply_settings(settings: &[String], mut set: impl FnMut(&str, &str) -> Result<()>) -> Result<()> {
    settings.iter().try_for_each(|setting| {
        let pair = setting.split_once('=').filter(|(key, value)| !key.is_empty() && !value.is_empty());
        let pair = pair.ok_or_else(|| input_error!("write it as KEY=VALUE, such as exploration=0.5"));
        pair.and_then(|(key, value)| set(key, value)).with_context(|| format!("--set {setting}"))
    })
}

/// Reads a positive length of time of at most ten years, such as `90s` or `1h30m`.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let duration = humantime::parse_duration(&text.to_lowercase())
        .map_err(|error| format!("{error}; write it as 90s, 10m or 1h30m"))?;
    let is_sensible = !duration.is_zero() && duration.as_secs() <= 10 * 366 * 86_400;
    is_sensible.then_some(duration).ok_or_else(|| "give a time above zero and below ten years".into())
}

/// As [`parse_duration`], but zero will do.
pub fn parse_duration_or_zero(text: &str) -> Result<Duration, String> {
    if humantime::parse_duration(text) == Ok(Duration::ZERO) {
        Ok(Duration::ZERO)
    } else {
        parse_duration(text)
    }
}

#[derive(clap::Args)]
pub struct DeviceOption {
    /// Where residual networks play: auto, cpu, cuda, a list such as cuda:0,cuda:1, or libtorch, which is the CPU in
    /// a GPU's role. In a match, auto leaves a player that goes by the clock on the CPU, as in a tournament
    #[arg(long, default_value = "auto")]
    device: String,
}

impl DeviceOption {
    pub fn hardware(&self) -> Result<Libtorch> {
        Libtorch::select(&self.device)
    }

    /// A player of a match, which may have a game clock.
    pub fn player(&self, spec: &PlayerSpec, variant: &Variant, has_clock: bool) -> Result<Player> {
        let is_timed = has_clock || matches!(spec.budget, Some(Budget::Time(_)));
        match is_timed && self.device.trim().eq_ignore_ascii_case("auto") {
            true => Player::new(spec, variant),
            false => Player::on(spec, variant, &self.hardware()?),
        }
    }
}
