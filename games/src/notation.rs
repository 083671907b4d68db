//! Moves as text: `h8`, where `a1` is column 0 and row 0, and words for buttons.

use anyhow::Result;
use moku_base::{input_error, unknown};

use crate::opening::MOST_OFFERS;
use crate::{Action, Button, Variant};

/// `a` to `z`, then `aa`, `ab` and so on.
pub(crate) fn column_name(column: usize) -> String {
    let letter = |index: usize| char::from(b'a' + index as u8);
    (column / 26).checked_sub(1).map(letter).into_iter().chain([letter(column % 26)]).collect()
}

impl Variant {
    /// Such as `h8`, `pass`, `take-black` or `offers-3`.
    pub fn name(&self, action: Action) -> String {
        match (self.coordinates(action), action.button()) {
            (Some((x, y)), _) => format!("{}{}", column_name(x), y + 1),
            (_, Some(Button::TakeBlack)) => "take-black".into(),
            (_, Some(Button::TakeWhite)) => "take-white".into(),
            (_, Some(Button::PlaceMore)) => "place-more".into(),
            (_, Some(Button::Offers(count))) => format!("offers-{count}"),
            (None, None) => "pass".into(),
        }
    }

    /// The names of `actions`, with spaces between.
    pub fn format_moves(&self, actions: &[Action]) -> String {
        actions.iter().map(|&action| self.name(action)).collect::<Vec<_>>().join(" ")
    }

    /// Reads names in either case, separated by spaces, commas or semicolons. Cells may also be run
    /// together, as in `h8i9`. Whether the moves are legal is not checked.
    pub fn parse_moves(&self, text: &str) -> Result<Vec<Action>> {
        let text = text.to_lowercase();
        let mut actions = Vec::new();
        for mut word in text.split(|c: char| c.is_whitespace() || ",;\u{feff}".contains(c)) {
            if word.len() > 2 && word.bytes().take(3).all(|byte| byte.is_ascii_lowercase()) {
                actions.push(self.parse_button(word)?);
                continue;
            }
            while !word.is_empty() {
                let letters = word.bytes().take_while(u8::is_ascii_lowercase).count();
                let digits = word.bytes().skip(letters).take_while(u8::is_ascii_digit).count();
                if !(1..=2).contains(&letters) || digits == 0 {
                    let start: String = word.chars().take(20).collect();
                    return Err(input_error!(
                        "`{start}` is not a move: write a column and a row, such as h8"
                    ));
                }
                let (cell, rest) = word.split_at(letters + digits);
                actions.push(self.parse_cell(cell, letters)?);
                word = rest;
            }
        }
        Ok(actions)
    }

    fn parse_cell(&self, text: &str, letters: usize) -> Result<Action> {
        let column =
            text.bytes().take(letters).fold(0, |column, letter| column * 26 + usize::from(letter - b'a') + 1);
        let row = text[letters..].parse::<usize>().ok().and_then(|row| row.checked_sub(1));
        row.and_then(|row| self.cell(column - 1, row)).ok_or_else(|| {
            let last = self.name(Action::from_index(self.cell_count() - 1));
            input_error!("{text:.20} is off the board, which runs from a1 to {last}")
        })
    }

    fn parse_button(&self, word: &str) -> Result<Action> {
        let choices = [Button::TakeBlack, Button::TakeWhite, Button::PlaceMore];
        let buttons =
            choices.into_iter().chain((1..=MOST_OFFERS as u8).map(Button::Offers)).map(Action::from);
        let named: Vec<_> =
            [self.pass()].into_iter().chain(buttons).map(|action| (self.name(action), action)).collect();
        let found = named.iter().find(|(name, _)| name == word);
        found
            .map(|&(_, action)| action)
            .ok_or_else(|| unknown("move", word, named[..6].iter().map(|(name, _)| &**name)))
    }
}
