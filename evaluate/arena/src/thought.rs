//! What a player made of the position in which it moved.

use std::time::Duration;

use moku_games::{Game, Outcome};
use moku_search::{Proof, Search, Value};

use crate::protocol::after_word;

/// An engine's `ev` for each unit of the score's log-odds, as Rapfi and Moku have it.
const EVALUATION_SCALE: f32 = 200.0;

/// A player's view of a position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Opinion {
    /// Each seat's chance to win.
    pub value: Value,
    /// The result, if the player holds it to be proven.
    pub proof: Option<Proof>,
}

/// What is kept of the thought behind one action.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Thought {
    /// The mover's expected score, if it has one.
    pub score: Option<f32>,
    /// The time that it took. A reply of several actions has it all on the first.
    pub time: Option<Duration>,
}

impl Opinion {
    /// `None` for a forced move, which is played unseen.
    pub(crate) fn of_search(search: &Search) -> Option<Self> {
        let proof = search.proof();
        Some(Self { value: proof.map(|proof| proof.outcome.into()).or_else(|| search.value())?, proof })
    }

    /// Reads a `MESSAGE` of the engine that is to move in a game of two seats. The protocol has no rule for these, so it
    /// goes by custom: `ev` or `eval` with a number, `+M5` or `-M4`, and perhaps `winrate` and `drawrate` in per cent.
    pub(crate) fn of_message(line: &str, game: &Game) -> Option<Self> {
        let text = after_word(line, "MESSAGE").filter(|_| game.variant().seats() == 2)?.to_ascii_lowercase();
        let words: Vec<_> =
            text.split([' ', '\t', '|', ':', '=', '%']).filter(|word| !word.is_empty()).collect();
        let after = |keys: &[&str]| words.windows(2).find(|pair| keys.contains(&pair[0])).map(|pair| pair[1]);
        let number = |word: &str| word.parse::<f32>().ok().filter(|number| number.is_finite());
        let (evaluation, seat) = (after(&["ev", "eval"]), game.seat());
        let forced = [("+m", seat), ("m", seat), ("w", seat), ("-m", 1 - seat), ("l", 1 - seat)];
        let proof = forced.into_iter().find_map(|(sign, winner)| {
            Some(Proof {
                outcome: Outcome::Win(winner as u8),
                length: evaluation?.strip_prefix(sign)?.parse().ok()?,
            })
        });
        if let Some(proof) = proof {
            return Some(Self { value: proof.outcome.into(), proof: Some(proof) });
        }
        let share = |key| after(&[key]).and_then(number).map(|percent| (percent / 100.0).clamp(0.0, 1.0));
        let by_odds = || Some(1.0 / (1.0 + (-number(evaluation?)? / EVALUATION_SCALE).exp()));
        let (wins, mut value) = (share("winrate").or_else(by_odds)?, Value::default());
        (value.0[seat], value.0[1 - seat]) = (wins, (1.0 - wins - share("drawrate").unwrap_or(0.0)).max(0.0));
        Some(Self { value, proof: None })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_are_read_as_engines_write_them() {
        let game = Game::from_moves(&"gomoku".parse().unwrap(), "h8").unwrap();
        let read = |line| {
            let Opinion { value, proof } = Opinion::of_message(line, &game)?;
            Some(((100.0 * value.score(1, 2)).round(), proof.map(|proof| proof.length)))
        };
        assert_eq!(read("MESSAGE depth 6-11 ev 220 n 4200 n/ms 14 tm 300 pv h8 i9"), Some((75.0, None)));
        assert_eq!(read("MESSAGE Speed 400K | Depth 15-27 | Eval -220 | Node 100K"), Some((25.0, None)));
        assert_eq!(read("MESSAGE depth 3 ev 9 winrate 30.0 drawrate 60.0 n 1"), Some((60.0, None)));
        assert_eq!(read("MESSAGE Depth 9-13 | Eval +M13 | Time 5ms | H9"), Some((100.0, Some(13))));
        assert_eq!(read("message ev -M4"), Some((0.0, Some(4))));
        assert_eq!(read("MESSAGE ev W5"), Some((100.0, Some(5))));
        for line in ["MESSAGE ev", "MESSAGE ev nan", "MESSAGE the evening 5", "DEBUG ev 3", "7,7"] {
            assert_eq!(read(line), None, "{line}");
        }
    }
}
