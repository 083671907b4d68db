//! Moku's own players: an evaluator, search constants and a budget.

use std::hash::Hasher;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_base::{input_error, note, require, unknown};
use moku_games::{Action, Game, Variant};
use moku_infer::Network;
use moku_search::{Evaluator, Limits, Rollouts, Search, SearchParams};

use crate::clock::Clock;
use crate::fingerprint::Fingerprint;
use crate::spec::Kind;
use crate::{Budget, PlayerSpec};

const MEMORY_PER_SIMULATION: usize = 8192;
const MOST_MEMORY: usize = 256 << 20;
const MOST_THREADS: usize = 128;

/// A player that searches, ready for one variant. It is shared among games, each of which has a [`Thinker`].
#[derive(Clone)]
pub struct Searcher {
    network: Option<Network>,
    pub(crate) params: SearchParams,
    pub(crate) budget: Option<Budget>,
    threads: usize,
    /// Tells networks apart that go by one name, as a run's do while it trains.
    pub(crate) fingerprint: u64,
}

impl Searcher {
    /// Loads the network, if there is one, and says on standard error if it is for another game.
    pub fn new(spec: &PlayerSpec, variant: &Variant) -> Result<Self> {
        require!(
            !matches!(spec.kind, Kind::Random | Kind::Engine(_)),
            "{spec} reports no values; use mcts, builtin, a run directory or a weight file"
        );
        let params = SearchParams::for_rollouts();
        let rollouts = Self { network: None, params, budget: spec.budget, threads: 1, fingerprint: 0 };
        if spec.kind == Kind::Rollouts {
            return Ok(rollouts);
        }
        let weights = spec.weights(Some(variant))?;
        let network = Some(Network::new(&weights, variant)?);
        if !weights.variant.has_rules_of(variant) {
            note!("note: {spec} was trained for {}, and may be weaker at {variant}", weights.variant);
        }
        let mut fingerprint = Fingerprint::default();
        let values = weights.tensors.values().flat_map(|array| &array.values);
        values.for_each(|value| fingerprint.write_u32(value.to_bits()));
        Ok(Self { network, params: SearchParams::default(), fingerprint: fingerprint.finish(), ..rollouts })
    }

    pub(crate) fn at(&self, budget: Option<Budget>) -> Self {
        Self { budget, ..self.clone() }
    }

    /// A hash of its network's weights, if it has one.
    pub fn fingerprint(&self) -> Option<u64> {
        self.network.as_ref().map(|_| self.fingerprint)
    }

    /// The simulations for an action when neither a budget nor a clock is given.
    pub(crate) fn default_simulations(&self) -> u32 {
        if self.network.is_some() { 800 } else { 10_000 }
    }

    /// Changes `threads` or a field of [`SearchParams`].
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        if key == "threads" {
            let threads = value.parse().ok().filter(|threads| (1..=MOST_THREADS).contains(threads));
            self.threads =
                threads.ok_or_else(|| input_error!("threads is from 1 to {MOST_THREADS}, not `{value}`"))?;
            return Ok(());
        }
        let mut fields: serde_json::Map<_, _> = serde_json::from_value(serde_json::to_value(self.params)?)?;
        let range = self.params.ranges().into_iter().find(|&(name, ..)| name == key);
        let Some((field, (_, _, least, most))) = fields.get_mut(key).zip(range) else {
            return Err(unknown(
                "setting",
                key,
                fields.keys().map(String::as_str).chain(["threads", "opening"]),
            ));
        };
        let (number, kind) = if field.is_f64() {
            (value.parse::<f64>().ok().map(serde_json::Value::from), "number")
        } else {
            (value.parse::<u32>().ok().map(serde_json::Value::from), "whole number")
        };
        *field = number
            .filter(|number| number.as_f64().is_some_and(|number| (least..=most).contains(&number)))
            .ok_or_else(|| input_error!("{key} is a {kind} from {least} to {most}, not `{value}`"))?;
        self.params = serde_json::from_value(fields.into())?;
        Ok(())
    }

    pub(crate) fn evaluator(&self, seed: u64) -> Box<dyn Evaluator> {
        self.network.as_ref().map_or_else(|| Box::new(Rollouts::new(seed)) as _, Network::evaluator)
    }

    /// A search for positions of `game`'s variant.
    pub fn thinker(&self, game: &Game, seed: u64) -> Thinker {
        let memory = match self.budget {
            Some(Budget::Simulations(count)) => (count as usize * MEMORY_PER_SIMULATION).min(MOST_MEMORY),
            _ => MOST_MEMORY,
        };
        let mut rng = fastrand::Rng::with_seed(seed);
        Thinker {
            search: Search::new(game, self.params, memory, rng.u64(..)),
            evaluators: (0..self.threads).map(|_| self.evaluator(rng.u64(..))).collect(),
            budget: self.budget,
            default_simulations: self.default_simulations(),
        }
    }
}

/// A [`Searcher`] in one game. It keeps its search from move to move.
pub struct Thinker {
    search: Search,
    evaluators: Vec<Box<dyn Evaluator>>,
    budget: Option<Budget>,
    default_simulations: u32,
}

impl Thinker {
    /// The best action in an unfinished position. `report` is called now and then.
    pub fn think(&mut self, game: &Game, stop: &AtomicBool, report: &mut dyn FnMut(&Search)) -> Action {
        let limits = self.limits(None, None, stop);
        self.search.think(game, &mut self.evaluators, &limits, report)
    }

    /// As [`Self::think`], on a clock.
    pub(crate) fn think_within(&mut self, game: &Game, clock: &Clock, stop: &AtomicBool) -> Action {
        let limits = self.limits(clock.share(), clock.safe(), stop);
        self.search.think(game, &mut self.evaluators, &limits, &mut |_| {})
    }

    /// A `share` of a game clock stands in for a budget. No search lasts longer than `most`.
    fn limits<'a>(
        &self,
        share: Option<Duration>,
        most: Option<Duration>,
        stop: &'a AtomicBool,
    ) -> Limits<'a> {
        let (simulations, time) = match self.budget {
            Some(Budget::Simulations(count)) => (Some(count), None),
            Some(Budget::Time(time)) => (None, Some(time)),
            None => (share.is_none().then_some(self.default_simulations), None),
        };
        let deadline = [time, share, most].into_iter().flatten().min().map(|time| Instant::now() + time);
        Limits { simulations, deadline, thrifty: share.is_some(), stop: Some(stop) }
    }

    /// What the last thought found.
    pub fn search(&self) -> &Search {
        &self.search
    }
}
