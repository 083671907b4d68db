//! Why games end.

use moku_games::{Ending, Game, Outcome, Variant, catalogue};

#[test]
fn each_rule_that_ends_a_game_is_named() {
    for (game, moves, expected) in [
        ("tic-tac-toe", "a1 a2 b1 b2 c1", "horizontal line"),
        ("tic-tac-toe", "a1 b1 a2 b2 c3 b3", "vertical line"),
        ("tic-tac-toe:opening=pie", "a3 take-black a1 b2 b1 c1", "diagonal line"),
        ("tic-tac-toe", "a1 b2 c3 b1 b3 a3 c1 c2 a2", "full board"),
        ("pente:captures=2", "j10 k10 a1 l10 m10", "captures"),
        ("pentana", &"a1-a2 a4-a3 a2-a1 a3-a4 ".repeat(2), "repetition"),
    ] {
        let ending = Game::from_moves(&game.parse().unwrap(), moves).unwrap().ending();
        assert_eq!(ending.map(|ending| ending.to_string()).as_deref(), Some(expected), "{game}: {moves}");
    }
    let own = |rules: &str, moves: &str| {
        let text = format!("board.size = 3\n[[goal]]\nkind = 'line'\nlength = 3\n{rules}");
        Game::from_moves(&Variant::from_toml(&text).unwrap(), moves).unwrap().ending()
    };
    assert_eq!(own("", "a1"), None);
    assert_eq!(
        own("misere = true", "a1 a2 b1 b2 c1"),
        Some(Ending::Goal("the loser's horizontal line".into()))
    );
    assert_eq!(own("[hand]\nown = 1", "a1 b2"), Some(Ending::NoMove));
    assert_eq!(own("[ending]\nmax_plies = 2", "a1 b2"), Some(Ending::TurnLimit));
}

const YAVALATH: &str = r#"board = { shape = "hexagon", size = 5 }
goal = [{ kind = "line", length = 4 }, { kind = "line", length = 3, misere = true }]
"#;

#[test]
fn a_win_outranks_a_loss_by_the_same_move() {
    let outcome = |variant: &Variant, moves| Game::from_moves(variant, moves).unwrap().outcome();
    let (four, three) = ("a5 e1 b5 g1 d5 i3 c5", "a5 e1 b5 g1 c5");
    let yavalath = Variant::from_toml(YAVALATH).unwrap();
    assert_eq!(
        [four, three].map(|moves| outcome(&yavalath, moves)),
        [0, 1].map(|seat| Some(Outcome::Win(seat)))
    );
    let drawn = Variant::from_toml(&format!("{YAVALATH}ending.both = 'draw'")).unwrap();
    assert_eq!(outcome(&drawn, four), Some(Outcome::Draw));
    assert!(yavalath.former() == Some(drawn.clone()) && !yavalath.continues(&drawn));

    // Each rule survives being stored or printed, and a page's file as typed gets today's.
    for variant in [yavalath.former().unwrap(), yavalath.clone()] {
        assert_eq!(Variant::from_stored(&variant.to_stored()).unwrap(), variant);
        assert_eq!(Variant::from_toml(&variant.to_toml()).unwrap(), variant);
    }
    assert_eq!(Variant::from_stored(YAVALATH).unwrap(), yavalath);
}

#[test]
fn in_every_game_the_ending_fits_the_outcome() {
    let mut rng = fastrand::Rng::with_seed(1);
    for entry in catalogue() {
        let variant: Variant = entry.id.parse().unwrap();
        for _ in 0..if variant.cell_count() <= 64 { 20 } else { 1 } {
            let mut game = Game::new(&variant);
            while let Some(action) = rng.choice(game.legal()) {
                game.play_unchecked(action);
            }
            let is_draw = game.outcome() == Some(Outcome::Draw);
            let fits = match game.ending().unwrap() {
                Ending::Goal(_) => !is_draw,
                Ending::BothGoals | Ending::Repetition | Ending::TurnLimit => is_draw,
                Ending::Points => !game.points().is_empty(),
                // Only where pieces move, or the file says so, does the lack of a move decide a game.
                Ending::FullBoard | Ending::NoMove => {
                    is_draw
                        || variant.can_cycle()
                        || entry.text.contains("stuck")
                        || entry.text.contains("step")
                }
            };
            assert!(fits, "{variant}: {:?}\n{game}", game.ending());
        }
    }
}
