//! The routes of `moku serve`, and what it refuses. `tests/browser` has the page.

use serde_json::{Value, json};

use crate::support::promises::{assert_kept, fields};
use crate::support::server::Server;
use crate::support::{Scratch, await_that};

#[test]
fn the_present_game_decides_where_a_record_states_no_rules() {
    let server = Server::start(&Scratch::new(), "");
    let request = |base64| json!({"game": "renju", "name": "a.sgf", "base64": base64});
    let read = |base64| server.ask("POST", "records/read", &request(base64)).1;
    // (;B[hh])
    let silent = read("KDtCW2hoXSk=");
    assert_eq!(silent["records"][0]["game"], "renju");
    assert_eq!(silent["notes"], json!(["the record states no rules, so it is read as renju"]));
    // (;RU[9];B[hh])
    let stated = read("KDtSVVs5XTtCW2hoXSk=");
    assert_eq!([&stated["records"][0]["game"], &stated["notes"]], [&json!("caro"), &json!([])]);
    // (;W[hh])
    let moves = &read("KDtXW2hoXSk=")["records"][0]["moves"];
    let position = server.ask("POST", "position", &json!({"game": "renju", "moves": moves})).1;
    assert_eq!([moves, &position["snapshot"]["status"]], ["white@h8", "black to move"]);
}

#[test]
fn only_its_own_host_and_origin_are_answered() {
    let server = Server::start(&Scratch::new(), "");
    for (headers, status) in [
        ("Host: 127.0.0.1:1234", 200),
        ("Host: [::1]:1234", 200),
        ("Host: LOCALHOST:9\r\nOrigin: http://LOCALHOST:9", 200),
        ("Host: other.invalid", 403),
        ("Host: localhost.other.invalid", 403),
        ("Accept: */*", 403),
        ("Host: localhost:9\r\nOrigin: http://localhost:8", 403),
        ("Host: localhost\r\nOrigin: http://other.invalid", 403),
        ("Host: localhost\r\nOrigin: null", 403),
    ] {
        for route in ["GET /", "GET /api/v1/games"] {
            assert_eq!(server.send(route, headers, "").0, status, "{route} with {headers}");
        }
    }
}

#[test]
fn only_the_reports_of_the_directory_are_served() {
    let scratch = Scratch::new();
    for name in [
        "given/study/index.html",
        "given/study/a b.csv",
        "given/study/notes.txt",
        "given/own.json",
        "beside/index.html",
    ] {
        scratch.write(name, name);
    }
    std::os::unix::fs::symlink(scratch.path("beside"), scratch.path("given/linked")).unwrap();
    std::os::unix::fs::symlink(scratch.path("beside/index.html"), scratch.path("given/study/link.html"))
        .unwrap();
    let server = Server::start(&scratch, "--run given");
    assert_eq!(server.ask("GET", "run", &Value::Null).1["reports"], json!(["study/index.html"]));
    assert_eq!(server.get("/reports/study/a%20b.csv"), (200, "given/study/a b.csv".into()));
    let whole = scratch.path("beside/index.html").display().to_string();
    for name in [
        "../beside/index.html",
        "%2e%2e/beside/index.html",
        &whole,
        "linked/index.html",
        "study/link.html",
        "study/notes.txt",
        "own.json",
    ] {
        assert_eq!(
            [server.get(&format!("/reports/{name}")).0, server.get(&format!("/{name}")).0],
            [404; 2],
            "{name}"
        );
    }
}

#[test]
fn a_request_names_no_path_or_command_and_has_limits() {
    let scratch = Scratch::new();
    scratch.write("own.toml", "extends = \"gomoku\"\n");
    scratch.engine("mock", "");
    let server = Server::start(&scratch, "--game own.toml");
    assert!(server.ask("GET", "games", &Value::Null).1["first"].as_str().unwrap().contains("name = \"own\""));
    server.refuses("POST", "game", json!({"game": "own.toml"}), "unknown game");
    server.refuses("POST", "game", json!({"game": "#\n".repeat(40_000)}), "64 KiB");
    server.refuses("POST", "game", json!({"game": " ".repeat(2 << 20)}), "2 MiB");
    server.refuses("POST", "position", json!({"game": "gomoku", "moves": "h8 h8"}), "occupied");
    server.refuses("POST", "position", json!({"game": "gomoku", "moves": "a1".repeat(20_001)}), "20000");
    server.refuses("POST", "position", json!([]), "not understood");
    server.refuses(
        "POST",
        "records/read",
        json!({"game": "gomoku", "name": "own.toml", "base64": ""}),
        "no games",
    );
    server.refuses("POST", "records/write", json!({"game": "qubic", "moves": "a1", "format": "psq"}), ".pos");
    server.refuses("GET", "run", Value::Null, "--run");
    for (key, value, message) in [
        ("player", json!("pbrain:mock/engine"), "unknown variant"),
        ("player", json!("run"), "no run"),
        ("player", json!("builtin"), "cannot play"),
        ("milliseconds", json!(60_001), "60000"),
        ("simulations", json!(0), "from 1"),
    ] {
        let mut question = json!({"game": "quixo", "player": "mcts"});
        question[key] = value;
        server.refuses("PUT", "searches/a", question, message);
    }
    assert_eq!(scratch.read("mock/pids"), "");
}

#[test]
fn routes_keep_their_fields() {
    let scratch = Scratch::released();
    let server = Server::start(&scratch, "--run run");
    let position = json!({"game": "gomoku", "moves": "h8 a1 i8 a3 j8 a5"});
    let routes = [
        ("GET", "games", Value::Null),
        ("POST", "game", json!({"game": "gomoku"})),
        ("POST", "position", position.clone()),
        ("GET", "searches", Value::Null),
        (
            "POST",
            "records/read",
            json!({"game": "gomoku", "name": "a.pos", "base64": "aDhpOQ==", "overrule": false}),
        ),
        (
            "POST",
            "records/write",
            json!({"game": "gomoku", "moves": "h8", "format": "sgf", "players": ["a", "b"]}),
        ),
        ("GET", "run", Value::Null),
        ("GET", "run/games", Value::Null),
    ];
    let mut found: Vec<_> = routes
        .iter()
        .flat_map(|(method, route, body)| {
            let (status, answer) = server.ask(method, route, body);
            assert_eq!(status, 200, "{route}: {answer}");
            fields(&format!("{method} {route}"), &answer)
        })
        .collect();
    let question = json!({"game": position["game"], "moves": position["moves"], "player": "builtin"});
    found.extend(fields("PUT searches/ID", &server.search(question)));
    assert_kept("routes.txt", found);
}

#[test]
fn bad_options_are_refused() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, "");
    scratch.refuses(&format!("serve --port {}", server.address.split(':').nth(1).unwrap()), "another --port");
    scratch.refuses("serve --run nowhere", "is not a run");
    scratch.refuses("serve --game gomuko", "did you mean");
}

#[test]
fn searches_find_what_is_known() {
    let server = Server::start(&Scratch::new(), "");
    // After opposite corners round the centre, an edge draws and a corner loses.
    let found = server.search(json!({"game": "tic-tac-toe", "moves": "a1 b2 c3", "player": "mcts"}));
    assert_eq!(found["scores"], json!([0.5, 0.5]));
    assert!(["b1", "a2", "c2", "b3"].contains(&found["best"].as_str().unwrap()));
    let found = server.search(json!({"game": "gomoku", "moves": "h8 a1 i8 a3 j8 a5", "player": "builtin"}));
    assert_eq!(found["lines"][0]["proof"], json!({"winner": 0, "length": 3}));
    assert_eq!(found["lines"][0]["moves"].as_array().unwrap().len(), 3);
    // A forced reply still gets a value, and the weakest level a move.
    let found = server.search(
        json!({"game": "gomoku", "moves": "h8 g8 i8 h9 j8 i9 k8", "player": "builtin", "simulations": 1}),
    );
    assert_eq!(found["best"], "l8");
    assert!((0.001..0.999).contains(&found["scores"][0].as_f64().unwrap()), "{found}");
    let found = server.search(json!({"game": "tic-tac-toe", "moves": "a1 b1 b2 c1 c3", "player": "mcts"}));
    assert_eq!((&found["scores"], &found["best"]), (&json!([1.0, 0.0]), &Value::Null));
}

#[test]
fn a_position_explains_itself() {
    let server = Server::start(&Scratch::new(), "");
    let position =
        |game, moves: &str| server.ask("POST", "position", &json!({"game": game, "moves": moves})).1;
    for (moves, cell, foul) in [
        ("f8 a1 g8 a3 h6 a5 h7 a7", "h8", "a double three"),
        ("e8 a1 f8 a3 g8 a5 h5 a7 h6 a9 h7 a11", "h8", "a double four"),
        ("e8 a1 f8 a3 g8 a5 i8 a7 j8 a9", "h8", "an overline"),
    ] {
        assert_eq!(position("renju", moves)["fouls"][cell], foul);
    }
    for (game, moves, count) in [
        ("gomoku", "h8", Value::Null),
        ("connect6", "j10", json!([1, 2])),
        ("connect6", "j10 a1", json!([2, 2])),
        ("gomoku:opening=swap2", "h8", json!([2, 3])),
        ("renju:opening=soosyrv-8", "h8 i9 j10 take-white h9 offers-5 take-black a1", json!([2, 5])),
        ("pentago", "", Value::Null),
        ("neutreeko", "", Value::Null),
    ] {
        assert_eq!(position(game, moves)["count"], count, "{game} {moves}");
    }
    assert_eq!(position("pentago", "a1 cw:b2")["snapshot"]["last"], json!(["c1"]));
    assert_eq!(position("pentago", "a1 cw:e5")["snapshot"]["last"], json!(["a1"]));
    assert!(position("tic-tac-toe", "a1=white b1=white c1=white")["fault"].is_string());
    // A proven line goes on to the five, although the proof ends sooner.
    let moves = "h8=black i8=black j9=black j10=black a1=white turn=black";
    let best = &server.search(json!({"game": "gomoku", "moves": moves, "player": "builtin"}))["lines"][0];
    let line = format!("{moves} {}", best["text"].as_str().unwrap());
    assert_eq!(position("gomoku", &line)["winner"], 0, "{best}");
}

#[test]
fn many_searches_share_the_threads_and_end_when_nobody_asks() {
    let server = Server::start(&Scratch::new(), "");
    let question = json!({"game": "gomoku", "player": "mcts"});
    let ask = |tab: usize| server.ask("PUT", &format!("searches/{tab}"), &question);
    await_that(|| (0..32).filter(|&tab| ask(tab).1["simulations"] != 0).count() == 32);
    assert_eq!((server.running(), ask(32).0), (json!(32), 503));
    let tasks = std::fs::read_dir(format!("/proc/{}/task", server.child.id())).unwrap().flatten();
    let names = tasks.filter_map(|task| std::fs::read_to_string(task.path().join("comm")).ok());
    assert_eq!(names.filter(|name| name == "search\n").count(), 2);
    assert_eq!(server.ask("DELETE", "searches/0", &Value::Null).1["running"], 31);
    // Their own limit of a minute each would take a quarter of an hour.
    await_that(|| server.running() == 0);
}
