//! Counts of move sequences and positions, against published and independently computed figures.

mod support;

use std::collections::HashSet;

use moku_games::{Game, Outcome, perft};
use rustc_hash::FxHashSet;
use support::{after, variant};

/// Sequences of 1, 2, ... turns, as counted by OpenSpiel 2.0.2.
const PERFT: [(&str, &[u64]); 7] = [
    ("tic-tac-toe", &[9, 72, 504, 3024, 15120, 54720, 148176, 200448, 127872]),
    ("mnk:m=4,n=4,k=3", &[16, 240, 3360, 43680, 524160, 5518656]),
    ("mnk:m=4,n=3,k=3", &[12, 132, 1320, 11880, 95040, 622944, 3499200]),
    ("connect-four", &[7, 49, 343, 2401, 16807, 117649, 823536, 5673234]),
    ("connect-four:size=4", &[4, 16, 64, 256, 1020, 4020, 15540, 57504, 206904, 690504]),
    ("connect-four:columns=5,rows=4", &[5, 25, 125, 625, 3120, 15500, 76300, 363308, 1718544]),
    ("gomoku-freestyle", &[225, 50400, 11239200]),
];

#[test]
fn perft_matches_open_spiel() {
    for (text, counts) in PERFT {
        let game = Game::new(&variant(text));
        assert_eq!(perft(&game, 0), 1);
        for (depth, &count) in (1..).zip(counts) {
            assert_eq!(perft(&game, depth), count, "{text} at depth {depth}");
        }
    }
}

#[test]
fn the_two_stones_of_a_turn_count_once_in_either_order() {
    let game = Game::new(&variant("connect6"));
    assert_eq!([perft(&game, 1), perft(&game, 2)], [361, 361 * (360 * 359 / 2)]);
    let small = Game::new(&variant("connect6:size=4,k=4"));
    assert_eq!(perft(&small, 3), 16 * (15 * 14 / 2) * (13 * 12 / 2));
}

/// Visits once each position that at most `depth` actions reach.
fn walk(game: &Game, depth: usize, seen: &mut FxHashSet<u64>, visit: &mut impl FnMut(&Game)) {
    visit(game);
    let mut next = game.clone();
    for action in if depth == 0 { Vec::new() } else { game.legal() } {
        next.clone_from(game);
        next.play_unchecked(action);
        if seen.insert(next.hash()) {
            walk(&next, depth - 1, seen, visit);
        }
    }
}

#[test]
fn positions_by_ply() {
    let table: [(&str, &[u64]); 2] = [
        ("tic-tac-toe", &[9, 72, 252, 756, 1260, 1520, 1140, 390, 78]),
        // OEIS A212693, by John Tromp.
        ("connect-four", &[7, 49, 238, 1120, 4263, 16422, 54859, 184275, 558186, 1662623]),
    ];
    for (text, expected) in table {
        let mut counts = vec![0; expected.len() + 1];
        let mut count = |game: &Game| counts[game.plies() as usize] += 1;
        walk(&Game::new(&variant(text)), expected.len(), &mut FxHashSet::default(), &mut count);
        assert_eq!(&counts[1..], expected, "{text}");
    }
}

/// Tic-tac-toe's figures are well known. The others come from a separate exhaustive enumeration.
#[test]
fn reachable_and_finished_states() {
    let table = [
        ("tic-tac-toe", 5478, 958),
        ("connect-four:size=4", 161029, 26740),
        ("mnk:m=4,n=3,k=3", 111973, 32410),
    ];
    for (text, total, finished) in table {
        let mut counts = (0, 0);
        walk(&Game::new(&variant(text)), usize::MAX, &mut FxHashSet::default(), &mut |game| {
            counts = (counts.0 + 1, counts.1 + u32::from(game.outcome().is_some()));
        });
        assert_eq!(counts, (total, finished), "{text}");
    }
}

#[test]
fn tic_tac_toe_has_765_states_up_to_symmetry() {
    let mut classes = HashSet::new();
    walk(&Game::new(&variant("tic-tac-toe")), 9, &mut FxHashSet::default(), &mut |game| {
        classes.insert(game.symmetric_hash());
    });
    assert_eq!(classes.len(), 765);
}

#[test]
fn tic_tac_toe_has_255168_games() {
    fn tally(game: &Game, results: &mut [u32; 3]) {
        match game.outcome() {
            Some(Outcome::Win(seat)) => results[usize::from(seat)] += 1,
            Some(Outcome::Draw) => results[2] += 1,
            None => game.legal().into_iter().for_each(|action| tally(&after(game, action), results)),
        }
    }
    let mut results = [0; 3];
    tally(&Game::new(&variant("tic-tac-toe")), &mut results);
    assert_eq!(results, [131184, 77904, 46080]);
}

/// The figure of 26 is in the international rules of Renju.
#[test]
fn rif_has_26_openings() {
    let mut openings = Vec::new();
    walk(&Game::new(&variant("renju:opening=rif")), 3, &mut FxHashSet::default(), &mut |game| {
        openings.extend((game.stone_count() == 3).then(|| game.symmetric_hash()));
    });
    assert_eq!((openings.len(), openings.iter().collect::<HashSet<_>>().len()), (184, 26));
}
