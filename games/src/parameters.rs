//! The `key=value` list that follows a game's id.

use std::ops::RangeInclusive;

use anyhow::Result;
use moku_base::{input_error, require, unknown};

use crate::Entry;

/// A value for every parameter of a catalogue entry.
#[derive(Clone)]
pub(crate) struct Settings(Vec<Setting>);

#[derive(Clone)]
struct Setting {
    key: &'static str,
    default: &'static str,
    value: String,
}

impl Settings {
    pub fn parse(entry: &Entry, text: &str) -> Result<Self> {
        let defaults = entry.parameters.iter();
        let mut settings = Self(
            defaults.map(|p| Setting { key: p.key, default: p.default, value: p.default.into() }).collect(),
        );
        let mut seen = Vec::new();
        for pair in text.split(',').map(str::trim).filter(|pair| !pair.is_empty()) {
            let (key, value) =
                pair.split_once('=').ok_or_else(|| input_error!("`{pair}` is not key=value"))?;
            for key in settings.set(entry, key.trim(), value.trim())? {
                require!(!seen.contains(&key), "`{key}` is set twice; keep one");
                seen.push(key);
            }
        }
        Ok(settings)
    }

    /// Returns the keys that were set. Every entry's first two are its columns and rows, for which
    /// `columns`, `rows` and `size` (both at once) always serve as names.
    pub fn set(&mut self, entry: &Entry, key: &str, value: &str) -> Result<Vec<&'static str>> {
        let places = match key {
            "size" => 0..2,
            "columns" => 0..1,
            "rows" => 1..2,
            _ => {
                let keys = entry.parameters.iter().map(|parameter| parameter.key);
                let place = keys.clone().position(|known| known == key);
                let place =
                    place.ok_or_else(|| unknown("parameter", key, ["size"].into_iter().chain(keys)))?;
                place..place + 1
            }
        };
        let value = value.parse::<usize>().map_or_else(|_| value.to_string(), |number| number.to_string());
        self.0[places.clone()].iter_mut().for_each(|setting| setting.value.clone_from(&value));
        Ok(self.0[places].iter().map(|setting| setting.key).collect())
    }

    pub fn reset(&mut self, key: &str) {
        for setting in self.0.iter_mut().filter(|setting| setting.key == key) {
            setting.value = setting.default.into();
        }
    }

    pub fn text(&self, key: &str) -> &str {
        &self.0.iter().find(|setting| setting.key == key).expect("the entry declares the parameter").value
    }

    pub fn number(&self, key: &str, range: RangeInclusive<usize>) -> Result<usize> {
        let text = self.text(key);
        let (low, high) = (range.start(), range.end());
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| {
            input_error!("{key}={text} is impossible: give a whole number from {low} to {high}")
        })
    }

    /// Columns and rows.
    pub fn board(&self) -> Result<(usize, usize)> {
        let side = |place: usize| self.number(self.0[place].key, 1..=crate::MAX_SIDE);
        Ok((side(0)?, side(1)?))
    }

    /// The place of the value among `choices`.
    pub fn choice(&self, key: &str, choices: &[&str]) -> Result<usize> {
        let text = self.text(key);
        let place = choices.iter().position(|&choice| choice == text);
        place.ok_or_else(|| unknown(&format!("value of `{key}`"), text, choices.iter().copied()))
    }

    /// `key=value` for each setting that is not at its default.
    pub fn changed(&self, entry: &Entry) -> Vec<String> {
        let is_changed = |setting: &&Setting| setting.value != setting.default;
        let (board, rest) = self.0.split_at(2);
        let is_square = entry.parameters[0].key == "columns" && board[0].value == board[1].value;
        let size = (is_square && board.iter().any(|setting| is_changed(&setting)))
            .then(|| format!("size={}", board[0].value));
        let listed = if is_square { rest } else { &self.0 };
        let others =
            listed.iter().filter(is_changed).map(|setting| format!("{}={}", setting.key, setting.value));
        size.into_iter().chain(others).collect()
    }
}
