use anyhow::Result;
use moku_games::{Action, Outcome};
use serde_json::json;

use crate::options::Output;
use crate::position::Position;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    position: Position,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    let record = args.position.record()?;
    let (game, variant) = (record.game(), &record.variant);
    let names = |actions: &[Action]| actions.iter().map(|&action| variant.name(action)).collect::<Vec<_>>();
    let colour_of = |seat: usize| variant.colour_name(game.colour_of(seat));
    let winner = |outcome: Option<Outcome>| {
        outcome.map(|outcome| if let Outcome::Win(seat) = outcome { colour_of(seat.into()) } else { "draw" })
    };
    let (is_running, turns) = (game.outcome().is_none(), game.plies() - record.start().plies());
    let report = json!({
        "game": variant.to_string(),
        "setup": record.setup.as_ref().map(|setup| {
            let stone = |&(cell, colour)| (variant.name(cell), json!(variant.colour_name(colour)));
            setup.stones.iter().map(stone).collect::<serde_json::Map<_, _>>()
        }),
        "moves": names(&record.actions),
        "turns": record.start().format_turns(&record.actions),
        "reconstructed": variant.is_reconstructed(),
        "plies": turns,
        "to_move": is_running.then(|| variant.colour_name(game.colour())),
        "seat": is_running.then(|| game.seat() + 1),
        "legal": names(&game.legal()),
        "forbidden": names(&game.forbidden()),
        "winner": winner(game.outcome()),
        "recorded_winner": winner(record.result),
        "players": record.players,
    });
    args.output.print(&report, || {
        let from = if record.setup.is_some() { " from a set-up position" } else { "" };
        let mut text = format!("{}, after {turns} turns{from}", variant.title());
        if !record.players.is_empty() {
            text += &format!(": {}", record.players.join(" against "));
        }
        text += &format!("\n{game}\n");
        if !game.forbidden().is_empty() {
            text += &format!("forbidden (#): {}\n", variant.format_moves(&game.forbidden()));
        }
        if let Some(winner) = winner(record.result).filter(|_| is_running) {
            text += &format!("the record gives the result as: {winner}\n");
        }
        text
    })
}
