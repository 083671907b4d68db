//! Games in which stones are placed on a rectangular board and never move.
//!
//! The board is a bitboard for each colour and line. Everything here speaks of colours; seats belong to
//! [`crate::Game`].

mod drops;
mod fouls;
mod goal;
mod renju;
mod tactics;
mod threats;
mod vcf;

pub use fouls::{Foul, Fouls, LinesThrough, TrialStones, count_fours, is_foul};
pub use goal::{Goal, LineBits};
use moku_base::hash_key;
pub use tactics::Tactic;
pub(crate) use vcf::MOST_NARROW_NODES;

use crate::grid::{Grid, Slot, bits};
use crate::{Action, Outcome};

pub const MAX_COLOURS: usize = 3;
/// The place of the empty cells among a line's bitboards.
pub const EMPTY: usize = MAX_COLOURS;

/// What limits the choice of an empty cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub enum Restriction {
    None,
    /// A stone rests on row 1 or on another stone.
    Gravity,
    /// The first colour may not make an overline, two fours or two threes.
    Renju,
    /// A player who cannot win at once must take a winning cell of the next player.
    MustBlock,
}

/// The rules as plain data.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Definition {
    pub width: usize,
    pub height: usize,
    pub colours: usize,
    pub goals: [Goal; MAX_COLOURS],
    /// The very first turn is always a single stone.
    pub stones_per_turn: u8,
    pub restriction: Restriction,
}

/// A [`Definition`] with the tables derived from it.
pub struct Rules {
    pub definition: Definition,
    pub grid: Grid,
}

impl Rules {
    pub fn new(definition: Definition) -> Self {
        Self { grid: Grid::new(definition.width, definition.height), definition }
    }

    pub fn pass(&self) -> Action {
        Action::from_index(self.grid.cell_count())
    }
}

/// A set of line numbers. The largest board has 202 lines.
type LineSet = [u64; 4];

/// The part of a position that changes. Methods take the rules, so that copying one touches no shared count.
pub struct Stones {
    pub lines: Vec<[u64; MAX_COLOURS + 1]>,
    turn: Turn,
}

#[derive(Clone, Copy)]
struct Turn {
    /// For each colour, at least the lines on which it has a window that lacks two stones or fewer.
    crowded: [LineSet; MAX_COLOURS],
    stones_hash: u64,
    empty_count: u16,
    mover: u8,
    stones_left: u8,
    /// A win names a colour.
    outcome: Option<Outcome>,
}

impl Clone for Stones {
    fn clone(&self) -> Self {
        Self { lines: self.lines.clone(), turn: self.turn }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.lines.clone_from(&source.lines);
        self.turn = source.turn;
    }
}

impl Stones {
    pub fn new(rules: &Rules) -> Self {
        let mut crowded = [LineSet::default(); MAX_COLOURS];
        for (crowded, goal) in crowded.iter_mut().zip(rules.definition.goals) {
            for line in (0..rules.grid.lines.len()).filter(|_| goal.length <= 2) {
                crowded[line / 64] |= 1 << (line % 64);
            }
        }
        let empty_count = rules.grid.cell_count() as u16;
        Self {
            lines: rules.grid.lines.iter().map(|line| [0, 0, 0, line.cells]).collect(),
            turn: Turn { crowded, stones_hash: 0, empty_count, mover: 0, stones_left: 1, outcome: None },
        }
    }

    /// A position given stone by stone. Runs already on the board win nothing.
    pub fn set_up(rules: &Rules, stones: &[(Action, usize)], mover: usize) -> Self {
        let mut position = Self::new(rules);
        for &(cell, colour) in stones {
            position.put(rules, cell.index(), colour);
        }
        position.turn.empty_count -= stones.len() as u16;
        position.turn.mover = mover as u8;
        position.turn.stones_left = if stones.is_empty() { 1 } else { rules.definition.stones_per_turn };
        position.turn.outcome = (position.turn.empty_count == 0).then_some(Outcome::Draw);
        position
    }

    #[inline]
    pub fn prefetch(&self) {
        moku_base::prefetch(&self.lines);
    }

    #[inline]
    pub fn mover(&self) -> usize {
        usize::from(self.turn.mover)
    }

    /// The stones that the mover may still place in this turn.
    #[inline]
    pub fn stones_left(&self) -> usize {
        self.turn.stones_left.into()
    }

    #[inline]
    pub fn outcome(&self) -> Option<Outcome> {
        self.turn.outcome
    }

    #[inline]
    pub fn hash(&self) -> u64 {
        let phase = u64::from(self.turn.mover) << 8 | u64::from(self.turn.stones_left);
        self.turn.stones_hash ^ hash_key(1 << 32 | phase)
    }

    pub fn is_mid_turn(&self, rules: &Rules) -> bool {
        self.turn.stones_left < rules.definition.stones_per_turn
            && self.empty_count() < rules.grid.cell_count()
    }

    fn empty_count(&self) -> usize {
        usize::from(self.turn.empty_count)
    }

    #[inline]
    pub fn is_empty(&self, rules: &Rules, cell: usize) -> bool {
        let slot = rules.grid.slots[cell][0];
        self.lines[slot.line()][EMPTY] & slot.mask() != 0
    }

    pub fn colour_at(&self, rules: &Rules, cell: usize) -> Option<usize> {
        let slot = rules.grid.slots[cell][0];
        (0..MAX_COLOURS).find(|&colour| self.lines[slot.line()][colour] & slot.mask() != 0)
    }

    #[inline]
    pub fn line_bits(&self, line: usize, colour: usize) -> LineBits {
        let boards = &self.lines[line];
        let own = boards[colour];
        LineBits { own, empty: boards[EMPTY], enemy: (boards[0] | boards[1] | boards[2]) ^ own }
    }

    #[inline]
    fn next_colour(&self, rules: &Rules) -> usize {
        if self.mover() + 1 == rules.definition.colours { 0 } else { self.mover() + 1 }
    }

    /// Adds a stone without any effect on the turn, and says whether it completes its colour's goal.
    #[inline(always)]
    fn put(&mut self, rules: &Rules, cell: usize, colour: usize) -> bool {
        let (goal, mut completed) = (rules.definition.goals[colour], 0);
        for slot in rules.grid.slots[cell] {
            let line = self.set_bit(slot, colour);
            let [complete, lack_one, lack_two] = goal.windows(line);
            let is_crowded = lack_one | lack_two != 0;
            self.turn.crowded[colour][slot.line() / 64] |= u64::from(is_crowded) << (slot.line() % 64);
            if complete != 0 {
                completed |= complete & goal.covering(slot.bit());
            }
        }
        self.turn.stones_hash ^= hash_key((cell * MAX_COLOURS + colour) as u64);
        completed != 0
    }

    /// Returns the line as it then is. Its other words are read before the write, which spares a stall.
    #[inline(always)]
    fn set_bit(&mut self, slot: Slot, colour: usize) -> LineBits {
        let line = self.line_bits(slot.line(), colour).with_own(slot.mask());
        let boards = &mut self.lines[slot.line()];
        (boards[colour], boards[EMPTY]) = (line.own, line.empty);
        line
    }

    /// Unmarks the lines through `cell` on which `colour` has just lost its last threat.
    #[inline]
    fn thin_out(&mut self, rules: &Rules, cell: usize, colour: usize) {
        for line in rules.grid.slots[cell].map(Slot::line) {
            let bit = 1 << (line % 64);
            if self.turn.crowded[colour][line / 64] & bit != 0 {
                let [_, lack_one, lack_two] =
                    rules.definition.goals[colour].windows(self.line_bits(line, colour));
                self.turn.crowded[colour][line / 64] ^= if lack_one | lack_two == 0 { bit } else { 0 };
            }
        }
    }

    /// Adds a stone or takes it away, and leaves the marks of crowded lines as they are.
    #[inline]
    pub(crate) fn toggle(&mut self, rules: &Rules, cell: usize, colour: usize) {
        for slot in rules.grid.slots[cell] {
            let boards = &mut self.lines[slot.line()];
            boards[colour] ^= slot.mask();
            boards[EMPTY] ^= slot.mask();
        }
        self.turn.stones_hash ^= hash_key((cell * MAX_COLOURS + colour) as u64);
    }

    /// Plays a legal action, and says whether the turn is over.
    #[inline]
    pub fn play(&mut self, rules: &Rules, action: Action) -> bool {
        let colour = self.mover();
        if action != rules.pass() {
            let wins = self.put(rules, action.index(), colour);
            self.thin_out(rules, action.index(), self.next_colour(rules));
            self.count_stone(wins);
        }
        self.count_action(rules)
    }

    #[inline]
    fn count_stone(&mut self, wins: bool) {
        self.turn.empty_count -= 1;
        if wins {
            self.turn.outcome = Some(Outcome::Win(self.turn.mover));
        } else if self.turn.empty_count == 0 {
            self.turn.outcome = Some(Outcome::Draw);
        }
    }

    /// Says whether the turn is over.
    #[inline]
    fn count_action(&mut self, rules: &Rules) -> bool {
        self.turn.stones_left -= 1;
        let turn_is_over = self.turn.stones_left == 0 || self.turn.outcome.is_some();
        if turn_is_over {
            self.turn.mover = self.next_colour(rules) as u8;
            self.turn.stones_left = rules.definition.stones_per_turn;
        }
        turn_is_over
    }

    /// A quick test that most legal actions pass, and no illegal one.
    #[inline]
    pub fn is_plainly_legal(&self, rules: &Rules, action: Action) -> bool {
        let cell = action.index();
        let is_allowed = || match rules.definition.restriction {
            Restriction::None => true,
            Restriction::Renju => !self.is_forbidden(rules, cell, self.mover()),
            Restriction::Gravity => {
                cell.checked_sub(rules.grid.width).is_none_or(|below| !self.is_empty(rules, below))
            }
            Restriction::MustBlock => false,
        };
        self.turn.outcome.is_none()
            && cell < rules.grid.cell_count()
            && self.is_empty(rules, cell)
            && is_allowed()
    }

    /// A uniformly random legal action, if one of a few guesses is one.
    #[inline]
    pub fn guess_legal(&self, rules: &Rules, rng: &mut fastrand::Rng) -> Option<Action> {
        const GUESSES: usize = 8;
        let (width, height) = (rules.grid.width, rules.grid.height);
        let guess = || match rules.definition.restriction {
            Restriction::Gravity => {
                let column = rng.usize(..width);
                column + width * (0..height).filter(|row| !self.is_empty(rules, column + width * row)).count()
            }
            _ => rng.usize(..width * height),
        };
        let mut guesses = std::iter::repeat_with(guess).take(GUESSES).map(Action::from_index);
        guesses.find(|&action| self.is_plainly_legal(rules, action))
    }

    /// Appends the legal actions of an unfinished game, in increasing order.
    pub fn push_legal(&self, rules: &Rules, actions: &mut Vec<Action>) {
        match rules.definition.restriction {
            Restriction::Gravity => actions.extend(self.drops(rules).map(Action)),
            Restriction::Renju if self.mover() == 0 => {
                let (before, forbidden) = (actions.len(), self.forbidden_by_row(rules));
                self.push_empty(rules, actions, |row| !forbidden[row]);
                if actions.len() == before {
                    actions.push(rules.pass());
                }
            }
            Restriction::MustBlock => {
                let mut blocks = self.winning_cells(rules, self.next_colour(rules));
                if blocks.is_empty() || !self.winning_cells(rules, self.mover()).is_empty() {
                    return self.push_empty(rules, actions, |_| !0);
                }
                blocks.sort_unstable();
                actions.extend(blocks.into_iter().map(Action));
            }
            Restriction::None | Restriction::Renju => self.push_empty(rules, actions, |_| !0),
        }
    }

    #[inline]
    fn push_empty(&self, rules: &Rules, actions: &mut Vec<Action>, mut allowed: impl FnMut(usize) -> u64) {
        actions.reserve(self.empty_count());
        for (row, line) in rules.grid.lines[..rules.grid.height].iter().enumerate() {
            for bit in bits(self.lines[row][EMPTY] & allowed(row)) {
                actions.push(Action::from_index(line.cell(bit)));
            }
        }
    }

    /// Finishes the game with uniformly random actions. Only the stones and the outcome mean anything afterwards.
    pub fn play_out(&mut self, rules: &Rules, rng: &mut fastrand::Rng, actions: &mut Vec<Action>) {
        let definition = &rules.definition;
        let mut draw =
            |actions: &mut Vec<Action>| actions.swap_remove(rng.u32(..actions.len() as u32) as usize);
        while self.turn.outcome.is_none() {
            actions.clear();
            self.push_legal(rules, actions);
            if definition.restriction != Restriction::None {
                self.play(rules, draw(actions));
                continue;
            }
            // Without a restriction the legal cells are the same ones, less those played, and no threat matters.
            while self.turn.outcome.is_none() {
                let (colour, mut completed) = (self.mover(), 0);
                for slot in rules.grid.slots[draw(actions).index()] {
                    let [complete] = definition.goals[colour].windows(self.set_bit(slot, colour));
                    if complete != 0 {
                        completed |= complete & definition.goals[colour].covering(slot.bit());
                    }
                }
                self.count_stone(completed != 0);
                self.count_action(rules);
            }
        }
    }
}
