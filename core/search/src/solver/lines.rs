//! What the windows of a plain placement game say: bounds, an order for the moves, and a key that is the same for
//! all rotations and reflections. A *window* is a set of cells that would be a winning run.

use std::cmp::Reverse;

use moku_base::hash_key;
use moku_games::{Action, Game, Placement, Variant};

use super::bound::Bound;

/// What a cell adds to the sum over a window, whose two bytes then count the stones of each side.
const ATTACKER: u16 = 1;
const DEFENDER: u16 = 1 << 8;
const MOST_SYMMETRIES: usize = 8;

pub(super) struct Lines {
    length: usize,
    /// Whether any empty cell may be taken, and an extra stone never hurts its owner.
    is_monotone: bool,
    /// The cells of all windows, one window after another.
    windows: Vec<usize>,
    /// For each cell and colour, a Zobrist key for each symmetry.
    keys: Vec<[[u64; MOST_SYMMETRIES]; 2]>,
    board: Vec<u16>,
    /// For each cell, a sum over the windows through it that one side can still fill.
    weights: Vec<u64>,
}

impl Lines {
    pub fn new(variant: &Variant, Placement { length, has_gravity, has_exceptions }: Placement) -> Self {
        let window = |start, (dx, dy): (isize, isize)| -> Option<Vec<usize>> {
            let (x, y) = variant.coordinates(start)?;
            let cell = |n| variant.cell(x.checked_add_signed(n * dx)?, y.checked_add_signed(n * dy)?);
            (0..length as isize).map(|n| cell(n).map(Action::index)).collect()
        };
        let windows =
            variant.cells().flat_map(|cell| [(1, 0), (0, 1), (1, 1), (1, -1)].map(|axis| window(cell, axis)));
        let keys = |cell, colour: u64| {
            std::array::from_fn(|symmetry| {
                let image = variant.transform(cell, symmetry % variant.symmetry_count());
                hash_key(1 << 40 | u64::from(image.0) << 1 | colour)
            })
        };
        Self {
            length,
            is_monotone: !has_gravity && !has_exceptions,
            windows: windows.flatten().flatten().collect(),
            keys: variant.cells().map(|cell| [keys(cell, 0), keys(cell, 1)]).collect(),
            board: vec![0; variant.cell_count()],
            weights: vec![0; variant.cell_count()],
        }
    }

    /// Reads a position for the other methods, and returns its key.
    pub fn read(&mut self, game: &Game, attacker: usize) -> u64 {
        let (attacking, mut keys) = (game.colour_of(attacker), [0; MOST_SYMMETRIES]);
        for (cell, content) in self.board.iter_mut().enumerate() {
            *content = 0;
            if let Some(colour) = game.colour_at(Action(cell as u16)) {
                *content = if colour == attacking { ATTACKER } else { DEFENDER };
                keys.iter_mut().zip(self.keys[cell][colour]).for_each(|(key, stone)| *key ^= stone);
            }
        }
        keys.into_iter().fold(u64::MAX, u64::min)
            ^ hash_key(2 << 40 | (attacking << 1 | game.colour()) as u64)
    }

    /// Weighs the cells, and returns for how long the attacker surely cannot win.
    pub fn weigh(&mut self, mover_attacks: bool) -> Bound {
        let (mut potential, mut fullest) = (0_u64, None);
        self.weights.fill(0);
        for window in self.windows.chunks_exact(self.length) {
            let weight = match window.iter().map(|&cell| self.board[cell]).sum::<u16>().to_le_bytes() {
                [stones, 0] => {
                    potential += 1 << stones;
                    fullest = fullest.max(Some(stones));
                    (2 << stones) + u64::from(stones == 0)
                }
                [0, stones] => 1 << stones,
                _ => continue,
            };
            window.iter().for_each(|&cell| self.weights[cell] += weight);
        }
        // Erdős and Selfridge (1973): a defender who always takes the cell that carries most of so small a
        // potential blocks every window.
        let is_blocked = self.is_monotone && potential << u8::from(mover_attacks) < 1 << self.length;
        match fullest.filter(|_| !is_blocked) {
            Some(stones) => {
                let missing = (self.length as u16 - u16::from(stones)).max(1);
                Bound::Fails(2 * missing - 1 - u16::from(mover_attacks))
            }
            None => Bound::NEVER,
        }
    }

    /// Puts the heaviest cells first. Where a cell that no side can use is no better than a pass, it is dropped.
    pub fn order(&self, actions: &mut Vec<Action>) {
        let weight = |action: &Action| self.weights.get(action.index()).copied().unwrap_or_default();
        actions.sort_unstable_by_key(|action| (Reverse(weight(action)), *action));
        if self.is_monotone {
            actions.truncate(actions.partition_point(|action| weight(action) > 0).max(1));
        }
    }
}
