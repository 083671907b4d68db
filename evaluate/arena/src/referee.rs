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
use crate::seated::Seated;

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
    /// For the players' searches.
    pub seed: u64,
    /// What watches the game.
    pub observer: O,
}

/// Sees each reply before it is played.
pub trait Observer: Send {
    /// May put another legal reply in its place. `search` is the one that chose it, if any did.
    fn see(&mut self, _game: &Game, _history: &[Action], _search: Option<&Search>, _reply: &mut [Action]) {}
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
struct Worker<'a, O, S> {
    referee: &'a Referee<'a>,
    pipelines: &'a [&'a Pipeline],
    count: usize,
    next: &'a AtomicUsize,
    start: &'a S,
    sender: SyncSender<Result<Finished<O>>>,
    stop: &'a AtomicBool,
}

struct GameSlot<'a, O> {
    number: usize,
    /// Its opening grows into the whole game.
    start: GameStart<'a, O>,
    game: Game,
    seated: Vec<Option<Seated<'a>>>,
}

impl<'a, 'p: 'a, O: Observer, S: Fn(usize, &AtomicBool) -> Result<Option<GameStart<'p, O>>>>
    Worker<'a, O, S>
{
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

    /// Plays on until the game is over, or a search waits for the backend that is returned.
    fn play_on(
        &self,
        slot: &mut GameSlot<'a, O>,
    ) -> Result<Option<usize>, (Outcome, Option<(usize, Fault)>)> {
        let GameSlot { start, game, seated, .. } = slot;
        loop {
            game.outcome().map_or(Ok(()), |outcome| Err((outcome, None)))?;
            let player = start.seats[game.seat()];
            let seated = seated[player].as_mut().expect("a player that has a seat is seated");
            let pipeline = start.players[player].pipeline().filter(|_| seated.searches(game));
            let backend =
                pipeline.and_then(|own| self.pipelines.iter().position(|&one| std::ptr::eq(one, own)));
            let reply = match backend.map(|_| seated.step(game)) {
                Some(None) => return Ok(backend),
                Some(Some(action)) => Ok(vec![action]),
                None => seated.act(game, &start.opening),
            };
            if self.stop.load(Relaxed) {
                return Ok(None);
            }
            let mut reply =
                reply.map_err(|fault| (outcome_of_forfeit(&start.seats, player), Some((player, fault))))?;
            start.observer.see(
                game,
                &start.opening,
                seated.search().filter(|_| seated.searches(game)),
                &mut reply,
            );
            reply.iter().for_each(|&action| game.play_unchecked(action));
            start.opening.extend(reply);
        }
    }
}

impl<'a, 'p: 'a, O: Observer, S: Fn(usize, &AtomicBool) -> Result<Option<GameStart<'p, O>>>> Games
    for Worker<'a, O, S>
{
    /// Empty between games.
    type Slot = Option<GameSlot<'a, O>>;

    fn open(&mut self, _: &mut [Backend]) -> Option<Self::Slot> {
        loop {
            let number = Some(self.next.fetch_add(1, Relaxed))
                .filter(|&number| number < self.count && !self.stop.load(Relaxed))?;
            let Some(start) = (self.start)(number, self.stop).map_err(|error| self.send(Err(error))).ok()?
            else {
                continue;
            };
            let mut game = Game::new(self.referee.variant);
            start.opening.iter().for_each(|&action| game.play_unchecked(action));
            let sit = |(index, &player): (usize, &&'a Player)| {
                start
                    .seats
                    .contains(&index)
                    .then(|| Seated::new(player, &game, self.referee.time, start.seed, self.stop))
            };
            let seated = start.players.iter().enumerate().map(sit).collect();
            return Some(Some(GameSlot { number, start, game, seated }));
        }
    }

    fn advance(&mut self, slot: &mut Self::Slot, backends: &mut [Backend]) -> Option<usize> {
        loop {
            let (outcome, forfeit) = match self.play_on(slot.as_mut()?) {
                Ok(backend) => return backend,
                Err(end) => end,
            };
            let GameSlot { number, start, seated, .. } = slot.take()?;
            let GameStart { players, seats, opening: actions, observer, .. } = start;
            // Outside programs end here, before the next game starts theirs.
            let effort =
                seated.into_iter().map(|seated| seated.map_or((0, 0.0), |seated| seated.effort())).collect();
            self.send(match forfeit {
                Some((player, Fault { cause: Cause::Start, reason })) => Err(input_error!(
                    "cannot start {}: it {reason}; repair it and repeat the command",
                    players[player].name()
                )),
                Some((_, Fault { cause: Cause::Device, reason })) => Err(anyhow!(reason)),
                forfeit => Ok((number, Played { seats, actions, outcome, forfeit, effort }, observer)),
            });
            *slot = self.open(backends)?;
        }
    }

    fn search(slot: &mut Self::Slot) -> &mut Search {
        let seated = slot.as_mut().and_then(|slot| slot.seated[slot.start.seats[slot.game.seat()]].as_mut());
        seated.and_then(Seated::search_mut).expect("only a search waits for a backend")
    }
}
