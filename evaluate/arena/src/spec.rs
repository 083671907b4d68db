//! Players as the command line names them.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use moku_base::{input_error, note, require, unknown};
use moku_engine::Budget;
use moku_games::Variant;
use moku_infer::{Library, Weights};
use moku_runs::Run;

const NAMES: [&str; 3] = ["random", "mcts", "builtin"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Random,
    Rollouts,
    Builtin,
    /// A run directory or a weight file.
    Path(PathBuf),
    /// A command line.
    Brain(String),
}

/// `random`, `mcts`, `builtin`, a run directory, a weight file or `pbrain:COMMAND`, with an optional
/// `@BUDGET`.
#[derive(Clone, Debug, PartialEq)]
pub struct PlayerSpec {
    pub(crate) kind: Kind,
    /// The budget, if one was given.
    pub budget: Option<Budget>,
}

impl FromStr for PlayerSpec {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, budget) = split_budget(text);
        let kind = match (name, name.strip_prefix("pbrain:")) {
            (_, Some(command)) => {
                require!(
                    !command.trim().is_empty(),
                    "`pbrain:` needs a command, as in pbrain:./pbrain-rapfi"
                );
                Kind::Brain(command.into())
            }
            ("random", _) => Kind::Random,
            ("mcts", _) => Kind::Rollouts,
            ("builtin", _) => Kind::Builtin,
            _ if Path::new(name).exists() => Kind::Path(name.into()),
            _ if name.contains(['/', '.']) => {
                return Err(input_error!(
                    "there is no run directory or weight file {name}; check the path, or write pbrain:COMMAND \
                     for an engine"
                ));
            }
            _ => {
                let error = unknown("player", name, NAMES);
                return Err(input_error!("{error}, a run directory, a weight file, pbrain:COMMAND"));
            }
        };
        Ok(Self { kind, budget: budget.map(str::parse).transpose()? })
    }
}

/// Paths and commands may hold an `@` of their own.
fn split_budget(text: &str) -> (&str, Option<&str>) {
    let exists = |text: &str| Path::new(text.strip_prefix("pbrain:").unwrap_or(text)).exists();
    let Some((name, budget)) = text.rsplit_once('@') else { return (text, None) };
    let looks_like_one = budget.starts_with(|c: char| c.is_ascii_digit())
        && budget.chars().all(|c| c.is_ascii_alphanumeric() || c == '.');
    let is_budget = NAMES.contains(&name)
        || !exists(text) && (looks_like_one || exists(name) && !budget.contains(['/', ' ']));
    if is_budget { (name, Some(budget)) } else { (text, None) }
}

impl fmt::Display for PlayerSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match &self.kind {
            Kind::Random => "random".into(),
            Kind::Rollouts => "mcts".into(),
            Kind::Builtin => "builtin".into(),
            Kind::Path(path) => path.display().to_string(),
            Kind::Brain(command) => format!("pbrain:{command}"),
        };
        f.pad(&self.budget.map_or_else(|| name.clone(), |budget| format!("{name}@{budget}")))
    }
}

impl PlayerSpec {
    /// `builtin` if a shipped network can play `variant`, or else `mcts`.
    pub fn default_for(variant: &Variant) -> Self {
        let is_shipped = Library::builtin().pick(variant).is_ok();
        Self { kind: if is_shipped { Kind::Builtin } else { Kind::Rollouts }, budget: None }
    }

    /// A run directory or a weight file, whatever its name.
    pub fn of_path(path: &Path) -> Self {
        Self { kind: Kind::Path(path.into()), budget: None }
    }

    /// The same player, with `budget` unless it has one.
    pub fn or_budget(self, budget: Budget) -> Self {
        Self { budget: self.budget.or(Some(budget)), ..self }
    }

    /// Whether this is a run or a weight file, and so has a game of its own.
    pub fn is_path(&self) -> bool {
        matches!(self.kind, Kind::Path(_))
    }

    /// Whether this is `builtin`.
    pub fn is_builtin(&self) -> bool {
        matches!(self.kind, Kind::Builtin)
    }

    /// The player's network as it was trained, which may be for another game. Only `builtin` needs `variant`.
    /// Of a network of several games it is the part for the one nearest to `variant`, or else for the first.
    pub fn weights(&self, variant: Option<&Variant>) -> Result<Weights> {
        let whole = self.whole_weights(variant)?;
        let first = whole.variant.clone();
        whole.into_nearest(variant.unwrap_or(&first))
    }

    /// Says on standard error if `weights`, its part for `variant`, are for another game.
    pub fn note_if_foreign(&self, weights: &Weights, variant: &Variant) {
        if !weights.variant.has_rules_of(variant) {
            note!("note: {self} was trained for {}, and may be weaker at {variant}", weights.variant);
        }
    }

    /// As [`Self::weights`], with all of the network's games.
    pub fn whole_weights(&self, variant: Option<&Variant>) -> Result<Weights> {
        match &self.kind {
            Kind::Path(path) if path.is_dir() => Run::open(path)?.best_weights(),
            Kind::Path(path) => moku_base::load(path, Weights::from_bytes),
            Kind::Builtin => Library::builtin().pick_whole(
                variant.ok_or_else(|| input_error!("`builtin` needs a game; name one with --game"))?,
            ),
            _ => Err(input_error!("{self} has no network; give a run directory, a weight file or `builtin`")),
        }
    }

    /// The best network of the student, if this is a run whose student has any.
    pub fn students_weights(&self) -> Result<Option<Weights>> {
        let student = match &self.kind {
            Kind::Path(path) if path.is_dir() => Run::open(path)?.student()?,
            _ => return Ok(None),
        };
        (!student.checkpoints()?.is_empty()).then(|| student.best_weights()).transpose()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn only_a_last_at_sign_before_a_budget_splits() {
        for (text, budget) in [
            ("mcts@400", Some(Budget::Simulations(400))),
            ("builtin@1s500ms", Some(Budget::Time(Duration::from_millis(1500)))),
            ("pbrain:/a@2/engine", None),
            ("pbrain:engine --user a@b", None),
            ("pbrain:'/a b@c/engine'@7", Some(Budget::Simulations(7))),
        ] {
            let spec: PlayerSpec = text.parse().unwrap();
            assert_eq!((spec.to_string().as_str(), spec.budget), (text, budget));
        }
        for text in [
            "",
            "mcts@",
            "mcts@0",
            "mcts@-1",
            "mcts@0ms",
            "mcts@9y",
            "mcts@1M",
            "pbrain:",
            "pbrain:x@0",
            "mtcs",
        ] {
            assert!(moku_base::is_input_error(&text.parse::<PlayerSpec>().unwrap_err()), "{text}");
        }
    }
}
