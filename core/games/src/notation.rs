//! Moves as text: `h8`, where `a1` is column 0 and row 0; `red:h8` on another plane; and words for buttons.

use anyhow::Result;
use itertools::Itertools;
use moku_base::{input_error, unknown};

use crate::parts::Click;
use crate::protocol::MOST_OFFERS;
use crate::typed::{is_number, move_words};
use crate::{Action, Button, Game, Variant};

impl Variant {
    /// Such as `h8`, `red:h8`, `pass`, `take-black` or `offers-3`.
    pub fn name(&self, action: Action) -> String {
        match action.button() {
            Some(Button::TakeBlack) => "take-black".into(),
            Some(Button::TakeWhite) => "take-white".into(),
            Some(Button::PlaceMore) => "place-more".into(),
            Some(Button::Offers(count)) => format!("offers-{count}"),
            None => self.parts().name(action),
        }
    }

    /// The names of `actions`, with spaces between.
    pub fn format_moves(&self, actions: &[Action]) -> String {
        actions.iter().map(|&action| self.name(action)).join(" ")
    }

    /// Reads moves from the start of a game: names in either case, separated by spaces, commas or semicolons. Cells
    /// may also be run together, as in `h8i9`, or joined as in `h8-i9`, and where stones fall, digits are columns.
    /// Move numbers, signs such as `!?` and a final result are passed over. Whether the moves are legal is not checked.
    pub fn parse_moves(&self, text: &str) -> Result<Vec<Action>> {
        self.parse_moves_over(text, &|_| false)
    }

    /// Reads one move.
    pub fn parse_move(&self, name: &str) -> Result<Action> {
        self.parse_moves(name)?
            .into_iter()
            .exactly_one()
            .map_err(|_| input_error!("`{name}` is not one move"))
    }

    fn parse_moves_over(&self, text: &str, is_taken: &dyn Fn(Action) -> bool) -> Result<Vec<Action>> {
        let (planes, mut actions) = (&self.parts().shared.planes, Vec::new());
        for word in &move_words(text) {
            if is_number(word) && self.parts().shared.has_floor && self.is_list_of_stones() {
                self.drop_stones(word, is_taken, &mut actions)?;
                continue;
            }
            let (label, cells) = word.split_once(':').unwrap_or(("", word));
            if label.is_empty() && word.bytes().take_while(u8::is_ascii_lowercase).count() > 2 {
                actions.push(self.parse_button(word)?);
                continue;
            }
            let plane = planes.iter().position(|known| known == label);
            let plane = plane
                .ok_or_else(|| unknown("kind of move", label, planes[1..].iter().map(String::as_str)))?;
            let cells = self.board().parse_cells(cells)?;
            actions.extend(
                cells.into_iter().map(|cell| self.parts().action(Click { plane: plane as u8, cell })),
            );
        }
        Ok(actions)
    }

    /// Adds the lowest free cell of each column, counted from 1. Digits run together unless the board is too wide.
    fn drop_stones(
        &self,
        word: &str,
        is_taken: &dyn Fn(Action) -> bool,
        actions: &mut Vec<Action>,
    ) -> Result<()> {
        let length = if self.width() > 9 { word.len() } else { 1 };
        for start in (0..word.len()).step_by(length) {
            let (name, last) = (&word[start..start + length], self.width());
            let column = name.parse().ok().filter(|column| (1..=last).contains(column));
            let column: usize = column
                .ok_or_else(|| input_error!("{name:.20} is not a column; they run from 1 to {last}"))?;
            let mut cells = (0..self.height()).filter_map(|row| self.cell(column - 1, row));
            let free = cells.find(|&cell| !is_taken(cell) && !actions.contains(&cell));
            actions.push(free.ok_or_else(|| input_error!("column {column} is full"))?);
        }
        Ok(())
    }

    fn parse_button(&self, word: &str) -> Result<Action> {
        let choices = [Button::TakeBlack, Button::TakeWhite, Button::PlaceMore];
        let of_openings =
            choices.into_iter().chain((1..=MOST_OFFERS as u8).map(Button::Offers)).map(Action::from);
        let buttons = (self.pass().index()..self.policy_size()).map(Action::from_index).chain(of_openings);
        let named: Vec<_> = buttons.map(|action| (self.name(action), action)).collect();
        let found = named.iter().find(|(name, _)| name == word).map(|&(_, action)| action);
        found.ok_or_else(|| {
            unknown("move", word, named[..named.len() + 2 - MOST_OFFERS].iter().map(|(name, _)| &**name))
        })
    }
}

impl Game {
    /// As [`Variant::parse_moves`], from this position.
    pub fn parse_moves(&self, text: &str) -> Result<Vec<Action>> {
        self.variant().parse_moves_over(text, &|cell| self.colour_at(cell).is_some())
    }

    /// Legal `actions` from this position, as whole turns: `h8-i9` for a piece that moves, commas within a turn,
    /// and spaces between turns. [`Variant::parse_moves`] reads them back.
    pub fn format_turns(&self, actions: &[Action]) -> String {
        let (mut game, mut text, mut separator) = (self.clone(), String::new(), "");
        for &action in actions {
            let (name, plies) = (self.variant().name(action), game.plies());
            text += separator;
            text += if separator == "-" { name.rsplit(':').next().unwrap_or_default() } else { &name };
            let was_lifted = game.lifted().is_some();
            game.play_unchecked(action);
            separator = match game.lifted() {
                Some(_) if !was_lifted => "-",
                _ if game.plies() == plies => ",",
                _ => " ",
            };
        }
        text
    }
}
