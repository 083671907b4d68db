//! One search, advanced a slice at a time so that many can share a thread.

use std::time::{Duration, Instant};

use moku_games::{Action, Game};
use moku_infer::Network;
use moku_search::{Candidate, Evaluator, Leaf, Plan, Proof, Rollouts, Search, SearchParams, Value};
use moku_view::cell_name;
use serde_json::{Map, json};

use crate::position::winner;

/// A thread must come back to the other searches, and notice when nobody asks about this one.
const LONGEST_PLAYOUT: Duration = Duration::from_secs(2);
const MEMORY: usize = 32 << 20;
const CANDIDATES: usize = 5;
/// Smaller shares of the policy are not reported.
const LEAST_SHARE: f32 = 0.001;

pub struct Thought {
    game: Game,
    /// The actions that the rules dictate from `game` on. The search is of the position after them.
    forced: Vec<Action>,
    end: Game,
    search: Search,
    evaluator: Box<dyn Evaluator>,
    has_network: bool,
    simulations: u32,
    /// The result, where the rules alone settle it.
    settled: Option<Proof>,
    /// The network's own, once the search has begun.
    policy: Option<Vec<(Action, f32)>>,
    time: Duration,
    pub spent: Duration,
    pub is_done: bool,
}

impl Thought {
    pub fn new(game: Game, network: Option<&Network>, simulations: u32, time: Duration, seed: u64) -> Self {
        let mut params = network.map_or_else(SearchParams::for_rollouts, |_| SearchParams::default());
        // A player that is asked to be weak should not see long wins by fours either.
        params.root_vcf_nodes = params.root_vcf_nodes.min(simulations / 2);
        params.leaf_vcf_nodes = params.leaf_vcf_nodes.min(simulations / 8);
        Self {
            forced: Vec::new(),
            end: game.clone(),
            search: Search::new(&game, params, MEMORY, seed),
            evaluator: network.map_or_else(|| Box::new(Rollouts::new(seed)) as _, Network::evaluator),
            has_network: network.is_some(),
            game,
            simulations,
            settled: None,
            policy: None,
            time,
            spent: Duration::ZERO,
            is_done: false,
        }
    }

    pub fn advance(&mut self, slice: Duration) {
        let (started, slice) = (Instant::now(), slice.min(self.time.saturating_sub(self.spent)));
        let time_left = self.time.saturating_sub(self.spent);
        let should_stop = || started.elapsed() >= time_left.min(LONGEST_PLAYOUT);
        if self.policy.is_none() {
            self.begin();
        }
        // The root is valued first, and a move has a value only after that.
        while !self.is_done && (started.elapsed() < slice || self.search.simulations() < 2) {
            match self.search.next_leaf() {
                true => self.evaluator.evaluate_until(&mut [self.search.leaf()], &should_stop),
                false => self.is_done = true,
            }
        }
        self.spent += started.elapsed();
        self.is_done |= self.spent >= self.time;
    }

    /// A search gives a forced move no value, so those are played first. That also spells out a win by fours.
    fn begin(&mut self) {
        self.policy = Some(self.network_policy());
        loop {
            let earlier = self.forced.len() as u16;
            if let Some(outcome) = self.end.outcome() {
                self.settled.get_or_insert(Proof { outcome, length: earlier });
                break;
            }
            self.search.begin(&self.end, Plan::Puct(self.simulations));
            if !self.search.is_forced() {
                break;
            }
            let proof = self.search.proof().map(|proof| Proof { length: proof.length + earlier, ..proof });
            self.settled = self.settled.or(proof);
            let action = self.search.choice();
            self.forced.push(action);
            self.end.play_unchecked(action);
        }
        self.is_done = self.settled.is_some();
    }

    fn network_policy(&mut self) -> Vec<(Action, f32)> {
        if !self.has_network || self.game.outcome().is_some() {
            return Vec::new();
        }
        let mut leaf = Leaf::new(self.game.clone());
        self.evaluator.evaluate(&mut [&mut leaf]);
        let top = leaf.logits().iter().copied().fold(f32::MIN, f32::max);
        leaf.actions().iter().copied().zip(leaf.logits().iter().map(|logit| (logit - top).exp())).collect()
    }

    /// All actions that were tried, the best first.
    fn candidates(&self) -> Vec<Candidate> {
        let (line, prior) = (self.forced.clone(), 1.0);
        if self.settled.is_some() {
            return vec![Candidate { line, value: None, proof: self.settled, visits: 0, prior }];
        } else if line.is_empty() {
            return self.search.candidates(usize::MAX);
        }
        let best = self.search.candidates(1).pop();
        let proof =
            self.search.proof().map(|proof| Proof { length: proof.length + line.len() as u16, ..proof });
        let (value, rest) = best.map(|best| (best.value, best.line)).unwrap_or_default();
        vec![Candidate {
            line: [line, rest].concat(),
            value,
            proof,
            visits: self.search.simulations(),
            prior,
        }]
    }

    /// What has been found so far.
    pub fn report(&mut self) -> serde_json::Value {
        let (candidates, variant) = (self.candidates(), self.game.variant().clone());
        let scores = |candidate: &Candidate| {
            let value: Value =
                candidate.proof.map(|proof| proof.outcome.into()).or(candidate.value).unwrap_or_default();
            (0..variant.seats()).map(|seat| value.score(seat, variant.seats())).collect::<Vec<_>>()
        };
        let is_over = self.game.outcome().is_some();
        let best = (!is_over).then(|| self.forced.first().copied().unwrap_or_else(|| self.search.choice()));
        let describe = |candidate: &Candidate| {
            let mut next = self.game.clone();
            next.play_unchecked(candidate.line[0]);
            let clicks = candidate.line.iter().take(if next.lifted().is_some() { 2 } else { 1 });
            let proof = candidate
                .proof
                .map(|proof| json!({ "winner": winner(proof.outcome), "length": proof.length }));
            json!({
                "moves": candidate.line.iter().map(|&action| variant.name(action)).collect::<Vec<_>>(),
                "text": self.game.format_turns(&candidate.line),
                "cells": clicks.filter_map(|&action| cell_name(&variant, action)).collect::<Vec<_>>(),
                "scores": scores(candidate),
                "visits": candidate.visits,
                "proof": proof,
            })
        };
        let shown = candidates.iter().take(if is_over { 0 } else { CANDIDATES });
        json!({
            "done": self.is_done,
            "forced": !self.forced.is_empty(),
            "simulations": self.search.simulations(),
            "milliseconds": self.spent.as_millis() as u64,
            "best": best.map(|action| variant.name(action)),
            "scores": candidates.first().map(scores),
            "lines": shown.map(describe).collect::<Vec<_>>(),
            "policy": self.shares_by_cell(&candidates),
        })
    }

    /// Rollouts have no policy, so their visits stand for one.
    fn shares_by_cell(&self, candidates: &[Candidate]) -> Map<String, serde_json::Value> {
        let weights = self.policy.clone().filter(|_| self.has_network).unwrap_or_else(|| {
            candidates.iter().filter_map(|one| Some((*one.line.first()?, one.visits.max(1) as f32))).collect()
        });
        let (total, mut shares) = (weights.iter().map(|(_, weight)| weight).sum::<f32>(), Map::new());
        for (action, weight) in weights.into_iter().filter(|(_, weight)| weight / total >= LEAST_SHARE) {
            if let Some(cell) = cell_name(self.game.variant(), action) {
                let share = shares.entry(cell).or_insert(0.into());
                *share = (share.as_f64().unwrap_or(0.0) + f64::from(weight / total)).into();
            }
        }
        shares
    }
}
