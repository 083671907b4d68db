//! The inputs of the pattern network, kept up to date from one position to the next. Each engine fills them in
//! its own `patterns` module.

mod tables;
mod windows;

use std::sync::Arc;

pub(crate) use tables::{LineEntry, PatternTables};
pub use tables::{PatternLayout, SharedRows};
pub(crate) use windows::LineWindows;
pub use windows::{WINDOW_KINDS, Window};

use crate::grid::{AXES, bits};
use crate::position::Position;
use crate::{Game, parts, stones};

/// Four line patterns, the mover's threat code, the opponent's, and the kind of cell.
pub const FEATURES_PER_CELL: usize = AXES + 3;

/// The table rows that describe one cell.
pub type CellFeatures = [u16; FEATURES_PER_CELL];

/// The features of the cells, as the mover sees them. Where stones are only ever added, only empty cells have any.
///
/// A view remembers the last position that it was shown and recomputes only the cells in line with a stone
/// that differs. The positions need not follow one another, so a search has no moves to take back. Keep one
/// view for each of [`Game::pattern_phase`]: a change of phase recomputes everything.
#[derive(Default)]
pub struct PatternView {
    pub(crate) shown: Shown,
    /// The mover's and the opponent's stones on each line.
    pub(crate) lines: Vec<[u64; 2]>,
    pub(crate) windows: Vec<LineWindows>,
    pub(crate) features: Vec<CellFeatures>,
    /// Sets of cells: those that have features, and those whose features have changed since they were reported.
    pub(crate) featured: Vec<u64>,
    pub(crate) changed: Vec<u64>,
    /// For the bitboard engine, by cell: the mover's four threat classes in the low half, the opponent's in the high.
    pub(crate) classes: Vec<u32>,
    pub(crate) of_parts: parts::PatternMemory,
}

/// The rules and the phase of the last position shown.
#[derive(Default)]
pub(crate) enum Shown {
    #[default]
    Nothing,
    Stones(Arc<stones::Rules>, usize),
    Parts(Arc<parts::PatternLines>, usize),
}

impl PatternView {
    /// Moves the view to `game`, and calls `on_change` with each cell whose features may differ from the
    /// last position's, in increasing order.
    ///
    /// # Panics
    /// If the variant has no [`crate::Variant::pattern_layout`].
    #[inline(always)]
    pub fn update(&mut self, game: &Game, mut on_change: impl FnMut(usize, Option<&CellFeatures>)) {
        self.refresh(game);
        for (word, (changed, featured)) in self.changed.iter_mut().zip(&self.featured).enumerate() {
            for bit in bits(std::mem::take(changed)) {
                let cell = 64 * word + bit as usize;
                on_change(cell, (featured >> bit & 1 == 1).then(|| &self.features[cell]));
            }
        }
    }

    /// Moves the view to `game`, and calls `visit` with every cell that has features, in increasing order.
    pub fn for_each_cell(&mut self, game: &Game, mut visit: impl FnMut(usize, &CellFeatures)) {
        self.refresh(game);
        self.changed.fill(0);
        for (word, &featured) in self.featured.iter().enumerate() {
            bits(featured)
                .map(|bit| 64 * word + bit as usize)
                .for_each(|cell| visit(cell, &self.features[cell]));
        }
    }

    /// Calls `visit` with every window of the last position shown.
    #[inline(always)]
    pub fn for_each_window(&self, mut visit: impl FnMut(Window)) {
        let (lines, length) = match &self.shown {
            Shown::Nothing => return,
            Shown::Stones(rules, _) => (&rules.grid.lines, rules.definition.goals[0].length),
            Shown::Parts(rules, _) => (&rules.lines, rules.goal.length),
        };
        for (windows, line) in self.windows.iter().zip(lines) {
            windows.for_each(line, length, &mut visit);
        }
    }

    #[inline(always)]
    fn refresh(&mut self, game: &Game) {
        let variant = game.variant();
        match game.position() {
            Position::Stones(stones) => self.show_stones(variant.rules(), stones),
            Position::Parts(state) => self.show_parts(
                variant.pattern_lines().expect("the variant has line patterns"),
                parts::Scene::new(variant.parts(), state),
            ),
        }
    }

    /// Forgets the last position, so that every line and every cell will differ.
    pub(crate) fn reset(&mut self, shown: Shown, line_count: usize, cell_count: usize) {
        *self = Self {
            shown,
            lines: vec![[!0; 2]; line_count],
            windows: vec![LineWindows::default(); line_count],
            features: vec![CellFeatures::default(); cell_count],
            featured: vec![0; cell_count.div_ceil(64)],
            changed: vec![0; cell_count.div_ceil(64)],
            ..Self::default()
        };
        (0..cell_count).for_each(|cell| self.changed[cell / 64] |= 1 << (cell % 64));
    }
}

impl Game {
    /// A small number that is equal for positions whose pattern features are comparable: the same colour
    /// is to move, at the same point in its turn.
    #[inline]
    pub fn pattern_phase(&self) -> usize {
        match self.position() {
            Position::Stones(stones) => stones.pattern_phase(),
            Position::Parts(state) => state.mover(),
        }
    }

    /// Writes the [`PatternLayout::state_inputs`]: what is not on the board, such as captures and the step of the turn.
    pub fn write_pattern_state(&self, inputs: &mut [f32]) {
        let state = self.scene().map(parts::Scene::overall).unwrap_or_default();
        inputs.iter_mut().zip(state).for_each(|(input, value)| *input = value.into());
    }
}
