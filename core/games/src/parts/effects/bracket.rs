//! Runs of enemy pieces between the piece that arrived and another of its colour are captured or flipped. All
//! directions act at once, and nothing follows from them.

use super::*;

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Then {
    Remove,
    /// They count as captured, and stay.
    Keep,
    /// A later step may remove them.
    Mark,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Capture {
    /// Empty for any.
    length: Vec<Number<1, LONGEST>>,
    then: Then,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Flip {
    length: Vec<Number<1, LONGEST>>,
}

/// The length of the run of enemy pieces at the start of `ray` if a piece of `colour` ends it, or else 0.
pub fn bracketed(state: &State, mut ray: Ray, colour: usize) -> usize {
    let length = ray.take_while(|&cell| state.piece(cell).opposes(colour)).count();
    let is_own = |end| state.piece(end).owner() == Some(colour);
    if length > 0 && ray.nth(length).is_some_and(is_own) { length } else { 0 }
}

/// Changes each piece of the runs of the given `lengths` that the piece on `from` brackets, with that piece's colour.
/// Rays from one cell share no other, so acting on each in turn is acting on all at once.
fn for_bracketed(
    rules: &Rules,
    state: &mut State,
    from: Cell,
    lengths: &[Number<1, LONGEST>],
    change: impl Fn(&mut State, Cell, usize),
) {
    let Some(colour) = state.piece(from).owner() else { return };
    for ray in rules.board().rays(from) {
        let length = bracketed(state, ray, colour);
        if lengths.is_empty() || lengths.iter().any(|wanted| wanted.get() == length) {
            ray.take(length).for_each(|cell| change(state, cell, colour));
        }
    }
}

impl EffectPart for Capture {
    fn prepare(&mut self, builder: &mut Builder) -> Result<()> {
        builder.has_captures |= self.then != Then::Mark;
        builder.can_cycle |= self.then == Then::Remove;
        Ok(())
    }

    fn apply(&self, rules: &Rules, state: &mut State, made: Move) {
        for_bracketed(rules, state, made.to, &self.length, |state, cell, colour| {
            match self.then {
                Then::Remove => state.set(cell, Piece::EMPTY),
                Then::Keep => {}
                Then::Mark => return state.mark(cell, Marks::TARGET),
            }
            state.count_captures(rules, colour, 1);
        });
    }
}

impl EffectPart for Flip {
    fn apply(&self, rules: &Rules, state: &mut State, made: Move) {
        for_bracketed(rules, state, made.to, &self.length, |state, cell, colour| {
            state.set(cell, Piece::stone(colour))
        });
    }
}
