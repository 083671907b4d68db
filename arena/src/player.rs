//! Any player, behind one interface.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_base::{input_error, unknown};
use moku_games::{Action, Game, Variant};
use moku_search::Search;

use crate::clock::Clock;
use crate::dialogue::Dialogue;
use crate::engine::Engine;
use crate::forfeit::{Cause, Fault};
use crate::spec::Kind;
use crate::{Budget, PlayerSpec, Searcher, Thinker, TimeControl};

enum Source {
    Random,
    Searcher(Searcher),
    Engine(Engine),
}

/// A player, ready for any number of games of one variant.
pub struct Player {
    /// Its specification and settings.
    name: String,
    source: Source,
    opens_at_random: bool,
}

impl Player {
    /// Loads the network or starts the engine, and refuses a player that cannot play `variant`.
    pub fn new(spec: &PlayerSpec, variant: &Variant) -> Result<Self> {
        let source = match &spec.kind {
            Kind::Random => Source::Random,
            Kind::Engine(command) => Source::Engine(Engine::new(command, spec.budget, variant)?),
            _ => Source::Searcher(Searcher::new(spec, variant)?),
        };
        Ok(Self { name: spec.to_string(), source, opens_at_random: false })
    }

    /// An engine gets the setting as `INFO`. For other players the key is `opening` or one of [`Searcher::set`].
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        match (&mut self.source, key, value) {
            (Source::Engine(engine), ..) => engine.set(key, value)?,
            (_, "opening", "random" | "search") => self.opens_at_random = value == "random",
            (_, "opening", _) => return Err(unknown("way to open", value, ["random", "search"])),
            (Source::Searcher(searcher), ..) => searcher.set(key, value)?,
            (Source::Random, ..) => {
                return Err(input_error!("`random` has no settings; name another player"));
            }
        }
        self.name += &format!(" {key}={value}");
        Ok(())
    }

    /// The same player with other search constants, if it searches.
    pub fn with_search(mut self, params: moku_search::SearchParams) -> Self {
        if let Source::Searcher(searcher) = &mut self.source {
            searcher.params = params;
        }
        self
    }

    /// The same player with another budget. It shares the network; an engine loses its settings.
    pub fn at(&self, budget: Option<Budget>) -> Self {
        let source = match &self.source {
            Source::Random => Source::Random,
            Source::Searcher(searcher) => Source::Searcher(searcher.at(budget)),
            Source::Engine(engine) => Source::Engine(engine.at(budget)),
        };
        Self { name: self.name.clone(), source, opens_at_random: self.opens_at_random }
    }

    /// Whether it is `random`.
    pub fn is_random(&self) -> bool {
        matches!(self.source, Source::Random)
    }

    /// Its specification, followed by its settings.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its search, unless it is an engine or moves at random.
    pub fn searcher(&self) -> Option<&Searcher> {
        if let Source::Searcher(searcher) = &self.source { Some(searcher) } else { None }
    }

    /// The name, with whatever else must stay the same for results to be added up.
    pub(crate) fn identity(&self) -> String {
        match &self.source {
            Source::Searcher(Searcher { fingerprint: fingerprint @ 1.., .. }) => {
                format!("{} (network {fingerprint:016x})", self.name)
            }
            _ => self.name.clone(),
        }
    }

    pub(crate) fn engine(&self) -> Option<&Engine> {
        if let Source::Engine(engine) = &self.source { Some(engine) } else { None }
    }

    /// The time for a move, if that is its budget.
    pub(crate) fn time_budget(&self, has_game_clock: bool) -> Option<Duration> {
        match &self.source {
            Source::Searcher(Searcher { budget: Some(Budget::Time(time)), .. }) => Some(*time),
            Source::Engine(engine) => engine.time_budget(has_game_clock),
            _ => None,
        }
    }

    /// Joins a game. Once `stop` is set, its answers come at once and mean nothing.
    pub fn sit<'a>(
        &'a self,
        game: &Game,
        control: TimeControl,
        seed: u64,
        stop: &'a AtomicBool,
    ) -> Seated<'a> {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mind, turn) = match &self.source {
            Source::Random => (Mind::Random, None),
            Source::Searcher(searcher) => {
                let turn = if let Some(Budget::Time(time)) = searcher.budget { Some(time) } else { None };
                (Mind::Thinker(Box::new(searcher.thinker(game, rng.u64(..)))), turn)
            }
            Source::Engine(engine) => (Mind::Engine(engine, None), engine.turn_time(control.game.is_some())),
        };
        Seated { mind, opens_at_random: self.opens_at_random, clock: Clock::new(control, turn), rng, stop }
    }
}

enum Mind<'a> {
    Random,
    Thinker(Box<Thinker>),
    /// The engine is launched when it is first asked, and again after a fault.
    Engine(&'a Engine, Option<Dialogue<'a>>),
}

/// A [`Player`] in one game.
pub struct Seated<'a> {
    mind: Mind<'a>,
    opens_at_random: bool,
    pub(crate) clock: Clock,
    rng: fastrand::Rng,
    stop: &'a AtomicBool,
}

impl Seated<'_> {
    /// The legal actions that the player takes next in `game`, which `history` led to: one, or the several of a
    /// reply under Swap2. The error says why it forfeits.
    pub fn reply(&mut self, game: &Game, history: &[Action]) -> Result<Vec<Action>> {
        self.act(game, history).map_err(|fault| anyhow::Error::msg(fault.reason))
    }

    /// What its last reply found, unless it is an engine or moves at random.
    pub fn search(&self) -> Option<&Search> {
        if let Mind::Thinker(thinker) = &self.mind { Some(thinker.search()) } else { None }
    }

    pub(crate) fn act(&mut self, game: &Game, history: &[Action]) -> Result<Vec<Action>, Fault> {
        let reply = self.choose(game, history).and_then(|(actions, time)| {
            if !self.clock.charge(time) {
                return Err(Fault::new(Cause::Timeout, format!("ran out of time: its move took {time:.2?}")));
            }
            let mut game = game.clone();
            let played = actions.iter().try_for_each(|&action| game.try_play(action));
            played.map(|()| actions).map_err(|error| Fault::new(Cause::Illegal, error.to_string()))
        });
        if let (Err(_), Mind::Engine(_, dialogue)) = (&reply, &mut self.mind) {
            *dialogue = None;
        }
        reply
    }

    fn choose(&mut self, game: &Game, history: &[Action]) -> Result<(Vec<Action>, Duration), Fault> {
        let (legal, started) = (game.legal(), Instant::now());
        let action = match &mut self.mind {
            Mind::Thinker(thinker) if !(self.opens_at_random && game.in_opening()) => {
                thinker.think_within(game, &self.clock, self.stop)
            }
            // The protocol has no pass, so one that is forced is made for the engine.
            Mind::Engine(engine, dialogue) if legal != [game.variant().pass()] => {
                let dialogue = match dialogue {
                    Some(dialogue) => dialogue,
                    None => dialogue.insert(Dialogue::open(engine, game.variant(), &self.clock, self.stop)?),
                };
                return dialogue.ask(game, history, &self.clock);
            }
            _ => legal[self.rng.usize(..legal.len())],
        };
        Ok((vec![action], started.elapsed()))
    }
}

impl Drop for Seated<'_> {
    fn drop(&mut self) {
        if let Mind::Engine(_, Some(dialogue)) = std::mem::replace(&mut self.mind, Mind::Random) {
            dialogue.close();
        }
    }
}
