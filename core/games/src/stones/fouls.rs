//! Whether a stone is a foul, by the Renju International Federation's rules, on any board of lines.

use super::goal::{Goal, LineBits};
use crate::grid::bits;

pub(super) const FIVE: Goal = Goal::exactly(5);

/// What is forbidden.
#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(from = "Option<Vec<FoulName>>")]
pub struct Fouls {
    pub overline: bool,
    pub double_four: bool,
    pub double_three: bool,
}

#[derive(PartialEq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
enum FoulName {
    All,
    DoubleThree,
    DoubleFour,
    Overline,
}

impl Fouls {
    pub const ALL: Self = Self { overline: true, double_four: true, double_three: true };
}

impl From<Option<Vec<FoulName>>> for Fouls {
    fn from(names: Option<Vec<FoulName>>) -> Self {
        let Some(names) = names else { return Self::ALL };
        let has = |name| names.contains(&FoulName::All) || names.contains(&name);
        let [overline, double_four, double_three] =
            [FoulName::Overline, FoulName::DoubleFour, FoulName::DoubleThree].map(has);
        Self { overline, double_four, double_three }
    }
}

/// A variant's identity has these words.
impl serde::Serialize for Fouls {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let all = [
            ("overline", self.overline),
            ("double-four", self.double_four),
            ("double-three", self.double_three),
        ];
        let names: Vec<_> = all.into_iter().filter_map(|(name, holds)| holds.then_some(name)).collect();
        serializer.serialize_str(&if *self == Self::ALL { "all".into() } else { names.join(" ") })
    }
}

/// Why a point is forbidden.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Foul {
    /// Six or more in a row.
    Overline,
    /// Two fours at once.
    DoubleFour,
    /// Two open threes at once.
    DoubleThree,
}

impl std::fmt::Display for Foul {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Overline => "an overline",
            Self::DoubleFour => "a double four",
            Self::DoubleThree => "a double three",
        })
    }
}

/// Stones that are imagined on the board while a point is judged, newest first.
pub struct TrialStones<'a> {
    pub cell: usize,
    pub earlier: Option<&'a TrialStones<'a>>,
}

impl TrialStones<'_> {
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(self), |stone| stone.earlier).map(|stone| stone.cell)
    }
}

/// A board as one colour sees it, with up to `N` lines through a cell.
pub trait LinesThrough<const N: usize> {
    /// For each line through the newest stone: its number, that stone's bit, and its contents with all the stones.
    fn through(&self, stones: &TrialStones) -> [(usize, u32, LineBits); N];

    fn cell(&self, line: usize, bit: u32) -> usize;
}

/// The first cells of the runs of four that no, one or two more stones would make a *straight four*: four
/// in a row that either end completes to exactly five.
#[inline]
pub(super) fn straight_fours(line: LineBits) -> [u64; 3] {
    let open = (line.empty << 1) & (line.empty >> 4) & !(line.own << 2) & !(line.own >> 5);
    Goal::at_least(4).windows(line).map(|runs: u64| runs & open)
}

/// How many distinct sets of four stones the windows hold. The two windows of a straight four hold one.
#[inline]
pub fn count_fours(goal: Goal, windows: u64, own: u64) -> u32 {
    let same_stones = windows & (windows >> 1) & !own & !(own >> goal.length);
    windows.count_ones() - same_stones.count_ones()
}

fn makes_five(lines: &[(usize, u32, LineBits)]) -> bool {
    lines.iter().any(|&(_, bit, line)| FIVE.windows::<1>(line)[0] & FIVE.covering(bit) != 0)
}

/// Whether the newest imagined stone is a foul. Without `verify`, every three counts as real.
pub fn is_foul<const N: usize>(
    board: &impl LinesThrough<N>,
    stones: &TrialStones,
    fouls: Fouls,
    verify: bool,
) -> bool {
    foul(board, stones, fouls, verify).is_some()
}

/// As [`is_foul`], with one of the fouls that it is.
#[inline]
pub(super) fn foul<const N: usize>(
    board: &impl LinesThrough<N>,
    stones: &TrialStones,
    fouls: Fouls,
    verify: bool,
) -> Option<Foul> {
    let lines = board.through(stones);
    if makes_five(&lines) {
        return None;
    }
    let mut fours = 0;
    let mut extensions = [0; N];
    for (&(_, bit, line), extensions) in lines.iter().zip(&mut extensions) {
        let (six, four) = (Goal::at_least(6), Goal::at_least(4));
        let [overlines] = six.windows(line);
        let [_, near_five] = FIVE.windows(line);
        fours += count_fours(FIVE, near_five & FIVE.covering(bit), line.own);
        if fouls.double_four && fours >= 2 {
            return Some(Foul::DoubleFour);
        } else if fouls.overline && overlines & six.covering(bit) != 0 {
            return Some(Foul::Overline);
        }
        *extensions = four.cells_of(straight_fours(line)[1] & four.covering(bit)) & line.empty;
    }
    if !fouls.double_three || extensions.iter().filter(|&&cells| cells != 0).count() < 2 {
        return None;
    }
    let is_real = |axis: &usize| {
        bits(extensions[*axis]).any(|bit| {
            let extended = TrialStones { cell: board.cell(lines[*axis].0, bit), earlier: Some(stones) };
            !makes_five(&board.through(&extended)) && !is_foul(board, &extended, fouls, true)
        })
    };
    (!verify || (0..N).filter(is_real).nth(1).is_some()).then_some(Foul::DoubleThree)
}
