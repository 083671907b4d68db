//! What a searcher says of a position.

use std::time::Duration;

use moku_base::NoHost;
use moku_engine::{Budget, Engine};
use moku_games::Game;

#[test]
fn a_search_with_no_time_for_a_simulation_proves_nothing() {
    let game = Game::new(&"tic-tac-toe".parse().unwrap());
    let engine = Engine::rollouts().at(Some(Budget::Time(Duration::ZERO)));
    let result = engine.searcher(&game, 1).judge(&game, &engine.limits(&NoHost)).unwrap();
    assert_eq!((result.best.is_some(), result.proof), (true, None));
}
