//! Who wins with best play: by a proof, or else by where ever stronger players' games point.

use itertools::Itertools;
use moku_arena::Estimate;
use serde::Serialize;

use crate::figures::Level;
use crate::words::{SEATS, perfect_play};

/// A round points to a seat that wins this share of all games, and this share with each book...
const WON: (f64, f64) = (0.7, 0.6);
/// ...or to a draw, likewise.
const DRAWN: (f64, f64) = (0.85, 0.75);
/// The rounds in a row that must point to a win, and to a draw. A win that has not been found looks like a draw.
const ROUNDS: (usize, usize) = (2, 3);
/// A first move loses if it leaves less than this part of a fair share.
const LOSING: f64 = 0.5;

#[derive(Serialize)]
pub struct BestPlay {
    /// A seat or `draw`; absent if that is open.
    pub value: Option<String>,
    pub proved: bool,
    pub text: String,
}

/// What a round points to, and the share of its games that ended so.
fn lean(round: &Level) -> Option<(&'static str, Estimate)> {
    let seat = round.favourite();
    let side = &round.seats[seat];
    let won = |seed: &crate::figures::Seed| seed.seats[seat].mean - seed.draw_rate.mean * round.par();
    if side.win_rate >= WON.0
        && side.win_interval[0] > 0.5
        && round.seeds.iter().all(|seed| won(seed) >= WON.1)
    {
        return Some((SEATS[seat], Estimate { mean: side.win_rate, interval: side.win_interval }));
    }
    let is_drawn = round.draw_rate >= DRAWN.0 && round.sampled_draws.interval[0] > 0.5;
    (is_drawn && round.seeds.iter().all(|seed| seed.draw_rate.mean >= DRAWN.1))
        .then_some(("draw", round.sampled_draws))
}

/// Whether the very first move can lose the game. Then the draw is narrow, and may be a win that needs exact play:
/// Connect Four on 6x6 is won by the second seat, yet strong players draw it every time.
fn is_narrow(round: &Level) -> bool {
    round.worst_start.is_some_and(|score| score < LOSING * round.par())
}

impl BestPlay {
    /// Such as `first`, `draw (proved)` or `open`.
    pub fn headline(&self) -> String {
        format!("{}{}", self.value.as_deref().unwrap_or("open"), if self.proved { " (proved)" } else { "" })
    }

    pub fn of(proved: Option<&str>, rounds: &[Level]) -> Self {
        let pointed = || {
            let (value, last) = lean(rounds.last()?)?;
            let count = if value == "draw" { ROUNDS.1 } else { ROUNDS.0 };
            let leans = rounds.get(rounds.len().checked_sub(count)?..)?.iter().map(lean).collect_vec();
            let holds = |lean: &Option<(&str, Estimate)>| {
                lean.is_some_and(|(earlier, share)| earlier == value && last.minus(share).interval[1] >= 0.0)
            };
            leans.iter().all(holds).then_some(value)
        };
        let pointed = pointed();
        let is_narrow_draw = pointed == Some("draw") && rounds.last().is_some_and(is_narrow);
        let value = proved.or(pointed.filter(|_| !is_narrow_draw));
        let text = match value {
            Some(value) if proved.is_some() => {
                format!("Best play is {}, which is proved.", perfect_play(value))
            }
            Some(value) => format!("For best play, the evidence points to {}.", perfect_play(value)),
            None if is_narrow_draw => {
                "Who wins with best play is open: a first move can lose, and so narrow a draw may hide a win."
                    .into()
            }
            None => "Who wins with best play is open.".into(),
        };
        Self { value: value.map(Into::into), proved: proved.is_some(), text }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figures::samples::{DRAW, FIRST, level, tally};

    fn value(rounds: &[[usize; 3]]) -> Option<String> {
        BestPlay::of(None, &rounds.iter().copied().map(tally).collect_vec()).value
    }

    #[test]
    fn a_value_must_outlast_stronger_play() {
        let (won, drawn) = ([160, 10, 30], [5, 190, 5]);
        assert_eq!(value(&[[100, 10, 90], won, won]).as_deref(), Some("first"));
        assert_eq!(value(&[[30, 10, 160]; 2]).as_deref(), Some("second"));
        assert_eq!(value(&[drawn; 3]).as_deref(), Some("draw"));
        let open: [&[_]; 6] =
            [&[], &[won], &[drawn, won], &[drawn, drawn], &[[198, 0, 2], [150, 40, 10]], &[[130, 0, 70]; 4]];
        assert!(open.into_iter().all(|rounds| value(rounds).is_none()));
    }

    #[test]
    fn a_draw_that_a_first_move_can_lose_leaves_best_play_open() {
        let value = |games, worst| {
            let round = Level { worst_start: Some(worst), ..tally(games) };
            BestPlay::of(None, &vec![round; 3]).value
        };
        assert_eq!(value([0, 200, 0], 0.45).as_deref(), Some("draw"));
        assert_eq!(value([0, 200, 0], 0.12), None);
        assert_eq!(value([190, 5, 5], 0.12).as_deref(), Some("first"));
    }

    #[test]
    fn every_book_must_agree_and_a_proof_overrules_all() {
        let split = level([FIRST, FIRST, FIRST, DRAW].repeat(50), 2);
        assert_eq!(BestPlay::of(None, &[split.clone(), split]).value, None);
        let proved = BestPlay::of(Some("second"), &[tally([200, 0, 0]), tally([200, 0, 0])]);
        assert!(proved.proved && proved.value.as_deref() == Some("second"));
    }
}
