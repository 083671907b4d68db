//! Moves and variants as text, good and bad.

mod support;

use fastrand::Rng;
use moku_base::is_input_error;
use moku_games::{Action, Button, Game, Variant, catalogue, protocols};
use support::{cells, random_game, variant};

/// Games that suit any large rectangle and are quick to build.
const CLASSICS: [&str; 9] = [
    "tic-tac-toe",
    "mnk",
    "gomoku-freestyle",
    "gomoku",
    "renju",
    "caro",
    "connect-four",
    "connect6",
    "three-player-four",
];

#[test]
fn cells_have_their_usual_names() {
    let variant = variant("gomoku:size=34");
    for (name, x, y) in [("a1", 0, 0), ("i9", 8, 8), ("z10", 25, 9), ("aa1", 26, 0), ("ah34", 33, 33)] {
        assert_eq!(variant.name(variant.cell(x, y).unwrap()), name);
    }
}

#[test]
fn notation_round_trips() {
    for variant in ["gomoku:size=34", "mnk:m=1,n=34", "connect-four"].map(variant) {
        let mut actions: Vec<_> = cells(&variant).collect();
        assert_eq!(variant.parse_moves(&variant.format_moves(&actions).replace(' ', "")).unwrap(), actions);
        let buttons = [Button::TakeBlack, Button::TakeWhite, Button::PlaceMore];
        for button in buttons.into_iter().chain((1..=12).map(Button::Offers)) {
            assert_eq!(Action::from(button).button(), Some(button));
            actions.push(button.into());
        }
        actions.push(variant.pass());
        let text = variant.format_moves(&actions);
        let separated = [",", "; ", "\r\n", "\t"].map(|separator| text.replace(' ', separator));
        for text in separated.into_iter().chain([text.to_uppercase(), format!("\u{feff}{text} ")]) {
            assert_eq!(variant.parse_moves(&text).unwrap(), actions);
        }
    }
}

#[test]
fn variants_print_canonically() {
    let table = [
        (" Gomoku : size=15, k=5 ", "gomoku"),
        ("gomoku:", "gomoku"),
        ("gomoku:rows=020,columns=20", "gomoku:size=20"),
        ("renju:opening=RIF,rows=13", "renju:rows=13,opening=rif"),
        ("caro:overline=neutral,opening=free", "caro"),
        ("mnk:k=4,size=5", "mnk:m=5,n=5,k=4"),
        ("mnk:columns=4", "mnk:m=4"),
        ("connect-four:rows=7", "connect-four:size=7"),
        ("connect-four:size=6", "connect-four:size=6"),
    ];
    for (text, canonical) in table {
        assert_eq!(variant(text).to_string(), canonical);
        assert_eq!(variant(text), variant(canonical));
    }
}

#[test]
fn the_classic_games_round_trip_with_any_board_and_opening() {
    let mut checked = 0;
    for id in CLASSICS {
        assert_eq!(variant(id).to_string(), id);
        for (columns, rows) in [(9, 9), (15, 9), (34, 19)] {
            let plain = variant(id).with_board(columns, rows).unwrap();
            for changed in protocols().iter().flat_map(|protocol| plain.with("opening", protocol.id)) {
                let parsed = variant(&changed.to_string());
                assert_eq!((&parsed, parsed.to_string()), (&changed, changed.to_string()));
                assert_eq!((parsed.width(), parsed.height()), (columns, rows));
                assert_eq!(parsed.without_opening().to_string(), plain.to_string());
                checked += 1;
            }
        }
    }
    assert!(checked > 300);
}

#[test]
fn gomocup_rules_round_trip() {
    let table =
        [(0, "gomoku-freestyle"), (1, "gomoku"), (4, "renju"), (8, "caro:overline=wins"), (9, "caro")];
    for (rule, text) in table {
        assert_eq!(Variant::from_gomocup(rule, 15, 15).unwrap().to_string(), text);
        assert_eq!(variant(text).gomocup_rule(), Some(rule));
    }
    assert_eq!(["connect6", "tic-tac-toe"].map(|text| variant(text).gomocup_rule()), [None; 2]);
    assert!(is_input_error(&Variant::from_gomocup(2, 15, 15).unwrap_err()));
}

#[test]
fn bad_variants_say_what_to_do() {
    let table = [
        ("gomokku", "did you mean `gomoku`"),
        ("", "`moku games` lists"),
        ("gomoku:sise=9", "did you mean `size`"),
        ("gomoku:opening=swapp2", "did you mean `swap2`"),
        ("caro:overline=win", "did you mean `wins`"),
        ("renju:k=6", "unknown parameter `k`"),
        ("gomoku:size", "not key=value"),
        ("gomoku:size=9,rows=9", "set twice"),
        ("gomoku:size=0", "from 1 to 34"),
        ("gomoku:size=35", "from 1 to 34"),
        ("gomoku:size=-1", "from 1 to 34"),
        ("gomoku:size=99999999999999999999999", "from 1 to 34"),
        ("gomoku:k=1", "from 2 to 34"),
        ("renju:size=4", "use a larger board"),
    ];
    for (text, advice) in table {
        let error = text.parse::<Variant>().unwrap_err();
        assert!(is_input_error(&error) && format!("{error:#}").contains(advice), "{text}: {error:#}");
    }
}

#[test]
fn bad_moves_say_what_is_wrong() {
    let table = [
        ("gomoku", "p1", "from a1 to o15"),
        ("gomoku", "a0", "off the board"),
        ("gomoku", "a99999999999999999999999", "off the board"),
        ("gomoku", "8h", "such as h8"),
        ("gomoku", "take-blak", "did you mean `take-black`"),
        ("gomoku", "h8 h8", "move 2: h8 is illegal: the cell is occupied"),
        ("gomoku", "pass", "the legal moves are a1"),
        ("connect-four", "a2", "the legal moves are a1 b1 c1 d1 e1 f1 g1"),
        ("gomoku:opening=pie", "h8 h9", "take-black take-white"),
        ("tic-tac-toe", "a1 a2 b1 b2 c1 c2", "the game is over"),
    ];
    for (text, moves, advice) in table {
        let error = Game::from_moves(&variant(text), moves).err().expect(moves);
        assert!(is_input_error(&error) && format!("{error:#}").contains(advice), "{moves}: {error:#}");
    }
}

#[test]
fn bad_set_ups_are_refused() {
    let variant = variant("tic-tac-toe");
    let table: [(&[_], _); 4] =
        [(&[], 2), (&[(Action(9), 0)], 0), (&[(Action(0), 2)], 0), (&[(Action(0), 0), (Action(0), 1)], 0)];
    for (stones, mover) in table {
        assert!(
            Game::set_up(&variant, stones, mover).is_err_and(|error| is_input_error(&error)),
            "{stones:?}"
        );
    }
}

#[test]
fn random_text_is_accepted_or_refused_as_bad_input() {
    let pieces = "a h z aa Z 0 1 2 8 15 34 35 - + = , ; : é İ 五 \u{feff} \0 pass offers- take-black 99999999999999999999";
    let pieces: Vec<_> = pieces.split(' ').chain([" "]).collect();
    let keys = ["size", "columns", "rows", "m", "n", "k", "opening", "overline"];
    let (mut rng, mut accepted) = (Rng::with_seed(1), 0);
    let noise = |rng: &mut Rng| -> String {
        (0..rng.usize(..5)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
    };
    let entries: Vec<_> = catalogue().collect();
    for _ in 0..3000 {
        let id =
            if rng.u8(..8) == 0 { &rng.choice(&entries).unwrap().id } else { rng.choice(CLASSICS).unwrap() };
        let mut text = format!("{id}:");
        for _ in 0..rng.usize(..4) {
            let value = if rng.u8(..4) == 0 { noise(&mut rng) } else { rng.usize(..9).to_string() };
            text += &format!("{}={value},", rng.choice(keys).unwrap());
        }
        text += &if rng.bool() { noise(&mut rng) } else { String::new() };
        match if rng.u8(..8) == 0 { noise(&mut rng) } else { text }.parse::<Variant>() {
            Err(error) => assert!(is_input_error(&error), "{error:#}"),
            Ok(variant) => {
                accepted += 1;
                assert_eq!(variant.to_string().parse::<Variant>().unwrap(), variant);
                for _ in 0..10 {
                    let error = Game::from_moves(&variant, &noise(&mut rng)).err();
                    assert!(error.as_ref().is_none_or(is_input_error), "{error:?}");
                }
                let moves = variant.format_moves(&random_game(&variant, &mut rng));
                assert!(Game::from_moves(&variant, &moves).unwrap().outcome().is_some());
            }
        }
    }
    assert!(accepted > 300, "{accepted}");
}
