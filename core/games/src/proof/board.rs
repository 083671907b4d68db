//! The checker's own board: plain cells, and the runs of them that win.

use crate::stones::{Goal, Restriction};
use crate::{Action, Game, Variant};

/// By colour. Runs of up to 15 keep the two counts apart in one byte.
const STONE: [u8; 2] = [1, 16];

/// Stones, in a form that is the same for all rotations and reflections.
pub(super) type Shape = Vec<u16>;

/// A run of cells that would win, and the cells just beyond its ends.
struct Window {
    cells: Vec<Action>,
    ends: Vec<Action>,
}

pub(super) struct Board {
    variant: Variant,
    goals: [Goal; 2],
    has_fouls: bool,
    windows: Vec<Window>,
    /// By cell: the windows through it.
    through: Vec<Vec<usize>>,
    /// By window: the sum of [`STONE`] over its stones.
    counts: Vec<u8>,
    colours: Vec<Option<usize>>,
    stones: Vec<(Action, usize)>,
    /// By cell, while [`Self::cells_that_matter`] plays a line.
    matters: Option<Vec<bool>>,
}

impl Board {
    /// `None` unless two colours add one stone a turn, to any empty cell but for Renju's fouls, and a run of 3 to 15 wins.
    pub fn new(game: &Game) -> Option<Self> {
        let variant = game.variant();
        let rules = variant
            .parts()
            .plain
            .as_ref()
            .filter(|rules| rules.colours == 2 && rules.stones_per_turn == 1)?;
        [Restriction::None, Restriction::Renju].contains(&rules.restriction).then_some(())?;
        let (length, places) = (rules.goals[0].length as usize, variant.board().places());
        (3..=15).contains(&length).then_some(())?;
        let (mut windows, mut through) = (Vec::new(), vec![Vec::new(); places]);
        for line in &variant.board().lines {
            for (start, cells) in line.cells.windows(length).enumerate() {
                cells.iter().for_each(|&cell| through[usize::from(cell)].push(windows.len()));
                let ends =
                    [start.wrapping_sub(1), start + length].into_iter().filter_map(|end| line.cells.get(end));
                windows.push(Window {
                    cells: cells.iter().copied().map(Action).collect(),
                    ends: ends.copied().map(Action).collect(),
                });
            }
        }
        let mut board = Self {
            variant: variant.clone(),
            goals: [rules.goals[0], rules.goals[1]],
            has_fouls: rules.restriction == Restriction::Renju,
            counts: vec![0; windows.len()],
            windows,
            through,
            colours: vec![None; places],
            stones: Vec::new(),
            matters: None,
        };
        game.stones().for_each(|(cell, colour)| board.put(cell, colour));
        Some(board)
    }

    pub fn put(&mut self, cell: Action, colour: usize) {
        self.colours[cell.index()] = Some(colour);
        self.stones.push((cell, colour));
        self.through[cell.index()].iter().for_each(|&window| self.counts[window] += STONE[colour]);
    }

    pub fn take_back(&mut self) {
        let (cell, colour) = self.stones.pop().expect("a stone was put");
        self.colours[cell.index()] = None;
        self.through[cell.index()].iter().for_each(|&window| self.counts[window] -= STONE[colour]);
    }

    pub fn shape(&self) -> Shape {
        let image = |symmetry| {
            let code = |&(cell, colour)| self.variant.transform(cell, symmetry).0 * 2 + colour as u16;
            let mut image: Vec<_> = self.stones.iter().map(code).collect();
            image.sort_unstable();
            image
        };
        (0..self.variant.symmetry_count()).map(image).min().unwrap_or_default()
    }

    /// The windows that `colour` would win with by adding `lacking` stones.
    fn runs(&self, colour: usize, lacking: u8) -> impl Iterator<Item = &Window> {
        let goal = self.goals[colour];
        let held_ends = move |window: &Window, holder| {
            window.ends.iter().filter(|end| self.colours[end.index()] == Some(holder)).count()
        };
        let stones = goal.length as u8 - lacking;
        let numbers = memchr::memchr_iter(stones * STONE[colour], &self.counts);
        numbers.map(|number| &self.windows[number]).filter(move |window| {
            !(goal.exact && held_ends(window, colour) > 0
                || goal.needs_open_end && held_ends(window, 1 - colour) == 2)
        })
    }

    pub fn is_won(&self) -> bool {
        (0..2).any(|colour| self.runs(colour, 0).next().is_some())
    }

    /// Whether `colour` would win at once.
    pub fn has_four(&self, colour: usize) -> bool {
        self.runs(colour, 1).next().is_some()
    }

    fn allows(&self, cell: Action, colour: usize) -> bool {
        let is_legal =
            || Game::set_up(&self.variant, &self.stones, 0).is_ok_and(|mut game| game.try_play(cell).is_ok());
        self.variant.board().contains(cell.index())
            && self.colours[cell.index()].is_none()
            && (!self.has_fouls || colour == 1 || is_legal())
    }

    /// By cell, whether one more stone of the other colour could keep `colour` from winning by `line`. It could only by
    /// lying on one of those fours or at its end, or by making a four of its own on the way. `None` if the line does not
    /// win as it is, or if there are fouls, which any stone may change.
    pub fn cells_that_matter(&mut self, colour: usize, line: &[Action]) -> Option<Vec<bool>> {
        self.matters = Some(vec![false; self.colours.len()]);
        let wins = !self.has_fouls && self.wins_by_fours(colour, line);
        self.matters.take().filter(|_| wins)
    }

    /// Marks the windows, with their ends, that `colour` would fill by adding `lacking` stones.
    fn mark(&mut self, colour: usize, lacking: u8) {
        let Some(matters) = &mut self.matters else { return };
        let stones = self.goals[colour].length as u8 - lacking;
        for number in memchr::memchr_iter(stones * STONE[colour], &self.counts) {
            let Window { cells, ends } = &self.windows[number];
            cells.iter().chain(ends).for_each(|cell| matters[cell.index()] = true);
        }
    }

    /// Whether `colour`, to move, wins by making a four on each of the cells of `line` in turn, or sooner.
    pub fn wins_by_fours(&mut self, colour: usize, line: &[Action]) -> bool {
        if self.has_four(colour) {
            self.mark(colour, 1);
            return true;
        }
        let Some((&cell, rest)) = line.split_first().filter(|&(&cell, _)| self.allows(cell, colour)) else {
            return false;
        };
        self.put(cell, colour);
        self.mark(colour, 1);
        self.mark(1 - colour, 2);
        // Any reply but one that spoils this window loses at once.
        let ends = if self.goals[colour].needs_open_end { 2 } else { 0 };
        let four = self.runs(colour, 1).next().filter(|_| !self.has_four(1 - colour));
        let stops =
            four.map(|four| Vec::from_iter(four.cells.iter().chain(four.ends.iter().take(ends)).copied()));
        let wins = stops.is_some_and(|stops| {
            stops.into_iter().all(|stop| {
                !self.allows(stop, 1 - colour) || {
                    self.put(stop, 1 - colour);
                    let wins = self.wins_by_fours(colour, rest);
                    self.take_back();
                    wins
                }
            })
        });
        self.take_back();
        wins
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stone_that_does_not_matter_stops_no_line_of_fours() {
        let mut rng = fastrand::Rng::with_seed(1);
        for name in ["gomoku-freestyle:size=9", "gomoku:size=9", "caro:size=9", "qubic"] {
            let (variant, mut long_wins): (Variant, _) = (name.parse().unwrap(), 0);
            for _ in 0..3000 {
                let (start, mut line) = (Game::new(&variant), Vec::new());
                let (mut board, mut cells) = (Board::new(&start).unwrap(), start.legal());
                rng.shuffle(&mut cells);
                let (taken, empty) = cells.split_at(cells.len() / 4);
                taken.iter().for_each(|&cell| board.put(cell, usize::from(rng.usize(..3) == 0)));
                if board.is_won() || board.has_four(1) {
                    continue;
                }
                let threes = board.runs(0, 2).flat_map(|window| window.cells.clone());
                line.extend(threes.filter(|cell| empty.contains(cell)));
                rng.shuffle(&mut line);
                let Some(matters) = board.cells_that_matter(0, &line) else { continue };
                long_wins += usize::from(!board.wins_by_fours(0, &line[..line.len().min(1)]));
                for &cell in empty.iter().filter(|cell| !matters[cell.index()]) {
                    board.put(cell, 1);
                    assert!(board.wins_by_fours(0, &line), "{name}: {:?} {line:?}", board.stones);
                    board.take_back();
                }
            }
            assert!(long_wins > 10, "{name}: {long_wins}");
        }
    }
}
