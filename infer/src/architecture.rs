use std::fmt;

use anyhow::Result;
use moku_base::{input_error, require};
use moku_games::Variant;
use serde::{Deserialize, Serialize};

use crate::pattern::RINGS;

/// The width of the hidden layer that follows pooling. The layers behind it have half as much.
pub const HEAD_WIDTH: usize = 64;

/// The two kinds of network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// A table of line patterns with one layer that mixes cells: for lines of up to six on a CPU.
    Pattern,
    /// Convolutions with skip connections and global pooling: for every game.
    Residual,
}

/// The shape of a network, apart from what its game decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Architecture {
    /// Its kind.
    pub family: Family,
    /// Features for each cell.
    pub channels: usize,
    /// Residual blocks; 0 for a pattern network.
    pub blocks: usize,
}

impl Architecture {
    /// Every tensor's name and shape, in PyTorch's layouts, or why the network cannot serve `variant`.
    pub fn tensor_shapes(self, variant: &Variant) -> Result<Vec<(String, Vec<usize>)>> {
        let Self { family, channels, blocks } = self;
        let mut shapes = Vec::new();
        let mut layers = Vec::new();
        let mut layer = |name: &str, shape: &[usize]| layers.push((name.to_string(), shape.to_vec()));
        let (narrow, outcomes) = (HEAD_WIDTH / 2, variant.seats() + 1);
        match family {
            Family::Pattern => {
                let layout = variant.pattern_layout().ok_or_else(|| {
                    input_error!("a pattern network needs two players and lines of up to six; {variant} needs a residual one")
                })?;
                require!(
                    [32, 64].contains(&channels),
                    "a pattern network has 32 or 64 channels, not {channels}"
                );
                require!(blocks == 0, "a pattern network has no blocks; leave `blocks` out");
                shapes.push(("table".to_string(), vec![layout.rows(), channels / 2 * 3]));
                shapes.push(("rings".to_string(), vec![RINGS, channels]));
                shapes.push(("windows".to_string(), vec![moku_games::WINDOW_KINDS, channels]));
                layer("head", &[HEAD_WIDTH, 2 * channels + layout.state_inputs]);
                layer("policy", &[layout.policy_groups() * channels, HEAD_WIDTH]);
                layer("value_hidden", &[narrow, HEAD_WIDTH]);
                layer("value", &[outcomes, narrow]);
            }
            Family::Residual => {
                require!(
                    channels.is_multiple_of(32) && (32..=512).contains(&channels),
                    "a residual network's channels are a multiple of 32 up to 512, not {channels}"
                );
                require!((1..=40).contains(&blocks), "a residual network has 1 to 40 blocks, not {blocks}");
                let input = variant.input_shape();
                layer("head", &[HEAD_WIDTH, 2 * channels]);
                layer("stem", &[channels, input.planes, 3, 3]);
                for block in 0..blocks {
                    layer(&format!("block{block}.first"), &[channels, channels, 3, 3]);
                    layer(&format!("block{block}.second"), &[channels, channels, 3, 3]);
                    if block % 2 == 1 {
                        layer(&format!("block{block}.pool"), &[channels, 2 * channels]);
                    }
                }
                layer("policy_hidden", &[narrow, channels, 1, 1]);
                layer("policy_pool", &[narrow, HEAD_WIDTH]);
                layer("policy", &[input.action_planes, narrow]);
                layer("buttons", &[input.buttons, HEAD_WIDTH]);
                layer("value", &[outcomes, HEAD_WIDTH]);
            }
        }
        for (name, shape) in layers {
            shapes.push((format!("{name}.bias"), vec![shape[0]]));
            shapes.push((format!("{name}.weight"), shape));
        }
        Ok(shapes)
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.family {
            Family::Pattern => write!(f, "pattern network of {} channels", self.channels),
            Family::Residual => write!(f, "residual network {}x{}", self.blocks, self.channels),
        }
    }
}
