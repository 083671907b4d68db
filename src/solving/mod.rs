//! The two solvers side by side: the exact one for any game, and the strategy search where a game has threats.

pub mod files;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_arena::{Player, PlayerSpec};
use moku_base::{Host, Progress, SystemHost, format_count};
use moku_games::{Action, Game, Outcome, Tactic, ThreatBoard};
use moku_infer::Native;
use moku_search::solver::{Budget, Solution, WIDE, solve};
use moku_search::{Strategy, Verdict};

/// Once the strategy search has a win, the exact solver gets so many more positions to find the fastest.
const NODES_FOR_LENGTH: u64 = 1 << 20;
/// In a [`WIDE`] position the exact solver rarely gets far. After this head start it rests for seven parts of the time
/// in eight.
const HEAD_START: Duration = Duration::from_secs(5);
const SPELL: Duration = Duration::from_millis(10);

pub struct Solver<'a> {
    game: Game,
    pub strategy: Option<Strategy>,
    budget: Budget,
    interrupt: &'a AtomicBool,
    /// Whether a win counts only once the strategy search has it, which can write it down.
    pub needs_strategy: bool,
}

/// A host that stops when a closure says so.
pub struct Until<F>(pub F);

impl<F: Fn() -> bool + Sync> Host for Until<F> {
    fn now(&self) -> Duration {
        SystemHost(&AtomicBool::new(false)).now()
    }

    fn is_stopped(&self) -> bool {
        self.0()
    }

    fn run_all(&self, jobs: Vec<Box<dyn FnOnce() + Send + '_>>) {
        SystemHost(&AtomicBool::new(false)).run_all(jobs);
    }
}

impl<'a> Solver<'a> {
    /// `player` lends its network, by default the built-in one if that can play the game.
    pub fn new(
        game: &Game,
        player: Option<PlayerSpec>,
        threads: usize,
        memory: usize,
        interrupt: &'a AtomicBool,
    ) -> Result<Self> {
        let is_wanted = player.is_some() || ThreatBoard::new(game.variant()).is_some();
        let player = player.unwrap_or_else(|| PlayerSpec::default_for(game.variant()));
        let network =
            || Player::load_engine(&player, game.variant(), &Native).map(|engine| engine.evaluator(0));
        let network = is_wanted.then(network).transpose()?;
        let strategy = Strategy::new(game, network.as_deref(), threads, memory / 4 * 3);
        let budget =
            Budget { memory: if strategy.is_some() { memory / 4 } else { memory }, ..Budget::default() };
        Ok(Self { game: game.clone(), strategy, budget, interrupt, needs_strategy: false })
    }

    /// Solves the position after `line` by `deadline`. `on_step` is called often while the strategy search works.
    pub fn solve(
        &mut self,
        line: &[Action],
        deadline: Instant,
        on_step: &mut dyn FnMut(&Strategy),
    ) -> Solution {
        let mut game = self.game.clone();
        line.iter().for_each(|&action| game.play_unchecked(action));
        let (budget, interrupt, needs_strategy) = (&self.budget, self.interrupt, self.needs_strategy);
        let is_over = &|| Instant::now() >= deadline || interrupt.load(Relaxed);
        let mut progress = Progress::start();
        let Some(strategy) = self.strategy.as_mut().filter(|_| game.outcome().is_none()) else {
            return solve(&game, budget, &mut |nodes| {
                progress.update(None, || format!("solving: {} positions", format_count(nodes as f64)));
                is_over()
            });
        };
        let (nodes, last_node, before) =
            (&AtomicU64::new(0), &AtomicU64::new(u64::MAX), strategy.positions());
        let [is_settled, is_shared] = &[false, true].map(AtomicBool::new);
        let (verdict, exact) = std::thread::scope(|scope| {
            let exact = scope.spawn(|| {
                let mut next_rest = (game.legal().len() > WIDE).then(|| Instant::now() + HEAD_START);
                let solution = solve(&game, budget, &mut |count| {
                    nodes.store(count, Relaxed);
                    if let Some(due) =
                        next_rest.as_mut().filter(|due| Instant::now() > **due && is_shared.load(Relaxed))
                    {
                        std::thread::sleep(7 * SPELL);
                        *due = Instant::now() + SPELL;
                    }
                    count >= last_node.load(Relaxed) || is_over()
                });
                let is_enough = |value| value == Outcome::Draw || !needs_strategy;
                is_settled.store(solution.value.is_ok_and(is_enough), Relaxed);
                solution
            });
            let verdict =
                strategy.solve(line, &Until(|| is_settled.load(Relaxed) || is_over()), &mut |strategy| {
                    progress.update(None, || describe(strategy, &game, nodes.load(Relaxed), line.is_empty()));
                    on_step(strategy);
                });
            is_shared.store(false, Relaxed);
            verdict.inspect(|_| last_node.store(nodes.load(Relaxed) + NODES_FOR_LENGTH, Relaxed));
            (verdict, exact.join().expect("the solver does not panic"))
        });
        let nodes = exact.nodes + strategy.positions() - before;
        match verdict.filter(|_| exact.value.is_err()) {
            Some(Verdict { winner, action }) => {
                let best = vec![action.unwrap_or_else(|| any_move(&game))];
                Solution { value: Ok(Outcome::Win(winner as u8)), best, turns: None, nodes }
            }
            None => Solution { nodes, ..exact },
        }
    }
}

fn describe(strategy: &Strategy, game: &Game, exact_nodes: u64, is_start: bool) -> String {
    let open = strategy.open_replies().filter(|_| is_start);
    let open = open
        .map(|(action, count)| format!("; after {}, {count} replies are open", game.variant().name(action)));
    format!(
        "solving: {} positions{}",
        format_count((exact_nodes + strategy.positions()) as f64),
        open.unwrap_or_default()
    )
}

/// For a loser: a move that does not lose at once, if there is one.
fn any_move(game: &Game) -> Action {
    let mut actions = Vec::new();
    match game.clone().tactics(0, &mut actions) {
        Tactic::Win(action, _) | Tactic::Loss(action, _) => action,
        Tactic::Open => actions[0],
    }
}
