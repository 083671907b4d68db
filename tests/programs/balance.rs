//! `moku balance`, and its atlas.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Ran, Scratch, await_that};

const TINY: &str = "board.size = 3\n[[goal]]\nkind = 'line'\nlength = 3\n";

fn covers(interval: &Value, truth: f64) -> bool {
    (interval[0].as_f64().unwrap()..=interval[1].as_f64().unwrap()).contains(&truth)
}

fn column<'a>(list: &'a Value, pointer: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).unwrap_or(&Value::Null)).collect()
}

fn warns(found: &Value, kind: &str) -> bool {
    column(&found["warnings"], "/kind").contains(&&json!(kind))
}

#[test]
fn random_tic_tac_toe_has_its_exact_rates() {
    let found = &Scratch::new().json("balance tic-tac-toe --player random --games 20000 --seed 1 --out s")[0];
    assert!(covers(&found["seats"][0]["win_interval"], 737.0 / 1260.0), "{}", found["seats"]);
    assert!(covers(&found["seats"][1]["win_interval"], 363.0 / 1260.0), "{}", found["seats"]);
    assert!(covers(&found["draw_interval"], 160.0 / 1260.0), "{}", found["draw_interval"]);
    assert!(covers(&found["first_seat"]["interval"], 817.0 / 1260.0));
    // 1,440 of the 15,120 ways to begin with five moves end there.
    assert!((found["lengths"]["5"].as_f64().unwrap() / 20000.0 - 1440.0 / 15120.0).abs() < 0.006);
    assert_eq!(found["draw_causes"]["full board"], (found["draw_rate"].as_f64().unwrap() * 20000.0).round());
    let shares = column(&found["openings"]["first_moves"], "/share");
    assert!(
        shares.len() == 9 && shares.iter().all(|share| (share.as_f64().unwrap() - 1.0 / 9.0).abs() < 0.007)
    );
    assert_eq!((&found["exact"], &found["verdict"]["kind"]), (&json!("draw"), &json!("not-enough-evidence")));
    assert!(warns(found, "weak-player"));
}

#[test]
fn verdicts_agree_with_known_values_without_the_solver() {
    let games = "tic-tac-toe mnk:m=4,n=3 tic-tac-toe:opening=pie mnk:m=4,n=3,opening=pie";
    let found = Scratch::new()
        .json(&format!("balance {games} --player mcts@2000 --games 40 --solve-for 0 --seed 1 --out s"));
    assert_eq!(column(&found, "/verdict/kind"), ["drawish", "favours", "drawish", "favours"]);
    assert_eq!(
        (&found[1]["verdict"]["seat"], &found[3]["verdict"]["seat"]),
        (&json!("first"), &json!("second"))
    );
    assert!(column(&found, "/exact").iter().all(|exact| exact.is_null()));
    assert_eq!(column(&found, "/best_play/value"), ["draw", "first", "draw", "second"]);
    let first_moves = &found[1]["openings"]["first_move_values"];
    assert!(first_moves.as_array().unwrap().len() == 4 && first_moves[0]["score"] == 1.0, "{first_moves}");
    assert_eq!(column(&found[0]["budgets"], "/budget"), ["125", "500", "2000"]);
    assert!(found[0]["rank"].as_u64() > found[1]["rank"].as_u64(), "draws are not fair play");
    let choices = column(&found[3]["choices"], "/games");
    assert_eq!(choices.iter().map(|games| games.as_u64().unwrap()).sum::<u64>(), 40);
}

#[test]
fn games_that_nearly_all_end_alike_are_fewer_unless_a_number_is_given() {
    let scratch = Scratch::new();
    let games = |options: &str| {
        let found =
            scratch.json(&format!("balance {options} --player random --solve-for 0 --seed 1 --out s"));
        found[0]["games"].clone()
    };
    // Random moves next to never fill a line of eight on this board.
    assert_eq!(games("mnk:m=8,n=2,k=8"), 48);
    assert_eq!(games("mnk:m=8,n=2,k=8 --games 200"), 200);
    assert_eq!(games("tic-tac-toe"), 200);
}

#[test]
fn more_search_wins_in_every_kind_of_game() {
    let games =
        "three-player-four:size=5,k=3 connect-four gomoku:size=9,opening=shape chicken-gomoku:size=4,k=3";
    let found = Scratch::new().json(&format!(
        "balance {games} --player mcts --budgets 8,200 --games 24 --rounds 1 --prepare 100 --solve-for 0 --seed 1 --out s"
    ));
    for (found, seats) in found.as_array().unwrap().iter().zip([3, 2, 2, 2]) {
        assert!(found["skill"]["score"].as_f64().unwrap() > 1.0 / seats as f64, "{}", found["game"]);
        for sides in ["seats", "colours"] {
            let scores = column(&found[sides], "/score");
            let total: f64 = scores.iter().map(|score| score.as_f64().unwrap()).sum();
            assert!(scores.len() == seats && (total - 1.0).abs() < 1e-9);
        }
    }
    assert_eq!(found[3]["choices"][0]["choice"], "take");
}

#[test]
fn a_study_that_is_stopped_or_torn_ends_as_any_other() {
    let scratch = Scratch::new();
    let study = "balance mnk:m=5..6,n=5,k=4 --player mcts --budgets 20,60 --prepare 0 --within 3.5 --solve-for 0 --json";
    let whole = scratch.run(&format!("{study} --seed 7 --threads 1 --out whole")).json();
    for level in whole.as_array().unwrap() {
        let [low, high] = [0, 1].map(|end| level["first_seat"]["interval"][end].as_f64().unwrap());
        assert!(high - low <= 0.07 && level["games"].as_u64() < Some(900), "{}", level["first_seat"]);
    }
    assert!(whole[1]["games"].as_u64() > Some(200), "the first 200 games were not enough");
    assert_eq!(whole[1]["budgets"][0]["games"], 200, "only the highest budget plays on");

    let child = scratch.spawn(&format!("{study} --seed 7 --threads 3 --out part"));
    let journal =
        || format!("part/games/{}", scratch.files("part/games").first().cloned().unwrap_or_default());
    await_that(|| scratch.read(&journal()).lines().count() > 20);
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), rustix::process::Signal::INT)
        .unwrap();
    assert_eq!(Ran::from(child.wait_with_output().unwrap()).json().as_array().unwrap().len(), 2);
    let saved = scratch.read(&journal());
    scratch.write(&journal(), &saved[..saved.len() / 2]);
    assert_eq!(scratch.run(&format!("{study} --threads 2 --out part")).json(), whole);
    assert!(scratch.read("part/index.html").contains("--out part --seed=7"));

    scratch.refuses(&format!("{study} --seed 8 --out part"), "--seed was 7");
    scratch.write(&journal(), &scratch.read(&journal()).replacen("\"moves\":\"", "\"moves\":\"a1 a1 ", 1));
    scratch.refuses(&format!("{study} --out part"), "line 2 is damaged");
}

#[test]
fn the_same_seed_gives_the_same_study_on_any_threads_and_after_a_stop() {
    let scratch = Scratch::new();
    let study = "balance mnk:m=4,n=4,k=4 --budgets 4,16 --games 40 --rounds 2 --solve-for 0 --seed 1";
    let whole = scratch.json(&format!("{study} --threads 3 --out whole"));
    let rounds = &whole[0]["rounds"];
    assert_eq!(column(rounds, "/samples"), [10_000, 20_000]);
    assert_eq!(column(rounds, "/budget"), ["8", "16"]);
    assert!(
        whole[0]["draw_rate"].as_f64() > Some(0.8) && whole[0]["best_play"]["value"] != "first",
        "{}",
        whole[0]
    );

    scratch.json(&format!("{study} --threads 1 --out part").replace("--rounds 2", "--rounds 1"));
    assert_eq!(scratch.json(&format!("{study} --threads 1 --out part")), whole);
    let book = format!("part/books/{}", scratch.files("part/books")[0]);
    scratch.write(&book, &scratch.read(&book).replacen("\"games\"", "\"gamez\"", 1));
    let refused = scratch.run(&format!("{study} --out part"));
    assert!(refused.status == Some(1) && refused.err.contains("remove it"), "{refused:?}");
    std::fs::remove_file(scratch.path(&book)).unwrap();
    assert_eq!(scratch.json(&format!("{study} --out part")), whole);

    let records = scratch.only_file("whole/records");
    assert!(
        scratch.json(&format!("show --file {records} --index 40"))["moves"].as_array().unwrap().len() >= 7
    );
    let network = scratch.files("whole/networks").pop().unwrap();
    scratch.json(&format!("export whole/networks/{network} --target web --out page"));
}

#[test]
fn a_sweep_shows_each_parameter_and_shares_places_that_chance_could_swap() {
    let scratch = Scratch::new();
    let study = "balance mnk:m=3..5,n=3..4 --player mcts --budgets 50,200 --games 30 --seed 1 --out s";
    let found = scratch.json(study);
    // All but tic-tac-toe are wins for the first seat, and none of those is fairer than another.
    assert_eq!(column(&found, "/tier"), [6, 1, 1, 1, 1, 1]);
    let results: Value = serde_json::from_str(&scratch.read("s/results.json")).unwrap();
    assert!(
        results["answer"].as_str().unwrap().contains("4 others are within chance"),
        "{}",
        results["answer"]
    );
    let effects = &results["effects"];
    assert_eq!(column(effects, "/variants").iter().map(|count| count.as_u64().unwrap()).sum::<u64>(), 12);
    let narrow =
        effects.as_array().unwrap().iter().find(|it| it["parameter"] == "m" && it["value"] == "3").unwrap();
    assert!((narrow["draw_rate"]["mean"].as_f64().unwrap() - 0.5).abs() < 0.1, "{narrow}");
    let sheet = scratch.read("s/results.csv");
    let (header, last) = (sheet.lines().next().unwrap(), sheet.lines().last().unwrap());
    assert!(header.ends_with(",parameter:n,parameter:m") && last.ends_with(",4,5"), "{sheet}");
}

#[test]
fn rebalance_writes_rules_that_can_be_studied_and_confirms_on_other_games() {
    let scratch = Scratch::new();
    let search = "rebalance mnk:m=5,n=4,k=3 --player mcts@16 --games 12 --rounds 1 --prepare 60 --solve-for 0 --seed 1 --out r";
    let found = scratch.json(search);
    assert!(found["original"]["first_seat"]["mean"].as_f64() > Some(0.9), "{found}");
    let changes = column(&found["screened"], "/change");
    assert!(
        ["opening=pie", "k=4", "a board of 3x2"].iter().all(|change| changes.contains(&&json!(change))),
        "{changes:?}"
    );
    assert_eq!(
        (
            &found["confirmed"]["games"],
            scratch.files("r/rules").iter().filter(|name| name.ends_with(".toml")).count()
        ),
        (&json!(24), 4)
    );
    for file in column(&found["finalists"], "/file") {
        assert!(
            scratch.json(&format!("games {}", file.as_str().unwrap()))[0]["id"]
                .as_str()
                .unwrap()
                .contains(" with ")
        );
    }
    assert_eq!(scratch.json(search), found);
    let file = found["finalists"][0]["file"].as_str().unwrap();
    scratch.write(file, "# mine");
    scratch.refuses(search, "--force");
    assert_eq!(scratch.read(file), "# mine");
}

#[test]
fn openings_share_networks_and_runs_are_reused() {
    let scratch = Scratch::new();
    let study = "balance tic-tac-toe:opening=free,pie --train-for 1s --games 20 --runs runs --threads 1";
    let stopped = scratch.json(&format!("{study} --out a --for 400ms"));
    assert!(
        stopped[0]["games"] == 0 && stopped[0]["error"].is_null() && scratch.files("a/networks").is_empty()
    );
    let found = scratch.json(&format!("{study} --out a"));
    assert_eq!((scratch.files("runs").len(), scratch.files("a/networks").len()), (2, 2));
    assert_eq!(column(&found[1]["seeds"], "/games"), [10, 10]);
    assert!(found[0]["seed_spread"].is_number() && found[0]["players"] == found[1]["players"]);

    // `mnk` is the same game by another name.
    let again = scratch.run("balance mnk --games 20 --runs runs --out b");
    assert!(again.text().contains("mnk") && !again.err.contains("training"), "{again:?}");
    let networks = |study: &str| -> BTreeSet<_> {
        let folder = format!("{study}/networks");
        let read = |name: &String| std::fs::read(scratch.path(&folder).join(name)).unwrap();
        scratch.files(&folder).iter().map(read).collect()
    };
    assert!(networks("a") == networks("b") && networks("b").len() == 2);
}

#[test]
fn bad_input_is_refused_before_any_work() {
    let scratch = Scratch::new();
    scratch.write("site/index.html", "mine");
    for (arguments, message) in [
        ("tic-tac-toe gomokuu", "did you mean `gomoku`"),
        ("tic-tac-toe:opening=pie,pro", "needs a board of at least"),
        ("mnk:m=9..3", "not a range"),
        ("gomoku quixo --player builtin", "cannot study quixo"),
        ("tic-tac-toe --player mcts@100 --budgets 10", "not both"),
        ("tic-tac-toe --budgets 10,10ms", "one kind"),
        ("tic-tac-toe --within 0", "percentage points"),
        ("tic-tac-toe --rounds 9", "1..=8"),
        ("tic-tac-toe --device abacus", "abacus"),
        ("tic-tac-toe --runs site/index.html", "is a file"),
    ] {
        scratch.refuses(&format!("balance {arguments} --out s"), message);
        assert!(!scratch.path("s").exists(), "{arguments}");
    }
    scratch.refuses("balance tic-tac-toe --out site", "is not a study");
    assert_eq!(scratch.read("site/index.html"), "mine");
}

#[test]
fn a_variant_that_fails_costs_the_others_nothing() {
    let scratch = Scratch::new();
    // It takes the first free cell, and ends when it is asked about Swap2.
    scratch.engine("e", "on_swap2() { exit; }");
    let ran = scratch.run("balance gomoku:size=5,opening=swap2,free --player pbrain:e/engine --budgets 1s --games 6 --solve-for 0 --json --out s");
    let found: Value = serde_json::from_str(&ran.out).unwrap();
    assert!(ran.status == Some(1) && found[0]["error"].is_string(), "{ran:?}");
    assert_eq!((&found[1]["games"], &found[1]["distinct_games"]), (&json!(6), &json!(1)));
    assert!(warns(&found[1], "repeats") && found[1]["verdict"]["kind"] == "not-enough-evidence");
    assert!(scratch.read("s/index.html").contains("failed: "));
}

#[test]
fn names_from_files_stay_text() {
    let scratch = Scratch::new();
    let description = r#"name = '=1+1,"</script><img src=x>'
        rules = '<img rules>'
        assumed = ['<img assumed>']"#;
    scratch.write("<img a>.toml", &format!("{description}\n{TINY}"));
    scratch.write("b.toml", &format!("{description}\n{TINY}misere = true"));
    let found = scratch.json("balance <img~a>.toml b.toml --player mcts@64 --games 10 --out s");
    assert_ne!(found[0]["game"], found[1]["game"]);
    let page = scratch.read("s/index.html");
    assert!(!page.contains("<img") && page.matches("</script>").count() == 1);
    assert!(page.contains("&lt;img assumed&gt;") && page.contains("'&lt;img a&gt;.toml'"));
    assert!(!page.contains("src=\"") && !page.contains("href=\"http"), "the page needs no other file");
    let sheet = scratch.read("s/results.csv");
    assert_eq!(sheet.matches("\n1,\"'=1+1,\"\"</script><img src=x>").count(), 8, "{sheet}");
}

#[test]
fn the_atlas_is_measured_game_by_game() {
    let scratch = Scratch::new();
    let claim = |id: &str, test: &str| format!("[[claim]]\nid = '{id}'\nabout = 'x'\nsays = 'y'\n{test}\n");
    let measure = |game: &str, range: &str| {
        format!("measures = [{{ game = '{game}', figure = 'first_seat', {range} }}]")
    };
    let solve = |value| {
        format!(
            "solves = [{{ game = 'tic-tac-toe', name = 'it', moves = 'b2 b1', value = '{value}', time = '9s' }}]"
        )
    };
    let contents = [
        "format = 1\nbuiltin_games = 9\nprotocols_on = ['tic-tac-toe']\n".into(),
        claim("A", &measure("mnk:m=4", "above = 0.5")),
        claim("B", &measure("mnk:m=4", "below = 0.5")),
        claim("C", &measure("qubic", "above = 0.5")),
        claim("D", &solve("first")),
        claim("E", &solve("draw")),
        claim("F", "note = 'Nobody knows.'"),
    ];
    scratch.write("atlas/atlas.toml", &contents.concat());
    let atlas = "--atlas atlas --out work --train-for 500ms --seeds 1 --games 40 --budgets 500,2000 --seed 1";
    assert!(scratch.run(&format!("balance mnk:m=4 {atlas}")).text().starts_with("1 of "));
    let both = scratch.run(&format!("balance mnk:m=4 tic-tac-toe {atlas}"));
    assert!(both.text().starts_with("2 of ") && !both.err.contains("mnk"), "{both:?}");
    let claims = scratch.read("atlas/claims.md");
    let results = [
        "supported",
        "contradicted",
        "undecided: not measured yet",
        "supported",
        "contradicted",
        "undecided",
    ];
    for (id, result) in ('A'..).zip(results) {
        assert!(claims.contains(&format!("## {id}\n\nx: y. Result: **{result}**")), "{id} in {claims}");
    }
    let games = scratch.read("atlas/README.md");
    assert!(
        games.contains("| `tic-tac-toe` | drawish |") && games.contains("| `qubic` | not measured yet |")
    );
    assert!(scratch.read("atlas/openings.md").contains("| 1 | `free` | 1 | drawish |"));
    assert!(
        games.contains("**`tic-tac-toe`**: 1 of its ") && games.contains("no answer yet: each mostly draws")
    );
    let row = games.lines().find(|row| row.starts_with("| `free` | 1 | drawish |")).unwrap();
    assert!(row.contains(" of ") && row.matches("% [").count() == 3, "{row}");
    scratch.refuses(&format!("balance mnk:m=5 {atlas}"), "is not in the atlas");
}

#[test]
fn the_atlas_prints_no_verdict_against_a_known_value() {
    let page = include_str!("../../docs/atlas/README.md");
    for (game, verdict, exact) in [
        ("neutreeko", "not enough evidence", "| draw ("),
        ("three-musketeers", "not enough evidence", "| second ("),
        ("qubic", "favours the first seat", "| first ("),
        ("quixo", "drawish", "| draw ("),
    ] {
        let row = page.lines().find(|row| row.starts_with(&format!("| `{game}`"))).unwrap();
        assert!(row.contains(verdict) && row.contains(exact), "{row}");
    }
}

#[test]
fn the_committed_atlas_follows_from_its_data() {
    let (scratch, atlas) = (Scratch::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/atlas"));
    let read = |name: &str| std::fs::read_to_string(atlas.join(name)).unwrap();
    for name in ["atlas.toml", "chicken-taken.toml", "results.jsonl"] {
        scratch.write(&format!("atlas/{name}"), &read(name));
    }
    // That game is measured already, so only the pages are written.
    scratch.run("balance tic-tac-toe --atlas atlas --out work").text();
    for name in ["README.md", "openings.md", "claims.md"] {
        assert!(scratch.read(&format!("atlas/{name}")) == read(name), "{name} is stale; see docs/balance.md");
    }
    assert_eq!(read("claims.md").matches("\n## ").count(), 45);
}
