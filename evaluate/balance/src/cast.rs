//! The players of one variant: one for each network.

use std::path::PathBuf;

use anyhow::Result;
use moku_arena::{Player, PlayerSpec};
use moku_base::advise;
use moku_games::Variant;
use moku_infer::Family;

use crate::folder::{Folder, file_stem};
use crate::journal::Journal;
use crate::networks;
use crate::plan::{Pace, Plan};

pub struct Cast {
    pub players: Vec<Player>,
    pub descriptions: Vec<String>,
    /// The family and the training steps of each network.
    pub networks: Vec<(Family, u64)>,
    pub pace: Pace,
    /// The study's own weight files. A given player has none.
    pub files: Vec<PathBuf>,
    /// Of networks that grow from round to round.
    pub round: Option<usize>,
}

impl Cast {
    fn load(plan: &Plan, specs: &[PlayerSpec], variant: &Variant, files: Vec<PathBuf>) -> Result<Self> {
        let (players, descriptions, networks) = Default::default();
        let mut cast = Self { players, descriptions, networks, pace: Pace::Random, files, round: None };
        for (spec, number) in specs.iter().zip(1..) {
            let mut spec = spec.clone();
            spec.budget = None;
            // What a player has prepared is for the study to say.
            let player = Player::without_books(&spec, variant, plan.hardware)?;
            let mut description = if cast.is_trained() { format!("seed {number}") } else { spec.to_string() };
            cast.pace = match player.engine().map(|_| player.fingerprint()) {
                Some(Some(_)) => {
                    let weights = spec.weights(Some(variant))?;
                    description +=
                        &format!(": a {}, trained for {} steps", weights.architecture, weights.steps);
                    if !weights.variant.has_rules_of(variant) {
                        description += &format!(" at {}", weights.variant);
                    }
                    cast.networks.push((weights.architecture.family, weights.steps));
                    Pace::of_network(variant, weights.architecture.family == Family::Pattern)
                }
                Some(None) => Pace::Rollouts,
                None if player.is_random() => Pace::Random,
                None => Pace::Engine,
            };
            cast.players.push(player);
            cast.descriptions.push(description);
        }
        Ok(cast)
    }

    /// The players that need no training, if the variant has such.
    pub fn given(plan: &Plan, variant: &Variant) -> Result<Option<Self>> {
        let needless = (!networks::has_choices(variant)).then(|| "mcts".parse()).transpose()?;
        plan.player
            .clone()
            .or(needless)
            .map(|spec| Self::load(plan, &[spec], variant, Vec::new()))
            .transpose()
    }

    pub fn frozen(plan: &Plan, variant: &Variant, files: Vec<PathBuf>, round: Option<usize>) -> Result<Self> {
        let specs: Vec<_> = files.iter().map(|path| PlayerSpec::of_path(path)).collect();
        let cast = Self::load(plan, &specs, variant, files);
        Ok(Self {
            round,
            ..cast.map_err(|error| advise(error, "remove it, and the study takes it from its run again"))?
        })
    }

    /// Whether they stand for all that training might give, and not only for themselves.
    pub fn is_trained(&self) -> bool {
        !self.files.is_empty()
    }

    /// With its journal.
    pub fn seated(mut self, folder: &Folder, variant: &Variant) -> Result<(Self, Journal)> {
        let journal = self.journal(folder, variant)?;
        if folder.is_retired {
            (self.descriptions, self.networks) =
                (vec!["builtin: the network of another release".into()], Vec::new());
        }
        Ok((self, journal))
    }

    fn journal(&self, folder: &Folder, variant: &Variant) -> Result<Journal> {
        let networks: Vec<_> = self.players.iter().filter_map(Player::fingerprint).collect();
        let round = self.round.map(|round| format!("-round-{round}")).unwrap_or_default();
        Journal::open(
            &folder.path.join(format!("games/{}{round}.jsonl", file_stem(variant))),
            variant,
            &networks,
            folder.is_retired,
        )
    }
}
