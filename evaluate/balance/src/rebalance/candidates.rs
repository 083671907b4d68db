//! The changes to a game that might make it fair, each as the text of a variant file.

use anyhow::{Result, ensure};
use itertools::Itertools;
use moku_games::{Action, Game, Variant};
use toml_edit::{DocumentMut, Item, Table, value};

use crate::effects::value_of;

/// The opening protocols that people can learn at the table.
const PROTOCOLS: [&str; 7] = ["free", "pie", "three-move-swap", "swap", "swap2", "pro", "long-pro"];
const SIZE_STEPS: [i64; 3] = [-2, -1, 2];
/// A handicap's stone lies so far along the way from the centre to a corner.
const HANDICAPS: [f64; 3] = [0.35, 0.6, 0.8];
/// Changing these makes another game, or the board is tried by its size.
const KEPT: [&str; 4] = ["opening", "players", "columns", "rows"];

pub struct Candidate {
    /// Such as `opening=swap2`.
    pub change: String,
    pub variant: Variant,
    pub text: String,
}

impl Candidate {
    /// `None` if the change cannot be played.
    fn new(base: &Variant, change: String, changed: Result<Variant>) -> Option<Self> {
        let variant =
            changed.ok().filter(|variant| variant != base && Game::new(variant).outcome().is_none())?;
        let mut document: DocumentMut = variant.to_toml().parse().ok()?;
        document["name"] = value(name_with(base, &change));
        document.remove("rules");
        Some(Self { change, variant, text: document.to_string() })
    }
}

fn name_with(base: &Variant, change: &str) -> String {
    format!("{base} with {change}").replace(':', " ")
}

/// `underdog` is the colour that needs help, if any does.
pub fn candidates(base: &Variant, underdog: Option<usize>) -> Vec<Candidate> {
    let settings =
        PROTOCOLS.iter().map(|&id| ("opening".to_string(), id.to_string())).chain(parameters(base));
    let set = |(key, to): (String, String)| Candidate::new(base, format!("{key}={to}"), base.with(&key, &to));
    let resize = |step: i64| {
        let [columns, rows] =
            [base.width(), base.height()].map(|side| side.saturating_add_signed(step as isize));
        Candidate::new(base, format!("a board of {columns}x{rows}"), base.with_board(columns, rows))
    };
    let handicap = |(colour, cell): (usize, Action)| {
        let change = format!("a {} stone on {}", base.colour_name(colour), base.name(cell));
        let variant = with_stone(base, &name_with(base, &change), colour, cell);
        Candidate::new(base, change, variant)
    };
    let stones = underdog.into_iter().cartesian_product(handicap_cells(base));
    let all = settings
        .filter_map(set)
        .chain(SIZE_STEPS.into_iter().filter_map(resize))
        .chain(stones.filter_map(handicap));
    all.fold(Vec::new(), |mut kept: Vec<Candidate>, candidate| {
        kept.extend(kept.iter().all(|other| other.variant != candidate.variant).then_some(candidate));
        kept
    })
}

/// The other choices of each parameter, or the numbers next to its own.
fn parameters(base: &Variant) -> Vec<(String, String)> {
    let own = base.entry().parameters.iter().filter(|parameter| !KEPT.contains(&parameter.key.as_str()));
    own.flat_map(|parameter| {
        let values = match value_of(base, &parameter.key).unwrap_or_default() {
            _ if !parameter.choices.is_empty() => parameter.choices.clone(),
            text if text == "true" || text == "false" => vec![(text == "false").to_string()],
            text => text.parse().map_or(Vec::new(), |number: i64| {
                let step = (number / 5).max(1);
                vec![(number - step).to_string(), (number + step).to_string()]
            }),
        };
        values.into_iter().map(|to| (parameter.key.clone(), to))
    })
    .collect()
}

/// Cells on which a first stone may be placed.
fn handicap_cells(base: &Variant) -> Vec<Action> {
    let game = Game::new(&base.without_opening());
    let adds_a_stone = |&cell: &Action| {
        let mut next = game.clone();
        next.play_unchecked(cell);
        cell.index() < base.cell_count() && next.stone_count() == game.stone_count() + 1
    };
    let free = game.legal().into_iter().filter(adds_a_stone).collect_vec();
    let nearest = |share: f64| {
        let [x, y] =
            [base.width(), base.height()].map(|side| ((side / 2) as f64 * (1.0 - share)).round() as usize);
        let distance = |cell: &&Action| {
            base.coordinates(**cell).map(|at| at.0.abs_diff(x).pow(2) + at.1.abs_diff(y).pow(2))
        };
        free.iter().min_by_key(distance).copied()
    };
    HANDICAPS.into_iter().filter_map(nearest).unique().collect()
}

fn with_stone(base: &Variant, name: &str, colour: usize, cell: Action) -> Result<Variant> {
    let mut document: DocumentMut = Variant::from_toml(&base.to_toml())?.to_stored().parse()?;
    let mut stone = Table::new();
    (stone["piece"], stone["cells"]) = (value(base.colour_name(colour)), value(base.name(cell)));
    let mut stones =
        document.remove("start").and_then(|start| start.into_array_of_tables().ok()).unwrap_or_default();
    stones.push(stone);
    document["start"] = Item::ArrayOfTables(stones);
    document["name"] = value(name);
    let variant = Variant::from_toml(&document.to_string())?;
    ensure!(
        Game::new(&variant).stone_count() > Game::new(base).stone_count(),
        "the game's own set-up covers the stone"
    );
    Ok(variant)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes(game: &str, underdog: Option<usize>) -> Vec<String> {
        candidates(&game.parse().unwrap(), underdog).into_iter().map(|candidate| candidate.change).collect()
    }

    #[test]
    fn a_game_gets_protocols_its_own_parameters_sizes_and_handicaps() {
        let all = changes("pente:size=11", Some(1));
        for change in
            ["opening=swap2", "k=4", "captures=8", "captures=12", "a board of 9x9", "a white stone on d4"]
        {
            assert!(all.iter().any(|own| own == change), "{change} in {all:?}");
        }
        assert!(!all.iter().any(|change| change == "opening=free"));
        assert!(
            !changes("connect6", None)
                .iter()
                .any(|change| change.contains("opening") || change.contains("stone on"))
        );
    }

    #[test]
    fn a_handicap_joins_the_games_own_start_and_each_file_has_its_variants_rules() {
        for game in ["neutreeko", "pente:size=9,opening=pro", "perplexus"] {
            let base: Variant = game.parse().unwrap();
            for Candidate { change, variant, text } in candidates(&base, Some(1)) {
                assert_eq!(Variant::from_toml(&text).unwrap(), variant, "{game} with {change}");
                let stones = [&base, &variant].map(|one| Game::new(one).stone_count());
                assert!(!change.contains("stone on") || stones[1] == stones[0] + 1, "{game} with {change}");
            }
        }
    }
}
