//! Checking the moves of a record, and the ways in which real records end.

use std::fmt::Display;

use anyhow::Result;
use moku_base::input_error;
use moku_games::{Action, Game, Outcome, Variant};

use crate::record::{Record, Setup};
use crate::setup::{self, Stones};
use crate::text::{Place, excerpt};

/// An illegal move that may end a game, but not stand in the middle of one.
#[derive(Clone, Copy, PartialEq)]
enum Slip {
    Foul,
    Occupied,
    /// Renju's players may pass by choice, and do so to agree a draw.
    Pass,
}

/// A game being read. It has no opening protocol, so its seats are its colours.
#[derive(Clone)]
pub(crate) struct Replay {
    game: Game,
    setup: Option<Setup>,
    actions: Vec<Action>,
    /// Where the last move stands, or else the start of the record.
    place: Place,
    may_slip: bool,
    /// With the message to give should it prove not to be the ending.
    slip: Option<(Slip, String)>,
}

impl Replay {
    /// A game `may_slip` in its last move, and a position may not.
    pub fn new(variant: &Variant, place: Place, may_slip: bool) -> Self {
        Self { game: Game::new(variant), setup: None, actions: Vec::new(), place, may_slip, slip: None }
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn variant(&self) -> &Variant {
        self.game.variant()
    }

    pub fn place(&self) -> Place {
        self.place
    }

    /// Whether the last move lost by being illegal.
    pub fn is_forfeited(&self) -> bool {
        matches!(self.slip, Some((Slip::Foul | Slip::Occupied, _)))
    }

    pub fn is_over(&self) -> bool {
        self.is_forfeited() || self.game.outcome().is_some()
    }

    /// The result if the colour to move loses.
    pub fn mover_loses(&self) -> Outcome {
        Outcome::Win(u8::from(self.game.colour() == 0))
    }

    /// The cell in column `x` and row `y`, from 0, which the file calls `written`.
    pub fn cell(&self, place: Place, (x, y): (i64, i64), written: impl Display) -> Result<Action> {
        let variant = self.variant();
        let inside = usize::try_from(x).ok().zip(usize::try_from(y).ok());
        inside.and_then(|(x, y)| variant.cell(x, y)).ok_or_else(|| {
            self.fault(place, written, format!("off the {}x{} board", variant.width(), variant.height()))
        })
    }

    pub fn play_at(&mut self, place: Place, point: (i64, i64), written: impl Display) -> Result<()> {
        self.play(place, self.cell(place, point, &written)?, written)
    }

    pub fn play(&mut self, place: Place, action: Action, written: impl Display) -> Result<()> {
        let is_pass = action == self.variant().pass();
        if self.slip.is_some() {
            return if is_pass { Ok(()) } else { Err(self.fault(place, written, "")) };
        }
        self.place = place;
        let Err(cause) = self.game.replay(action) else {
            self.actions.push(action);
            return Ok(());
        };
        let is_cell = self.variant().coordinates(action).is_some();
        let slip = if is_pass {
            Some(Slip::Pass)
        } else if is_cell && self.game.outcome().is_none() && self.game.colour_at(action).is_some() {
            Some(Slip::Occupied)
        } else {
            self.game.forbidden().contains(&action).then_some(Slip::Foul)
        };
        let error = self.fault(place, written, cause);
        match slip.filter(|_| self.may_slip) {
            Some(slip) => self.slip = Some((slip, error.to_string())),
            None => return Err(error),
        }
        Ok(())
    }

    /// Adds `stones`, after which it is the turn of `mover`, if the file says whose. Only before the first move can
    /// these be other than moves in turn give.
    pub fn set_up(
        &mut self,
        place: Place,
        stones: Stones,
        mover: Option<usize>,
        written: impl Display,
    ) -> Result<()> {
        let has_stones = stones.iter().any(|cells| !cells.is_empty());
        if !has_stones && mover.is_none_or(|mover| mover == self.game.colour() || self.is_over()) {
            return Ok(());
        }
        if let Some(moves) = setup::in_turn(&self.game, stones.clone(), mover) {
            return moves.into_iter().try_for_each(|cell| self.play(place, cell, self.variant().name(cell)));
        }
        let is_at_start = self.actions.is_empty() && self.setup.is_none() && self.slip.is_none();
        match mover {
            Some(mover) if is_at_start => {
                let (setup, game) =
                    setup::as_position(self.variant(), &stones, mover).map_err(|error| place.error(error))?;
                (self.setup, self.game) = (Some(setup), game);
                Ok(())
            }
            Some(mover) if !has_stones => {
                let name = self.variant().colour_name(mover);
                Err(self.fault(place, written, format!("it is not {name}'s turn")))
            }
            _ if is_at_start => {
                Err(place.error("the set-up stones do not show whose turn it is; add PL[B] or PL[W]"))
            }
            _ => Err(place.error("set-up stones after the first move must be playable in turn; remove them")),
        }
    }

    /// The error for the next move, unless an earlier one is at fault.
    pub fn fault(&self, place: Place, written: impl Display, cause: impl Display) -> anyhow::Error {
        if let Some((_, message)) = &self.slip {
            return input_error!("{message}");
        }
        place.error(format!(
            "move {} (`{}`): {cause}. Correct it, or use --game if the game is not {}",
            self.actions.len() + 1,
            excerpt(&written.to_string()),
            self.variant()
        ))
    }

    /// The result, given the one that the file states.
    pub fn result(&self, stated: Option<Outcome>) -> Result<Option<Outcome>> {
        let forfeit = Some(self.mover_loses());
        match &self.slip {
            Some((Slip::Foul, _)) => Ok(forfeit),
            // Unless the file says that it lost the game, such a move is more likely a typing error.
            Some((Slip::Occupied, message)) if stated != forfeit => Err(input_error!("{message}")),
            _ => Ok(self.game.outcome().or(stated)),
        }
    }

    pub fn into_record(self, stated: Option<Outcome>) -> Result<Record> {
        let result = self.result(stated)?;
        Ok(Record { setup: self.setup, result, ..Record::new(self.game.variant(), self.actions) })
    }
}
