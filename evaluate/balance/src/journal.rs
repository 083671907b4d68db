//! A variant's games as they end, so that a study can be continued.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use moku_base::{Log, require};
use moku_games::Variant;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::facts::Facts;
use crate::folder::FORMAT;
use crate::play::Trace;

/// The series in which all seats move at random.
pub const RANDOM: &str = "random";

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum Line {
    Game {
        series: String,
        number: usize,
        moves: String,
        scores: Vec<Vec<u8>>,
        forced: Vec<usize>,
        varied: usize,
    },
    Solver {
        exact: Option<String>,
        seconds: f64,
    },
}

/// A line of settings, then a line for each game and each attempt of the solver.
pub struct Journal {
    log: Log,
    header: Value,
    variant: Variant,
    symmetries: Vec<usize>,
    /// By series, and then by number from 0.
    pub games: BTreeMap<String, BTreeMap<usize, Facts>>,
    /// The solver's value, and the time that it was given.
    pub solved: (Option<String>, Duration),
    /// In a [retired](crate::folder::Folder::is_retired) study, the fingerprint of the network that played.
    pub retired_network: Option<u64>,
}

impl Journal {
    /// Reads the variant's games, which must have been played by the `networks` with these fingerprints,
    /// unless the study's player `is_retired`.
    pub fn open(path: &Path, variant: &Variant, networks: &[u64], is_retired: bool) -> Result<Self> {
        let networks: Vec<_> = networks.iter().map(|network| format!("{network:016x}")).collect();
        let header = json!({ "format": FORMAT, "game": variant.to_stored(), "networks": networks });
        let mut log = Log::read(path, FORMAT)?;
        let stored_network = || u64::from_str_radix(log.header()?["networks"][0].as_str()?, 16).ok();
        let retired_network = is_retired.then(|| stored_network().unwrap_or_default());
        require!(
            is_retired || log.header().is_none_or(|saved| *saved == header),
            "the games in {} were played by another network; remove that file, or give another --out",
            path.display()
        );
        let (symmetries, mut games, mut solved) =
            (variant.symmetries_of_start(), BTreeMap::new(), Default::default());
        log.replay(|line: Line| line.enter(variant, &symmetries, &mut games, &mut solved).ok())?;
        Ok(Self { log, header, variant: variant.clone(), symmetries, games, solved, retired_network })
    }

    pub fn add_game(&mut self, series: &str, number: usize, trace: Trace) -> Result<()> {
        let (moves, Trace { scores, forced, varied, .. }) =
            (self.variant.format_moves(&trace.actions), trace);
        self.append(Line::Game { series: series.into(), number, moves, scores, forced, varied })
    }

    pub fn add_solution(&mut self, exact: Option<&str>, time: Duration) -> Result<()> {
        self.append(Line::Solver { exact: exact.map(Into::into), seconds: time.as_secs_f64() })
    }

    fn append(&mut self, line: Line) -> Result<()> {
        line.clone().enter(&self.variant, &self.symmetries, &mut self.games, &mut self.solved)?;
        self.log.begin(&self.header)?;
        self.log.append(&line)
    }
}

impl Line {
    fn enter(
        self,
        variant: &Variant,
        symmetries: &[usize],
        games: &mut BTreeMap<String, BTreeMap<usize, Facts>>,
        solved: &mut (Option<String>, Duration),
    ) -> Result<()> {
        match self {
            Self::Game { series, number, moves, scores, forced, varied } => {
                let trace = Trace { actions: variant.parse_moves(&moves)?, scores, forced, varied };
                let mut facts = Facts::of(variant, symmetries, trace)?;
                if series == RANDOM {
                    // Random moves have no habits: a game that repeats does so by chance, and counts in full.
                    facts.cluster = (number as u64, 0);
                }
                games.entry(series).or_default().insert(number, facts);
            }
            Self::Solver { exact, seconds } => *solved = (exact, Duration::try_from_secs_f64(seconds)?),
        }
        Ok(())
    }
}
