//! One thread's search below the root.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use moku_games::{Action, Game, Outcome, Tactic};

use super::corrections::Corrections;
use super::history::{History, Ranked, slot};
use super::score::{self, FORCED, PRESUMED, PROVEN, WIN};
use super::table::{Entry, KEPT, SURPRISE_UNIT, Table};
use super::window::{Blend, Window};
use crate::ranking::Ranking;
use crate::{Evaluator, Leaf, SearchParams};

/// Divides the logits. Unlike the graph search, this one does best with them as they are.
pub(super) const TEMPERATURE: f32 = 1.0;
/// Moves that are this much more of a surprise than the best are not kept.
const KEPT_RANGE: f32 = 6.5;
/// The first move of a position pays this share of the usual cost of the likeliest move's surprise.
const FIRST_MOVE_SHARE: f32 = 0.7;
/// What a later move costs besides, off the principal variation, where the network too expects none to be good enough.
const OFF_LINE_COST: f32 = 0.25;
const FORCED_MOVE_COST: f32 = 0.1;
/// A later move that would leave less depth than this is not searched.
const LEAST_DEPTH: f32 = -1.1;
/// The depth lost for each unit by which a position's score is above the window, and below it.
const COST_ABOVE: f32 = 1.6;
const COST_BELOW: f32 = 0.9;
/// No more units count, or a presumed result would never be searched again.
const MOST_GAP: f32 = 3.0;
/// Those costs are so much higher without depth, as stated at this depth, and lower beyond it.
const GAP_TILT: f32 = 0.35;
const GAP_PIVOT: f32 = 3.0;
/// With more depth than this, the moves that were not kept are searched if all the others lose, at first with so much less.
const DEPTH_FOR_THE_REST: f32 = 7.0;
const NODES_BETWEEN_CHECKS: u32 = 16;
const KEY_CHANGES: usize = 1 << 11;

/// The search was cut short. What it had finished is in the table.
pub(super) struct Halt;

/// What a thread keeps from one search to the next.
pub(super) struct Memory {
    corrections: Corrections,
    history: History,
    /// What each move last did to the hash, by which a position's entry is fetched before the move is made.
    key_changes: Vec<u64>,
    leaf: Leaf,
    ranking: Ranking,
    /// Positions to reuse, so that a node allocates nothing.
    spare: Vec<Game>,
}

impl Memory {
    pub fn new(game: &Game) -> Self {
        Self {
            corrections: Corrections::new(),
            history: History::new(),
            key_changes: vec![0; KEY_CHANGES],
            leaf: Leaf::new(game.clone()),
            ranking: Ranking::default(),
            spare: Vec::new(),
        }
    }
}

/// What the threads of one spell share.
pub(super) struct Spell<'a> {
    pub table: &'a Table,
    pub params: &'a SearchParams,
    /// The new positions of this search, and the most that it may have.
    pub simulations: AtomicU32,
    pub budget: u32,
    /// Whether the root's result is presumed, so that the moves which were not kept are all that is left to search.
    pub is_proving: bool,
    pub is_stopped: &'a (dyn Fn() -> bool + Sync),
}

pub(super) struct Worker<'a> {
    pub spell: &'a Spell<'a>,
    pub memory: &'a mut Memory,
    pub evaluator: &'a mut dyn Evaluator,
    /// The new positions of this thread, and all that it has visited.
    pub simulations: u32,
    pub nodes: u32,
    /// The most new positions for this thread.
    pub quota: u32,
}

/// The depth that is left after a move: at a first look, and in full.
#[derive(Clone, Copy)]
pub(super) struct Depths {
    pub reduced: f32,
    pub full: f32,
}

impl Depths {
    /// `least` is the surprise of the position's likeliest move.
    #[inline]
    pub fn after(depth: f32, surprise: f32, least: f32, params: &SearchParams) -> Self {
        let left = |surprise: f32| depth - params.move_cost - params.surprise_cost * surprise;
        Self { reduced: left(surprise), full: left(FIRST_MOVE_SHARE * least) }
    }
}

/// The depth that a position loses because its `score` is far from a null `window`.
#[inline]
fn cost_of_gap(score: f32, window: Window, depth: f32) -> f32 {
    let [above, below] = [score - window.beta, window.alpha - score].map(|gap| gap.clamp(0.0, MOST_GAP));
    (COST_ABOVE * above + COST_BELOW * below)
        * (1.0 - GAP_TILT * (depth - GAP_PIVOT) / (depth.abs() + GAP_PIVOT))
}

impl Worker<'_> {
    /// Searches a move as principal variation search does: unless it `is_first`, only to show that it is no better.
    #[inline]
    pub fn try_move(
        &mut self,
        game: &Game,
        moves: [Action; 2],
        is_first: bool,
        Depths { reduced, full }: Depths,
        window: Window,
    ) -> Result<f32, Halt> {
        if !is_first {
            let mut score = self.after(game, moves, reduced, window.null())?;
            if score > window.alpha && reduced < full && full > 0.0 {
                score = self.after(game, moves, full, window.null())?;
            }
            if score <= window.alpha || score >= window.beta || !window.is_open() {
                return Ok(score);
            }
        }
        self.after(game, moves, full, window)
    }

    /// The score of the first of `moves`. The second is the one before it.
    fn after(&mut self, game: &Game, moves: [Action; 2], depth: f32, window: Window) -> Result<f32, Halt> {
        let mut child = self.memory.spare.pop().unwrap_or_else(|| game.clone());
        child.clone_from(game);
        child.play_unchecked(moves[0]);
        self.memory.key_changes[slot(game.seat(), moves[0], KEY_CHANGES)] = game.hash() ^ child.hash();
        let score =
            self.search(&mut child, moves, depth, Window { alpha: -window.beta, beta: -window.alpha });
        self.memory.spare.push(child);
        score.map(score::earlier)
    }

    fn search(
        &mut self,
        game: &mut Game,
        last: [Action; 2],
        mut depth: f32,
        window: Window,
    ) -> Result<f32, Halt> {
        self.nodes = self.nodes.wrapping_add(1);
        if let Some(outcome) = game.outcome() {
            return Ok(if outcome == Outcome::Draw { 0.0 } else { -WIN });
        } else if self.nodes.is_multiple_of(NODES_BETWEEN_CHECKS) && (self.spell.is_stopped)() {
            return Err(Halt);
        }
        let mut entry = self.entry(game)?;
        if entry.lower > PROVEN || entry.upper < -PROVEN {
            return Ok(if entry.lower > PROVEN { entry.lower } else { entry.upper });
        } else if entry.count == 1 && entry.is_complete {
            return self.after(game, [entry.best, last[0]], depth - FORCED_MOVE_COST, window);
        }
        let slots = Corrections::slots(game.seat(), last, entry.moves[0].0);
        let corrected = entry.score + self.spell.params.correction * self.memory.corrections.get(slots);
        let known = corrected.max(entry.lower).min(entry.upper);
        if !window.is_open() && window.alpha.abs() < FORCED {
            depth -= cost_of_gap(known, window, depth);
        }
        let is_answered = entry.lower >= window.beta || entry.upper <= window.alpha;
        if depth <= 0.0 {
            return Ok(known);
        } else if entry.depth >= depth && !window.is_open() && is_answered {
            return Ok(if entry.lower >= window.beta { entry.lower } else { entry.upper });
        }
        let blend = Blend::new(corrected, depth, window);
        let best =
            blend.score(self.search_moves(game, &mut entry, last[0], depth, blend.window_for_moves())?);
        let (is_lower, is_upper) = (best > window.alpha, best < window.beta);
        if is_lower && best > corrected || is_upper && best < corrected {
            self.memory.corrections.learn(slots, best - entry.score, depth);
        }
        (entry.lower, entry.upper) = (if is_lower { best } else { -WIN }, if is_upper { best } else { WIN });
        entry.depth = depth;
        self.spell.table.put(&entry);
        Ok(best)
    }

    /// The best score among the position's moves. A move that raises alpha becomes the entry's best.
    #[inline]
    fn search_moves(
        &mut self,
        game: &Game,
        entry: &mut Entry,
        last: Action,
        depth: f32,
        mut window: Window,
    ) -> Result<f32, Halt> {
        let (key, seat, params, first_alpha) = (entry.key, game.seat(), self.spell.params, window.alpha);
        let prefetch = |worker: &Self, action| {
            worker.spell.table.prefetch(key ^ worker.memory.key_changes[slot(seat, action, KEY_CHANGES)]);
        };
        prefetch(self, entry.best);
        let mut kept = entry.moves.map(|(action, surprise)| (action, f32::from(surprise) / SURPRISE_UNIT));
        let kept = &mut kept[..entry.count.into()];
        self.memory.history.rank(seat, kept);
        let least = kept[0].1;
        if entry.depth > 0.0 {
            put_first(kept, entry.best);
        }
        let off_line = if window.is_open() || entry.score > window.beta { 0.0 } else { OFF_LINE_COST };
        let mut best = -WIN;
        let mut visit = |worker: &mut Self, best: &mut f32, action, is_first, depths| {
            let score = worker.try_move(game, [action, last], is_first, depths, window)?;
            if score > window.alpha || score > *best && *best < -PROVEN {
                (window.alpha, entry.best) = (window.alpha.max(score), action);
            }
            *best = best.max(score);
            Ok(score >= window.beta)
        };
        for (index, &(action, surprise)) in kept.iter().enumerate() {
            let mut depths = Depths::after(depth, surprise, least, params);
            depths.reduced -= off_line;
            if depths.reduced < LEAST_DEPTH && best > -FORCED {
                break;
            } else if let Some(&(next, _)) = kept.get(index + 1) {
                prefetch(self, next);
            }
            if visit(self, &mut best, action, index == 0, depths)? {
                break;
            }
        }
        if best < -PROVEN && !entry.is_complete {
            if depth <= DEPTH_FOR_THE_REST && !self.spell.is_proving {
                return Ok(best + WIN - PRESUMED);
            }
            let depths =
                Depths { reduced: depth - DEPTH_FOR_THE_REST, ..Depths::after(depth, 0.0, least, params) };
            for action in moves_besides(game, kept) {
                if visit(self, &mut best, action, false, depths)? {
                    break;
                }
            }
        }
        if best > first_alpha {
            self.memory.history.learn(seat, kept, entry.best);
        }
        Ok(best)
    }

    /// From the table, or else from the rules and the network, which counts as a simulation.
    #[inline]
    pub fn entry(&mut self, game: &mut Game) -> Result<Entry, Halt> {
        let (Spell { table, params, simulations, budget, .. }, key) = (self.spell, game.hash());
        if let Some(entry) = table.get(key) {
            return Ok(entry);
        } else if self.simulations >= self.quota || simulations.load(Relaxed) >= *budget {
            return Err(Halt);
        }
        let (Memory { leaf, ranking, .. }, mut entry) = (&mut *self.memory, Entry::new(key));
        match game.tactics(params.leaf_vcf_nodes, &mut leaf.actions) {
            Tactic::Win(action, length) => (entry.best, entry.lower) = (action, WIN - f32::from(length)),
            Tactic::Loss(action, length) => (entry.best, entry.upper) = (action, f32::from(length) - WIN),
            Tactic::Open if leaf.actions.len() == 1 => {
                (entry.best, entry.count, entry.is_complete) = (leaf.actions[0], 1, true);
                table.put(&entry);
                return Ok(entry);
            }
            Tactic::Open => {
                leaf.game.clone_from(game);
                self.evaluator.evaluate(&mut [leaf]);
                let range = if leaf.actions.len() > KEPT { KEPT_RANGE } else { f32::INFINITY };
                let moves = ranking.rank(leaf, KEPT, range, TEMPERATURE);
                for (place, step) in entry.moves.iter_mut().zip(&*moves) {
                    *place = (step.action, (-step.prior().ln() * SURPRISE_UNIT) as u16);
                }
                (entry.score, entry.draw) = (score::of_value(&leaf.value, game.seat()), leaf.value.draw());
                (entry.best, entry.count) = (moves[0].action, moves.len() as u8);
                entry.is_complete = moves.len() == leaf.actions.len();
            }
        }
        simulations.fetch_add(1, Relaxed);
        self.simulations += 1;
        table.put(&entry);
        Ok(entry)
    }
}

/// A `best` move that was not kept takes the place of the least likely.
#[inline]
fn put_first(moves: &mut [Ranked], best: Action) {
    let place = moves.iter().position(|&(action, _)| action == best).unwrap_or(moves.len() - 1);
    moves[place].0 = best;
    moves[..=place].rotate_right(1);
}

/// The other moves that are worth a search.
fn moves_besides(game: &Game, kept: &[Ranked]) -> Vec<Action> {
    let mut rest = Vec::new();
    let is_open = game.clone().tactics(0, &mut rest) == Tactic::Open;
    rest.retain(|&action| is_open && kept.iter().all(|&(other, _)| other != action));
    rest
}
