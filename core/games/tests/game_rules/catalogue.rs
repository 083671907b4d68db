//! What must hold of the catalogue as a whole.

use moku_games::{Variant, catalogue};

use crate::{FAMILIES, script};

#[test]
fn every_game_has_a_script() {
    let has_script =
        |id: &str| FAMILIES.iter().copied().flatten().any(|script| script.0.split(':').next() == Some(id));
    let missing: Vec<_> = catalogue().map(|entry| &entry.id).filter(|id| !has_script(id)).collect();
    assert!(missing.is_empty(), "no script tests {missing:?}");
}

#[test]
fn exactly_the_games_with_lost_rules_are_reconstructed() {
    let marked: Vec<_> = catalogue().filter(|entry| entry.reconstructed).map(|entry| &*entry.id).collect();
    let lost = "contigo corners flip-tic-tac-toe hexago interplay king kokto rex shanjari ten-q trio wu";
    assert_eq!(marked.join(" "), lost);
}

#[test]
fn false_scripts_fail() {
    let variant: Variant = "tic-tac-toe".parse().unwrap();
    let scripts = "a1|a1 a1; open|a1; can a1|cannot a1|cannot z9|only a1|count 8|a1; holds 1 a1|a1; empty a1|\
                   stones 1|points 1|shows won|seat 1|wins 0|draw|finish; open|after a1 => seat 0";
    for clauses in scripts.split('|') {
        assert!(script::run(&variant, clauses).is_err(), "`{clauses}` passed");
    }
}
