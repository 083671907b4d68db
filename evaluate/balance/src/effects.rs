//! What each parameter of a sweep does.

use itertools::Itertools;
use moku_arena::Estimate;
use moku_games::Variant;
use serde::Serialize;

use crate::figures::pooled;
use crate::finding::{Finding, Findings, Row};

/// The means over the variants of one game that share the value of a parameter.
#[derive(Serialize)]
pub struct Effect {
    pub game: String,
    pub parameter: String,
    pub value: String,
    pub variants: usize,
    pub first_seat: Estimate,
    pub draw_rate: Estimate,
    pub turns: Estimate,
}

/// The parameters that a variant changes, as its name has them.
fn changes(variant: &Variant) -> Vec<(String, String)> {
    let name = variant.to_string();
    let pairs = name[variant.entry().id.len()..].trim_start_matches(':').split(',');
    pairs.filter_map(|pair| pair.split_once('=')).map(|(key, value)| (key.into(), value.into())).collect()
}

/// `size` stands for the columns and rows of a square board.
pub fn value_of(variant: &Variant, key: &str) -> Option<String> {
    let (changes, declared) = (changes(variant), &variant.entry().parameters);
    let changed = |key: &str| changes.iter().find(|change| change.0 == key).map(|change| change.1.clone());
    let default =
        |key: &str| declared.iter().find(|parameter| parameter.key == key).map(|it| it.default.clone());
    match key {
        "columns" | "rows" => default(key).and(changed(key).or(changed("size")).or(default(key))),
        "size" if default(key).is_none() => {
            value_of(variant, "columns").filter(|columns| Some(columns) == value_of(variant, "rows").as_ref())
        }
        _ => changed(key).or(default(key)),
    }
}

fn by_game(findings: &Findings) -> Vec<Vec<&Finding>> {
    let all = findings.rows.iter().filter_map(Row::found);
    let ids = all.clone().map(|found| &found.variant.entry().id).unique();
    ids.map(|id| all.clone().filter(|found| found.variant.entry().id == *id).collect()).collect()
}

/// Those in which the variants of one game differ.
fn swept(family: &[&Finding]) -> Vec<String> {
    let keys = family.iter().flat_map(|found| changes(&found.variant)).map(|(key, _)| key).unique();
    let mut keys = keys
        .filter(|key| !family.iter().map(|found| value_of(&found.variant, key)).all_equal())
        .collect_vec();
    if keys.iter().any(|key| key == "columns" || key == "rows") {
        keys.retain(|key| key != "size");
    }
    keys
}

/// The parameters that the study varies.
pub fn parameters(findings: &Findings) -> Vec<String> {
    by_game(findings).iter().flat_map(|family| swept(family)).unique().collect()
}

pub fn effects(findings: &Findings) -> Vec<Effect> {
    let mut effects = Vec::new();
    for family in by_game(findings) {
        for key in swept(&family) {
            let value = |found: &&Finding| value_of(&found.variant, &key);
            for shared in family.iter().filter_map(value).unique() {
                let levels = family
                    .iter()
                    .filter(|found| value(found).as_ref() == Some(&shared))
                    .map(|found| &found.top);
                effects.push(Effect {
                    game: family[0].variant.entry().id.clone(),
                    parameter: key.clone(),
                    variants: levels.clone().count(),
                    first_seat: pooled(levels.clone().map(|top| top.first_seat.estimate())),
                    draw_rate: pooled(levels.clone().map(|top| top.draws())),
                    turns: pooled(levels.map(|top| top.turns)),
                    value: shared.clone(),
                });
            }
        }
    }
    effects
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parameter_has_its_value_however_the_name_gives_it() {
        let values = |game: &str| {
            ["size", "columns", "rows", "k"]
                .map(|key| value_of(&game.parse().unwrap(), key).unwrap_or_default())
        };
        assert_eq!(values("pente"), ["19", "19", "19", "5"]);
        assert_eq!(values("pente:size=9,k=4"), ["9", "9", "9", "4"]);
        assert_eq!(values("pente:rows=9"), ["", "19", "9", "5"]);
    }
}
