//! A player who cannot win at once must stop the next player from doing so.

use super::*;

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
enum By {
    /// The turn must leave the next player no win, if any turn can.
    Turn,
    /// Taking one of that player's winning cells is demanded, and enough.
    Cell,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct MustBlock {
    by: By,
}

impl RestrictionPart for MustBlock {
    fn prepare(&mut self, builder: &mut Builder) -> Result<()> {
        builder.searches_turns = true;
        Ok(())
    }

    fn binds(&self, view: StateView) -> bool {
        let next = || view.with_mover(view.rules.next_in_play(view.state));
        // A piece that moves can also uncover a win, which only trying each move shows.
        let is_threatened =
            || self.by == By::Turn && view.rules.shared.pieces_move || view.with(&next()).can_win();
        !view.is_trial && is_threatened() && !view.can_win()
    }

    fn allows(&self, view: StateView, step: &Step, made: Move) -> bool {
        let (view, colour) = (view.trial(view.state), view.rules.next_in_play(view.state));
        if self.by == By::Cell {
            let wins_there = |rule: &PieceRule| {
                let mut taken = view.with_mover(colour);
                taken.set(made.to, rule.piece(view.rules, colour));
                view.rules.test_goals(&mut taken, true);
                taken.core.outcome == Some(Outcome::Win(colour as u8))
            };
            let (stone, pieces) = (PieceRule::Own(0), &view.rules.shared.pieces);
            return if pieces.contains(&stone) { wins_there(&stone) } else { pieces.iter().any(wins_there) };
        }
        let next = view.after(step, made);
        next.core.way.is_some() || !view.with(&next).can_win()
    }

    fn is_waivable(&self) -> bool {
        true
    }

    fn for_bitboards(&self) -> Option<Restriction> {
        (self.by == By::Cell).then_some(Restriction::MustBlock)
    }

    fn describe(&self, _words: Words) -> String {
        match self.by {
            By::Turn => "a player who cannot win at once must leave the next player no win".into(),
            By::Cell => {
                "a player who cannot win at once must take a cell on which the next player would win".into()
            }
        }
    }
}
