//! A run's settings, in layers: the defaults, those that it has stored, and a config file, which names only what it
//! changes.

use std::path::Path;

use anyhow::{Context, Result};
use moku_base::{check_toml_format, input_error, read_text, require, unknown};
use moku_features::PatternLayout;
use moku_games::{Game, Variant};
use moku_infer::{Architecture, Family, PlaySettings, TimeSettings, Weights};
use moku_search::SearchParams;
use serde::{Deserialize, Serialize};
use toml::Table;

use crate::settings::{Evaluation, MOST_SAMPLES, SelfPlay, Training};

/// The version of `run.toml`.
pub(crate) const FORMAT: u32 = 2;
/// The keys of `run.toml` that are not settings. Only version 0.1.0 wrote the checksum.
pub(crate) const HEADER: [&str; 7] = ["game", "seed", "other_games", "starts", "format", "moku", "crc32"];
const LEAST_CELLS_FOR_GROWTH: usize = 100;
/// A network that grows lacks samples more than it lacks deep searches; see docs/methods.md.
const MOST_SIMULATIONS_WITH_GROWTH: u32 = 56;
const STUDENTS_BATCH: usize = 1024;
const MOST_BYTES: u64 = 1 << 20;

/// The settings of a run, a field for each section.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Config {
    pub network: Architecture,
    pub selfplay: SelfPlay,
    pub search: SearchParams,
    pub time: TimeSettings,
    pub training: Training,
    pub evaluation: Evaluation,
}

fn family_in(changes: &Table) -> Option<Family> {
    changes.get("network")?.get("family")?.clone().try_into().ok()
}

/// Games that cannot share a pattern network may yet share a residual one.
fn family_for(games: &[Variant]) -> Option<Family> {
    moku_infer::related::common_layout(games).is_none().then_some(Family::Residual)
}

/// The game by whose defaults a run of `games` goes, in whatever order they are named.
pub fn leading_game(games: &[Variant]) -> &Variant {
    games.iter().find(|game| suits_growth(game)).unwrap_or(&games[0])
}

/// On a small board blocks would cost more than all the rest of the network.
fn suits_growth(variant: &Variant) -> bool {
    variant.bitboard_rules().is_some() && variant.cell_count() >= LEAST_CELLS_FOR_GROWTH
}

impl Config {
    /// The defaults for a game on a CPU or a GPU, for the family that suits them unless one is given.
    pub fn defaults(variant: &Variant, on_cpu: bool, family: Option<Family>) -> Self {
        let suits_patterns = on_cpu && PatternLayout::of(variant).is_some();
        let family = family.unwrap_or(if suits_patterns { Family::Pattern } else { Family::Residual });
        let (blocks, channels, column) = match (family, on_cpu) {
            (Family::Pattern, _) => (0, 32, 0),
            (Family::Residual, true) => (2, 32, 1),
            (Family::Nested, true) => (2, 64, 1),
            (Family::Residual, false) => (6, 96, 2),
            (Family::Nested, false) => (6, 128, 2),
        };
        let (mut selfplay, mut training) = (SelfPlay::defaults(column), Training::defaults(column));
        if !suits_growth(variant) {
            training.growth_samples = 0;
        } else if family == Family::Pattern {
            selfplay.most_simulations = MOST_SIMULATIONS_WITH_GROWTH;
        }
        Self {
            network: Architecture { family, channels, blocks },
            selfplay,
            search: SearchParams::default(),
            time: TimeSettings::default(),
            training,
            evaluation: Evaluation::defaults(column),
        }
    }

    /// The defaults of the family that `changes` ask for, with those laid over them.
    pub fn from_changes(variant: &Variant, on_cpu: bool, changes: &Table) -> Result<Self> {
        Self::defaults(variant, on_cpu, family_in(changes)).with_changes(changes)?.checked(variant)
    }

    /// The settings to train with: the config `file` over the `stored` ones, or else over the defaults, for a run
    /// that may start `from` a trained network. Refuses any under which no update could ever happen.
    pub fn resolve(
        games: &[Variant],
        on_cpu: bool,
        stored: Option<&Self>,
        from: Option<&Weights>,
        file: Option<&Path>,
    ) -> Result<Self> {
        let (variant, changes) = (leading_game(games), Self::read_changes(file)?);
        let family = family_in(&changes);
        let is_kept = |network: &Architecture| family.is_none_or(|family| family == network.family);
        let base = match (from.filter(|from| is_kept(&from.architecture)), stored) {
            (Some(from), Some(stored)) => {
                stored.for_family(variant, on_cpu, Some(from.architecture.family))?.continuing(games, from)
            }
            (Some(from), None) => {
                Self::defaults(variant, on_cpu, Some(from.architecture.family)).continuing(games, from)
            }
            (None, Some(stored)) if is_kept(&stored.network) => stored.clone(),
            (None, Some(stored)) => stored.for_family(variant, on_cpu, family)?,
            (None, None) => Self::defaults(variant, on_cpu, family.or(family_for(games))),
        };
        let config = base.with_changes(&changes).and_then(|config| config.checked(variant));
        let mut config = config.map_err(|error| {
            file.iter().fold(error, |error, file| error.context(file.display().to_string()))
        })?;
        config.network.shapes_for(games)?;
        let before = from.map(|from| from.architecture).or(stored.map(|stored| stored.network));
        if before.is_some_and(|before| !before.grows_into(config.network_after(0, Some(before)))) {
            // A network that starts afresh has no earlier samples behind it.
            config.training.earlier_samples = 0;
        }
        for game in games {
            require!(
                Game::new(&game.without_opening()).has_choices(config.search.root_vcf_nodes),
                "no update could ever happen: in {game} the rules decide every move, so there is nothing to learn"
            );
        }
        Ok(config)
    }

    /// Reads a config file, if there is one. Letter case does not matter, and another run's `run.toml` will do.
    pub fn read_changes(file: Option<&Path>) -> Result<Table> {
        let Some(path) = file else { return Ok(Table::new()) };
        let text = read_text(path, MOST_BYTES)?.to_lowercase();
        let mut changes: Table = text.parse().map_err(|error| input_error!("{}: {error}", path.display()))?;
        if changes.contains_key("format") {
            check_toml_format(&changes, FORMAT).with_context(|| format!("cannot use {}", path.display()))?;
            changes.retain(|key, _| !HEADER.contains(&key));
        }
        Ok(changes)
    }

    /// These for a run that starts from a trained network, and goes on where its training stopped. If that is
    /// not known, or a game is new to it, it has at least outgrown the first quick games.
    pub fn continuing(self, games: &[Variant], from: &Weights) -> Self {
        let mut config = Self { network: from.architecture, ..self };
        let knows_all = games.iter().all(|game| from.games().iter().any(|known| known.has_rules_of(game)));
        let tripled_simulations = config.selfplay.doubling_samples * 8 / 3;
        config.training.earlier_samples = match from.samples {
            0 => tripled_simulations,
            samples if knows_all => samples.min(MOST_SAMPLES),
            samples => samples.min(tripled_simulations),
        };
        config
    }

    /// With room for the samples for which `other` has room, which may have been imported.
    fn with_window_of(mut self, other: &Self) -> Self {
        let least = self.training.least_window.max(other.training.least_window);
        (self.training.least_window, self.training.most_window) =
            (least, self.training.most_window.max(least));
        self
    }

    /// Those of the network that suits a CPU, or else its `stored` ones, as it learns beside this one. It plays as this
    /// one does.
    pub(crate) fn for_student(&self, games: &[Variant], stored: Option<Self>) -> Self {
        let own = stored.unwrap_or_else(|| {
            let mut new = Self::defaults(leading_game(games), true, family_for(games));
            if new.network.family == Family::Pattern {
                // A smaller batch gives several threads too little to share.
                new.training.batch_size =
                    (2 * self.training.batch_size).clamp(new.training.batch_size, STUDENTS_BATCH);
            }
            new
        });
        Self { search: self.search, time: self.time, ..own }.with_window_of(self)
    }

    /// The network once a run has so many samples. A pattern network never loses blocks that it `has`.
    pub fn network_after(&self, samples: u64, has: Option<Architecture>) -> Architecture {
        let network = self.network;
        if network.family != Family::Pattern {
            return network;
        }
        let share = self.training.all_samples(samples).checked_div(self.training.growth_samples);
        let due = match share.unwrap_or(0) {
            0 => 0,
            1..32 => 4,
            _ => 8,
        };
        let kept = has.filter(|&has| network.grows_into(has)).unwrap_or(network);
        Architecture { blocks: kept.blocks.max(due), ..network }
    }

    /// The simulations for each move once a run has so many samples.
    pub fn simulations_after(&self, samples: u64) -> u32 {
        let SelfPlay { first_simulations, doubling_samples, most_simulations, .. } = self.selfplay;
        let growth = (1.0 + 3.0 * self.training.all_samples(samples) as f64 / doubling_samples as f64).sqrt();
        ((f64::from(first_simulations) * growth) as u32).min(most_simulations)
    }

    /// The defaults of another family, but for the settings in which these depart from their own defaults.
    fn for_family(&self, variant: &Variant, on_cpu: bool, family: Option<Family>) -> Result<Self> {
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
    pub fn play_settings(&self) -> PlaySettings {
        PlaySettings { search: self.search, time: self.time }
    }

    /// These settings with others laid over them.
    pub fn with_changes(&self, changes: &Table) -> Result<Self> {
        let (mut table, mut config) = (self.to_table()?, self.clone());
        for (section, changes) in changes {
            if !table.contains_key(section) {
                return Err(match table.iter().find(|(_, settings)| settings.get(section).is_some()) {
                    Some((home, _)) => input_error!("`{section}` belongs under a line [{home}]"),
                    None => unknown("section", section, table.keys().map(String::as_str)),
                });
            }
            let changes = changes.as_table();
            for (key, value) in
                changes.ok_or_else(|| input_error!("`{section}` is a section: write [{section}]"))?
            {
                let settings = table[section].as_table_mut().expect("every field is a section");
                if !settings.contains_key(key) {
                    return Err(unknown(
                        &format!("[{section}] key"),
                        key,
                        settings.keys().map(String::as_str),
                    ));
                }
                settings[key] = value.clone();
                // Converting after each key tells which one has the wrong type.
                let converted = table.clone().try_into();
                config = converted
                    .map_err(|error| input_error!("{section}.{key} = {value}: {}", error.message()))?;
            }
        }
        // A limit that the file does not name must not undo a start that it does.
        let names = |key| changes.get("selfplay").is_some_and(|section| section.get(key).is_some());
        if names("first_simulations") && !names("most_simulations") {
            config.selfplay.most_simulations =
                config.selfplay.most_simulations.max(config.selfplay.first_simulations);
        }
        Ok(config)
    }

    /// By way of text, so that a 32-bit 0.8 does not become 0.800000011920929.
    pub fn to_table(&self) -> Result<Table> {
        Ok(toml::to_string(self)?.parse()?)
    }

    fn checked(self, variant: &Variant) -> Result<Self> {
        self.network.tensor_shapes(variant)?;
        self.play_settings().check()?;
        self.selfplay.check().and(self.training.check()).and(self.evaluation.check())?;
        require!(
            self.search.root_vcf_nodes >= self.search.leaf_vcf_nodes,
            "search.root_vcf_nodes cannot be less than search.leaf_vcf_nodes; raise it"
        );
        let Training { most_window, batch_size, .. } = self.training;
        require!(
            most_window >= batch_size,
            "no update could ever happen: training.most_window ({most_window}) cannot hold a batch of {batch_size}; \
             raise it"
        );
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(game: &str, text: &str) -> Result<Config> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, text)?;
        Config::resolve(&[Variant::from_stored(game)?], true, None, None, Some(file.path()))
    }

    /// It has more numbers off the board than a pattern network takes.
    const CROWDED: &str = "extends = 'pente'\nplayers = 6\npieces = ['peg', 'pin', 'pot']\n\
        hand = { own = 9, peg = 1, pin = 1, pot = 1 }";

    #[test]
    fn one_large_board_makes_a_run_grow_in_whatever_place_it_is_named() {
        let mut games: [Variant; 2] = ["gomoku:size=9", "gomoku"].map(|game| game.parse().unwrap());
        let small_first = Config::resolve(&games, true, None, None, None).unwrap();
        games.reverse();
        assert!(small_first.training.growth_samples > 0);
        assert!(small_first == Config::resolve(&games, true, None, None, None).unwrap());
    }

    #[test]
    fn the_family_follows_the_game_the_device_and_the_file() {
        assert_eq!(resolve("renju", "").unwrap().network.family, Family::Pattern);
        assert_eq!(resolve(CROWDED, "").unwrap().network.family, Family::Residual);
        assert_eq!(Config::defaults(&"renju".parse().unwrap(), false, None).network.family, Family::Residual);
        let config = resolve("renju", "network.family = 'residual'\ntraining.reuse = 2").unwrap();
        assert_eq!((config.network.blocks, config.training.reuse), (2, 2.0));
    }

    #[test]
    fn searches_stay_short_where_a_pattern_network_grows() {
        let late = |game, text| resolve(game, text).unwrap().simulations_after(1 << 40);
        assert_eq!([late("renju", ""), late("connect-four", ""), late("pente", "")], [56, 400, 400]);
        assert_eq!(late("renju", "network.family = 'residual'"), 400);
        assert_eq!(late("renju", "selfplay.first_simulations = 100"), 100);
    }

    #[test]
    fn a_network_grows_on_large_boards_unless_that_is_turned_off() {
        let blocks = |game, text| {
            let config = resolve(game, text).unwrap();
            [9, 10, 319, 320, 1600, 1 << 40].map(|samples| config.network_after(samples, None).blocks)
        };
        assert_eq!(blocks("renju", "training.growth_samples = 10"), [0, 4, 4, 8, 8, 8]);
        assert_eq!(
            blocks("renju", "training = { growth_samples = 50, earlier_samples = 40 }\nnetwork.blocks = 1")
                [..2],
            [1, 4]
        );
        assert_eq!(blocks("renju", "training.growth_samples = 0"), [0; 6]);
        let stopped = resolve("renju", "training.growth_samples = 0").unwrap();
        let grown = Architecture { blocks: 4, ..stopped.network };
        assert_eq!(stopped.network_after(0, Some(grown)), grown);
        assert_eq!((blocks("renju", "")[5], blocks("connect-four", "")[5]), (8, 0));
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
            (CROWDED, "network.family = 'pattern'", "needs a residual one"),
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
