//! Conversations in the manner of each manager, through the built player.

use std::sync::LazyLock;
use std::time::Duration;

use moku_games::{Game, Variant};
use rustix::process::{Pid, Signal, kill_process};

use crate::player_support::{Brain, Player, point, stones};

/// Black to move has g8 and l8 to win with.
const OPEN_FOUR: &str = "h8h9i8i9j8j9k8k9";
/// With Black to move, h8 would make two threes.
const DOUBLE_THREE: &str = "f8a1g8a3h6a5h7a7";
const ENDLESS: &str = "INFO timeout_turn 100000000 / INFO max_memory 70000000";

fn player() -> Player {
    static LIBRARY: LazyLock<moku_infer::Library> =
        LazyLock::new(|| crate::player_support::library(&["gomoku-freestyle", "gomoku", "renju", "caro"]));
    Player::holding(&LIBRARY)
}

/// Plays two brains against each other from `opening`, checking every move. `first` words a first request.
fn play_game(
    brains: &mut [Brain; 2],
    game: &str,
    opening: &str,
    first: impl Fn(&str) -> String,
    before: &str,
) {
    let variant: Variant = game.parse().unwrap();
    let (mut game, mut moves) = (Game::from_moves(&variant, opening).unwrap(), opening.to_string());
    let mut last = (0, 0);
    for turn in 0..200 {
        let request = if turn < 2 { first(&moves) } else { format!("TURN {},{}", last.0, last.1) };
        last = brains[turn % 2].ask_move(&format!("{before} / {request}"));
        let action = variant.cell(last.0, last.1).unwrap();
        game.try_play(action).unwrap();
        moves += &variant.name(action);
        if game.outcome().is_some() {
            break;
        }
    }
}

#[test]
fn piskvork_plays_takes_back_and_restarts() {
    let player = player();
    let mut brain = player.launch();
    brain.line_end = "\r\n";
    brain.expect("START 20", "OK");
    brain.send(
        "INFO max_memory 83886080 / INFO timeout_match 180000 / INFO timeout_turn 20 / INFO game_type 0 / \
         INFO rule 0 / INFO time_left 179900 / INFO folder C:\\Program Files\\Piskvork",
    );
    let first = brain.ask("BEGIN");
    let other = if first == "0,0" { "1,1" } else { "0,0" };
    let second = brain.ask(&format!("INFO evaluate 3,4 / INFO time_left 179000 / TURN {other}"));
    assert!(point(&second) != point(&first) && second != other);
    for stone in [&second, other, &first] {
        brain.expect(&format!("TAKEBACK {stone}"), "OK");
    }
    brain.expect(&format!("TAKEBACK {first}"), "ERROR there is no stone");
    brain.ask_move("BEGIN");
    brain.expect("RESTART", "OK");
    brain.expect("PLAY 19,19", "19,19");
    brain.expect("TURN 19,19", "ERROR 19,19 is occupied");
    brain.expect("RECTSTART 12,6", "OK");
    brain.expect("TURN 5,6", "ERROR 5,6 is off the 12x6 board");
    assert_eq!(brain.ask_move(&stones("BOARD", "l2a1l3c1l4e1l5l6")), (11, 0));
    brain.expect("ABOUT", "name=\"Moku\", version=\"");
    assert!(brain.end().is_empty());
}

#[test]
fn the_judge_does_not_wait_for_ok() {
    let player = player();
    for (rule, game) in
        [(0, "gomoku-freestyle"), (1, "gomoku"), (4, "renju"), (8, "caro:overline=wins"), (9, "caro")]
    {
        let mut brains = [player.launch(), player.launch()];
        for brain in &mut brains {
            brain.line_end = "\r\n";
            brain.send(&format!(
                "START 15 / INFO timeout_turn 5 / INFO timeout_match 120000 / INFO max_memory 367001600 / \
                 INFO game_type 3 / INFO rule {rule} / INFO folder /no where"
            ));
        }
        brains.iter_mut().for_each(|brain| assert_eq!(brain.reply(), "OK"));
        play_game(&mut brains, game, "a1b2c1", |moves| stones("BOARD", moves), "INFO time_left 100000");
        brains.into_iter().for_each(|brain| assert!(brain.end().is_empty()));
    }
}

#[test]
fn time_spent_suspended_is_not_counted() {
    let player = player();
    let mut brain = player.launch();
    brain.expect("START 15 / INFO timeout_turn 2000", "OK");
    let id = Pid::from_raw(brain.id() as i32).unwrap();
    kill_process(id, Signal::STOP).unwrap();
    std::thread::sleep(Duration::from_millis(2100));
    brain.send("INFO max_node 20 / BOARD / DONE");
    kill_process(id, Signal::CONT).unwrap();
    point(&brain.reply());
    assert_eq!(brain.count_messages(" n 0 "), 0, "{:?}", brain.messages);
}

#[test]
fn c_gomoku_cli_starts_again_in_one_process() {
    let player = player();
    let mut brains = [player.launch(), player.launch()];
    for brain in &mut brains {
        brain.send("ABOUT");
        assert!(brain.line().unwrap().starts_with("name="));
    }
    for (rule, size, game) in [(4, 15, "renju"), (0, 20, "gomoku-freestyle:size=20"), (1, 5, "gomoku:size=5")]
    {
        for brain in &mut brains {
            assert_eq!(brain.ask(&format!("START {size}")), "OK");
            brain.send(&format!(
                "INFO rule {rule} / INFO timeout_turn 1000 / INFO timeout_match 0 / INFO max_depth 8 / \
                 INFO max_node 50 / INFO max_memory 367001600 / INFO thread_num 2 / INFO its_own_option 7"
            ));
        }
        let first = |moves: &str| if moves.is_empty() { "BEGIN".into() } else { stones("BOARD", moves) };
        play_game(&mut brains, game, "", first, "INFO time_left 2147483647");
    }
}

#[test]
fn board_takes_any_order_and_any_counts() {
    let mut brain = Brain::launch(crate::player_support::TEMPLATE);
    brain.expect("START 15 / INFO max_node 10", "OK");
    assert_eq!(brain.ask("BOARD / 3,0,1 / 0,0,1 / 2,0,1 / 1,0,1 / DONE"), "4,0");
    assert_eq!(brain.ask("BOARD / 3,0,2 / 0,0,2 / 9,9,1 / 2,0,2 / 1,0,2 / DONE"), "4,0");
    // With fewer stones it is White, to whom an overline is allowed.
    let six = "0,0,1 / 1,0,1 / 2,0,1 / 4,0,1 / 5,0,1 / 0,9,2 / 2,9,2 / 4,9,2 / 6,9,2 / 8,9,2";
    assert_eq!(brain.ask(&format!("INFO rule 4 / BOARD / {six} / 10,9,2 / DONE")), "3,0");
    assert_ne!(brain.ask_move(&format!("BOARD / {six} / DONE")), (3, 0));
}

#[test]
fn black_answers_with_only_forbidden_points_left() {
    let mut brain = Brain::launch(crate::player_support::TEMPLATE);
    brain.expect("RECTSTART 6,2 / INFO rule 4", "OK");
    assert_eq!(brain.ask("BOARD / 0,0,1 / 1,0,1 / 2,0,1 / 4,0,1 / 5,0,1 / 5,1,1 / 0,1,2 / 1,1,2 / 2,1,2 / 3,1,2 / 4,1,2 / DONE"), "3,0");
    brain.expect("yxnbest 1", "ERROR the board is full");
}

#[test]
fn swap2_gets_an_answer_of_the_right_form_at_each_stage() {
    let player = player();
    let mut brain = player.launch();
    brain.expect("START 15 / INFO rule 1 / INFO max_node 300", "OK");
    for (given, lengths) in
        [("", &[3][..]), ("7,7 / 8,6 / 10,7 / ", &[0, 1, 2]), ("7,7 / 8,6 / 10,7 / 0,0 / 1,5 / ", &[0, 1])]
    {
        let reply = brain.ask(&format!("SWAP2BOARD / {given}DONE"));
        let mut points: Vec<_> = reply.split(' ').filter(|_| reply != "SWAP").map(point).collect();
        assert!(lengths.contains(&points.len()), "{reply}");
        points.extend(given.split_terminator(" / ").map(point));
        assert_eq!(points.iter().collect::<std::collections::HashSet<_>>().len(), points.len());
    }
    brain.expect("SWAP2BOARD / 7,7 / DONE", "ERROR a Swap2 turn follows 0, 3 or 5 stones");
    brain.expect("SWAP2BOARD / 7,7 / 7,7 / 1,1 / DONE", "ERROR 7,7 is occupied");
    assert!([(6, 7), (11, 7)].contains(&brain.ask_move(&stones("BOARD", OPEN_FOUR))));
}

#[test]
fn yixin_board_sets_positions_and_reads_live_lines() {
    let player = player();
    let mut brain = player.launch();
    brain.send("info show_detail 1 / yxshowinfo / info rule 2 / info max_node 200 / info hash_size 4096");
    brain.expect("info caution_factor 1 / info time_increment 0 / info max_depth 225 / start 15 15", "OK");
    assert_eq!(brain.count_messages("MESSAGE INFO MAX_"), 2);
    assert_eq!(brain.ask(&format!("{} / yxshowforbid", stones("yxboard", DOUBLE_THREE))), "FORBID 0707.");
    assert_eq!(brain.ask(&format!("{} / yxshowforbid", stones("yxboard", "f8a1g8a3h6a5h7"))), "FORBID .");

    brain.expect("yxquerydatabaseall / 1,1 / 2,2 / done", "UNKNOWN");
    brain.expect("yxquerydatabaseall / 1,1 / done / yxhashclear / yxstop", "UNKNOWN");
    brain.expect("yxsearchdefend", "UNKNOWN");
    brain.expect("start 15 15", "OK");
    let best = brain.ask(&format!("{} / yxnbest 3", stones("yxboard", "h8")));
    assert!(brain.count_messages(&format!("MESSAGE REALTIME BEST {best}")) > 0, "{:?}", brain.messages);
    assert!(brain.count_messages("MESSAGE (3) depth") > 0 && brain.count_messages("MESSAGE (4) ") == 0);

    brain.send(&format!("info show_detail 2 / {}", stones("board", "h8")));
    let lines: Vec<_> =
        std::iter::repeat_with(|| brain.reply()).take_while(|line| line.starts_with("INFO ")).collect();
    assert_eq!([&lines[0], lines.last().unwrap()], ["INFO PV 0", "INFO PV DONE"]);
    assert!(lines.iter().any(|line| line == "INFO TOTALNODES 200"));
}

#[test]
fn yixin_board_writes_the_row_first() {
    let mut brain = Brain::launch(crate::player_support::TEMPLATE);
    brain.expect("START 20 10 / INFO max_node 20", "OK");
    let (row, column) = brain.ask_move("turn 5,15");
    assert!(row < 10 && column < 20);
    brain.expect("turn 15,5", "ERROR 15,5 is off the 20x10 board");
    let four = "board / 9,19,1 / 9,18,1 / 9,17,1 / 9,16,1 / done";
    assert_eq!(brain.ask(four), "9,15");
    assert!(brain.messages.last().unwrap().ends_with("pv p10"), "{:?}", brain.messages);
    brain.expect("restart", "OK");
    assert_eq!(brain.ask(four), "9,15");
    let double_three = "yxboard / 5,13,1 / 0,0,2 / 5,14,1 / 0,2,2 / 3,15,1 / 0,4,2 / 4,15,1 / 0,6,2 / done";
    brain.expect(&format!("INFO rule 2 / {double_three} / yxshowforbid"), "FORBID 0515.");
    brain.expect("RECTSTART 20,10", "OK");
    brain.expect("TURN 5,15", "ERROR 5,15 is off the 20x10 board");
}

#[test]
fn rule_2_is_the_continuous_game_except_from_yixin_board() {
    let mut brain = Brain::launch(crate::player_support::TEMPLATE);
    brain.expect("START 15 / INFO max_node 20", "OK");
    for rule in [2, 3, 6, 10, 11] {
        let reply = brain.ask(&format!("INFO rule {rule} / BEGIN"));
        assert!(reply.starts_with("ERROR") && reply.contains("the continuous game"), "{reply}");
    }
    brain
        .expect(&format!("INFO rule 2 / {} / yxshowforbid", stones("yxboard", DOUBLE_THREE)), "FORBID 0707.");
}

#[test]
fn the_best_moves_differ_as_shapes() {
    // The stones lie on column 7, and then on column 5, off the board's own axis.
    for axis in [7, 5] {
        let mut brain = Brain::launch(crate::player_support::TEMPLATE);
        brain.expect(
            "start 15 15 / INFO rule 2 / INFO max_node 5000 / info nbestsym 1 / info show_detail 0",
            "OK",
        );
        brain.ask_move(&format!(
            "yxboard / 7,{axis},1 / 8,{axis},2 / 5,{axis},1 / 9,{axis},2 / done / yxnbest 4"
        ));
        let variant: Variant = "renju".parse().unwrap();
        let shape = |line: &String| {
            let first = variant.parse_moves(line.split_once(" pv ").unwrap().1).unwrap()[0];
            variant.coordinates(first).map(|(column, row)| (column.abs_diff(axis), row))
        };
        let shapes: std::collections::HashSet<_> = brain.messages.iter().rev().take(4).map(shape).collect();
        assert!(shapes.len() == 4 && brain.messages.last().unwrap().contains("(4)"), "{:?}", brain.messages);
    }
}

#[test]
fn yixin_board_has_its_own_swap2() {
    let player = player();
    let mut brain = player.launch();
    brain.expect("start 15 15 / info max_node 100", "OK");
    brain.expect("yxswap2step1 / about", "name=");
    assert_eq!(["MOVE1 ", "MOVE2 ", "MOVE3 "].map(|part| brain.count_messages(part)), [1; 3]);
    brain.expect(&format!("{} / yxswap2step2 / about", stones("yxboard", "h8i9k8")), "name=");
    let counts = ["SWAP2 SWAP1 ", "MOVE4 ", "MOVE5 "].map(|part| brain.count_messages(part));
    assert!(counts == [1, 0, 0] || counts == [0, 1, 1]);
    brain.expect(&format!("{} / yxswap2step3 / about", stones("yxboard", "h8i9k8a1b5")), "name=");
    assert_eq!(brain.count_messages("SWAP2 SWAP2 "), 1);
    brain.expect("yxswap2step2", "ERROR step 2");
}

#[test]
fn yixin_boards_blocked_points_are_not_played() {
    let mut brain = player().launch();
    brain.expect("start 15 15 / INFO max_node 200", "OK");
    // Rows come first, so these are the two ends of the four.
    let (board, ends) =
        ("board / 7,7,1 / 8,7,2 / 7,8,1 / 8,8,2 / 7,9,1 / 0,0,2 / 7,10,1 / 0,2,2 / done", [(7, 6), (7, 11)]);
    assert_eq!(brain.ask_move(&format!("yxblock / 7,6 / done / {board}")), ends[1]);
    brain.expect("yxblock / 7,11 / done / start 15 15", "OK");
    assert!(!ends.contains(&brain.ask_move(board)));
    assert_eq!(brain.ask_move(&format!("yxblockundo / 7,11 / done / {board}")), ends[1]);
    assert!(ends.contains(&brain.ask_move(&format!("yxblock / 7,11 / done / yxblockreset / {board}"))));
}

#[test]
fn yixin_board_has_soosyrv_and_balancing_moves() {
    let mut brain = player().launch();
    brain.expect("start 15 15 / INFO rule 2 / INFO max_node 50", "OK");
    let (three, four) = ("7,7 / 6,8 / 5,9", "7,7 / 6,8 / 5,9 / 6,7");
    for (command, reply, count) in [
        ("1".into(), "MOVE1 7 7", 1),
        (format!("2 / {three} / done"), "SWAP1 ", 1),
        (format!("3 / {three} / done"), "MOVE4 ", 1),
        (format!("4 3 / {four} / done"), "SWAP2 ", 1),
        (format!("5 3 / {four} / done"), "MOVE5 ", 5),
        (format!("6 / {four} / 2,3 / done"), "MOVE5C 2 3", 1),
    ] {
        brain.expect(&format!("yxsoosorvstep{command} / about"), "name=");
        assert_eq!(brain.count_messages(&format!("SOOSORV {reply}")), count, "{command}");
    }
    brain.expect(&format!("yxsoosorvstep5 9 / {four} / done"), "ERROR the offers");

    // Only the built-in network can tell what is balanced. Black's free move would win, and so it goes far away.
    let mut brain = Brain::launch(env!("CARGO_BIN_EXE_pbrain-moku"));
    brain.expect("start 15 15 / INFO max_node 500", "OK");
    let mut distance = |evaluation| {
        let (row, column) = brain.ask_move(&format!("yxboard / done / yxbalanceone {evaluation}"));
        row.abs_diff(7).max(column.abs_diff(7))
    };
    assert!(distance(0) >= 5 && distance(2000) < 5);
    assert_eq!(brain.ask("yxboard / 7,7,2 / done / yxbalancetwo 0").split(' ').map(point).count(), 2);
}

#[test]
fn thought_ends_on_yxstop_end_and_end_of_input() {
    let player = player();
    let thinking = || {
        let mut brain = player.launch();
        brain.expect(&format!("START 15 / {ENDLESS} / BEGIN"), "OK");
        // The first report comes after a second.
        assert!(brain.line().unwrap().starts_with("MESSAGE depth"));
        brain
    };
    let is_message = |line: &String| line.starts_with("MESSAGE ");
    let mut brain = thinking();
    brain.ask_move("INFO timeout_turn 10 / yxstop");
    brain.ask_move("BOARD / DONE");
    assert!(thinking().end().iter().all(is_message));
    point(thinking().rest().last().unwrap());
}

#[test]
fn a_forced_move_waits_for_no_clock() {
    let player = player();
    let mut brain = player.launch();
    brain.expect(&format!("START 15 / {ENDLESS}"), "OK");
    assert_eq!(brain.ask(&stones("BOARD", "a1h8a2h10a3k4a4")), "0,4");
}

#[test]
fn a_script_is_answered_in_order() {
    let player = player();
    for ending in ["", " / END / ABOUT"] {
        let mut brain = player.launch();
        brain.send(&format!("START 15 / INFO timeout_turn 30 / BEGIN / RESTART / TURN 7,7 / ABOUT{ending}"));
        let lines = brain.rest();
        let replies: Vec<_> = lines.iter().filter(|line| !line.starts_with("MESSAGE ")).collect();
        let [started, first, restarted, second, about] = replies[..] else { panic!("{lines:?}") };
        assert!(started == "OK" && restarted == "OK" && about.starts_with("name="));
        [first, second].iter().for_each(|reply| _ = point(reply));
    }
}

#[test]
fn pondering_gives_way_to_commands() {
    let player = player();
    let mut brain = player.launch();
    brain.expect(&format!("START 15 / {ENDLESS} / INFO pondering 1"), "OK");
    assert_eq!(brain.ask(&stones("BOARD", "a1h8a2h10a3k4a4")), "0,4");
    std::thread::sleep(Duration::from_millis(200));
    brain.ask_move("INFO timeout_turn 50 / TURN 14,14");
    assert!(brain.end().is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn a_long_search_stays_within_max_memory() {
    const LIMIT: u64 = 20_000_000;
    let player = Player::with(&[]);
    let mut brain = player.launch();
    brain.expect(&format!("START 9 / INFO max_memory {LIMIT} / INFO max_node 200000"), "OK");
    brain.ask_move("BEGIN");
    assert!(brain.messages.last().is_some_and(|last| last.contains(" n 200000 ")), "{:?}", brain.messages);
    let status = std::fs::read_to_string(format!("/proc/{}/status", brain.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    assert!(peak.trim_end_matches("kB").trim().parse::<u64>().unwrap() * 1024 < LIMIT, "{peak}");
}
