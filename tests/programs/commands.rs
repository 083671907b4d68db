//! The commands that describe games and the installation.

use std::process::Command;

use serde_json::json;

use crate::support::{Ran, Scratch};

#[test]
fn show_reports_a_position() {
    let scratch = Scratch::new();
    let shown = scratch.json("show --game renju --moves F8~a1~g8a3h6a5h7a7");
    assert_eq!(
        [&shown["plies"], &shown["to_move"], &shown["forbidden"], &shown["winner"]],
        [&json!(8), &json!("black"), &json!(["h8"]), &json!(null)]
    );
    assert_eq!(shown["legal"].as_array().unwrap().len(), 225 - 9);
    assert_eq!(scratch.json("show --game tic-tac-toe --moves a1b1b2c1c3")["winner"], "black");
    assert_eq!(scratch.json("show --game tic-tac-toe --moves a1b2c3b1b3a3c1c2a2")["winner"], "draw");
    assert_eq!(scratch.json("show --game connect6 --moves j10a1a2")["plies"], 2);
    assert_eq!(
        scratch.json("show --game gomoku:opening=swap2 --moves h8h9i8")["legal"],
        json!(["take-black", "take-white", "place-more"])
    );
    assert!(
        scratch
            .run("show --game connect-four --moves d1d2")
            .text()
            .contains(" 2 . . . O . . .\n 1 . . . X . . .")
    );
    scratch.refuses("show --game gomoku --moves h8h8", "move 2: h8 is illegal");
    scratch.refuses("show --game gomoku --moves p1", "off the board");
}

#[test]
fn perft_gives_the_published_counts() {
    let scratch = Scratch::new();
    assert_eq!(scratch.json("perft --game tic-tac-toe --depth 9")["count"], 127_872);
    assert_eq!(scratch.run("perft --game connect-four:columns=4,rows=4 --depth 8").text(), "57504\n");
}

#[test]
fn games_lists_ids_that_other_commands_take() {
    let scratch = Scratch::new();
    let games = scratch.json("games");
    assert_eq!(games.as_array().unwrap().len(), 97);
    for game in games.as_array().unwrap().iter().step_by(15) {
        assert_eq!(scratch.json(&format!("show --game {}", game["id"].as_str().unwrap()))["plies"], 0);
    }
    assert_eq!(scratch.json("games --protocols").as_array().unwrap().len(), 20);
    assert!(scratch.run("games renju:opening=sakata").text().contains("reconstruction"));
}

#[test]
fn games_reads_back_the_rules_of_a_file_that_extends_another() {
    let scratch = Scratch::new();
    scratch.write("base.toml", "extends = 'gomoku'\nrules = 'Five wins.'");
    scratch.write("mine.toml", "extends = 'base.toml'\nparameters.k = 4");
    let text = scratch.run("games mine.toml").text().to_string();
    assert!(
        text.starts_with("mine:") && text.contains("a line of exactly 4") && !text.contains("Five"),
        "{text}"
    );
    assert_eq!(scratch.json("games base.toml")[0]["rules"], "Five wins.");
}

#[test]
fn a_record_keeps_its_board_through_convert() {
    let scratch = Scratch::new();
    scratch.write("game.sgf", "(;GM[4]SZ[20]RU[1];B[tt];W[aa];B[ba])");
    scratch.json("convert game.sgf game.psq");
    let shown = scratch.json("show --file game.psq");
    assert_eq!([&shown["game"], &shown["moves"]], [&json!("gomoku:size=20"), &json!(["t20", "a1", "b1"])]);
    scratch.write("bad.sgf", "(;GM[4]SZ[15]\n;B[hh]\n;W[hh];B[aa])");
    scratch.refuses("show --file bad.sgf", "line 3");
}

#[test]
fn convert_warns_of_the_games_that_it_leaves_out_of_a_database() {
    let scratch = Scratch::new();
    let games = ["h8 i9", "h8 h8", "h8 z1"].map(|moves| format!("<game><move>{moves}</move></game>\n"));
    scratch.write("all.rif", &format!("<database>{}</database>", games.concat()));
    let ran = scratch.run("convert all.rif all.pos");
    assert!(ran.err.contains("left out 2 of 3 games") && ran.err.contains("line 2"), "{}", ran.err);
    assert_eq!(scratch.read("all.pos").lines().count(), 1);
}

#[test]
fn bash_completes_commands_and_flags() {
    let scratch = Scratch::new();
    scratch.write("moku.bash", scratch.run("completions bash").text());
    let complete = |words: &str| {
        let script = format!(
            r#". ./moku.bash; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _moku moku "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}""#
        );
        let bash = Command::new("bash").args(["-c", &script]).current_dir(scratch.path("")).output();
        Ran::from(bash.unwrap()).text().trim().to_string()
    };
    assert_eq!(complete("moku bal"), "balance");
    assert_eq!(complete("moku train --dev"), "--device");
}

#[test]
fn doctor_passes_and_bench_compares() {
    let scratch = Scratch::new();
    assert_eq!(scratch.json("doctor")["ok"], true);
    let bench = scratch.json("bench --for 20ms --openspiel 1000");
    let rollouts = bench["speeds"].as_array().unwrap().last().unwrap();
    assert_eq!(
        rollouts["baseline"]["ratio"].as_f64(),
        rollouts["per_second"].as_f64().map(|rate| rate / 1000.0)
    );
    assert_eq!(bench["signature"], 50631, "the search or the network's arithmetic has changed");
    assert!(include_str!("../../docs/benchmarks.md").contains(&format!("It is {}", bench["signature"])));
}
