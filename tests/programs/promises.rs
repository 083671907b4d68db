//! Flags, JSON fields, settings and the meaning of stored numbers stay as they were released.

use moku_arena::Fingerprint;

use moku_features::{InputShape, PatternView};
use moku_games::{Game, Outcome, Variant, catalogue};
use moku_infer::TensorFile;
use serde_json::Value;

use crate::support::Scratch;
use crate::support::promises::{assert_kept, fields};

#[test]
fn commands_and_flags() {
    // Lines such as: complete -c moku -n "__fish_moku_using_subcommand train" -l run -d '...' -r
    let script = Scratch::new().run("completions fish").text().to_string();
    let flag = |line: &str| {
        let (command, rest) = line.split_once("using_subcommand ")?.1.split_once('"')?;
        let flag = rest.split(" -d ").next()?.split_once("-l ")?.1.split(' ').next()?;
        Some(format!("{command} --{flag}"))
    };
    assert_kept("flags.txt", script.lines().filter_map(flag));
}

#[test]
fn json_fields() {
    let scratch = Scratch::released();
    scratch.write("same.toml", "");
    scratch.write("game.pos", "h8 a1 i8 a3 j8 a5 o15 o1");
    scratch.write("won.txt", "#game=tic-tac-toe&moves=a1+a2+b1+b2+c1");
    let commands = [
        "status --run run",
        "samples --run run --out a.npz",
        "prepare builtin@8 --game gomoku --searches 20 --out booked",
        "export run --out entry",
        "export run --target web --out page",
        "match pbrain:quitter/engine random --game gomoku --games 2 --sprt 0,20",
        "ladder mcts@8 random --game tic-tac-toe --games 2 --elo 0",
        "compare same.toml --game tic-tac-toe --train-for 1s --seeds 1 --games 2 --threads 1 --out trials",
        "balance tic-tac-toe:opening=pie --player mcts --budgets 4,16 --games 20 --rounds 2 --seed 1 --out pie",
        "balance tic-tac-toe --player random --games 20 --seed 1 --out weak --records won.txt",
        "rebalance tic-tac-toe --player mcts@4 --games 2 --rounds 1 --solve-for 0 --seed 1 --out fair",
        "openings --game gomoku --stones 2 --count 1 --player builtin@8 --seed 1",
        "analyze --game tic-tac-toe --moves a1~b1 --player mcts@500 --seed 1",
        "analyze --file game.pos --mistakes --player builtin@16 --seed 1",
        "games gomoku",
        "games --protocols",
        "show --file game.pos",
        "perft --game tic-tac-toe --depth 1",
        "solve --game tic-tac-toe",
        "solve --game mnk:m=4,n=3,k=3 --each --proof proof.gz",
        "check-proof proof.gz",
        "tune mcts@4 --game tic-tac-toe --games 2 --true-start --settings exploration",
        "convert game.pos game.sgf",
        "bench --for 1ms --openspiel 1",
        "bench --batched --for 10ms",
        "doctor",
    ];
    scratch.engine("quitter", "on_move() { exit; }");
    let fields_of = |command: &str| fields(command.split(' ').next().unwrap(), &scratch.json(command));
    assert_kept("fields.txt", commands.into_iter().flat_map(fields_of));
    let table = scratch.read("pie/results.csv");
    let columns = table.lines().next().unwrap().split(',').zip(1..);
    assert_kept("columns.txt", columns.map(|(name, place)| format!("{place:02} {name}")));
}

#[test]
fn settings() {
    let scratch = Scratch::new();
    scratch.json("selfplay --game tic-tac-toe --run a --games 1");
    let (text, mut section) = (scratch.read("a/run.toml"), "");
    let keys = text.lines().filter_map(|line| {
        section = if line.starts_with('[') { line } else { section };
        Some(format!("{section} {}", line.split_once(" = ")?.0).trim().to_string())
    });
    assert_kept("settings.txt", keys);
}

/// A pattern network's state is too large for `tests/releases`, so its layout is held here.
#[test]
fn the_tensors_of_a_pattern_trainers_state() {
    let scratch = Scratch::new();
    scratch.write("small.toml", "training.batch_size = 8");
    scratch.json("selfplay --game renju --run a --games 2 --config small.toml --seed 1 --threads 1");
    scratch.json("fit --run a --threads 1");
    let state =
        moku_base::load(&scratch.path("a/checkpoints/trainer.safetensors"), TensorFile::<Value>::from_bytes)
            .unwrap();
    let tensors = state.tensors.iter().map(|(name, array)| format!("{name} {:?}", array.shape));
    assert_kept("trainer.txt", tensors.chain(fields("description", &state.description)));
}

/// Release 0.1.0 had no pattern network for these.
const FIRST_WITHOUT_PATTERNS: &str = "bones canoe contigo corners crosso dual-tic-tac-toe eight-in-a-row flip-tic-tac-toe \
    gomullo interplay kokto nine-in-a-row nought-or-cross pentana quarto seven-in-a-row shanjari three-musketeers \
    three-player-four";

/// A hash of a few games: of their legal actions and results if `rules`, and of each kind of network input if so asked.
fn meaning_of(variant: &Variant, rules: bool, [inputs, patterns]: [bool; 2]) -> u64 {
    let mut numbers = vec![variant.policy_size() as u64];
    let mut planes = vec![0; variant.width() * variant.height() * InputShape::of(variant).planes];
    for round in 0..3 {
        let (mut game, mut view) = (Game::new(variant), PatternView::default());
        for step in 0..120 {
            let mut legal = game.legal();
            legal.sort_by_key(|action| action.index());
            if legal.is_empty() {
                break;
            }
            planes.fill(0);
            moku_features::write_planes(&game, &mut planes);
            let mut seen: Vec<u64> = planes.iter().filter(|_| inputs).map(|&value| value.into()).collect();
            seen.extend(legal.iter().filter(|_| rules).map(|action| action.index() as u64));
            if patterns {
                view.for_each_cell(&game, |_, rows| seen.extend(rows.map(u64::from)));
            }
            numbers.push(Fingerprint::of(seen));
            game.play_unchecked(legal[(Fingerprint::of([round, step]) >> 16) as usize % legal.len()]);
        }
        let result = if let Some(Outcome::Win(seat)) = game.outcome() { 1 + u64::from(seat) } else { 0 };
        numbers.extend(rules.then_some(result));
    }
    Fingerprint::of(numbers)
}

fn hash_line(id: &str, rules: bool, inputs: [bool; 2]) -> String {
    format!("{id} {:016x}", meaning_of(&id.parse().unwrap(), rules, inputs))
}

/// Runs name a built-in game by its id alone, and their shards hold only numbers.
#[test]
fn the_rules_and_numbering_of_each_game() {
    assert_kept("rules.txt", catalogue().map(|entry| hash_line(&entry.id, true, [false; 2])));
}

/// A weight file names its inputs by the version of the feature set alone.
#[test]
fn the_network_inputs_of_each_game() {
    let list = format!("features-{}.txt", moku_features::VERSION);
    assert_kept(&list, catalogue().map(|entry| hash_line(&entry.id, false, [true; 2])));
}

/// Release 0.1.0 promised one hash of both. Later games are only in the two lists above, and so is all
/// that a later feature set must keep.
#[test]
fn the_rules_and_inputs_of_the_first_release() {
    let ids = include_str!("../promised/games.txt").lines().filter_map(|line| line.split(' ').next());
    if moku_features::VERSION == 1 {
        let had_patterns = |id| !FIRST_WITHOUT_PATTERNS.split(' ').any(|other| other == id);
        assert_kept("games.txt", ids.map(|id| hash_line(id, true, [true, had_patterns(id)])));
    }
}
