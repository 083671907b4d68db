//! Who can think. A request chooses among three names, and never gives a path or a command.

use std::path::PathBuf;

use anyhow::Result;
use moku_base::input_error;
use moku_engine::Engine;
use moku_games::Variant;
use moku_infer::{Hardware, Library, Weights};
use moku_runs::Run;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::cache::Cache;

const NO_RUN: &str = "there is no run; start `moku serve` with --run DIR";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Player {
    /// The run's best checkpoint at the moment.
    Run,
    Builtin,
    Mcts,
}

#[derive(Clone)]
pub struct Loaded {
    pub engine: Engine,
    /// Its own game, if that has other rules.
    trained_for: Option<String>,
}

pub struct Players {
    run: Option<PathBuf>,
    hardware: Box<dyn Hardware>,
    /// `None` where the weights cannot play the game, which is as slow to find out.
    networks: Cache<Option<Loaded>>,
}

impl Players {
    pub fn new(run: Option<PathBuf>, hardware: Box<dyn Hardware>) -> Self {
        Self { run, hardware, networks: Cache::new(8) }
    }

    pub fn load(&self, player: Player, variant: &Variant) -> Result<Loaded> {
        let game = variant.without_opening().to_stored();
        let fit = |weights: Weights| {
            let trained_for = (!weights.variant.has_rules_of(variant)).then(|| weights.variant.to_string());
            let player = moku_arena::Player::of_weights(&weights, variant, &*self.hardware);
            Some(Loaded { engine: player.ok()?.engine()?.clone(), trained_for })
        };
        let loaded = match player {
            Player::Mcts => Some(Loaded { engine: Engine::rollouts(), trained_for: None }),
            Player::Builtin => self
                .networks
                .get_or_make(&game, || Ok(Library::builtin().pick(variant).ok().and_then(fit)))?,
            Player::Run => {
                let run = Run::open(self.run.as_ref().ok_or_else(|| input_error!("{NO_RUN}"))?)?;
                let steps = run.best_checkpoint()?;
                let key = format!("{:?}", (run.seed, steps, run.config.play_settings(), game));
                self.networks.get_or_make(&key, || run.load_checkpoint(steps).map(fit))?
            }
        };
        loaded.ok_or_else(|| input_error!("that network cannot play {variant}; choose rollouts"))
    }

    /// The fittest first.
    pub fn able_to_play(&self, variant: &Variant) -> Value {
        let load = |player| Some((player, self.load(player, variant).ok()?.trained_for));
        let mut able: Vec<_> =
            [Player::Run, Player::Builtin, Player::Mcts].into_iter().filter_map(load).collect();
        able.sort_by_key(|(player, trained_for)| (*player == Player::Mcts, trained_for.is_some()));
        able.into_iter().map(|(id, trained_for)| json!({ "id": id, "trained_for": trained_for })).collect()
    }
}
