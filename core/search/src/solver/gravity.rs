//! The search for four in a row under gravity, on a board that fits in one word.
//!
//! A column takes one bit more than it has rows, lowest cell first. The spare bit stops runs and carries from
//! crossing into the next column.

use moku_base::hash_key;
use moku_games::{Game, Placement, Variant};

use super::bound::{Bound, Question};
use super::budget::{Halt, Meter};
use super::table::Table;

const MOST_COLUMNS: usize = 12;
const MOST_ROWS: usize = 15;

pub(super) struct Gravity {
    /// The cells of each column and of its mirror image, from the centre outwards.
    columns: Vec<[u64; 2]>,
    /// The distance in bits from a cell to the one beside it.
    stride: usize,
    cells: u64,
    floor: u64,
    /// The top row, and every second one below it.
    upper_rows: u64,
}

/// A position and its mirror image.
#[derive(Clone, Copy, Default)]
struct Board {
    mover: [u64; 2],
    taken: [u64; 2],
}

impl Board {
    #[inline]
    fn after(self, cell: [u64; 2]) -> Self {
        Self {
            mover: [0, 1].map(|side| self.mover[side] ^ self.taken[side]),
            taken: [0, 1].map(|side| self.taken[side] | cell[side]),
        }
    }

    /// Within a column, the sum tells both the height and the mover's stones.
    #[inline]
    fn key(self, mover_attacks: bool) -> u64 {
        hash_key((self.mover[0] + self.taken[0]).min(self.mover[1] + self.taken[1]))
            ^ u64::from(mover_attacks)
    }
}

#[derive(Clone, Copy, Default)]
struct Child {
    board: Board,
    /// The empty cells that would win for the side that has just moved.
    threats: u64,
    rank: u32,
}

impl Gravity {
    pub fn new(variant: &Variant, placement: Placement) -> Option<Self> {
        let (width, height) = (variant.width(), variant.height());
        let stride = height + 1;
        let fits = width * stride <= 64 && width <= MOST_COLUMNS && height <= MOST_ROWS;
        if !fits || placement != (Placement { length: 4, has_gravity: true, has_exceptions: false }) {
            return None;
        }
        let column = |x: usize| ((1 << height) - 1) << (x * stride);
        let mut order: Vec<_> = (0..width).collect();
        order.sort_by_key(|x| (2 * x + 1).abs_diff(width));
        let floor: u64 = (0..width).map(|x| 1 << (x * stride)).sum();
        Some(Self {
            columns: order.into_iter().map(|x| [column(x), column(width - 1 - x)]).collect(),
            stride,
            cells: (0..width).map(column).sum(),
            floor,
            upper_rows: (0..height).rev().step_by(2).map(|y| floor << y).sum(),
        })
    }

    /// Answers a question about an unfinished game that is past its opening.
    pub fn ask(
        &self,
        game: &Game,
        question: Question,
        table: &mut Table,
        meter: &mut Meter,
    ) -> Result<Bound, Halt> {
        let (variant, mut board) = (game.variant(), Board::default());
        for cell in variant.cells() {
            let (Some(colour), Some((x, y))) = (game.colour_at(cell), variant.coordinates(cell)) else {
                continue;
            };
            for (side, x) in [x, variant.width() - 1 - x].into_iter().enumerate() {
                board.taken[side] |= 1 << (x * self.stride + y);
                board.mover[side] |= u64::from(colour == game.colour()) << (x * self.stride + y);
            }
        }
        let (mover, taken, mover_attacks) =
            (board.mover[0], board.taken[0], game.seat() == question.attacker);
        if self.completions(mover) & self.playable(taken) != 0 {
            return Ok(if mover_attacks { Bound::Wins(1) } else { Bound::NEVER });
        }
        let threats = self.completions(mover ^ taken) & !taken;
        self.search(Child { board, threats, rank: 0 }, mover_attacks, question, table, meter)
    }

    #[inline]
    fn playable(&self, taken: u64) -> u64 {
        (taken + self.floor) & self.cells
    }

    /// The cells, empty or not, that make four with three of `stones`.
    #[inline]
    fn completions(&self, stones: u64) -> u64 {
        let along = |step: usize| {
            let (below, above) =
                (stones << step & stones << (2 * step), stones >> step & stones >> (2 * step));
            below & (stones << (3 * step) | stones >> step) | above & (stones >> (3 * step) | stones << step)
        };
        let on_top = stones << 1 & stones << 2 & stones << 3;
        (on_top | along(self.stride - 1) | along(self.stride) | along(self.stride + 1)) & self.cells
    }

    #[inline]
    fn has_four(&self, stones: u64) -> bool {
        let along = |step: usize| {
            let pairs = stones & stones >> step;
            pairs & pairs >> (2 * step)
        };
        along(1) | along(self.stride - 1) | along(self.stride) | along(self.stride + 1) != 0
    }

    /// With an even number of empty cells, the waiting side can answer each stone on top of it, or else in another
    /// column with an odd number left. That gets it the upper rows, apart from the cells playable now.
    #[inline]
    fn by_following_up(&self, Child { board, threats, .. }: Child, mover_attacks: bool) -> Option<Bound> {
        let (mover, taken) = (board.mover[0], board.taken[0]);
        let empty = self.cells ^ taken;
        let claimed = empty & self.upper_rows & !self.playable(taken);
        // Play never gets above a claimed cell that wins.
        let ceilings = threats & claimed | self.floor << (self.stride - 1);
        let reachable = (ceilings - self.floor) ^ ceilings;
        if self.has_four(mover | empty & !claimed & reachable) {
            None
        } else if mover_attacks {
            Some(Bound::NEVER)
        } else {
            self.has_four(mover ^ taken | claimed).then_some(Bound::Wins(empty.count_ones() as u16))
        }
    }

    /// The mover cannot win at once, since only moves that do not allow that are searched.
    fn search(
        &self,
        node: Child,
        mover_attacks: bool,
        question: Question,
        table: &mut Table,
        meter: &mut Meter,
    ) -> Result<Bound, Halt> {
        meter.tick()?;
        let (Child { board, threats, .. }, started) = (node, meter.nodes());
        let (mover, taken) = (board.mover[0], board.taken[0]);
        let (empty, playable) = (self.cells ^ taken, self.playable(taken));
        let (left, forced) = (empty.count_ones() as u16, playable & threats);
        let safe = if forced == 0 { playable } else { forced } & !(threats >> 1);
        if left > 0 && (safe == 0 || forced & forced.wrapping_sub(1) != 0) {
            return Ok(match (mover_attacks, question.turns) {
                (true, _) => Bound::NEVER,
                (false, 0..2) => Bound::Fails(1),
                (false, _) => Bound::Wins(2),
            });
        }
        let (soonest, attacker) = if mover_attacks { (3, mover) } else { (4, mover ^ taken) };
        if left < soonest || !self.has_four(attacker | empty) {
            return Ok(Bound::NEVER);
        }
        if left.is_multiple_of(2)
            && let Some(bound) = self.by_following_up(node, mover_attacks)
            && question.is_answered_by(bound)
        {
            return Ok(bound);
        }
        if question.turns < soonest {
            return Ok(Bound::Fails(soonest - 1));
        }
        // A forced move is cheaper to replay than to look up.
        let key = (!safe.is_power_of_two()).then(|| board.key(mover_attacks));
        if let Some(bound) = key.and_then(|key| table.answer(key, question)) {
            return Ok(bound);
        }

        let mut children = [Child::default(); MOST_COLUMNS];
        let (children, next) = (self.children(board, safe, &mut children), question.next(true));
        let mut known = None;
        if key.is_some() {
            children.iter().for_each(|child| table.touch(child.board.key(!mover_attacks)));
            let answers =
                children.iter().filter_map(|child| table.answer(child.board.key(!mover_attacks), next));
            known = answers.map(|bound| bound.before(true)).find(|bound| bound.suits(mover_attacks));
        }
        let mut bound = known.unwrap_or(Bound::worst(mover_attacks));
        for &child in children {
            if bound.suits(mover_attacks) {
                break;
            }
            bound = bound.or_else(self.search(child, !mover_attacks, next, table, meter)?.before(true));
        }
        if matches!(bound, Bound::Fails(turns) if turns >= left) {
            bound = Bound::NEVER;
        }
        if let Some(key) = key {
            table.store(key, bound, meter.nodes() - started);
        }
        Ok(bound)
    }

    /// The positions after each of `cells`: those with most threats first, and among equals the central ones.
    #[inline]
    fn children<'a>(&self, board: Board, cells: u64, children: &'a mut [Child]) -> &'a [Child] {
        let (mut count, mirrored) = (0, self.playable(board.taken[1]));
        for [column, image] in self.columns.iter().filter(|[column, _]| cells & column != 0) {
            let next = board.after([cells & column, mirrored & image]);
            let threats = self.completions(board.mover[0] | cells & column) & !next.taken[0];
            let (rank, mut place) = (threats.count_ones(), count);
            while place > 0 && children[place - 1].rank < rank {
                children[place] = children[place - 1];
                place -= 1;
            }
            children[place] = Child { board: next, threats, rank };
            count += 1;
        }
        &children[..count]
    }
}
