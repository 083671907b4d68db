//! A colour loses by using up its stones without winning.

use super::{Decides, GoalPart};
use crate::Outcome;
use crate::parts::prelude::*;

struct Exhaust {
    colour: usize,
    hand: usize,
}

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Box<dyn GoalPart>> {
    builder.need_two_colours(table)?;
    let hand = builder
        .hand_of(PieceRule::Own(0))
        .ok_or_else(|| table.error("`exhaust` needs `own` in a section [hand]"))?;
    Ok(Box::new(Exhaust { colour: builder.colour(table.need("loser")?, "loser")?, hand }))
}

impl GoalPart for Exhaust {
    fn decides(&self) -> Decides {
        Decides::BetweenTurns
    }

    fn between_turns(&self, _rules: &Rules, state: &mut State) -> Option<Outcome> {
        (state.core.hands[self.colour][self.hand] == 0).then_some(Outcome::Win(1 - self.colour as u8))
    }
}
