//! Playing the games of a match, a rating or a study: the game loop on several threads, with players in its seats.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::time::Duration;

use anyhow::{Result, anyhow};
use itertools::Itertools;
use moku_base::input_error;
use moku_games::{Action, Game, Outcome, Variant};
use moku_search::Search;
use moku_selfplay::{Backend, GameLoop, Games, Pipeline};

use crate::clock::TimeControl;
use crate::forfeit::{Cause, Fault};
use crate::played::{Played, outcome_of_forfeit};
use crate::player::Player;
use crate::seated::{Seated, Seeds};
use crate::thought::Thought;

/// The games that feed a device are at most so many, and their searches may take so many bytes.
const MOST_GAMES_AT_ONCE: usize = 1024;
const MOST_MEMORY: usize = 8 << 30;

/// How one game begins.
pub struct GameStart<'a, O> {
    /// Those that have no seat only keep the numbers of the others.
    pub players: Vec<&'a Player>,
    /// The player in each seat. One that has several seats has one search for them all.
    pub seats: Vec<usize>,
    /// A legal start of an unfinished game.
    pub opening: Vec<Action>,
    /// For each player.
    pub seeds: Vec<Seeds>,
    /// What watches the game.
    pub observer: O,
}

/// Sees each reply before it is played.
pub trait Observer: Send {
    /// Whether it wants the values of all moves that a search tried, and not only of the best.
    const WANTS_ALL_MOVES: bool = false;

    /// May put another legal reply in its place. `search` is the one that chose it, if any did.
    fn see(&mut self, _game: &Game, _history: &[Action], _search: Option<&Search>, _reply: &mut [Action]) {}

    /// May end the `game` that has followed a reply by `seat`, which expected `score`.
    fn adjudicate(&mut self, _game: &Game, _seat: usize, _score: f32) -> Option<Outcome> {
        None
    }
}

impl Observer for () {}

/// A game's number, its course and its observer.
pub type Finished<O> = (usize, Played, O);

/// Plays games of one variant.
pub struct Referee<'a> {
    /// The rules.
    pub variant: &'a Variant,
    /// All who may play.
    pub players: Vec<&'a Player>,
    /// The clock.
    pub time: TimeControl,
    /// The threads to use.
    pub threads: usize,
}

impl<'a> Referee<'a> {
    /// Plays the games numbered up to `count` that `start` gives a beginning. It calls `collect` with each finished
    /// one, and now and then with none, until that returns false or an error, which stops the games under way.
    pub fn play<O: Observer>(
        &self,
        count: usize,
        start: impl Fn(usize, &AtomicBool) -> Result<Option<GameStart<'a, O>>> + Sync,
        mut collect: impl FnMut(Option<Finished<O>>) -> Result<bool>,
    ) -> Result<()> {
        let (next, stop, threads) = (&AtomicUsize::new(0), &AtomicBool::new(false), self.threads.min(count));
        let pipelines = &self.shared_pipelines();
        let at_once = self.games_at_once(pipelines).min(count).div_ceil(threads.max(1));
        std::thread::scope(|scope| {
            let (sender, finished) = mpsc::sync_channel(MOST_GAMES_AT_ONCE);
            for sender in std::iter::repeat_n(sender, threads) {
                let mut games = Worker { referee: self, pipelines, count, next, start: &start, sender, stop };
                scope.spawn(move || games.work(at_once).unwrap_or_else(|error| games.send(Err(error))));
            }
            loop {
                let game = match finished.recv_timeout(Duration::from_millis(50)) {
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                    game => game.ok().transpose(),
                };
                let goes_on = game.and_then(&mut collect);
                stop.fetch_or(!matches!(goes_on, Ok(true)), Relaxed);
                goes_on?;
            }
        })
    }

    /// The pipelines through which the games share batches. Where time counts, each game has a thread to itself.
    fn shared_pipelines(&self) -> Vec<&'a Pipeline> {
        let can_wait = self.time.game.is_none() && self.players.iter().all(|player| player.can_wait());
        let pipelines = self.players.iter().filter(|_| can_wait).filter_map(|player| player.pipeline());
        pipelines.unique_by(|&pipeline| std::ptr::from_ref(pipeline)).collect()
    }

    fn games_at_once(&self, pipelines: &[&Pipeline]) -> usize {
        let memory = self.players.iter().filter_map(|player| Some(player.engine()?.search_memory())).max();
        let fitting = MOST_MEMORY / (self.variant.seats() * memory.unwrap_or(1));
        if pipelines.is_empty() { 1 } else { fitting.clamp(1, MOST_GAMES_AT_ONCE) }
    }
}

/// One thread's share of the games.
struct Worker<'w, 'a, O> {
    referee: &'w Referee<'a>,
    pipelines: &'w [&'a Pipeline],
    count: usize,
    next: &'w AtomicUsize,
    start: &'w Starter<'w, 'a, O>,
    sender: SyncSender<Result<Finished<O>>>,
    stop: &'w AtomicBool,
}

type Starter<'w, 'a, O> = dyn Fn(usize, &AtomicBool) -> Result<Option<GameStart<'a, O>>> + Sync + 'w;

/// A game under way.
struct Table<'a, O> {
    number: usize,
    /// Its opening grows into the whole game.
    start: GameStart<'a, O>,
    game: Game,
    /// For each action so far.
    thoughts: Vec<Thought>,
    seated: Vec<Option<Seated<'a>>>,
}

/// Why a game does not go on.
enum Halt {
    /// A search waits for this backend.
    Waits(usize),
    Stopped,
    Over(Outcome),
    /// This player is at fault.
    Forfeit(usize, Fault),
}

impl<O: Observer> Table<'_, O> {
    fn play_on(&mut self, pipelines: &[&Pipeline], stop: &AtomicBool) -> Halt {
        let Self { start, game, thoughts, seated, .. } = self;
        loop {
            if let Some(outcome) = game.outcome() {
                return Halt::Over(outcome);
            }
            let player = start.seats[game.seat()];
            let seated = seated[player].as_mut().expect("a player that has a seat is seated");
            let searches = seated.searches(game);
            let pipeline = start.players[player].pipeline().filter(|_| searches);
            let backend = pipeline.and_then(|own| pipelines.iter().position(|&one| std::ptr::eq(one, own)));
            let reply = match backend {
                Some(backend) => match seated.step(game) {
                    Some(action) => Ok(vec![action]),
                    None => return Halt::Waits(backend),
                },
                None => seated.act(game, &start.opening),
            };
            let mut reply = match reply {
                _ if stop.load(Relaxed) => return Halt::Stopped,
                Ok(reply) => reply,
                Err(fault) => return Halt::Forfeit(player, fault),
            };
            start.observer.see(game, &start.opening, searches.then(|| &*seated.search()), &mut reply);
            let (seat, thought) = (game.seat(), seated.thought(game));
            thoughts.push(thought);
            reply.iter().for_each(|&action| game.play_unchecked(action));
            start.opening.extend(reply);
            thoughts.resize(start.opening.len(), Thought::default());
            if let Some(outcome) =
                thought.score.and_then(|score| start.observer.adjudicate(game, seat, score))
            {
                return Halt::Over(game.outcome().unwrap_or(outcome));
            }
        }
    }

    /// Outside programs end here, before the next game starts theirs.
    fn finish(self, outcome: Outcome, forfeit: Option<(usize, Fault)>) -> Result<Finished<O>> {
        let GameStart { players, seats, opening: actions, observer, .. } = self.start;
        let effort =
            self.seated.iter().map(|seated| seated.as_ref().map_or((0, 0.0), Seated::effort)).collect();
        match forfeit {
            Some((player, Fault { cause: Cause::Start, reason })) => Err(input_error!(
                "cannot start {}: it {reason}; repair it and repeat the command",
                players[player].name()
            )),
            Some((_, Fault { cause: Cause::Device, reason })) => Err(anyhow!(reason)),
            forfeit => {
                let (thoughts, is_adjudicated) =
                    (self.thoughts, forfeit.is_none() && self.game.outcome().is_none());
                Ok((
                    self.number,
                    Played { seats, actions, thoughts, outcome, forfeit, is_adjudicated, effort },
                    observer,
                ))
            }
        }
    }
}

impl<O: Observer> Worker<'_, '_, O> {
    fn work(&mut self, at_once: usize) -> Result<()> {
        let mut backends: Vec<_> = self.pipelines.iter().map(|pipeline| Backend::device(pipeline)).collect();
        let mut game_loop = GameLoop::default();
        while game_loop.step(self, &mut backends, at_once)?.is_some() && !self.stop.load(Relaxed) {}
        Ok(())
    }

    fn send(&self, game: Result<Finished<O>>) {
        // After an error nobody listens.
        let _ = self.sender.send(game);
    }
}

impl<'w, O: Observer> Games for Worker<'w, '_, O> {
    /// Empty between games.
    type Slot = Option<Table<'w, O>>;

    fn open(&mut self, _: &mut [Backend]) -> Option<Self::Slot> {
        let (number, start) = loop {
            let number = self.next.fetch_add(1, Relaxed);
            if number >= self.count || self.stop.load(Relaxed) {
                return None;
            }
            if let Some(start) =
                (self.start)(number, self.stop).map_err(|error| self.send(Err(error))).ok()?
            {
                break (number, start);
            }
        };
        let mut game = Game::new(self.referee.variant);
        start.opening.iter().for_each(|&action| game.play_unchecked(action));
        let sit = |index: usize| {
            let mut seated =
                Seated::new(start.players[index], &game, self.referee.time, start.seeds[index], self.stop);
            if O::WANTS_ALL_MOVES {
                seated.value_all_moves();
            }
            seated
        };
        let seated =
            (0..start.players.len()).map(|index| start.seats.contains(&index).then(|| sit(index))).collect();
        let thoughts = vec![Thought::default(); start.opening.len()];
        Some(Some(Table { number, start, game, thoughts, seated }))
    }

    fn advance(&mut self, slot: &mut Self::Slot, backends: &mut [Backend]) -> Option<usize> {
        loop {
            let table = slot.as_mut()?;
            let (outcome, forfeit) = match table.play_on(self.pipelines, self.stop) {
                Halt::Waits(backend) => return Some(backend),
                Halt::Stopped => return None,
                Halt::Over(outcome) => (outcome, None),
                Halt::Forfeit(loser, fault) => {
                    (outcome_of_forfeit(&table.start.seats, loser), Some((loser, fault)))
                }
            };
            self.send(slot.take()?.finish(outcome, forfeit));
            *slot = self.open(backends)?;
        }
    }

    fn search(slot: &mut Self::Slot) -> &mut Search {
        let seated =
            slot.as_mut().and_then(|table| table.seated[table.start.seats[table.game.seat()]].as_mut());
        seated.expect("a game that waits has a player to move").search()
    }
}
