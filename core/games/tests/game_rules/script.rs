//! Runs scripts: clauses with `;` between them. A clause is moves to play, or begins with one of these words.
//!
//! | Clause | Meaning |
//! |---|---|
//! | `set A / B` | sets up each colour's stones, which leave its hand; `set1` gives the move to colour 1 |
//! | `turns A / B` | plays a move from each list in rotation |
//! | `finish` | plays the first legal move until the game is over |
//! | `after M => C` | runs the clause `C` on a copy in which the moves `M` are played |
//! | `can`, `cannot` | each word, which may have several clicks, is legal or is not |
//! | `only`, `count` | exactly these clicks are legal, or this many |
//! | `holds N`, `empty` | these cells have a piece of colour `N`, or of no colour |
//! | `stones`, `points`, `shows` | the occupied cells, each colour's points, a text in the diagram |
//! | `seat N`, `open` | the game goes on, with this seat to act or with any |
//! | `wins N`, `draw` | the game is over; `N` is a seat |
//!
//! `a1..d4` stands for the cells on a straight line, with the label of the first if it has one.

use std::fmt::Debug;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use moku_games::{Action, Game, Outcome, Variant};

/// A variant, the rule that is tested, and the clauses.
pub type Script = (&'static str, &'static str, &'static str);

/// Reports every script that fails, not only the first.
pub fn run_all(scripts: &[Script]) {
    let mut failures = Vec::new();
    for (name, scripts) in &scripts.iter().chunk_by(|script| script.0) {
        let variant: Variant = name.parse().unwrap_or_else(|error| panic!("{name}: {error}"));
        for (_, rule, clauses) in scripts {
            failures.extend(run(&variant, clauses).err().map(|error| format!("{name}: {rule}: {error:#}")));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

pub fn run(variant: &Variant, clauses: &str) -> Result<()> {
    let (mut game, mut has_checked) = (Game::new(variant), false);
    for clause in clauses.split(';').map(str::trim) {
        has_checked = run_clause(&mut game, clause).with_context(|| format!("`{clause}` in\n{game}\n"))?;
    }
    ensure!(has_checked, "a script must end with a check");
    Ok(())
}

/// Says whether the clause was a check.
fn run_clause(game: &mut Game, clause: &str) -> Result<bool> {
    let (word, rest) = clause.split_once(' ').unwrap_or((clause, ""));
    let variant = game.variant().clone();
    let lists = || rest.split('/').map(|list| actions(&variant, list)).collect::<Result<Vec<_>>>();
    match word {
        "set" | "set1" => {
            let stones = lists()?.into_iter().enumerate();
            let stones = stones.flat_map(|(colour, cells)| cells.into_iter().map(move |cell| (cell, colour)));
            *game = Game::set_up(&variant, &stones.collect_vec(), usize::from(word == "set1"))?;
        }
        "turns" => {
            let moves = lists()?.into_iter().flat_map(|list| list.into_iter().enumerate());
            moves.sorted_by_key(|&(round, _)| round).try_for_each(|(_, action)| game.try_play(action))?;
        }
        "finish" => {
            while let Some(&action) = game.legal().first() {
                game.play_unchecked(action);
            }
        }
        "after" => {
            let (moves, check) = rest.split_once("=>").context("`after` needs `=>`")?;
            let mut copy = game.clone();
            play(&mut copy, moves)?;
            return run_clause(&mut copy, check.trim());
        }
        _ => {
            return check(game, word, rest)?
                .map_or_else(|| play(game, clause).map(|()| false), |()| Ok(true));
        }
    }
    Ok(false)
}

/// `None` if `word` names no check.
fn check(game: &Game, word: &str, rest: &str) -> Result<Option<()>> {
    let variant = game.variant();
    let holds = |colour: Option<usize>, cells: &str| {
        actions(variant, cells)?.into_iter().try_for_each(|cell| {
            same(game.colour_at(cell), colour).with_context(|| format!("on {}", variant.name(cell)))
        })
    };
    let result = match word {
        "can" | "cannot" => rest.split_whitespace().try_for_each(|word_of_moves| {
            // Parsed first, so that a misspelt move does not pass for an illegal one.
            let (clicks, mut copy) = (variant.parse_moves(word_of_moves)?, game.clone());
            let is_legal = clicks.into_iter().all(|click| copy.try_play(click).is_ok());
            ensure!(game.outcome().is_none(), "the game is over");
            ensure!(is_legal == (word == "can"), "not so for {word_of_moves}");
            Ok(())
        }),
        "only" => {
            let names =
                |clicks: Vec<Action>| variant.format_moves(&clicks.into_iter().sorted().collect_vec());
            same(names(game.legal()), names(actions(variant, rest)?))
        }
        "count" => same(game.legal().len(), rest.parse()?),
        "holds" => {
            let (colour, cells) = rest.split_once(' ').context("`holds` needs cells")?;
            holds(Some(colour.parse()?), cells)
        }
        "empty" => holds(None, rest),
        "stones" => same(game.stone_count(), rest.parse()?),
        "points" => same(game.points().iter().join(" ").as_str(), rest),
        "shows" => same(game.to_string().contains(rest), true),
        "seat" => same((game.outcome(), game.seat()), (None, rest.parse()?)),
        "open" => same(game.outcome(), None),
        "wins" => same(game.outcome(), Some(Outcome::Win(rest.parse()?))),
        "draw" => same(game.outcome(), Some(Outcome::Draw)),
        _ => return Ok(None),
    };
    result.map(Some)
}

fn same<T: PartialEq + Debug>(found: T, expected: T) -> Result<()> {
    ensure!(found == expected, "found {found:?}, expected {expected:?}");
    Ok(())
}

fn play(game: &mut Game, moves: &str) -> Result<()> {
    actions(game.variant(), moves)?.into_iter().try_for_each(|action| game.try_play(action))
}

fn actions(variant: &Variant, text: &str) -> Result<Vec<Action>> {
    let expand = |word: &str| {
        let Some((first, last)) = word.split_once("..") else { return variant.parse_moves(word) };
        let [first, last] = [variant.parse_moves(first)?[0], variant.parse_moves(last)?[0]];
        let [Some(from), Some(to)] = [first, last].map(|end| variant.coordinates(end)) else {
            bail!("{word} is not a range of cells")
        };
        let (across, down) = (to.0 as isize - from.0 as isize, to.1 as isize - from.1 as isize);
        ensure!(across == 0 || down == 0 || across.abs() == down.abs(), "{word} is not straight");
        let stride = across.signum() + down.signum() * variant.width() as isize;
        let steps = 0..=across.abs().max(down.abs());
        Ok(steps.map(|step| Action((first.0 as isize + step * stride) as u16)).collect())
    };
    text.split_whitespace().map(expand).flatten_ok().collect()
}
