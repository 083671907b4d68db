//! When a way of playing a turn, or a restriction, applies.

use super::prelude::*;

const MOST_TURNS: i64 = 1000;

#[derive(Default)]
struct Tests {
    /// Turns count from 1, over all players.
    turns: Vec<u16>,
    every: Option<u16>,
    colour: Option<usize>,
    stage: Option<u8>,
    /// Whether the mover has a piece in hand, and whether anybody has.
    has_piece: Option<bool>,
    anybody_has_piece: Option<bool>,
}

impl Tests {
    fn read(table: &Table, builder: &mut Builder) -> Result<Self> {
        let turns = table
            .list("turn")
            .iter()
            .map(|node| Ok(node.number("turn", 1..=MOST_TURNS)? as u16))
            .collect::<Result<Vec<_>>>()?;
        builder.horizon = turns.iter().copied().fold(builder.horizon, u16::max);
        let colour = table.get("colour").map(|node| builder.colour(node, "colour")).transpose()?;
        // For one colour, `every` counts that colour's own turns.
        let turns_per_count = if colour.is_some() { builder.colours.len() } else { 1 };
        let every = table.optional_number("every", 2..=30)?.map(|every| (every * turns_per_count) as u16);
        if let Some(every) = every {
            let period =
                (1..=MOST_TURNS as u16).find(|period| period % every == 0 && period % builder.period == 0);
            builder.period = period
                .ok_or_else(|| table.error("the values of `every` have no common multiple up to 1000"))?;
        }
        let [has_piece, anybody_has_piece] = ["hand", "hands"].map(|key| {
            table.get(key).map(|node| node.choice(key, &[("some", true), ("empty", false)])).transpose()
        });
        let (has_piece, anybody_has_piece) = (has_piece?, anybody_has_piece?);
        table.demand(
            has_piece.or(anybody_has_piece).is_none() || !builder.hands.is_empty(),
            "a test of the hand needs a section [hand]",
        )?;
        let stage = table.optional_number("stage", 1..=2)?.map(|stage| stage as u8 - 1);
        Ok(Self { turns, every, colour, stage, has_piece, anybody_has_piece })
    }

    fn hold(&self, scene: Scene) -> bool {
        let core = &scene.state.core;
        let has_piece = |hand: &[u8; 4]| hand.iter().any(|&count| count > 0);
        let turns_to_round_end = self.colour.map_or(0, |colour| scene.rules.colours() - 1 - colour) as u16;
        (self.turns.is_empty() || self.turns.contains(&(core.turn + 1)))
            && self.every.is_none_or(|every| (core.turn + 1 + turns_to_round_end).is_multiple_of(every))
            && self.colour.is_none_or(|colour| colour == scene.mover())
            && self.stage.is_none_or(|stage| stage == core.stage)
            && self.has_piece.is_none_or(|wanted| wanted == has_piece(&core.hands[scene.mover()]))
            && self.anybody_has_piece.is_none_or(|wanted| wanted == core.hands.iter().any(has_piece))
    }
}

/// The `when` and `unless` of a table. Each holds tests, all of which must pass.
#[derive(Default)]
pub struct Condition {
    when: Option<Tests>,
    unless: Option<Tests>,
}

impl Condition {
    pub(crate) fn read(table: &Table, builder: &mut Builder) -> Result<Self> {
        let mut read = |key| {
            table
                .get(key)
                .map(|node| Table::read(node, "a condition", |table| Tests::read(table, builder)))
                .transpose()
        };
        Ok(Self { when: read("when")?, unless: read("unless")? })
    }

    #[inline]
    pub fn holds(&self, scene: Scene) -> bool {
        self.when.as_ref().is_none_or(|tests| tests.hold(scene))
            && !self.unless.as_ref().is_some_and(|tests| tests.hold(scene))
    }

    /// Whether it holds only in certain turns, by their numbers.
    pub fn names_turns(&self) -> bool {
        self.when.as_ref().is_some_and(|tests| !tests.turns.is_empty())
    }

    pub fn needs_first_stage(&self) -> bool {
        self.when.as_ref().is_some_and(|tests| tests.stage == Some(0))
    }

    pub fn is_always(&self) -> bool {
        self.when.is_none() && self.unless.is_none()
    }
}
