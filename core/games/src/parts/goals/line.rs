//! A run of a colour's stones. Wild pieces count for every colour.

use super::{Found, GoalPart, can_fill, windows};
use crate::parts::prelude::*;
use crate::stones;

struct Line {
    length: usize,
    is_exact: bool,
    /// Whether enemy pieces at both ends spoil it.
    needs_open_end: bool,
    directions: Directions,
    /// Whether all of a colour's kinds of piece count.
    any_kind: bool,
    /// A kind that counts on diagonals only.
    diagonal_kind: Option<usize>,
}

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Box<dyn GoalPart>> {
    let (length, directions) = (table.number("length", 2..=LONGEST)?, Directions::read(table)?);
    let board = &builder.board;
    if windows(board, length, directions) == 0 {
        let advice = format!(
            "a line of {length} does not fit a board of {}x{}; use a larger board or a shorter line",
            board.width, board.height
        );
        return Err(table.need("length")?.error(advice));
    }
    let diagonal = table.get("on_diagonals").map(|node| builder.piece(node, "on_diagonals")).transpose()?;
    Ok(Box::new(Line {
        length,
        is_exact: table.flag("exact")?,
        needs_open_end: table.flag("open_end")?,
        directions,
        any_kind: table.flag("any_piece")?,
        diagonal_kind: diagonal
            .and_then(|rule| if let PieceRule::Own(kind) = rule { Some(kind) } else { None }),
    }))
}

impl GoalPart for Line {
    fn find(&self, scene: Scene, changed: &[Cell], found: Found) {
        let board = scene.board();
        // A change beside a run can cut it to length or open its end.
        let reach = usize::from(self.is_exact || self.needs_open_end);
        for (line, place) in changed.iter().flat_map(|&cell| board.lines_through(cell)) {
            let line = &board.lines[line];
            let piece_at = |place: usize| line.cells.get(place).map(|&cell| scene.piece(cell));
            for place in
                (place.saturating_sub(reach)..=place + reach).filter(|_| self.directions.include(board, line))
            {
                let Some(seed) = piece_at(place).filter(|piece| !piece.is_empty()) else { continue };
                for colour in (0..scene.rules.colours())
                    .filter(|&colour| seed == Piece::WILD || seed.owner() == Some(colour))
                {
                    let is_of_a_kind = |piece: Piece| {
                        piece.kind() == 0
                            || self.any_kind
                            || Some(piece.kind()) == self.diagonal_kind && !line.is_orthogonal
                    };
                    let counts = |&place: &usize| {
                        piece_at(place).is_some_and(|piece| {
                            piece == Piece::WILD || piece.owner() == Some(colour) && is_of_a_kind(piece)
                        })
                    };
                    let end = place + (place..).take_while(counts).count();
                    let start = place - (0..place).rev().take_while(counts).count();
                    let is_enemy = |place: usize| piece_at(place).is_some_and(|piece| piece.opposes(colour));
                    let is_shut = || self.needs_open_end && start > 0 && is_enemy(start - 1) && is_enemy(end);
                    if end > place
                        && (end - start == self.length && !is_shut()
                            || end - start > self.length && !self.is_exact)
                    {
                        found(colour, &line.cells[start..end]);
                    }
                }
            }
        }
    }

    fn is_within(&self, scene: Scene, stones: usize) -> bool {
        let mut lines = scene.board().lines.iter();
        lines.any(|line| line.cells.windows(self.length).any(|cells| can_fill(scene, cells, stones)))
    }

    fn winning_sets(&self, board: &Board) -> usize {
        windows(board, self.length, self.directions)
    }

    fn line(&self) -> Option<(stones::Goal, Directions)> {
        let goal = stones::Goal {
            length: self.length as u32,
            exact: self.is_exact,
            needs_open_end: self.needs_open_end,
        };
        Some((goal, self.directions))
    }

    fn for_bitboards(&self) -> Option<stones::Goal> {
        self.line().filter(|&(_, directions)| directions == Directions::All).map(|(goal, _)| goal)
    }
}
