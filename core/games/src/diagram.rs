//! A position drawn in plain text.

use std::fmt;

use crate::board::{Shape, column_name};
use crate::parts::Piece;
use crate::{Action, Game, Outcome};

impl Game {
    /// The text of each place in the rectangle.
    fn symbols(&self) -> Vec<String> {
        let (variant, forbidden) = (self.variant(), self.forbidden());
        let mut symbols = vec![String::new(); variant.cell_count()];
        for cell in variant.cells() {
            symbols[cell.index()] = match (self.state_view(), self.colour_at(cell)) {
                _ if forbidden.contains(&cell) => "#".into(),
                _ if self.offers().contains(&cell) => "?".into(),
                (Some(view), _) => view.symbol(cell.0),
                (None, colour) => variant.parts().symbol(colour.map_or(Piece::EMPTY, Piece::stone)),
            };
        }
        symbols
    }

    /// Rows of hexagons are set off by half a cell each, so a column runs down to the right. Each row begins with
    /// the name of its first cell.
    fn draw_hexagons(&self, f: &mut fmt::Formatter<'_>, symbols: &[String], half: usize) -> fmt::Result {
        let variant = self.variant();
        let indent = |cell: Action| variant.coordinates(cell).map_or(0, |(x, y)| 2 * x + y);
        let least = variant.cells().map(indent).min().unwrap_or(0);
        for y in 0..variant.height() {
            let cells: Vec<Action> = (0..variant.width()).filter_map(|x| variant.cell(x, y)).collect();
            let row: String =
                cells.iter().map(|cell| format!("{:1$}", symbols[cell.index()], 2 * half)).collect();
            let (first, last) = (variant.name(cells[0]), variant.name(cells[cells.len() - 1]));
            let margin = 4 + half * (indent(cells[0]) - least);
            writeln!(f, "{first:>margin$}  {row} {last}")?;
        }
        Ok(())
    }

    fn draw_grid(&self, f: &mut fmt::Formatter<'_>, symbols: &[String], pitch: usize) -> fmt::Result {
        let variant = self.variant();
        let (columns, rows) = variant.board().layer_size();
        let line = |label: String, text: &dyn Fn(usize) -> String| {
            let entry =
                |x| format!("{}{:>pitch$}", if x > 0 && x % columns == 0 { "  " } else { "" }, text(x));
            format!("{label:>2}{}", (0..variant.width()).map(entry).collect::<String>().trim_end())
        };
        writeln!(f, "{}", line(String::new(), &column_name))?;
        for row in 0..variant.height() {
            let y = if variant.parts().shared.has_floor { variant.height() - 1 - row } else { row };
            let gap = if row > 0 && row % rows == 0 { "\n" } else { "" };
            writeln!(f, "{gap}{}", line((y + 1).to_string(), &|x| symbols[y * variant.width() + x].clone()))?;
        }
        Ok(())
    }
}

/// Draws the board, with `#` for a forbidden point, `?` for an offer and `^` for a lifted piece, and says whose
/// turn it is.
impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (variant, symbols) = (self.variant(), self.symbols());
        let widest = symbols.iter().map(String::len).max().unwrap_or(1);
        match variant.board().shape {
            Shape::Hexagon => self.draw_hexagons(f, &symbols, widest / 2 + 1)?,
            _ => self.draw_grid(f, &symbols, widest.max(column_name(variant.width() - 1).len()) + 1)?,
        }
        self.state_view().iter().flat_map(|view| view.notes()).try_for_each(|note| writeln!(f, "{note}"))?;
        let describe = |seat: usize| {
            let colour = self.colour_of(seat);
            let symbol = variant.parts().symbol(Piece::stone(colour));
            format!("{} ({symbol}, player {})", variant.colour_name(colour), seat + 1)
        };
        match self.outcome() {
            Some(Outcome::Win(seat)) => write!(f, "{} has won", describe(seat.into())),
            Some(Outcome::Draw) => write!(f, "a draw"),
            None if self.in_opening() => {
                let legal = self.legal();
                let task = match legal[0].button() {
                    Some(_) => format!("choose: {}", variant.format_moves(&legal)),
                    None if self.is_offering() => "offer a cell".into(),
                    None if !self.offers().is_empty() => "pick an offered cell".into(),
                    None => format!("place a {} stone", variant.colour_name(self.colour())),
                };
                write!(f, "opening {}: player {} to {task}", variant.opening().id, self.seat() + 1)
            }
            None if self.is_mid_turn() => write!(f, "{} to go on with the turn", describe(self.seat())),
            None => write!(f, "{} to move", describe(self.seat())),
        }
    }
}
