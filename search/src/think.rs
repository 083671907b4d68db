//! Searching one position against the clock, on one thread or several.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use moku_games::{Action, Game};

use crate::search::State;
use crate::tree::NodeId;
use crate::walker::{Progress, TreeAccess, Walker};
use crate::{Evaluator, Plan, Search};

/// When to stop thinking. The first limit reached applies; a proof also ends the search.
#[derive(Clone, Copy, Default)]
pub struct Limits<'a> {
    /// New simulations.
    pub simulations: Option<u32>,
    /// The moment by which to return.
    pub deadline: Option<Instant>,
    /// Return early when the best move is sure to stay the most visited, to save the time for later.
    pub thrifty: bool,
    /// Set from another thread to end the search.
    pub stop: Option<&'a AtomicBool>,
}

impl Limits<'_> {
    /// Only a number of simulations.
    pub fn simulations(count: u32) -> Self {
        Self { simulations: Some(count), ..Self::default() }
    }

    fn time_left(&self) -> Duration {
        self.deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()))
    }

    fn is_stopped(&self) -> bool {
        self.stop.is_some_and(|stop| stop.load(Relaxed)) || self.time_left().is_zero()
    }
}

/// Keeps every visit count far from overflow, also with those inherited from earlier searches.
const MOST_SIMULATIONS: u32 = 1 << 30;
/// Threads that share one link are counted in a byte.
const MOST_THREADS: usize = 128;
/// A generous bound on the time to compact or prune the graph, for each node.
const TIDYING_TIME: Duration = Duration::from_nanos(300);

impl Search {
    /// Finds the best action in an unfinished position, with one thread for each evaluator. `report` is
    /// called now and then, and may read [`Self::candidates`].
    pub fn think(
        &mut self,
        game: &Game,
        evaluators: &mut [Box<dyn Evaluator>],
        limits: &Limits,
        report: &mut dyn FnMut(&Search),
    ) -> Action {
        let started = Instant::now();
        if self.tidying_time() > limits.time_left() {
            self.clear();
        }
        self.tree.reserve();
        self.begin(game, Plan::Puct(0));
        while self.next_leaf() {
            evaluators[0].evaluate_until(&mut [self.leaf()], &|| limits.is_stopped());
        }
        let budget = limits.simulations.unwrap_or(MOST_SIMULATIONS).min(MOST_SIMULATIONS);
        while let State::Searching(mut root) = self.state {
            if limits.is_stopped() || self.simulations >= budget || self.proof().is_some() {
                break;
            }
            if limits.thrifty && self.is_settled(root, started.elapsed(), limits.time_left()) {
                break;
            }
            if self.tree.is_filled_to(100) {
                if 2 * self.tidying_time() > limits.time_left() {
                    break;
                }
                root = self.tree.prune(root);
                self.state = State::Searching(root);
            }
            let spell = (started.elapsed() / 4).clamp(Duration::from_millis(5), Duration::from_millis(250));
            self.search_for(spell.min(limits.time_left()), root, budget, evaluators, limits);
            report(self);
        }
        self.choice()
    }

    fn tidying_time(&self) -> Duration {
        TIDYING_TIME * self.tree.nodes.len() as u32
    }

    fn is_settled(&self, root: NodeId, spent: Duration, left: Duration) -> bool {
        let Some(best) = self.best_link(root) else { return false };
        let others = self.tree.links_of(root).iter().filter(|link| link.step.action != best.step.action);
        let runner_up = others.filter(|link| link.proof.is_none()).map(|link| link.visits).max().unwrap_or(0);
        let to_come = f64::from(self.simulations) * left.as_secs_f64() / spent.as_secs_f64();
        self.simulations > 0 && f64::from(best.visits.saturating_sub(runner_up)) > to_come
    }

    fn search_for(
        &mut self,
        spell: Duration,
        root: NodeId,
        budget: u32,
        evaluators: &mut [Box<dyn Evaluator>],
        limits: &Limits,
    ) {
        let job = Job {
            root: (root, &self.game),
            params: &self.params,
            until: Instant::now() + spell,
            limits,
            budget,
            simulations: AtomicU32::new(self.simulations),
        };
        match evaluators {
            [] => unreachable!("the root was evaluated"),
            [only] => job.run(&mut self.walker, &mut self.tree, &mut **only),
            [first, helpers @ ..] => {
                let (tree, job) = (&Mutex::new(&mut self.tree), &job);
                std::thread::scope(|scope| {
                    for helper in helpers.iter_mut().take(MOST_THREADS - 1) {
                        scope.spawn(move || {
                            job.run(&mut Walker::new(job.root.1), &mut { tree }, &mut **helper)
                        });
                    }
                    job.run(&mut self.walker, &mut { tree }, &mut **first);
                });
            }
        }
        self.simulations = job.simulations.into_inner();
    }
}

struct Job<'a> {
    root: (NodeId, &'a Game),
    params: &'a crate::SearchParams,
    until: Instant,
    limits: &'a Limits<'a>,
    budget: u32,
    simulations: AtomicU32,
}

impl Job<'_> {
    fn run(&self, walker: &mut Walker, tree: &mut impl TreeAccess, evaluator: &mut dyn Evaluator) {
        while self.simulations.load(Relaxed) < self.budget
            && Instant::now() < self.until
            && !self.limits.stop.is_some_and(|stop| stop.load(Relaxed))
            && tree.with(|tree| tree.node(self.root.0).proof.is_none() && !tree.is_filled_to(100))
        {
            let progress = walker.start(tree, self.root, None, self.params);
            if progress == Progress::NeedsValue {
                evaluator.evaluate_until(&mut [&mut walker.leaf], &|| self.limits.is_stopped());
                walker.finish(tree, self.params);
            }
            self.simulations.fetch_add(u32::from(progress != Progress::CaughtUp), Relaxed);
        }
    }
}
