//! One step of the Soosyrv-8 opening as Yixin-Board asks for it, searched action by action like any other position.

use anyhow::{Context, Result, ensure};
use moku_games::{Action, Button, Game, Variant};

use super::{Task, Thinker};
use crate::protocol::{Dialect, Point};

const MOST_OFFERS: usize = 8;

pub(crate) struct SoosyrvStep {
    /// From 1 to 6.
    step: usize,
    game: Game,
}

impl SoosyrvStep {
    /// `points` are the stones in playing order, and in step 6 the offers after them. The board does not tell who
    /// chose which colour, and need not: the player is whoever acts.
    pub fn new(
        variant: &Variant,
        dialect: Dialect,
        step: usize,
        offers: usize,
        points: &[Point],
    ) -> Result<Self> {
        let stones = [0, 3, 3, 4, 4, 4][step - 1];
        let offers = if step == 6 { points.len().saturating_sub(stones) } else { offers };
        let count = stones + if step == 6 { offers } else { 0 };
        ensure!(
            points.len() == count,
            "step {step} of Soosyrv-8 follows {count} stones, not {}",
            points.len()
        );
        ensure!(step < 4 || (1..=MOST_OFFERS).contains(&offers), "the offers number from 1 to {MOST_OFFERS}");
        let cell = |&point| dialect.cell(variant, point).with_context(|| format!("{point} is off the board"));
        let mut actions = points.iter().map(cell).collect::<Result<Vec<_>>>()?;
        let choices =
            [(5, 4, Button::TakeBlack), (4, 4, Button::Offers(offers as u8)), (3, 3, Button::TakeWhite)];
        for (_, place, button) in choices.into_iter().filter(|&(from_step, ..)| step >= from_step) {
            actions.insert(place, button.into());
        }
        Ok(Self { step, game: Game::from_actions(&variant.with("opening", "soosyrv-8")?, &actions)? })
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The replies, each of which follows `MESSAGE SOOSORV`.
    pub fn play(mut self, thinker: &mut Thinker, task: Task) -> Vec<String> {
        let mut actions: Vec<Action> = Vec::new();
        // How many offers are left is not known here, so each has a third of the time that is.
        while actions.len() < [3, 1, 2, 1, 1, 1][self.step - 1] || self.step == 5 && self.game.is_offering() {
            let parts = if matches!(self.step, 1 | 3 | 5) { 3 } else { 1 };
            // A book would need to know who chose which colour.
            actions.push(
                thinker.think(&self.game, Task { time: task.time.part(parts), uses_book: false, ..task }),
            );
            self.game.play_unchecked(actions[actions.len() - 1]);
        }
        let point = |&action| task.settings.dialect.point(self.game.variant(), action);
        let mut points = actions.iter().filter_map(point).map(|Point { x, y }| format!("{x} {y}"));
        let answer = |swap| if actions[0].button() == Some(swap) { 'Y' } else { 'N' };
        match (self.step, actions[actions.len() - 1].button()) {
            (1, _) => points.zip(1..).map(|(point, number)| format!("MOVE{number} {point}")).collect(),
            (2, _) => vec![format!("SWAP1 {}", answer(Button::TakeBlack))],
            (3, Some(Button::Offers(count))) => {
                points.map(|point| format!("MOVE4 {point} {count}")).collect()
            }
            (4, _) => vec![format!("SWAP2 {}", answer(Button::TakeWhite))],
            (5, _) => {
                let lines = ["REFRESH".into()].into_iter().chain(points).chain(["DONE".into()]);
                lines.map(|line| format!("MOVE5 {line}")).collect()
            }
            _ => points.next().map(|point| format!("MOVE5C {point}")).into_iter().collect(),
        }
    }
}
