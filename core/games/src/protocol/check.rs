//! Which games an opening protocol fits.

use anyhow::Result;
use moku_base::require;

use super::{Protocol, Step, Zone};
use crate::parts::Rules;

impl Protocol {
    pub(crate) fn check(&self, rules: &Rules) -> Result<()> {
        let (id, board) = (self.id, rules.board());
        let has_two_plain_seats =
            rules.colours() == 2 && !rules.has_schedule() && !rules.shared.exchanges_seats;
        require!(
            self.steps.is_empty() || has_two_plain_seats,
            "the opening `{id}` needs two players and one stone a turn; leave it out for this game"
        );
        let mut stones = 0;
        for step in &self.steps {
            stones += usize::from(matches!(step, Step::Place(..) | Step::Pick));
            let is_about_cells = !matches!(step, Step::Choose(..) | Step::Place(_, Zone::Anywhere));
            require!(
                !is_about_cells || rules.is_one_stone_a_turn(),
                "the opening `{id}` needs an empty board and one stone a turn; try `pie`, `three-move-swap` or `swap`"
            );
            if let Step::Place(_, zone @ (Zone::Inside(side) | Zone::Outside(side))) = step {
                let needed = if matches!(zone, Zone::Outside(_)) { side + 2 } else { *side };
                let (width, height) = board.layer_size();
                require!(
                    !rules.shared.has_floor,
                    "the opening `{id}` has central zones, which falling stones cannot reach; try `swap` or `swap2`"
                );
                require!(
                    width.min(height) >= needed,
                    "the opening `{id}` needs a board of at least {needed}x{needed}"
                );
            }
        }
        require!(
            stones < board.cells.len(),
            "the opening `{id}` places up to {stones} stones, which fills the board; use a larger one"
        );
        Ok(())
    }
}
