//! The inputs of the pattern network, kept up to date from one position to the next.

use std::sync::Arc;

use super::pattern_tables::PatternLayout;
use super::{EMPTY, Restriction, Rules, Stones};
use crate::Game;
use crate::grid::{AXES, bits};

/// Four line patterns, the mover's threat code, the opponent's, and the kind of cell.
pub const FEATURES_PER_CELL: usize = AXES + 3;

/// The table rows that describe one empty cell.
pub type CellFeatures = [u16; FEATURES_PER_CELL];

/// The features of every empty cell, as the mover sees them.
///
/// A view remembers the last position that it was shown and recomputes only the cells in line with a stone
/// that differs. The positions need not follow one another, so a search has no moves to take back. Keep one
/// view for each of [`Game::pattern_phase`]: a change of phase recomputes everything.
#[derive(Default)]
pub struct PatternView {
    shown: Option<(Arc<Rules>, usize)>,
    /// The mover's and the opponent's stones on each line.
    lines: Vec<[u64; 2]>,
    features: Vec<CellFeatures>,
    /// The mover's four threat classes in the low half, the opponent's in the high half.
    classes: Vec<u32>,
    changed: Vec<u64>,
}

impl PatternView {
    /// Moves the view to `game`, and calls `on_change` with each cell whose features may differ from the
    /// last position's, in increasing order. Occupied cells have no features.
    ///
    /// # Panics
    /// If the variant has no [`crate::Variant::pattern_layout`].
    #[inline(always)]
    pub fn update(&mut self, game: &Game, mut on_change: impl FnMut(usize, Option<&CellFeatures>)) {
        let (rules, stones) = game.bitboards();
        self.refresh(rules, stones);
        for (word, changed) in self.changed.iter_mut().enumerate() {
            for bit in bits(std::mem::take(changed)) {
                let cell = 64 * word + bit as usize;
                on_change(cell, stones.is_empty(rules, cell).then(|| &self.features[cell]));
            }
        }
    }

    /// Moves the view to `game`, and calls `visit` with every empty cell in increasing order.
    pub fn for_each_empty(&mut self, game: &Game, mut visit: impl FnMut(usize, &CellFeatures)) {
        self.update(game, |_, _| {});
        let (rules, stones) = game.bitboards();
        for (cell, features) in
            self.features.iter().enumerate().filter(|&(cell, _)| stones.is_empty(rules, cell))
        {
            visit(cell, features);
        }
    }

    #[inline(always)]
    fn refresh(&mut self, rules: &Arc<Rules>, stones: &Stones) {
        let layout = rules.pattern_layout().expect("the variant has line patterns");
        let (mover, phase) = (stones.mover(), stones.pattern_phase());
        if !self
            .shown
            .as_ref()
            .is_some_and(|(shown, shown_phase)| Arc::ptr_eq(shown, rules) && *shown_phase == phase)
        {
            self.reset(rules, layout, phase);
        }
        let tables = &**rules.pattern_tables(layout, mover);
        let gravity = rules.definition.restriction == Restriction::Gravity;
        let sight = tables.sight;
        let first_pattern =
            [0, if gravity { 2 } else { 0 }, 1, 1].map(|table| layout.first_pattern(table) as u16);

        for ((line, shown), boards) in rules.grid.lines.iter().zip(&mut self.lines).zip(&stones.lines) {
            let current = [boards[mover], boards[1 - mover]];
            let different = (shown[0] ^ current[0]) | (shown[1] ^ current[1]);
            if different == 0 {
                continue;
            }
            *shown = current;
            let in_sight =
                (1..=sight).fold(different, |cells, step| cells | different << step | different >> step);
            let [own, enemy] = current.map(|stones| stones | !line.cells);
            let (axis, shift) = (line.axis % AXES, 4 * line.axis);
            for bit in bits((in_sight & boards[EMPTY] | different) & line.cells) {
                let (cell, entry) = (line.cell(bit), tables.look_up(own, enemy, bit));
                self.features[cell][axis] = first_pattern[axis] + entry.pattern;
                let classes = u32::from(entry.own_class) | u32::from(entry.enemy_class) << 16;
                self.classes[cell] = self.classes[cell] & !(0x000f_000f << shift) | classes << shift;
                self.changed[cell / 64] |= 1 << (cell % 64);
            }
        }

        let context = if rules.definition.restriction == Restriction::Renju { mover } else { phase / 2 };
        let [first_own, first_enemy] = [layout.first_code(context), layout.first_enemy_code(context)];
        for (word, &changed) in self.changed.iter().enumerate() {
            for cell in bits(changed).map(|bit| 64 * word + bit as usize) {
                let (features, classes) = (&mut self.features[cell], self.classes[cell] as usize);
                features[AXES] = first_own as u16 + tables.code_of[classes & 0xffff];
                features[AXES + 1] = first_enemy as u16 + tables.code_of[classes >> 16];
                if gravity {
                    features[AXES + 2] = (layout.first_cell_kind() + stones.gravity_kind(rules, cell)) as u16;
                }
            }
        }
    }

    #[cold]
    fn reset(&mut self, rules: &Arc<Rules>, layout: PatternLayout, phase: usize) {
        let grid = &rules.grid;
        self.shown = Some((rules.clone(), phase));
        // No position has both colours on a cell, so every cell will differ.
        self.lines.clear();
        self.lines.resize(grid.lines.len(), [!0; 2]);
        self.classes.resize(grid.cell_count(), 0);
        self.changed.resize(grid.cell_count().div_ceil(64), 0);
        self.features.clear();
        self.features.extend((0..grid.cell_count()).map(|cell| {
            let (x, y) = (cell % grid.width, cell / grid.width);
            let from_edge = x.min(y).min(grid.width - 1 - x).min(grid.height - 1 - y);
            [(layout.first_cell_kind() + from_edge.min(7)) as u16; FEATURES_PER_CELL]
        }));
    }
}

impl Stones {
    #[inline]
    pub(crate) fn pattern_phase(&self) -> usize {
        self.mover() + 2 * usize::from(self.turn.stones_left - 1)
    }

    /// Who gets a cell under gravity turns on the gap below it, the parity of its row, and who moves.
    fn gravity_kind(&self, rules: &Rules, cell: usize) -> usize {
        let width = rules.grid.width;
        let gap =
            (1..=2).filter(|rows| cell >= rows * width && self.is_empty(rules, cell - rows * width)).count();
        4 * gap + 2 * (cell / width % 2) + self.mover()
    }
}
