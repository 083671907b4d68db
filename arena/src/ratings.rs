//! `ratings.json`: what the evaluation stage has found out about a run's checkpoints.

use std::path::{Path, PathBuf};

use anyhow::Result;
use moku_base::{input_error, read_json, require, write_json};
use serde::{Deserialize, Serialize};

use crate::{Pairs, Pool};

const FORMAT: u32 = 1;

/// One checkpoint's strength.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rating {
    /// Its file's name in `checkpoints/`.
    pub checkpoint: String,
    /// Its training steps.
    pub steps: u64,
    /// Its rated games.
    pub games: u64,
    /// Its lead over the anchor.
    pub elo: f64,
    /// The 95% interval of that.
    pub elo_interval: [f64; 2],
    /// Its lead over the checkpoint rated before it.
    pub gain: f64,
    /// The 95% interval of that, which is much narrower because the anchor is far away.
    pub gain_interval: [f64; 2],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Pairing {
    first: String,
    second: String,
    pairs: Pairs,
}

/// The table of a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ratings {
    /// The fixed player whose Elo is 0.
    pub anchor: String,
    /// The checkpoint to use.
    pub best: Option<String>,
    /// In order of steps.
    pub checkpoints: Vec<Rating>,
    results: Vec<Pairing>,
}

impl Ratings {
    /// An empty table.
    pub fn new(anchor: &str) -> Self {
        Self { anchor: anchor.into(), best: None, checkpoints: Vec::new(), results: Vec::new() }
    }

    /// The table of the run in `directory`, if it has one yet.
    pub fn load(directory: &Path) -> Result<Option<Self>> {
        let advice =
            "remove it, and `moku evaluate` rates the newest checkpoint anew and keeps the older ones";
        read_json(&directory.join("ratings.json"), FORMAT, advice)
    }

    /// Writes the table into the run in `directory`.
    pub fn save(&self, directory: &Path) -> Result<()> {
        write_json(&directory.join("ratings.json"), FORMAT, self)
    }

    /// The weight file of the best checkpoint of the run in `directory`.
    pub fn best_checkpoint(directory: &Path) -> Result<PathBuf> {
        let shown = directory.display();
        require!(directory.join("run.toml").exists(), "{shown} is not a run: it has no run.toml");
        let best = Self::load(directory)?.and_then(|ratings| ratings.best);
        let best = best.ok_or_else(|| {
            input_error!(
                "{shown} has no rated checkpoint yet; train on, or run `moku evaluate --run {shown}`"
            )
        })?;
        Ok(directory.join("checkpoints").join(best))
    }

    /// Adds a checkpoint with its results against the anchor and earlier checkpoints, and rates all anew.
    pub fn add(&mut self, checkpoint: &str, steps: u64, results: &[(String, Pairs)]) {
        let pairing = |(second, pairs): &(String, Pairs)| Pairing {
            first: checkpoint.into(),
            second: second.clone(),
            pairs: *pairs,
        };
        self.results.extend(results.iter().map(pairing));
        let (elo_interval, gain_interval) = Default::default();
        self.checkpoints.push(Rating {
            checkpoint: checkpoint.into(),
            steps,
            games: 0,
            elo: 0.0,
            elo_interval,
            gain: 0.0,
            gain_interval,
        });
        self.checkpoints.sort_by_key(|rating| rating.steps);
        self.refit();
    }

    /// Forgets the checkpoints that fail `is_kept`, with their games, and says whether there were any.
    pub fn retain(&mut self, is_kept: impl Fn(&str) -> bool) -> bool {
        let before = self.checkpoints.len();
        self.checkpoints.retain(|rating| is_kept(&rating.checkpoint));
        self.results.retain(|result| {
            is_kept(&result.first) && (result.second == self.anchor || is_kept(&result.second))
        });
        self.refit();
        self.checkpoints.len() < before
    }

    fn refit(&mut self) {
        let number = |name: &str| {
            self.checkpoints.iter().position(|rating| rating.checkpoint == name).map_or(0, |place| place + 1)
        };
        let results: Vec<_> = self
            .results
            .iter()
            .map(|result| (number(&result.first), number(&result.second), result.pairs))
            .collect();
        let pool = Pool::fit(self.checkpoints.len() + 1, &results);
        for (rating, player) in self.checkpoints.iter_mut().zip(1..) {
            (rating.elo, rating.elo_interval) = pool.lead(player, 0);
            (rating.gain, rating.gain_interval) = pool.lead(player, player - 1);
            let played = results.iter().filter(|&&(a, b, _)| a == player || b == player);
            rating.games = played.map(|(.., pairs)| 2 * pairs.count() as u64).sum();
        }
        // The highest of many noisy ratings is mostly luck, and training nearly always helps. So the best is
        // the newest that is not shown to be weaker than another.
        let players = 1..=self.checkpoints.len();
        let holds_up = |&player: &usize| players.clone().all(|other| pool.lead(player, other).1[1] >= 0.0);
        self.best = players
            .clone()
            .rev()
            .find(holds_up)
            .map(|player| self.checkpoints[player - 1].checkpoint.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_is_best_unless_it_is_shown_weaker() {
        let mut ratings = Ratings::new("anchor");
        ratings.add("a", 1, &[("anchor".into(), Pairs([0, 0, 10, 0, 40]))]);
        ratings.add("b", 2, &[("a".into(), Pairs([13, 0, 25, 0, 12]))]);
        assert_eq!(ratings.best.as_deref(), Some("b"));
        ratings.add("c", 3, &[("b".into(), Pairs([30, 0, 15, 0, 5]))]);
        assert_eq!(ratings.best.as_deref(), Some("b"));
        assert_eq!(ratings.checkpoints[1].games, 200);
    }
}
