//! A position drawn in plain text.

use std::fmt;

use crate::notation::column_name;
use crate::stones::Restriction;
use crate::{Game, Outcome, Variant};

impl Variant {
    /// The letter that stands for a colour in diagrams.
    pub fn symbol(&self, colour: usize) -> char {
        match self.colour_name(colour) {
            "black" => 'X',
            "white" => 'O',
            _ => 'R',
        }
    }
}

/// Draws the board, with `#` for a forbidden point and `?` for an offer, and says whose turn it is.
impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let variant = self.variant();
        let pitch = column_name(variant.width() - 1).len() + 1;
        let header: String = (0..variant.width()).map(|x| format!("{:>pitch$}", column_name(x))).collect();
        writeln!(f, "  {header}")?;
        let forbidden = self.forbidden();
        let floor_is_first = variant.definition().restriction == Restriction::Gravity;
        for row in 0..variant.height() {
            let y = if floor_is_first { variant.height() - 1 - row } else { row };
            write!(f, "{:2}", y + 1)?;
            for cell in (0..variant.width()).filter_map(|x| variant.cell(x, y)) {
                let symbol = match self.colour_at(cell) {
                    Some(colour) => variant.symbol(colour),
                    None if forbidden.contains(&cell) => '#',
                    None if self.offers().contains(&cell) => '?',
                    None => '.',
                };
                write!(f, "{symbol:>pitch$}")?;
            }
            writeln!(f)?;
        }
        let describe = |seat: usize| {
            let colour = self.colour_of(seat);
            format!("{} ({}, player {})", variant.colour_name(colour), variant.symbol(colour), seat + 1)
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
            None => write!(f, "{} to move", describe(self.seat())),
        }
    }
}
