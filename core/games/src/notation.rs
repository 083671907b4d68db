//! Moves as text: `h8`, where `a1` is column 0 and row 0; `red:h8` on another plane; and words for buttons.

use anyhow::Result;
use moku_base::{input_error, require, unknown};

use crate::board::Cell;
use crate::opening::MOST_OFFERS;
use crate::{Action, Button, Game, Variant};

/// `a` to `z`, then `aa`, `ab` and so on.
pub(crate) fn column_name(column: usize) -> String {
    let letter = |index: usize| char::from(b'a' + index as u8);
    (column / 26).checked_sub(1).map(letter).into_iter().chain([letter(column % 26)]).collect()
}

pub(crate) fn cell_name(place: usize, width: usize) -> String {
    format!("{}{}", column_name(place % width), place / width + 1)
}

/// Reads names of cells, which may be run together or have spaces, `-` or `+` between them.
pub(crate) fn parse_cells(
    text: &str,
    width: usize,
    height: usize,
    is_cell: &dyn Fn(usize) -> bool,
) -> Result<Vec<Cell>> {
    let mut cells = Vec::new();
    for mut word in text.to_lowercase().split([' ', '-', '+']) {
        while !word.is_empty() {
            let letters = word.bytes().take_while(u8::is_ascii_lowercase).count();
            let digits = word.bytes().skip(letters).take_while(u8::is_ascii_digit).count();
            if !(1..=2).contains(&letters) || digits == 0 {
                return Err(input_error!("`{word:.20}` is not a move: write a column and a row, such as h8"));
            }
            let (name, rest) = word.split_at(letters + digits);
            let column = name
                .bytes()
                .take(letters)
                .fold(0, |column, letter| column * 26 + usize::from(letter - b'a') + 1)
                - 1;
            let row = name[letters..]
                .parse::<usize>()
                .ok()
                .and_then(|row| row.checked_sub(1))
                .filter(|&row| row < height && column < width);
            let place = row.map(|row| row * width + column);
            require!(place.is_none_or(is_cell), "{name} is off the board, which has no cell there");
            let last = || cell_name(width * height - 1, width);
            cells.push(place.ok_or_else(|| {
                input_error!("{name:.20} is off the board, which runs from a1 to {}", last())
            })? as Cell);
            word = rest;
        }
    }
    Ok(cells)
}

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
        actions.iter().map(|&action| self.name(action)).collect::<Vec<_>>().join(" ")
    }

    /// Reads names in either case, separated by spaces, commas or semicolons. Cells may also be run together, as
    /// in `h8i9`, or joined as in `h8-i9`. Whether the moves are legal is not checked.
    pub fn parse_moves(&self, text: &str) -> Result<Vec<Action>> {
        let (planes, mut actions) = (&self.parts().shared.planes, Vec::new());
        for word in text.to_lowercase().split(|c: char| c.is_whitespace() || ",;\u{feff}".contains(c)) {
            let (label, cells) = word.split_once(':').unwrap_or(("", word));
            if label.is_empty()
                && word.len() > 2
                && word.bytes().take(3).all(|byte| byte.is_ascii_lowercase())
            {
                actions.push(self.parse_button(word)?);
                continue;
            }
            let plane = planes.iter().position(|known| known == label);
            let plane = plane
                .ok_or_else(|| unknown("kind of move", label, planes[1..].iter().map(String::as_str)))?;
            let cells =
                parse_cells(cells, self.width(), self.height(), &|place| self.board().contains(place))?;
            actions.extend(
                cells
                    .into_iter()
                    .map(|cell| Action::from_index(plane * self.cell_count() + usize::from(cell))),
            );
        }
        Ok(actions)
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
