//! Runs of enemy pieces between the piece that arrived and another of its colour are captured or flipped. All
//! directions act at once, and nothing follows from them.

use super::EffectPart;
use crate::parts::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Removed,
    /// They count as captured, and stay.
    Counted,
    /// A later step may remove them.
    Marked,
    Flipped,
}

struct Bracket {
    /// Empty for any.
    lengths: Vec<usize>,
    fate: Fate,
}

/// The length of the run of enemy pieces at the start of `ray` if a piece of `colour` ends it, or else 0.
pub fn bracketed(state: &State, mut ray: Ray, colour: usize) -> usize {
    let length = ray.take_while(|&cell| state.piece(cell).opposes(colour)).count();
    if length > 0 && ray.nth(length).is_some_and(|end| state.piece(end).owner() == Some(colour)) {
        length
    } else {
        0
    }
}

fn read(table: &Table, fate: Fate) -> Result<Box<dyn EffectPart>> {
    let lengths = table
        .list("length")
        .iter()
        .map(|node| Ok(node.number("length", 1..=LONGEST)? as usize))
        .collect::<Result<_>>()?;
    Ok(Box::new(Bracket { lengths, fate }))
}

pub(super) fn read_capture(table: &Table, builder: &mut Builder) -> Result<Box<dyn EffectPart>> {
    let fate = table
        .choice("then", &[("remove", Fate::Removed), ("keep", Fate::Counted), ("mark", Fate::Marked)])?;
    builder.has_captures |= fate != Fate::Marked;
    builder.can_cycle |= fate == Fate::Removed;
    read(table, fate)
}

pub(super) fn read_flip(table: &Table, _builder: &mut Builder) -> Result<Box<dyn EffectPart>> {
    read(table, Fate::Flipped)
}

impl EffectPart for Bracket {
    fn apply(&self, rules: &Rules, state: &mut State, made: Move) {
        let Some(colour) = state.piece(made.to).owner() else { return };
        // Rays from one cell share no other, so acting on each in turn is acting on all at once.
        for ray in rules.board().rays(made.to) {
            let length = Some(bracketed(state, ray, colour))
                .filter(|length| self.lengths.is_empty() || self.lengths.contains(length))
                .unwrap_or(0);
            for cell in ray.take(length) {
                match self.fate {
                    Fate::Removed => state.set(cell, Piece::EMPTY),
                    Fate::Counted => {}
                    Fate::Marked => state.mark(cell, Marks::TARGET),
                    Fate::Flipped => state.set(cell, Piece::stone(colour)),
                }
            }
            if matches!(self.fate, Fate::Removed | Fate::Counted) {
                state.count_captures(rules, colour, length);
            }
        }
    }
}
