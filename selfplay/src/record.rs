use anyhow::{Result, ensure};
use moku_games::{Action, Game, Outcome, Variant};
use moku_search::Value;
use serde::{Deserialize, Serialize};

/// A self-play game of a variant without an opening protocol, whose values and result are by seat.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GameRecord {
    actions: Vec<u16>,
    /// How many of the actions made the starting position.
    opening_length: u16,
    winner: Option<u8>,
    pub(crate) kind: GameKind,
    /// For each sample, the actions played before it and where its policy ends.
    samples: Vec<(u16, u32)>,
    /// Actions with their probabilities, in parts of 65,535.
    policies: Vec<(u16, u16)>,
    /// For each sample and seat, the search's chance of a win, in the same parts.
    values: Vec<u16>,
}

/// How a stored game came about. Version 1 of shards has the first two, as a `bool` with the same bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum GameKind {
    /// Searches played it to its end.
    #[default]
    Played,
    /// It was stopped before its end, so it has no result.
    CutShort,
    /// A script played it, in which one side runs for a win. Its targets are the script's moves and its result. Where
    /// pieces are to be reduced, the first capture stands for the win.
    Scripted,
    /// It is from a user's record, whose moves and result are its targets. The result may be a resignation.
    Recorded,
    /// It is from a user's record, and searches gave its targets but not its moves. Its result is not used.
    Labelled,
}

impl GameKind {
    /// Whether searches chose its moves.
    pub fn is_self_play(self) -> bool {
        matches!(self, Self::Played | Self::CutShort)
    }
}

/// One searched position of a game.
pub struct Sample<'a> {
    /// The number of actions played before it.
    pub actions_before: usize,
    /// The search's value.
    pub value: Value,
    policy: &'a [(u16, u16)],
}

const PARTS: f32 = u16::MAX as f32;
/// Smaller entries of a policy are not stored.
const LEAST_PROBABILITY: f32 = 0.002;
pub(crate) const MOST_POLICY_ENTRIES: usize = 32;

impl Sample<'_> {
    /// The search's policy, which sums to 1. It is empty where every action loses.
    pub fn policy(&self) -> impl Iterator<Item = (Action, f32)> {
        self.policy.iter().map(|&(action, parts)| (Action(action), f32::from(parts) / PARTS))
    }
}

impl GameRecord {
    pub(crate) fn starting_with(opening: &[Action]) -> Self {
        let actions = opening.iter().map(|action| action.0).collect();
        Self { actions, opening_length: opening.len() as u16, ..Self::default() }
    }

    /// A game whose targets are its own moves after the `opening`, and its result.
    pub(crate) fn shown(
        kind: GameKind,
        [opening, moves]: [&[Action]; 2],
        outcome: Outcome,
        seats: usize,
    ) -> Self {
        let mut record = Self { kind, ..Self::starting_with(opening) };
        for &action in moves {
            record.push_sample(vec![(action, 1.0)], outcome.into(), seats);
            record.push_action(action);
        }
        record.finish(outcome);
        record
    }

    pub(crate) fn push_sample(&mut self, mut policy: Vec<(Action, f32)>, value: Value, seats: usize) {
        policy.retain(|&(_, probability)| probability >= LEAST_PROBABILITY);
        policy.sort_by(|a, b| b.1.total_cmp(&a.1));
        policy.truncate(MOST_POLICY_ENTRIES);
        let total: f32 = policy.iter().map(|&(_, probability)| probability).sum();
        let to_parts = |share: f32| (share * PARTS + 0.5) as u16;
        self.policies
            .extend(policy.iter().map(|&(action, probability)| (action.0, to_parts(probability / total))));
        self.values.extend(value.0[..seats].iter().map(|&chance| to_parts(chance)));
        self.samples.push((self.actions.len() as u16, self.policies.len() as u32));
    }

    pub(crate) fn push_action(&mut self, action: Action) {
        self.actions.push(action.0);
    }

    /// Moves the last search's value by `share` of the way towards a win for `seat`.
    pub(crate) fn favour(&mut self, seat: usize, share: f32, seats: usize) {
        for (own, parts) in self.values.rchunks_mut(seats).next().into_iter().flatten().enumerate() {
            *parts =
                ((1.0 - share) * f32::from(*parts) + if own == seat { share * PARTS } else { 0.0 }) as u16;
        }
    }

    pub(crate) fn finish(&mut self, outcome: Outcome) {
        self.winner = if let Outcome::Win(seat) = outcome { Some(seat) } else { None };
    }

    /// All actions from the empty board. A drawish game may be cut short.
    pub fn actions(&self) -> impl ExactSizeIterator<Item = Action> {
        self.actions.iter().map(|&action| Action(action))
    }

    /// How many actions made the starting position.
    pub fn opening_length(&self) -> usize {
        self.opening_length.into()
    }

    /// The result, or the last search's estimate of it in a game that was cut short.
    pub fn final_value(&self) -> Value {
        let estimate = || self.sample_count().checked_sub(1).map(|last| self.sample(last).value);
        self.outcome().map(Value::from).or_else(estimate).unwrap_or_default()
    }

    /// The value target of a sample: the search's values from there on, fading into the game's result.
    pub fn value_target(&self, index: usize, lambda: f32) -> Value {
        // What follows another player's mistake says nothing of the position before it.
        let lambda = if self.kind == GameKind::Labelled { 0.0 } else { lambda };
        let (mut target, mut weight) = (Value::default(), 1.0);
        for later in index..self.sample_count() {
            target = target.plus(weight * (1.0 - lambda), &self.sample(later).value);
            weight *= lambda;
            if weight < 1e-4 {
                return target.times(1.0 / (1.0 - weight));
            }
        }
        target.plus(weight, &self.final_value())
    }

    /// How the game ended, unless it was cut short or its result is not used.
    pub fn outcome(&self) -> Option<Outcome> {
        (!matches!(self.kind, GameKind::CutShort | GameKind::Labelled))
            .then(|| self.winner.map_or(Outcome::Draw, Outcome::Win))
    }

    /// How it came about.
    pub fn kind(&self) -> GameKind {
        self.kind
    }

    /// Marks a scripted game of version 1, which is known by a side that is sure to lose and yet prefers a move: a
    /// search gives no policy there. The record must have been verified.
    pub(crate) fn mark_if_scripted(&mut self, variant: &Variant) {
        let Some(outcome @ Outcome::Win(winner)) = self.outcome() else { return };
        let (actions, samples) =
            (Vec::from_iter(self.actions()), (0..self.sample_count()).map(|at| self.sample(at)));
        let is_certain = |sample: Sample| sample.value == outcome.into() && sample.policy.len() == 1;
        let is_losers = |sample: Sample| {
            Game::from_actions(variant, &actions[..sample.actions_before])
                .is_ok_and(|game| game.seat() != usize::from(winner))
        };
        if samples.clone().all(is_certain) && samples.clone().any(is_losers) {
            self.kind = GameKind::Scripted;
        }
    }

    /// The number of searched positions.
    pub fn sample_count(&self) -> usize {
        self.samples.len()
    }

    /// The bytes that the record takes in memory.
    pub fn memory(&self) -> usize {
        size_of::<Self>()
            + size_of::<u16>() * (self.actions.capacity() + self.values.capacity())
            + size_of::<(u16, u32)>() * self.samples.capacity()
            + size_of::<(u16, u16)>() * self.policies.capacity()
    }

    /// The searched position with this index, in playing order.
    pub fn sample(&self, index: usize) -> Sample<'_> {
        let (actions_before, end) = self.samples[index];
        let start = index.checked_sub(1).map_or(0, |previous| self.samples[previous].1);
        let seats = self.values.len() / self.samples.len();
        let mut value = Value::default();
        for (chance, &parts) in value.0.iter_mut().zip(&self.values[index * seats..][..seats]) {
            *chance = f32::from(parts) / PARTS;
        }
        Sample {
            actions_before: actions_before.into(),
            value,
            policy: &self.policies[start as usize..end as usize],
        }
    }

    /// Checks everything that reading the record takes for granted.
    pub(crate) fn verify(&self, variant: &Variant) -> Result<()> {
        let game = Game::from_actions(variant, &self.actions().collect::<Vec<_>>())?;
        let is_stated =
            matches!(self.kind, GameKind::Recorded | GameKind::Scripted) && game.outcome().is_none();
        let has_its_result = game.outcome() == self.outcome()
            || self.kind == GameKind::Labelled
            || is_stated && self.winner.is_none_or(|seat| usize::from(seat) < variant.seats());
        ensure!(has_its_result, "a result is not that of its game");
        ensure!(self.opening_length() <= self.actions.len(), "an opening is longer than its game");
        ensure!(self.values.len() == self.samples.len() * variant.seats(), "values are missing");
        let in_range = |&(before, end): &(u16, u32)| {
            usize::from(before) < self.actions.len() && end as usize <= self.policies.len()
        };
        ensure!(
            self.samples.iter().all(in_range) && self.samples.is_sorted_by_key(|sample| sample.1),
            "a sample is out of place"
        );
        ensure!(
            self.policies.iter().all(|&(action, _)| usize::from(action) < variant.policy_size()),
            "a policy has no such action"
        );
        Ok(())
    }
}
