//! No command replaces what the same job did not write, and a failed one leaves the earlier output whole.

use std::io::{BufRead, BufReader};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::Scratch;

#[test]
fn a_file_of_the_user_is_replaced_only_by_force() {
    let balance = "balance tic-tac-toe --player mcts --budgets 2 --games 2 --solve-for 0 --out club";
    for (command, file) in [
        ("match random random --game gomoku --games 2 --out club", "club/games.sgf"),
        ("match random random --game gomoku --games 2 --out club", "club/openings.json"),
        ("match random random --game three-player-four --games 2 --out club", "club/games.pos"),
        ("ladder mcts@20 random random --game connect-four --games 2 --out club", "club/rung-2/games.pgn"),
        ("openings --game gomoku --player builtin@16 --count 2 --out book.txt", "book.txt"),
        ("samples --run run --out a.npz", "a.npz"),
        ("export run --out entry", "entry/pbrain-moku"),
        ("export run --out entry", "entry/moku-linux.zip"),
        (balance, "club/results.csv"),
        ("balance tic-tac-toe --atlas atlas --out work", "atlas/README.md"),
    ] {
        let scratch = Scratch::released();
        scratch.write(file, "the user's");
        scratch.refuses(command, &format!("{file} would be replaced"));
        let folder = file.rsplit_once('/').map_or("absent", |(folder, _)| folder);
        assert!(
            scratch.read(file) == "the user's" && (folder == "atlas" || scratch.files(folder).len() <= 1)
        );
        scratch.run(&format!("{command} --force")).text();
        assert_ne!(scratch.read(file), "the user's", "{command}");
        // The same job may be repeated.
        scratch.run(command).text();
    }
}

#[test]
fn an_edited_output_is_the_users() {
    let scratch = Scratch::new();
    for (command, file) in [
        ("match random random --game gomoku --games 2 --out m", "m/games.sgf"),
        ("openings --game gomoku --player builtin@16 --count 2 --out book.txt", "book.txt"),
    ] {
        scratch.run(command).text();
        let edited = scratch.read(file) + "a comment";
        scratch.write(file, &edited);
        scratch.refuses(command, "would be replaced");
        assert_eq!(scratch.read(file), edited);
    }
}

#[test]
fn a_book_outlives_another_job_a_failure_and_an_interruption() {
    let scratch = Scratch::new();
    scratch.run("openings --game gomoku --player builtin@16 --count 3 --out book.txt").text();
    let book = scratch.read("book.txt");
    let too_many =
        "openings --game tic-tac-toe --stones 1 --player mcts@100 --max-lead 1 --count 30 --out book.txt";
    scratch.refuses(too_many, "would be replaced");
    scratch.refuses(&format!("{too_many} --force"), "found only 3 of 30");

    let mut child =
        scratch.spawn("openings --game gomoku --player builtin@16 --count 1000000 --out book.txt --force");
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    lines.find(|line| line.contains("of 1000000 openings") && !line.contains(" 0 of")).unwrap();
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    child.wait_with_output().unwrap();
    assert!(lines.any(|line| line.contains("book.txt is unchanged")));
    assert_eq!((scratch.read("book.txt"), book.lines().count()), (book.clone(), 3));
}

#[test]
fn a_player_is_replaced_by_its_own_source_alone() {
    let scratch = Scratch::new();
    let program = || std::fs::read(scratch.path("entry/pbrain-moku")).unwrap();
    scratch.network("mine", "tic-tac-toe", 1);
    scratch.network("other", "tic-tac-toe", 2);
    scratch.json("export mine --out entry");
    let first = program();
    scratch.refuses("export other --out entry", "would be replaced");
    assert!(program() == first);

    std::fs::remove_file(scratch.path("entry/.pbrain-moku.moku")).unwrap();
    scratch.json("export mine --out entry");
    scratch.network("mine", "tic-tac-toe", 3);
    scratch.json("export ./mine --out entry");
    assert!(program() != first);
}
