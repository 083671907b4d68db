//! A piece that arrives on the rim becomes another.

use super::EffectPart;
use crate::parts::prelude::*;

struct Promote(PieceRule);

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Box<dyn EffectPart>> {
    builder.board.need_lattice(table)?;
    Ok(Box::new(Promote(builder.piece(table.need("to")?, "to")?)))
}

impl EffectPart for Promote {
    fn apply(&self, rules: &Rules, state: &mut State, made: Move) {
        if rules.board().is_on_rim(made.to) {
            state.set(made.to, self.0.piece(rules, state.mover()));
        }
    }
}
