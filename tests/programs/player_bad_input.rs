//! Lines that no manager should send.

use crate::player_support::{Brain, Player, TEMPLATE, parse_point};

#[test]
fn each_fault_gets_one_line_and_the_game_goes_on() {
    let mut brain = Brain::launch(TEMPLATE);
    for line in ["BEGIN", "TURN 1,1", "RESTART", "BOARD / DONE", "TAKEBACK 1,1", "yxshowforbid"] {
        brain.expect(line, "ERROR there is no board yet");
    }
    for size in ["", "0", "4", "35", "-1", "x", "15 15 15", "99999999999999999999999"] {
        brain.expect(&format!("START {size}"), "ERROR");
    }
    brain.expect("\u{feff}  sTaRt\t15  / INFO max_node 5", "OK");
    brain.expect("BOARD / 0,0,1 / 1,0,1 / 2,0,1 / 0,9,2 / 1,9,2 / 2,9,2 / 3,9,2 / DONE", "4,9");
    for (lines, reply) in [
        ("HELLO there", "UNKNOWN"),
        ("DONE", "UNKNOWN"),
        ("7,7", "UNKNOWN"),
        (&"TURN 1,1".repeat(200_000), "UNKNOWN"),
        ("TURN", "ERROR write it as TURN x,y"),
        ("TURN -1,3", "ERROR"),
        ("TURN 15,0", "ERROR 15,0 is off"),
        ("TURN 4,9", "ERROR 4,9 is occupied"),
        ("BEGIN", "ERROR the board is not empty"),
        ("RECTSTART 15", "ERROR"),
        ("START 99", "ERROR"),
        ("yxnbest 0", "ERROR"),
        ("BOARD / 1,1,1 / what / 2,2,7 / DONE", "ERROR `what`"),
        ("BOARD / 1,1,1 / 1,1,2 / DONE", "ERROR 1,1 is occupied"),
        ("BOARD / 1,1,3 / DONE", "ERROR `1,1,3` belongs to the continuous game"),
        (&format!("BOARD / {}DONE", "1,1,1 / ".repeat(5000)), "ERROR more stones"),
        ("INFO rule 3 / TURN 3,0", "ERROR rule `3` is not offered"),
        ("INFO rule renju / TURN 3,0", "ERROR rule `renju`"),
        ("INFO / INFO rule 0 / BOARD / 1,1,1 / ABOUT", "ERROR the list of stones did not end"),
    ] {
        brain.expect(lines, reply);
    }
    assert!(brain.reply().starts_with("name="));
    brain.send_bytes(b"\xff\xfe\0\x1b[2J\r");
    assert!(brain.reply().starts_with("UNKNOWN"));

    brain.expect("INFO timeout_turn soon / TURN 14,14", "ERROR INFO timeout_turn cannot be `soon`");
    assert!(parse_point(&brain.reply()).is_some());
    brain.expect("TAKEBACK 4,9", "OK");
    brain.send_bytes(b"BOARD\n1,1,1");
    assert_eq!(brain.rest(), ["ERROR the list of stones did not end with DONE"]);
}

const COMMANDS: &str = "START # / START 6 / START 7 / RECTSTART #,# / RESTART / BEGIN / TURN #,# / TURN #,# / \
    TURN #,# / TAKEBACK #,# / PLAY #,# / BOARD* / BOARD* / yxboard* / SWAP2BOARD+ / yxblock+ / BOARD / DONE / \
    #,#,# / ABOUT / yxstop / yxhashclear / yxnbest # / yxnbest 1 / yxshowforbid / yxshowinfo / yxswap2step1 / \
    yxsoosorvstep#+ / yxsoosorvstep5 #+ / yxbalanceone # / yxbalancetwo # / yxblockundo+ / yxblockreset / \
    yxswap2step2 / yxswap2step3 / INFO rule # / INFO rule 4 / INFO rule 0 / INFO rule 9 / INFO time_left # / \
    INFO timeout_match # / INFO timeout_turn # / INFO time_increment # / INFO max_memory # / INFO hash_size # / \
    INFO max_depth # / INFO thread_num # / INFO pondering # / INFO show_detail #";
const ODD_NUMBERS: [&str; 9] =
    ["-1", "34", "35", "", "1.5", "2147483647", "9223372036854775807", "1e99", "é"];

fn random_command(rng: &mut fastrand::Rng) -> Vec<u8> {
    let mut text = String::new();
    for symbol in rng.choice(COMMANDS.split(" / ").collect::<Vec<_>>()).unwrap().chars() {
        match symbol {
            '#' if rng.u8(..8) == 0 => text += rng.choice(ODD_NUMBERS).unwrap(),
            '#' => text += &rng.u8(..9).to_string(),
            '*' | '+' => {
                let mut cells: Vec<_> = (0..36).collect();
                rng.shuffle(&mut cells);
                for cell in &cells[..rng.usize(..=if symbol == '*' { 36 } else { 5 })] {
                    let owner = if symbol == '*' { rng.choice([",1", ",2"]).unwrap() } else { "" };
                    text += &format!("\n{},{}{owner}", cell % 6, cell / 6);
                }
                text += "\nDONE";
            }
            _ => text.push(symbol),
        }
    }
    let mut bytes = text.into_bytes();
    if rng.u8(..10) == 0 {
        let place = rng.usize(..bytes.len());
        bytes[place] = rng.u8(..);
    }
    bytes.extend(rng.choice(["\n", "\r\n", "\r"]).unwrap().bytes());
    bytes
}

/// `MOKU_FUZZ_ROUNDS` makes it longer.
#[test]
fn random_input_gets_only_lines_of_the_protocol() {
    let rounds = std::env::var("MOKU_FUZZ_ROUNDS").map_or(4, |rounds| rounds.parse().unwrap());
    let players = [Player::with(&["tic-tac-toe", "connect-four", "mnk:m=6,n=6,k=4"]), Player::with(&[])];
    for seed in 0..rounds {
        let (mut brain, mut rng) = (players[seed as usize % 2].launch(), fastrand::Rng::with_seed(seed));
        brain.send("INFO max_node 30");
        (0..2000).for_each(|_| brain.send_bytes(&random_command(&mut rng)));
        brain.send("yxblockreset / START 6 / INFO rule 0 / BOARD / 0,0,1 / 1,0,1 / 2,0,1 / 3,0,1 / DONE");
        let lines = brain.rest();
        for line in &lines {
            let word = line.split(' ').next().unwrap();
            let is_known = ["OK", "ERROR", "UNKNOWN", "MESSAGE", "INFO", "FORBID", "SWAP"].contains(&word);
            assert!(
                is_known || word.starts_with("name=") || parse_point(word).is_some(),
                "seed {seed}: {line}"
            );
            assert!(!line.contains("panicked"), "seed {seed}: {line}");
        }
        assert_eq!(lines.last().unwrap(), "4,0", "seed {seed}");
    }
}
