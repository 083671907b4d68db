//! A variant's games as they end, so that a study can be continued.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use moku_base::{input_error, read_bytes, require};
use moku_games::Variant;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::facts::{Facts, symmetries};
use crate::folder::{FORMAT, Folder, check_format, file_stem};
use crate::play::Trace;

/// The series in which all seats move at random.
pub const RANDOM: &str = "random";
const MOST_BYTES: u64 = 4 << 30;

#[derive(Serialize, Deserialize)]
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
    path: PathBuf,
    variant: Variant,
    symmetries: Vec<usize>,
    /// Absent until the first line is written.
    file: Option<File>,
    header: Value,
    /// The bytes of the whole lines that were read.
    length: u64,
    /// By series, and then by number from 0.
    pub games: BTreeMap<String, BTreeMap<usize, Facts>>,
    /// The solver's value, and the time that it was given.
    pub solved: (Option<String>, Duration),
}

impl Journal {
    /// Reads the variant's games, which must have been played by the `networks` with these fingerprints.
    pub fn open(folder: &Folder, variant: &Variant, networks: &[u64]) -> Result<Self> {
        let path = folder.path.join(format!("games/{}.jsonl", file_stem(variant)));
        let networks: Vec<_> = networks.iter().map(|network| format!("{network:016x}")).collect();
        let mut saved = if path.exists() { read_bytes(&path, MOST_BYTES)? } else { Vec::new() };
        // A last line without its end was torn by a crash, and its game is played again.
        saved.truncate(saved.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        let mut journal = Self {
            path: path.clone(),
            variant: variant.clone(),
            symmetries: symmetries(variant),
            file: None,
            header: json!({ "format": FORMAT, "game": variant.to_stored(), "networks": networks }),
            length: saved.len() as u64,
            games: BTreeMap::new(),
            solved: Default::default(),
        };
        let mut lines = saved.split_inclusive(|&byte| byte == b'\n').zip(1..);
        if let Some((first, _)) = lines.next() {
            let header: Value = serde_json::from_slice(first).unwrap_or_default();
            check_format(&header["format"]).with_context(|| format!("cannot use {}", path.display()))?;
            require!(
                header == journal.header,
                "the games in {} were played by another network; remove that file, or give another --out",
                path.display()
            );
        }
        for (line, number) in lines.filter(|(line, _)| !line.trim_ascii().is_empty()) {
            serde_json::from_slice(line).map_err(Into::into).and_then(|line| journal.take(line)).map_err(
                |_| {
                    input_error!(
                        "{}: line {number} is damaged; remove it, and its game is replayed",
                        path.display()
                    )
                },
            )?;
        }
        Ok(journal)
    }

    fn take(&mut self, line: Line) -> Result<()> {
        match line {
            Line::Game { series, number, moves, scores, forced, varied } => {
                let trace = Trace { actions: self.variant.parse_moves(&moves)?, scores, forced, varied };
                let mut facts = Facts::of(&self.variant, &self.symmetries, trace)?;
                if series == RANDOM {
                    // Random moves have no habits: a game that repeats does so by chance, and counts in full.
                    facts.cluster = (number as u64, 0);
                }
                self.games.entry(series).or_default().insert(number, facts);
            }
            Line::Solver { exact, seconds } => self.solved = (exact, Duration::try_from_secs_f64(seconds)?),
        }
        Ok(())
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
        let text = serde_json::to_string(&line)? + "\n";
        self.take(line)?;
        self.write(&text).with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn write(&mut self, text: &str) -> std::io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                std::fs::create_dir_all(self.path.with_file_name(""))?;
                let mut file = File::options().create(true).append(true).open(&self.path)?;
                file.set_len(self.length)?;
                if self.length == 0 {
                    file.write_all(format!("{}\n", self.header).as_bytes())?;
                }
                self.file.insert(file)
            }
        };
        file.write_all(text.as_bytes())
    }
}
