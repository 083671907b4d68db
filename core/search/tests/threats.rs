//! Wins by threats and strategies, against the exact solver and the proof checker.

use moku_base::NoHost;
use moku_games::{Checked, Checker, Game, Lemma, Outcome, ProofTree, Tactic, Variant};
use moku_search::solver::{Budget, solve};
use moku_search::{Allowance, Limits, Rollouts, Search, SearchParams, Strategy, ThreatSearch};

/// Each rule on a small board, and the stones that leave it small enough to solve.
const SMALL: [(&str, usize); 6] = [
    ("gomoku-freestyle:size=8", 26),
    ("gomoku:size=8", 26),
    ("renju:size=8", 26),
    ("caro:size=8", 26),
    ("mnk:m=5,n=5,k=4", 5),
    ("qubic", 24),
];

fn allowance(nodes: u32) -> Allowance<'static> {
    Allowance { nodes, is_stopped: &|| false }
}

/// A position after about so many random moves, none of which leaves a four on the board.
fn position(variant: &Variant, stones: usize, rng: &mut fastrand::Rng) -> Game {
    let (mut game, mut actions) = (Game::new(variant), Vec::new());
    let stones = stones + rng.usize(..4);
    for _ in 0..4 * stones {
        let mut next = game.clone();
        next.play_unchecked(rng.choice(game.legal()).unwrap());
        let is_quiet =
            next.outcome().is_none() && next.tactics(0, &mut actions) == Tactic::Open && actions.len() > 1;
        if is_quiet && game.stone_count() < stones {
            game = next;
        }
    }
    game
}

/// Counts the wins by threats that the exact solver confirms, and those that are too long for it.
fn hold_against_the_solver(name: &str, stones: usize, positions: usize, nodes: u64) -> (usize, usize) {
    let (variant, mut rng): (Variant, _) = (name.parse().unwrap(), fastrand::Rng::with_seed(1));
    // So little memory that it is often full.
    let mut search = ThreatSearch::new(&Game::new(&variant), None, 0).unwrap();
    let (mut confirmed, mut unknown) = (0, 0);
    for _ in 0..positions {
        let game = position(&variant, stones, &mut rng);
        let Some(win) = search.find_win(&game, None, allowance(300)) else { continue };
        let mut next = game.clone();
        next.try_play(win.action).unwrap();
        match solve(&next, &Budget { memory: 16 << 20, nodes }, &mut |_| false).value {
            Ok(outcome) => {
                assert_eq!(outcome, Outcome::Win(game.seat() as u8), "{name}\n{game}");
                confirmed += 1;
            }
            Err(_) => unknown += 1,
        }
        assert_checks(&game);
    }
    (confirmed, unknown)
}

fn proof(game: &Game) -> (usize, Vec<Lemma>) {
    let mut strategy = Strategy::new(game, None, 2, 16 << 20).unwrap();
    let winner =
        strategy.solve(&[], &NoHost, &mut |_| {}).unwrap_or_else(|| panic!("no win in\n{game}")).winner;
    let mut lemmas = Vec::new();
    let finished = strategy.prove(winner, &NoHost, &mut |lemma| {
        lemmas.push(lemma);
        Some(())
    });
    assert!(finished.is_some(), "no proof of\n{game}");
    (winner, lemmas)
}

fn check(lemmas: &[Lemma], game: &Game, winner: usize) -> anyhow::Result<Checked> {
    let mut checker = Checker::new(game, winner)?;
    lemmas.iter().try_for_each(|lemma| checker.check(lemma))?;
    checker.finish()
}

fn assert_checks(game: &Game) {
    let (winner, lemmas) = proof(game);
    assert_eq!(winner, game.seat());
    check(&lemmas, game, winner).unwrap_or_else(|error| panic!("{error}\n{game}"));
}

#[test]
fn wins_by_threats_are_wins_under_each_rule() {
    for (name, stones) in SMALL {
        let (confirmed, _) = hold_against_the_solver(name, stones, 60, 5000);
        assert!(confirmed >= 3, "{name}: {confirmed}");
    }
}

#[test]
#[ignore = "takes minutes"]
fn wins_by_threats_are_wins_in_ten_thousand_positions_of_each_rule() {
    for (name, stones) in &SMALL[..4] {
        let (confirmed, unknown) = hold_against_the_solver(name, *stones, 10_000, 5000);
        println!("{name}: {confirmed} wins confirmed by both, {unknown} by the proof checker alone");
    }
}

#[test]
fn strategies_agree_with_published_values() {
    // Uiterwijk and van den Herik, 2000. The second needs quiet moves.
    for name in ["mnk:m=4,n=3,k=3", "mnk:m=6,n=5,k=4"] {
        assert_checks(&Game::new(&name.parse().unwrap()));
    }
    let mut drawn = Strategy::new(&Game::new(&"tic-tac-toe".parse().unwrap()), None, 1, 1 << 20).unwrap();
    assert_eq!(drawn.solve(&[], &NoHost, &mut |_| {}), None);
    // With the loser to move.
    let game = Game::from_moves(&"mnk:m=4,n=3,k=3".parse().unwrap(), "b2").unwrap();
    let (winner, lemmas) = proof(&game);
    assert!(winner == 0 && check(&lemmas, &game, 0).is_ok());
}

/// Takes the `count`th reply or line of fours out of the tree, and says whether there was one.
fn cut(tree: &mut ProofTree, count: &mut usize) -> bool {
    let (lines, moves) = (tree.fours.len(), tree.next.len());
    if *count < lines {
        tree.fours.truncate(0);
        return true;
    } else if let Some(name) = tree.next.keys().nth(*count - lines).cloned() {
        return tree.next.remove(&name).is_some();
    }
    *count -= lines + moves;
    tree.next.values_mut().any(|rest| cut(rest, count))
}

#[test]
fn the_checker_refuses_a_tree_with_a_part_missing_or_for_another_position() {
    let variant: Variant = "mnk:m=5,n=5,k=4".parse().unwrap();
    let game = Game::from_moves(&variant, "c3 a1").unwrap();
    let holds = |lemmas: &[Lemma], game: &Game, winner| check(lemmas, game, winner).is_ok();
    let whole = proof(&game).1;
    assert!(holds(&whole, &game, 0) && !holds(&whole, &game, 1));
    // This one is drawn.
    assert!(!holds(&whole, &Game::from_moves(&variant, "c3 b2").unwrap(), 0));
    for cuts in 0.. {
        let (mut lemmas, mut count) = (whole.clone(), cuts);
        if !lemmas.iter_mut().any(|lemma| cut(&mut lemma.tree, &mut count)) {
            return assert!(cuts > 3);
        }
        assert!(!holds(&lemmas, &game, 0), "cut {cuts}");
    }
}

#[test]
fn the_checker_refuses_a_proof_with_a_lemma_missing_or_too_late() {
    let game = Game::from_moves(&"mnk:m=6,n=5,k=4".parse().unwrap(), "b2").unwrap();
    let whole = proof(&game).1;
    assert!(whole.len() > 1 && check(&whole, &game, 0).is_ok(), "{} lemmas", whole.len());
    for place in 0..whole.len() {
        let mut lemmas = whole.clone();
        let late = lemmas.remove(place);
        assert!(check(&lemmas, &game, 0).is_err(), "without lemma {place}");
        lemmas.push(late);
        assert_eq!(check(&lemmas, &game, 0).is_ok(), place + 1 == whole.len());
    }
}

#[test]
fn a_position_in_which_no_run_can_be_completed_is_a_draw_at_once() {
    let variant: Variant = "mnk:m=4,n=4,k=4".parse().unwrap();
    let (mut rng, mut dead) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..300 {
        let game = position(&variant, 9, &mut rng);
        // A colour can complete a run if it would have one with all the empty cells.
        let could_win = |colour: usize| {
            let mut stones: Vec<_> = game.stones().collect();
            game.legal().into_iter().any(|cell| {
                let mut next = Game::set_up(&variant, &stones, colour).unwrap();
                next.play_unchecked(cell);
                stones.push((cell, colour));
                matches!(next.outcome(), Some(Outcome::Win(_)))
            })
        };
        assert_eq!(game.is_dead(), !could_win(0) && !could_win(1), "{game}");
        if game.is_dead() {
            let mut search = Search::new(&game, SearchParams::for_rollouts(), 1 << 20, 0);
            search.think(&game, &mut [Box::new(Rollouts::new(0))], &Limits::simulations(100), &mut |_| {});
            assert_eq!((search.proof().unwrap().outcome, search.simulations()), (Outcome::Draw, 0));
            dead += 1;
        }
    }
    assert!(dead > 5, "{dead}");
}
