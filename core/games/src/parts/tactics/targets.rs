//! A colour's *targets*: lists of cells, each with the pieces that will do on it, which may win once they are filled.

use std::iter::zip;

use arrayvec::ArrayVec;

use crate::cell_set::CellSet;
use crate::grid::bits;
use crate::parts::prelude::*;

/// What a piece in the way adds to a target's lack, where no turn can clear it.
const BLOCKED: u8 = 9;
/// So that a lack fits a byte.
const MOST_CELLS: usize = (u8::MAX / BLOCKED) as usize;
const MOST_ROLES: usize = 128;
const MOST_TARGETS: usize = 50_000;
const CHUNK: usize = 64;

/// The targets that are nearest to being filled.
pub(super) type Near = ArrayVec<u16, 64>;

#[derive(Clone)]
pub(super) struct Target {
    /// Each cell with its role: the number of the set of pieces that will do there.
    pub cells: Vec<(Cell, u8)>,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Goal,
    /// This move, which ends a turn of this way, carries the cells onto those of a goal.
    Shuffle(u8, Move),
    /// Filling it captures or flips.
    Bracket,
    /// Filling it lets a piece be removed.
    Mill,
}

impl Purpose {
    pub fn is_for_a_goal(self) -> bool {
        matches!(self, Self::Goal | Self::Shuffle(..))
    }
}

#[derive(Default)]
pub(super) struct Targets {
    pub all: Vec<Target>,
    roles: Vec<Pieces>,
    /// By role and piece: what the piece adds to the lack.
    costs: Vec<[u8; 256]>,
    /// By place: each role that it has, and the targets in which it has that.
    through: Vec<Vec<(u8, Vec<u16>)>>,
}

impl Targets {
    /// Says whether there was room. A single set of pieces is for all the cells.
    pub fn add(&mut self, cells: &[Cell], wanted: &[Pieces], purpose: Purpose) -> bool {
        if cells.len() > MOST_CELLS || self.roles.len() + wanted.len() > MOST_ROLES {
            return false;
        }
        let mut role_of = |pieces: &Pieces| {
            let known = self.roles.iter().position(|role| role == pieces);
            self.roles.extend(known.is_none().then_some(*pieces));
            known.unwrap_or(self.roles.len() - 1) as u8
        };
        let cells = cells.iter().copied().zip(wanted.iter().cycle().map(&mut role_of)).collect();
        self.push(Target { cells, purpose })
    }

    /// Says whether there was room.
    pub fn push(&mut self, target: Target) -> bool {
        let has_room = self.all.len() < MOST_TARGETS;
        self.all.extend(has_room.then_some(target));
        has_room
    }

    pub fn wants(&self, piece: Piece) -> bool {
        self.roles.iter().any(|role| role.contains(piece))
    }

    /// Readies them to be counted. `blocks` says which of the unwanted pieces stay in the way.
    pub fn index(&mut self, places: usize, blocks: impl Fn(Piece) -> bool) {
        let cost = |role: &Pieces, piece: Piece| match piece {
            _ if role.contains(piece) => 0,
            _ if !piece.is_empty() && blocks(piece) => BLOCKED,
            _ => 1,
        };
        self.costs = self
            .roles
            .iter()
            .map(|role| std::array::from_fn(|piece| cost(role, Piece(piece as u8))))
            .collect();
        self.through = vec![Vec::new(); places];
        for (target, number) in self.all.iter().zip(0..) {
            for &(cell, role) in &target.cells {
                let lists = &mut self.through[usize::from(cell)];
                match lists.iter_mut().find(|(other, _)| *other == role) {
                    Some((_, list)) => list.push(number),
                    None => lists.push((role, vec![number])),
                }
            }
        }
    }

    /// The cells of a target that do not hold what it wants.
    #[inline]
    pub fn holes(&self, target: &Target, state: &State) -> impl Iterator<Item = Cell> {
        let is_hole =
            |&&(cell, role): &&(Cell, u8)| !self.roles[usize::from(role)].contains(state.piece(cell));
        target.cells.iter().filter(is_hole).map(|&(cell, _)| cell)
    }
}

/// The pieces that each of a colour's targets lacks. It remembers the last position that it was shown and redoes only
/// the cells that differ, so the positions need not follow one another.
pub(super) struct Lacks {
    shown: Vec<u32>,
    /// Padded to whole chunks.
    by_target: Vec<u8>,
    /// The set of the targets that lack one piece at most, which are asked for most often.
    nearest: Vec<u64>,
}

/// The set of the places that hold no more than `most`.
#[inline]
fn within(lacks: &[u8; CHUNK], most: u8) -> u64 {
    // Eight truths of a byte each are gathered into one byte by a multiplication.
    let truths = lacks.map(|lack| u8::from(lack <= most));
    let eights = truths
        .as_chunks()
        .0
        .iter()
        .map(|&eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56);
    eights.enumerate().fold(0, |set, (number, eight)| set | eight << (8 * number))
}

impl Lacks {
    pub fn new(targets: &Targets) -> Self {
        let mut by_target = targets.all.iter().map(|target| target.cells.len() as u8).collect_vec();
        by_target.resize(by_target.len().next_multiple_of(CHUNK), u8::MAX);
        let nearest = by_target.as_chunks().0.iter().map(|chunk| within(chunk, 1)).collect();
        Self { shown: vec![0; targets.through.len()], by_target, nearest }
    }

    #[inline]
    pub fn show(&mut self, targets: &Targets, state: &State) {
        let of_piece = bytemuck::cast::<_, u32>(Square { piece: Piece(u8::MAX), ..Square::default() });
        let mut update = |first: usize, shown: &mut [u32], squares: &[u32]| {
            for ((shown, &square), through) in shown.iter_mut().zip(squares).zip(&targets.through[first..]) {
                if *shown == square & of_piece {
                    continue;
                }
                let [old, new] = [std::mem::replace(shown, square & of_piece), square]
                    .map(|word| usize::from(bytemuck::cast::<_, Square>(word).piece.0));
                for (role, list) in through {
                    let costs = &targets.costs[usize::from(*role)];
                    let change = costs[new].wrapping_sub(costs[old]);
                    for &target in list {
                        let lack = &mut self.by_target[usize::from(target)];
                        let was_near = *lack <= 1;
                        *lack = lack.wrapping_add(change);
                        if was_near != (*lack <= 1) {
                            self.nearest[usize::from(target) / CHUNK] ^= 1 << (usize::from(target) % CHUNK);
                        }
                    }
                }
            }
        };
        let (shown, last_shown) = self.shown.as_chunks_mut::<16>();
        let (squares, last_squares) = bytemuck::cast_slice::<_, u32>(&state.squares).as_chunks::<16>();
        for (number, (shown, squares)) in shown.iter_mut().zip(squares).enumerate() {
            if shown.iter().zip(squares).fold(0, |any, (shown, square)| any | shown ^ square) & of_piece != 0
            {
                update(16 * number, shown, squares);
            }
        }
        update(16 * squares.len(), last_shown, last_squares);
    }

    #[inline]
    pub fn of(&self, target: u16) -> usize {
        self.by_target[usize::from(target)].into()
    }

    /// Visits the targets that lack no more than `most`.
    #[inline]
    pub fn for_each_within(&self, most: usize, mut visit: impl FnMut(u16)) {
        let most = most.min(usize::from(BLOCKED) - 1) as u8;
        for ((chunk, &nearest), first) in
            zip(self.by_target.as_chunks().0, &self.nearest).zip((0..).step_by(CHUNK))
        {
            let set = match most {
                0 | 1 if nearest == 0 => continue,
                1 => nearest,
                _ => within(chunk, most),
            };
            bits(set).for_each(|place| visit(first + place as u16));
        }
    }

    /// Fills `near` with those targets, or with the nearest if they are many. Says whether it has all.
    #[inline]
    pub fn list(&self, most: usize, near: &mut Near) -> bool {
        for limit in (0..=most.min(usize::from(BLOCKED) - 1)).rev() {
            let add = |count: usize, chunk| {
                Some(count + within(chunk, limit as u8).count_ones() as usize)
                    .filter(|&count| count <= near.capacity())
            };
            // A long turn could fill nearly any target, and counting them ends sooner than listing.
            if limit > 2 && self.by_target.as_chunks().0.iter().try_fold(0, add).is_none() {
                continue;
            }
            let mut has_room = true;
            near.clear();
            self.for_each_within(limit, |target| has_room &= near.try_push(target).is_ok());
            if has_room {
                near.sort_unstable_by_key(|&target| (self.of(target), target));
                return limit == most;
            }
        }
        false
    }

    /// Adds the holes of the targets within `most` that pass `test`.
    pub fn add_holes(
        &self,
        (targets, state): (&Targets, &State),
        most: usize,
        cells: &mut CellSet,
        test: impl Fn(&Target) -> bool,
    ) {
        self.for_each_within(most, |target| {
            let target = &targets.all[usize::from(target)];
            if test(target) {
                targets.holes(target, state).for_each(|hole| cells.insert(hole));
            }
        });
    }
}
