//! The pattern network's inputs for the general engine: any board of straight lines, and pieces that may move.
//!
//! Every cell has features, from the four most threatening lines through it. They only describe the position, and
//! need not be exact: a piece of nobody's ends a line, a wild one looks empty, and a colour's kinds look alike.

use std::sync::{Arc, OnceLock};

use moku_games::Variant;
use moku_games::grid::{AXES, BitLine, bits};
use moku_games::parts::{Marks, Piece, Rules, StateView};
use moku_games::stones::{Goal, LineBits};

use super::tables::{LineEntry, PatternLayout, PatternTables};
use super::{LineWindows, PatternView, Shown};
use crate::globals::global_inputs;

/// Kinds of cell: what stands there, nothing included, and what has been noted about it.
const MOST_CONTENTS: usize = 8;
const STATUSES: usize = 7;

/// The lines on which a variant's goal can be reached, or else its mills be made.
pub(super) struct Patterns {
    pub layout: PatternLayout,
    pub goal: Goal,
    pub lines: Vec<BitLine>,
    /// By place: each line through it, and its bit there.
    through: Vec<Vec<(u16, u8)>>,
    /// For each mover, the content number of each piece.
    contents: [[u8; 256]; 2],
    tables: OnceLock<PatternTables>,
}

/// What a [`PatternView`] keeps for this engine alone.
#[derive(Default)]
pub(super) struct Memory {
    kinds: Vec<u8>,
    /// By line: the cells of the mover, of the opponent, of nobody, and of both.
    holders: Vec<[u64; 4]>,
    /// By line and bit.
    entries: Vec<[LineEntry; 64]>,
}

impl Patterns {
    /// `None` unless two colours play for a line of up to six, with few kinds of piece, none of them stacked.
    pub fn of(variant: &Variant) -> Option<&Arc<Self>> {
        variant.derived(|| Self::new(variant.parts()).map(Arc::new)).as_ref()
    }

    fn new(rules: &Rules) -> Option<Self> {
        let (board, mut state) = (rules.board(), rules.start(0));
        let (goal, directions) = rules.run()?;
        let globals = global_inputs(StateView::new(rules, &state)).len();
        let (mut lines, mut through) = (Vec::new(), vec![Vec::new(); board.places()]);
        for line in &board.lines {
            if line.cells.len() >= goal.length as usize && directions.include(board, line) {
                let straight = BitLine::through(&line.cells, line.is_orthogonal)?;
                let number = u16::try_from(lines.len()).ok()?;
                bits(straight.cells).for_each(|bit| through[straight.cell(bit)].push((number, bit as u8)));
                lines.push(straight);
            }
        }
        let mut contents = [[0; 256]; 2];
        for (contents, mover) in contents.iter_mut().zip(0..) {
            state.core.mover = mover;
            let pieces = StateView::new(rules, &state).pieces();
            if pieces.len() >= MOST_CONTENTS {
                return None;
            }
            pieces.iter().zip(1..).for_each(|(piece, number)| contents[usize::from(piece.0)] = number);
        }
        let layout = PatternLayout {
            contexts: 3,
            cell_kinds: MOST_CONTENTS * STATUSES,
            action_planes: rules.shared.planes.len(),
            buttons: rules.shared.buttons.len(),
            state_inputs: globals.next_multiple_of(2),
            ..PatternLayout::for_lines_of(goal.length)?
        };
        let fits = rules.colours() == 2
            && rules.shared.extra.is_none()
            && layout.buttons <= PatternLayout::MOST_BUTTONS
            && layout.state_inputs <= PatternLayout::MOST_STATE_INPUTS;
        fits.then(|| Self { layout, goal, lines, through, contents, tables: OnceLock::new() })
    }
}

fn status(view: StateView, cell: u16) -> usize {
    const MARKED: [u8; 4] =
        [Marks::TARGET, Marks::DUTY, Marks::NOTED | Marks::RECALLED, Marks::THIS_TURN | Marks::DISPLACED];
    let (core, marks) = (&view.state.core, view.state.square(cell).marks);
    match marks {
        _ if core.lifted.is_some_and(|lifted| lifted.cell == cell) => 1,
        _ if core.last.to == cell => 2,
        0 => 0,
        _ => MARKED.iter().position(|&some| marks & some != 0).map_or(0, |place| 3 + place),
    }
}

/// The index of a piece in [`Memory::holders`].
fn holder_of(view: StateView, piece: Piece) -> Option<usize> {
    match piece.owner() {
        Some(colour) => Some(usize::from(colour != view.mover())),
        None => (!piece.is_empty()).then_some(2 + usize::from(piece == Piece::WILD)),
    }
}

impl PatternView {
    pub(super) fn show_general(&mut self, rules: &Arc<Patterns>, view: StateView) {
        let mover = view.mover();
        if !matches!(&self.shown, Shown::General(shown, phase) if Arc::ptr_eq(shown, rules) && *phase == mover)
        {
            let (line_count, places) = (rules.lines.len(), view.board().places());
            self.reset(Shown::General(rules.clone(), mover), line_count, places);
            view.board()
                .cells
                .iter()
                .for_each(|&cell| self.featured[usize::from(cell) / 64] |= 1 << (cell % 64));
            self.general = Memory {
                kinds: vec![0; places],
                holders: vec![[0; 4]; line_count],
                entries: vec![[LineEntry::default(); 64]; line_count],
            };
        }
        let tables = rules.tables.get_or_init(|| PatternTables::new(rules.layout.reach, [rules.goal; 2]));
        self.note_cells(rules, view);
        self.look_along_lines(rules, tables);
        for word in 0..self.changed.len() {
            for cell in bits(self.changed[word] & self.featured[word]).map(|bit| 64 * word + bit as usize) {
                let context = holder_of(view, view.piece(cell as u16)).map_or(0, |holder| 1 + holder.min(1));
                self.describe(cell, context, rules, tables);
            }
        }
    }

    fn note_cells(&mut self, rules: &Patterns, view: StateView) {
        let memory = &mut self.general;
        for &cell in &view.board().cells {
            let (piece, place) = (view.piece(cell), usize::from(cell));
            let kind = rules.contents[view.mover()][usize::from(piece.0)]
                + (MOST_CONTENTS * status(view, cell)) as u8;
            if std::mem::replace(&mut memory.kinds[place], kind) == kind {
                continue;
            }
            self.changed[place / 64] |= 1 << (place % 64);
            for &(line, bit) in &rules.through[place] {
                for (holder, cells) in memory.holders[usize::from(line)].iter_mut().enumerate() {
                    *cells = *cells & !(1 << bit) | u64::from(holder_of(view, piece) == Some(holder)) << bit;
                }
                // A wild piece changes the windows and not the patterns, so the line is marked as different here.
                self.lines[usize::from(line)][0] |= 1;
            }
        }
    }

    fn look_along_lines(&mut self, rules: &Patterns, tables: &PatternTables) {
        for (index, line) in rules.lines.iter().enumerate() {
            let [own, enemy, neutral, wild] = self.general.holders[index];
            let (shown, current) = (self.lines[index], [own | neutral, enemy | neutral]);
            let different = (shown[0] ^ current[0]) | (shown[1] ^ current[1]);
            if different == 0 {
                continue;
            }
            self.lines[index] = current;
            let empty = line.cells & !(own | enemy | neutral | wild);
            self.windows[index] =
                LineWindows::new([rules.goal; 2], LineBits { own: own | wild, enemy: enemy | wild, empty });
            let first_pattern = rules.layout.first_pattern(line.axis / 2) as u16;
            for bit in bits(tables.in_sight_of(different) & line.cells) {
                let entry = tables.look_up(current[0] | !line.cells, current[1] | !line.cells, bit);
                self.general.entries[index][bit as usize] =
                    LineEntry { pattern: first_pattern + entry.pattern, ..entry };
                self.changed[line.cell(bit) / 64] |= 1 << (line.cell(bit) % 64);
            }
        }
    }

    fn describe(&mut self, cell: usize, context: usize, rules: &Patterns, tables: &PatternTables) {
        // The greatest four of each: the mover's classes, the opponent's, and the patterns with their threat above.
        let mut best = [[0_u32; AXES]; 3];
        for &(line, bit) in &rules.through[cell] {
            let LineEntry { pattern, own_class, enemy_class } =
                self.general.entries[usize::from(line)][usize::from(bit)];
            let ranked = u32::from(own_class.max(enemy_class)) << 16 | u32::from(pattern);
            for (best, mut value) in best.iter_mut().zip([own_class.into(), enemy_class.into(), ranked]) {
                best.iter_mut().for_each(|slot| (*slot, value) = (value.max(*slot), value.min(*slot)));
            }
        }
        let code = |classes: [u32; AXES]| {
            tables.code_of[classes.iter().fold(0, |packed, &class| packed << 4 | class as usize)]
        };
        let ([a, b, c, d], layout) = (best[2].map(|ranked| ranked as u16), rules.layout);
        let own = layout.first_code(context) as u16 + code(best[0]);
        let enemy = layout.first_enemy_code(context) as u16 + code(best[1]);
        let kind = layout.first_cell_kind() as u16 + u16::from(self.general.kinds[cell]);
        self.features[cell] = [a, b, c, d, own, enemy, kind];
    }
}
