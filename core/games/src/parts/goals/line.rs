//! A run of a colour's stones. Wild pieces count for every colour.

use super::*;
use crate::board::Line;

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

impl LineGoal {
    /// Finds the runs through the cell at `place` among the `cells` of a line.
    #[inline(always)]
    fn find_through(&self, view: StateView, line: &Line, (cells, place): (&[Cell], usize), found: Found) {
        let seed = view.piece(cells[place]);
        let colours = match seed.owner() {
            Some(colour) => colour..colour + 1,
            None if seed == Piece::WILD => 0..view.rules.colours(),
            None => return,
        };
        for colour in colours {
            let is_of_a_kind = |piece: Piece| {
                self.any_piece
                    || self.on_diagonals.as_deref() == Some(&PieceRule::Own(piece.kind()))
                        && !line.is_orthogonal
            };
            let counts = |&&cell: &&Cell| {
                let piece = view.piece(cell);
                piece == Piece::stone(colour)
                    || piece.kind() != 0
                        && (piece == Piece::WILD || piece.owner() == Some(colour) && is_of_a_kind(piece))
            };
            let start = place - cells[..place].iter().rev().take_while(counts).count();
            // A whole ring is met again and again.
            let end =
                (place + cells[place..].iter().take_while(counts).count()).min(start + line.cells.len());
            if end - start < self.length.get() || !counts(&&cells[place]) {
                continue;
            }
            let is_enemy =
                |place: usize| cells.get(place).is_some_and(|&cell| view.piece(cell).opposes(colour));
            let is_shut = || self.open_end && start > 0 && is_enemy(start - 1) && is_enemy(end);
            let wins = if end - start == self.length.get() { !is_shut() } else { !self.exact };
            if wins {
                found(colour, &cells[start..end]);
            }
        }
    }
}

impl GoalPart for LineGoal {
    fn prepare(&mut self, builder: &mut Builder) -> Result<()> {
        let (board, length) = (&builder.board, self.length.get());
        let (columns, rows) = board.layer_size();
        let advice = format!(
            "a line of {length} does not fit a board of {columns}x{rows}; use a larger board or a shorter line"
        );
        self.length.at.demand(windows(board, length, self.directions) > 0, advice)?;
        self.on_diagonals.iter_mut().try_for_each(|piece| piece.resolve(builder))
    }

    fn find(&self, view: StateView, changed: &[Cell], found: Found) {
        let (board, length) = (view.board(), self.length.get());
        let counts = |line: &Line| line.cells.len() >= length && self.directions.include(board, line);
        if changed == board.cells {
            // Every run covers the last place, or one of those that lie a run's length apart.
            for line in board.lines.iter().filter(|line| counts(line)) {
                let last = line.is_ring().then(|| line.cells.len() - 1);
                for place in (length - 1..line.cells.len()).step_by(length).chain(last) {
                    self.find_through(view, line, line.around(place), found);
                }
            }
            return;
        }
        // A change beside a run can cut it to length or open its end.
        let reach = usize::from(self.exact || self.open_end);
        for &cell in changed.iter().filter(|&&cell| reach > 0 || !view.is_empty(cell)) {
            for (line, place) in board.lines_through(cell) {
                let line = &board.lines[line];
                if counts(line) {
                    let (cells, place) = line.around(place);
                    for place in place.saturating_sub(reach)..cells.len().min(place + reach + 1) {
                        self.find_through(view, line, (cells, place), found);
                    }
                }
            }
        }
    }

    fn is_within(&self, view: StateView, stones: usize) -> bool {
        let mut lines = view.board().lines.iter();
        lines.any(|line| line.runs(self.length.get()).any(|cells| can_fill(view, cells, stones)))
    }

    fn line(&self) -> Option<(stones::Goal, Directions)> {
        let length = self.length.get() as u32;
        Some((stones::Goal { length, exact: self.exact, needs_open_end: self.open_end }, self.directions))
    }

    fn targets(&self, rules: &Rules, colour: usize, target: Target) -> bool {
        let takes_any_kind = self.any_piece || self.on_diagonals.is_some();
        let own = Pieces::all(|piece| {
            piece == Piece::WILD || piece.owner() == Some(colour) && (takes_any_kind || piece.kind() == 0)
        });
        runs(rules.board(), self.length.get(), self.directions).for_each(|cells| target(cells, &[own]));
        true
    }

    fn describe(&self, words: Words) -> String {
        let (length, directions) =
            (words.length(*self.length, self.exact), words.directions(self.directions));
        let pieces = if self.any_piece { "pieces of any kind" } else { "stones" };
        let shut = format!(", but not by {} with enemies at both ends", self.length.0);
        let diagonal = self
            .on_diagonals
            .as_ref()
            .map(|piece| format!(", where {} counts only on diagonals", words.piece(**piece)));
        format!(
            "having a line{directions} of {length} own {pieces}{}{}",
            only_if(self.open_end, &shut),
            diagonal.unwrap_or_default()
        )
    }
}
