//! Record files through the commands: `show`, `analyze`, `convert` and what `match` writes.

use serde_json::json;

use crate::support::Scratch;

const ANNOTATED: &str = "(;FF[4]GM[4]SZ[15]RU[Renju]PB[one]PW[two]RE[B+R]C[my notes];B[hh]C[centre];W[ii]\
                         (;B[gh]C[main];W[fh])(;B[gg]C[sideline];W[ff]))";

#[test]
fn the_stated_colour_moves() {
    let scratch = Scratch::new();
    scratch.write("a.sgf", "(;GM[4]FF[4]SZ[15]AB[ee][fe][ge]AW[ek][fk][gk]PL[W])");
    let report = scratch.json("analyze --file a.sgf --player builtin@200");
    assert_eq!([&report["to_move"], &report["moves"][0]["proof"]], ["white", "win"]);
    assert!(report["best"] == "d11" || report["best"] == "h11", "{report}");
    let shown = scratch.json("show --file a.sgf");
    assert_eq!(
        [&shown["setup"]["e5"], &shown["setup"]["g11"], &shown["to_move"]],
        ["black", "white", "white"]
    );

    scratch.write("b.sgf", "(;RU[tic-tac-toe]AB[aa][ba]AW[ab][bb]PL[W];W[cc];B[ca])");
    let mistake = &scratch.json("analyze --file b.sgf --mistakes --player mcts@200")["mistakes"][0];
    assert_eq!([&mistake["colour"], &mistake["move"], &mistake["best"]], ["white", "c3", "c2"]);
}

#[test]
fn renjus_opening_rules_mean_renju() {
    let scratch = Scratch::new();
    for rule in ["Soosyrv-8", "Taraguchi-10", "Yamaguchi"] {
        let moves = ";B[eh];W[aa];B[fh];W[ac];B[gh];W[ae];B[ih];W[ag];B[jh];W[ak]";
        scratch.write("a.sgf", &format!("(;GM[4]FF[4]SZ[15]RU[{rule}]{moves})"));
        let shown = scratch.json("show --file a.sgf");
        assert_eq!([&shown["game"], &shown["forbidden"]], [&json!("renju"), &json!(["h8"])]);
    }
    assert_ne!(scratch.json("analyze --file a.sgf --player builtin@50")["best"], "h8");
    scratch.write("server.sgf", "(;GM[5]FF[4]GN[one-two(B) : RIF rule]SZ[15];B[hh];W[hg];B[jf];)\n\n---\n");
    assert_eq!(scratch.json("show --file server.sgf")["game"], "renju");
}

#[test]
fn convert_keeps_results_and_names_or_says_why_not() {
    let scratch = Scratch::new();
    let games =
        ["B+Withdrawal", "1-0", "黒勝ち", "白勝ち"].map(|form| format!("(;SZ[15]RE[{form}];B[hh];W[ii])\n"));
    scratch.write("results.sgf", &games.concat());
    let ran = scratch.run("convert results.sgf o.pgn");
    assert!(ran.err.contains("states no rules, so it is read as gomoku-freestyle"), "{ran:?}");
    let pgn = scratch.read("o.pgn");
    let results: Vec<_> = pgn.lines().filter_map(|line| line.strip_prefix("1. d4 d5 ")).collect();
    assert_eq!(results, ["1-0", "1-0", "1-0", "0-1"]);

    std::fs::write(scratch.path("latin1.sgf"), b"(;GM[4]PB[J\xfcrgen M\xfcller];B[hh];W[ii];B[gh])").unwrap();
    let ran = scratch.run("convert latin1.sgf o.pos");
    assert!(ran.err.contains("no known charset is declared"), "{ran:?}");
    assert_eq!(scratch.read("o.pos"), "h8i9g8\n");

    scratch.write("go.sgf", "(;GM[1]FF[4]SZ[19];B[pd];W[dp])");
    scratch.refuses("convert go.sgf o.psq", "this is Go");
    let ran = scratch.run("convert go.sgf o.txt --game renju");
    assert!(ran.err.contains("cannot state that the game is renju:size=19"), "{ran:?}");
}

#[test]
fn convert_loses_nothing() {
    let scratch = Scratch::new();
    scratch.write("a.sgf", ANNOTATED);
    scratch.write("b.sgf", "(;B[aa])");
    scratch.write("bad.sgf", "(;B[aa];W[aa];B[bb])");
    std::os::unix::fs::symlink("a.sgf", scratch.path("link.sgf")).unwrap();
    for command in ["a.sgf a.sgf", "a.sgf ./a.sgf --force", "link.sgf a.sgf --force"] {
        scratch.refuses(&format!("convert {command}"), "is the input");
    }
    scratch.refuses("convert a.sgf b.sgf", "--force");
    scratch.refuses("convert a.sgf b.doc", "--to");
    scratch.refuses("convert absent.sgf b.sgf --force", "absent.sgf");
    std::fs::File::create(scratch.path("huge.sgf")).unwrap().set_len(257 << 20).unwrap();
    scratch.refuses("convert huge.sgf b.sgf --force", "256 MiB");
    scratch.refuses("convert bad.sgf b.sgf --to psq --force", "occupied");
    scratch.refuses("convert a.sgf b.sgf --to rif --force", "only be read");
    assert_eq!([scratch.read("a.sgf"), scratch.read("b.sgf")], [ANNOTATED, "(;B[aa])"]);
    scratch.json("convert a.sgf b.sgf --force");
    assert_eq!(scratch.json("show --file b.sgf")["turns"], "h8 i9 g8 f8");
    assert!(scratch.read("b.sgf").contains("(;B[gg]C[sideline];W[ff])"));

    let ran = scratch.run("convert a.sgf c.psq --dry-run --json");
    assert_eq!(ran.json()["dropped"], json!(["1 variation", "4 comments"]));
    assert!(ran.err.contains("no place for 1 variation") && !scratch.path("c.psq").exists(), "{ran:?}");
    assert_eq!(scratch.json("convert a.sgf c.lib")["dropped"], json!(["2 names", "1 result"]));
    assert_eq!(scratch.json("show --file c.lib --index 2")["turns"], "h8 i9 g7 f6");
}

#[test]
fn typed_moves_may_set_up_a_position_or_skip_i() {
    let scratch = Scratch::new();
    let report = scratch
        .json("analyze --game renju --moves e5=white~f5=white~g5=white~turn=white --player builtin@200");
    assert_eq!([&report["to_move"], &report["moves"][0]["proof"]], ["white", "win"]);
    let command = "show --game pente --moves 1.~K10~A1~2.~G10~A3~3.~H10~A5~4.~J10~A7~5.~L10!~1-0";
    assert!(scratch.run(command).err.contains("--skip-i"));
    assert_eq!(scratch.json(&format!("{command} --skip-i"))["winner"], "black");
}

#[test]
fn a_study_shows_playtesters_games_beside_its_own() {
    let scratch = Scratch::new();
    let link = |game, moves: &str| format!("see index.html#game={game}&moves={}\n", moves.replace(' ', "+"));
    let games = ["a1 a2 b1 b2 c1", "a1 a2 b1 b2 c3 c2", "b2 a1 c3 c1 b1 b3 a2 c2 a3", "a1 a2 b2 b1 c3", "a1"];
    scratch
        .write("links.txt", &(games.map(|moves| link("tic-tac-toe", moves)).concat() + &link("renju", "h8")));
    let ran = scratch
        .run("balance tic-tac-toe --player random --games 4 --seed 1 --out study --records links.txt --json");
    let recorded = &ran.json()[0]["recorded"][0];
    assert_eq!([&recorded["games"], &recorded["first_seat"]["mean"]], [&json!(4), &json!(0.625)]);
    assert!(ran.err.contains("1 of 6 games are of other rules") && ran.err.contains("unfinished"), "{ran:?}");
    assert!(scratch.read("study/index.html").contains("Games played elsewhere"));
}

#[test]
fn a_match_reads_back_as_the_games_that_were_played() {
    let scratch = Scratch::new();
    scratch.write("pente.toml", "extends = 'pente'\n[parameters]\ncaptures = 2\n");
    scratch.write("fast-four.toml", "extends = 'gomoku-freestyle'\n[parameters]\nk = 4\n");
    scratch.write("bracket.toml", "extends = 'gomoku-freestyle'\nname = 'Six [v2]'\n[parameters]\nk = 6\n");
    scratch.write("three.toml", "extends = 'three-player-four'\n");
    for (number, (game, file)) in [
        ("pente.toml", "sgf"),
        ("fast-four.toml", "sgf"),
        ("bracket.toml", "sgf"),
        ("fast-four.toml:opening=swap2", "sgf"),
        ("three.toml", "pos"),
    ]
    .into_iter()
    .enumerate()
    {
        scratch.json(&format!(
            "match mcts@4 random --game {game} --true-start --games 2 --seed 1 --out {number}"
        ));
        let journal = scratch.read(&format!("{number}/games.jsonl"));
        let entries = journal.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        let first = entries.into_iter().find(|entry| entry["game"] == 1).unwrap();
        let moves = first["moves"].as_str().unwrap().replace(' ', "~");
        let played = scratch.json(&format!("show --game {game} --moves {moves}"));
        let read = scratch.json(&format!("show --file {number}/games.{file}"));
        assert!(played["winner"].is_string());
        for field in ["game", "moves", "winner", "recorded_winner"] {
            assert_eq!(read[field], played[field], "{game}: {field}");
        }
    }
}

#[test]
fn an_earlier_releases_record_of_a_users_variant_asks_for_its_file() {
    let scratch = Scratch::copy_of(&crate::support::releases()[0]);
    scratch.refuses("show --file match/games.sgf", "`tiny` is unknown; give the rules with --game");
    assert_eq!(scratch.json("show --file match/games.sgf --game tiny.toml")["winner"], "black");
}

#[test]
fn a_variant_file_reads_however_it_was_saved() {
    let scratch = Scratch::new();
    let text = "# Jürgen's game\r\nextends = \"mnk\"\r\n\r\n[parameters]\r\nk = 2 \r\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<u8> = text.chars().map(|character| character as u8).collect();
    let show = |bytes: &[u8]| {
        std::fs::write(scratch.path("a.toml"), bytes).unwrap();
        scratch.run("show --game a.toml --moves a1~c3~b1 --json")
    };
    for bytes in [text.as_bytes(), format!("\u{feff}{text}").as_bytes(), &utf16, &latin1] {
        let ran = show(bytes);
        assert_eq!(ran.json()["winner"], "black");
        assert_eq!(ran.err.contains("not UTF-8"), bytes == latin1, "{ran:?}");
    }
    let ran = show(&utf16[2..]);
    assert!(ran.status == Some(2) && ran.err.contains("UTF-16 without a byte-order mark"), "{ran:?}");
}
