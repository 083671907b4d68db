//! A run of a colour's stones. Wild pieces count for every colour.

use super::*;

#[derive(Clone, Deserialize, Serialize)]
pub struct LineGoal {
    length: At<Length>,
    exact: bool,
    /// Whether enemy pieces at both ends spoil it.
    open_end: bool,
    directions: Directions,
    /// Whether all of a colour's kinds of piece count.
    any_piece: bool,
    /// A kind that counts on diagonals only.
    on_diagonals: Option<Named<PieceRule>>,
}

impl GoalPart for LineGoal {
    fn prepare(&mut self, builder: &mut Builder) -> Result<()> {
        let (board, length) = (&builder.board, self.length.get());
        let advice = format!(
            "a line of {length} does not fit a board of {}x{}; use a larger board or a shorter line",
            board.width, board.height
        );
        self.length.at.demand(windows(board, length, self.directions) > 0, advice)?;
        self.on_diagonals.iter_mut().try_for_each(|piece| piece.resolve(builder))
    }

    fn find(&self, view: StateView, changed: &[Cell], found: Found) {
        let board = view.board();
        // A change beside a run can cut it to length or open its end.
        let reach = usize::from(self.exact || self.open_end);
        for (line, place) in changed.iter().flat_map(|&cell| board.lines_through(cell)) {
            let line = &board.lines[line];
            let piece_at = |place: usize| line.cells.get(place).map(|&cell| view.piece(cell));
            for place in
                (place.saturating_sub(reach)..=place + reach).filter(|_| self.directions.include(board, line))
            {
                let Some(seed) = piece_at(place).filter(|piece| !piece.is_empty()) else { continue };
                for colour in (0..view.rules.colours())
                    .filter(|&colour| seed == Piece::WILD || seed.owner() == Some(colour))
                {
                    let is_of_a_kind = |piece: Piece| {
                        piece.kind() == 0
                            || self.any_piece
                            || self.on_diagonals.as_deref() == Some(&PieceRule::Own(piece.kind()))
                                && !line.is_orthogonal
                    };
                    let counts = |&place: &usize| {
                        piece_at(place).is_some_and(|piece| {
                            piece == Piece::WILD || piece.owner() == Some(colour) && is_of_a_kind(piece)
                        })
                    };
                    let end = place + (place..).take_while(counts).count();
                    let start = place - (0..place).rev().take_while(counts).count();
                    let is_enemy = |place: usize| piece_at(place).is_some_and(|piece| piece.opposes(colour));
                    let is_shut = || self.open_end && start > 0 && is_enemy(start - 1) && is_enemy(end);
                    if end > place
                        && (end - start == self.length.get() && !is_shut()
                            || end - start > self.length.get() && !self.exact)
                    {
                        found(colour, &line.cells[start..end]);
                    }
                }
            }
        }
    }

    fn is_within(&self, view: StateView, stones: usize) -> bool {
        let mut lines = view.board().lines.iter();
        lines.any(|line| line.cells.windows(self.length.get()).any(|cells| can_fill(view, cells, stones)))
    }

    fn line(&self) -> Option<(stones::Goal, Directions)> {
        let length = self.length.get() as u32;
        Some((stones::Goal { length, exact: self.exact, needs_open_end: self.open_end }, self.directions))
    }
}
