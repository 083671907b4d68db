//! Any player, behind one interface.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use moku_base::{input_error, unknown};
use moku_engine::{Budget, Engine};
use moku_games::Variant;
use moku_infer::{Devices, Hardware, Native, PlaySettings, Weights};
use moku_selfplay::{Pipeline, Sizes};

use crate::brain::Brain;
use crate::fingerprint::Fingerprint;
use crate::spec::{Kind, PlayerSpec};

const MOST_THREADS: usize = 128;

pub(crate) enum Source {
    Random,
    Engine(Engine),
    /// An outside program.
    Brain(Brain),
}

/// A player, ready for any number of games of one variant.
pub struct Player {
    /// Its specification and settings.
    name: String,
    pub(crate) source: Source,
    pub(crate) opens_at_random: bool,
    /// Tells networks apart that go by one name, as a run's do while it trains.
    fingerprint: Option<u64>,
    /// Whether it stands for the `builtin` of another release, whose games it must not add to.
    pub(crate) is_retired: bool,
    /// Where its network is on devices.
    pipeline: Option<Arc<Pipeline>>,
}

impl Player {
    /// As [`Self::on`], with Moku's own inference.
    pub fn new(spec: &PlayerSpec, variant: &Variant) -> Result<Self> {
        Self::on(spec, variant, &Native)
    }

    /// Loads the network or starts the program, and refuses a player that cannot play `variant`. It says on standard
    /// error if the network is for another game.
    pub fn on(spec: &PlayerSpec, variant: &Variant, hardware: &dyn Hardware) -> Result<Self> {
        Self::load(spec, variant, hardware, true)
    }

    /// As [`Self::on`], for work that is not playing to win, and so searches every move.
    pub fn without_books(spec: &PlayerSpec, variant: &Variant, hardware: &dyn Hardware) -> Result<Self> {
        Self::load(spec, variant, hardware, false)
    }

    fn load(spec: &PlayerSpec, variant: &Variant, hardware: &dyn Hardware, has_books: bool) -> Result<Self> {
        let source = match &spec.kind {
            Kind::Random => Source::Random,
            Kind::Rollouts => Source::Engine(Engine::rollouts().at(spec.budget)),
            Kind::Brain(command) => Source::Brain(Brain::new(command, spec.budget, variant)?),
            Kind::Builtin | Kind::Path(_) => {
                let weights = spec.weights(Some(variant))?;
                let mut player = Self::of_weights(&weights, variant, hardware)?.at(spec.budget);
                if has_books && let Source::Engine(engine) = &mut player.source {
                    engine.open_books(&weights, variant)?;
                }
                spec.note_if_foreign(&weights, variant);
                return Ok(player.named(spec.to_string()));
            }
        };
        Ok(Self::of_source(source).named(spec.to_string()))
    }

    fn of_source(source: Source) -> Self {
        let (name, fingerprint, pipeline) = Default::default();
        Self { name, source, opens_at_random: false, fingerprint, is_retired: false, pipeline }
    }

    /// A network with the settings of its file, on `hardware` if that takes it. It has no name, budget or book.
    pub fn of_weights(weights: &Weights, variant: &Variant, hardware: &dyn Hardware) -> Result<Self> {
        let values = weights.tensors.values().flat_map(|array| &array.values);
        // Stored matches know a network with the usual settings by its weights alone.
        let is_usual = weights.settings == PlaySettings::default();
        let settings = if is_usual { Vec::new() } else { serde_json::to_vec(&weights.settings)? };
        let books = if weights.books.is_empty() { Vec::new() } else { serde_json::to_vec(&weights.books)? };
        let bytes = values.flat_map(|value| value.to_le_bytes()).chain(settings).chain(books);
        let fingerprint = Fingerprint::of_bytes(bytes);
        Ok(match hardware.load(weights, variant)? {
            Some(devices) => Self::of_devices(devices, variant, weights.settings, fingerprint),
            None => Self::of_network(Engine::native(weights, variant)?, fingerprint, None),
        })
    }

    /// The network that `devices` evaluate, and that `fingerprint` tells from others. It has no name or budget.
    pub fn of_devices(devices: Devices, variant: &Variant, settings: PlaySettings, fingerprint: u64) -> Self {
        let pipeline = Arc::new(Pipeline::start(variant, devices, Sizes::EAGER));
        let own = pipeline.clone();
        Self::of_network(
            Engine::with_network(settings, move || Box::new(own.client())),
            fingerprint,
            Some(pipeline),
        )
    }

    fn of_network(engine: Engine, fingerprint: u64, pipeline: Option<Arc<Pipeline>>) -> Self {
        Self { fingerprint: Some(fingerprint), pipeline, ..Self::of_source(Source::Engine(engine)) }
    }

    /// The same under another name.
    pub fn named(self, name: String) -> Self {
        Self { name, ..self }
    }

    /// An outside program gets the setting as `INFO`. For other players the key is `opening`, `threads` or one of
    /// [`PlaySettings`].
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        match (&mut self.source, key, value) {
            (Source::Brain(brain), ..) => brain.set(key, value)?,
            (_, "opening", "random" | "search") => {
                if let Source::Engine(engine) = &mut self.source {
                    engine.book = Arc::default();
                }
                self.opens_at_random = value == "random";
            }
            (_, "opening", _) => return Err(unknown("way to open", value, ["random", "search"])),
            (Source::Engine(engine), "threads", _) => {
                let threads = value.parse().ok().filter(|threads| (1..=MOST_THREADS).contains(threads));
                engine.threads = threads
                    .ok_or_else(|| input_error!("threads is from 1 to {MOST_THREADS}, not `{value}`"))?;
            }
            (Source::Engine(engine), ..) => engine.settings.set(key, value, &["threads", "opening"])?,
            (Source::Random, ..) => {
                return Err(input_error!("`random` has no settings; name another player"));
            }
        }
        self.name += &format!(" {key}={value}");
        Ok(())
    }

    /// If this is `builtin`, and a `stored` identity differs only in the network, it goes by that from now on.
    pub(crate) fn retire_for(&mut self, stored: &str) {
        let hash = stored.strip_prefix(&format!("{} (network ", self.name));
        let earlier = hash.and_then(|hash| u64::from_str_radix(hash.strip_suffix(')')?, 16).ok());
        if self.is_builtin() && earlier.is_some() && earlier != self.fingerprint {
            (self.fingerprint, self.is_retired) = (earlier, true);
        }
    }

    /// If this is `builtin`, it may add no game to a stored match.
    pub fn retire(&mut self) {
        self.is_retired = self.is_builtin();
    }

    fn is_builtin(&self) -> bool {
        self.name.split(['@', ' ']).next() == Some("builtin")
    }

    pub(crate) fn keep_to_the_graph(&mut self) {
        if let Source::Engine(engine) = &mut self.source {
            engine.settings.search.alpha_beta_from = u32::MAX;
        }
    }

    /// The same player with another budget. It shares the network; an outside program loses its settings.
    pub fn at(&self, budget: Option<Budget>) -> Self {
        let source = match &self.source {
            Source::Random => Source::Random,
            Source::Engine(engine) => Source::Engine(engine.at(budget)),
            Source::Brain(brain) => Source::Brain(brain.at(budget)),
        };
        Self { name: self.name.clone(), source, pipeline: self.pipeline.clone(), ..*self }
    }

    /// Whether it is `random`.
    pub fn is_random(&self) -> bool {
        matches!(self.source, Source::Random)
    }

    /// Its specification, followed by its settings.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its engine, unless it is an outside program or moves at random.
    pub fn engine(&self) -> Option<&Engine> {
        if let Source::Engine(engine) = &self.source { Some(engine) } else { None }
    }

    /// Loads a player for work that needs values, which only Moku's own searches give.
    pub fn load_engine(spec: &PlayerSpec, variant: &Variant, hardware: &dyn Hardware) -> Result<Engine> {
        let player = (!matches!(spec.kind, Kind::Brain(_)))
            .then(|| Self::without_books(spec, variant, hardware))
            .transpose()?;
        let engine = player.and_then(|player| player.engine().cloned());
        engine.ok_or_else(|| {
            input_error!("{spec} reports no values; use mcts, builtin, a run directory or a weight file")
        })
    }

    /// A hash of its network and that network's settings and books, if it has one.
    pub fn fingerprint(&self) -> Option<u64> {
        self.fingerprint
    }

    /// The queue to its network's devices, if it is on any.
    pub fn pipeline(&self) -> Option<&Pipeline> {
        self.pipeline.as_deref()
    }

    /// Whether its games may wait while its thread plays others.
    pub(crate) fn can_wait(&self) -> bool {
        !matches!(self.source, Source::Brain(_)) && self.time_budget(false).is_none()
    }

    /// The name, with whatever else must stay the same for results to be added up.
    pub(crate) fn identity(&self) -> String {
        self.fingerprint
            .map_or_else(|| self.name.clone(), |network| format!("{} (network {network:016x})", self.name))
    }

    pub(crate) fn brain(&self) -> Option<&Brain> {
        if let Source::Brain(brain) = &self.source { Some(brain) } else { None }
    }

    /// The time for a move, if that is its budget.
    pub fn time_budget(&self, has_game_clock: bool) -> Option<Duration> {
        match &self.source {
            Source::Engine(Engine { budget: Some(Budget::Time(time)), .. }) => Some(*time),
            Source::Brain(brain) => brain.time_budget(has_game_clock),
            _ => None,
        }
    }
}
