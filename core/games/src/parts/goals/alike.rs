//! A run of shared pieces that are alike wins for the mover.

use super::*;

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
enum By {
    Kind,
    Letter,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Alike {
    length: Length,
    by: By,
    /// By kind, a bit for each trait that it has. Pieces are alike if they share one.
    #[serde(skip)]
    traits: Vec<u128>,
}

impl GoalPart for Alike {
    fn prepare(&mut self, builder: &mut Builder) -> Result<()> {
        self.traits = vec![0; builder.kinds.len()];
        for kind in (0..self.traits.len()).filter(|&kind| builder.kinds[kind].1) {
            // Each of the first four letters of a name stands for the value of one attribute.
            let letters = builder.kinds[kind].0.bytes().zip(0..4);
            let letters = letters.map(|(letter, place)| 1 << (26 * place + u32::from(letter - b'a')));
            self.traits[kind] = if self.by == By::Letter { letters.sum() } else { 1 << kind };
        }
        need_room(&builder.board, self.length)
    }

    fn find(&self, view: StateView, changed: &[Cell], found: Found) {
        for_windows(view.board(), changed, self.length.get(), |cells| {
            if cells.iter().fold(!0, |shared, &cell| shared & self.traits[view.piece(cell).kind()]) != 0 {
                found(view.mover(), cells);
            }
        });
    }

    fn winning_sets(&self, board: &Board) -> usize {
        windows(board, self.length.get(), Directions::All)
    }
}
