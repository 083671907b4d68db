//! Every setting of a run, with its default. A config file names only those that it changes.

use anyhow::Result;
use moku_base::{input_error, require, unknown};
use moku_features::PatternLayout;
use moku_games::{Game, Variant};
use moku_infer::{Architecture, Family, PlaySettings, TimeSettings};
use moku_model::Precision;
use moku_search::SearchParams;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

/// The settings of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Config {
    pub(crate) network: Architecture,
    pub(crate) selfplay: SelfPlay,
    pub(crate) search: SearchParams,
    pub(crate) time: TimeSettings,
    pub(crate) training: Training,
    pub(crate) evaluation: Evaluation,
}

/// What evaluates a residual network's leaves in self-play and rating games. A pattern network is always native.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Inference {
    /// Native on a CPU, and libtorch on any other device.
    Auto,
    Native,
    Libtorch,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SelfPlay {
    /// Simulations for each move at the start of a run.
    pub first_simulations: u32,
    /// They grow with the square root of the samples, and have doubled after this many...
    pub doubling_samples: u64,
    /// ...up to this.
    pub most_simulations: u32,
    pub inference: Inference,
    /// For libtorch: the leaves in a batch, or 0 to measure the devices at each start.
    pub batch_size: usize,
    /// For libtorch: the games that a process plays at once, or 0 for enough to keep its devices supplied.
    pub concurrent_games: usize,
    pub precision: Precision,
    /// `moku selfplay` pauses when it has not heard from the trainer for this long.
    pub patience_seconds: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Training {
    pub batch_size: usize,
    /// The peak, after a short warm-up.
    pub learning_rate: f64,
    /// The rate falls with the square root of the steps, and has halved after this many.
    pub halving_steps: u64,
    pub weight_decay: f64,
    /// What a line pattern has learned apart from its relatives fades over this many uses, plus the steps so far.
    pub pattern_memory: u64,
    /// How often each sample is trained on, on average.
    pub reuse: f64,
    /// The share of all samples that the replay window holds, between its least and greatest sizes.
    pub window_share: f64,
    pub least_window: usize,
    pub most_window: usize,
    /// The window's games take no more memory than this.
    pub window_megabytes: usize,
    /// Shards that are neither in the window nor among this many newest samples are deleted.
    pub kept_samples: u64,
    /// Of a residual network's convolutions. Its weights and their updates keep 32 bits.
    pub precision: Precision,
    /// The value target is this much of the next position's target, and the rest the search's value.
    pub value_lambda: f32,
    /// The weight of the value loss against the policy loss.
    pub value_weight: f64,
    /// One game in this many is held out for validation.
    pub hold_out_every: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Evaluation {
    /// The most games that a checkpoint plays against the one before.
    pub games: usize,
    pub simulations: u32,
    /// The share of one thread's time that rating may take.
    pub time_share: f64,
}

impl SelfPlay {
    pub fn simulations_after(&self, samples: u64) -> u32 {
        let growth = (1.0 + 3.0 * samples as f64 / self.doubling_samples as f64).sqrt();
        ((f64::from(self.first_simulations) * growth) as u32).min(self.most_simulations)
    }
}

impl Config {
    /// The defaults for a game on a CPU or a GPU, for the family that suits them unless one is given.
    pub(crate) fn defaults(variant: &Variant, on_cpu: bool, family: Option<Family>) -> Self {
        let suits_patterns = on_cpu && PatternLayout::of(variant).is_some();
        let family = family.unwrap_or(if suits_patterns { Family::Pattern } else { Family::Residual });
        let is_pattern = family == Family::Pattern;
        let (blocks, channels) = match (is_pattern, on_cpu) {
            (true, _) => (0, 32),
            (false, true) if family == Family::Nested => (2, 64),
            (false, false) if family == Family::Nested => (6, 128),
            (false, true) => (2, 32),
            (false, false) => (6, 96),
        };
        let mut config = Self {
            network: Architecture { family, channels, blocks },
            selfplay: SelfPlay {
                first_simulations: if is_pattern { 28 } else { 16 },
                doubling_samples: if is_pattern { 600_000 } else { 100_000 },
                most_simulations: 400,
                inference: Inference::Auto,
                batch_size: 0,
                concurrent_games: 0,
                precision: Precision::Auto,
                patience_seconds: 120,
            },
            search: SearchParams::default(),
            time: TimeSettings::default(),
            training: Training {
                batch_size: if is_pattern || !on_cpu { 256 } else { 64 },
                learning_rate: if is_pattern {
                    0.0032
                } else if on_cpu {
                    0.003
                } else {
                    0.001
                },
                halving_steps: 20_000,
                weight_decay: 0.01,
                pattern_memory: 300,
                reuse: 3.5,
                window_share: 0.25,
                least_window: if is_pattern { 10_000 } else { 4000 },
                most_window: 10_000_000,
                window_megabytes: 2048,
                kept_samples: 50_000_000,
                precision: Precision::Auto,
                value_lambda: 0.8,
                value_weight: 1.0,
                hold_out_every: 40,
            },
            evaluation: Evaluation { games: 200, simulations: 64, time_share: 0.05 },
        };
        if !on_cpu && !is_pattern {
            // A GPU plays thousands of games at once, and rates on a thread of its own.
            (config.selfplay.first_simulations, config.selfplay.doubling_samples) = (32, 1_000_000);
            (config.evaluation.simulations, config.evaluation.time_share) = (32, 1.0);
            config.training.least_window = 100_000;
        }
        config
    }

    /// The defaults for a run that starts from a trained network, which has outgrown the first quick games.
    pub(crate) fn continuing(variant: &Variant, on_cpu: bool, network: Architecture) -> Self {
        let mut config = Self { network, ..Self::defaults(variant, on_cpu, Some(network.family)) };
        config.selfplay.first_simulations *= 3;
        config.selfplay.doubling_samples *= 9;
        config.training.learning_rate /= 3.0;
        config.training.halving_steps *= 9;
        config.training.pattern_memory *= 100;
        config.training.least_window *= 30;
        config
    }

    /// The defaults of another family, but for the settings in which these depart from their own defaults.
    pub(crate) fn for_family(&self, variant: &Variant, on_cpu: bool, family: Option<Family>) -> Result<Self> {
        let usual = Self::defaults(variant, on_cpu, Some(self.network.family)).to_table()?;
        let mut own = self.to_table()?;
        own.remove("network");
        for (section, settings) in own.iter_mut().filter_map(|(name, one)| Some((name, one.as_table_mut()?)))
        {
            settings.retain(|key, value| usual[section].get(key) != Some(value));
        }
        Self::defaults(variant, on_cpu, family).with_changes(&own)
    }

    /// What travels with the run's networks.
    pub(crate) fn play_settings(&self) -> PlaySettings {
        PlaySettings { search: self.search, time: self.time }
    }

    /// The family that a config file asks for.
    pub(crate) fn family_in(changes: &Table) -> Option<Family> {
        changes.get("network")?.get("family")?.clone().try_into().ok()
    }

    /// These settings with those of a config file laid over them.
    pub(crate) fn with_changes(&self, changes: &Table) -> Result<Self> {
        let mut table = self.to_table()?;
        for (section, changes) in changes {
            let Some(settings) = table.get(section).and_then(Value::as_table) else {
                let home = table.iter().find(|(_, settings)| settings.get(section).is_some());
                return Err(match home {
                    Some((home, _)) => input_error!("`{section}` belongs under a line [{home}]"),
                    None => unknown("section", section, table.keys().map(String::as_str)),
                });
            };
            let mut settings = settings.clone();
            for (key, value) in changes
                .as_table()
                .ok_or_else(|| input_error!("`{section}` is a section: write [{section}]"))?
            {
                if settings.insert(key.clone(), value.clone()).is_none() {
                    settings.remove(key);
                    return Err(unknown(
                        &format!("[{section}] key"),
                        key,
                        settings.keys().map(String::as_str),
                    ));
                }
                // Converting after each key tells which one has the wrong type.
                table.insert(section.clone(), settings.clone().into());
                let converted = table.clone().try_into::<Self>();
                converted.map_err(|error| input_error!("{section}.{key} = {value}: {}", error.message()))?;
            }
        }
        let mut config: Self = table.try_into()?;
        // A limit that the file does not name must not undo a start that it does.
        let names = |key| changes.get("selfplay").is_some_and(|section| section.get(key).is_some());
        if names("first_simulations") && !names("most_simulations") {
            config.selfplay.most_simulations =
                config.selfplay.most_simulations.max(config.selfplay.first_simulations);
        }
        Ok(config)
    }

    /// By way of text, so that a 32-bit 0.8 does not become 0.800000011920929.
    pub(crate) fn to_table(&self) -> Result<Table> {
        Ok(toml::to_string(self)?.parse()?)
    }

    /// Refuses settings that make no sense, or under which no update could ever happen.
    pub(crate) fn check(&self, variant: &Variant) -> Result<()> {
        self.network.tensor_shapes(variant)?;
        let Self { selfplay, search, training, evaluation, .. } = self;
        let ranges = [
            ("selfplay.first_simulations", selfplay.first_simulations.into(), 2.0, 1e5),
            ("selfplay.most_simulations", selfplay.most_simulations.into(), 2.0, 1e5),
            ("selfplay.doubling_samples", selfplay.doubling_samples as f64, 1.0, 1e15),
            ("selfplay.batch_size", selfplay.batch_size as f64, 0.0, 16_384.0),
            ("selfplay.concurrent_games", selfplay.concurrent_games as f64, 0.0, 262_144.0),
            ("selfplay.patience_seconds", selfplay.patience_seconds as f64, 3.0, 1e9),
            ("training.batch_size", training.batch_size as f64, 1.0, 65_536.0),
            ("training.learning_rate", training.learning_rate, 1e-9, f64::from(f32::MAX)),
            ("training.halving_steps", training.halving_steps as f64, 1.0, 1e15),
            ("training.weight_decay", training.weight_decay, 0.0, 10.0),
            ("training.pattern_memory", training.pattern_memory as f64, 1.0, 1e15),
            ("training.reuse", training.reuse, 0.01, 1000.0),
            ("training.window_share", training.window_share, 0.0, 1.0),
            ("training.least_window", training.least_window as f64, 1.0, 1e9),
            ("training.most_window", training.most_window as f64, 1.0, 1e9),
            ("training.window_megabytes", training.window_megabytes as f64, 1.0, 1e7),
            ("training.value_lambda", training.value_lambda.into(), 0.0, 1.0),
            ("training.value_weight", training.value_weight, 1e-3, 1000.0),
            ("training.hold_out_every", training.hold_out_every as f64, 2.0, 1e9),
            ("evaluation.games", evaluation.games as f64, 2.0, 1e6),
            ("evaluation.simulations", evaluation.simulations.into(), 1.0, 1e6),
            ("evaluation.time_share", evaluation.time_share, 1e-3, 1.0),
        ];
        self.play_settings().check()?;
        for (name, value, low, high) in ranges {
            require!(
                (low..=high).contains(&value),
                "{name} = {value} cannot work: give a value from {low} to {}",
                if high < 1e6 { format!("{high:.0}") } else { format!("{high:.0e}") }
            );
        }
        require!(
            search.root_vcf_nodes >= search.leaf_vcf_nodes,
            "search.root_vcf_nodes cannot be less than search.leaf_vcf_nodes; raise it"
        );
        require!(
            training.most_window >= training.batch_size,
            "no update could ever happen: training.most_window ({}) cannot hold a batch of {}; raise it",
            training.most_window,
            training.batch_size
        );
        require!(
            Game::new(&variant.without_opening()).has_choices(search.root_vcf_nodes),
            "no update could ever happen: in {variant} the rules decide every move, so there is nothing to learn"
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(game: &str, text: &str) -> Result<Config> {
        let (variant, changes) = (game.parse()?, text.parse()?);
        let config = Config::defaults(&variant, true, Config::family_in(&changes)).with_changes(&changes)?;
        config.check(&variant).map(|()| config)
    }

    #[test]
    fn the_family_follows_the_game_the_device_and_the_file() {
        assert_eq!(resolve("renju", "").unwrap().network.family, Family::Pattern);
        assert_eq!(resolve("three-player-four", "").unwrap().network.family, Family::Residual);
        assert_eq!(Config::defaults(&"renju".parse().unwrap(), false, None).network.family, Family::Residual);
        let config = resolve("renju", "network.family = 'residual'\ntraining.reuse = 2").unwrap();
        assert_eq!((config.network.blocks, config.training.reuse), (2, 2.0));
    }

    #[test]
    fn every_game_of_the_catalogue_may_train() {
        for entry in moku_games::catalogue() {
            assert!(resolve(&entry.id, "").is_ok(), "{}", entry.id);
        }
    }

    #[test]
    fn every_recipe_may_train() {
        let recipes = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../recipes")).unwrap();
        let networks = recipes.map(|recipe| {
            resolve("gomoku", &std::fs::read_to_string(recipe.unwrap().path()).unwrap()).unwrap().network
        });
        assert!(networks.filter(|network| network.family == Family::Nested).count() > 1);
    }

    #[test]
    fn refusals_name_the_cause() {
        let cases = [
            ("renju", "[training]\nlearning_rat = 1.0", "did you mean `learning_rate`"),
            ("renju", "[trainnig]\nreuse = 1.0", "did you mean `training`"),
            ("renju", "reuse = 1.0", "under a line [training]"),
            ("renju", "training.batch_size = 'big'", "training.batch_size"),
            ("renju", "training.reuse = 0", "training.reuse"),
            ("renju", "training.learning_rate = nan", "training.learning_rate"),
            ("renju", "training.most_window = 100", "no update could ever happen"),
            ("mnk:k=2", "", "no update could ever happen"),
            ("three-player-four", "network.family = 'pattern'", "needs a residual one"),
        ];
        for (game, text, expected) in cases {
            let error = resolve(game, text).unwrap_err();
            assert!(
                moku_base::is_input_error(&error) && format!("{error:#}").contains(expected),
                "{text}: {error:#}"
            );
        }
    }
}
