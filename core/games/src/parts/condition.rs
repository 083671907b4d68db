//! When a way of playing a turn, or a restriction, applies.

use super::prelude::*;

const MOST_TURNS: i64 = 1000;

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Supply {
    Some,
    Empty,
}

/// The tests in a `when` or an `unless`. It holds if all of them do.
#[derive(Clone, Deserialize, Serialize)]
pub struct Condition {
    /// Turns count from 1, over all players.
    pub turn: Vec<Number<1, MOST_TURNS>>,
    every: Option<Number<2, 30>>,
    colour: Colour,
    pub stage: Option<Number<1, 2>>,
    /// The mover's, and anybody's.
    hand: Option<Supply>,
    hands: Option<Supply>,
}

impl Condition {
    pub fn prepare(&mut self, builder: &mut Builder) -> Result<()> {
        builder.horizon = self.turn.iter().map(|turn| turn.0 as u16).fold(builder.horizon, u16::max);
        self.colour.resolve(builder)?;
        if let Some(every) = &mut self.every {
            // For one colour, `every` counts that colour's own turns.
            every.0 *= if self.colour.is_some() { builder.colours.len() as i64 } else { 1 };
            let period = (1..=MOST_TURNS as u16)
                .find(|period| period % every.0 as u16 == 0 && period % builder.period == 0);
            builder.period =
                period.ok_or_else(|| fault("the values of `every` have no common multiple up to 1000"))?;
        }
        demand(
            self.hand.or(self.hands).is_none() || !builder.hands.is_empty(),
            "a test of the hand needs a section [hand]",
        )
    }

    fn holds(&self, view: StateView) -> bool {
        let core = &view.state.core;
        let supply =
            |held: &[u8]| if held.iter().any(|&count| count > 0) { Supply::Some } else { Supply::Empty };
        let turn = usize::from(core.turn) + 1;
        let turns_to_round_end = self.colour.map_or(0, |colour| view.rules.colours() - 1 - colour);
        (self.turn.is_empty() || self.turn.iter().any(|named| named.get() == turn))
            && self.every.is_none_or(|every| (turn + turns_to_round_end).is_multiple_of(every.get()))
            && self.colour.is_none_or(|colour| colour == view.mover())
            && self.stage.is_none_or(|stage| stage.get() == usize::from(core.stage) + 1)
            && self.hand.is_none_or(|wanted| wanted == supply(&core.hands[view.mover()]))
            && self.hands.is_none_or(|wanted| wanted == supply(core.hands.as_flattened()))
    }
}

impl StateView<'_> {
    #[inline]
    pub(super) fn meets(self, when: &Option<Condition>, unless: &Option<Condition>) -> bool {
        when.as_ref().is_none_or(|when| when.holds(self))
            && !unless.as_ref().is_some_and(|unless| unless.holds(self))
    }
}
