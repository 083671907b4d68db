//! `moku play`, fed from a pipe.

use crate::support::Scratch;

fn final_moves(text: &str) -> Vec<&str> {
    text.lines().last().unwrap().strip_prefix("moves: ").unwrap().split(' ').collect()
}

#[test]
fn bad_entries_are_explained_and_the_game_goes_on() {
    let input = [b"undo\na1\nz9\n\xff\n,\nc1 c2\n".as_slice(), &[b'x'; 9000], b"\nhint\r\nC1\n"].concat();
    let ran = Scratch::new().feed("play mcts@50 --game tic-tac-toe --moves a1a2b1b2", &input);
    for part in [
        "no move of yours",
        "occupied",
        "off the board",
        "not a move",
        "turn ends before c2",
        "hint: c1",
        "You win",
    ] {
        assert!(ran.text().contains(part), "{part} is not in {}", ran.out);
    }
    assert_eq!(final_moves(&ran.out), ["a1", "a2", "b1", "b2", "c1"]);
}

#[test]
fn undo_takes_back_the_reply_too_and_a_column_names_a_move() {
    let ran = Scratch::new().feed("play random --game connect-four", b"a\nundo\nd\nquit\ne\n");
    assert!(matches!(final_moves(ran.text())[..], ["d1", _]));
}

#[test]
fn turns_of_every_shape_work_and_end_with_the_input() {
    let scratch = Scratch::new();
    for (arguments, input, actions) in [
        ("connect6 --seat 2 --moves j10", "a1\na2\n", 5..=5),
        ("three-player-four --seat 3", "", 2..=2),
        ("gomoku:opening=swap2", "h8 h9 a1\n", 4..=6),
        ("gomoku:opening=swap2 --seat 2 --moves h8h9a1", "place-more b2 c3\n", 7..=8),
        ("gomoku:size=7,opening=shape --seat 2", "", 5..=5),
    ] {
        let ran = scratch.feed(&format!("play mcts@20 --game {arguments}"), input.as_bytes());
        assert!(actions.contains(&final_moves(ran.text()).len()), "{arguments}: {}", ran.out);
    }
    scratch.refuses("play --game gomoku --seat 3", "no seat 3");
    scratch.refuses("play --game gomoku --moves a1a1", "occupied");
}

#[test]
fn a_weight_file_brings_its_game_and_an_engine_survives_an_undo() {
    let scratch = Scratch::new();
    scratch.network("net", "connect-four", 1);
    assert!(scratch.feed("play net@8", b"d\n").text().starts_with("connect-four"));
    scratch.engine("e", "");
    let ran = scratch.feed("play pbrain:e/engine --game gomoku:size=5", b"c3\nundo\na1\ne5\n");
    assert_eq!(final_moves(ran.text()), ["a1", "b1", "e5", "c1"]);
    scratch.await_no_process("e");
}
