//! Parts and keys that no game of the catalogue has.

use std::collections::HashMap;

use moku_games::{Game, Outcome, Variant};

use crate::script;

fn check(file: &str, scripts: &[&str]) -> Variant {
    let variant = Variant::from_toml(file).unwrap();
    scripts.iter().for_each(|clauses| script::run(&variant, clauses).unwrap());
    variant
}

#[test]
fn parts_reach_across_the_seam() {
    let torus = |more: &str| format!("board = {{ size = 6, wrap = 'torus' }}\n{more}");
    let line = "goal = { kind = 'line', length = 4 }";
    let plain = check(&torus(line), &["set e1 f1 a1 / c3; b1; wins 0", "set e5 f6 a1 / c3; b2; wins 0"]);
    assert_eq!((plain.winning_sets(), plain.symmetry_count()), (4 * 36, 8));
    assert!(plain.bitboard_rules().is_none());
    check(
        &torus(&format!("{line}\neffect = {{ kind = 'capture', length = 2 }}")),
        &["set e1 / f1 a1; b1; empty f1 a1"],
    );
    // Two diagonals from a1 meet again on d4.
    check(&torus(&format!("{line}\neffect.kind = 'capture'")), &["set e5 c5 / b2 c3 d4 f2 e3; a1; stones 3"]);
    check(
        &torus("goal = { kind = 'shape', offsets = [[0, 0], [1, 0], [0, 1], [1, 1]] }"),
        &["set a1 f1 a6 / c3; f6; wins 0"],
    );
    check(
        &torus(&format!("{line}\nrestriction = {{ kind = 'apart', within = 2 }}")),
        &["a1 c3; cannot e5; can d1"],
    );
    let alike = "shared = ['ball']\nturn.piece = 'ball'\ngoal = { kind = 'alike', length = 3, exact = true }";
    check(&torus(alike), &["a1 f1 b1; wins 0", "a1 b1 e1 f1; open"]);

    let falling = format!("board = {{ size = 5, wrap = 'cylinder' }}\nrestriction.kind = 'support'\n{line}");
    assert_eq!(check(&falling, &["turns d1 e1 a1 / d2 e2 a2; b1; wins 0"]).symmetry_count(), 2);
    let cylinder = format!("board = {{ size = 5, wrap = 'cylinder' }}\n{line}");
    assert_eq!(check(&cylinder, &["set a4 a5 a1 / c3; a2; open"]).symmetry_count(), 4);
}

#[test]
fn a_goal_of_a_role_wins_for_it_whoever_reaches_it() {
    let file = "board.size = 4\ngoal = { kind = 'line', length = 3, winner = 'white' }";
    let variant = check(file, &["set a1 b1 / d4; c1; wins 1", "set1 d4 / a1 b1; c1; wins 1"]);
    assert!(variant.bitboard_rules().is_none());
}

#[test]
fn a_player_who_is_put_out_makes_no_more_moves_in_that_turn() {
    let file =
        "players = 3\nschedule = '2'\nboard.size = 5\ngoal = { kind = 'line', length = 3, misere = true }";
    check(file, &["a1 b1 a3 c3 a5 c5 c1; seat 1; e3 e1 e5 d2; seat 1; b3; wins 2"]);
}

#[test]
fn a_player_who_is_out_does_not_win_by_a_full_board() {
    let file = "players = 3\nboard.size = 3\ngoal = { kind = 'line', length = 3, misere = true }\nending.stuck = 'black'";
    check(file, &["a1 a2 b2 b1 c2 a3 c1 b3 c3; draw"]);
}

#[test]
fn a_cell_on_which_a_shared_piece_would_win_must_be_taken() {
    let file = "extends = 'order-and-chaos'\nrestriction = { kind = 'must-block', by = 'cell' }";
    check(file, &["cross:a1 cross:b1 cross:c1 nought:f6 cross:d1; only cross:e1 nought:e1"]);
}

fn mover_wins(game: &Game, known: &mut HashMap<u64, bool>) -> bool {
    if let Some(outcome) = game.outcome() {
        return outcome == Outcome::Win(game.plies() as u8 % 2);
    } else if let Some(&wins) = known.get(&game.hash()) {
        return wins;
    }
    let wins = game.legal().into_iter().any(|action| {
        let mut next = game.clone();
        next.play_unchecked(action);
        !mover_wins(&next, known)
    });
    known.insert(game.hash(), wins);
    wins
}

/// The first player wins on one board, and the second on two.
#[test]
fn notakto_has_its_known_winners() {
    let first_wins = |boards| {
        let parts = "shared = ['cross']\nturn.piece = 'cross'\neffect = { kind = 'claim', length = 3 }\n\
                     goal = { kind = 'last-board', misere = true }";
        let file = format!("board = {{ shape = 'boards', size = 3, across = {boards} }}\n{parts}");
        mover_wins(&Game::new(&Variant::from_toml(&file).unwrap()), &mut HashMap::new())
    };
    assert_eq!([1, 2].map(first_wins), [true, false]);
}
