//! `must-block` looks ahead with shortcuts, which must never change a legal move.

mod support;

use fastrand::Rng;
use moku_games::{Game, Outcome, Variant};
use support::after;

const MUST_BLOCK: &str = "[[restriction]]\nkind = 'must-block'";

/// Whether `seat` can win before the turn is over, by trying every way to finish it.
fn can_win(game: &Game, seat: usize) -> bool {
    match game.outcome() {
        Some(outcome) => outcome == Outcome::Win(seat as u8),
        None => game.seat() == seat && game.legal().iter().any(|&action| can_win(&after(game, action), seat)),
    }
}

#[test]
fn the_last_stone_of_a_turn_blocks_exactly_where_a_full_search_says() {
    let line = "[[goal]]\nkind = 'line'\nlength = 4\n";
    let shape = "[[goal]]\nkind = 'shape'\noffsets = [[0, 0], [1, 0], [0, 1], [1, 1]]\n";
    let others = [format!("{line}exact = true\n"), format!("{line}[[effect]]\nkind = 'capture'\n")];
    let mut rng = Rng::with_seed(1);
    for rules in [line, shape].into_iter().chain(others.iter().map(String::as_str)) {
        let text = format!("schedule = '1-2-2'\n[board]\nsize = 5\n{rules}");
        let [plain, blocking] =
            [text.clone(), text + MUST_BLOCK].map(|text| Variant::from_toml(&text).unwrap());
        let mut narrowed = 0;
        for _ in 0..20 {
            let (mut free, mut game) = (Game::new(&plain), Game::new(&blocking));
            while game.outcome().is_none() && free.legal().len() > 4 {
                let (seat, all) = (free.seat(), free.legal());
                let mut safe = all.clone();
                safe.retain(|&action| !can_win(&after(&free, action), 1 - seat));
                let is_bound = !safe.is_empty() && free.is_mid_turn() && !can_win(&free, seat);
                narrowed += usize::from(is_bound && safe != all);
                assert_eq!(game.legal(), if is_bound { safe } else { all }, "{rules}\n{game}");
                let action = rng.choice(game.legal()).unwrap();
                (free, game) = (after(&free, action), after(&game, action));
            }
        }
        assert!(narrowed >= 10, "{rules}: {narrowed}");
    }
}

#[test]
fn a_playout_gives_up_when_it_is_told_to() {
    let mut game = Game::new(&Variant::from_toml(&format!("extends = 'connect6'\n{MUST_BLOCK}")).unwrap());
    let asked = std::cell::Cell::new(0);
    let outcome =
        game.play_out(&mut Rng::with_seed(1), &mut Vec::new(), &|| asked.replace(asked.get() + 1) == 7);
    assert_eq!((outcome, game.stone_count()), (None, 7));
}
