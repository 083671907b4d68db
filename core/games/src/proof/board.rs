//! The checker's own board: plain cells, and the runs of them that win.

use crate::stones::{Goal, Restriction};
use crate::{Action, Game, Variant};

/// By colour. Runs of up to 15 keep the two counts apart in one byte.
const STONE: [u8; 2] = [1, 16];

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

    /// The stones, in a form that is the same for all rotations and reflections.
    pub fn shape(&self) -> Vec<u16> {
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

    /// Whether `colour`, to move, wins by making a four on each of the cells of `line` in turn, or sooner.
    pub fn wins_by_fours(&mut self, colour: usize, line: &[Action]) -> bool {
        if self.has_four(colour) {
            return true;
        }
        let Some((&cell, rest)) = line.split_first().filter(|&(&cell, _)| self.allows(cell, colour)) else {
            return false;
        };
        self.put(cell, colour);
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
