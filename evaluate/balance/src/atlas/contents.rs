//! `atlas.toml`: what the atlas measures.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use itertools::Itertools;
use moku_base::{check_toml_format, input_error, read_text};
use moku_features::PatternLayout;
use moku_games::{Game, Variant, catalogue, protocols};
use moku_infer::Library;
use serde::{Deserialize, Deserializer};

use super::claims::{Check, Claim, Status, check_value, duration};
use super::results::{Results, UNKNOWN};
use crate::sweep;

const FORMAT: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contents {
    #[serde(rename = "format")]
    _format: u32,
    /// No game of a variant begins after this time.
    #[serde(default, deserialize_with = "some_duration")]
    pub measure_for: Option<Duration>,
    /// Games at each budget where a shipped network plays, as those are quick.
    pub builtin_games: usize,
    /// The games on which all opening protocols are ranked.
    protocols_on: Vec<String>,
    #[serde(rename = "claim")]
    pub claims: Vec<Claim>,
    /// The published value of each solved game, by game.
    #[serde(default)]
    solved: BTreeMap<String, Solved>,
    #[serde(skip)]
    directory: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Solved {
    value: String,
    source: String,
}

fn some_duration<'de, D: Deserializer<'de>>(text: D) -> Result<Option<Duration>, D::Error> {
    duration(text).map(Some)
}

impl Contents {
    pub fn checks(&self, claim: &Claim, results: &Results) -> Result<Vec<Check>> {
        let mut checks = claim.solves.iter().map(|test| test.check(results)).collect_vec();
        for test in &claim.measures {
            let baseline =
                test.baseline().map(|game| self.variant(game)).transpose()?.map(|game| game.to_string());
            let variants = self.variants(&test.game)?;
            checks.extend(
                variants.iter().map(|game| test.check(&game.to_string(), baseline.as_deref(), results)),
            );
        }
        checks.extend(claim.partial.then(|| Check {
            test: "the rest of the claim".into(),
            found: "not tested".into(),
            status: Status::Undecided,
        }));
        Ok(checks)
    }

    /// Reads the file, and checks every game and position in it.
    pub fn load(directory: &Path) -> Result<Self> {
        let path = directory.join("atlas.toml");
        let text = read_text(&path, 1 << 20)?;
        let read = || {
            let table: toml::Table = text.parse().map_err(|error| input_error!("{error}"))?;
            check_toml_format(&table, FORMAT)?;
            let contents = toml::from_str(&text).map_err(|error| input_error!("{error}"))?;
            let contents = Self { directory: directory.into(), ..contents };
            contents.claims.iter().try_for_each(|claim| claim.check().with_context(|| claim.id.clone()))?;
            contents.solved.values().try_for_each(|solved| check_value(&solved.value))?;
            contents.with_known_values(&Results::default())?;
            contents.subjects().and(contents.positions()).map(|_| contents)
        };
        read().with_context(|| format!("cannot use {}", path.display()))
    }

    /// The variants of a GAME argument. A file's path starts at the atlas.
    pub fn variants(&self, game: &str) -> Result<Vec<Variant>> {
        let is_file = game.to_lowercase().contains(".toml");
        let argument = if is_file { self.directory.join(game).display().to_string() } else { game.into() };
        sweep::variants(&[argument])
    }

    pub fn variant(&self, game: &str) -> Result<Variant> {
        self.variants(game)?.into_iter().exactly_one().map_err(|_| input_error!("{game} must be one variant"))
    }

    /// Each game of `protocols_on`, with its variant under every protocol.
    pub fn rankings(&self) -> Result<Vec<(Variant, Vec<Variant>)>> {
        let rank = |game: &String| {
            let plain = self.variant(game)?;
            let all =
                protocols().iter().filter_map(|protocol| plain.with("opening", protocol.id).ok()).collect();
            Ok((plain, all))
        };
        self.protocols_on.iter().map(rank).collect()
    }

    /// Every variant to measure, the cheap ones first.
    pub fn subjects(&self) -> Result<Vec<Variant>> {
        let mut all = catalogue().map(|entry| entry.id.parse()).collect::<Result<Vec<Variant>>>()?;
        all.extend(self.rankings()?.into_iter().flat_map(|(_, variants)| variants));
        for test in self.claims.iter().flat_map(|claim| &claim.measures) {
            all.extend(self.variants(&test.game)?);
            all.extend(test.baseline().map(|game| self.variant(game)).transpose()?);
        }
        let cost = |variant: &Variant| if Self::is_shipped(variant) { 0 } else { variant.cells().len() };
        Ok(all.into_iter().unique_by(Variant::to_string).sorted_by_cached_key(cost).collect())
    }

    /// Every position to solve, with its key among the results and the solver's time.
    pub fn positions(&self) -> Result<Vec<(String, Game, Duration)>> {
        let all = self.claims.iter().flat_map(|claim| claim.solves.iter().map(move |test| (claim, test)));
        all.map(|(claim, test)| {
            let game = test.position(&self.variant(&test.game)?).with_context(|| claim.id.clone())?;
            Ok((test.key(), game, test.time))
        })
        .collect()
    }

    /// The results as the pages show them: held against what is published, and what the claims' solver has proved.
    pub fn with_known_values(&self, results: &Results) -> Result<Results> {
        let published = self.solved.iter().map(|(game, known)| (game, &known.value, &*known.source));
        let starts = self.claims.iter().flat_map(|claim| &claim.solves).filter(|test| test.is_start());
        let proved = starts.filter_map(|test| Some((&test.game, results.solutions.get(&test.key())?, "")));
        let mut shown = results.clone();
        for (game, value, source) in proved.filter(|(_, value, _)| *value != UNKNOWN).chain(published) {
            if let Some(row) = shown.rows.get_mut(&self.variant(game)?.to_string()) {
                row.hold_against(value, source);
            }
        }
        Ok(shown)
    }

    /// Whether the shipped network for Gomocup was trained for these rules, on some board. It beats a short run.
    pub fn is_shipped(variant: &Variant) -> bool {
        let fits = |game: &Variant| {
            game.with_board(variant.width(), variant.height()).is_ok_and(|game| game.has_rules_of(variant))
        };
        PatternLayout::of(variant).is_some() && Library::gomocup().games().any(fits)
    }
}
