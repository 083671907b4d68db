//! Alpha-beta over the same network, for long searches in games like Gomoku.
//!
//! It is principal variation search with a depth that is not counted in moves: a move costs more depth the more it
//! surprises the network. Threads share only the table. The search runs in *spells* of a fixed number of new
//! positions, so that it can report and pause, and yet gives the same result however it is driven.

mod corrections;
mod history;
mod root;
mod score;
mod table;
mod threats;
mod window;
mod worker;

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use moku_base::Host;
use moku_games::{Action, Game};

use crate::candidate::LONGEST_PV;
use crate::ranking::Ranking;
use crate::{Candidate, Evaluator, Leaf, Proof, SearchParams, ThreatSearch, Value};
use root::{Root, RootMove, STEP};
use table::Table;
use worker::{Memory, Spell, TEMPERATURE, Worker};

/// The most lines that it searches. Each costs about as much as the first.
pub(crate) const MOST_LINES: usize = 10;
/// The new positions of a spell for its leading thread: a quarter of those so far, within these bounds.
const SPELL: [u32; 2] = [512, 4096];
/// Helpers search until the leader is done, but at most so many times as much, and leave it its share of the budget.
const MOST_HELP: u32 = 4;
/// The table grows to this many entries for each position that is of use, so that few are pushed out.
const ROOM_FACTOR: usize = 5;
/// The threat search gets one part in so many of the memory.
const THREAT_MEMORY_PARTS: usize = 6;

pub(crate) struct AlphaBeta {
    table: Table,
    /// One for each thread.
    memories: Vec<Memory>,
    prover: ThreatSearch,
    game: Game,
    root: Root,
    /// The network's value of the position.
    own_value: Value,
    /// The new positions that are still of use: this search's, half of those of the one before, and so on.
    stored: usize,
}

impl AlphaBeta {
    /// `None` unless the game has a [`ThreatSearch`] and the `network` is quick enough to guide one. `leaf` is the
    /// answered root.
    pub fn new(leaf: &Leaf, network: &dyn Evaluator, memory: usize) -> Option<Self> {
        let (game, share) = (leaf.game.clone(), memory / THREAT_MEMORY_PARTS);
        let prover = ThreatSearch::new(&game, Some(network.guide()?), share)?;
        let (table, root) = (Table::new(memory - share), root_of(leaf, 1));
        Some(Self { table, memories: Vec::new(), prover, game, root, own_value: leaf.value, stored: 0 })
    }

    /// Starts on an answered root, with what earlier searches left in the table.
    pub fn begin(&mut self, leaf: &Leaf, lines: usize) {
        self.game.clone_from(&leaf.game);
        (self.root, self.own_value) = (root_of(leaf, lines), leaf.value);
        self.table.age = self.table.age.wrapping_add(1);
        self.stored /= 2;
    }

    pub fn is_complete(&self) -> bool {
        self.root.is_complete()
    }

    /// The entries that would have to be moved to make the table as large as it should be, if it should grow.
    pub fn growth_due(&self) -> Option<usize> {
        self.table.size_if_it_can_grow().filter(|&size| ROOM_FACTOR * self.stored > size)
    }

    pub fn grow(&mut self) {
        self.table.double();
    }

    /// Searches for one spell from `done` simulations, and to `budget` at most. It returns the new count.
    pub fn run_spell(
        &mut self,
        evaluators: &mut [Box<dyn Evaluator>],
        [done, budget]: [u32; 2],
        params: &SearchParams,
        host: &dyn Host,
        is_stopped: &(dyn Fn() -> bool + Sync),
    ) -> u32 {
        self.memories.resize_with(evaluators.len(), || Memory::new(&self.game));
        let length = (done / 4).clamp(SPELL[0], SPELL[1]);
        let help = (MOST_HELP * length).min((budget - done) / evaluators.len() as u32);
        let is_over = &AtomicBool::new(false);
        let is_stopped = &|| is_over.load(Relaxed) || is_stopped();
        let is_proving = self.root.moves[0].score.is_some_and(|score| score.abs() > score::FORCED);
        let spell = Spell {
            table: &self.table,
            params,
            simulations: AtomicU32::new(done),
            budget,
            is_proving,
            is_stopped,
        };
        // Helpers run a little ahead, so that they do not all work on the same positions.
        let ahead = |thread: usize| {
            let mut root = self.root.clone();
            root.depth += STEP * (1 + thread % 3) as f32 / 2.0;
            root
        };
        let mut helpers: Vec<_> = (1..evaluators.len()).map(ahead).collect();
        let (game, shared) = (&self.game, &spell);
        let mut prover = Some(&mut self.prover);
        let roots = std::iter::once(&mut self.root).chain(&mut helpers);
        let jobs = roots.zip(&mut self.memories).zip(evaluators).map(|((root, memory), evaluator)| {
            let prover = prover.take();
            Box::new(move || {
                let leads = prover.is_some();
                let (evaluator, quota) = (&mut **evaluator, if leads { length } else { help });
                let mut worker = Worker { spell: shared, memory, evaluator, simulations: 0, nodes: 0, quota };
                if let Some(prover) = prover {
                    threats::look_along_the_line(prover, root, &worker, game, length);
                }
                while !root.is_complete() && root.deepen(&mut worker, game).is_ok() {}
                is_over.fetch_or(leads, Relaxed);
            }) as _
        });
        host.run_all(jobs.collect());
        let simulations = spell.simulations.into_inner();
        self.stored += (simulations - done) as usize;
        simulations
    }

    pub fn proof(&self) -> Option<Proof> {
        score::to_proof(self.root.proven_score()?, self.game.seat())
    }

    pub fn choice(&self) -> Action {
        self.root.moves[0].step.action
    }

    /// The mover's expected score.
    pub fn score(&self) -> f32 {
        self.value_of(&self.root.moves[0], 0.0).score(self.game.seat(), 2)
    }

    /// The share of the simulations that the best move took. The less the others need to be refuted, the surer it is.
    pub fn share_of_the_best(&self) -> f32 {
        self.root.share_of_the_best()
    }

    /// The best move of each line. Of the others it knows only that they are worse.
    pub fn candidates(&self, count: usize) -> Vec<Candidate> {
        let lines = self.root.moves[..self.root.lines].iter().enumerate();
        let valued = lines.filter(|(line, one)| *line == 0 || one.score.is_some()).take(count);
        let describe = |(_, one): (usize, &RootMove)| {
            let (line, seat) = (self.line(one.step.action), self.game.seat());
            let draw = line.iter().filter_map(|(_, entry)| entry.filter(|entry| entry.count > 1)).next_back();
            Candidate {
                pv: line.iter().map(|&(action, _)| action).collect(),
                value: Some(self.value_of(one, draw.map_or(self.own_value.draw(), |entry| entry.draw))),
                proof: one.score.and_then(|score| score::to_proof(score, seat)),
                visits: one.simulations,
                prior: one.step.prior(),
            }
        };
        valued.map(describe).collect()
    }

    fn value_of(&self, one: &RootMove, draw: f32) -> Value {
        let seat = self.game.seat();
        match one.score.map(|score| (score, score::to_proof(score, seat))) {
            Some((_, Some(proof))) => proof.outcome.into(),
            Some((score, None)) => score::to_value(score, draw, seat),
            None => self.own_value,
        }
    }

    /// The best play that starts with `first`: each move, and the entry of the position after it.
    fn line(&self, first: Action) -> Vec<(Action, Option<table::Entry>)> {
        let (mut game, mut line, mut next) = (self.game.clone(), Vec::new(), Some(first));
        while let Some(action) =
            next.filter(|&action| line.len() < LONGEST_PV && game.try_play(action).is_ok())
        {
            let entry = self.table.get(game.hash());
            line.push((action, entry));
            next = entry.filter(|entry| entry.depth > 0.0 || entry.count <= 1).map(|entry| entry.best);
        }
        line
    }
}

fn root_of(leaf: &Leaf, lines: usize) -> Root {
    Root::new(Ranking::default().rank(leaf, usize::MAX, f32::INFINITY, TEMPERATURE), lines)
}
