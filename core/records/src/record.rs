//! A game as it is read or written.

use anyhow::Result;
use moku_games::{Action, Game, Outcome, Variant};

/// One game, or the start of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The rules and the board.
    pub variant: Variant,
    /// Where play begins, unless that is the start of the game.
    pub setup: Option<Setup>,
    /// Legal actions from there.
    pub actions: Vec<Action>,
    /// Names by seat, or none if they are unknown.
    pub players: Vec<String>,
    /// The result by seat: from the board, or else as the file states it.
    pub result: Option<Outcome>,
}

/// A position that is not reached by playing its stones in turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    /// Cells and their colours.
    pub stones: Vec<(Action, usize)>,
    /// The colour to move.
    pub mover: usize,
}

impl Record {
    /// `actions` from the start of the game, without names or a result.
    pub fn new(variant: &Variant, actions: Vec<Action>) -> Self {
        Self { variant: variant.clone(), setup: None, actions, players: Vec::new(), result: None }
    }

    /// The position before the first action.
    ///
    /// # Panics
    /// If the set-up is impossible, which is never so in a record that was read.
    pub fn start(&self) -> Game {
        self.try_start().expect("a record holds a possible set-up")
    }

    /// The last position.
    ///
    /// # Panics
    /// If an action is illegal, which is never so in a record that was read.
    pub fn game(&self) -> Game {
        let mut game = self.start();
        self.actions.iter().for_each(|&action| game.replay(action).expect("a record holds legal actions"));
        game
    }

    pub(crate) fn try_start(&self) -> Result<Game> {
        match &self.setup {
            Some(setup) => Game::set_up(&self.variant, &setup.stones, setup.mover),
            None => Ok(Game::new(&self.variant)),
        }
    }
}
