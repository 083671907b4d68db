//! The place of a move within its sub-board names the sub-board of the next turn's move, if that has room for one.

use super::*;

#[derive(Clone, Deserialize, Serialize)]
pub struct Sent {
    #[serde(skip)]
    boards: SubBoards,
}

impl RestrictionPart for Sent {
    fn prepare(&mut self, builder: &mut Builder) -> Result<()> {
        self.boards = SubBoards::of(&builder.board)?;
        demand(
            self.boards.layout == builder.board.layer_size(),
            "`sent` needs a sub-board for each cell of one; make `across` their columns and `down` their rows",
        )
    }

    fn allows(&self, view: StateView, _step: &Step, made: Move) -> bool {
        view.state.has(made.to, Marks::RECALLED)
    }

    fn after(&self, _rules: &Rules, state: &mut State, made: Move) {
        let (_, within) = self.boards.home(made.to);
        self.boards.cells[within].iter().for_each(|&cell| state.mark(cell, Marks::NOTED));
    }

    fn is_waivable(&self) -> bool {
        true
    }

    fn describe(&self, _words: Words) -> String {
        "the cell must be in the sub-board that lies among the others as a move of the previous turn lay within its own"
            .into()
    }
}
