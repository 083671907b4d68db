//! The games on offer, and all about one that no move changes.

use anyhow::Result;
use moku_base::require;
use moku_games::{Protocol, Variant, catalogue, protocols};
use moku_view::Geometry;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::App;
use crate::cache::Cache;

const MOST_GAME_BYTES: usize = 64 << 10;

/// Variants by their text, since every request names one.
pub struct Rulebook(Cache<Variant>);

impl Rulebook {
    pub fn new() -> Self {
        Self(Cache::new(24))
    }

    /// Reads an id with its parameters, or the text of a variant file. It never opens a file.
    pub fn get(&self, game: &str) -> Result<Variant> {
        require!(game.len() <= MOST_GAME_BYTES, "the variant is larger than the page's limit of 64 KiB");
        self.0.get_or_make(game, || Variant::from_stored(game))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    game: String,
}

fn protocol(protocol: &Protocol) -> Value {
    json!({ "id": protocol.id, "rules": protocol.rules })
}

pub fn list(app: &App) -> Result<Value> {
    let of_run = || app.directory.as_ref()?.variant().ok();
    let first = app.first_game.clone().or_else(of_run);
    Ok(json!({
        "games": catalogue().map(|entry| json!({ "id": entry.id, "rules": entry.rules })).collect::<Value>(),
        "first": first.map_or_else(|| "gomoku-freestyle".into(), |variant| variant.to_stored()),
        "has_directory": app.directory.is_some(),
    }))
}

pub fn describe(app: &App, request: Request) -> Result<Value> {
    let variant = app.rulebook.get(&request.game)?;
    let (entry, name) = (variant.entry(), variant.to_string());
    // A variant's name lists the parameters that are not at their defaults.
    let changed = name[entry.id.len()..].trim_start_matches(':').split(',');
    let changed: Vec<_> = changed.filter_map(|pair| pair.split_once('=')).collect();
    let parameters = entry.parameters.iter().map(|parameter| {
        let value = changed.iter().find(|(key, _)| *key == parameter.key).map(|&(_, value)| value);
        let choices: Value = match parameter.key.as_str() {
            "opening" => protocols().iter().map(|protocol| protocol.id).collect(),
            _ => parameter.choices.clone().into(),
        };
        json!({
            "key": parameter.key,
            "value": value.unwrap_or(&parameter.default),
            "meaning": parameter.meaning,
            "choices": choices,
        })
    });
    Ok(json!({
        "id": entry.id,
        "name": name,
        "rules": entry.rules,
        "assumed": entry.assumed,
        "reconstructed": variant.is_reconstructed(),
        "opening": protocol(variant.opening()),
        "parameters": parameters.collect::<Value>(),
        "toml": variant.to_toml(),
        "geometry": Geometry::of(&variant),
        "players": app.players.able_to_play(&variant),
    }))
}
