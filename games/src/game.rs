use std::sync::Arc;

use anyhow::Result;
use moku_base::{input_error, require};

use crate::opening::{Opening, Step, UpcomingChoice, Who};
use crate::stones::{Rules, Stones, Tactic};
use crate::{Action, Variant};

/// The most seats that a game may have.
pub const MAX_SEATS: usize = 6;

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// This seat won.
    Win(u8),
    /// Nobody won.
    Draw,
}

/// A position, with everything that decides how play can go on.
///
/// Seats and colours are both numbered from 0 in playing order. They differ only after a swap.
/// `clone_from` allocates nothing, so a search copies a position instead of taking moves back.
pub struct Game {
    variant: Variant,
    stones: Stones,
    opening: Opening,
    plies: u32,
}

impl Clone for Game {
    fn clone(&self) -> Self {
        Self {
            variant: self.variant.clone(),
            stones: self.stones.clone(),
            opening: self.opening,
            plies: self.plies,
        }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        if !self.variant.is_same_instance(&source.variant) {
            self.variant = source.variant.clone();
        }
        self.stones.clone_from(&source.stones);
        self.opening = source.opening;
        self.plies = source.plies;
    }
}

impl Game {
    /// The start of a game.
    pub fn new(variant: &Variant) -> Self {
        let (stones, opening) = (Stones::new(variant.rules()), Opening::start(variant.opening()));
        Self { variant: variant.clone(), stones, opening, plies: 0 }
    }

    /// The position after `actions`, each of which is checked.
    pub fn from_actions(variant: &Variant, actions: &[Action]) -> Result<Self> {
        let mut game = Self::new(variant);
        for (index, &action) in actions.iter().enumerate() {
            game.try_play(action).map_err(|error| input_error!("move {}: {error}", index + 1))?;
        }
        Ok(game)
    }

    /// The position after moves in the notation of [`Variant::parse_moves`].
    pub fn from_moves(variant: &Variant, moves: &str) -> Result<Self> {
        Self::from_actions(variant, &variant.parse_moves(moves)?)
    }

    /// A position given as cells and colours in any order, past any opening, with `mover` to play.
    /// It need not be reachable, and a run already on the board wins nothing.
    pub fn set_up(variant: &Variant, stones: &[(Action, usize)], mover: usize) -> Result<Self> {
        let mut taken = vec![false; variant.cell_count()];
        require!(mover < variant.seats(), "there is no colour {mover}");
        for &(cell, colour) in stones {
            require!(cell.index() < taken.len() && colour < variant.seats(), "a stone is not of this game");
            require!(
                !std::mem::replace(&mut taken[cell.index()], true),
                "two stones on {}",
                variant.name(cell)
            );
        }
        let plies = stones.len() as u32;
        let stones = Stones::set_up(variant.rules(), stones, mover);
        Ok(Self { variant: variant.clone(), stones, opening: Opening::finished(), plies })
    }

    /// The rules.
    #[inline]
    pub fn variant(&self) -> &Variant {
        &self.variant
    }

    /// The seat that acts next.
    #[inline]
    pub fn seat(&self) -> usize {
        let who = self.opening_step().map_or(Who::Next, Step::who);
        self.opening.seat_of(who, self.stones.mover())
    }

    /// The colour of the next stone. In an opening, the seat that places it may hold the other.
    #[inline]
    pub fn colour(&self) -> usize {
        self.stones.mover()
    }

    /// The seat that holds `colour` now.
    #[inline]
    pub fn seat_of(&self, colour: usize) -> usize {
        self.opening.exchange(colour)
    }

    /// The colour that `seat` holds now.
    #[inline]
    pub fn colour_of(&self, seat: usize) -> usize {
        self.opening.exchange(seat)
    }

    /// The colour of the stone on `cell`.
    pub fn colour_at(&self, cell: Action) -> Option<usize> {
        let is_cell = cell.index() < self.variant.cell_count();
        is_cell.then(|| self.stones.colour_at(self.variant.rules(), cell.index()))?
    }

    /// The number of stones on the board.
    pub fn stone_count(&self) -> usize {
        self.variant.cell_count() - self.stones.empty_count()
    }

    /// Whole turns played. In an opening, a turn lasts until another seat acts.
    #[inline]
    pub fn plies(&self) -> u32 {
        self.plies
    }

    /// `None` while the game goes on.
    #[inline]
    pub fn outcome(&self) -> Option<Outcome> {
        self.stones.outcome().map(|outcome| match outcome {
            Outcome::Win(colour) => Outcome::Win(self.seat_of(colour.into()) as u8),
            Outcome::Draw => Outcome::Draw,
        })
    }

    /// A hash of all that affects play from here on. It is the same in every run of the program.
    #[inline]
    pub fn hash(&self) -> u64 {
        self.stones.hash() ^ self.opening.hash()
    }

    /// A hash of the stones that is the same for all rotations and reflections of the position.
    pub fn symmetric_hash(&self) -> u64 {
        let cells = (0..self.variant.cell_count()).map(Action::from_index);
        let stones: Vec<_> = cells.filter_map(|cell| Some((cell, self.colour_at(cell)?))).collect();
        let hash_under = |symmetry| {
            let images: Vec<_> =
                stones.iter().map(|&(c, colour)| (self.variant.transform(c, symmetry), colour)).collect();
            Stones::set_up(self.variant.rules(), &images, self.colour()).hash()
        };
        (0..self.variant.symmetry_count()).map(hash_under).min().unwrap_or_default()
    }

    /// Replaces the contents of `actions` with the legal actions. Only a finished game has none.
    #[inline]
    pub fn fill_legal(&self, actions: &mut Vec<Action>) {
        actions.clear();
        match self.opening_step() {
            _ if self.stones.outcome().is_some() => {}
            Some(step) => self.opening.push_legal(step, &self.variant, &self.stones, actions),
            None => self.stones.push_legal(self.variant.rules(), actions),
        }
    }

    /// The legal actions, in a new list.
    pub fn legal(&self) -> Vec<Action> {
        let mut actions = Vec::new();
        self.fill_legal(&mut actions);
        actions
    }

    /// The empty cells that Renju's rules forbid the colour to move.
    pub fn forbidden(&self) -> Vec<Action> {
        let is_forbidden = |&cell: &Action| {
            self.colour_at(cell).is_none()
                && self.stones.is_forbidden(self.variant.rules(), cell.index(), self.colour())
        };
        let cells = (0..self.variant.cell_count()).map(Action::from_index);
        cells.filter(|_| self.outcome().is_none()).filter(is_forbidden).collect()
    }

    /// Plays `action`, or says why it is illegal and changes nothing.
    pub fn try_play(&mut self, action: Action) -> Result<()> {
        let is_plain = !self.in_opening() && self.stones.is_plainly_legal(self.variant.rules(), action);
        if is_plain || self.legal().contains(&action) {
            self.play_unchecked(action);
            return Ok(());
        }
        let legal = self.legal();
        let reason = if legal.is_empty() {
            "the game is over".to_string()
        } else if self.colour_at(action).is_some() {
            "the cell is occupied".to_string()
        } else if self.forbidden().contains(&action) {
            "the point is forbidden to Black".to_string()
        } else {
            let shown = &legal[..legal.len().min(12)];
            let more = if shown.len() < legal.len() { " ..." } else { "" };
            format!("the legal moves are {}{more}", self.variant.format_moves(shown))
        };
        Err(input_error!("{} is illegal: {reason}", self.variant.name(action)))
    }

    /// Plays an action known to be legal. Any other may panic or leave a meaningless position.
    #[inline]
    pub fn play_unchecked(&mut self, action: Action) {
        let turn_is_over = match self.opening_step() {
            None => self.stones.play(self.variant.rules(), action),
            Some(step) => {
                let seat = self.seat();
                self.opening.play(step, &self.variant, &mut self.stones, action);
                self.seat() != seat || self.stones.outcome().is_some()
            }
        };
        self.plies += u32::from(turn_is_over);
    }

    /// Finishes the game with uniformly random actions, using `scratch` to avoid allocation.
    /// [`Self::plies`] does not count them all.
    pub fn play_out(&mut self, rng: &mut fastrand::Rng, scratch: &mut Vec<Action>) -> Outcome {
        loop {
            match self.outcome() {
                Some(outcome) => return outcome,
                None if self.in_opening() => {
                    self.fill_legal(scratch);
                    self.play_unchecked(scratch[rng.usize(..scratch.len())]);
                }
                None => self.stones.play_out(self.variant.rules(), rng, scratch),
            }
        }
    }

    /// Looks for what the rules alone decide in an unfinished game, spending at most about `vcf_nodes`
    /// on wins by continuous fours. The position is as before when it returns.
    ///
    /// For [`Tactic::Open`], `actions` becomes the actions worth searching. Each one left out is no better
    /// than one kept or loses by force, so a loss over those kept is a loss.
    #[inline]
    pub fn tactics(&mut self, vcf_nodes: u32, actions: &mut Vec<Action>) -> Tactic {
        if self.in_opening() {
            self.fill_legal(actions);
            return Tactic::Open;
        }
        actions.clear();
        self.stones.tactics(self.variant.rules(), vcf_nodes, actions)
    }

    /// Whether the opening protocol is still running.
    #[inline]
    pub fn in_opening(&self) -> bool {
        self.opening.is_running()
    }

    /// Whether the next stone should come from a book of openings, not from a player.
    pub fn awaits_book(&self) -> bool {
        self.opening_step().is_some_and(|step| step.who() == Who::Organiser)
    }

    /// Whether the next action marks a cell as an offer, instead of placing a stone.
    pub fn is_offering(&self) -> bool {
        self.opening_step() == Some(&Step::Offer)
    }

    /// The cells offered and not yet picked from.
    pub fn offers(&self) -> &[Action] {
        self.opening.offers()
    }

    /// The next choice of colour that the opening is sure to reach.
    pub fn upcoming_choice(&self) -> Option<UpcomingChoice> {
        self.opening.upcoming_choice(&self.variant, self.colour())
    }

    /// Writes the residual network's input as zeros and ones, by cell and then by plane, for the colour to move.
    pub fn write_planes(&self, planes: &mut [u8]) {
        self.stones.write_planes(self.variant.rules(), planes);
    }

    /// A small number that is equal for positions whose pattern features are comparable: the same colour
    /// is to move, at the same point in its turn.
    #[inline]
    pub fn pattern_phase(&self) -> usize {
        self.stones.pattern_phase()
    }

    #[inline]
    fn opening_step(&self) -> Option<&'static Step> {
        if self.in_opening() { self.opening.step(&self.variant) } else { None }
    }

    #[inline]
    pub(crate) fn parts(&self) -> (&Arc<Rules>, &Stones) {
        (self.variant.rules(), &self.stones)
    }
}
