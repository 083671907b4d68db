//! The test that Gomocup's Judge gives a new entry: a few positions, and a game against itself.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use moku_games::{Game, Variant};
use moku_infer::Library;

use super::brain::Brain;
use super::wine::Wine;
use super::{Package, Target};
use crate::play::{choose_game, is_playable};

const SIZE: usize = 15;
const POSITION_TURN: Duration = Duration::from_millis(300);
const GAME_TURN: Duration = Duration::from_millis(20);
/// Games in which pieces move can last thousands of turns.
const TURN_OF_ANY_GAME: Duration = Duration::from_millis(5);

struct Position {
    rules: &'static [u32],
    moves: &'static str,
    /// If there are none, any legal move passes.
    answers: &'static [&'static str],
}

const POSITIONS: [Position; 4] = [
    Position { rules: &[0, 1, 4, 8, 9], moves: "h8h9i8i9j8j9k8k9", answers: &["g8", "l8"] },
    Position { rules: &[1], moves: "h8h9i8h10g8h11j13h12g14h14i15", answers: &["f8", "j8"] },
    // g9 is the trap: it would win, were it not forbidden.
    Position { rules: &[4], moves: "h8h9i7i9h10i6i11i12", answers: &[] },
    Position { rules: &[8, 9], moves: "h8f8g8f9i8f7j8l8", answers: &["f5", "f6", "f10", "f11"] },
];

/// How an entry test ended, if it did not fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryTest {
    /// The player passed.
    Passed {
        /// The positions that it answered.
        positions: usize,
        /// The moves of its game against itself.
        moves: usize,
    },
    /// The player is for Windows, and Wine is not installed.
    Skipped,
}

impl EntryTest {
    /// Tests `package` under the rules of the `networks` that it holds.
    pub fn run(package: &Package, networks: &Library) -> Result<Self> {
        let wine = if package.target == Target::Windows { Wine::find()? } else { None };
        if package.target == Target::Windows && wine.is_none() {
            return Ok(Self::Skipped);
        }
        let launch = |variant: &Variant, turn| Brain::launch(&package.program, wine.as_ref(), variant, turn);

        let rules: BTreeSet<u32> = networks.games().filter_map(Variant::gomocup_rule).collect();
        let mut positions = 0;
        for rule in rules {
            // A player of another game on this board cannot be asked about five in a row.
            let Ok(variant) = choose_game(networks, Some(rule), SIZE, SIZE) else { continue };
            let applies = |position: &&Position| position.rules.contains(&rule);
            for position in POSITIONS.iter().filter(applies).filter(|_| variant.gomocup_rule().is_some()) {
                launch(&variant, POSITION_TURN)
                    .and_then(|brain| position.test(brain, &variant))
                    .with_context(|| format!("in {variant} after {}", position.moves))?;
                positions += 1;
            }
        }

        let against_itself = |variant: &Variant| format!("in a game of {variant} against itself");
        let moves = if let Some(first) = networks.games().find(|game| is_playable(game)) {
            let rule = first.gomocup_rule().unwrap_or(0);
            let variant = choose_game(networks, Some(rule), first.width(), first.height())?;
            let brains = [launch(&variant, GAME_TURN)?, launch(&variant, GAME_TURN)?];
            play_game(brains, &variant).with_context(|| against_itself(&variant))?
        } else {
            let variant = networks.games().next().context("it has no game to play")?;
            let moves = launch(variant, TURN_OF_ANY_GAME).and_then(|brain| play_any_game(brain, variant));
            moves.with_context(|| against_itself(variant))?
        };
        Ok(Self::Passed { positions, moves })
    }
}

impl Position {
    fn test(&self, mut brain: Brain, variant: &Variant) -> Result<()> {
        let answer = variant.name(brain.ask(variant, &variant.parse_moves(self.moves)?, true)?);
        let is_right = self.answers.is_empty() || self.answers.contains(&&*answer);
        ensure!(is_right, "it played {answer}, not {}; train it for longer", self.answers.join(" or "));
        brain.end()
    }
}

/// Returns the number of moves.
fn play_game(mut brains: [Brain; 2], variant: &Variant) -> Result<usize> {
    let (mut game, mut actions) = (Game::new(variant), Vec::new());
    // The protocol has no pass, and the Judge calls Renju a draw before one is needed.
    while game.outcome().is_none() && game.legal() != [variant.pass()] {
        let action = brains[game.seat()].ask(variant, &actions, actions.len() < 2)?;
        game.play_unchecked(action);
        actions.push(action);
    }
    brains.into_iter().try_for_each(Brain::end)?;
    Ok(actions.len())
}

/// One program plays every seat through `MOKUTURN`. Returns the number of turns.
fn play_any_game(mut brain: Brain, variant: &Variant) -> Result<usize> {
    let mut game = Game::new(variant);
    while game.outcome().is_none() {
        brain.ask_turn(variant)?.into_iter().try_for_each(|action| game.try_play(action))?;
    }
    brain.end()?;
    Ok(game.plies() as usize)
}
