//! The search against exhaustive minimax and published values.

use std::collections::HashMap;

use moku_games::{Game, Outcome, Variant};
use moku_search::{Evaluator, Leaf, Limits, Plan, Rollouts, Search, SearchParams};

/// Gives confident answers that have nothing to do with the position.
struct Misleading;

impl Evaluator for Misleading {
    fn evaluate(&mut self, leaves: &mut [&mut Leaf]) {
        for leaf in leaves {
            let hash = leaf.game().hash();
            let noise = |salt: u64| fastrand::Rng::with_seed(hash ^ salt).f32();
            leaf.answer(&[0.4 * noise(1), 0.3 * noise(2), 0.3 * noise(3)], |action| {
                12.0 * noise(u64::from(action.0) << 8)
            });
        }
    }
}

fn after(game: &Game, action: moku_games::Action) -> Game {
    let mut next = game.clone();
    next.try_play(action).unwrap();
    next
}

/// The result of a two-seat game under perfect play, without any shortcut.
fn minimax(game: &Game, known: &mut HashMap<u64, Outcome>) -> Outcome {
    if let Some(outcome) = game.outcome().or_else(|| known.get(&game.hash()).copied()) {
        return outcome;
    }
    let (win, mut best) = (Outcome::Win(game.seat() as u8), Outcome::Win(1 - game.seat() as u8));
    for action in game.legal() {
        let outcome = minimax(&after(game, action), known);
        if best != win && (outcome == win || outcome == Outcome::Draw) {
            best = outcome;
        }
    }
    known.insert(game.hash(), best);
    best
}

fn think(search: &mut Search, game: &Game, threads: usize, simulations: u32) -> moku_games::Action {
    let mut evaluators: Vec<Box<dyn Evaluator>> = (0..threads).map(|_| Box::new(Misleading) as _).collect();
    search.think(game, &mut evaluators, &Limits::simulations(simulations), &mut |_| {})
}

#[test]
fn proofs_and_their_moves_match_minimax() {
    let games = [
        "tic-tac-toe",
        "mnk:m=4,n=3,k=3",
        "connect-four:columns=4,rows=4",
        "connect6:columns=4,rows=3,k=4",
        "tic-tac-toe:opening=swap2",
        "mnk:m=4,n=3,k=3,opening=pie",
    ];
    // Two kept actions make most proofs depend on getting the others back.
    let params = SearchParams { kept_actions: 2, ..SearchParams::default() };
    let (mut rng, mut results) = (fastrand::Rng::with_seed(1), [0; 3]);
    for name in games {
        let (variant, mut known): (Variant, _) = (name.parse().unwrap(), HashMap::new());
        for round in 0..6 {
            let mut game = Game::new(&variant);
            let mut search = Search::new(&game, params, 64 << 20, round);
            while game.outcome().is_none() {
                let (truth, action) =
                    (minimax(&game, &mut known), think(&mut search, &game, 1 + round as usize % 2, 3000));
                if let Some(proof) = search.proof() {
                    assert_eq!(proof.outcome, truth, "{name}\n{game}");
                    assert_eq!(minimax(&after(&game, action), &mut known), truth, "{name}\n{game}");
                    results[if let Outcome::Win(seat) = truth { usize::from(seat) } else { 2 }] += 1;
                }
                game = after(&game, if rng.bool() { action } else { rng.choice(game.legal()).unwrap() });
            }
        }
    }
    assert!(results.iter().all(|&count| count >= 5), "{results:?}");
}

#[test]
fn small_games_are_proven_to_their_published_values() {
    // The last: whatever the first stone, the second seat takes the side that wins.
    let cases = [
        ("tic-tac-toe", Outcome::Draw),
        ("mnk:m=4,n=3,k=3", Outcome::Win(0)),
        ("mnk:m=4,n=4,k=3,opening=pie", Outcome::Win(1)),
    ];
    for (name, value) in cases {
        let game = Game::new(&name.parse().unwrap());
        let mut search = Search::new(&game, SearchParams::for_rollouts(), 64 << 20, 0);
        search.think(&game, &mut [Box::new(Rollouts::new(0))], &Limits::simulations(1_000_000), &mut |_| {});
        assert_eq!(search.proof().map(|proof| proof.outcome), Some(value), "{name}");
    }
}

/// Whether `seat` wins whatever all the others do.
fn forces_win(game: &Game, seat: u8) -> bool {
    let mut wins = game.legal().into_iter().map(|action| forces_win(&after(game, action), seat));
    match game.outcome() {
        Some(outcome) => outcome == Outcome::Win(seat),
        None if game.seat() == usize::from(seat) => wins.any(|wins| wins),
        None => wins.all(|wins| wins),
    }
}

#[test]
fn with_three_seats_exactly_the_forced_wins_are_proven() {
    let variant = "three-player-four:columns=4,rows=3,k=3".parse().unwrap();
    let (mut rng, mut wins) = (fastrand::Rng::with_seed(3), [0; 3]);
    for seed in 0..300 {
        let stones = 4 + seed % 3;
        let game =
            (0..stones).fold(Game::new(&variant), |game, _| after(&game, rng.choice(game.legal()).unwrap()));
        let mut search = Search::new(&game, SearchParams::for_rollouts(), 64 << 20, seed);
        search.think(&game, &mut [Box::new(Rollouts::new(seed))], &Limits::simulations(20_000), &mut |_| {});
        let proven = (0..3).find(|&seat| search.proof().is_some_and(|proof| proof.wins_for(seat.into())));
        if !search.is_forced() || proven.is_some() {
            assert_eq!(proven, (0..3).find(|&seat| forces_win(&game, seat)), "{game}");
        }
        proven.into_iter().for_each(|seat| wins[usize::from(seat)] += 1);
    }
    assert!(wins.iter().all(|&count| count > 0), "{wins:?}");
}

#[test]
fn a_search_in_little_memory_runs_its_whole_budget_and_reuses_its_graph() {
    let game = Game::from_moves(&"gomoku:size=11".parse().unwrap(), "f6 g7").unwrap();
    for threads in [1, 3] {
        let mut search = Search::new(&game, SearchParams::default(), 1 << 20, 0);
        think(&mut search, &game, threads, 60_000);
        assert!((60_000..60_003).contains(&search.simulations()));
        // With 119 moves it has over 500 visits, however the threads are scheduled.
        let favourite =
            search.candidates(usize::MAX).into_iter().max_by_key(|candidate| candidate.visits).unwrap();
        let next = after(&game, favourite.pv[0]);
        think(&mut search, &next, threads, 100);
        let visits: u32 = search.candidates(usize::MAX).iter().map(|candidate| candidate.visits).sum();
        assert!(visits > favourite.visits / 2, "{visits} of {} visits were kept", favourite.visits);
    }
}

/// The central claim of the Gumbel paper: the move played, and the improved policy, are no worse than the prior.
#[test]
fn gumbel_search_improves_on_the_prior() {
    let (variant, mut known) = ("mnk:m=4,n=3,k=3".parse().unwrap(), HashMap::new());
    let params = SearchParams { leaf_vcf_nodes: 0, root_vcf_nodes: 0, ..SearchParams::default() };
    let (mut rng, [mut prior, mut improved, mut played]) = (fastrand::Rng::with_seed(2), [0.0; 3]);
    for seed in 0..300 {
        let game =
            (0..2).fold(Game::new(&variant), |game, _| after(&game, rng.choice(game.legal()).unwrap()));
        let mut score =
            |action| moku_search::Value::from(minimax(&after(&game, action), &mut known)).score(0, 2);
        let mut search = Search::new(&game, params, 1 << 20, seed);
        search.begin(&game, Plan::Gumbel(16));
        let mut evaluator = Rollouts::new(seed);
        while search.next_leaf() {
            evaluator.evaluate(&mut [search.leaf()]);
        }
        let Some((policy, _)) = search.targets().filter(|(policy, _)| !policy.is_empty()) else { continue };
        assert!((policy.iter().map(|(_, share)| share).sum::<f32>() - 1.0).abs() < 1e-4);
        prior += game.legal().into_iter().map(&mut score).sum::<f32>() / 10.0;
        improved += policy.iter().map(|&(action, share)| share * score(action)).sum::<f32>();
        played += score(search.choice());
    }
    assert!(improved > 1.1 * prior && played > 1.1 * prior, "{prior} {improved} {played}");
}

#[test]
fn a_win_that_only_the_root_sees_is_a_training_target() {
    let targets = |name: &str, moves| {
        let variant: Variant = name.parse().unwrap();
        let game = Game::from_actions(&variant, &variant.parse_moves(moves).unwrap()).unwrap();
        let mut search = Search::new(&game, SearchParams::default(), 1 << 20, 1);
        search.begin(&game, Plan::Gumbel(16));
        assert!(!search.next_leaf());
        search.targets().map(|(policy, value)| (policy[0].0.index(), value.score(0, 2)))
    };
    let (open_three, beside_it) = ("h8 a1 i8 a3 j8 a5", [7 * 15 + 6, 7 * 15 + 10]);
    let (cell, score) = targets("gomoku-limited-stones", open_three).unwrap();
    assert!(beside_it.contains(&cell) && score == 1.0);
    // A leaf sees these wins by itself.
    assert_eq!(targets("gomoku-limited-stones", "h8 a1 i8 a3 j8 a5 k8 a7"), None);
    assert_eq!(targets("gomoku", open_three), None);
}

/// Rollouts that ask for batches, and note the largest that comes.
struct Batched(Rollouts, std::sync::mpsc::Sender<usize>);

impl Evaluator for Batched {
    fn batch_size(&self) -> usize {
        32
    }

    fn evaluate(&mut self, leaves: &mut [&mut Leaf]) {
        self.1.send(leaves.len()).unwrap();
        self.0.evaluate(leaves);
    }
}

#[test]
fn one_search_fills_batches_keeps_its_budget_and_proves_what_is_true() {
    let think = |game: &str, moves, simulations| {
        let game = Game::from_moves(&game.parse().unwrap(), moves).unwrap();
        let (mut search, (sender, sizes)) =
            (Search::new(&game, SearchParams::for_rollouts(), 1 << 24, 1), std::sync::mpsc::channel());
        search.think(
            &game,
            &mut [Box::new(Batched(Rollouts::new(1), sender))],
            &Limits::simulations(simulations),
            &mut |_| {},
        );
        (search, sizes.try_iter().collect::<Vec<_>>())
    };
    let (search, sizes) = think("gomoku", "h8", 3000);
    assert!(
        search.simulations() == 3000 && sizes.iter().filter(|&&size| size == 32).count() > 60,
        "{sizes:?}"
    );
    // An edge loses against a corner, and the centre draws.
    assert!(think("tic-tac-toe", "a1 b1", 100_000).0.proof().unwrap().wins_for(0));
    assert_eq!(think("tic-tac-toe", "a1 b2", 100_000).0.proof().unwrap().outcome, moku_games::Outcome::Draw);
}
