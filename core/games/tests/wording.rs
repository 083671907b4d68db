//! What is said of a variant must hold for it, however it was changed.

mod support;

use itertools::Itertools;
use moku_games::{Variant, catalogue};
use support::variant;

#[test]
fn the_description_is_made_from_the_parts() {
    let file =
        "extends = 'pente'\nschedule = '1-2-2'\nparameters.k = 6\nboard = { size = 9, wrap = 'cylinder' }";
    assert_eq!(
        Variant::from_toml(file).unwrap().description()[..3],
        [
            "The board has 9x9 squares. Its left and right edges are joined. Black and White take turns, in that order.",
            "In a turn: once in the very first turn and twice in later ones, place an own stone on an empty cell. \
             Exactly 2 enemy pieces in a line between it and another of its colour are captured.",
            "A player wins by having a line of 6 or more own stones. A player wins by capturing 10 pieces.",
        ]
    );
}

#[test]
fn different_games_are_described_differently() {
    let games = catalogue().map(|entry| variant(&entry.id)).unique_by(|game| game.identity().to_string());
    let twins: Vec<_> = games.duplicates_by(Variant::description).collect();
    assert!(twins.is_empty(), "{twins:?}");
}

#[test]
fn a_parameter_that_changes_the_rules_hides_the_summary() {
    assert!(variant("gomoku:opening=swap2").summary().is_some());
    let changed = variant("gomoku:k=4");
    assert!(changed.summary().is_none() && changed.rules_text().contains("exactly 4"));
    assert!(Variant::from_toml(&changed.to_toml()).unwrap().entry().rules.is_empty());
}

#[test]
fn a_copy_keeps_its_name_and_words_only_while_it_keeps_its_rules() {
    let original = variant("three-player-four");
    let text = format!("name = 'three-player-four'\n{}", original.to_toml());
    let words = |game: &Variant| (game.title(), game.summary().is_some(), game.assumed().len());
    assert_eq!(words(&Variant::from_toml(&text).unwrap()), ("three-player-four".into(), true, 2));
    let changed = Variant::from_toml(&text.replace("by = \"cell\"", "by = \"turn\"")).unwrap();
    for game in [Variant::from_stored(&changed.to_stored()).unwrap(), changed] {
        assert_eq!(words(&game), ("three-player-four (changed)".into(), false, 0));
    }
    let child = |more: &str| Variant::from_toml(&format!("extends = 'three-player-four'\n{more}")).unwrap();
    assert_eq!(words(&child("parameters.size = 9")), ("variant".into(), false, 2));
    assert_eq!(words(&child("restriction = []\nrules = 'No duty.'")), ("variant".into(), true, 0));
}

#[test]
fn words_that_were_written_for_other_parameters_do_not_pass_for_the_rules() {
    assert_eq!(variant("caro").assumed()[0], "The board is 15x15.");
    let child = Variant::from_toml("extends = 'caro'\nparameters.size = 9").unwrap();
    for game in [variant("caro:size=9"), child] {
        assert_eq!(game.assumed()[0], "With the original parameters: The board is 15x15.");
    }
    let own = Variant::from_toml("extends = 'pente'\nrules = 'Five wins.'").unwrap();
    assert_eq!(own.summary(), Some("Five wins."));
    assert_eq!(Variant::from_stored(&own.with("k", "4").unwrap().to_stored()).unwrap().summary(), None);
}

#[test]
fn a_namesake_is_known_however_its_name_is_spelt() {
    let label =
        |game| Variant::from_toml(&format!("extends = '{game}'\nname = 'Connect Four'")).unwrap().label();
    assert_eq!(["gomoku", "connect-four"].map(label), ["Connect Four (changed)", "Connect Four"]);
}
