//! An outside program, which Gomocup calls a brain, as a player: what it can be asked to play, and how it is launched.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_base::{input_error, require};
use moku_engine::Budget;
use moku_games::Variant;

use crate::forfeit::{Cause, Fault};
use crate::process::{Process, Program};
use crate::protocol::{any_game, is_complaint};

const PROBE_TIME: Duration = Duration::from_secs(3);
const DEFAULT_TURN: Duration = Duration::from_millis(100);
/// The time for a move under a limit on nodes, and what each node adds to it.
const AMPLE_TIME: Duration = Duration::from_secs(30);
const AMPLE_TIME_PER_NODE: Duration = Duration::from_micros(100);

/// An engine, ready for one variant. Every game has a process of its own, as in the Gomocup tournament, so
/// that no game depends on an earlier one.
pub(crate) struct Brain {
    pub program: Program,
    /// Its [`Program::file_hashes`] before it first ran.
    pub file_hashes: BTreeMap<String, u64>,
    /// Absent if the game needs Moku's extension of the protocol.
    pub rule: Option<u32>,
    budget: Option<Budget>,
    /// Keys and values for `INFO`.
    pub settings: Vec<(String, String)>,
    /// The process that proved the command good, kept for the first game.
    first: Mutex<Option<Process>>,
}

impl Brain {
    pub fn new(command: &str, budget: Option<Budget>, variant: &Variant) -> Result<Self> {
        let has_usual_opening = ["free", "swap2"].contains(&variant.opening().id) || variant.needs_book();
        let rule = variant.gomocup_rule().filter(|_| has_usual_opening);
        let program = Program::parse(command)?;
        let file_hashes = program.file_hashes();
        let mut first = Process::start(&program).map_err(|error| {
            input_error!(
                "cannot start `{command}`: {error}; name an executable program, in quotes if its path has spaces"
            )
        })?;
        require!(
            rule.is_some() || knows_game(&mut first, variant),
            "the Gomocup protocol cannot express {variant}, and `{command}` does not play it through Moku's extension. \
             Other engines play gomoku-freestyle, gomoku, renju and caro, with opening=swap2 or from --openings"
        );
        Ok(Self {
            program,
            file_hashes,
            rule,
            budget,
            settings: node_limit(budget),
            first: Some(first).into(),
        })
    }

    /// The same engine with another budget, and no settings.
    pub fn at(&self, budget: Option<Budget>) -> Self {
        let (program, file_hashes) = (self.program.clone(), self.file_hashes.clone());
        Self {
            program,
            file_hashes,
            rule: self.rule,
            budget,
            settings: node_limit(budget),
            first: None.into(),
        }
    }

    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        require!(
            !key.contains(char::is_whitespace) && !value.contains(char::is_control),
            "an engine's setting is one word and a value on one line"
        );
        self.settings.push((key.into(), value.into()));
        Ok(())
    }

    /// The limit for one move. Only a game clock can stand in for it, since a hang must end somehow.
    pub fn turn_time(&self, has_game_clock: bool) -> Option<Duration> {
        let nodes = self.settings.iter().rev().find(|(key, _)| key.eq_ignore_ascii_case("max_node"));
        match (self.budget, nodes.and_then(|(_, value)| value.parse::<u32>().ok())) {
            (Some(Budget::Time(time)), _) => Some(time),
            _ if has_game_clock => None,
            (_, Some(nodes @ 1..)) => Some(AMPLE_TIME + AMPLE_TIME_PER_NODE * nodes),
            _ => Some(DEFAULT_TURN),
        }
    }

    /// The time for a move, unless nodes or a game clock are its budget.
    pub fn time_budget(&self, has_game_clock: bool) -> Option<Duration> {
        self.turn_time(has_game_clock)
            .filter(|&time| time == DEFAULT_TURN || matches!(self.budget, Some(Budget::Time(_))))
    }

    pub fn launch(&self) -> Result<Process, Fault> {
        if self.program.is_replaced() {
            return Err(Fault::new(Cause::Start, "was changed or removed during the games"));
        }
        let first = self.first.lock().ok().and_then(|mut first| first.take());
        first
            .map_or_else(|| Process::start(&self.program), Ok)
            .map_err(|error| Fault::new(Cause::Start, format!("could not be started again: {error}")))
    }
}

fn node_limit(budget: Option<Budget>) -> Vec<(String, String)> {
    let Some(Budget::Simulations(nodes)) = budget else { return Vec::new() };
    vec![("max_node".into(), nodes.to_string())]
}

/// Whether a new process accepts the game through Moku's extension.
fn knows_game(process: &mut Process, variant: &Variant) -> bool {
    process.send(&any_game(variant));
    let (deadline, never) = (Instant::now() + PROBE_TIME, AtomicBool::new(false));
    let mut lines = std::iter::from_fn(|| process.read(deadline, &never).ok().flatten());
    lines
        .find(|line| line.eq_ignore_ascii_case("OK") || is_complaint(line))
        .is_some_and(|line| !is_complaint(&line))
}
