//! A position, from its moves.

use std::time::{Duration, Instant};

use anyhow::Result;
use moku_base::require;
use moku_games::{Action, Game, Outcome, Variant};
use moku_view::Snapshot;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::App;
use crate::guide::Guide;

const MOST_ACTIONS: usize = 20_000;
/// Some rules look far ahead to tell whether a move is legal.
const LONGEST_REPLAY: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    game: String,
    #[serde(default)]
    moves: String,
    /// How many of the moves to play; by default all.
    at: Option<usize>,
}

/// The seat that won, unless it is a draw.
pub fn winner(outcome: Outcome) -> Option<u8> {
    if let Outcome::Win(seat) = outcome { Some(seat) } else { None }
}

/// Reads and checks `moves`, and gives them with the position that they reach.
pub fn replay(variant: &Variant, moves: &str) -> Result<(Vec<Action>, Game)> {
    let (actions, mut game, started) = (variant.parse_moves(moves)?, Game::new(variant), Instant::now());
    require!(actions.len() <= MOST_ACTIONS, "the game is longer than the limit of {MOST_ACTIONS} moves");
    for (&action, count) in actions.iter().zip(1..) {
        // The earlier moves may be those of a stored game.
        if count < actions.len() { game.replay(action) } else { game.try_play(action) }?;
        require!(
            started.elapsed() < LONGEST_REPLAY,
            "these rules take too long to replay; use a smaller board"
        );
    }
    Ok((actions, game))
}

pub fn describe(app: &App, request: Request) -> Result<Value> {
    let variant = app.variant(&request.game)?;
    let (actions, _) = replay(&variant, &request.moves)?;
    let at = request.at.unwrap_or(actions.len()).min(actions.len());

    let (mut game, mut turns) = (Game::new(&variant), Vec::new());
    let (mut shown, mut snapshot) = (game.clone(), Snapshot::of(&game));
    let (mut before, mut first) = (game.clone(), 0);
    for (&action, end) in actions.iter().zip(1..) {
        game.play_unchecked(action);
        if end == at {
            (shown, snapshot) = (game.clone(), Snapshot::after(&before, &actions[first..end]));
        }
        if game.plies() != before.plies() || end == actions.len() {
            let (text, seat) = (before.format_turns(&actions[first..end]), before.seat());
            let colour = game.colour_of(seat);
            turns.push(json!({ "text": text, "start": first, "end": end, "seat": seat, "colour": colour }));
            (before, first) = (game.clone(), end);
        }
    }
    let guide = Guide::of(&shown);
    Ok(json!({
        "moves": actions.iter().map(|&action| variant.name(action)).collect::<Value>(),
        "at": at,
        "turns": turns,
        "snapshot": snapshot,
        "seat": shown.outcome().is_none().then(|| shown.seat()),
        "winner": shown.outcome().and_then(winner),
        "colours": (0..variant.seats()).map(|seat| shown.colour_of(seat)).collect::<Value>(),
        "in_opening": shown.in_opening(),
        "task": guide.task(),
        "options": guide.options,
    }))
}
