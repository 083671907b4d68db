//! Self-play: its games, and the samples that they leave.

use anyhow::Result;
use moku_games::{Action, Game, Outcome, Variant};
use moku_search::{Evaluator, Plan, Search, SearchParams};

use crate::focus::focus_if_flat;
use crate::game_loop::{Backend, GameLoop, Games};
use crate::labels::is_stone_of_protocol;
use crate::record::{GameKind, GameRecord};
use crate::starts::{LEAST_LARGE_CELLS, StartSampler, StartSettings};

/// After each search, a game is cut short with this chance times the fourth power of the chance of a draw...
const CUTTING_RATE: f32 = 0.15;
/// ...except for this share of games, which check the belief, and on boards so small that ends are cheap.
const PLAYED_OUT_SHARE: f32 = 0.08;
/// A game that starts near a win is cut short after this many searches.
const LONGEST_NEAR_A_WIN: usize = 24;
/// Memory for a game's graph, for each simulation of a search.
const BYTES_PER_SIMULATION: usize = 4096;

/// Counts of the work done by one call of [`Generator::play`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Finished games.
    pub games: usize,
    /// Samples in those games.
    pub samples: usize,
    /// Simulations in finished searches.
    pub simulations: u64,
    /// Leaves evaluated for searches.
    pub evaluations: u64,
    /// Steps of the game loop.
    pub steps: u64,
}

/// One game in progress.
struct GameSlot {
    game: Game,
    search: Search,
    record: GameRecord,
    /// The stones placed so far, while an opening protocol runs.
    protocol_stones: Vec<Action>,
    is_searching: bool,
    /// The game is cut short once drawish searches have used this up.
    patience: f32,
    /// The game is also cut short after this many searches.
    most_samples: usize,
    started_near_a_win: bool,
}

/// One thread of self-play.
pub struct Generator {
    games: SelfPlay,
    game_loop: GameLoop<SelfPlay>,
}

struct SelfPlay {
    variant: Variant,
    plain: Variant,
    params: SearchParams,
    most_simulations: u32,
    starts: StartSampler,
    rng: fastrand::Rng,
    /// Of each search, at present.
    simulations: u32,
    finished: Vec<GameRecord>,
    tally: Tally,
}

impl Generator {
    /// A generator for searches of up to about `most_simulations`. The same seed gives the same games.
    pub fn new(variant: &Variant, params: SearchParams, most_simulations: u32, seed: u64) -> Self {
        let (plain, mut rng) = (variant.without_opening(), fastrand::Rng::with_seed(seed));
        let starts = StartSampler::new(&plain, rng.u64(..));
        let games = SelfPlay {
            variant: variant.clone(),
            plain,
            params,
            most_simulations,
            starts,
            rng,
            simulations: 0,
            finished: Vec::new(),
            tally: Tally::default(),
        };
        Self { games, game_loop: GameLoop::default() }
    }

    /// The user's `openings` are unfinished positions of the game without its opening protocol.
    pub fn with_starts(mut self, settings: StartSettings, openings: &[Vec<Action>]) -> Self {
        (self.games.starts.settings, self.games.starts.given) = (settings, openings.to_vec());
        self
    }

    /// The bytes that the search of each game may take.
    pub fn search_memory(most_simulations: u32) -> usize {
        most_simulations as usize * BYTES_PER_SIMULATION
    }

    /// Plays until `is_enough`, which is asked after every step, and returns the games that ended. The others go on
    /// in the next call, which may bring a newer network. It fails if a device does, and is then spent.
    pub fn play(
        &mut self,
        backend: &mut Backend,
        simulations: u32,
        mut is_enough: impl FnMut(&Tally) -> bool,
    ) -> Result<(Vec<GameRecord>, Tally)> {
        let at_once = if let Backend::Device(client) = backend { client.games() } else { 1 };
        let Self { games, game_loop } = self;
        games.simulations = simulations;
        while !is_enough(&games.tally) {
            let leaves = game_loop.step(games, std::slice::from_mut(backend), at_once)?;
            games.tally.evaluations += leaves.unwrap_or(0) as u64;
            games.tally.steps += 1;
        }
        Ok((std::mem::take(&mut games.finished), std::mem::take(&mut games.tally)))
    }
}

impl Games for SelfPlay {
    type Slot = GameSlot;

    fn open(&mut self, backends: &mut [Backend]) -> Option<GameSlot> {
        let game = Game::new(&self.plain);
        let memory = Generator::search_memory(self.most_simulations);
        let search = Search::new(&game, self.params, memory, self.rng.u64(..));
        let (record, protocol_stones) = Default::default();
        let mut slot = GameSlot {
            game,
            search,
            record,
            protocol_stones,
            is_searching: false,
            patience: 0.0,
            most_samples: 0,
            started_near_a_win: false,
        };
        self.deal(&mut slot, backends[0].evaluator(), true);
        Some(slot)
    }

    #[inline]
    fn advance(&mut self, slot: &mut GameSlot, backends: &mut [Backend]) -> Option<usize> {
        // If the tactics decide all of the user's openings, only another start leads to a leaf and out of this loop.
        let mut may_be_given = true;
        while let Some(outcome) = slot.advance(&self.plain, self.simulations, &mut self.tally) {
            slot.record.finish(outcome);
            if !slot.started_near_a_win {
                self.starts.note(outcome, slot.record.sample_count());
            }
            let has_missed_the_win = slot.started_near_a_win && outcome == Outcome::Draw;
            let shown = if has_missed_the_win { self.starts.shown_races(&mut self.rng) } else { Vec::new() };
            for record in shown.into_iter().chain([std::mem::take(&mut slot.record)]) {
                self.tally.games += 1;
                self.tally.samples += record.sample_count();
                self.finished.push(record);
            }
            self.deal(slot, backends[0].evaluator(), std::mem::take(&mut may_be_given));
        }
        Some(0)
    }

    #[inline]
    fn search(slot: &mut GameSlot) -> &mut Search {
        &mut slot.search
    }
}

impl SelfPlay {
    fn deal(&mut self, slot: &mut GameSlot, evaluator: &mut dyn Evaluator, may_be_given: bool) {
        let lacks_wins = self.starts.lacks_wins();
        let start = self.starts.draw(evaluator, &mut self.rng, may_be_given);
        slot.set_up(if start.actions.is_empty() { &self.variant } else { &self.plain }, &start.actions);
        slot.started_near_a_win = start.is_near_a_win;
        let is_large = self.plain.cell_count() >= LEAST_LARGE_CELLS;
        let may_cut = is_large && self.rng.f32() >= PLAYED_OUT_SHARE;
        slot.patience = if may_cut { -(1.0 - self.rng.f32()).ln() / CUTTING_RATE } else { f32::INFINITY };
        // Pieces that move could otherwise wander for thousands of turns before a draw is seen to be likely.
        let longest = if start.is_near_a_win { LONGEST_NEAR_A_WIN } else { self.plain.cell_count() };
        slot.most_samples = if is_large || lacks_wins { longest } else { usize::MAX };
    }
}

impl GameSlot {
    fn set_up(&mut self, variant: &Variant, opening: &[Action]) {
        self.game = Game::new(variant);
        opening.iter().for_each(|&action| self.game.play_unchecked(action));
        self.record = GameRecord::starting_with(opening);
        self.search.clear();
    }

    /// Plays on until the search has a leaf to ask about, or else the game has an outcome.
    fn advance(&mut self, plain: &Variant, simulations: u32, tally: &mut Tally) -> Option<Outcome> {
        loop {
            if !self.is_searching {
                let is_spent = self.patience < 0.0 || self.record.sample_count() >= self.most_samples;
                if let Some(outcome) = self.game.outcome().or(is_spent.then_some(Outcome::Draw)) {
                    if self.game.outcome().is_none() {
                        self.record.kind = GameKind::CutShort;
                        if let Some((seat, lead)) = self.game.lead() {
                            // The root makes the first capture stand out from the noise of a new network.
                            self.record.favour(seat, lead.sqrt(), plain.seats());
                        }
                    }
                    return Some(outcome);
                }
                self.search.begin(&self.game, Plan::Gumbel(simulations));
            }
            self.is_searching = self.search.next_leaf();
            if self.is_searching {
                return None;
            }
            tally.simulations += u64::from(self.search.simulations());
            let action = self.search.choice();
            if self.game.in_opening() {
                self.play_protocol(plain, action);
                continue;
            }
            if let Some((mut policy, value)) = self.search.targets() {
                focus_if_flat(&mut policy, plain, self.record.actions());
                self.record.push_sample(policy, value, plain.seats());
                self.patience -= value.draw().powi(4);
            }
            self.record.push_action(action);
            self.game.play_unchecked(action);
        }
    }

    /// Networks know only colours, so a protocol just supplies the starting stones of an ordinary game.
    fn play_protocol(&mut self, plain: &Variant, action: Action) {
        if is_stone_of_protocol(&self.game, action) {
            self.protocol_stones.push(action);
        }
        self.game.play_unchecked(action);
        if !self.game.in_opening() {
            let stones = std::mem::take(&mut self.protocol_stones);
            self.set_up(plain, &stones);
        }
    }
}
