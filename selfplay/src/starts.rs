//! Where self-play's games start.

use fastrand::Rng;
use moku_games::{Action, Game, Outcome, Variant};
use moku_search::{Evaluator, OpeningSampler};

use crate::record::{GameKind, GameRecord};

/// On a smaller board aimless play finds any wins that there are, and the end of a game is cheap to reach, unless its
/// pieces wander.
pub(crate) const LEAST_LARGE_CELLS: usize = 100;
/// Wins are scarce while the draws exceed this many for each win, by a margin that is remembered up to a limit.
const DRAWS_FOR_A_WIN: i64 = 10;
const LEAST_SPARE_DRAWS: i64 = 3;
const MOST_SPARE_DRAWS: i64 = 30;
/// After this many starts near a win, the draws are taken to be the game's own.
const MOST_NEAR_A_WIN: u32 = 10_000;
const RACES_TRIED: usize = 12;
/// The turns of a race that are taken back. The tactics leave nothing to learn from the last two.
const TAKEN_BACK: std::ops::RangeInclusive<usize> = 2..=8;
const RACES_SHOWN: usize = 10;
const TURNS_SHOWN: usize = 12;

/// The shares of games for each kind of start. The others start from a few random stones that the network finds even.
#[derive(Clone, Copy, Debug)]
pub struct StartSettings {
    /// From shortly before the end of a [race](Variant::race), while wins are scarce on a large board or in long games.
    pub near_win_share: f32,
    /// Of the rest: from the user's own openings, if there are any.
    pub openings_share: f32,
    /// Of the rest again: from the variant's true start, through its opening protocol if it has one...
    pub true_start_share: f32,
    /// ...and from stones that were not judged, so that lopsided positions are known too.
    pub unjudged_share: f32,
    /// The lead in score that an even start may have.
    pub start_tolerance: f32,
}

impl StartSettings {
    /// What a run has unless it is told otherwise.
    pub const DEFAULT: Self = Self {
        near_win_share: 0.9,
        openings_share: 0.5,
        true_start_share: 0.05,
        unjudged_share: 0.1,
        start_tolerance: 0.6,
    };
}

/// The actions that a game begins with, in the variant without its opening protocol. None stand for the true start.
pub(crate) struct Start {
    pub actions: Vec<Action>,
    pub is_near_a_win: bool,
}

pub(crate) struct StartSampler {
    pub settings: StartSettings,
    /// The user's own.
    pub given: Vec<Vec<Action>>,
    plain: Variant,
    openings: OpeningSampler,
    spare_draws: i64,
    near_a_win: u32,
}

impl StartSampler {
    pub fn new(plain: &Variant, seed: u64) -> Self {
        Self {
            settings: StartSettings::DEFAULT,
            given: Vec::new(),
            plain: plain.clone(),
            openings: OpeningSampler::new(plain, seed),
            spare_draws: 0,
            near_a_win: 0,
        }
    }

    /// Tells it how a game ended that did not start near a win, and after how many searches.
    pub fn note(&mut self, outcome: Outcome, searches: usize) {
        let cells = self.plain.cell_count();
        let was_aimless = cells >= LEAST_LARGE_CELLS || searches >= cells && self.plain.can_cycle();
        self.spare_draws += if outcome == Outcome::Draw { i64::from(was_aimless) } else { -DRAWS_FOR_A_WIN };
        self.spare_draws = self.spare_draws.min(MOST_SPARE_DRAWS);
    }

    /// Whether nearly all games are aimless draws, and that is not yet taken to be the game's nature.
    pub fn lacks_wins(&self) -> bool {
        self.spare_draws >= LEAST_SPARE_DRAWS && self.near_a_win < MOST_NEAR_A_WIN
    }

    /// The ends of races, to learn from when a start near a win has come to nothing: a search that blocks well and
    /// cannot yet attack finds no wins even there. The bitboard engine's threats find them.
    pub fn shown_races(&self, rng: &mut Rng) -> Vec<GameRecord> {
        let count = if self.plain.bitboard_rules().is_some() { 0 } else { RACES_SHOWN };
        (0..count).filter_map(|_| self.shown_race(rng)).collect()
    }

    fn shown_race(&self, rng: &mut Rng) -> Option<GameRecord> {
        let turns = self.plain.race(rng)?;
        let game = Game::from_actions(&self.plain, &turns.concat()).ok()?;
        let outcome = game.outcome().or_else(|| Some(Outcome::Win(game.lead()?.0 as u8)))?;
        let (opening, ending) = turns.split_at(turns.len().saturating_sub(TURNS_SHOWN));
        Some(GameRecord::shown(
            GameKind::Scripted,
            [&opening.concat(), &ending.concat()],
            outcome,
            self.plain.seats(),
        ))
    }

    pub fn draw(&mut self, evaluator: &mut dyn Evaluator, rng: &mut Rng, may_be_given: bool) -> Start {
        let (settings, ticket) = (self.settings, rng.f32());
        if self.lacks_wins() && rng.f32() < settings.near_win_share {
            self.near_a_win += 1;
            if let Some(turns) = (0..RACES_TRIED).find_map(|_| self.plain.race(rng)) {
                let kept = turns.len().saturating_sub(rng.usize(TAKEN_BACK));
                return Start { actions: turns[..kept].concat(), is_near_a_win: true };
            }
        }
        let actions = if may_be_given && !self.given.is_empty() && rng.f32() < settings.openings_share {
            self.given[rng.usize(..self.given.len())].clone()
        } else if ticket < settings.true_start_share {
            Vec::new()
        } else if ticket < settings.true_start_share + settings.unjudged_share {
            self.openings.random()
        } else {
            self.openings.balanced(evaluator, settings.start_tolerance)
        };
        Start { actions, is_near_a_win: false }
    }
}
