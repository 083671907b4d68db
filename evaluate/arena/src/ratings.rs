//! `ratings.json`: what the evaluation stage has found out about a run's checkpoints.

use std::path::{Path, PathBuf};

use anyhow::Result;
use moku_base::{input_error, note, read_json, require, write_json};
use serde::{Deserialize, Serialize};

use crate::run_folder;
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
    /// For a network that began anew, the best checkpoint of the old one, which it must match to be best.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    challenges: Option<String>,
}

/// The games that a network that began anew must have played to be best.
const LEAST_GAMES_TO_TAKE_OVER: u64 = 10;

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
        let mut ratings: Option<Self> = read_json(&directory.join("ratings.json"), FORMAT, advice)?;
        // Version 0.1.0 listed checkpoints whose time ran out before their first game.
        if let Some(ratings) = &mut ratings {
            let unplayed = ratings.checkpoints.iter().filter(|rating| rating.games == 0);
            let unplayed: Vec<_> = unplayed.map(|rating| rating.checkpoint.clone()).collect();
            if !unplayed.is_empty() {
                ratings.retain(|name| !unplayed.iter().any(|unplayed| unplayed == name));
            }
        }
        Ok(ratings)
    }

    /// Writes the table into the run in `directory`.
    pub fn save(&self, directory: &Path) -> Result<()> {
        write_json(&directory.join("ratings.json"), FORMAT, self)
    }

    /// The weight file that plays for the run in `directory`: its best checkpoint, or while none is rated its newest.
    pub fn best_checkpoint(directory: &Path) -> Result<PathBuf> {
        let shown = directory.display();
        require!(run_folder::exists(directory), "{shown} is not a run: it has no run.toml");
        let best = Self::load(directory)?.and_then(|ratings| ratings.best);
        let newest = || {
            let entries = std::fs::read_dir(run_folder::checkpoints(directory)).ok()?.flatten();
            let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
            let newest =
                names.filter(|name| name.starts_with("step-") && name.ends_with(".safetensors")).max()?;
            note!("note: {shown} has no rated checkpoint yet, so its newest plays: {newest}");
            Some(newest)
        };
        let best =
            best.or_else(newest).ok_or_else(|| input_error!("{shown} has no checkpoint yet; train on"))?;
        let path = run_folder::checkpoints(directory).join(best);
        require!(
            path.parent() == Some(&run_folder::checkpoints(directory)),
            "{shown}/ratings.json names a file outside checkpoints/; remove it, and run `moku evaluate`"
        );
        Ok(path)
    }

    /// Adds a checkpoint with its results against the anchor and earlier checkpoints, and rates all anew.
    /// `began_anew` says that its network is not the one of the best. One that has played no game is left out.
    pub fn add(&mut self, checkpoint: &str, steps: u64, began_anew: bool, results: &[(String, Pairs)]) {
        if results.iter().all(|(_, pairs)| pairs.count() == 0.0) {
            return;
        }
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
            challenges: self.best.clone().filter(|_| began_anew),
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
        let holds_up = |&player: &usize| {
            let Rating { challenges, games, .. } = &self.checkpoints[player - 1];
            let old = self.checkpoints.iter().position(|old| Some(&old.checkpoint) == challenges.as_ref());
            old.is_none_or(|old| *games >= LEAST_GAMES_TO_TAKE_OVER && pool.lead(player, old + 1).0 >= 0.0)
                && players.clone().all(|other| pool.lead(player, other).1[1] >= 0.0)
        };
        self.best = players
            .clone()
            .rev()
            .find(holds_up)
            // The old network may be shown weaker than a new one that has too few games.
            .or_else(|| players.clone().rfind(|&player| self.checkpoints[player - 1].challenges.is_none()))
            .map(|player| self.checkpoints[player - 1].checkpoint.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_is_best_unless_it_is_shown_weaker() {
        let mut ratings = Ratings::new("anchor");
        ratings.add("a", 1, false, &[("anchor".into(), Pairs([0, 0, 10, 0, 40]))]);
        ratings.add("b", 2, false, &[("a".into(), Pairs([13, 0, 25, 0, 12]))]);
        assert_eq!(ratings.best.as_deref(), Some("b"));
        ratings.add("c", 3, false, &[("b".into(), Pairs([30, 0, 15, 0, 5]))]);
        assert_eq!(ratings.best.as_deref(), Some("b"));
        assert_eq!(ratings.checkpoints[1].games, 200);
    }

    #[test]
    fn no_checkpoint_is_best_on_no_games() {
        let mut ratings = Ratings::new("anchor");
        ratings.add("a", 1, false, &[("anchor".into(), Pairs([0; 5]))]);
        assert_eq!(ratings.best, None);
        ratings.add("b", 2, false, &[("anchor".into(), Pairs([0, 0, 1, 0, 4]))]);
        ratings.add("c", 3, false, &[("b".into(), Pairs([0; 5]))]);
        assert_eq!(ratings.best.as_deref(), Some("b"));

        let directory = tempfile::tempdir().unwrap();
        ratings.checkpoints.push(Rating {
            checkpoint: "c".into(),
            games: 0,
            ..ratings.checkpoints[0].clone()
        });
        ratings.best = Some("c".into());
        ratings.save(directory.path()).unwrap();
        assert_eq!(Ratings::load(directory.path()).unwrap().unwrap().best.as_deref(), Some("b"));
    }

    #[test]
    fn a_network_that_began_anew_must_match_the_old_one() {
        let best_after = |pairs| {
            let mut ratings = Ratings::new("anchor");
            ratings.add("old", 1, false, &[("anchor".into(), Pairs([0, 0, 10, 0, 40]))]);
            ratings.add("new", 2, true, &[("old".into(), Pairs(pairs))]);
            ratings.best.unwrap()
        };
        let results = [[0; 5], [0, 0, 1, 0, 1], [3, 0, 5, 0, 2], [2, 0, 5, 0, 3]];
        assert_eq!(results.map(best_after), ["old", "old", "old", "new"]);
    }
}
