use serde::{Deserialize, Serialize};

/// The constants of the search. Scores run from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SearchParams {
    /// PUCT's weight on the prior at a new node: `c_puct`.
    pub exploration: f32,
    /// What that weight gains when a node's visits double, once they are in the hundreds.
    pub exploration_growth: f32,
    /// The FPU reduction: how far below its parent an untried action is taken to score, once all others are tried.
    pub first_play_reduction: f32,
    /// Divides the logits. A policy that has learned from searches is too sure of itself to guide one.
    pub temperature: f32,
    /// The move played has the best score less this over the square root of its visits.
    pub caution: f32,
    /// The most actions kept at a node below the root. The rest return if all of these are refuted.
    pub kept_actions: usize,
    /// Actions whose logit is this far below the best are not kept either.
    pub kept_logit_range: f32,
    /// Nodes of search for a win by continuous fours at each leaf.
    pub leaf_vcf_nodes: u32,
    /// The same at the root.
    pub root_vcf_nodes: u32,
    /// The least simulations for each line with which alpha-beta takes over, where it can. A millisecond counts as 100.
    pub alpha_beta_from: u32,
    /// The depth that each move costs in alpha-beta.
    pub move_cost: f32,
    /// What it costs besides for each unit of the negative logarithm of its prior.
    pub surprise_cost: f32,
    /// The share of that which a move at the root pays, so that none is starved.
    pub root_surprise_share: f32,
    /// The weight of what alpha-beta learns about the network's errors.
    pub correction: f32,
    /// The positions that the search for wins by threes gets for each of alpha-beta's, in an even game.
    pub threat_share: f32,
    /// Actions that Gumbel search samples at the root.
    pub gumbel_actions: usize,
    /// The weight of search scores against logits in Gumbel search: `c_scale` of Danihelka et al. 2022.
    pub gumbel_value_scale: f32,
    /// Divides the logits at the root of Gumbel search, and so in its targets, which would otherwise only ever sharpen.
    pub gumbel_temperature: f32,
}

impl Default for SearchParams {
    fn default() -> Self {
        Self {
            exploration: 0.45,
            exploration_growth: 0.15,
            first_play_reduction: 0.03,
            temperature: 1.5,
            caution: 0.4,
            kept_actions: 20,
            kept_logit_range: 5.0,
            leaf_vcf_nodes: 60,
            root_vcf_nodes: 1000,
            alpha_beta_from: 2000,
            move_cost: 0.42,
            surprise_cost: 1.2,
            root_surprise_share: 0.5,
            correction: 1.3,
            threat_share: 0.35,
            gumbel_actions: 16,
            gumbel_value_scale: 0.45,
            gumbel_temperature: 1.3,
        }
    }
}

impl SearchParams {
    /// Each field's name and value, and the least and the greatest that a user may give it.
    pub fn ranges(&self) -> [(&'static str, f64, f64, f64); 18] {
        [
            ("exploration", self.exploration.into(), 0.0, 100.0),
            ("exploration_growth", self.exploration_growth.into(), 0.0, 100.0),
            ("first_play_reduction", self.first_play_reduction.into(), -1.0, 1.0),
            ("temperature", self.temperature.into(), 0.1, 100.0),
            ("caution", self.caution.into(), 0.0, 1000.0),
            ("gumbel_temperature", self.gumbel_temperature.into(), 0.1, 100.0),
            ("kept_actions", self.kept_actions as f64, 1.0, 65_535.0),
            ("kept_logit_range", self.kept_logit_range.into(), 0.0, 1000.0),
            ("leaf_vcf_nodes", self.leaf_vcf_nodes.into(), 0.0, 1e6),
            ("root_vcf_nodes", self.root_vcf_nodes.into(), 0.0, 1e6),
            ("alpha_beta_from", self.alpha_beta_from.into(), 1.0, 2e9),
            ("move_cost", self.move_cost.into(), 0.1, 10.0),
            ("surprise_cost", self.surprise_cost.into(), 0.0, 10.0),
            ("root_surprise_share", self.root_surprise_share.into(), 0.0, 1.0),
            ("correction", self.correction.into(), 0.0, 3.0),
            ("threat_share", self.threat_share.into(), 0.0, 10.0),
            ("gumbel_actions", self.gumbel_actions as f64, 2.0, 1024.0),
            ("gumbel_value_scale", self.gumbel_value_scale.into(), 1e-3, 100.0),
        ]
    }

    /// For [`crate::Rollouts`], whose priors say nothing and whose values are noisy.
    pub fn for_rollouts() -> Self {
        Self {
            exploration: 2.0,
            exploration_growth: 0.3,
            first_play_reduction: 0.0,
            caution: 100.0,
            kept_actions: usize::MAX,
            leaf_vcf_nodes: 24,
            ..Self::default()
        }
    }
}
