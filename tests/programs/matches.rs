//! `moku match`, between Moku's own players and against mock engines.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{Ran, Scratch, await_that};

const SMALL: &str = "--game gomoku-freestyle:size=5 --true-start --seed 1 --threads 1";

/// The saved games in the order of the schedule, without their timings.
fn saved(scratch: &Scratch, directory: &str) -> Vec<Value> {
    let text = scratch.read(&format!("{directory}/games.jsonl"));
    let mut games: Vec<Value> =
        text.lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect();
    games
        .iter_mut()
        .for_each(|game| ["effort", "seconds", "crc32"].into_iter().for_each(|key| game[key] = Value::Null));
    games.sort_by_key(|game| game["game"].as_u64());
    games
}

fn count(report: &Value) -> u64 {
    ["wins", "draws", "losses"].iter().map(|key| report[key].as_u64().unwrap()).sum()
}

#[test]
fn a_record_has_each_moves_score_and_time() {
    let scratch = Scratch::new();
    scratch.write("book.pos", "e5 a5");
    scratch.engine("e", "on_move() { echo 'MESSAGE depth 3 ev 220 n 9'; move; }");
    let starts = "--game gomoku-freestyle:size=5 --openings book.pos --games 1 --seed 1";
    scratch.json(&format!("match pbrain:e/engine@1s mcts@50 {starts} --out m"));
    let text = scratch.read("m/games.jsonl");
    let game: Value = serde_json::from_str(text.lines().nth(1).unwrap()).unwrap();
    let [scores, seconds] = ["scores", "seconds"].map(|key| game[key].as_array().unwrap());
    let count = game["moves"].as_str().unwrap().split(' ').count();
    assert!(scores.len() == count && seconds.len() == count, "{game}");
    // The opening is nobody's, and a score is the mover's own.
    assert!(
        scores[1].is_null() && seconds[1].is_null() && seconds[2..].iter().all(Value::is_number),
        "{game}"
    );
    assert!(scores[2] == 0.7503 && (0.0..=1.0).contains(&scores[3].as_f64().unwrap()), "{game}");
}

#[test]
fn an_adjudicated_game_ends_early_and_keeps_its_result_when_the_match_goes_on() {
    let scratch = Scratch::new();
    scratch.engine("sure", "on_move() { echo 'MESSAGE ev 900'; move; }");
    scratch.engine("lost", "on_move() { echo 'MESSAGE ev -900'; move; }");
    let plain = format!("match pbrain:sure/engine pbrain:lost/engine {SMALL} --out m");
    scratch.json(&format!("{plain} --adjudicate --games 2"));
    let report = scratch.json(&format!("{plain} --adjudicate --games 4"));
    assert_eq!((&report["wins"], &report["adjudicated_games"]), (&json!(4), &json!(4)));
    for game in saved(&scratch, "m") {
        assert_eq!(game["moves"].as_str().unwrap().split(' ').count(), 4, "{game}");
    }
    scratch.refuses(&plain, "`adjudicate` was true");
    let boasts = format!("match pbrain:sure/engine pbrain:sure/engine {SMALL} --adjudicate --games 2");
    assert_eq!(scratch.json(&boasts)["adjudicated_games"], 0);
}

#[test]
fn results_are_seen_from_the_first_player_and_an_odd_game_has_no_pair() {
    let ran = Scratch::new().run("match random mcts@300 --game connect-four --games 11 --seed 1 --json");
    let report = ran.json();
    assert_eq!((count(&report), &report["forfeits"]), (11, &json!([0, 0])));
    assert!(report["score"].as_f64().unwrap() < 0.2 && report["elo_interval"][1].as_f64().unwrap() < 0.0);
    assert_eq!(report["pairs"].as_array().unwrap().iter().filter_map(Value::as_u64).sum::<u64>(), 5);
    assert!(ran.err.contains("not in the Elo"));
}

#[test]
fn a_continued_match_equals_one_played_at_a_stretch_on_any_threads() {
    let scratch = Scratch::new();
    let command = "match mcts@40 mcts@20 --game connect-four";
    scratch.run(&format!("{command} --games 12 --seed 5 --threads 1 --out whole")).text();
    scratch.run(&format!("{command} --games 7 --seed 5 --threads 3 --out parts")).text();
    let text = scratch.read("parts/games.jsonl");
    scratch.write("parts/games.jsonl", &text[..text.len() - 9]);
    let ran = scratch.run(&format!("{command} --games 12 --threads 2 --out parts --json"));
    assert!(ran.err.contains("after 6 saved games") && count(&ran.json()) == 12);
    assert_eq!(saved(&scratch, "whole"), saved(&scratch, "parts"));
    assert_eq!(scratch.read("parts/games.pgn").matches("[Result").count(), 12);
    scratch.run("show --file parts/games.sgf --index 12").text();

    scratch.refuses(&format!("{command} --seed 6 --out parts"), "`seed` was 5");
    scratch.refuses(&format!("{command} --set 1:exploration=1 --out parts"), "`players` was");
    scratch.write("parts/games.jsonl", &text.replacen("\"moves\":\"", "\"moves\":\"a6 ", 1));
    scratch.refuses(&format!("{command} --out parts"), "line 2 is damaged");
    scratch.write("parts/games.jsonl", &text.replace("\"format\":1", "\"format\":2"));
    scratch.refuses(&format!("{command} --out parts"), "version 2");
    scratch.write("parts/games.jsonl", "notes");
    scratch.refuses(&format!("{command} --out parts"), "not a file of Moku's results");
    assert_eq!(scratch.read("parts/games.jsonl"), "notes");
}

#[test]
fn each_opening_is_played_from_both_seats() {
    let scratch = Scratch::new();
    scratch.write("book.pos", "a1b2\nc3d4e5\n");
    scratch
        .run("match random random --game gomoku:size=7,opening=swap2 --games 4 --openings book.pos --out m")
        .text();
    let starts = [("a1 b2", [1, 2]), ("a1 b2", [2, 1]), ("c3 d4 e5", [1, 2]), ("c3 d4 e5", [2, 1])];
    for (game, (start, seats)) in saved(&scratch, "m").iter().zip(starts) {
        let moves = game["moves"].as_str().unwrap();
        assert!(moves.starts_with(start) && !moves.contains("take") && game["seats"] == json!(seats));
    }
}

#[test]
fn more_players_make_a_table() {
    let scratch = Scratch::new();
    let command = "match random mcts@200 random --game connect-four --games 6 --seed 1";
    let report = scratch.json(command);
    assert_eq!((&report["games"], &report["table"][1]["games"]), (&json!(18), &json!(12)));
    assert!(report["table"][1]["elo"].as_f64().unwrap() > 100.0);
    assert_eq!(scratch.json(&format!("{command} --gauntlet"))["games"], 12);
    assert!(scratch.run(command).text().lines().nth(2).unwrap().contains("mcts@200"));
}

#[test]
fn three_seats_take_two_players_or_three() {
    let scratch = Scratch::new();
    let report =
        scratch.json("match mcts@200 random random --game three-player-four --games 6 --seed 1 --out m");
    assert!(report["table"][0]["score"].as_f64().unwrap() > 0.5);
    assert_eq!(scratch.read("m/games.pos").lines().filter(|line| !line.starts_with('#')).count(), 6);
    let report = scratch.json("match mcts@200 random --game three-player-four --games 6 --seed 1");
    assert!(count(&report) == 6 && report["score"].as_f64().unwrap() > 0.5);
}

#[test]
fn opening_protocols_and_books_are_played_through() {
    let scratch = Scratch::new();
    scratch.network("net", "gomoku:size=9", 1);
    for opening in ["swap2", "soosyrv-8", "shape"] {
        let game = format!("gomoku:size=9,opening={opening}");
        let report = scratch.json(&format!(
            "match net@4 mcts@4 --game {game} --games 2 --set 2:opening=random --out {opening}"
        ));
        assert_eq!(report["forfeits"], json!([0, 0]));
        let moves = saved(&scratch, opening)[0]["moves"].as_str().unwrap().to_string();
        assert_eq!(moves.contains("take-"), opening != "shape");
    }
}

#[test]
fn a_test_ends_early_but_not_at_once_and_repeats_are_pointed_out() {
    let scratch = Scratch::new();
    let command = "match mcts@100 random --game tic-tac-toe --games 10000 --sprt 0,100 --seed 1";
    let ran = scratch.run(&format!("{command} --threads 3 --json"));
    let report = ran.json();
    assert!(report["sprt"]["accepted"] == "H1" && (32..1000).contains(&count(&report)));
    assert_eq!(report["pairs"], scratch.json(&format!("{command} --threads 1"))["pairs"]);
    assert!(
        scratch.run("match random random --game mnk:m=2,n=2,k=2 --games 40").text().contains("are distinct")
    );
}

#[test]
fn a_run_plays_its_best_network_and_a_changed_one_is_noticed() {
    let scratch = Scratch::new();
    let run = moku_runs::Run::new(&scratch.path("my run@2"), "gomoku-freestyle:size=7".parse().unwrap());
    run.save().unwrap();
    let command = "match my~run@2@4 random --game gomoku-freestyle:size=6 --games 2 --out m";
    scratch.refuses(command, "no checkpoint yet");
    let mut ratings = moku_runs::Ratings::default();
    moku_arena::add_ratings(
        &mut ratings,
        1,
        false,
        &[vec![(String::new(), moku_arena::Pairs([0, 0, 1, 0, 1]).into())]],
    );
    run.save_ratings(&ratings).unwrap();
    scratch.network("my run@2/checkpoints/step-0000000001.safetensors", "gomoku-freestyle:size=7", 1);
    let ran = scratch.run(command);
    assert!(ran.text().contains("my run@2@4") && ran.err.contains("was trained for"));
    scratch.network("my run@2/checkpoints/step-0000000001.safetensors", "gomoku-freestyle:size=7", 2);
    scratch.refuses(command, "other settings");
}

#[test]
fn bad_input_is_refused_before_any_game() {
    let scratch = Scratch::new();
    scratch.engine("e", "");
    scratch.write("text", "not weights");
    for (arguments, message) in [
        ("mcts --game gomoku", "two players"),
        ("mtcs random --game gomoku", "did you mean `mcts`"),
        ("mcts random --game gomoku --sprt 5,0", "the lower first"),
        ("mcts random --game gomoku --set 1:explortion=1", "did you mean `exploration`"),
        ("mcts random --game gomoku --set 1:exploration=nan", "is a number"),
        ("mcts random --game gomoku --set 1:kept_actions=0", "whole number from 1"),
        ("mcts random --game gomoku --set 3:threads=1", "no player `3`"),
        ("mcts random --game gomoku --set threads", "N:KEY=VALUE"),
        ("pbrain:./absent random --game gomoku", "cannot start"),
        ("pbrain:./text random --game gomoku", "cannot start"),
        ("pbrain:e/engine random --game connect-four", "cannot express"),
        ("pbrain:e/engine random --game renju:opening=rif", "--openings"),
    ] {
        scratch.refuses(&format!("match {arguments}"), message);
    }
}

#[test]
fn an_engine_hears_the_protocol_in_its_own_folder() {
    let scratch = Scratch::new();
    scratch.engine("a b@1", r#"about='name="mock"'; echo "Mock 1.0, 2020"; echo "$1" > argument; on_move() { echo MESSAGE 1,1; echo 3; move; }"#);
    let report = scratch.json(
        "match pbrain:'a~b@1/engine'~$HOME;x@500 random --game gomoku:columns=5,rows=6 --games 2 --threads 1 \
         --true-start --clock 1h --increment 1s --set 1:style=very~bold",
    );
    assert_eq!(report["forfeits"], json!([0, 0]), "{report}");
    let log = scratch.read("a b@1/log");
    for line in [
        "RECTSTART 5,6",
        "rule 1",
        "max_node 500",
        "style very bold",
        "time_left 3600000",
        "BEGIN",
        ",2\nDONE",
        "END",
    ] {
        assert!(log.contains(&format!("{line}\n")), "{line} is not in {log}");
    }
    assert!(log.contains("\nTURN "));
    assert_eq!(scratch.read("a b@1/argument"), "$HOME;x\n");
}

#[test]
fn dropped_commands_are_not_held_against_an_engine() {
    let scratch = Scratch::new();
    scratch.engine("start", "on_start() { on_start() { echo OK; }; }");
    scratch.engine(
        "deaf",
        r#"about='name="deaf"'; on_move() { move; read -r lost; [ "$lost" = END ] && exit; read -r lost; }"#,
    );
    let report = scratch.json(&format!("match pbrain:start/engine@9 pbrain:deaf/engine@9 {SMALL} --games 1"));
    assert_eq!(report["forfeits"], json!([0, 0]), "{report}");
}

#[test]
fn engines_play_swap2_with_or_without_a_third_field() {
    let scratch = Scratch::new();
    let answers = "case $stones in 0) echo 0,0 4,4 2,2;; 3) echo 0,4 4,0;; 5) echo SWAP;; esac";
    scratch.engine("plain", &format!("on_swap2() {{ {answers}; }}"));
    scratch.engine(
        "strict",
        &format!("on_swap2() {{ case $last in ''|*,*,*) {answers};; *) echo ERROR colour;; esac; }}"),
    );
    scratch.engine("none", "");
    let game = "--game gomoku:size=5,opening=swap2 --games 2";
    let report = scratch.json(&format!("match pbrain:plain/engine@9 pbrain:strict/engine@9 {game} --out m"));
    assert_eq!(report["forfeits"], json!([0, 0]), "{report}");
    for game in saved(&scratch, "m") {
        assert!(game["moves"].as_str().unwrap().starts_with("a1 e5 c3 place-more a5 e1 take-black b1"));
    }
    assert_eq!(
        scratch.json(&format!("match pbrain:none/engine@9 random {game}"))["forfeit_reasons"][1]["cause"],
        "refusal"
    );
}

#[test]
fn a_faulty_engine_forfeits_each_game_and_leaves_no_process() {
    let scratch = Scratch::new();
    for (index, (hook, budget, cause, reason)) in [
        ("on_move() { echo out of luck >&2; exit 3; }", "@9", "crash", "exit status: 3"),
        ("on_move() { sleep 600; }", "@10ms --tolerance 10ms", "timeout", "ran out of time"),
        ("on_move() { sleep 600; }", " --clock 10ms --tolerance 0s", "timeout", "ran out of time"),
        ("on_move() { yes MESSAGE; }", "@9", "flood", "MESSAGE"),
        ("on_move() { yes >&2; }", "@9", "flood", "flooded"),
        ("on_move() { cat /dev/zero; }", "@9", "flood", "a line of over"),
        ("on_move() { cat /dev/zero >&2; }", "@9", "flood", "a line of over"),
        ("on_move() { echo 0,0; }", "@9", "illegal", "occupied"),
        ("on_move() { echo -1,99999999999999999999; }", "@9", "illegal", "off the board"),
        ("on_move() { echo 1,1 2,2; }", "@9", "illegal", "one point"),
    ]
    .into_iter()
    .enumerate()
    {
        scratch.engine(&format!("e{index}"), &format!("sleep 600 & echo $! >> pids; {hook}"));
        let report = scratch.json(&format!("match random pbrain:e{index}/engine{budget} {SMALL} --games 2"));
        assert_eq!((&report["wins"], &report["forfeits"]), (&json!(2), &json!([0, 2])), "{hook}");
        let forfeit = &report["forfeit_reasons"][1];
        assert!(forfeit["cause"] == cause, "{hook}: {forfeit}");
        assert!(forfeit["reason"].as_str().unwrap().contains(reason), "{hook}: {forfeit}");
        scratch.await_no_process(&format!("e{index}"));
    }
}

#[test]
fn a_signal_ends_the_engines_and_ctrl_c_reports_what_was_played() {
    for signal in [Signal::INT, Signal::KILL] {
        let scratch = Scratch::new();
        let hang = "sleep 600 & echo $! >> pids; echo yes > hangs; wait";
        scratch
            .engine("e", &format!("[ $(wc -l < pids) -le 2 ] || [ -e mended ] || on_move() {{ {hang}; }}"));
        let command = format!("match pbrain:e/engine@10m random {SMALL} --games 6 --out m --json");
        let child = scratch.spawn(&command);
        await_that(|| {
            !scratch.read("e/hangs").is_empty() && scratch.read("m/games.jsonl").lines().count() == 3
        });
        scratch.refuses(&command, "another match is writing");
        kill_process(Pid::from_child(&child), signal).unwrap();
        let ran = Ran::from(child.wait_with_output().unwrap());
        if signal == Signal::INT {
            let report = ran.json();
            assert_eq!(
                (count(&report), &report["interrupted"], &report["forfeits"]),
                (2, &json!(true), &json!([0, 0]))
            );
        }
        scratch.await_no_process("e");
        scratch.write("e/mended", "");
        assert_eq!(count(&scratch.run(&command).json()), 6);
    }
}

#[test]
fn a_climb_ends_at_a_clearly_stronger_opponent_and_rates_the_player_between_its_neighbours() {
    let scratch = Scratch::new();
    let command = "ladder mcts@30 random mcts@3000 mcts@9000 --game connect-four --games 40";
    let climb = scratch.run(&format!("{command} --elo -900,0,100 --out climb --json")).json();
    let rungs = climb["rungs"].as_array().unwrap();
    assert_eq!(rungs.len(), 2, "{climb}");
    assert!((-900.0..0.0).contains(&climb["elo"].as_f64().unwrap()), "{climb}");
    assert!(scratch.run(&format!("{command} --out climb")).err.contains("continuing after 40 saved games"));
    scratch.refuses(&format!("{command} --elo 1,2"), "one for each");
}

#[test]
fn a_comparison_finds_a_ruinous_setting_and_reuses_its_runs() {
    let scratch = Scratch::new();
    scratch.write("frozen.toml", "training.learning_rate = 1e-9");
    scratch.write("typo.toml", "training.learning_rat = 1");
    let options =
        "--game connect-four --out trials --train-for 2s --seeds 2 --games 60 --budget 4 --threads 1";
    scratch.refuses(&format!("compare frozen.toml typo.toml {options}"), "learning_rate");
    assert!(scratch.files("trials").is_empty());
    let lead = scratch.run(&format!("compare frozen.toml {options} --json")).json();
    assert!(lead["elo"].as_f64().unwrap() < 0.0 && lead["seeds"].as_array().unwrap().len() == 2, "{lead}");
    assert_eq!(scratch.run(&format!("compare frozen.toml {options} --json")).json(), lead);
    assert_eq!(scratch.files("trials").len(), 4);
}
