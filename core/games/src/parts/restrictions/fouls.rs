//! Renju's forbidden moves, or some of them.

use super::*;
use crate::stones::{Fouls, LineBits, LinesThrough, Restriction, TrialStones, is_foul};

const MOST_AXES: usize = 6;
/// The bit of a line's first cell.
const MARGIN: u32 = 8;

#[derive(Clone, Deserialize, Serialize)]
pub struct FoulRule {
    #[serde(rename = "forbid")]
    fouls: Fouls,
    #[serde(rename = "for")]
    colour: Colour,
    /// Whether a foul is allowed when it alone saves the game from being lost in the next turn.
    #[serde(rename = "unless_only_defence")]
    may_save: bool,
}

/// The board as the mover sees it, without a piece that has been lifted.
struct MoverLines<'a>(StateView<'a>, Cell);

impl LinesThrough<MOST_AXES> for MoverLines<'_> {
    fn through(&self, stones: &TrialStones) -> [(usize, u32, LineBits); MOST_AXES] {
        let Self(view, lifted) = *self;
        let mut lines = [(0, MARGIN, LineBits { own: 0, empty: 0, enemy: 0 }); MOST_AXES];
        for (slot, (line, place)) in lines.iter_mut().zip(view.board().lines_through(stones.cell as Cell)) {
            let mut bits = slot.2;
            for (&cell, bit) in view.board().lines[line].cells.iter().zip(MARGIN..) {
                let is_own = stones.cells().any(|other| other == usize::from(cell))
                    || cell != lifted && view.piece(cell) == Piece::stone(view.mover());
                bits.own |= u64::from(is_own) << bit;
                bits.empty |= u64::from(!is_own && (cell == lifted || view.is_empty(cell))) << bit;
            }
            *slot = (line, MARGIN + place as u32, bits);
        }
        lines
    }

    fn cell(&self, line: usize, bit: u32) -> usize {
        self.0.board().lines[line].cells[(bit - MARGIN) as usize].into()
    }
}

/// Whether `enemy` has won, or can win next turn however the turn in progress is finished.
fn is_lost_to(view: StateView, enemy: usize) -> bool {
    let is_lost_after = |click| {
        let mut next = view.state.without_history();
        view.rules.play(&mut next, view.rules.action(click));
        is_lost_to(view.with(&next), enemy)
    };
    match view.state.core.outcome {
        Some(outcome) => outcome == Outcome::Win(enemy as u8),
        None if view.mover() == enemy => view.can_win(),
        None => view.legal().into_iter().all(is_lost_after),
    }
}

impl FoulRule {
    fn is_foul(&self, view: StateView, made: Move) -> bool {
        // Any foul needs four stones near the cell.
        let near = view.board().rays(made.to).flat_map(|ray| ray.take(5));
        let stone = TrialStones { cell: made.to.into(), earlier: None };
        near.filter(|&cell| view.piece(cell) == Piece::stone(view.mover())).count() >= 4
            && is_foul(&MoverLines(view, made.from), &stone, self.fouls, true)
    }

    /// Where an overline is allowed and wins, it outranks a foul as a five does. Release 0.1.0 had only the double three
    /// alone, under which it does not.
    fn wins_by_overline(&self, view: StateView, step: &Step, made: Move) -> bool {
        if self.fouls.overline || !self.fouls.double_four {
            return false;
        }
        let mut next = view.state.without_history();
        step.apply(view.rules, &mut next, made);
        view.rules.test_goals(&mut next, true);
        next.core.outcome == Some(Outcome::Win(view.mover() as u8))
    }

    fn is_only_defence(&self, view: StateView, step: &Step, made: Move) -> bool {
        let (view, enemy) = (view.trial(view.state), 1 - view.mover());
        let is_lost = |state: &State| is_lost_to(view.with(state), enemy);
        let mut idle = view.state.without_history();
        view.rules.end_turn(&mut idle, true);
        let saves = |made| !is_lost(&view.after(step, made));
        is_lost(&idle)
            && saves(made)
            && !step.any_move_without(view, self, &mut |other| !self.is_foul(view, other) && saves(other))
    }
}

impl RestrictionPart for FoulRule {
    fn prepare(&mut self, builder: &mut Builder) -> Result<()> {
        let Fouls { double_three, double_four, overline } = self.fouls;
        demand(
            double_three || double_four || overline,
            "`forbid` is empty; name a foul, or leave the restriction out",
        )?;
        builder.board.need_edges()?;
        builder.need_two_colours()?;
        builder.searches_turns |= self.may_save;
        self.colour.resolve(builder)?;
        demand(
            builder.board.cells.iter().all(|&cell| builder.board.axes(cell).count() <= MOST_AXES),
            "`fouls` needs a board with at most six lines through a cell",
        )
    }

    fn allows(&self, view: StateView, step: &Step, made: Move) -> bool {
        self.colour.is_some_and(|colour| colour != view.mover())
            || !self.is_foul(view, made)
            || self.wins_by_overline(view, step, made)
            || self.may_save && !view.is_trial && self.is_only_defence(view, step, made)
    }

    fn for_bitboards(&self) -> Option<Restriction> {
        (self.fouls == Fouls::ALL && *self.colour == Some(0) && !self.may_save).then_some(Restriction::Renju)
    }

    fn describe(&self, words: Words) -> String {
        let Fouls { double_three, double_four, overline } = self.fouls;
        let all = [
            (double_three, "two open threes"),
            (double_four, "two fours"),
            (overline, "a line of six or more"),
        ];
        let fouls = listed(all.into_iter().filter_map(|(is_foul, name)| is_foul.then_some(name)), "or");
        let who = self.colour.map_or("a player".into(), |colour| words.colour(colour));
        let excuses = [
            only_if(!overline && double_four, " or a winning overline"),
            only_if(self.may_save, ", or is the only defence"),
        ];
        format!("{who} may not make {fouls} with one stone, unless it makes five{}", excuses.concat())
    }
}
