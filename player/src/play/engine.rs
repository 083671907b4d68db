//! A network and a search graph for one game, kept from move to move.

use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_games::{Action, Game, Outcome, Tactic, Variant};
use moku_infer::{Library, Network};
use moku_search::{Candidate, Evaluator, Leaf, Limits, Proof, Rollouts, Search, SearchParams};

use super::analysis::{Analysis, best_lines};
use super::{TimeLimit, memory};
use crate::protocol::{Inbox, Settings};

/// Nodes of the search for a win by fours that comes before all else. It cannot be interrupted, so it is
/// held to a small part of the move's time.
const VCF_NODES_PER_MILLISECOND: u128 = 100;
const MOST_VCF_NODES: u32 = 100_000;
/// Pondering lasts at most this many times as long as the last move was allowed. That keeps the graph small
/// enough to be tidied within the next.
const PONDER_FACTOR: u32 = 10;

/// One request for thought.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub settings: &'a Settings,
    pub inbox: &'a Inbox,
    pub time: TimeLimit,
    /// The number of best moves to show.
    pub lines: usize,
}

pub(crate) struct Engine {
    variant: Variant,
    network: Option<Network>,
    network_bytes: usize,
    /// What the user has yet to be told about the network.
    notice: Option<String>,
    evaluators: Vec<Box<dyn Evaluator>>,
    /// With the bytes that it may take.
    search: Option<(Search, usize)>,
}

impl Engine {
    /// If no network will do, only the plain program plays, by random playouts. `networks` takes `library_bytes`.
    pub fn new(
        networks: &Library,
        library_bytes: usize,
        is_exported: bool,
        variant: &Variant,
    ) -> Result<Self> {
        let mut engine = Self {
            variant: variant.clone(),
            network: None,
            network_bytes: library_bytes,
            notice: None,
            evaluators: Vec::new(),
            search: None,
        };
        match engine.load(networks) {
            Err(error) if is_exported => return Err(error),
            Err(error) => engine.notice = Some(format!("playing weakly, by random playouts: {error:#}")),
            Ok(()) => {}
        }
        // The first evaluation builds tables, which should not wait for the clock to run.
        engine.evaluators.push(engine.evaluator());
        engine.evaluators[0].evaluate_until(&mut [&mut Leaf::new(Game::new(variant))], &|| true);
        Ok(engine)
    }

    fn load(&mut self, networks: &Library) -> Result<()> {
        let (variant, weights) = (&self.variant, networks.pick(&self.variant)?);
        self.network = Some(Network::new(&weights, variant)?);
        self.network_bytes +=
            weights.tensors.values().map(|array| size_of_val(&*array.values)).sum::<usize>();
        if !weights.variant.has_rules_of(variant) {
            self.notice = Some(format!("no network for {variant}; using the one for {}", weights.variant));
        } else if variant.gomocup_rule().is_none() {
            self.notice = Some(format!("playing {variant}, the game that this player was trained for"));
        }
        Ok(())
    }

    fn evaluator(&self) -> Box<dyn Evaluator> {
        match &self.network {
            Some(network) => network.evaluator(),
            None => Box::new(Rollouts::new(self.evaluators.len() as u64)),
        }
    }

    /// Positions of this very instance share its pattern tables.
    pub fn variant(&self) -> &Variant {
        &self.variant
    }

    pub fn take_notice(&mut self) -> Option<String> {
        self.notice.take()
    }

    pub fn forget(&mut self) {
        self.search = None;
    }

    /// The best action in an unfinished position. It reports as it goes.
    pub fn think(&mut self, game: &Game, task: Task) -> Action {
        let mut analysis = Analysis::new(game, task);
        if let Some(win) = win_by_fours(game, task) {
            let action = win.line[0];
            analysis.finish(&[win], 0);
            return action;
        }
        let stop = task.inbox.stop_flag();
        let TimeLimit { deadline, thrifty } = task.time;
        let limits = Limits { simulations: task.settings.max_node, deadline, thrifty, stop: Some(stop) };
        let (search, evaluators) = self.prepare(game, task.settings);
        let action = search.think(game, evaluators, &limits, &mut |search| {
            analysis.update(search);
            let reaches = |depth| search.candidates(1).first().is_some_and(|best| best.line.len() >= depth);
            if task.settings.max_depth.is_some_and(reaches) {
                stop.store(true, SeqCst);
            }
        });
        // The search prefers an untried move to refuted ones, and has no line for it.
        let mut candidates = best_lines(search, game, task.lines);
        if candidates.first().is_none_or(|best| best.line[0] != action) {
            candidates =
                vec![Candidate { line: vec![action], value: None, proof: None, visits: 0, prior: 0.0 }];
        }
        analysis.finish(&candidates, search.simulations());
        action
    }

    /// Searches the opponent's position until a command comes. `allowed` was the time for the last move.
    pub fn ponder(&mut self, game: &Game, settings: &Settings, inbox: &Inbox, allowed: Option<Duration>) {
        let deadline = allowed.map(|time| Instant::now() + time * PONDER_FACTOR);
        let stop = Some(inbox.command_flag());
        let limits = Limits { simulations: settings.max_node, deadline, thrifty: false, stop };
        let (search, evaluators) = self.prepare(game, settings);
        search.think(game, evaluators, &limits, &mut |_| {});
    }

    /// Brings the threads and the graph in line with the settings.
    fn prepare(&mut self, game: &Game, settings: &Settings) -> (&mut Search, &mut [Box<dyn Evaluator>]) {
        while self.evaluators.len() < settings.threads() {
            self.evaluators.push(self.evaluator());
        }
        let budget = memory::graph_budget(settings, self.network_bytes);
        self.search.take_if(|(_, bytes)| *bytes != budget);
        let (search, _) = self.search.get_or_insert_with(|| {
            let params =
                if self.network.is_some() { SearchParams::default() } else { SearchParams::for_rollouts() };
            // A fixed amount of work is asked for in order to be repeatable.
            let seed = if settings.max_node.is_some() { 0 } else { fastrand::u64(..) };
            (Search::new(game, params, budget, seed), budget)
        });
        (search, &mut self.evaluators[..settings.threads()])
    }
}

/// Looks deeper than the search does at its root, as far as the time and the simulations allow.
fn win_by_fours(game: &Game, task: Task) -> Option<Candidate> {
    let by_time =
        task.time.remaining().map_or(u128::MAX, |time| time.as_millis() * VCF_NODES_PER_MILLISECOND);
    let nodes = by_time.min(task.settings.max_node.unwrap_or(u32::MAX).min(MOST_VCF_NODES).into()) as u32;
    if nodes <= SearchParams::default().root_vcf_nodes {
        return None;
    }
    let Tactic::Win(action, length) = game.clone().tactics(nodes, &mut Vec::new()) else { return None };
    let outcome = Outcome::Win(game.seat() as u8);
    let (value, proof) = (Some(outcome.into()), Some(Proof { outcome, length }));
    Some(Candidate { line: vec![action], value, proof, visits: 0, prior: 1.0 })
}
