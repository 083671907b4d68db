//! Given pieces on consecutive cells of a line, read either way. A sequence of a colour's own pieces wins for that
//! colour; one of shared pieces wins for the colour in `owner`, or else for the mover.

use super::{Begun, Found, GoalPart, for_windows, windows};
use crate::parts::actions::pieces_in;
use crate::parts::prelude::*;

struct Sequence {
    /// For each cell, the pieces that will do.
    pattern: Vec<Vec<PieceRule>>,
    owner: Option<usize>,
    is_shared: bool,
}

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Box<dyn GoalPart>> {
    let (node, names) = (table.need("pieces")?, builder.piece_names());
    let names: Vec<_> = names.iter().map(|(name, rule)| (name.as_str(), *rule)).collect();
    let piece = |word: &str| {
        Node { value: crate::file::Value::Text(word.into()), place: node.place.clone() }
            .choice("pieces", &names)
    };
    let places = node.text("pieces")?.split([' ', '-']).filter(|place| !place.is_empty());
    let pattern =
        places.map(|place| place.split('/').map(piece).collect()).collect::<Result<Vec<Vec<_>>>>()?;
    table.demand(
        pattern.len() >= 2 && windows(&builder.board, pattern.len(), Directions::All) > 0,
        "a sequence has two or more pieces, and fits the board",
    )?;
    let is_shared = pattern.iter().flatten().all(|rule| matches!(rule, PieceRule::Fixed(_)));
    let owner = table.get("owner").map(|node| builder.colour(node, "owner")).transpose()?;
    Ok(Box::new(Sequence { pattern, owner, is_shared }))
}

impl Sequence {
    /// Whether the piece on `cell` is one of those that `rules` name.
    fn fits(scene: Scene, colour: usize, cell: Cell, rules: &[PieceRule]) -> bool {
        let pieces = pieces_in(scene.rules, scene.state.square(cell));
        rules.iter().any(|rule| pieces.contains(&rule.piece(scene.rules, colour)))
    }

    fn is_open_to(&self, scene: Scene, colour: usize) -> bool {
        self.owner.or(self.is_shared.then_some(scene.mover())).is_none_or(|only| only == colour)
    }
}

impl GoalPart for Sequence {
    fn find(&self, scene: Scene, changed: &[Cell], found: Found) {
        for colour in (0..scene.rules.colours()).filter(|&colour| self.is_open_to(scene, colour)) {
            let fits = |(&cell, rules): (&Cell, &Vec<PieceRule>)| Self::fits(scene, colour, cell, rules);
            for_windows(scene.board(), changed, self.pattern.len(), |cells| {
                if cells.iter().zip(&self.pattern).all(fits)
                    || cells.iter().rev().zip(&self.pattern).all(fits)
                {
                    found(colour, cells);
                }
            });
        }
    }

    fn shows_progress(&self) -> bool {
        true
    }

    fn progress(&self, scene: Scene, colour: usize, begun: Begun) {
        if !self.is_open_to(scene, colour) {
            return;
        }
        let length = self.pattern.len();
        let may_fit = |(&cell, rules): (&Cell, &Vec<PieceRule>)| {
            scene.is_empty(cell) || Self::fits(scene, colour, cell, rules)
        };
        for cells in scene.board().lines.iter().flat_map(|line| line.cells.windows(length)) {
            let lacking = cells.iter().filter(|&&cell| scene.is_empty(cell)).count();
            if lacking < length
                && (cells.iter().zip(&self.pattern).all(may_fit)
                    || cells.iter().rev().zip(&self.pattern).all(may_fit))
            {
                begun(cells, lacking);
            }
        }
    }
}
