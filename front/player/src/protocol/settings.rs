//! What the manager has said by `INFO`. An absent value was never sent, or means no limit.

use std::time::Duration;

use anyhow::{Result, bail};

use super::Dialect;

/// Longer times mean no limit. The protocol's own value for that is just above.
const LONGEST_MILLISECONDS: i64 = 2_000_000_000;

#[derive(Default)]
pub(crate) struct Settings {
    pub timeout_turn: Option<Duration>,
    pub timeout_match: Option<Duration>,
    /// Taken by the next move, for which alone it holds.
    pub time_left: Option<Duration>,
    pub time_increment: Duration,
    /// Bytes for the whole process. Zero means no limit.
    pub max_memory: Option<u64>,
    /// Bytes for the search graph.
    pub hash_size: Option<u64>,
    pub max_node: Option<u32>,
    pub max_depth: Option<usize>,
    pub seed: Option<u64>,
    /// As sent, since even a rule that cannot be played replaces the one before.
    rule: Option<String>,
    /// Whether the manager has sent any command of Yixin-Board's, which numbers the rules differently.
    pub is_yixin_board: bool,
    /// That of the last `START`.
    pub dialect: Dialect,
    pub pondering: bool,
    pub is_book_shut: bool,
    /// Bit 0 asks for `REALTIME` lines, and bit 1 for `INFO PV` lines.
    pub show_detail: u8,
    extra_threads: usize,
    is_untimed: bool,
    fault: Option<String>,
}

impl Settings {
    /// `INFO` is never answered, so an unusable value is kept for [`Self::take_fault`].
    pub fn set(&mut self, key: &str, value: &str) {
        if self.try_set(key, value).is_none() {
            self.fault = Some(format!("INFO {key} cannot be `{value:.40}`; the earlier value holds"));
        }
    }

    fn try_set(&mut self, key: &str, value: &str) -> Option<()> {
        let signed = value.parse::<i128>().ok().map(|n| n.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
        let natural = signed.filter(|&number| number >= 0);
        let time = |number: i64| Duration::from_millis(number.clamp(0, LONGEST_MILLISECONDS) as u64);
        let limit = |number: i64| (number > 0).then_some(number as u64);
        match key {
            "timeout_turn" => self.timeout_turn = Some(time(natural?)),
            "timeout_match" => {
                self.is_untimed = natural? == 0;
                self.timeout_match = natural.filter(|ms| (1..LONGEST_MILLISECONDS).contains(ms)).map(time);
            }
            "time_left" => {
                let is_limit = |&ms: &i64| ms < LONGEST_MILLISECONDS && (ms > 0 || !self.is_untimed);
                self.time_left = Some(signed?).filter(is_limit).map(time);
            }
            "time_increment" => self.time_increment = time(natural?),
            "max_memory" => self.max_memory = Some(natural? as u64),
            "hash_size" => self.hash_size = limit(natural?).map(|kilobytes| kilobytes.saturating_mul(1024)),
            "max_node" => self.max_node = limit(signed?).map(|count| count.try_into().unwrap_or(u32::MAX)),
            "max_depth" => self.max_depth = limit(signed?).and_then(|depth| depth.try_into().ok()),
            "seed" => self.seed = Some(value.parse().ok()?),
            "thread_num" => {
                let wanted = limit(natural?).unwrap_or(u64::MAX);
                self.extra_threads = wanted.min(Self::most_threads() as u64) as usize - 1;
            }
            "pondering" => self.pondering = natural? != 0,
            "opening" => {
                self.is_book_shut =
                    ["book", "search"].iter().position(|way| value.eq_ignore_ascii_case(way))? == 1
            }
            "show_detail" => self.show_detail = (natural? & 3) as u8,
            "rule" => self.rule = Some(format!("{value:.40}")),
            // Play does not depend on game_type or evaluate, and nothing is kept in the folder.
            _ => {}
        }
        Some(())
    }

    /// Gomocup's number for the rule, if one was sent.
    pub fn rule(&self) -> Result<Option<u32>> {
        let Some(text) = &self.rule else { return Ok(None) };
        match text.parse() {
            Ok(rule @ (0 | 1 | 4 | 8 | 9)) => Ok(Some(rule)),
            Ok(2) if self.is_yixin_board => Ok(Some(4)),
            Ok(2 | 3 | 6 | 10 | 11) => {
                bail!("rule `{text}` is not offered: it asks for the continuous game. Renju is rule 4")
            }
            _ => bail!(
                "rule `{text}` is not offered; send 0 (freestyle), 1 (exactly five), 4 (Renju), 8 or 9 (Caro)"
            ),
        }
    }

    pub fn take_fault(&mut self) -> Option<String> {
        self.fault.take()
    }

    pub fn threads(&self) -> usize {
        1 + self.extra_threads
    }

    /// More threads than cores would only be late.
    pub fn most_threads() -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }
}
