//! Proving wins that need quiet moves, as Allis proved Gomoku and Qubic: a best-first search over all moves, with a
//! [`ThreatSearch`] at each leaf.
//!
//! Costs are as in the threat search. Positions that are the same up to symmetry share a node. A reply that loses to
//! threats leaves no trace, so the graph is small enough to be stored and taken up again.

mod advice;
mod proof;

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use moku_base::Host;
use moku_games::{Action, Effort, Fours, Game, Replies, ThreatBoard};
use serde::{Deserialize, Serialize};

use crate::{Allowance, Evaluator, ThreatSearch};
use advice::Advisor;

/// The cost of an attack that has run out.
const LOST: f32 = f32::MAX;
/// The guessed cost of a reply that has not been tried. Most lose to threats.
const UNTRIED_REPLY: f32 = 0.1;
/// That of an attacker's move, as a multiple of its position's.
const UNTRIED_MOVE: f32 = 4.0;
/// An attacker's move is kept until it costs this many times as much as another.
const PATIENCE: f32 = 1.5;
/// Replies are tried so many at a time for each thread, between looks at whether the move is still worth it.
const REPLIES_AT_ONCE: usize = 2;
/// For each threat search.
const THREAT_NODES: u32 = 1000;
const WORK_PER_THREAT_NODE: u64 = 8;
/// Of the attacker's moves in a position.
const MOST_MOVES: usize = 24;
const FOURS: Effort = Effort { narrow: 200, wide: 200 };

#[derive(Clone, Serialize, Deserialize)]
struct Node {
    /// One way to it from the start.
    line: Vec<u16>,
    /// A colour.
    attacker: usize,
    /// 0 once it is won.
    cost: f32,
    /// An attack's cost before it has any moves.
    guess: f32,
    /// The positions that threat searches have looked at below it.
    work: u64,
    /// The positions from here on that were worked on and are not yet won.
    open: f32,
    /// `None` for an attack that has only had its threat search. An attack's present choice comes first.
    steps: Option<Vec<Step>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Step {
    cell: u16,
    /// 0 for a move that wins by threats.
    weight: f32,
    child: Option<usize>,
}

/// All that a [`Strategy`] needs to go on later.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct StrategyState(Vec<Node>);

/// Who wins a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// A seat.
    pub winner: usize,
    /// Its move, if it is to move.
    pub action: Option<Action>,
}

/// A search for forced wins in a position, and in those that follow it.
pub struct Strategy {
    start: Game,
    board: ThreatBoard,
    nodes: Vec<Node>,
    by_key: HashMap<u128, usize>,
    /// One for each thread.
    provers: Vec<ThreatSearch>,
    advisor: Advisor,
    /// The steps that each colour's attack has had.
    steps_taken: [f32; 2],
}

impl Strategy {
    /// For an unfinished game that is past its opening, and that a [`ThreatBoard`] can hold. `network` orders the
    /// moves if it is quick enough to be a [`Evaluator::guide`].
    pub fn new(game: &Game, network: Option<&dyn Evaluator>, threads: usize, memory: usize) -> Option<Self> {
        let guide = || network.and_then(Evaluator::guide);
        let provers = (0..threads).map(|_| ThreatSearch::new(game, guide(), memory / threads));
        Some(Self {
            start: game.clone(),
            board: ThreatBoard::new(game.variant())
                .filter(|_| game.outcome().is_none() && !game.in_opening())?,
            nodes: Vec::new(),
            by_key: HashMap::new(),
            provers: provers.collect::<Option<_>>()?,
            advisor: Advisor::new(game, guide()),
            steps_taken: [1.0; 2],
        })
    }

    /// What it has found so far.
    pub fn state(&self) -> StrategyState {
        StrategyState(self.nodes.clone())
    }

    /// Goes on from the state of a search with the same start.
    pub fn restore(&mut self, state: StrategyState) {
        self.nodes = state.0;
        let key = |(id, node): (usize, &Node)| (self.key(&self.game(&node.line), node.attacker), id);
        self.by_key = self.nodes.iter().enumerate().map(key).collect();
    }

    /// The positions that its threat searches have looked at.
    pub fn positions(&self) -> u64 {
        self.provers.iter().map(ThreatSearch::nodes).sum()
    }

    /// Works on the unfinished position after `line` until it is proved won for either seat, or until `host` stops it
    /// or neither seat has an attack left. `report` is called after each step.
    pub fn solve(
        &mut self,
        line: &[Action],
        host: &dyn Host,
        report: &mut dyn FnMut(&Self),
    ) -> Option<Verdict> {
        let line: Vec<_> = line.iter().map(|action| action.0).collect();
        let game = self.game(&line);
        let (mover, other) = (game.colour(), 1 - game.colour());
        let roots = [(mover, self.attack_node(line.clone(), mover)), (other, self.defence_node(line, other))];
        self.try_threats(roots[0].1, THREAT_NODES, host);
        loop {
            if let Some(&(colour, id)) = roots.iter().find(|&&(_, id)| self.nodes[id].cost == 0.0) {
                let action = (colour == mover).then(|| self.winning_move(id, &game));
                return Some(Verdict { winner: game.seat_of(colour), action });
            }
            // The likelier winner gets most of the work, and the other is not starved.
            let debt = |&(colour, id): &(usize, usize)| self.nodes[id].cost * self.steps_taken[colour].sqrt();
            let open = roots.into_iter().filter(|&(_, id)| self.nodes[id].cost < LOST);
            let (colour, root) =
                open.min_by(|a, b| debt(a).total_cmp(&debt(b))).filter(|_| !host.is_stopped())?;
            self.steps_taken[colour] += 1.0;
            self.step(root, host);
            report(self);
        }
    }

    /// How many of the distinct replies to the attacker's present choice at the start are not yet proved to lose.
    pub fn open_replies(&self) -> Option<(Action, usize)> {
        let &root = self.by_key.get(&self.key(&self.start, self.start.colour()))?;
        let choice = self.nodes[root].steps.as_ref()?.first()?;
        Some((Action(choice.cell), self.nodes[choice.child?].steps.as_ref()?.len()))
    }

    /// Does one piece of work below the node, and brings its cost up to date.
    fn step(&mut self, id: usize, host: &dyn Host) {
        // Another path may have changed what lies below.
        self.update(id);
        let Node { cost, attacker, .. } = self.nodes[id];
        if cost == 0.0 || cost == LOST {
            return;
        }
        let Some(steps) = &self.nodes[id].steps else {
            let game = self.game(&self.nodes[id].line);
            let (guess, moves) = self.advisor.moves(&game, &mut self.board, host);
            // A ranking that was cut short would be kept for good.
            if host.is_stopped() {
                return;
            }
            let mut steps = self.distinct(&game, moves);
            steps.truncate(MOST_MOVES);
            (self.nodes[id].guess, self.nodes[id].steps) = (guess, Some(steps));
            return self.update(id);
        };
        if self.is_attack(id) {
            match steps[0] {
                Step { child: Some(child), .. } => {
                    let before = self.positions();
                    self.step(child, host);
                    self.count_work(id, self.positions() - before, host);
                }
                Step { cell, .. } => {
                    let child = self.defence_node([&self.nodes[id].line[..], &[cell]].concat(), attacker);
                    self.nodes[id].steps.as_mut().expect("it has steps")[0].child = Some(child);
                }
            }
        } else if steps.iter().any(|step| step.child.is_none()) {
            self.try_replies(id, host);
        } else {
            let children = steps.iter().filter_map(|step| step.child);
            let hardness = |id: usize| self.nodes[id].cost + self.advisor.open_cost() * self.nodes[id].open;
            let hardest = children.max_by(|&a, &b| hardness(a).total_cmp(&hardness(b)));
            self.step(hardest.expect("an open defence has replies"), host);
        }
        self.update(id);
    }

    /// Each time that the work below an attack has doubled, its threat search goes on for a part of that. The moves
    /// that begin long wins often look poor, and would wait long for their turn here.
    fn count_work(&mut self, id: usize, work: u64, host: &dyn Host) {
        let before = self.nodes[id].work;
        self.nodes[id].work += work;
        let nodes = ((before + work) / WORK_PER_THREAT_NODE).min(u32::MAX.into()) as u32;
        if (before + work).leading_zeros() < before.leading_zeros() && nodes >= THREAT_NODES {
            self.try_threats(id, nodes, host);
        }
    }

    /// Gives an attack a threat search, and keeps the move if that wins.
    fn try_threats(&mut self, id: usize, nodes: u32, host: &dyn Host) {
        let game = self.game(&self.nodes[id].line);
        if let Some(win) = self.provers[0].find_win(&game, None, allowance(nodes, &|| host.is_stopped())) {
            self.nodes[id].steps = Some(vec![Step { cell: win.action.0, weight: 0.0, child: None }]);
            self.update(id);
        }
    }

    fn update(&mut self, id: usize) {
        let Some(mut steps) = self.nodes[id].steps.take() else { return };
        let guess = if self.is_attack(id) { UNTRIED_MOVE * self.nodes[id].guess } else { UNTRIED_REPLY };
        let cost =
            |step: &Step| (step.weight * step.child.map_or(guess, |child| self.nodes[child].cost)).min(LOST);
        let open = |step: &Step| step.child.map_or(0.0, |child| self.nodes[child].open);
        let total = if self.is_attack(id) {
            let rank = |place: usize| {
                (cost(&steps[place]) + steps[place].weight * self.advisor.open_cost() * open(&steps[place]))
                    .min(LOST)
            };
            let best = (0..steps.len()).min_by(|&a, &b| rank(a).total_cmp(&rank(b)));
            if let Some(best) = best.filter(|&best| rank(0) == LOST || rank(0) > PATIENCE * rank(best)) {
                steps.swap(0, best);
            }
            steps.iter().map(cost).fold(LOST, f32::min)
        } else {
            steps.retain(|step| cost(step) > 0.0);
            steps.iter().map(cost).sum::<f32>().min(LOST)
        };
        self.nodes[id].open = if total == 0.0 { 0.0 } else { 1.0 + steps.iter().map(open).sum::<f32>() };
        (self.nodes[id].cost, self.nodes[id].steps) = (total, Some(steps));
    }

    /// Gives the next few untried replies a threat search each.
    fn try_replies(&mut self, id: usize, host: &dyn Host) {
        let Node { line, attacker, steps, .. } = self.nodes[id].clone();
        let (mut steps, game) = (steps.unwrap_or_default(), self.game(&line));
        let untried = steps.iter().filter(|step| step.child.is_none()).map(|step| step.cell);
        // The first replies are the hardest, so a move that has survived many gets more at once.
        let count =
            (REPLIES_AT_ONCE * self.provers.len()).max(game.legal().len().saturating_sub(steps.len()) / 2);
        let tried: Vec<_> = untried.take(count).collect();
        let is_new = |&cell: &u16| !self.by_key.contains_key(&self.key(&after(&game, cell), attacker));
        let (queue, won) =
            (&Mutex::new(Vec::from_iter(tried.iter().copied().filter(is_new))), &Mutex::new(Vec::new()));
        let next = || queue.lock().ok()?.pop();
        let game = &game;
        let jobs = self.provers.iter_mut().map(|prover| {
            Box::new(move || {
                while let Some(cell) = next() {
                    let game = after(game, cell);
                    let like = prover.won_sibling(&game, Action(cell), game.legal().into_iter());
                    if prover.find_win(&game, like, allowance(THREAT_NODES, &|| host.is_stopped())).is_some()
                    {
                        won.lock().expect("no thread has panicked").push(cell);
                    }
                }
            }) as _
        });
        host.run_all(jobs.collect());
        let won = won.lock().expect("no thread has panicked");
        steps.retain(|step| !won.contains(&step.cell));
        for step in steps.iter_mut().filter(|step| tried.contains(&step.cell) && !host.is_stopped()) {
            step.child = Some(self.attack_node([&line[..], &[step.cell]].concat(), attacker));
        }
        self.nodes[id].steps = Some(steps);
    }

    fn attack_node(&mut self, line: Vec<u16>, attacker: usize) -> usize {
        self.find_or_add(line, attacker, |this, game| {
            if game.outcome().is_some() {
                (LOST, Some(Vec::new()))
            } else {
                (this.advisor.guess(game, &mut this.board), None)
            }
        })
    }

    fn defence_node(&mut self, line: Vec<u16>, attacker: usize) -> usize {
        self.find_or_add(line, attacker, |this, game| match this.replies(game) {
            Some(replies) => {
                let steps = this.distinct(game, replies.into_iter().map(|cell| (cell, 1.0)).collect());
                (UNTRIED_REPLY * steps.len() as f32, Some(steps))
            }
            None => (LOST, None),
        })
    }

    fn find_or_add(
        &mut self,
        line: Vec<u16>,
        attacker: usize,
        start: impl FnOnce(&mut Self, &Game) -> (f32, Option<Vec<Step>>),
    ) -> usize {
        let game = self.game(&line);
        let key = self.key(&game, attacker);
        self.by_key.get(&key).copied().unwrap_or_else(|| {
            let (cost, steps) = start(self, &game);
            self.nodes.push(Node { line, attacker, cost, guess: cost, work: 0, open: 0.0, steps });
            self.by_key.insert(key, self.nodes.len() - 1);
            self.nodes.len() - 1
        })
    }

    /// The defender's replies that do not lose to fours, the likeliest first. `None` if the attack has failed.
    fn replies(&mut self, game: &Game) -> Option<Vec<Action>> {
        let (board, defender, mut replies) = (&mut self.board, game.colour(), Replies::default());
        board.set_up(game);
        if game.outcome().is_some() || board.fours(defender) != Fours::None {
            return None;
        }
        let is_threat = board.find_replies(defender, FOURS, true, &mut replies);
        board.sort_by_promise(&mut replies.blocks);
        // One who has no move passes, which this search does not follow.
        (is_threat || !replies.blocks.is_empty()).then(|| [replies.blocks, replies.fours].concat())
    }

    /// Steps for those of the `moves` that lead to different positions, up to symmetry.
    fn distinct(&self, game: &Game, moves: Vec<(Action, f32)>) -> Vec<Step> {
        let (images, mut seen) = (self.images(game), HashSet::new());
        let key = |cell: Action| {
            let stone = |symmetry| self.board.key_of(game.variant().transform(cell, symmetry), game.colour());
            images.iter().enumerate().map(|(symmetry, image)| image ^ stone(symmetry)).min()
        };
        let new = moves.into_iter().filter(|&(cell, _)| seen.insert(key(cell)));
        new.map(|(cell, weight)| Step { cell: cell.0, weight, child: None }).collect()
    }

    /// The move of a won attack, in `game`, which may be an image of the node's own position.
    fn winning_move(&self, id: usize, game: &Game) -> Action {
        let node = &self.nodes[id];
        let step = node.steps.as_ref().expect("a won attack has steps")[0];
        let key = self.key(&after(&self.game(&node.line), step.cell), node.attacker);
        let is_it = |cell: &Action| self.key(&after(game, cell.0), node.attacker) == key;
        game.legal().into_iter().find(is_it).expect("an image has the same moves")
    }

    fn is_attack(&self, id: usize) -> bool {
        (self.start.colour() + self.nodes[id].line.len()) % 2 == self.nodes[id].attacker
    }

    fn game(&self, line: &[u16]) -> Game {
        let mut game = self.start.clone();
        line.iter().for_each(|&cell| game.play_unchecked(Action(cell)));
        game
    }

    /// The key of the stones under each symmetry.
    fn images(&self, game: &Game) -> Vec<u128> {
        let (variant, stones) = (game.variant(), Vec::from_iter(game.stones()));
        let image = |symmetry| {
            let keys = stones
                .iter()
                .map(|&(cell, colour)| self.board.key_of(variant.transform(cell, symmetry), colour));
            keys.fold(0, |image, key| image ^ key)
        };
        (0..variant.symmetry_count()).map(image).collect()
    }

    fn key(&self, game: &Game, attacker: usize) -> u128 {
        self.images(game).into_iter().min().unwrap_or_default() ^ attacker as u128
    }
}

fn after(game: &Game, cell: u16) -> Game {
    let mut next = game.clone();
    next.play_unchecked(Action(cell));
    next
}

fn allowance(nodes: u32, is_stopped: &dyn Fn() -> bool) -> Allowance<'_> {
    Allowance { nodes, is_stopped }
}
