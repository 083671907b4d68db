//! Attached networks, and which of them plays.

use moku_games::Variant;
use moku_infer::{Architecture, Family, Library, Weights};

use crate::player_support::{Brain, Player, TEMPLATE, library, stones};

/// What the player says about its network in two moves after `setup`.
fn notices(brain: &mut Brain, setup: &str) -> Vec<String> {
    brain.messages.clear();
    brain.expect(&format!("INFO max_node 5 / {setup}"), "OK");
    brain.ask_move("BEGIN");
    brain.ask_move("BOARD / 0,0,2 / DONE");
    brain.messages.iter().filter(|message| !message.starts_with("MESSAGE depth")).cloned().collect()
}

/// Why the player makes no move on 6x6.
fn complaint(player: &Player) -> String {
    let mut brain = player.launch();
    brain.send("START 6 / BEGIN");
    let lines = brain.rest();
    assert!(lines.last().unwrap().starts_with("ERROR"), "{lines:?}");
    lines.concat()
}

#[test]
fn the_rule_and_then_the_size_pick_the_network() {
    let player = Player::with(&["renju", "gomoku-freestyle", "gomoku-freestyle:size=20"]);
    let brain = &mut player.launch();
    for setup in ["START 15", "START 15 / INFO rule 4", "INFO rule 2 / start 15 15", "START 20 / INFO rule 0"]
    {
        assert_eq!(notices(brain, setup), [""; 0], "{setup}");
    }
    assert_eq!(
        notices(brain, "START 19"),
        ["MESSAGE no network for gomoku-freestyle:size=19; using the one for gomoku-freestyle:size=20"]
    );
    assert_eq!(
        notices(brain, "START 20 / INFO rule 4"),
        ["MESSAGE no network for renju:size=20; using the one for renju"]
    );
    assert_eq!(notices(brain, "START 19 / INFO rule 0"), [""; 0], "it was said before");
}

#[test]
fn an_exported_player_takes_its_own_rule_on_any_board_and_no_other() {
    let player = Player::with(&["renju"]);
    let mut brain = player.launch();
    let forbidden = format!("{} / yxshowforbid", stones("yxboard", "f8a1g8a3h6a5h7a7"));
    for size in [15, 19] {
        brain.expect(&format!("START {size}"), "OK");
        brain.expect(&forbidden, "FORBID 0707.");
    }
    brain.expect(
        &format!("INFO rule 0 / {forbidden}"),
        "ERROR this player plays renju, not gomoku-freestyle:size=19",
    );
}

#[test]
fn a_game_without_a_rule_number_is_played_on_its_own_board() {
    let player = Player::with(&["tic-tac-toe", "connect-four"]);
    let brain = &mut player.launch();
    assert!(notices(brain, "START 3 / INFO rule 0")[0].contains("playing tic-tac-toe"));
    assert_eq!(brain.ask(&stones("BOARD", "a1b1b2c1")), "2,2");
    brain.expect("INFO rule 1 / BOARD / DONE", "ERROR cannot play on 3x3");
    assert!(notices(brain, "RECTSTART 7,6 / INFO rule 0")[0].contains("playing connect-four"));
    assert_eq!(brain.ask(&stones("BOARD", "a1b1a2b2a3")), "0,3");
    brain.expect("START 15", "ERROR this player plays tic-tac-toe and connect-four, not gomoku-freestyle");
}

#[test]
fn a_player_of_squava_plays_nothing_else() {
    let goals = "[[goal]]\nkind = 'line'\nlength = 4\n[[goal]]\nkind = 'line'\nlength = 3\nmisere = true";
    let squava =
        Variant::from_toml(&format!("[board]\nsize = 5\n{goals}\n[ending]\nboth = 'mover'")).unwrap();
    let architecture = Architecture { family: Family::Residual, channels: 32, blocks: 1 };
    let mut networks = Library::default();
    networks.push(&Weights::random(&squava, architecture, 1).unwrap()).unwrap();
    let player = Player::holding(&networks);
    let mut brain = player.launch();
    brain.expect("START 5", "ERROR on 5x5 this player plays");
    brain.expect("BEGIN", "ERROR");
    for other in ["START 15", "MOKUGAME free pente"] {
        brain.expect(other, "ERROR this player plays");
    }
    brain.expect(&format!("INFO max_node 5 / MOKUGAME free {squava}"), "OK");
    brain.expect("MOKUTURN", "MOKUTURN ");

    networks.append(Library::gomocup());
    Player::holding(&networks).launch().expect("START 5", "ERROR on 5x5 this player plays");
}

#[test]
fn attaching_again_replaces_the_networks() {
    let player = Player::with(&["connect-four"]);
    moku_player::attach(&player.path, &library(&["tic-tac-toe"]), &player.path).unwrap();
    let fresh = Player::with(&["tic-tac-toe"]);
    assert!(std::fs::read(&player.path).unwrap() == std::fs::read(&fresh.path).unwrap());
}

#[test]
fn a_damaged_network_is_reported_and_nothing_is_played() {
    for from_end in [9, 200] {
        let player = Player::with(&["mnk:m=6,n=6,k=3"]);
        let mut bytes = std::fs::read(&player.path).unwrap();
        let place = bytes.len() - from_end;
        bytes[place] ^= 0x55;
        std::fs::write(&player.path, bytes).unwrap();
        let said = complaint(&player);
        assert!(said.contains("damaged") || said.contains("cut short"), "{said}");
    }
}

#[test]
fn networks_of_a_newer_format_are_named_as_such() {
    let player = Player::with(&["mnk:m=6,n=6,k=3"]);
    let mut bytes = std::fs::read(&player.path).unwrap();
    bytes[std::fs::metadata(TEMPLATE).unwrap().len() as usize] = 7;
    std::fs::write(&player.path, bytes).unwrap();
    let said = complaint(&player);
    assert!(said.contains("version 7"), "{said}");
}

#[test]
fn the_player_links_no_libtorch() {
    let program = std::fs::read(TEMPLATE).unwrap();
    for library in ["libtorch.so", "libtorch_cpu", "libc10", "libstdc++"] {
        assert!(!program.windows(library.len()).any(|bytes| bytes == library.as_bytes()), "{library}");
    }
}
