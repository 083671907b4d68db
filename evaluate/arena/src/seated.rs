//! A player in one game, with its clock.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::Result;
use moku_base::{NoHost, SystemHost};
use moku_engine::{Budget, Engine, Searcher};
use moku_games::{Action, Game};
use moku_search::{Limits, Search};

use crate::brain::Brain;
use crate::clock::{Clock, TimeControl};
use crate::dialogue::{Dialogue, Reply};
use crate::forfeit::{Cause, Fault};
use crate::player::{Player, Source};
use crate::thought::{Opinion, Thought};

enum Mind<'a> {
    Random,
    Engine(&'a Engine, Box<Searcher>),
    /// The program is launched when it is first asked, and again after a fault.
    Brain(&'a Brain, Option<Dialogue<'a>>),
}

/// What decides a player's random choices in one game.
#[derive(Clone, Copy)]
pub struct Seeds {
    own: u64,
    /// That of its search, if that is not to follow from `own`.
    search: Option<u64>,
}

impl Seeds {
    /// All follows from `own`.
    pub fn new(own: u64) -> Self {
        Self { own, search: None }
    }

    /// With a seed of its own for the search, if one is given.
    pub fn with_search(self, search: Option<u64>) -> Self {
        Self { search, ..self }
    }
}

/// A [`Player`] in one game.
pub struct Seated<'a> {
    mind: Mind<'a>,
    opens_at_random: bool,
    clock: Clock,
    /// When the search began that is being stepped.
    began: Option<Instant>,
    /// The time that its last reply took, and its view of the position then.
    last: (Duration, Option<Opinion>),
    rng: fastrand::Rng,
    stop: &'a AtomicBool,
}

impl<'a> Seated<'a> {
    /// Joins a game. Once `stop` is set, its answers come at once and mean nothing.
    pub fn new(
        player: &'a Player,
        game: &Game,
        control: TimeControl,
        seeds: Seeds,
        stop: &'a AtomicBool,
    ) -> Self {
        let mut rng = fastrand::Rng::with_seed(seeds.own);
        let (mind, turn) = match &player.source {
            Source::Random => (Mind::Random, None),
            Source::Engine(engine) => {
                let seed = seeds.search.unwrap_or_else(|| rng.u64(..));
                (Mind::Engine(engine, Box::new(engine.searcher(game, seed))), player.time_budget(false))
            }
            Source::Brain(brain) => (Mind::Brain(brain, None), brain.turn_time(control.game.is_some())),
        };
        let (opens_at_random, clock) = (player.opens_at_random, Clock::new(control, turn));
        Self { mind, opens_at_random, clock, began: None, last: Default::default(), rng, stop }
    }

    /// The legal actions that the player takes next in `game`, which `history` led to: one, or the several of a
    /// reply under Swap2. The error says why it forfeits.
    pub fn reply(&mut self, game: &Game, history: &[Action]) -> Result<Vec<Action>> {
        self.act(game, history).map_err(|fault| anyhow::Error::msg(fault.reason))
    }

    /// Has its searches give the value of every move that they try.
    pub(crate) fn value_all_moves(&mut self) {
        if let Mind::Engine(_, searcher) = &mut self.mind {
            searcher.lines = usize::MAX;
        }
    }

    /// Whether a search of Moku's gives its action in `game`.
    pub(crate) fn searches(&self, game: &Game) -> bool {
        // A search that has begun asks again at each leaf.
        matches!(self.mind, Mind::Engine(engine, _) if self.began.is_some() || !engine.book.knows(game))
            && !(self.opens_at_random && game.in_opening())
    }

    /// Only for one that [`Self::searches`].
    pub(crate) fn search(&mut self) -> &mut Search {
        let Mind::Engine(_, searcher) = &mut self.mind else { unreachable!("only an engine searches") };
        &mut searcher.search
    }

    /// Its view of the position in which it last replied.
    pub(crate) fn opinion(&self) -> Option<Opinion> {
        self.last.1
    }

    /// For its last reply, which was in `game`.
    pub(crate) fn thought(&self, game: &Game) -> Thought {
        let score = self.opinion().map(|opinion| opinion.value.score(game.seat(), game.variant().seats()));
        Thought { score, time: Some(self.last.0) }
    }

    /// The next position need not follow from its last reply.
    pub(crate) fn forget_board(&mut self) {
        if let Mind::Brain(_, dialogue) = &mut self.mind {
            dialogue.take_if(|dialogue| !dialogue.forget_board()).into_iter().for_each(Dialogue::close);
        }
    }

    /// Its moves, and the seconds that they took.
    pub(crate) fn effort(&self) -> (u32, f64) {
        (self.clock.moves, self.clock.used.as_secs_f64())
    }

    /// As [`Self::act`] for one that [`Self::searches`], but `None` as long as its search has a leaf to ask about.
    pub(crate) fn step(&mut self, game: &Game) -> Option<Action> {
        let Mind::Engine(engine, searcher) = &mut self.mind else { unreachable!("only a search is stepped") };
        self.began.get_or_insert_with(|| {
            searcher.begin(game, &engine.limits(&NoHost));
            Instant::now()
        });
        if searcher.search.next_leaf() {
            return None;
        }
        self.last = (self.began.take()?.elapsed(), Opinion::of_search(&searcher.search));
        self.clock.charge(self.last.0);
        Some(searcher.search.choice())
    }

    pub(crate) fn act(&mut self, game: &Game, history: &[Action]) -> Result<Vec<Action>, Fault> {
        let reply = self.choose(game, history).and_then(|(actions, time)| {
            self.last.0 = time;
            if !self.clock.charge(time) {
                return Err(Fault::new(Cause::Timeout, format!("ran out of time: its move took {time:.2?}")));
            }
            let mut game = game.clone();
            let played = actions.iter().try_for_each(|&action| game.try_play(action));
            played.map(|()| actions).map_err(|error| Fault::new(Cause::Illegal, error.to_string()))
        });
        if let (Err(_), Mind::Brain(_, dialogue)) = (&reply, &mut self.mind) {
            *dialogue = None;
        }
        reply
    }

    fn choose(&mut self, game: &Game, history: &[Action]) -> Result<Reply, Fault> {
        let (legal, started, searches) = (game.legal(), Instant::now(), self.searches(game));
        self.last.1 = None;
        let action = match &mut self.mind {
            Mind::Engine(engine, searcher) if searches => {
                let host = SystemHost(self.stop);
                let limits = on_clock(engine, engine.limits(&host), &self.clock, game);
                let action = searcher.think(game, &limits, &mut |_| {});
                self.last.1 = Opinion::of_search(&searcher.search);
                action.map_err(|error| Fault::new(Cause::Device, format!("{error:#}")))?
            }
            Mind::Engine(engine, _) => match engine.book.reply(game, &mut self.rng) {
                Some((action, _)) => action,
                None => legal[self.rng.usize(..legal.len())],
            },
            // The protocol has no pass, so one that is forced is made for the program, and so are a book's stones.
            Mind::Brain(brain, dialogue) if legal != [game.variant().pass()] && !game.awaits_book() => {
                let dialogue = match dialogue {
                    Some(dialogue) => dialogue,
                    None => dialogue.insert(Dialogue::open(brain, game.variant(), &self.clock, self.stop)?),
                };
                let reply = dialogue.ask(game, history, &self.clock);
                self.last.1 = dialogue.opinion(game);
                return reply;
            }
            _ => legal[self.rng.usize(..legal.len())],
        };
        Ok((vec![action], started.elapsed()))
    }
}

/// A share of the game clock stands in for a budget, and no search lasts until a forfeit.
fn on_clock<'a>(engine: &Engine, limits: Limits<'a>, clock: &Clock, game: &Game) -> Limits<'a> {
    let share = clock.left().map(|left| engine.settings.time.share(left, clock.control.increment, game));
    let goes_by_clock = share.is_some() && !matches!(engine.budget, Some(Budget::Simulations(_)));
    let (usual, most) = share.map(|[usual, most]| (usual, most)).unzip();
    let time = [limits.time, most, clock.safe()].into_iter().flatten().min();
    Limits {
        simulations: limits.simulations.filter(|_| !goes_by_clock),
        time,
        usual_time: usual.filter(|&usual| Some(usual) <= time),
        ..limits
    }
}

impl Drop for Seated<'_> {
    fn drop(&mut self) {
        if let Mind::Brain(_, Some(dialogue)) = std::mem::replace(&mut self.mind, Mind::Random) {
            dialogue.close();
        }
    }
}
