//! Geometry and snapshots, for every game of the catalogue.

use std::collections::HashSet;

use moku_games::{Ending, Game, Outcome, Variant, catalogue};
use moku_view::{Geometry, SCRIPT, Snapshot, script_json};
use serde_json::{Value, json};

fn last_snapshot(game: &str, moves: &str) -> Value {
    let variant: Variant = game.parse().unwrap();
    json!(Snapshot::of_turns(&variant, &variant.parse_moves(moves).unwrap()).unwrap().pop())
}

#[test]
fn every_cell_has_room_for_a_piece_inside_the_frame() {
    for entry in catalogue() {
        let variant: Variant = entry.id.parse().unwrap();
        let geometry = json!(Geometry::of(&variant));
        let [left, top, width, height] = [0, 1, 2, 3].map(|index| geometry["frame"][index].as_f64().unwrap());
        let cells = geometry["cells"].as_array().unwrap().iter();
        let centres: Vec<_> = cells.map(|cell| ["x", "y"].map(|key| cell[key].as_f64().unwrap())).collect();
        assert_eq!(centres.len(), variant.cells().len());
        for (index, [x, y]) in centres.iter().enumerate() {
            let margin =
                [x - left, y - top, left + width - x, top + height - y].into_iter().fold(f64::MAX, f64::min);
            let is_apart = centres[..index].iter().all(|[a, b]| (a - x).hypot(b - y) >= 88.0);
            assert!(margin >= 44.0 && is_apart, "{}", entry.id);
        }
        let paints: HashSet<_> =
            geometry["colours"].as_array().unwrap().iter().map(|one| &one["paint"]).collect();
        assert_eq!(paints.len(), variant.seats(), "{}", entry.id);
    }
}

fn can_win_without_a_line(game: &Game) -> bool {
    let text = format!("{} {}", game.notes().concat(), game.variant().entry().text);
    matches!(game.ending(), Some(Ending::NoMove | Ending::FullBoard))
        || ["captured by:", "points:", "\"reduce\"", "\"exhaust\""].iter().any(|way| text.contains(way))
}

#[test]
fn random_games_show_their_pieces_and_the_line_that_won() {
    let (mut rng, mut unmarked) = (fastrand::Rng::with_seed(1), Vec::new());
    for entry in catalogue().flat_map(|entry| [entry; 4]) {
        let variant: Variant = entry.id.parse().unwrap();
        let mut game = Game::new(&variant);
        while game.outcome().is_none() {
            game.play_unchecked(rng.choice(game.legal()).unwrap());
        }
        let snapshot = json!(Snapshot::of(&game));
        let groups =
            snapshot["pieces"].as_array().unwrap().iter().filter(|group| group["piece"]["paint"] != "pit");
        let drawn: usize = groups.map(|group| group["cells"].as_array().unwrap().len()).sum();
        assert_eq!(drawn, game.stone_count(), "{}", entry.id);
        let deciding = game.deciding_cells();
        match (game.outcome(), variant.placement()) {
            (Some(Outcome::Win(seat)), Some(placement)) => {
                assert!(deciding.len() >= placement.length, "{}", entry.id);
                assert!(
                    deciding.iter().all(|&cell| game.colour_at(cell) == Some(seat.into())),
                    "{}",
                    entry.id
                );
            }
            (Some(Outcome::Win(_)), None) if deciding.is_empty() && !can_win_without_a_line(&game) => {
                unmarked.push(entry.id.as_str());
            }
            (Some(Outcome::Draw), _) => assert!(deciding.is_empty()),
            _ => {}
        }
    }
    assert!(unmarked.is_empty(), "{unmarked:?}");
}

#[test]
fn an_overline_a_losing_line_and_a_capture_are_marked() {
    let overline = last_snapshot("gomoku-freestyle", "a1 a3 b1 c3 c1 e3 e1 g3 f1 i3 d1");
    assert_eq!(overline["deciding"], json!(["a1", "b1", "c1", "d1", "e1", "f1"]));
    let misere =
        Variant::from_toml("[board]\nsize = 3\n[[goal]]\nkind = \"line\"\nlength = 3\nmisere = true")
            .unwrap();
    let game = Game::from_moves(&misere, "a1 a2 b1 b2 c1").unwrap();
    assert_eq!(misere.format_moves(&game.deciding_cells()), "a1 b1 c1");
    // This line counts only once it has outlasted the reply.
    let file = "[board]\nsize = 5\n[[goal]]\nkind = \"line\"\nlength = 3\nsurvive = \"always\"";
    let game = Game::from_moves(&Variant::from_toml(file).unwrap(), "a1 a3 b1 c3 c1 e5").unwrap();
    assert_eq!(game.variant().format_moves(&game.deciding_cells()), "a1 b1 c1");
    let capture = last_snapshot("pente", "j10 k10 a1 l10 m10");
    assert_eq!((&capture["captured"], &capture["last"]), (&json!(["k10", "l10"]), &json!(["m10"])));
}

#[test]
fn stacks_and_dominoes_are_drawn_as_they_were_laid() {
    let piece_after = |turn: &str, moves: &str| {
        let file = format!("[board]\nsize = 5\n[[turn]]\n{turn}\n[[goal]]\nkind = \"line\"\nlength = 4");
        json!(Snapshot::of(&Game::from_moves(&Variant::from_toml(&file).unwrap(), moves).unwrap()))["pieces"]
            [0]["piece"]
            .take()
    };
    let stack = piece_after("do = \"stack\"\nheight = 4", "a1 a1 e5 a1");
    assert_eq!((&stack["paint"], &stack["beneath"]), (&json!("white"), &json!(["white", "black"])));
    assert_eq!(piece_after("do = \"domino\"", "b1-a1")["joined"], json!([1, 0]));
    assert_eq!(piece_after("do = \"domino\"", "a1-a2")["joined"], json!([0, 1]));
}

#[test]
fn nothing_ends_the_script_element() {
    let text = "</script><!--";
    assert_eq!(serde_json::from_str::<String>(&script_json(&text)).unwrap(), text);
    assert!(!script_json(&text).contains('<') && !SCRIPT.contains("</") && !SCRIPT.contains("<!--"));
}
