//! The pattern network's inputs for the bitboard engine.

use std::sync::{Arc, OnceLock};

use moku_games::Variant;
use moku_games::grid::{AXES, bits};
use moku_games::stones::{EMPTY, LineBits, Restriction, Rules, Stones};

use super::tables::{PatternLayout, PatternTables};
use super::{LineWindows, PatternView, Shown};

pub(super) struct Patterns {
    pub rules: Arc<Rules>,
    pub layout: PatternLayout,
    /// By mover.
    tables: OnceLock<[Arc<PatternTables>; 2]>,
}

impl Patterns {
    /// `None` for games that the pattern network cannot see whole.
    #[inline]
    pub fn of(variant: &Variant) -> Option<&Arc<Self>> {
        variant.derived(|| Self::new(variant.rules()).map(Arc::new)).as_ref()
    }

    fn new(rules: &Arc<Rules>) -> Option<Self> {
        let definition = &rules.definition;
        let plain =
            PatternLayout::for_lines_of(definition.goals[0].length).filter(|_| definition.colours == 2)?;
        let layout = match definition.restriction {
            Restriction::Gravity => PatternLayout { line_tables: 3, ..plain },
            Restriction::Renju => PatternLayout { contexts: 2, ..plain },
            _ => PatternLayout { contexts: definition.stones_per_turn.into(), ..plain },
        };
        Some(Self { rules: rules.clone(), layout, tables: OnceLock::new() })
    }

    #[inline]
    fn tables(&self, mover: usize) -> &PatternTables {
        &self.tables.get_or_init(|| {
            let [first, second, _] = self.rules.definition.goals;
            let build = |goals| Arc::new(PatternTables::new(self.layout.reach, goals));
            let for_first = build([first, second]);
            [for_first.clone(), if first == second { for_first } else { build([second, first]) }]
        })[mover]
    }
}

impl PatternView {
    #[inline(always)]
    pub(super) fn show_bitboard(&mut self, patterns: &Arc<Patterns>, stones: &Stones) {
        let (rules, layout) = (&*patterns.rules, patterns.layout);
        let (mover, phase) = (stones.mover(), phase(stones));
        if !matches!(&self.shown, Shown::Bitboard(shown, was) if Arc::ptr_eq(shown, patterns) && *was == phase)
        {
            self.start_on(patterns, phase);
        }
        let tables = patterns.tables(mover);
        let gravity = rules.definition.restriction == Restriction::Gravity;
        let first_pattern =
            [0, if gravity { 2 } else { 0 }, 1, 1].map(|table| layout.first_pattern(table) as u16);

        let goals = [mover, 1 - mover].map(|colour| rules.definition.goals[colour]);
        let lines = rules.grid.lines.iter().zip(&mut self.lines).zip(&stones.lines);
        for (index, ((line, shown), boards)) in lines.enumerate() {
            let current = [boards[mover], boards[1 - mover]];
            let different = (shown[0] ^ current[0]) | (shown[1] ^ current[1]);
            if different == 0 {
                continue;
            }
            *shown = current;
            self.windows[index] = LineWindows::new(
                goals,
                LineBits { own: current[0], enemy: current[1], empty: boards[EMPTY] },
            );
            // The rows come first, and hold each cell once.
            for bit in bits(if index < rules.grid.height { different & line.cells } else { 0 }) {
                let (word, place) = (&mut self.featured[line.cell(bit) / 64], line.cell(bit) % 64);
                *word = *word & !(1 << place) | (boards[EMPTY] >> bit & 1) << place;
            }
            let [own, enemy] = current.map(|stones| stones | !line.cells);
            let (axis, shift) = (line.axis % AXES, 4 * line.axis);
            for bit in bits((tables.in_sight_of(different) & boards[EMPTY] | different) & line.cells) {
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
                    features[AXES + 2] =
                        (layout.first_cell_kind() + gravity_kind(stones, rules, cell)) as u16;
                }
            }
        }
    }

    #[cold]
    fn start_on(&mut self, patterns: &Arc<Patterns>, phase: usize) {
        let (grid, layout) = (&patterns.rules.grid, patterns.layout);
        self.reset(Shown::Bitboard(patterns.clone(), phase), grid.lines.len(), grid.cell_count());
        self.classes.resize(grid.cell_count(), 0);
        for (cell, features) in self.features.iter_mut().enumerate() {
            let (x, y) = (cell % grid.width, cell / grid.width);
            let from_edge = x.min(y).min(grid.width - 1 - x).min(grid.height - 1 - y);
            features.fill((layout.first_cell_kind() + from_edge.min(7)) as u16);
        }
    }
}

#[inline]
pub(super) fn phase(stones: &Stones) -> usize {
    stones.mover() + 2 * (stones.stones_left() - 1)
}

/// Who gets a cell under gravity turns on the gap below it, the parity of its row, and who moves.
fn gravity_kind(stones: &Stones, rules: &Rules, cell: usize) -> usize {
    let width = rules.grid.width;
    let gap =
        (1..=2).filter(|rows| cell >= rows * width && stones.is_empty(rules, cell - rows * width)).count();
    4 * gap + 2 * (cell / width % 2) + stones.mover()
}
