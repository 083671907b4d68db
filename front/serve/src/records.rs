//! Record files, which travel inside requests and answers.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use moku_base::{input_error, require};
use moku_games::Outcome;
use moku_records::{Contents, Record, Rules};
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
    /// For a record that states no rules.
    game: String,
    /// Whether `game` holds for the others too.
    #[serde(default)]
    overrule: bool,
}

pub fn read(app: &App, request: Read) -> Result<Value> {
    let bytes =
        BASE64_STANDARD.decode(&request.base64).map_err(|error| input_error!("`base64` is not: {error}"))?;
    require!(bytes.len() <= MOST_BYTES, "the record is larger than the page's limit of 1 MiB");
    let variant = app.variant(&request.game)?;
    let rules = if request.overrule { Rules::Given(&variant) } else { Rules::StatedOr(&variant) };
    let Contents { records, warning, notes } = moku_records::read(&request.name, &bytes, rules)?;
    require!(
        records.iter().all(|record| record.setup.is_none()),
        "{}: the page shows only positions that moves in turn reach; `moku analyze --file` takes this one",
        request.name
    );
    let describe = |record: &Record| {
        let variant = &record.variant;
        json!({
            "game": variant.to_stored(),
            "moves": variant.format_moves(&record.actions),
            "players": record.players,
            "result": record.result.map(|result| match result {
                Outcome::Win(seat) => format!("{} wins", variant.colour_name(record.game().colour_of(seat.into()))),
                Outcome::Draw => "a draw".into(),
            }),
        })
    };
    // Each game repeats its rules, which for a user's variant are its whole text.
    let mut bytes = 0;
    let fits = |described: &Value| {
        bytes += described["game"].as_str().map_or(0, str::len);
        bytes <= 4 * MOST_BYTES
    };
    let described: Value = records.iter().take(MOST_LISTED).map(describe).take_while(fits).collect();
    Ok(json!({ "count": records.len(), "records": described, "warning": warning, "notes": notes }))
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
    let variant = app.variant(&request.game)?;
    let (actions, game) = position::replay(&variant, &request.moves)?;
    let record =
        Record { players: request.players, result: game.outcome(), ..Record::new(&variant, actions) };
    Ok(json!({ "text": moku_records::write(request.format.parse()?, &[record])? }))
}
