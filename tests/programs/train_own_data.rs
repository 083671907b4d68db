//! A user's openings and records in a run, and a run's games as records.

use moku_games::{Game, Outcome};
use moku_runs::Run;
use moku_selfplay::{GameKind, GameRecord};

use crate::support::Scratch;

fn games_of(scratch: &Scratch, run: &str) -> Vec<GameRecord> {
    Run::open(&scratch.path(run)).unwrap().newest_games(0, usize::MAX, &false.into()).unwrap()
}

#[test]
fn self_play_starts_from_openings_that_the_run_keeps_and_is_written_as_records() {
    let scratch = Scratch::quick();
    scratch.write("starts.pos", "\u{feff}A1 i9 a9 i1\r\n\r\na1 i9 a9 i1 e5\r\n");
    scratch.json("selfplay --game gomoku:size=9 --run a --games 1 --openings starts.pos --config quick.toml");
    std::fs::remove_file(scratch.path("starts.pos")).unwrap();
    scratch.json("selfplay --run a --games 99 --threads 1 --seed 1");
    assert_eq!(scratch.json("samples --run a --out games.sgf")["games"], 100);
    let records = moku_arena::read_records(&scratch.path("games.sgf"), None).unwrap();
    let corners = records[0].variant.parse_moves("a1 i9 a9 i1").unwrap();
    assert!((30..70).contains(&records.iter().filter(|record| record.actions.starts_with(&corners)).count()));
    let is_same = |(record, game): (&moku_records::Record, GameRecord)| {
        game.actions().eq(record.actions.clone()) && game.outcome() == record.result
    };
    assert!(records.iter().zip(games_of(&scratch, "a")).all(is_same));

    scratch.refuses("samples --run a --out games.pgn", "no moves");

    scratch.json("fit --run a --threads 1");
    scratch.write("later.pos", "a1 i9 a9 i1 e5 b2");
    scratch.json("selfplay --run a --games 1 --openings later.pos");
    assert!(scratch.read("a/run.toml").contains("e5 b2"));

    scratch.write("far.pos", "o15");
    scratch.refuses("selfplay --run a --games 1 --openings far.pos", "far.pos");
    scratch.write("a/run.toml", &scratch.read("a/run.toml").replace("i1 e5", "i1 a1"));
    scratch.refuses("status --run a", "`starts` has");
}

#[test]
fn records_become_samples_by_their_results_once() {
    let scratch = Scratch::quick();
    let resigned = "(;GM[4]SZ[9]RU[Standard]RE[W+R];B[ee];W[ff];B[aa];W[ef];B[ai])";
    scratch.write("games.sgf", &(resigned.repeat(30) + "(;GM[4]SZ[9]RU[Standard];B[ee];W[ff])"));
    let imported = scratch.json("import games.sgf --run a --results");
    assert_eq!([&imported["games"], &imported["samples"], &imported["left_out"]], [30, 150, 1]);
    for game in games_of(&scratch, "a") {
        assert!(game.kind() == GameKind::Recorded && game.value_target(0, 0.8).0[1] > 0.99);
        assert!(game.sample(1).policy().map(|(action, _)| action).eq(game.actions().nth(1)));
    }
    let again = scratch.json("import games.sgf --run a --results");
    assert_eq!([&again["games"], &again["known"]], [0, 30]);
    assert!(scratch.json("fit --run a --config quick.toml")["steps"].as_u64() > Some(20));

    scratch.write("other.sgf", "(;GM[4]SZ[15]RU[Renju]RE[B+R];B[hh])");
    scratch.refuses("import other.sgf --run a", "a game must be of gomoku:size=9");
    scratch.refuses("import games.sgf --run b --player random", "cannot label");
    assert!(!scratch.path("b").exists());
}

#[test]
fn the_window_holds_every_import_and_the_self_play_before_them() {
    let scratch = Scratch::quick();
    scratch.write("small.toml", &(scratch.read("quick.toml") + "training.least_window = 16"));
    let played = scratch.json("selfplay --game gomoku:size=9 --run a --games 40 --config small.toml");
    for (file, reply) in [("first.sgf", "ff"), ("second.sgf", "gg")] {
        scratch.write(file, &format!("(;GM[4]SZ[9]RU[Standard]RE[W+R];B[ee];W[{reply}])").repeat(30));
        scratch.json(&format!("import {file} --run a --results"));
    }
    let run = Run::open(&scratch.path("a")).unwrap();
    let shards = run.shards().unwrap();
    assert_eq!(shards.samples(), played["samples"].as_u64().unwrap() + 120);
    assert_eq!(run.config.training.window_size(shards.samples()) as u64, shards.samples());
}

#[test]
fn a_first_network_leaves_the_settings_of_a_run_that_has_only_samples() {
    let scratch = Scratch::new();
    scratch.write("games.sgf", "(;GM[4]SZ[9]RU[Standard]RE[W+R];B[ee];W[ff])");
    scratch.json("import games.sgf --run a --results");
    scratch.write("a/run.toml", &scratch.read("a/run.toml").replace("reuse = 3.5", "reuse = 1.5"));
    scratch.json("selfplay --game gomoku:size=9 --run a --games 1 --from builtin");
    let config = Run::open(&scratch.path("a")).unwrap().config;
    assert!(config.training.reuse == 1.5 && config.training.earlier_samples > 0 && config.network.blocks > 0);
}

#[test]
fn openings_that_threats_decide_are_named_and_do_not_stall_self_play() {
    let scratch = Scratch::quick();
    scratch.write("all.toml", &format!("{}selfplay.openings_share = 1.0", scratch.read("quick.toml")));
    scratch.write("won.pos", "c5 a1 d5 a3 e5 a5 f5 a7");
    let ran =
        scratch.run("selfplay --game gomoku:size=9 --run a --games 10 --openings won.pos --config all.toml");
    assert!(ran.status == Some(0) && ran.err.contains("threats decide 1 of the 1 openings"), "{ran:?}");
    assert!(games_of(&scratch, "a").iter().any(|game| game.sample_count() > 0));
}

#[test]
fn a_search_labels_a_position_whatever_was_played_there() {
    let scratch = Scratch::new();
    // Black has three open twos and a free move, plays in the corner and resigns.
    scratch.write(
        "lost.sgf",
        "(;GM[4]SZ[15]RU[Freestyle]RE[W+R];B[hh];W[aa];B[ih];W[ao];B[hi];W[oa];B[oo];W[ii])",
    );
    scratch.json("import lost.sgf --run a --player builtin@100");
    let game = &games_of(&scratch, "a")[0];
    let index = (0..game.sample_count()).find(|&index| game.sample(index).actions_before == 6).unwrap();
    assert!(game.kind() == GameKind::Labelled && game.value_target(index, 0.8).0[0] > 0.9);
    assert!(game.sample(index).policy().all(|(action, _)| Some(action) != game.actions().nth(6)));
}

#[test]
fn a_result_follows_the_colour_through_a_swap() {
    let variant: moku_games::Variant = "gomoku:opening=swap2".parse().unwrap();
    let mut game = Game::from_moves(&variant, "h8 i9 h10").unwrap();
    let mut winners = Vec::new();
    for choice in game.legal().into_iter().take(2) {
        let actions =
            [variant.parse_moves("h8 i9 h10").unwrap(), vec![choice], variant.parse_moves("a1").unwrap()]
                .concat();
        game = Game::from_actions(&variant, &actions).unwrap();
        let plain = moku_selfplay::PlainGame::of(&variant, &actions, Some(Outcome::Win(0))).unwrap();
        assert_eq!((plain.actions.len(), plain.opening_length), (4, 3));
        assert_eq!(plain.result, Some(Outcome::Win(game.colour_of(0) as u8)));
        winners.push(plain.result);
    }
    assert_ne!(winners[0], winners[1]);
}
