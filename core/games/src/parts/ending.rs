//! The end of a turn, and of the game.

use super::goals::Decides;
use super::prelude::*;

/// What happens to a player who has no turn to play.
#[derive(Clone, Copy, PartialEq, Serialize)]
enum Stuck {
    Draw,
    Loss,
    Win,
    /// A draw if nobody can move.
    Pass,
    WinFor(usize),
}

/// What happens when a move completes the goal for several colours.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Both {
    /// A winning goal outranks a losing one. Otherwise it is a draw.
    Win,
    Draw,
    Mover,
    Opponent,
    Continue,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Tested {
    Move,
    Turn,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Ending {
    #[serde(skip_serializing)]
    pub at: Location,
    tested: Option<Tested>,
    both: Both,
    #[serde(rename(deserialize = "stuck"), skip_serializing)]
    stuck_names: Option<At<Vec<Text>>>,
    #[serde(skip_deserializing)]
    stuck: Vec<Stuck>,
    full_board_draws: bool,
    /// The turns after which a game that can cycle is a draw.
    max_plies: Option<Number<1, 5000>>,
    #[serde(skip)]
    most_turns: usize,
}

impl Ending {
    pub fn prepare(
        &mut self,
        builder: &mut Builder,
        counts_points: bool,
        has_mixed_goals: bool,
    ) -> Result<()> {
        let outcomes =
            [("draw", Stuck::Draw), ("loss", Stuck::Loss), ("win", Stuck::Win), ("pass", Stuck::Pass)];
        let winners =
            builder.colours.iter().zip(0..).map(|(name, colour)| (name.as_str(), Stuck::WinFor(colour)));
        let outcomes: Vec<_> = outcomes.into_iter().chain(winners).collect();
        // A draw leaves the result to the points. With more than two players a loss would name no winner.
        let usual = match (builder.pieces_move && !counts_points, builder.colours.len()) {
            (false, _) => Stuck::Draw,
            (true, 2) => Stuck::Loss,
            (true, _) => Stuck::Pass,
        };
        self.stuck = vec![usual; builder.colours.len()];
        if let Some(names) = &self.stuck_names {
            let names = builder.for_each_colour("stuck", names)?;
            self.stuck = names.iter().map(|name| name.choose("result", &outcomes)).try_collect()?;
        }
        self.tested.get_or_insert(if builder.pieces_move { Tested::Turn } else { Tested::Move });
        if self.both == Both::Win && !has_mixed_goals {
            self.both = Both::Draw;
        }
        builder.can_cycle |= self.max_plies.is_some();
        self.most_turns = self.max_plies.map_or((4 * builder.board.cells.len()).max(200), Number::get);
        if self.stuck.contains(&Stuck::Loss) { self.at.blame(builder.need_two_colours()) } else { Ok(()) }
    }

    #[inline]
    pub fn after_each_move(&self) -> bool {
        self.tested == Some(Tested::Move)
    }

    pub fn has_passes(&self) -> bool {
        self.stuck.contains(&Stuck::Pass)
    }

    /// Whether a player who has no turn may win or lose by that.
    pub fn lets_stuck_decide(&self) -> bool {
        self.stuck.iter().any(|stuck| !matches!(stuck, Stuck::Draw | Stuck::Pass))
    }

    /// Whether a goal wins at once and a full board draws, and nothing else ends the game. `passes` says that a
    /// player can be without a move before then.
    pub fn is_usual(&self, passes: bool) -> bool {
        self.after_each_move()
            && self.stuck.iter().all(|&stuck| stuck == Stuck::Pass || stuck == Stuck::Draw && !passes)
    }
}

impl Rules {
    /// Tests the goals on what has changed.
    pub(crate) fn test_goals(&self, state: &mut State, is_turn_end: bool) {
        // Where play goes on past completed goals, those must be found again.
        let changed = if self.ending.both == Both::Continue {
            self.board().cells.clone()
        } else {
            std::mem::take(&mut state.changed)
        };
        // By rank: the goals that count first, and the losing goals that yield to them.
        let (mut winners, mut survivors, mut standing, mut losers) = ([0_u8; 2], [0; 2], 0, 0);
        let in_play = self.in_play(state);
        for goal in &self.goals {
            let verdict = goal.verdict(StateView::new(self, state), &changed, is_turn_end);
            let rank = usize::from(goal.is_misere && self.ending.both == Both::Win);
            winners[rank] |= verdict.winners & in_play;
            losers |= verdict.losers & in_play;
            survivors[rank] |= verdict.survivors;
            standing |= verdict.standing;
        }
        state.changed = changed;
        state.changed.clear();
        state.core.standing = standing | if is_turn_end { 0 } else { state.core.standing };
        let winners = winners.into_iter().chain(survivors).find(|&colours| colours != 0).unwrap_or(0);
        let win_among = |colours: u8| {
            let is_alone = colours.count_ones() == 1;
            Some(if is_alone { Outcome::Win(colours.trailing_zeros() as u8) } else { Outcome::Draw })
        };
        let mover = 1 << state.core.mover;
        state.core.outcome = state.core.outcome.or(match self.ending.both {
            _ if winners == 0 => None,
            _ if winners.count_ones() == 1 => win_among(winners),
            Both::Win | Both::Draw => Some(Outcome::Draw),
            Both::Mover => win_among(winners & mover),
            Both::Opponent => win_among(winners & !mover),
            Both::Continue => None,
        });
        if losers != 0 && state.core.outcome.is_none() {
            state.core.outcome = self.eliminate(state, losers);
        }
    }

    /// Forgets what belongs to the turn in progress.
    pub(super) fn close_turn(&self, state: &mut State) {
        state.age_marks();
        let core = &mut state.core;
        (core.way, core.step, core.count, core.lifted, core.last, core.recalled) =
            (None, 0, 0, None, Move::default(), [core.recalled[1], 0]);
        state.changed.clear();
    }

    /// In a look ahead, only the goals end the game.
    pub(super) fn end_turn(&self, state: &mut State, is_trial: bool) {
        if state.core.outcome.is_none() {
            self.test_goals(state, true);
        }
        self.close_turn(state);
        let (horizon, period) = (self.shared.horizon, self.shared.period);
        // The turns of those who are out still count, so that conditions keep their places in the round.
        loop {
            state.core.mover = self.colour_after(state.mover()) as u8;
            state.core.turn += 1;
            state.core.turn -= if state.core.turn >= horizon + period { period } else { 0 };
            if state.core.outcome.is_some() || self.is_in_play(state, state.mover()) {
                break;
            }
        }
        if state.core.outcome.is_none() && !is_trial {
            state.core.outcome =
                self.settle(state).or_else(|| self.begin_turn(state).then_some(Outcome::Draw));
        }
        if state.core.outcome.is_some() {
            self.shared.given.into_iter().for_each(|given| given.set(state, 0));
        }
    }

    /// The outcome of a game in which no goal has been reached, if it cannot go on.
    pub(super) fn settle(&self, state: &mut State) -> Option<Outcome> {
        self.steps().flat_map(|step| &step.effects).for_each(|effect| effect.between_turns(self, state));
        self.goals
            .iter()
            .find_map(|goal| goal.result(goal.part.between_turns(self, state)))
            .or_else(|| self.if_stuck(StateView::new(self, state)))
    }

    pub(super) fn if_stuck(&self, view: StateView) -> Option<Outcome> {
        if self.ending.full_board_draws && !self.board().cells.iter().any(|&cell| view.is_empty(cell)) {
            return Some(Outcome::Draw);
        } else if view.can_move() {
            return None;
        }
        let winner = match self.ending.stuck[view.mover()] {
            Stuck::Pass => {
                let mut others = (0..self.colours())
                    .filter(|&colour| colour != view.mover() && self.is_in_play(view.state, colour));
                let goes_on = |colour| {
                    self.ending.stuck[colour] != Stuck::Pass || view.with(&view.with_mover(colour)).can_move()
                };
                if others.any(goes_on) {
                    return None;
                }
                None
            }
            Stuck::Draw => None,
            Stuck::Loss => Some(1 - view.mover()),
            Stuck::Win => Some(view.mover()),
            Stuck::WinFor(colour) => Some(colour).filter(|&colour| self.is_in_play(view.state, colour)),
        };
        let by_score = || self.goals.iter().find_map(|goal| goal.result(goal.part.at_the_end(view)));
        Some(winner.map(|colour| Outcome::Win(colour as u8)).or_else(by_score).unwrap_or(Outcome::Draw))
    }

    /// Works out from the last position why a game ended with `outcome`, so that play need not record it.
    pub fn cause_of(&self, state: &State, outcome: Outcome) -> crate::Ending {
        let view = StateView::new(self, state);
        // Some goals count for whoever completes them, so they are shown the last turn's mover.
        let last_turn = view.with_mover((view.mover() + self.colours() - 1) % self.colours());
        let win_of =
            |colour| self.goals.iter().find_map(|goal| goal.describe_win(view.with(&last_turn), colour));
        let settles = |goal: &&super::goals::Goal| {
            goal.part.between_turns(self, &mut state.without_history()).is_some()
        };
        if let Outcome::Win(colour) = outcome
            && let Some(made) = win_of(colour.into())
        {
            crate::Ending::Goal(made)
        } else if state.history.ends_in_repetition() {
            crate::Ending::Repetition
        } else if self.turns_left(state) == Some(0) {
            crate::Ending::TurnLimit
        } else if self.ending.both != Both::Continue && (0..self.colours()).filter_map(win_of).count() > 1 {
            crate::Ending::BothGoals
        } else if !view.scores().is_empty()
            && matches!(self.ending.stuck[view.mover()], Stuck::Draw | Stuck::Pass)
        {
            crate::Ending::Points
        } else if let Some(goal) = self.goals.iter().find(settles) {
            crate::Ending::Goal(goal.part.name().into())
        } else if self.board().cells.iter().any(|&cell| view.is_empty(cell)) {
            crate::Ending::NoMove
        } else {
            crate::Ending::FullBoard
        }
    }

    /// How else a game ends, as clauses.
    pub(super) fn describe_ending(&self, words: Words) -> Vec<String> {
        let (ending, mut clauses) = (&self.ending, Vec::<String>::new());
        let has_long_turns =
            self.ways.iter().any(|way| way.steps.iter().map(Step::most_ever).sum::<usize>() > 1);
        if has_long_turns && !ending.after_each_move() {
            clauses.push("goals count only at the end of a turn".into());
        }
        let has_mixed_goals = !self.goals.iter().map(|goal| goal.is_misere).all_equal();
        let only_adds = self.steps().all(|step| step.action.places_own_stone() && step.effects.is_empty());
        if has_mixed_goals && (ending.both == Both::Win || self.colours() > 2) {
            clauses.push("a move that reaches both a winning and a losing goal wins".into());
        } else if has_mixed_goals || !only_adds {
            let result = match ending.both {
                Both::Win | Both::Draw => "it is a draw",
                Both::Mover => "the mover wins",
                Both::Opponent => "the mover loses",
                Both::Continue => "play goes on",
            };
            clauses.push(format!("if the goals name several winners at once, {result}"));
        }
        if self.shared.eliminated.is_some() {
            clauses.push("the pieces of a player who is out stay, and the last player left wins".into());
        }
        clauses.extend(ending.full_board_draws.then(|| "a full board is a draw".into()));
        let counts_points = self.goals.iter().any(|goal| goal.part.decides() == Decides::AtTheEnd);
        let end = if counts_points { "play is over" } else { "it is a draw" };
        let if_stuck = |who: String, stuck: Stuck| match stuck {
            Stuck::Draw => format!("if {who} has no move, {end}"),
            Stuck::Loss => format!("if {who} has no move, that player loses"),
            Stuck::Win => format!("if {who} has no move, that player wins"),
            Stuck::Pass => format!("if {who} has no move, that player passes, and if nobody has one, {end}"),
            Stuck::WinFor(colour) => format!("if {who} has no move, {} wins", words.colour(colour)),
        };
        match ending.stuck.iter().all_equal_value() {
            Ok(&stuck) => clauses.push(if_stuck("the mover".into(), stuck)),
            Err(_) => clauses.extend(
                ending.stuck.iter().zip(0..).map(|(&stuck, colour)| if_stuck(words.colour(colour), stuck)),
            ),
        }
        if self.shared.can_cycle {
            let turns = counted(ending.most_turns, "turn");
            clauses.push(format!(
                "the game is drawn when a position occurs for the third time, or after {turns}"
            ));
        }
        clauses
    }

    /// The turns that may still be played, the current one included, if there is a limit.
    pub fn turns_left(&self, state: &State) -> Option<usize> {
        self.shared.can_cycle.then(|| (self.ending.most_turns + 1).saturating_sub(state.history.turns()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn judging_what_changed_misses_no_goal_that_the_whole_board_shows() {
        let mut rng = fastrand::Rng::with_seed(1);
        for entry in crate::catalogue() {
            let variant: crate::Variant = entry.id.parse().unwrap();
            let (rules, mut state) = (variant.parts(), variant.parts().start(0));
            for _ in 0..1000 {
                let click = StateView::new(rules, &state).random_click(&mut rng);
                let is_turn_over = rules.click(&mut state, click);
                if state.core.outcome.is_some() {
                    state = rules.start(0);
                } else if is_turn_over && rules.ending.both != Both::Continue {
                    let (view, cells) = (StateView::new(rules, &state), &rules.board().cells);
                    let is_missed =
                        |goal: &&super::super::goals::Goal| goal.verdict(view, cells, false).winners != 0;
                    assert_eq!(
                        rules.goals.iter().find(is_missed).map(|goal| goal.part.name()),
                        None,
                        "{variant}"
                    );
                }
            }
        }
    }
}
