//! Users' variant files: good ones, bad ones and random ones.

mod support;

use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use moku_base::is_input_error;
use moku_games::{Game, Outcome, Variant, catalogue, perft};
use support::laws::{check_each, check_random_game, rounds};
use support::variant;

const HEX_PENTE6: &str = r#"extends = "pente"
name = "hex-pente6"
schedule = "1-2-2"

[parameters]
k = 6

[board]
shape = "hexagon"
size = 7
"#;

/// Five lines, for a test to add to.
const PLAIN: &str = "[board]\nsize = 5\n[[goal]]\nkind = \"line\"\nlength = 4\n";

fn load(bytes: impl AsRef<[u8]>, parameters: &str) -> anyhow::Result<Variant> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Mine.TOML");
    std::fs::write(&path, bytes).unwrap();
    let read = |path: &str| moku_base::read_text(path.as_ref(), Variant::MOST_FILE_BYTES);
    Variant::from_argument(&format!("{}{parameters}", path.display()), read)
}

#[test]
fn a_file_extends_a_game_and_keeps_its_parameters() {
    assert_eq!(load("extends = \"renju\"", "").unwrap(), variant("renju"));
    let text = "extends = \"pente\"\n[parameters]\nsize = 9\ncaptures = 4";
    assert_eq!(load(text, "").unwrap(), variant("pente:size=9,captures=4"));
    let changed = load(text, ":k=4").unwrap();
    assert_eq!(changed, variant("pente:size=9,captures=4,k=4"));
    assert_eq!(Variant::from_stored(&changed.to_stored()).unwrap(), changed);
    assert_ne!(changed, variant("pente:size=9,k=4"));
}

/// Loads the first of `files`, which are paths and texts.
fn load_among(files: &[(&str, &str)]) -> anyhow::Result<Variant> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let read = |path: &str| moku_base::read_text(path.as_ref(), Variant::MOST_FILE_BYTES);
    Variant::from_argument(&folder.path().join(files[0].0).to_string_lossy(), read)
}

#[test]
fn a_file_extends_a_file_and_is_stored_whole() {
    let child = load_among(&[
        ("ideas/short.toml", "extends = '../Base/Small.toml'\nparameters.k = 4"),
        (
            "Base/Small.toml",
            "extends = 'root.toml'\nname = 'small'\nrules = 'Five wins.'\nparameters.size = 9",
        ),
        ("Base/root.toml", "extends = 'pente'\nparameters.captures = 4"),
    ])
    .unwrap();
    assert_eq!(child, variant("pente:size=9,captures=4,k=4"));
    assert_eq!((child.label().as_str(), child.summary()), ("short", None));
    assert_eq!(Variant::from_stored(&child.to_stored()).unwrap(), child);
    assert_eq!(Variant::from_toml(&child.to_toml()).unwrap(), child);
}

#[test]
fn faults_among_several_files_name_the_file() {
    let refusal = |files: &[(&str, &str)], parts: &[&str]| {
        let error = load_among(files).unwrap_err();
        assert!(
            is_input_error(&error) && parts.iter().all(|part| format!("{error:#}").contains(part)),
            "{error:#}"
        );
    };
    let child = ("a.toml", "extends = 'sub/b.toml'");
    refusal(&[child, ("sub/b.toml", "\nextends = '../a.toml'")], &["b.toml, line 2:", "in a circle"]);
    refusal(&[child, ("sub/b.toml", &PLAIN.replace("length", "lenght"))], &["b.toml, line 5:"]);
    refusal(&[("a.toml", "extends = 'pente'\nparameters.size = 4")], &["a.toml extends pente, line"]);
    refusal(&[child], &["a.toml, line 1:", "b.toml"]);
    let chain: Vec<_> =
        (0..9).map(|n| (format!("{n}.toml"), format!("extends = '{}.toml'", n + 1))).collect();
    refusal(&chain.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>(), &["more than 8 files"]);
    let stored = Variant::from_stored("extends = 'a.toml'\n").unwrap_err();
    assert!(stored.to_string().contains("no other file can be opened"), "{stored}");
}

#[test]
fn size_sets_a_parameter_that_is_both_sides() {
    let text =
        "parameters.n = 5\nboard = { columns = '$n', rows = '$n' }\ngoal = { kind = 'line', length = 4 }";
    assert_eq!(load(text, ":size=7").unwrap().cell_count(), 49);
    assert!(load(text, "").unwrap().with_board(7, 9).is_err());
}

#[test]
fn captures_combine_with_two_stones_a_turn_on_hexagons() {
    let variant = load(HEX_PENTE6, "").unwrap();
    assert_eq!((variant.cells().len(), variant.symmetry_count()), (127, 12));
    assert_eq!(perft(&Game::new(&variant), 2), 127 * (126 * 125 / 2));
    let stones_after = |moves| Game::from_moves(&variant, moves).unwrap().stone_count();
    assert_eq!(stones_after("g7 h6,i5 j4"), 2);
    // On hexagons the other diagonal is no line.
    assert_eq!(stones_after("f6 g7,h8 i9"), 4);
    let won = Game::from_moves(&variant, "a7 g1,h1 b7,c7 g13,f13 d7,e7 m1,m2 f7").unwrap();
    assert_eq!(won.outcome(), Some(Outcome::Win(0)));
    check_random_game(&variant, &mut Rng::with_seed(1));
}

#[test]
fn swap2_opens_pente() {
    let variant = load("extends = \"pente\"\n[parameters]\nopening = \"swap2\"", "").unwrap();
    let game = Game::from_moves(&variant, "j10 k10 a1 take-black l10 m10").unwrap();
    assert_eq!((game.stone_count(), game.seat_of(0), game.seat()), (3, 1, 0));
}

#[test]
fn encodings_line_ends_and_letter_case_change_nothing() {
    let (clean, windows) =
        (load(HEX_PENTE6, "").unwrap(), format!("\u{feff}{}", HEX_PENTE6.replace('\n', "\r\n")));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for bytes in [
        windows.clone().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        HEX_PENTE6.to_uppercase().into(),
    ] {
        assert_eq!(load(bytes, "").unwrap(), clean);
    }
    check_each(catalogue().map(|entry| entry.id.clone()), |id| {
        let original = variant(id);
        let shouted = original.to_toml().to_uppercase().replace("TRUE", "true").replace("FALSE", "false");
        let read = Variant::from_toml(&format!("\u{feff}{}", shouted.replace('\n', "\r\n"))).unwrap();
        assert_eq!(read, original);
        assert_eq!(read.with_board(9, 8).ok(), original.with_board(9, 8).ok());
    });
}

/// Inline TOML, with the keys of every table in a random order.
fn shuffled(value: &toml::Value, rng: &mut Rng) -> String {
    match value {
        toml::Value::Table(table) => {
            let mut keys: Vec<_> =
                table.iter().map(|(key, value)| format!("{key} = {}", shuffled(value, rng))).collect();
            rng.shuffle(&mut keys);
            format!("{{ {} }}", keys.join(", "))
        }
        toml::Value::Array(items) => {
            format!("[{}]", items.iter().map(|item| shuffled(item, rng)).collect::<Vec<_>>().join(", "))
        }
        toml::Value::String(text) => format!("{text:?}"),
        other => other.to_string(),
    }
}

#[test]
fn the_order_of_keys_leaves_the_identity_alone() {
    let (mut rng, mut seen, mut twins) = (Rng::with_seed(1), std::collections::HashMap::new(), Vec::new());
    for entry in catalogue() {
        let (original, file) = (variant(&entry.id), entry.text.parse::<toml::Table>().unwrap());
        let mut lines: Vec<_> =
            file.iter().map(|(key, value)| format!("{key} = {}\n", shuffled(value, &mut rng))).collect();
        rng.shuffle(&mut lines);
        assert_eq!(
            Variant::from_toml(&lines.concat()).unwrap().identity(),
            original.identity(),
            "{}",
            entry.id
        );
        twins
            .extend(seen.insert(original.identity().to_string(), &*entry.id).map(|first| [first, &entry.id]));
    }
    assert_eq!(twins, [["mnk", "tic-tac-toe"]]);
}

#[test]
fn the_identity_follows_the_rules_and_not_their_spelling() {
    let short = r#"board.size = 5
hand.own = 4
turn = [{}, { do = "step" }]
restriction = { kind = "apart", on = "step" }
goal = { kind = "line", length = 4 }"#;
    let long = r#"players = 2
colours = ["Black", "White"]
board = { shape = "square", rows = 5, columns = 5 }
hand.own = 4
goal = [{ length = 4, kind = "line", exact = false, directions = "all", at_once = 1 }]
ending = { stuck = ["loss", "loss"], tested = "turn", both = "draw" }
[[turn]]
steps = [{ do = "place", piece = "stone", times = 1 }]
[[turn]]
do = "step"
onto = "empty"
restrictions = [{ kind = "apart", from = "own", within = 1 }]"#;
    let identity = |text: &str| Variant::from_toml(text).unwrap().identity().to_string();
    assert_eq!(identity(short), identity(long));
    for (old, new) in [
        ("\"own\"", "\"enemy\""),
        ("\"stone\"", "\"neutral\""),
        ("\"empty\"", "\"enemy\""),
        ("exact = false", "exact = true"),
        ("exact = false", "for = \"white\""),
        ("\"loss\"]", "\"win\"]"),
        ("own = 4", "own = 5"),
        ("rows = 5", "rows = 6"),
        ("within = 1", "when = { colour = \"white\" }"),
    ] {
        assert_ne!(identity(&long.replace(old, new)), identity(long), "{new}");
    }
}

/// Stored files are matched by the identity, so it must be what it was before these keys existed.
#[test]
fn keys_at_their_defaults_that_came_later_are_not_in_the_identity() {
    let quarto = variant("quarto");
    assert!(quarto.identity().contains("alike"));
    assert!(!["wrap", "winner", "exact"].iter().any(|key| quarto.identity().contains(key)));
}

#[test]
fn a_new_board_may_have_a_size_parameter_of_its_own() {
    let text = HEX_PENTE6.replace("size = 7", "size = \"$size\"").replace("k = 6", "size = 4");
    let cells = |parameters| load(&text, parameters).unwrap().cells().len();
    assert_eq!([cells(""), cells(":size=5")], [37, 61]);
}

#[test]
fn points_decide_under_misere_and_where_pieces_move() {
    let outcome = |more: &str, moves: &str| {
        let text = format!("[board]\nsize = 3\n[[goal]]\nkind = \"most-lines\"\nlength = 3\n{more}");
        let variant = load(text, "").unwrap();
        Game::from_actions(&variant, &variant.parse_moves(moves).unwrap()).unwrap().outcome()
    };
    // Only Black's first row is a line.
    let moves = "a1 a2 b1 b2 c1 a3 c2 c3 b3";
    assert_eq!(
        [outcome("", moves), outcome("misere = true", moves)],
        [0, 1].map(|seat| Some(Outcome::Win(seat)))
    );
    let steps = "[hand]\nown = 4\n[[turn]]\nsteps = [{ do = \"place\" }, { do = \"step\", optional = true }]";
    let moves = "a1 a2 b1 b2 c1 a3 c2 c3 ".replace(' ', " end-turn ");
    assert_eq!(outcome(steps, &moves), Some(Outcome::Win(0)));
}

#[test]
fn bad_files_are_refused_with_the_line_and_the_fix() {
    let before = |text: &str| format!("{text}\n{PLAIN}");
    let after = |text: &str| format!("{PLAIN}{text}");
    let board = |text: &str| PLAIN.replace("size = 5", text);
    let table = [
        (before("shedule = \"1-2-2\""), 1, "did you mean `schedule`"),
        (before("extends = \"pentte\""), 1, "did you mean `pente`"),
        (before("extends = \"absent.toml\""), 1, "the folder of this file"),
        (before("extends = \"./Mine.TOML\""), 1, "in a circle"),
        (PLAIN.replace("= 4", "= \"$kk\"") + "[parameters]\nk = 4", 5, "did you mean `k`"),
        (after("if = \"kk=4\"\n[parameters]\nk = 4"), 6, "did you mean `k`"),
        (PLAIN.replace("length = 4", "lenght = \"$k\"\n[parameters]\nk = 4"), 5, "did you mean `length`"),
        (board("size = 2\nwrap = \"torus\""), 1, "at least 3 cells"),
        (board("mask = [\"xxxx\"]\nwrap = \"cylinder\""), 1, "leave one out"),
        (board("size = 5\nwrap = true"), 3, "cylinder, torus"),
        (board("size = 5\nwrap = \"torus\"") + "[[effect]]\nkind = \"fall\"", 7, "leave `wrap` out"),
        (board("shape = \"boards\"\nsize = 5\nacross = 7"), 1, "the limit is 34x34"),
        (board("shape = \"boards\"\nsize = 4") + "[[restriction]]\nkind = \"sent\"", 7, "for each cell"),
        (board("shape = \"boards\"\nsize = 4") + "[[goal]]\nkind = \"last-board\"", 7, "kind = \"claim\""),
        (after("[[effect]]\nkind = \"claim\"\nlength = 3"), 6, "of shape \"boards\""),
        (after("[[turn]]\ndo = \"cover\""), 6, "sizes in `pieces`"),
        (before("pieces = [\"small\", \"large\"]") + "[[turn]]\ndo = \"cover\"", 4, "any_piece = true"),
        (
            before("pieces = [\"small\", \"large\"]")
                + "[[turn]]\ndo = \"cover\"\n[[effect]]\nkind = \"flip\"",
            7,
            "`cover` cannot combine",
        ),
        (after("[[restriction]]\nkind = \"fouls\"\nforbid = []"), 6, "name a foul"),
        (after("misere = true\nwinner = \"black\""), 7, "leave one out"),
        (before("opening = \"swap2\""), 1, "under a line [parameters]"),
        (board("size = \"5\""), 2, "remove the quotes"),
        (before("format = 2"), 1, "newer Moku"),
        (before("players = 7"), 1, "from 2 to 6"),
        (before("players = \"two\""), 1, "from 2 to 6"),
        (before("players = 2.5"), 1, "whole numbers"),
        (before("name = [3]"), 1, "text in quotes"),
        (before("name = \"open"), 1, "string"),
        (before("parameters = 3"), 1, "[parameters]"),
        (before("colours = [\"a\"]"), 1, "3 to 24 letters"),
        (PLAIN.replace("[board]", "[bord]"), 1, "did you mean `board`"),
        (PLAIN.replace("[[goal]]", "[[goals]]"), 3, "did you mean `goal`"),
        (before("colours = [\"draw\", \"white\"]"), 1, "name results"),
        (
            PLAIN.replace("\"line\"", "\"most-lines\"") + "for = \"white\"",
            6,
            "cannot combine with `most-lines`",
        ),
        (after("[[goal]]\nkind = \"reduce\"\nto = 2"), 6, "reached at the start"),
        (PLAIN.replace("length", "lenght"), 5, "did you mean `length`"),
        (PLAIN.replace("\"line\"", "\"lien\""), 4, "did you mean `line`"),
        (PLAIN.replace("= 4", "= 6"), 5, "larger board"),
        (PLAIN.replace("= 4", "= \"$k\""), 5, "unknown parameter `k`"),
        (board("sise = 5"), 2, "did you mean `size`"),
        (board("size = 35"), 2, "from 1 to 34"),
        (board("shape = \"hex\""), 2, "did you mean `hexagon`"),
        (board("shape = \"cube\"\nsize = 12"), 1, "the limit is 34x34"),
        (board("size = 5\ncolumns = 4"), 1, "`size`, or `columns` and `rows`"),
        (PLAIN.replace("length = 4", ""), 3, "`length` is missing; give a whole number from 2 to 34"),
        (PLAIN.replace("kind = \"line\"", ""), 3, "`kind` is missing; give one of: line, shape"),
        (after("[hand]\nowm = 3"), 7, "did you mean `own`"),
        (after("[[turn]]\ndo = \"rotate\"\nlabel = \"spin\""), 6, "leave `label` out"),
        (after("[[turn]]\ntimes = 2\nsteps = [{ do = \"place\" }]"), 6, "not both"),
        (after("[[turn]]\nsteps = [\n{ do = \"slide\", optinal = true }]"), 8, "did you mean `optional`"),
        (after("exakt = true"), 6, "did you mean `exact`"),
        (after("exact = 1"), 6, "false, true"),
        (after("[parameters]\nk = 4"), 7, "no rule uses"),
        (after("[parameters]\nopening = \"swapp2\""), 7, "did you mean `swap2`"),
        (after("[[turn]]\ndo = \"slid\""), 7, "did you mean `slide`"),
        (after("[[restriction]]\nkind = \"no-win\"\non = \"slide\""), 8, "give `on` one of: place"),
        (after("[[turn]]\nrestrictions = [{ kind = \"no-win\", on = \"slide\" }]"), 7, "leave `on` out"),
        (after("[[turn]]\ndo = \"step\""), 6, "no legal turn"),
        (after("[[turn]]\ntimes = 20"), 6, "if_possible"),
        (after("[[turn]]\n[[turn]]\npiece = \"enemy\""), 7, "`label`"),
        (after("[[turn]]\n[[turn]]\nunless = { turn = 1 }\npiece = \"enemy\""), 7, "`label`"),
        (
            before("shared = [\"track\"]")
                + "[[turn]]\ndo = \"move-slider\"\nlength = 3\n[[turn]]\ndo = \"step\"",
            10,
            "sliders combine only",
        ),
        (after(&"[[turn]]\n".repeat(9)), 14, "at most 8"),
        (after("[[goal]]\nkind = \"captures\"\ncount = 2"), 6, "captur"),
        (after("[[start]]\npiece = \"black\"\ncells = \"f1\""), 8, "off the board"),
        (
            board("shape = \"hexagon\"\nsize = 4") + "[[restriction]]\nkind = \"support\"",
            7,
            "squares or cubes",
        ),
        (before("players = 3") + "survive = \"always\"", 4, "two players"),
        (before("schedule = \"2\"") + "[[turn]]", 1, "`times`"),
        (
            before("schedule = \"progressive\"") + "[[restriction]]\nkind = \"must-block\"",
            7,
            "more than 2 moves",
        ),
        (before("schedule = \"2\"") + "[parameters]\nopening = \"swap2\"", 8, "one stone a turn"),
    ];
    check_each(table.iter().map(|(text, ..)| text.clone()), |text| {
        let (_, line, advice) = table.iter().find(|row| row.0 == text).unwrap();
        let error = load(text, "").unwrap_err();
        let message = format!("{error:#}");
        assert!(
            is_input_error(&error)
                && message.contains(&format!("Mine.TOML, line {line}:"))
                && message.contains(advice),
            "{message}"
        );
    });
    for bytes in
        [vec![b'#'; (1 << 20) + 1], Vec::new(), vec![0xff; 9], format!("a = {}", "[".repeat(100_000)).into()]
    {
        assert!(is_input_error(&load(bytes, "").unwrap_err()));
    }
}

#[test]
fn parts_that_undo_each_other_end_in_a_draw() {
    let turns = [
        "[[turn]]\ndo = \"rotate\"",
        "[[turn]]\nsteps = [{ if_possible = true }, { do = \"rotate\" }]\n[hand]\nown = 1",
        "[[turn]]\ndo = \"give\"",
        "[[turn]]\ndo = \"take-black\"",
        "[[turn]]\nsteps = [{ piece = \"neutral\" }, { do = \"remove\", piece = \"any\" }]\n[hand]\nown = 1",
        "[[turn]]\nwhen = { turn = 1 }\n[[turn]]\nwhen = { every = 2 }\nunless = { colour = \"white\" }\n[ending]\nstuck = \"pass\"",
    ];
    check_each(turns.map(String::from), |turns| {
        let variant = Variant::from_toml(&format!("shared = [\"ball\"]\n{PLAIN}{turns}")).unwrap();
        assert!(variant.can_cycle());
        assert_eq!(
            Game::new(&variant).play_out(&mut Rng::with_seed(1), &mut Vec::new(), &|| false),
            Some(Outcome::Draw)
        );
    });
    let nests = "[[turn]]\ndo = \"nest\"\neffects = [{ kind = \"promote\", to = \"peg\" }]";
    assert!(
        Variant::from_toml(&format!("pieces = [\"peg\", \"tube\"]\n{PLAIN}{nests}")).unwrap().can_cycle()
    );
    assert!(!["pentago", "quarto", "chicken-gomoku"].iter().any(|id| variant(id).can_cycle()));
}

/// Each file must be refused as bad input, or give a game that keeps the laws. Returns how many did the latter.
fn count_playable(texts: impl Iterator<Item = String>) -> usize {
    let played = AtomicUsize::new(0);
    check_each(texts, |text| match Variant::from_toml(text) {
        Err(error) => {
            assert!(is_input_error(&error) && format!("{error:#}").contains(", line "), "{error:#}")
        }
        Ok(variant) => {
            assert_eq!(Variant::from_stored(&variant.to_stored()).unwrap(), variant);
            assert!(variant.description().iter().all(|paragraph| paragraph.ends_with('.')));
            // The zones of an opening are not symmetric on an even side.
            check_random_game(&variant.without_opening(), &mut Rng::with_seed(1));
            played.fetch_add(1, Ordering::Relaxed);
        }
    });
    println!("{played:?} played");
    played.into_inner()
}

#[test]
fn damaged_files_are_refused_or_play() {
    let small =
        |text: &str| text.replace("= 19", "= 7").replace("= 15", "= 7").replace("size = 10", "size = 5");
    let files: Vec<String> = catalogue().map(|entry| small(&entry.text)).collect();
    let lines: Vec<&str> = files.iter().flat_map(|file| file.lines()).collect();
    let values = [
        "0", "1", "2", "3", "4", "6", "-1", "256", "true", "\"\"", "\"é\"", "\"$\"", "[]", "{}", "[[1]]",
        "\"a1\"",
    ];
    let mut rng = Rng::with_seed(1);
    let damage = |_| {
        let mut file: Vec<String> = rng.choice(&files).unwrap().lines().map(String::from).collect();
        for _ in 0..rng.usize(1..3) {
            let (at, other) = (rng.usize(..file.len()), *rng.choice(&lines).unwrap());
            let key = file[at].split('=').next().unwrap().to_string();
            match rng.u8(..5) {
                0 => file[at].clear(),
                1 => file.insert(at, other.into()),
                2 => file[at] = format!("{key}= {}", other.split_once('=').map_or("1", |(_, value)| value)),
                _ => file[at] = format!("{key}= {}", rng.choice(values).unwrap()),
            }
        }
        file.join("\n")
    };
    assert!(count_playable((0..500 * rounds()).map(damage)) > 40);
}

/// Alternatives, with `|` between them.
const BOARDS: &str = r#"size = 5 | size = 4 | columns = 5, rows = 3 | columns = 5, rows = 1 | size = 5 | mask = [".xx.", "xxxx", "xx.x"]
    | shape = "hexagon", size = 3 | shape = "hexagon", columns = 4, rows = 4 | shape = "cube", size = 3
    | size = 4, wrap = "torus" | columns = 3, rows = 4, wrap = "torus" | size = 5, wrap = "cylinder"
    | shape = "boards", size = 2, across = 2, down = 2 | shape = "boards", size = 3, across = 2
    | shape = "graph", lines = ["a1 b1 c1", "a1 a2 a3", "c1 c3 a3"]"#;
const ACTIONS: &str = r#"do = "place" | do = "place" | do = "place" | piece = "neutral" | piece = "enemy" | piece = ["own", "wild"] | piece = "shared"
    | piece = "given" | piece = "peg" | do = "drop" | do = "convert" | do = "convert", from = "any", to = "neutral" | do = "remove"
    | do = "remove", piece = "any" | do = "remove", piece = "own", to_hand = true | do = "discard" | do = "pass" | do = "give"
    | do = "step" | do = "step", onto = "any", piece = "any" | do = "leap", offset = [1, 2] | do = "slide"
    | do = "slide", stop = "turning" | do = "relocate", keep_whole = true | do = "exchange" | do = "rotate" | do = "shift", ko = true
    | do = "shift", enters = "empty" | do = "shift", enters = "filled" | do = "push-in" | do = "move-slider", length = 3
    | do = "set-slider", length = 3 | do = "follow" | do = "magnet-slide" | do = "rim-run" | do = "stack", height = 3 | do = "invert"
    | do = "domino" | do = "nest" | do = "nest", from = "board" | do = "leap-by-beads" | do = "scoop" | do = "sow" | do = "take-black"
    | do = "pop" | do = "cover" | do = "cover", from = "board""#;
const MANNERS: &str =
    "| | , if_possible = true | , if_possible = true | , optional = true | , times = 2, if_possible = true";
const CONDITIONS: &str = r#"| | | otherwise = true, | when = { every = 2 }, | when = { colour = "white" }, | unless = { turn = 1 }, | when = { stage = 1 },"#;
const RESTRICTIONS: &str = r#""support" | "support", towards = "rim" | "touch", if_possible = true | "apart" | "apart", by = "group"
    | "apart", by = "lines", within = 2 | "zone", outside = 1 | "zone", inside = "rim" | "in-line" | "no-run", length = 3 | "no-win"
    | "fouls" | "must-bracket", if_possible = true | "must-block" | "must-block", by = "cell" | "ko" | "no-undo" | "duty" | "sent""#;
const EFFECTS: &str = r#""capture" | "capture", then = "mark" | "capture", then = "keep" | "flip" | "mill", length = 2, duty = true
    | "mill", length = 2, victims = "beside" | "fall" | "magnet" | "trail" | "promote", to = "peg" | "cut-off" | "recentre" | "forfeit-hands"
    | "claim", length = 2"#;
const GOALS: &str = r#""line", length = 3 | "line", length = 4 | "line", length = 4, exact = true, survive = "if-capturable"
    | "line", length = 3, misere = true | "line", length = 3, at_once = 2, isolated = true | "shape", offsets = [[0, 0], [1, 0], [0, 1]]
    | "captures", count = 3 | "reduce", to = 0 | "alike", length = 3 | "sequence", pieces = ["own", "peg", "own"]
    | "spaced-line", length = 4 | "enclose" | "aligned" | "exhaust", loser = "black" | "most-lines", length = 3 | "crosso"
    | "line", length = 3, winner = "white" | "alike", length = 2, exact = true | "line-of-boards", length = 2 | "last-board""#;
const OTHERS: [&str; 4] = [
    "| | | players = 3",
    "| hand = { own = 4 } | hand = { own = [2, 3], peg = 2, tube = 2 }",
    r#"| start = [{ piece = "black", cells = "c1" }, { piece = "white", cells = "b3" }]"#,
    r#"| | ending = { stuck = "pass" } | ending = { both = "continue", tested = "turn" } | ending = { tested = "move" }"#,
];

fn pick(rng: &mut Rng, choices: &'static str) -> &'static str {
    rng.choice(choices.split('|').collect::<Vec<_>>()).unwrap().trim()
}

fn random_file(rng: &mut Rng) -> String {
    let mut text = format!(
        "shared = [\"track\", \"ball\"]\npieces = [\"peg\", \"tube\"]\nboard = {{ {} }}\n",
        pick(rng, BOARDS)
    );
    text.extend(OTHERS.map(|choices| format!("{}\n", pick(rng, choices))));
    for (key, kinds, least) in [("restriction", RESTRICTIONS, 0), ("effect", EFFECTS, 0), ("goal", GOALS, 1)]
    {
        let parts: Vec<_> =
            (0..rng.usize(least..3)).map(|_| format!("{{ kind = {} }}", pick(rng, kinds))).collect();
        text += &format!("{key} = [{}]\n", parts.join(", "));
    }
    let mut ways = vec!["{ label = \"put\" }".to_string(); rng.usize(..2)];
    for _ in 0..rng.usize(1..3) {
        let steps: Vec<_> = (0..rng.usize(1..3))
            .map(|_| format!("{{ {}{} }}", pick(rng, ACTIONS), pick(rng, MANNERS)))
            .collect();
        ways.push(format!("{{ {} steps = [{}] }}", pick(rng, CONDITIONS), steps.join(", ")));
    }
    text + &format!("turn = [{}]\n", ways.join(", "))
}

#[test]
fn random_combinations_of_parts_are_refused_or_play() {
    let mut rng = Rng::with_seed(1);
    assert!(count_playable((0..1100 * rounds()).map(|_| random_file(&mut rng))) > 100);
}

#[test]
fn five_dimensions_have_every_orientation_of_a_shape_and_a_group_of_symmetries() {
    let board = "board = { shape = \"cube\", size = 2, dimensions = 5 }";
    let goal = "goal = { kind = \"shape\", offsets = [[0, 0], [1, 0], [0, 1], [1, 1]] }";
    let variant = Variant::from_toml(&format!("{board}\n{goal}")).unwrap();
    // A cube of five dimensions has 80 square faces.
    assert_eq!((variant.winning_sets(), variant.symmetry_count()), (80, 384));
    (0..5).for_each(|seed| check_random_game(&variant, &mut Rng::with_seed(seed)));
}
