use std::sync::Arc;

use anyhow::{Context, Result};
use moku_base::{Host, NoHost};
use moku_games::{Book, Game, Variant};
use moku_infer::{Network, PlaySettings, Weights};
use moku_search::{Evaluator, GRAPH_EDITION, Limits, Rollouts, Search, SearchParams};

use crate::budget::Budget;
use crate::searcher::Searcher;

const MEMORY_PER_SIMULATION: usize = 8192;
const MOST_MEMORY: usize = 256 << 20;

/// A player that searches, ready for any number of games of one variant. Clones share the network.
#[derive(Clone)]
pub struct Engine {
    /// Makes an evaluator for one thread. Without it, positions are valued by random playouts.
    network: Option<Arc<dyn Fn() -> Box<dyn Evaluator> + Send + Sync>>,
    /// At first those of its weight file.
    pub settings: PlaySettings,
    /// What it plays without a search, where it plays a game and does not analyse one. At first empty.
    pub book: Arc<Book>,
    /// For each action. Without one it goes by the game clock, or else takes [`Self::default_simulations`].
    pub budget: Option<Budget>,
    /// For each search.
    pub threads: usize,
    /// The most bytes for a search's graph; by default, enough for the budget.
    pub memory: Option<usize>,
}

impl Engine {
    /// Plays by random playouts.
    pub fn rollouts() -> Self {
        let settings = PlaySettings { search: SearchParams::for_rollouts(), ..PlaySettings::default() };
        Self { network: None, settings, book: Arc::default(), budget: None, threads: 1, memory: None }
    }

    /// Plays `variant`, which may be related to the game of `weights`, by Moku's own inference.
    pub fn native(weights: &Weights, variant: &Variant) -> Result<Self> {
        let network = Network::new(weights, variant)?;
        Ok(Self::with_network(weights.settings, move || network.evaluator()))
    }

    /// Plays by a network that is evaluated elsewhere, such as on a GPU.
    pub fn with_network(
        settings: PlaySettings,
        evaluator: impl Fn() -> Box<dyn Evaluator> + Send + Sync + 'static,
    ) -> Self {
        Self { network: Some(Arc::new(evaluator)), settings, ..Self::rollouts() }
    }

    /// Takes up the books that `weights` have for the rules of `variant`.
    pub fn open_books(&mut self, weights: &Weights, variant: &Variant) -> Result<()> {
        let book =
            Book::of(&weights.books, variant).context("cannot use the network's books; prepare them again");
        book.map(|book| self.book = Arc::new(book))
    }

    /// The same with another budget.
    pub fn at(&self, budget: Option<Budget>) -> Self {
        Self { budget, ..self.clone() }
    }

    /// Whether it plays by a network.
    pub fn has_network(&self) -> bool {
        self.network.is_some()
    }

    /// An evaluator for one thread. `seed` is for random playouts.
    pub fn evaluator(&self, seed: u64) -> Box<dyn Evaluator> {
        self.network.as_ref().map_or_else(|| Box::new(Rollouts::new(seed)) as _, |evaluator| evaluator())
    }

    /// The simulations for an action when neither a budget nor a clock is given.
    pub fn default_simulations(&self) -> u32 {
        if self.has_network() { 800 } else { 10_000 }
    }

    /// The limits for an action with no game clock.
    pub fn limits<'a>(&self, host: &'a dyn Host) -> Limits<'a> {
        let (simulations, time) = match self.budget.unwrap_or(Budget::Simulations(self.default_simulations()))
        {
            Budget::Simulations(count) => (Some(count), None),
            Budget::Time(time) => (None, Some(time)),
        };
        Limits { simulations, time, usual_time: None, host }
    }

    /// Its [`SearchParams::edition`]. A game clock may allow any time for a move.
    pub fn edition(&self, variant: &Variant, has_game_clock: bool) -> u32 {
        let mut limits = self.limits(&NoHost);
        limits.simulations.take_if(|_| has_game_clock && self.budget.is_none());
        match self.evaluator(0).guide() {
            Some(_) => self.settings.search.edition(variant, &limits),
            None => GRAPH_EDITION,
        }
    }

    /// The bytes that one search may take.
    pub fn search_memory(&self) -> usize {
        self.memory.unwrap_or(match self.budget {
            Some(Budget::Simulations(count)) => {
                (count as usize).saturating_mul(MEMORY_PER_SIMULATION).min(MOST_MEMORY)
            }
            _ => MOST_MEMORY,
        })
    }

    /// A searcher for positions of `game`'s variant.
    pub fn searcher(&self, game: &Game, seed: u64) -> Searcher {
        let mut seeds = fastrand::Rng::with_seed(seed);
        let search = Search::new(game, self.settings.search, self.search_memory(), seeds.u64(..));
        let evaluators = (0..self.threads).map(|_| self.evaluator(seeds.u64(..))).collect();
        let root_vcf_nodes = self.settings.search.root_vcf_nodes;
        Searcher { search, lines: 1, barred: Vec::new(), evaluators, root_vcf_nodes }
    }
}
