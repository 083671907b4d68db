//! The lines of a preparation, as a search whose playouts are whole games of the player. The side that lost a line
//! looks for a better move in it, and the side that won it repeats it.
//!
//! Lines grow only through the first turns, so that a value is the mean of many varied games. Deeper ones hang on single
//! mistakes of the player. Where one side nearly always wins they grow on, towards a proof.

use std::collections::HashMap;

use itertools::Itertools;
use moku_games::{Images, Outcome};
use moku_search::Value;

use super::node::{Edge, Node, exchanged};

/// The turns through which lines grow, besides all of a protocol.
const OPENING_TURNS: u32 = 4;
/// They grow on where a colour's chance to win is this high.
const NEARLY_WON: f32 = 0.9;
/// PUCT's weight on the prior, for each unit of the standard deviation of a position's result...
const EXPLORATION: f32 = 1.5;
/// ...which is taken to be at least this.
const LEAST_DEVIATION: f32 = 0.25;
/// The share of what the games have shown of the search's error that is laid on the moves not yet played.
const SHARED_ERROR: f32 = 0.5;
/// A move that trails the most played one by this much counts 1/e as much in the position's value.
const FORGIVENESS: f32 = 0.15;
/// A move of the book has at least this share of the most played one's games...
const LEAST_SHARE: f32 = 0.2;
/// ...and trails the best by no more than this many standard deviations of a win or a loss, or its own standard error.
const MARGIN: f32 = 0.08;

pub struct Graph {
    pub nodes: HashMap<u64, Node>,
    pub seats: usize,
}

/// The known part of a game.
pub struct Line {
    /// The keys of its positions.
    pub steps: Vec<u64>,
    /// The position to play out, unless its result is known, and whether a move of a protocol led there.
    pub end: Option<(Images, bool)>,
}

impl Graph {
    fn child(&self, edge: &Edge) -> Option<(&Node, bool)> {
        edge.child.and_then(|(key, swaps)| Some((self.nodes.get(&key)?, swaps)))
    }

    pub fn proof(&self, edge: &Edge) -> Option<Outcome> {
        let (child, swaps) = self.child(edge).unzip();
        let swapped =
            |outcome: Outcome| outcome.map_winner(|colour| colour ^ usize::from(swaps == Some(true)));
        edge.proof.or(child.and_then(|child| child.proof).map(swapped))
    }

    /// `None` until a game has gone that way.
    pub fn known(&self, edge: &Edge) -> Option<Value> {
        self.proof(edge)
            .map(Value::from)
            .or(self.child(edge).map(|(child, swaps)| exchanged(child.value, swaps)))
    }

    fn known_score(&self, node: &Node, edge: &Edge) -> Option<f32> {
        Some(self.known(edge)?.score(node.mover, self.seats))
    }

    fn is_refuted(&self, node: &Node, edge: &Edge) -> bool {
        matches!(self.proof(edge), Some(Outcome::Win(colour)) if usize::from(colour) != node.mover)
    }

    /// The next line to play out. Its games count at once, so that further lines differ from it.
    pub fn choose_line(&mut self, start: &Images) -> Line {
        let (mut images, mut steps, mut follows_protocol) = (start.clone(), Vec::new(), false);
        loop {
            let form = images.form();
            let is_early = images.game().in_opening() || images.game().plies() < OPENING_TURNS;
            let grows = |node: &&Node| {
                is_early || node.games() > 0 || node.value.0.iter().any(|&chance| chance >= NEARLY_WON)
            };
            self.widen(form.key);
            let Some(node) = self.nodes.get(&form.key).filter(grows) else {
                return Line { steps, end: Some((images, follows_protocol)) };
            };
            let is_new = !steps.contains(&form.key);
            let place = self.most_promising(node);
            let action = form.outward(node.edges[place].action).filter(|_| node.proof.is_none() && is_new);
            let Some(action) = action else { return Line { steps, end: None } };
            let (key, game) = (form.key, images.game().clone());
            images.play(action);
            let edge = &mut self.nodes.get_mut(&key).expect("it was found").edges[place];
            edge.games += 1;
            edge.link(&game, &images);
            steps.push(key);
            if edge.proof.is_some() {
                return Line { steps, end: None };
            }
            follows_protocol = game.in_opening();
        }
    }

    fn widen(&mut self, key: u64) {
        let is_spent =
            self.nodes.get(&key).is_some_and(|node| node.edges.iter().all(|edge| self.proof(edge).is_some()));
        let Some(node) = self.nodes.get_mut(&key).filter(|_| is_spent) else { return };
        let (prior, guess) = (1.0 / node.edges.len() as f32, node.value);
        node.edges.extend(node.reserve.pop().map(|action| Edge {
            action,
            prior,
            guess,
            proof: None,
            games: 0,
            child: None,
        }));
    }

    fn most_promising(&self, node: &Node) -> usize {
        let score = |value: Value| value.score(node.mover, self.seats);
        let (mean, error) = (score(node.value), score(node.value) - score(node.own.0));
        let square = node.value.0[node.mover] + node.value.draw() / (self.seats * self.seats) as f32;
        let weight = EXPLORATION
            * (square - mean * mean).max(0.0).sqrt().max(LEAST_DEVIATION)
            * (node.games() as f32).sqrt();
        let promise = |edge: &Edge| match self.known(edge) {
            _ if self.is_refuted(node, edge) => -2.0,
            // Another game of the batch is about to go this way.
            None if edge.games > 0 => -1.0,
            known => {
                known.map_or(score(edge.guess) + SHARED_ERROR * error, score)
                    + weight * edge.prior / (1 + edge.games) as f32
            }
        };
        node.edges.iter().map(promise).position_min_by(|a, b| b.total_cmp(a)).unwrap_or(0)
    }

    /// Takes in the `nodes` that followed a line and the `result` from the last, and brings the values along it up to date.
    pub fn learn(&mut self, mut steps: Vec<u64>, nodes: Vec<(u64, Node)>, result: Option<Value>) {
        for (key, node) in nodes {
            self.nodes.entry(key).or_insert(node);
            steps.push(key);
        }
        if let Some((last, result)) = steps.last().and_then(|key| self.nodes.get_mut(key)).zip(result) {
            last.add_result(result);
        }
        for key in steps.into_iter().rev() {
            let (value, proof) = self.judge(&self.nodes[&key]);
            self.nodes.entry(key).and_modify(|node| (node.value, node.proof) = (value, proof));
        }
    }

    fn judge(&self, node: &Node) -> (Value, Option<Outcome>) {
        let score = |value: &Value| value.score(node.mover, self.seats);
        let proofs = node.edges.iter().filter_map(|edge| self.proof(edge)).collect_vec();
        let surest = proofs.iter().copied().max_by(|&a, &b| score(&a.into()).total_cmp(&score(&b.into())));
        // With more seats, a mover who must lose still decides who wins.
        let is_settled = node.reserve.is_empty()
            && proofs.len() == node.edges.len()
            && (self.seats == 2 || proofs.iter().all_equal());
        if let Some(proof) =
            node.proof.or(surest.filter(|&proof| is_settled || proof == Outcome::Win(node.mover as u8)))
        {
            return (proof.into(), Some(proof));
        }
        let known =
            node.edges.iter().filter_map(|edge| Some((edge.games as f32, self.known(edge)?))).collect_vec();
        let Some(usual) = known.iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, value)| score(value))
        else {
            return (node.own.0, None);
        };
        let weighted = known
            .iter()
            .map(|(games, value)| (games * ((score(value) - usual).min(0.0) / FORGIVENESS).exp(), value));
        let (weight, sum) = weighted
            .fold((node.own.1, node.own.0.times(node.own.1)), |(all, sum), (weight, value)| {
                (all + weight, sum.plus(weight, value))
            });
        let mean = if weight > 0.0 { sum.times(1.0 / weight) } else { node.own.0 };
        let chosen = known.iter().map(|(_, value)| *value).filter(|_| node.is_choice);
        let sure = surest.map(Value::from).into_iter().chain(chosen).chain([mean]);
        (sure.max_by(|a, b| score(a).total_cmp(&score(b))).unwrap_or(mean), None)
    }

    /// The moves to play in a position, each with its score.
    pub fn repertoire<'a>(&self, node: &'a Node) -> Vec<(&'a Edge, f32)> {
        let known = node.edges.iter().filter_map(|edge| Some((edge, self.known_score(node, edge)?)));
        if node.proof.is_some() {
            return known.filter(|(edge, _)| self.proof(edge) == node.proof).collect();
        }
        let known = known.filter(|(edge, _)| !self.is_refuted(node, edge)).collect_vec();
        let most = known.iter().map(|(edge, _)| edge.games).max().unwrap_or(0) as f32;
        let is_tried = |(edge, _): &(&Edge, f32)| {
            edge.games as f32 >= LEAST_SHARE * most || node.is_choice || self.proof(edge).is_some()
        };
        let tried = known.into_iter().filter(is_tried).collect_vec();
        let top = tried.iter().map(|&(_, score)| score).fold(0.0, f32::max);
        let margin = |edge: &Edge| match self.proof(edge) {
            None if !node.is_choice => {
                (top * (1.0 - top)).max(0.0).sqrt() * MARGIN.max((1.0 + edge.games as f32).powf(-0.5))
            }
            _ => 0.0,
        };
        tried.into_iter().filter(|&(edge, score)| score >= top - margin(edge)).collect()
    }
}
