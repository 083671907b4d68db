//! The settings of the three stages, each declared once.

use anyhow::Result;
use moku_base::require;
use moku_infer::Precision;
use moku_selfplay::StartSettings;
use serde::{Deserialize, Serialize};

/// Declares a section, in which each setting is `name: type = [defaults], range;`. Three defaults are for a pattern
/// network, a residual one on a CPU and a residual one on a GPU.
macro_rules! section {
    ($name:ident, $title:literal: $($(#[$doc:meta])+ $key:ident: $type:ty = $defaults:expr $(, $range:expr)?;)+) => {
        #[doc = concat!("The section `[", $title, "]`.")]
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub struct $name {
            $($(#[$doc])+ pub $key: $type,)+
        }

        impl $name {
            pub(crate) fn defaults(column: usize) -> Self {
                Self { $($key: $defaults[column.min($defaults.len() - 1)],)+ }
            }

            pub(crate) fn check(&self) -> Result<()> {
                $($(
                    let (value, (low, high)): ($type, ($type, $type)) = (self.$key, $range.into_inner());
                    let key = concat!($title, ".", stringify!($key));
                    require!((low..=high).contains(&value), "{key} = {value} cannot work: give a value from {low:?} to {high:?}");
                )?)+
                Ok(())
            }
        }
    };
}

/// What evaluates a residual network's leaves in self-play and rating games. A pattern network is always native.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Inference {
    /// Native on a CPU, and libtorch on any other device.
    Auto,
    /// Moku's own inference, on the CPU.
    Native,
    /// Batches on the devices.
    Libtorch,
}

const STARTS: StartSettings = StartSettings::DEFAULT;
const BILLION: usize = 1_000_000_000;
/// Or steps.
pub(crate) const MOST_SAMPLES: u64 = 1_000_000_000_000_000;

section! { SelfPlay, "selfplay":
    /// Simulations for each move at the start of a run.
    first_simulations: u32 = [28, 16, 32], 2..=100_000;
    /// They grow with the square root of the samples, and have doubled after this many...
    doubling_samples: u64 = [600_000, 100_000, 1_000_000], 1..=MOST_SAMPLES;
    /// ...up to this.
    most_simulations: u32 = [400], 2..=100_000;
    /// The share of games that start from the user's openings, if the run has any.
    openings_share: f32 = [STARTS.openings_share], 0.0..=1.0;
    /// The share of the others that start from the game's true start...
    true_start_share: f32 = [STARTS.true_start_share], 0.0..=1.0;
    /// ...and from a few random stones. The rest start from such stones as the network finds even...
    unjudged_share: f32 = [STARTS.unjudged_share], 0.0..=1.0;
    /// ...within this lead in score.
    start_tolerance: f32 = [STARTS.start_tolerance], 0.0..=1.0;
    /// The share of all games that start shortly before a win, while wins are scarce on a large board or in long games.
    near_win_share: f32 = [STARTS.near_win_share], 0.0..=1.0;
    /// What evaluates the leaves.
    inference: Inference = [Inference::Auto];
    /// For libtorch: the leaves in a batch, or 0 to measure the devices at each start.
    batch_size: usize = [0], 0..=16_384;
    /// For libtorch: the games that a process plays at once, or 0 for enough to keep its devices supplied.
    concurrent_games: usize = [0], 0..=262_144;
    /// Of libtorch's inference.
    precision: Precision = [Precision::Auto];
    /// `moku selfplay` pauses after so long without a sign of the trainer.
    patience_seconds: u64 = [120], 3..=BILLION as u64;
}

section! { Training, "training":
    /// The samples of a step.
    batch_size: usize = [256, 64, 512], 1..=65_536;
    /// The peak, after a short warm-up.
    learning_rate: f64 = [0.0032, 0.003, 0.0014], 1e-9..=3e38;
    /// The rate falls with the square root of the steps, and has halved after this many.
    halving_steps: u64 = [20_000], 1..=MOST_SAMPLES;
    /// A step shrinks the weights by this times the rate.
    weight_decay: f64 = [0.01], 0.0..=10.0;
    /// What a line pattern has learned apart from its relatives fades over this many uses, plus the steps so far.
    pattern_memory: u64 = [300], 1..=MOST_SAMPLES;
    /// How often each sample is trained on, on average.
    reuse: f64 = [3.5], 0.01..=1000.0;
    /// The share of all samples that the replay window holds...
    window_share: f64 = [0.25], 0.0..=1.0;
    /// ...but at least this many...
    least_window: usize = [10_000, 4000, 100_000], 1..=BILLION;
    /// ...and at most this many.
    most_window: usize = [10_000_000], 1..=BILLION;
    /// The window's games take no more memory than this.
    window_megabytes: usize = [2048], 1..=10_000_000;
    /// Shards that are neither in the window nor among this many newest samples are deleted.
    kept_samples: u64 = [50_000_000];
    /// Of a residual network's convolutions. Its weights and their updates keep 32 bits.
    precision: Precision = [Precision::Auto];
    /// The value target is this much of the next position's target, and the rest the search's value.
    value_lambda: f32 = [0.8], 0.0..=1.0;
    /// The weight of the value loss against the policy loss.
    value_weight: f64 = [1.0], 1e-3..=1000.0;
    /// One game in this many is held out for validation.
    hold_out_every: u64 = [40], 2..=BILLION as u64;
    /// Behind the network that the run started from. Whatever grows or falls with a run's length counts them too.
    earlier_samples: u64 = [0], 0..=MOST_SAMPLES;
    /// A pattern network gets four blocks once it has so many samples, and eight at 32 times as many. 0 stops that.
    growth_samples: u64 = [1_000_000, 0], 0..=MOST_SAMPLES;
    /// Whether a network for the CPU learns from the same games, and is the one that is exported.
    student: bool = [false, false, true];
}

section! { Evaluation, "evaluation":
    /// The most games that a checkpoint plays against the one before.
    games: usize = [200], 2..=1_000_000;
    /// For each move of those games.
    simulations: u32 = [64, 64, 32], 1..=1_000_000;
    /// The share of one thread's time that rating may take. Beside a GPU it has a thread of its own, but slows the trainer.
    time_share: f64 = [0.05, 0.05, 0.15], 1e-3..=1.0;
}

impl SelfPlay {
    /// Those that say where games start.
    pub fn starts(&self) -> StartSettings {
        let Self {
            near_win_share, openings_share, true_start_share, unjudged_share, start_tolerance, ..
        } = *self;
        StartSettings { near_win_share, openings_share, true_start_share, unjudged_share, start_tolerance }
    }
}

impl Training {
    /// The samples behind the network of a run that has so many of its own.
    pub fn all_samples(&self, own: u64) -> u64 {
        self.earlier_samples.saturating_add(own)
    }

    /// The steps that the [`Self::earlier_samples`] would have had.
    pub fn earlier_steps(&self) -> f64 {
        self.earlier_samples as f64 * self.reuse / self.batch_size as f64
    }

    /// The samples in the replay window once a run has `total`.
    pub fn window_size(&self, total: u64) -> usize {
        let size = (self.window_share * self.all_samples(total) as f64) as usize;
        size.max(self.least_window).max(self.batch_size).min(self.most_window)
    }
}
