//! Examples from João Pedro Neto's survey of the Moku family, replayed.

mod reference;
mod support;

use moku_games::{Action, Game, Outcome, Tactic, Variant};
use serde_json::Value;
use support::{after, cells, variant};

fn record(id: &str) -> Option<Value> {
    let text = std::fs::read_to_string(reference::data("survey_records.json")?).unwrap();
    let survey: Value = serde_json::from_str(&text).unwrap();
    Some(survey["records"].as_array().unwrap().iter().find(|record| record["id"] == id).unwrap().clone())
}

fn moves(variant: &Variant, names: &Value) -> Vec<Action> {
    let names = names.as_array().unwrap().iter();
    names.flat_map(|name| variant.parse_moves(name.as_str().unwrap()).unwrap()).collect()
}

#[test]
fn the_connect6_game_reaches_its_diagram() {
    let Some(record) = record("connect6-1") else { return };
    let variant = variant("connect6");
    let mut game = Game::new(&variant);
    for (turn, names) in record["turns"].as_array().unwrap().iter().enumerate() {
        for action in moves(&variant, names) {
            assert_eq!((game.seat(), game.plies()), (turn % 2, turn as u32));
            game.try_play(action).unwrap();
        }
    }
    assert_eq!(game.outcome(), None);
    for (colour, symbol) in ["x", "o"].into_iter().enumerate() {
        let mut expected = moves(&variant, &record["final_stones"][symbol]);
        expected.sort();
        let found: Vec<_> = cells(&variant).filter(|&cell| game.colour_at(cell) == Some(colour)).collect();
        assert_eq!(found, expected);
    }
    // The survey says that Black wins next turn.
    assert!(matches!(game.tactics(0, &mut Vec::new()), Tactic::Loss(_, 4)), "{game}");
}

#[test]
fn in_the_three_player_example_the_duty_to_block_lets_red_win() {
    let Some(record) = record("three-player-example") else { return };
    let variant = variant("three-player-four");
    let mut stones = Vec::new();
    for (y, row) in record["start_diagram"]["rows"].as_array().unwrap().iter().enumerate() {
        for (x, symbol) in row.as_str().unwrap().chars().enumerate() {
            stones.extend("oxr".find(symbol).map(|colour| (variant.cell(x, y).unwrap(), colour)));
        }
    }
    let mut game = Game::set_up(&variant, &stones, 1).unwrap();
    for mark in ["1", "2"] {
        game.try_play(moves(&variant, &record["marks"][mark])[0]).unwrap();
    }
    assert_eq!((game.seat(), variant.format_moves(&game.legal()).as_str()), (0, "b4"));
    game.play_unchecked(game.legal()[0]);
    assert_eq!(variant.format_moves(&game.legal()), "b7 f7");
    for block in game.legal() {
        let game = after(&game, block);
        assert!(game.legal().into_iter().any(|cell| after(&game, cell).outcome() == Some(Outcome::Win(2))));
    }
}
