//! The engine as a manager drives it: its limits and memory follow the `INFO` lines, and it reports as it thinks.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use anyhow::Result;
use moku_base::SystemHost;
use moku_engine::{Engine, Searcher};
use moku_games::{Action, Game, Variant};
use moku_infer::{Library, TimeSettings};
use moku_search::{Candidate, Evaluator, Leaf, Limits, Value};

use super::analysis::{Analysis, best_lines};
use super::{Task, memory};
use crate::own_networks::OwnNetworks;
use crate::protocol::{Inbox, Settings, say};

/// Pondering lasts at most this many times as long as the last move was allowed. That keeps the graph small
/// enough to be tidied within the next.
const PONDER_FACTOR: u32 = 10;
/// What a position of a book takes while it is read.
const BOOK_LINE_BYTES: usize = 1500;

pub(crate) struct Thinker {
    variant: Variant,
    engine: Engine,
    network_bytes: usize,
    /// What the user has yet to be told about the network.
    notice: Option<String>,
    searcher: Option<Searcher>,
}

impl Thinker {
    /// If no network will do, only the plain program plays, by random playouts.
    pub fn new(networks: &OwnNetworks, variant: &Variant) -> Result<Self> {
        let (engine, network_bytes) = (Engine::rollouts(), networks.bytes);
        let mut thinker =
            Self { variant: variant.clone(), engine, network_bytes, notice: None, searcher: None };
        match thinker.load(&networks.library) {
            Err(error) if networks.is_exported => return Err(error),
            Err(error) => thinker.notice = Some(format!("playing weakly, by random playouts: {error:#}")),
            Ok(()) => {}
        }
        // The first evaluation builds tables, which should not wait for the clock to run.
        thinker.engine.evaluator(0).evaluate_until(&mut [&mut Leaf::new(Game::new(variant))], &|| true);
        Ok(thinker)
    }

    fn load(&mut self, networks: &Library) -> Result<()> {
        let (variant, weights) = (&self.variant, networks.pick(&self.variant)?);
        self.engine = Engine::native(&weights, variant)?;
        self.engine.open_books(&weights, variant)?;
        self.network_bytes +=
            weights.tensors.values().map(|array| size_of_val(&*array.values)).sum::<usize>();
        self.network_bytes +=
            BOOK_LINE_BYTES * weights.books.iter().map(|book| book.lines.len()).sum::<usize>();
        if !weights.variant.has_rules_of(variant) {
            self.notice = Some(format!("no network for {variant}; using the one for {}", weights.variant));
        } else if variant.gomocup_rule().is_none() {
            self.notice = Some(format!("playing {variant}, the game that this player was trained for"));
        }
        Ok(())
    }

    pub fn time_settings(&self) -> TimeSettings {
        self.engine.settings.time
    }

    /// Positions of this very instance share its pattern tables.
    pub fn variant(&self) -> &Variant {
        &self.variant
    }

    pub fn take_notice(&mut self) -> Option<String> {
        self.notice.take()
    }

    pub fn forget(&mut self) {
        self.searcher = None;
    }

    /// The best action in an unfinished position. It reports as it goes.
    pub fn think(&mut self, game: &Game, task: Task) -> Action {
        let (mut analysis, barred) = (Analysis::new(game, task), task.blocked(game.variant()));
        let mut rng = fastrand::Rng::with_seed(seed(task.settings) ^ game.hash());
        if task.uses_book
            && let Some((action, _)) = self.engine.book.reply(game, &mut rng)
            && !barred.contains(&action)
        {
            say("MESSAGE from the book");
            return action;
        }
        // What was proved with other moves at hand does not hold here, nor the other way round.
        self.searcher.take_if(|_| !barred.is_empty());
        let (stop, searcher) = (task.inbox.stop_flag(), self.searcher(game, task.settings));
        let (simulations, time) = (task.settings.max_node, task.time.remaining());
        // Some of the best moves may turn out to be the same shape.
        searcher.lines = if task.lines > 1 { usize::MAX } else { 1 };
        searcher.barred = barred;
        let limits =
            Limits { simulations, time, usual_time: task.time.usual_time(), host: &SystemHost(stop) };
        let action = searcher.think(game, &limits, &mut |search| {
            analysis.update(search);
            let reaches = |depth| search.candidates(1).first().is_some_and(|best| best.pv.len() >= depth);
            if task.settings.max_depth.is_some_and(reaches) {
                stop.store(true, SeqCst);
            }
        });
        let (action, search) = (action.expect("native inference does not fail"), &searcher.search);
        // The search prefers an untried move to refuted ones, and has no line for it.
        let mut candidates = best_lines(search, game, task.lines);
        if candidates.first().is_none_or(|best| best.pv[0] != action) {
            candidates =
                vec![Candidate { pv: vec![action], value: None, proof: None, visits: 0, prior: 0.0 }];
        }
        analysis.finish(&candidates, search.simulations());
        self.searcher.take_if(|searcher| !searcher.barred.is_empty());
        action
    }

    /// The value of a position, with no report.
    pub fn judge(&mut self, game: &Game, task: Task) -> Value {
        let (host, searcher) = (&SystemHost(task.inbox.stop_flag()), self.searcher(game, task.settings));
        let time = task.time.usual_time().or(task.time.remaining());
        searcher.lines = 1;
        let limits = Limits { simulations: task.settings.max_node, time, usual_time: None, host };
        searcher.judge(game, &limits).expect("native inference does not fail").value
    }

    pub fn evaluator(&self) -> Box<dyn Evaluator> {
        self.engine.evaluator(0)
    }

    /// Searches the opponent's position until a command comes. `allowed` was the time for the last move.
    pub fn ponder(&mut self, game: &Game, settings: &Settings, inbox: &Inbox, allowed: Option<Duration>) {
        let (time, host) = (allowed.map(|time| time * PONDER_FACTOR), &SystemHost(inbox.command_flag()));
        // A search for a long win by fours could not be interrupted, so it begins as if it had no time.
        let limits = Limits { simulations: settings.max_node, time, usual_time: None, host };
        let searcher = self.searcher(game, settings);
        searcher.search.prepare(time);
        searcher.begin(game, &Limits { time: Some(Duration::ZERO), ..limits });
        // It goes by the method of the next move, which can use nothing that the other has found.
        searcher.search.choose_method(&Limits { time: allowed, ..limits }, 1);
        let _ = searcher.resume(&limits, Duration::MAX, &mut |_| {});
    }

    /// Brings the threads and the graph in line with the settings.
    fn searcher(&mut self, game: &Game, settings: &Settings) -> &mut Searcher {
        let wanted = (settings.threads(), Some(memory::graph_budget(settings, self.network_bytes)));
        self.searcher.take_if(|_| wanted != (self.engine.threads, self.engine.memory));
        (self.engine.threads, self.engine.memory) = wanted;
        self.searcher.get_or_insert_with(|| self.engine.searcher(game, seed(settings)))
    }
}

/// A fixed amount of work is asked for in order to be repeatable.
fn seed(settings: &Settings) -> u64 {
    settings.seed.or(settings.max_node.map(|_| 0)).unwrap_or_else(|| fastrand::u64(..))
}
