//! The exact solver, against plain minimax and known values.

use std::collections::HashMap;

use moku_games::{Game, Outcome, Variant};
use moku_search::solver::{Budget, Solution, Unknown, solve};

const FIRST: Outcome = Outcome::Win(0);
const SECOND: Outcome = Outcome::Win(1);

fn position(game: &str, moves: &str) -> Game {
    Game::from_moves(&game.parse().unwrap(), moves).unwrap()
}

fn solved(game: &Game) -> Solution {
    solve(game, &Budget::default(), &mut |_| false)
}

fn after(game: &Game, actions: &[moku_games::Action]) -> Game {
    let mut game = game.clone();
    actions.iter().for_each(|&action| game.try_play(action).unwrap());
    game.forget_history();
    game
}

/// Minimax with nothing but a memory of positions.
#[derive(Default)]
struct Minimax(HashMap<(u64, usize, u16), Option<u16>>);

impl Minimax {
    /// The turns of the fastest win that `seat` can force, if they are at most `most`.
    fn win(&mut self, game: &Game, seat: usize, most: u16) -> Option<u16> {
        if game.outcome().is_some() || most == 0 {
            return (game.outcome() == Some(Outcome::Win(seat as u8))).then_some(0);
        }
        let key = (game.state_key(), seat, most);
        if let Some(&known) = self.0.get(&key) {
            return known;
        }
        let lengths = game.legal().into_iter().map(|action| {
            let child = after(game, &[action]);
            let spent = (child.plies() - game.plies()) as u16;
            self.win(&child, seat, most - spent).map(|turns| turns + spent)
        });
        let turns = if game.seat() == seat {
            lengths.flatten().min()
        } else {
            lengths.collect::<Option<Vec<_>>>().and_then(|lengths| lengths.into_iter().max())
        };
        self.0.insert(key, turns);
        turns
    }

    fn winner(&mut self, game: &Game, most: u16) -> Option<(Outcome, u16)> {
        let mut seats = 0..game.variant().seats();
        seats.find_map(|seat| Some((Outcome::Win(seat as u8), self.win(game, seat, most)?)))
    }

    /// Checks the value, the length and the best turn, as far as `most` turns show them.
    fn check(&mut self, game: &Game, solution: &Solution, most: u16) {
        let context = format!("{}\n{game}\n{solution:?}", game.variant());
        let expected = self.winner(game, most);
        let found = solution.value.ok().zip(solution.turns).filter(|&(_, turns)| turns <= most);
        assert_eq!(found, expected, "{context}");
        if expected.is_none() && !game.variant().can_cycle() {
            let value = if game.variant().seats() == 2 { Ok(Outcome::Draw) } else { Err(Unknown::Alliances) };
            assert_eq!(solution.value, value, "{context}");
        }
        if solution.value.is_ok() {
            let (next, short) =
                (after(game, &solution.best), after(game, &solution.best[..solution.best.len() - 1]));
            assert_eq!((short.plies(), next.plies()), (game.plies(), game.plies() + 1), "{context}");
            let later = expected.map(|(winner, turns)| (winner, turns - 1));
            assert_eq!(self.winner(&next, most - 1), later, "{context}");
        }
    }
}

/// A position after `actions` random ones, which end the game only if all do.
fn random_position(variant: &Variant, actions: usize, rng: &mut fastrand::Rng) -> Game {
    'attempt: loop {
        let mut game = Game::new(variant);
        for _ in 0..actions {
            let mut legal = game.legal();
            rng.shuffle(&mut legal);
            let mut children = legal.into_iter().map(|action| after(&game, &[action]));
            let Some(child) = children.find(|child| child.outcome().is_none()) else { continue 'attempt };
            game = child;
        }
        return game;
    }
}

#[test]
fn agrees_with_minimax_where_games_end() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (game, actions, positions) in [
        ("tic-tac-toe", 0..6, 20),
        ("mnk:m=4,n=3,k=3", 2..7, 20),
        ("mnk:m=5,n=4,k=4", 10..14, 20),
        ("gomoku:size=4,k=3", 5..9, 20),
        ("caro:size=5,k=3", 15..18, 20),
        ("renju:size=6", 27..30, 20),
        ("tic-tac-toe:opening=swap2", 0..6, 12),
        ("tic-tac-toe:opening=pie", 0..3, 6),
        ("mnk:m=4,n=3,k=3,opening=swap", 2..6, 8),
        ("connect6:size=4,k=4", 6..10, 20),
        ("connect-four", 26..34, 30),
        ("connect-four:columns=5,rows=5", 11..18, 30),
        ("connect-four:columns=8,rows=7", 42..46, 5),
        ("connect-four:columns=4,rows=4,k=3", 0..6, 10),
        ("connect-four:columns=4,rows=3,opening=swap", 0..5, 5),
        ("dual-tic-tac-toe:misere=true", 5..8, 8),
        ("nought-or-cross", 4..9, 8),
        ("quarto", 22..25, 6),
        ("three-player-four:size=4,k=3", 7..11, 20),
    ] {
        let (variant, mut minimax): (Variant, _) = (game.parse().unwrap(), Minimax::default());
        assert!(!variant.can_cycle(), "{game}");
        for _ in 0..positions {
            let game = random_position(&variant, rng.usize(actions.clone()), &mut rng);
            minimax.check(&game, &solved(&game), 200 - game.plies() as u16);
        }
    }
}

#[test]
fn agrees_with_minimax_where_games_cycle() {
    let mut rng = fastrand::Rng::with_seed(2);
    for (game, most, positions) in [("king", 9, 12), ("shisima", 9, 12), ("quixo:size=3", 5, 4)] {
        let (variant, mut minimax): (Variant, _) = (game.parse().unwrap(), Minimax::default());
        for _ in 0..positions {
            let game = random_position(&variant, rng.usize(3..16), &mut rng);
            let solution = solved(&game);
            assert!(solution.value.is_ok());
            minimax.check(&game, &solution, most);
        }
    }
}

#[test]
fn the_special_searches_agree_with_the_general_one() {
    let mut rng = fastrand::Rng::with_seed(3);
    for (game, actions) in [
        ("connect-four", 22..26),
        ("connect-four:columns=5,rows=4", 4..9),
        ("connect-four:columns=6,rows=5", 13..17),
        ("mnk:m=5,n=4,k=4", 7..10),
    ] {
        let variant: Variant = game.parse().unwrap();
        for _ in 0..12 {
            let (count, seed) = (rng.usize(actions.clone()), rng.u64(..));
            let [special, general] = [variant.clone(), variant.without_bitboards()].map(|variant| {
                solved(&random_position(&variant, count, &mut fastrand::Rng::with_seed(seed)))
            });
            assert_eq!((special.value, special.turns), (general.value, general.turns), "{game}, seed {seed}");
        }
    }
}

#[test]
fn known_values() {
    for (game, value, turns) in [
        ("tic-tac-toe", Outcome::Draw, None),
        ("mnk:m=4,n=3,k=3", FIRST, Some(7)),
        ("mnk:m=4,n=4,k=4", Outcome::Draw, None),
        ("mnk:m=5,n=5,k=4", Outcome::Draw, None),
        ("mnk:m=5,n=5,k=5", Outcome::Draw, None),
        ("connect-four:columns=4,rows=4", Outcome::Draw, None),
        ("dual-tic-tac-toe", SECOND, Some(10)),
        ("dual-tic-tac-toe:misere=true", Outcome::Draw, None),
        ("nought-or-cross", Outcome::Draw, None),
        ("king", Outcome::Draw, None),
        ("king:diagonals=all", Outcome::Draw, None),
        ("shisima", Outcome::Draw, None),
        ("shift-tic-tac-toe", FIRST, Some(13)),
        ("quixo:size=3", FIRST, Some(7)),
        ("gomullo:size=4", FIRST, Some(5)),
        ("rex", FIRST, Some(9)),
    ] {
        let solution = solved(&position(game, ""));
        assert_eq!((solution.value, solution.turns), (Ok(value), turns), "{game}");
    }
}

#[test]
fn short_wins_are_found_in_games_too_large_to_exhaust() {
    let budget = Budget { memory: 1 << 20, nodes: 2_000_000 };
    for (game, moves, turns) in
        [("gomoku", "h8 a1 i8 a15 j9 o1 j10 o15", 5), ("pente:size=7", "c4 a1 d4 a7 e4 g1", 3)]
    {
        let solution = solve(&position(game, moves), &budget, &mut |_| false);
        assert_eq!((solution.value, solution.turns), (Ok(FIRST), Some(turns)), "{game}");
    }
}

#[test]
fn a_tiny_table_costs_only_time() {
    let solution =
        solve(&position("mnk:m=4,n=3,k=3", ""), &Budget { memory: 0, ..Budget::default() }, &mut |_| false);
    assert_eq!((solution.value, solution.turns), (Ok(FIRST), Some(7)));
}

#[test]
fn a_spent_budget_gives_unknown() {
    let few_nodes = Budget { nodes: 20_000, ..Budget::default() };
    for (game, budget, reason) in [
        ("connect-four", few_nodes, Unknown::Budget),
        ("gomoku:opening=swap2", few_nodes, Unknown::Budget),
        ("quixo", few_nodes, Unknown::Budget),
        ("shisima", Budget { memory: 20_000, ..few_nodes }, Unknown::Memory),
    ] {
        let Solution { value, best, turns, .. } = solve(&position(game, ""), &budget, &mut |_| false);
        assert_eq!((value, best, turns), (Err(reason), Vec::new(), None), "{game}");
    }
}

#[test]
fn the_solver_stops_at_the_very_node_where_moves_can_be_slow() {
    let must_block =
        Variant::from_toml("extends = 'connect6'\n[[restriction]]\nkind = 'must-block'").unwrap();
    for (game, stopped_at) in
        [(Game::new(&must_block), 5), (position("quixo", ""), 5), (position("renju", ""), 256)]
    {
        let solution = solve(&game, &Budget::default(), &mut |nodes| nodes >= 5);
        assert_eq!(
            (solution.value, solution.nodes),
            (Err(Unknown::Budget), stopped_at),
            "{}",
            game.variant()
        );
    }
}

#[test]
fn a_finished_game_has_its_outcome_and_no_best_turn() {
    let solution = solved(&position("tic-tac-toe", "a1 b1 b2 c1 c3"));
    assert_eq!((solution.value, solution.turns, solution.best), (Ok(FIRST), Some(0), Vec::new()));
}

#[test]
fn a_win_that_comes_after_the_limit_on_turns_is_a_draw() {
    let value = |limit: usize| {
        let text = format!("extends = \"mnk\"\n[parameters]\nm = 4\n[ending]\nmax_plies = {limit}");
        solved(&Game::new(&Variant::from_toml(&text).unwrap())).value
    };
    assert_eq!(solved(&position("mnk:m=4,n=3,k=3", "")).turns, Some(7));
    assert_eq!([value(6), value(7)], [Ok(Outcome::Draw), Ok(FIRST)]);
}
