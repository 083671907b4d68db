//! A run of shared pieces that are alike wins for the mover.

use super::{Found, GoalPart, for_windows, windows};
use crate::parts::prelude::*;

struct Alike {
    length: usize,
    /// By kind, a bit for each trait that it has. Pieces are alike if they share one.
    traits: Vec<u128>,
}

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Box<dyn GoalPart>> {
    let (length, by_letter) =
        (table.number("length", 2..=LONGEST)?, table.choice("by", &[("kind", false), ("letter", true)])?);
    table.demand(windows(&builder.board, length, Directions::All) > 0, "the line does not fit the board")?;
    let mut traits = vec![0; builder.kinds.len()];
    for kind in (0..traits.len()).filter(|&kind| builder.kinds[kind].1) {
        // Each of the first four letters of a name stands for the value of one attribute.
        let letters = builder.kinds[kind]
            .0
            .bytes()
            .zip(0..4)
            .map(|(letter, place)| 1 << (26 * place + u32::from(letter - b'a')));
        traits[kind] = if by_letter { letters.sum() } else { 1 << kind };
    }
    Ok(Box::new(Alike { length, traits }))
}

impl GoalPart for Alike {
    fn find(&self, scene: Scene, changed: &[Cell], found: Found) {
        for_windows(scene.board(), changed, self.length, |cells| {
            if cells.iter().fold(!0, |shared, &cell| shared & self.traits[scene.piece(cell).kind()]) != 0 {
                found(scene.mover(), cells);
            }
        });
    }

    fn winning_sets(&self, board: &Board) -> usize {
        windows(board, self.length, Directions::All)
    }
}
