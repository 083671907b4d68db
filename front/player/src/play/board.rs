//! The position as the protocol gives it: stones by owner, under no rule in particular.

use anyhow::{Context, Result, ensure};
use moku_games::{Game, Variant};

use crate::protocol::{Dialect, Point, Side, Stone};

#[derive(Clone)]
pub(crate) struct Board {
    pub columns: usize,
    pub rows: usize,
    pub dialect: Dialect,
    stones: Vec<Stone>,
    mover: Side,
}

impl Board {
    pub fn new(columns: usize, rows: usize, dialect: Dialect) -> Self {
        Self { columns, rows, dialect, stones: Vec::new(), mover: Side::Own }
    }

    /// A board of the same size with only these stones.
    pub fn with_stones(&self, stones: impl IntoIterator<Item = Stone>) -> Result<Self> {
        let mut board = Self::new(self.columns, self.rows, self.dialect);
        stones.into_iter().try_for_each(|stone| board.add(stone))?;
        Ok(board)
    }

    /// The same position with the player to move, whoever moved last.
    pub fn for_own_move(self) -> Self {
        Self { mover: Side::Own, ..self }
    }

    /// The same position with the player in the place of the side to move.
    pub fn seen_by_mover(&self) -> Self {
        let mut board = self.clone();
        if self.mover == Side::Opponent {
            board.stones.iter_mut().for_each(|stone| stone.side = stone.side.other());
        }
        board.for_own_move()
    }

    pub fn place(&mut self, point: Point, side: Side) -> Result<()> {
        self.add(Stone { point: Some(point), side })
    }

    fn add(&mut self, stone: Stone) -> Result<()> {
        if let Some(point) = stone.point {
            let (columns, rows) = (self.columns, self.rows);
            let (column, row) = self.dialect.order((point.x, point.y));
            ensure!(column < columns && row < rows, "{point} is off the {columns}x{rows} board");
            ensure!(self.points().all(|taken| taken != point), "{point} is occupied");
        }
        self.stones.push(stone);
        self.mover = stone.side.other();
        Ok(())
    }

    pub fn take_back(&mut self, point: Point) -> Result<()> {
        let place = self.stones.iter().position(|stone| stone.point == Some(point));
        self.mover = self.stones.remove(place.with_context(|| format!("there is no stone on {point}"))?).side;
        Ok(())
    }

    /// In the order in which they were given.
    pub fn points(&self) -> impl Iterator<Item = Point> {
        self.stones.iter().filter_map(|stone| stone.point)
    }

    /// The side to move is White if it has moved less often, and otherwise Black.
    pub fn game(&self, variant: &Variant) -> Result<Game> {
        let movers = self.stones.iter().filter(|stone| stone.side == self.mover).count();
        let colour = usize::from(2 * movers < self.stones.len());
        let place = |stone: &Stone| {
            let own_colour = if stone.side == self.mover { colour } else { 1 - colour };
            Some((self.dialect.cell(variant, stone.point?)?, own_colour))
        };
        Game::set_up(variant, &self.stones.iter().filter_map(place).collect::<Vec<_>>(), colour)
    }
}
