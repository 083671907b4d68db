use moku_games::{Action, Game};

use crate::Value;

/// Gives positions a value and their actions a prior.
pub trait Evaluator: Send {
    /// How many leaves it likes at once. It must accept any number.
    fn batch_size(&self) -> usize {
        1
    }

    /// Answers every leaf.
    fn evaluate(&mut self, leaves: &mut [&mut Leaf]);

    /// The same, but an evaluator that can take long answers with a guess once `should_stop`.
    fn evaluate_until(&mut self, leaves: &mut [&mut Leaf], _should_stop: &dyn Fn() -> bool) {
        self.evaluate(leaves);
    }

    /// Another of its kind, if it is quick enough for alpha-beta and to order the moves of a [`crate::ThreatSearch`].
    fn guide(&self) -> Option<Box<dyn Evaluator>> {
        None
    }

    /// Fails if a device has, since when its answers have meant nothing.
    fn check(&self) -> anyhow::Result<()> {
        Ok(())
    }
}

/// An unfinished position that waits for an [`Evaluator`], and then holds its answer.
pub struct Leaf {
    pub(crate) game: Game,
    pub(crate) actions: Vec<Action>,
    pub(crate) logits: Vec<f32>,
    pub(crate) value: Value,
}

/// The share of a colour's lead that is assumed to survive further opening stones before a choice.
const LEAD_KEPT_UNTIL_CHOICE: f32 = 0.3;
/// Up to this many stones, on a board of at least this many cells, a network's policy is not trusted alone.
const SPARSE_STONES: u32 = 2;
const LEAST_SPARSE_CELLS: usize = 81;

impl Leaf {
    /// Asks about all legal actions of `game`.
    pub fn new(game: Game) -> Self {
        Self { actions: game.legal(), game, logits: Vec::new(), value: Value::default() }
    }

    /// The position.
    #[inline]
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The actions that need a logit.
    #[inline]
    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    /// The answer's logits, in the order of [`Self::actions`].
    pub fn logits(&self) -> &[f32] {
        &self.logits
    }

    /// The answer's value.
    pub fn value(&self) -> Value {
        self.value
    }

    /// Answers for a network, which knows colours but not seats or openings. `chances` are those of
    /// each colour to win, from the colour to move onward; any further entry is ignored. `logit` is
    /// asked only about actions of the rules.
    #[inline(always)]
    pub fn answer(&mut self, chances: &[f32], logit: impl Fn(Action) -> f32) {
        let seats = self.game.variant().seats();
        self.value = Value::default();
        for (colour, &chance) in (self.game.colour()..seats).chain(0..self.game.colour()).zip(chances) {
            self.value.0[self.game.seat_of(colour)] = chance;
        }
        self.logits.resize(self.actions.len(), 0.0);
        if self.actions[0].button().is_some() {
            self.logits.fill(0.0);
        } else {
            // A plain loop, so that `logit` is inlined into the caller and compiled for its instruction set.
            for (slot, &action) in self.logits.iter_mut().zip(&self.actions) {
                *slot = logit(action);
            }
        }
        if self.game.plies() <= SPARSE_STONES {
            self.allow_for_empty_board();
        }
        if self.game.in_opening() {
            self.allow_for_opening();
        }
    }

    /// A network learns that cells far from any line are worthless, and on a nearly empty board all look so. A
    /// search would never try the good ones, so half of the prior goes to cells near the stones, or the centre.
    #[cold]
    fn allow_for_empty_board(&mut self) {
        let variant = self.game.variant();
        if variant.cells().len() < LEAST_SPARSE_CELLS || self.game.stone_count() > SPARSE_STONES as usize {
            return;
        }
        let taken = variant.cells().filter(|&cell| self.game.colour_at(cell).is_some());
        let nearness = variant.nearness(taken, |square| 1.0 / (2.0 + square) / (2.0 + square));
        let top = self.logits.iter().copied().fold(f32::MIN, f32::max);
        let all_weights: f32 = self.logits.iter().map(|logit| (logit - top).exp()).sum();
        let all_nearness: f32 = self.actions.iter().copied().map(&nearness).sum();
        for (logit, &action) in self.logits.iter_mut().zip(&self.actions) {
            *logit = ((*logit - top).exp() / all_weights + nearness(action) / all_nearness).ln();
        }
    }

    /// Whoever chooses a colour takes the better one, so stones placed before a choice aim at balance
    /// and the network's favourite moves are no guide to them.
    #[cold]
    fn allow_for_opening(&mut self) {
        let choice = self.game.upcoming_choice();
        if let Some(choice) = choice {
            let [first, second, ..] = self.value.0;
            let kept = if choice.stones_before == 0 { 1.0 } else { LEAD_KEPT_UNTIL_CHOICE };
            let (mean, lead) = ((first + second) / 2.0, kept * (first - second).abs() / 2.0);
            self.value.0[choice.seat] = mean + lead;
            self.value.0[1 - choice.seat] = mean - lead;
        }
        let is_picking = !self.game.offers().is_empty() && !self.game.is_offering();
        if is_picking || choice.is_some_and(|choice| choice.seat != self.game.seat()) {
            self.logits.fill(0.0);
        }
    }
}
