//! Alpha-beta with the built-in networks.

use moku_base::NoHost;
use moku_engine::{Budget, Engine};
use moku_games::{Checker, Game, Variant};
use moku_infer::Library;
use moku_search::Strategy;

fn engine(variant: &Variant, simulations: u32) -> Engine {
    let mut engine = Engine::native(&Library::builtin().pick(variant).unwrap(), variant).unwrap();
    engine.settings.search.alpha_beta_from = 1;
    engine.at(Some(Budget::Simulations(simulations)))
}

/// The threat search is off, so the proofs are alpha-beta's own.
#[test]
fn its_proofs_and_their_moves_pass_the_checker() {
    for name in ["gomoku-freestyle", "renju", "caro"] {
        let variant: Variant = name.parse().unwrap();
        let (mut engine, mut proofs) = (engine(&variant, 1500), 0);
        engine.settings.search.threat_share = 0.0;
        for (opening, threads) in [("h8 a1 i9 a15", 1), ("h8 k11 j8 o1", 2), ("h8 i9 g9 a1", 1)] {
            let mut game = Game::from_moves(&variant, opening).unwrap();
            engine.threads = threads;
            let mut searcher = engine.searcher(&game, 1);
            while game.outcome().is_none() && game.stone_count() < 40 {
                let action = searcher.think(&game, &engine.limits(&NoHost), &mut |_| {}).unwrap();
                game.try_play(action).unwrap();
                let Some(proof) = searcher.search.proof().filter(|_| !searcher.search.is_forced()) else {
                    continue;
                };
                let mut strategy = Strategy::new(&game, Some(&*engine.evaluator(0)), 1, 64 << 20).unwrap();
                let winner = strategy.solve(&[], &NoHost, &mut |_| {}).unwrap().winner;
                let mut checker = Checker::new(&game, winner).unwrap();
                strategy.prove(winner, &NoHost, &mut |lemma| checker.check(&lemma).ok()).unwrap();
                assert!(proof.wins_for(winner) && checker.finish().is_ok(), "{name}\n{game}");
                proofs += 1;
                break;
            }
        }
        assert!(proofs > 0, "{name}");
    }
}

#[test]
fn it_keeps_its_budget_in_little_memory_and_values_as_many_lines_as_are_asked_for() {
    let variant: Variant = "gomoku".parse().unwrap();
    let game = Game::from_moves(&variant, "c3 h8 d9").unwrap();
    let mut engine = engine(&variant, 30_000);
    engine.memory = Some(0);
    let mut searcher = engine.searcher(&game, 1);
    searcher.lines = 3;
    let best = searcher.think(&game, &engine.limits(&NoHost), &mut |_| {}).unwrap();
    let lines = searcher.search.candidates(usize::MAX);
    assert_eq!((searcher.search.simulations(), lines.len(), lines[0].pv[0]), (30_000, 3, best));
    assert!(lines.iter().all(|line| line.pv.len() > 2 && line.value.is_some()), "{lines:?}");
}
