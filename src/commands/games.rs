use anyhow::Result;
use moku_games::{Protocol, Variant, catalogue, protocols};
use serde_json::{Value, json};

use crate::options::Output;

#[derive(clap::Args)]
pub struct Args {
    /// A game to explain
    game: Option<String>,
    /// List the opening protocols instead
    #[arg(long, conflicts_with = "game")]
    openings: bool,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<()> {
    if args.openings {
        let report: Vec<Value> = protocols().iter().map(protocol_json).collect();
        let line = |protocol: &Protocol| format!("{:16}{}\n", protocol.id, protocol_text(protocol));
        let key = "P1 opens and holds Black until someone chooses. Zn is the central n x n square.\n\n";
        return args
            .output
            .print(&report, || key.to_string() + &protocols().iter().map(line).collect::<String>());
    }
    if let Some(game) = &args.game {
        let variant: Variant = game.parse()?;
        return args.output.print(&[game_json(&variant)], || explain(&variant));
    }
    let variants = catalogue().iter().map(|entry| entry.id.parse()).collect::<Result<Vec<Variant>>>()?;
    args.output.print(&variants.iter().map(game_json).collect::<Vec<_>>(), || {
        let line = |variant: &Variant| {
            let summary = variant.entry().rules.split_inclusive(". ").next().unwrap_or_default();
            format!(
                "{variant:19}{:7}{}\n",
                format!("{}x{}", variant.width(), variant.height()),
                summary.trim_end()
            )
        };
        let hint = "\n`moku games ID` explains a game, and `moku games --openings` the opening protocols.";
        variants.iter().map(line).collect::<String>() + hint
    })
}

fn protocol_json(protocol: &Protocol) -> Value {
    json!({ "id": protocol.id, "rules": protocol.rules, "reconstructed": protocol.reconstructed })
}

fn protocol_text(protocol: &Protocol) -> String {
    format!("{}{}", protocol.rules, if protocol.reconstructed { " This is a reconstruction." } else { "" })
}

fn game_json(variant: &Variant) -> Value {
    let parameters = variant.entry().parameters.iter();
    json!({
        "id": variant.entry().id,
        "game": variant.to_string(),
        "rules": variant.entry().rules,
        "columns": variant.width(),
        "rows": variant.height(),
        "players": variant.seats(),
        "opening": protocol_json(variant.opening()),
        "gomocup_rule": variant.gomocup_rule(),
        "parameters": parameters.map(|p| json!({ "key": p.key, "default": p.default, "meaning": p.meaning })).collect::<Vec<_>>(),
    })
}

fn explain(variant: &Variant) -> String {
    let (entry, opening) = (variant.entry(), variant.opening());
    let mut text = format!(
        "{variant}: {}x{}, {} players\n\n{}\n",
        variant.width(),
        variant.height(),
        variant.seats(),
        entry.rules
    );
    if opening.id != "free" {
        text += &format!("\nOpening {}: {}\n", opening.id, protocol_text(opening));
    }
    text += &format!(
        "\nParameters, as in {}:size=9, with their defaults:\n  {:20}both sides of the board\n",
        entry.id, "size"
    );
    for parameter in entry.parameters {
        text +=
            &format!("  {:20}{}\n", format!("{}={}", parameter.key, parameter.default), parameter.meaning);
    }
    text
}
