//! The cell must lie in a region, or outside it.

use super::RestrictionPart;
use crate::parts::prelude::*;

struct Zone {
    /// By place.
    allowed: Vec<bool>,
    /// Whether it is enough for the cell that is left to be allowed.
    either_end: bool,
}

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Box<dyn RestrictionPart>> {
    let board = &builder.board;
    let (inside, outside) = (table.get("inside"), table.get("outside"));
    let region = inside.xor(outside).ok_or_else(|| table.error("a zone has either `inside` or `outside`"))?;
    let key = if inside.is_some() { "inside" } else { "outside" };
    let cells: Vec<Cell> = match region.plain().to_lowercase().as_str() {
        "rim" => board.cells.iter().copied().filter(|&cell| board.is_on_rim(cell)).collect(),
        text if text.parse::<i64>().is_ok() => {
            let reach = region.number(key, 1..=2 * LONGEST)? as usize / 2;
            board.cells.iter().copied().filter(|&cell| board.distance_from_centre(cell) <= reach).collect()
        }
        _ => board.read_cells(region, key)?,
    };
    let allowed = (0..board.places() as Cell).map(|cell| cells.contains(&cell) == inside.is_some()).collect();
    Ok(Box::new(Zone { allowed, either_end: table.flag("either_end")? }))
}

impl RestrictionPart for Zone {
    fn allows(&self, _scene: Scene, _step: &Step, made: Move) -> bool {
        self.allowed[usize::from(made.to)]
            || self.either_end && self.allowed.get(usize::from(made.from)) == Some(&true)
    }

    fn keeps(&self, _board: &Board, map: &[Cell]) -> bool {
        self.allowed.iter().zip(map).all(|(&allowed, &image)| allowed == self.allowed[usize::from(image)])
    }
}
