//! The root of "Policy improvement by planning with Gumbel" (Danihelka et al., ICLR 2022): sample a few
//! actions without replacement, share the simulations among them by sequential halving, and improve the
//! policy with what they found.

use moku_games::Action;

use crate::shared::Shared;
use crate::tree::{Edge, Move, NodeId, Tree};
use crate::{SearchParams, Value};

/// `c_visit` of the paper.
const VISIT_OFFSET: f32 = 50.0;

/// Visits for each of `remaining` actions in one round of halving, when `sampled` actions share `budget`.
fn visits_per_action(budget: u32, sampled: usize, remaining: usize) -> u32 {
    let rounds = sampled.next_power_of_two().ilog2().max(1);
    (budget / (rounds * remaining as u32)).max(1)
}

#[derive(Default)]
pub(crate) struct Halving {
    /// Logit plus noise of each sampled move. These are the root's first edges.
    noisy_logits: Vec<f32>,
    /// The edges that are not yet eliminated, and how many visits this round has handed out.
    remaining: Vec<usize>,
    handed_out: u32,
    budget: u32,
}

impl Halving {
    /// Moves a sample of `moves` to their front, and returns its size.
    pub fn start(
        &mut self,
        moves: &mut [Move],
        budget: u32,
        params: &SearchParams,
        rng: &mut fastrand::Rng,
    ) -> usize {
        let count = params.gumbel_actions.min(budget as usize).clamp(1, moves.len());
        // Adding Gumbel noise to a logit is dividing the prior by an exponential variate.
        let mut noisy: Vec<(f32, usize)> =
            moves.iter().map(|step| step.prior() / exponential(rng)).zip(0..).collect();
        noisy.select_nth_unstable_by(count - 1, |a, b| b.0.total_cmp(&a.0));
        noisy.truncate(count);
        noisy.sort_unstable_by_key(|&(_, place)| place);
        for (front, &(_, place)) in noisy.iter().enumerate() {
            moves[front..=place].rotate_right(1);
        }
        self.noisy_logits.clear();
        self.noisy_logits.extend(noisy.iter().map(|&(weight, _)| weight.ln()));
        self.remaining.clear();
        self.remaining.extend(0..count);
        (self.handed_out, self.budget) = (0, budget);
        count
    }

    #[inline]
    pub fn prefetch(&self) {
        moku_base::prefetch(&self.remaining);
    }

    /// The root edge to visit next, or `None` once every sampled move is refuted.
    pub fn next_edge(&mut self, tree: &Tree, root: NodeId, params: &SearchParams) -> Option<usize> {
        while !self.remaining.is_empty() {
            let each = visits_per_action(self.budget, self.noisy_logits.len(), self.remaining.len());
            // One move's visits come together, since similar leaves are cheaper to evaluate in a row.
            let Some(&index) = self.remaining.get((self.handed_out / each) as usize) else {
                let survivors = (self.remaining.len() / 2).max(2);
                self.rank(tree, root, params);
                self.remaining.truncate(survivors);
                self.handed_out = 0;
                continue;
            };
            self.handed_out += 1;
            if !tree.edges_of(root)[index].is_refuted(tree.node(root).seat()) {
                return Some(index);
            }
        }
        None
    }

    /// Sorts the remaining edges, best first. If all are refuted, those dropped earlier return.
    fn rank(&mut self, tree: &Tree, root: NodeId, params: &SearchParams) {
        let edges = tree.edges_of(root);
        let is_alive = |&index: &usize| !edges[index].is_refuted(tree.node(root).seat());
        self.remaining.retain(is_alive);
        if self.remaining.is_empty() {
            self.remaining.extend((0..self.noisy_logits.len()).filter(is_alive));
        }
        let scale = score_scale(edges, params);
        let merit = |index: usize| self.noisy_logits[index] + scale * edges[index].score.get();
        self.remaining.sort_by(|&a, &b| merit(b).total_cmp(&merit(a)));
    }

    pub fn winner(&mut self, tree: &Tree, root: NodeId, params: &SearchParams) -> Option<Action> {
        self.rank(tree, root, params);
        self.remaining.first().map(|&index| tree.edges_of(root)[index].action())
    }
}

pub(crate) fn exponential(rng: &mut fastrand::Rng) -> f32 {
    -rng.f32().clamp(1e-9, 1.0 - f32::EPSILON).ln()
}

fn score_scale(edges: &[Edge], params: &SearchParams) -> f32 {
    (VISIT_OFFSET + edges.iter().map(|edge| edge.visits.get()).max().unwrap_or(0) as f32)
        * params.gumbel_value_scale
}

/// The paper's improved policy over the root's moves, and the value of following it.
pub(crate) fn improve(tree: &Tree, root: NodeId, params: &SearchParams) -> (Vec<(Action, f32)>, Value) {
    let (node, edges) = (tree.node(root), tree.edges_of(root));
    let (mut tried, mut tried_prior) = (Value::default(), 1e-30);
    for edge in edges.iter().filter(|edge| edge.visits.get() > 0) {
        tried = tried.plus(edge.prior(), &edge.value.get());
        tried_prior += edge.prior();
    }
    let visits = edges.iter().map(|edge| edge.visits.get()).sum::<u32>() as f32;
    let untried = node.own_value.get().plus(visits / tried_prior, &tried).times(1.0 / (1.0 + visits));
    let untried_score = untried.score(node.seat(), tree.seats);

    let scale = score_scale(edges, params);
    let top = edges.iter().map(|edge| edge.score.get()).fold(untried_score, f32::max);
    let boost = |score: f32| (scale * (score - top)).exp();
    let untried_boost = boost(untried_score);
    let (mut policy, mut value, mut total) = (Vec::new(), Value::default(), 0.0);
    for (index, step) in tree.moves[node.moves()].iter().map(Shared::get).enumerate() {
        let (weight, outcome) = match edges.get(index).filter(|edge| edge.visits.get() > 0) {
            Some(edge) if edge.is_refuted(node.seat()) => (1e-30, edge.value.get()),
            Some(edge) => (step.prior() * boost(edge.score.get()), edge.value.get()),
            None => (step.prior() * untried_boost, untried),
        };
        policy.push((step.action, weight));
        value = value.plus(weight, &outcome);
        total += weight;
    }
    let total = f32::max(total, 1e-35);
    policy.iter_mut().for_each(|(_, weight)| *weight /= total);
    (policy, value.times(1.0 / total))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halving_follows_the_paper() {
        assert_eq!([16, 8, 4, 2].map(|remaining| visits_per_action(64, 16, remaining)), [1, 2, 4, 8]);
        assert_eq!(visits_per_action(2, 2, 2), 1);
    }

    #[test]
    fn a_sample_of_one_follows_the_prior() {
        let params = SearchParams { gumbel_actions: 1, ..SearchParams::default() };
        let mut rng = fastrand::Rng::with_seed(1);
        let mut counts = [0.0_f32; 3];
        for _ in 0..20_000 {
            let mut moves =
                [Move::new(Action(0), 0.625), Move::new(Action(1), 0.25), Move::new(Action(2), 0.125)];
            Halving::default().start(&mut moves, 8, &params, &mut rng);
            counts[moves[0].action.index()] += 1.0 / 20_000.0;
        }
        assert!(counts.iter().zip([0.625, 0.25, 0.125]).all(|(share, prior)| (share - prior).abs() < 0.015));
    }
}
