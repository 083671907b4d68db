//! Record files, which travel inside requests and answers.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use moku_base::{input_error, require};
use moku_games::Outcome;
use moku_games::records::{self, Contents, Format, Record};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{App, position};

const MOST_BYTES: usize = 1 << 20;
const MOST_LISTED: usize = 1000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Read {
    /// Only a hint at the format.
    name: String,
    base64: String,
    /// For the formats that state no rules.
    game: String,
    /// Whether `game` holds for the others too.
    #[serde(default)]
    overrule: bool,
}

pub fn read(app: &App, request: Read) -> Result<Value> {
    let bytes =
        BASE64_STANDARD.decode(&request.base64).map_err(|error| input_error!("`base64` is not: {error}"))?;
    require!(bytes.len() <= MOST_BYTES, "the record is larger than the page's limit of 1 MiB");
    let variant = app.rulebook.get(&request.game)?;
    let has_no_rules =
        matches!(Format::of_file(request.name.as_ref(), &bytes), Format::Pos | Format::Offsets);
    let given = (request.overrule || has_no_rules).then_some(&variant);
    let Contents { records, warning, .. } = records::from_bytes(&request.name, &bytes, given)?;
    // Each game repeats its rules, which for a user's variant are its whole text.
    let listed = MOST_LISTED.min(4 * MOST_BYTES / request.game.len());
    let describe = |record: &Record| {
        let variant = &record.variant;
        json!({
            "game": variant.to_stored(),
            "moves": variant.format_moves(&record.actions),
            "players": record.players,
            "result": record.result.map(|result| match result {
                Outcome::Win(seat) => format!("{} wins", variant.colour_name(seat.into())),
                Outcome::Draw => "a draw".into(),
            }),
        })
    };
    let described: Value = records.iter().take(listed).map(describe).collect();
    Ok(json!({ "count": records.len(), "records": described, "warning": warning }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Write {
    game: String,
    moves: String,
    format: String,
    /// By seat.
    #[serde(default)]
    players: Vec<String>,
}

pub fn write(app: &App, request: Write) -> Result<Value> {
    let variant = app.rulebook.get(&request.game)?;
    let (actions, game) = position::replay(&variant, &request.moves)?;
    let record = Record { variant, actions, players: request.players, result: game.outcome() };
    Ok(json!({ "text": records::to_text(request.format.parse()?, &[record])? }))
}
