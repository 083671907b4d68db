//! How a network is played. These settings travel in its weight file, so the player that is measured is the one
//! that ships.

use std::time::Duration;

use anyhow::Result;
use moku_base::{input_error, require, unknown};
use moku_games::Game;
use moku_search::SearchParams;
use serde::{Deserialize, Serialize};

/// Kept back from the game's time for one stall of the machine, and for each move that may yet be played.
const GAME_RESERVE: Duration = Duration::from_millis(200);
const RESERVE_PER_MOVE: Duration = Duration::from_millis(3);
const MOST_OVER_USUAL: u32 = 3;

/// A setting for the width of floats in libtorch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// Half on a GPU that is faster with it, and full on a CPU.
    Auto,
    /// 16 bits.
    Half,
    /// 32 bits, or TF32 where a GPU has it.
    Full,
}

/// The `[search]` and `[time]` of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlaySettings {
    /// The constants of the search.
    pub search: SearchParams,
    /// The use of a game clock.
    pub time: TimeSettings,
}

/// How a game clock is shared out among the moves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TimeSettings {
    /// A move usually takes the game's spare time divided by this. Most games are decided in twenty moves a side, of
    /// which some are forced.
    pub moves_ahead: u32,
    /// It takes this share of the increment as well.
    pub increment_share: f32,
}

impl Default for TimeSettings {
    fn default() -> Self {
        Self { moves_ahead: 14, increment_share: 0.75 }
    }
}

impl TimeSettings {
    /// The usual time for the next action in `game`, and the most.
    pub fn share(self, left: Duration, increment: Duration, game: &Game) -> [Duration; 2] {
        let moves = game.variant().cell_count().saturating_sub(game.stone_count()).div_ceil(2) as u32;
        // Where pieces move or leave, the empty cells do not bound the game.
        let moves = if game.variant().is_plain_placement() { moves } else { moves.max(self.moves_ahead) };
        self.share_of(left, increment, moves)
    }

    /// `moves` is the most that the player may still have to make.
    fn share_of(self, left: Duration, increment: Duration, moves: u32) -> [Duration; 2] {
        let spare = left.saturating_sub(GAME_RESERVE + RESERVE_PER_MOVE.saturating_sub(increment) * moves);
        let usual = spare / moves.clamp(2, self.moves_ahead) + increment.mul_f32(self.increment_share);
        [usual, usual * MOST_OVER_USUAL].map(|time| time.min(spare / 2))
    }
}

/// One of the [`PlaySettings`], as a number.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// `search` or `time`.
    pub section: &'static str,
    /// Its key there.
    pub name: &'static str,
    /// Its present value.
    pub value: f64,
    /// The least that it may be.
    pub least: f64,
    /// The greatest.
    pub most: f64,
    /// Whether it is a count.
    pub is_whole: bool,
}

impl PlaySettings {
    /// Every setting.
    pub fn all(&self) -> impl Iterator<Item = Setting> + use<> {
        let time = [
            ("moves_ahead", self.time.moves_ahead.into(), 2.0, 1000.0),
            ("increment_share", self.time.increment_share.into(), 0.0, 1.0),
        ];
        let search = self.search.ranges().map(|range| ("search", range));
        let fields = serde_json::to_value(Self::default()).expect("settings are plain numbers");
        search.into_iter().chain(time.map(|range| ("time", range))).map(
            move |(section, (name, value, least, most))| Setting {
                section,
                name,
                value,
                least,
                most,
                is_whole: !fields[section][name].is_f64(),
            },
        )
    }

    /// Refuses settings that are out of range.
    pub fn check(&self) -> Result<()> {
        for Setting { section, name, value, least, most, .. } in self.all() {
            // The bounds hold as a file's 32-bit numbers have them.
            require!(
                (least as f32..=most as f32).contains(&(value as f32)),
                "{section}.{name} = {} cannot work: give a value from {least} to {most}",
                value as f32
            );
        }
        Ok(())
    }

    /// The setting that `key` names, with or without its section. `others` are the caller's own, for the message.
    pub fn find(&self, key: &str, others: &[&'static str]) -> Result<Setting> {
        let is_it = |one: &Setting| key == one.name || key.split_once('.') == Some((one.section, one.name));
        let names = self.all().map(|setting| setting.name).chain(others.iter().copied());
        self.all().find(is_it).ok_or_else(|| unknown("setting", key, names))
    }

    /// Changes the setting that [`Self::find`] gives.
    pub fn set(&mut self, key: &str, value: &str, others: &[&'static str]) -> Result<()> {
        let Setting { section, name, least, most, is_whole, .. } = self.find(key, others)?;
        let (number, kind) = if is_whole {
            (value.parse::<u32>().ok().map(serde_json::Value::from), "whole number")
        } else {
            (value.parse::<f64>().ok().map(serde_json::Value::from), "number")
        };
        let mut fields = serde_json::to_value(*self)?;
        fields[section][name] = number
            .filter(|number| number.as_f64().is_some_and(|number| (least..=most).contains(&number)))
            .ok_or_else(|| input_error!("{key} is a {kind} from {least} to {most}, not `{value}`"))?;
        *self = serde_json::from_value(fields)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_game_fits_its_clock_though_every_move_is_late() {
        for (total, increment) in [(1000, 0), (5000, 0), (180_000, 0), (500, 100), (1000, 1)] {
            let [mut left, increment] = [total, increment].map(Duration::from_millis);
            for moves in (1..=200).rev() {
                let spent =
                    TimeSettings::default().share_of(left, increment, moves)[1] + Duration::from_millis(3);
                left = left.checked_sub(spent).expect("time is left") + increment;
            }
        }
    }

    #[test]
    fn every_setting_can_be_set_to_its_bounds_and_no_further() {
        for Setting { section, name, least, most, .. } in PlaySettings::default().all() {
            let mut settings = PlaySettings::default();
            for bound in [least, most] {
                settings.set(&format!("{section}.{name}"), &bound.to_string(), &[]).unwrap();
                settings.check().unwrap();
            }
            assert!(
                settings != PlaySettings::default()
                    && settings.set(name, &(most + 1.0).to_string(), &[]).is_err()
            );
        }
    }
}
