//! Crosso's two rounds. In each, the seat with the first colour scores for every three alike in a row, of either
//! colour; then the board is cleared and the seats exchange colours.

use itertools::Itertools;

use super::{Decides, GoalPart};
use crate::Outcome;
use crate::parts::builder::RegisterUse;
use crate::parts::prelude::*;

struct Crosso {
    directions: Directions,
    first_score: Register,
}

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Box<dyn GoalPart>> {
    builder.need_two_colours(table)?;
    builder.exchanges_seats = true;
    let first_score = builder.register(
        table,
        RegisterUse { name: "score of the first round".into(), initial: 0, values: Vec::new() },
    )?;
    Ok(Box::new(Crosso { directions: Directions::read(table)?, first_score }))
}

impl GoalPart for Crosso {
    fn decides(&self) -> Decides {
        Decides::BetweenTurns
    }

    fn scores(&self, scene: Scene) -> Vec<usize> {
        let lines = scene.board().lines.iter().filter(|line| self.directions.include(scene.board(), line));
        let is_alike = |cells: &&[Cell]| {
            !scene.is_empty(cells[0]) && cells.iter().map(|&cell| scene.piece(cell)).all_equal()
        };
        vec![
            lines.flat_map(|line| line.cells.windows(3)).filter(is_alike).count(),
            self.first_score.get(scene.state).into(),
        ]
    }

    fn between_turns(&self, rules: &Rules, state: &mut State) -> Option<Outcome> {
        let cells = &rules.board().cells;
        if cells.iter().filter(|&&cell| state.piece(cell).is_empty()).count() > cells.len() % 2 {
            return None;
        }
        let scores = self.scores(Scene::new(rules, state));
        if state.core.stage > 0 {
            return Some(if scores[0] == scores[1] {
                Outcome::Draw
            } else {
                Outcome::Win(u8::from(scores[0] < scores[1]))
            });
        }
        self.first_score.set(state, scores[0] as u16);
        state.squares.fill(Default::default());
        (state.core.stage, state.core.swapped, state.core.mover) = (1, true, 0);
        None
    }
}
