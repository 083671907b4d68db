//! One turn of the Swap2 opening, searched action by action like any other position.

use anyhow::{Result, ensure};
use moku_games::{Action, Button, Game, Variant};

use super::{Task, Thinker};
use crate::protocol::{Dialect, Point, Side, Stone};

pub(crate) struct Swap2Turn {
    game: Game,
    seat: usize,
    /// All stones in playing order, the given ones first.
    points: Vec<Point>,
    given: usize,
}

impl Swap2Turn {
    /// The turn that follows `points`, which are on the board.
    pub fn after(variant: &Variant, dialect: Dialect, points: Vec<Point>) -> Result<Self> {
        let given = points.len();
        ensure!(matches!(given, 0 | 3 | 5), "a Swap2 turn follows 0, 3 or 5 stones, not {given}");
        let mut actions: Vec<Action> =
            points.iter().filter_map(|&point| dialect.cell(variant, point)).collect();
        if given == 5 {
            actions.insert(3, Button::PlaceMore.into());
        }
        let game = Game::from_actions(&variant.with("opening", "swap2")?, &actions)?;
        ensure!(game.outcome().is_none(), "the game is over");
        Ok(Self { seat: game.seat(), game, points, given })
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Acts until the opponent is to act, or, without `first_move`, until the colours are settled.
    pub fn play(&mut self, thinker: &mut Thinker, task: Task, first_move: bool) {
        while self.game.outcome().is_none()
            && self.game.seat() == self.seat
            && (first_move || self.game.in_opening())
        {
            // A choice of colour takes half of the time, and what it finds serves the stones that follow.
            let parts = match self.game.upcoming_choice() {
                Some(choice) if choice.stones_before > 0 => choice.stones_before as u32,
                Some(_) => 2,
                None => 1,
            };
            let action = thinker.think(&self.game, Task { time: task.time.part(parts), ..task });
            self.points.extend(task.settings.dialect.point(self.game.variant(), action));
            self.game.play_unchecked(action);
        }
    }

    /// The stones that this turn has added.
    pub fn placed(&self) -> &[Point] {
        &self.points[self.given..]
    }

    pub fn took_black(&self) -> bool {
        !self.game.in_opening() && self.game.colour_of(self.seat) == 0
    }

    /// All stones, owned as the colours are held now.
    pub fn stones(&self) -> impl Iterator<Item = Stone> {
        self.points.iter().enumerate().map(|(index, &point)| {
            let is_own = index % 2 == self.game.colour_of(self.seat);
            Stone { point: Some(point), side: if is_own { Side::Own } else { Side::Opponent } }
        })
    }
}
