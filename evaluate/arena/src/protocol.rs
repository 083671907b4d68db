//! The lines of the Gomocup protocol and of Moku's extension, as a manager writes and reads them.

use moku_games::{Action, Game, Variant};

use crate::forfeit::{Cause, Fault, excerpt};

/// A stone and its colour.
pub type Stone = (Action, usize);

pub fn any_game(variant: &Variant) -> String {
    format!("MOKUGAME {} {}", variant.opening().id, variant.without_opening())
}

pub fn point(game: &Game, cell: Action) -> String {
    let (x, y) = game.variant().coordinates(cell).unwrap_or_default();
    format!("{x},{y}")
}

pub fn listing(command: &str, game: &Game, stones: &[Stone], marks_owners: bool) -> String {
    let line = |&(cell, colour): &Stone| {
        let owner = if colour == game.colour() { ",1" } else { ",2" };
        format!("{}{}\n", point(game, cell), if marks_owners { owner } else { "" })
    };
    format!("{command}\n{}DONE", stones.iter().map(line).collect::<String>())
}

/// The coordinates in a line that holds nothing but points.
pub fn numbers(line: &str) -> Option<Vec<&str>> {
    let words: Vec<_> = line.split([',', ' ', '\t']).filter(|word| !word.is_empty()).collect();
    let is_number =
        |word: &&str| word.strip_prefix('-').unwrap_or(word).bytes().all(|byte| byte.is_ascii_digit());
    (!words.is_empty() && words.len() == 2 * line.matches(',').count() && words.iter().all(is_number))
        .then_some(words)
}

pub fn cells(variant: &Variant, reply: &str) -> Result<Vec<Action>, Fault> {
    let cell = |pair: &[&str]| variant.cell(pair[0].parse().ok()?, pair[1].parse().ok()?);
    let cells = numbers(reply).unwrap_or_default().chunks(2).map(cell).collect::<Option<_>>();
    cells.ok_or_else(|| illegal(reply, "it is off the board"))
}

pub fn after_word<'a>(line: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then(|| rest.trim())
}

pub fn is_swap(line: &str) -> bool {
    line.eq_ignore_ascii_case("SWAP")
}

pub fn is_about(line: &str) -> bool {
    after_word(line, "name=").is_some()
}

pub fn is_complaint(line: &str) -> bool {
    ["ERROR", "UNKNOWN"].iter().any(|word| after_word(line, word).is_some())
}

pub fn is_chatter(line: &str) -> bool {
    line.is_empty() || ["MESSAGE", "DEBUG", "OK", "name="].iter().any(|word| after_word(line, word).is_some())
}

pub fn illegal(reply: &str, why: &str) -> Fault {
    Fault::new(Cause::Illegal, format!("`{}` is illegal: {why}", excerpt(reply)))
}

pub fn refusal(command: &str, line: &str) -> Fault {
    Fault::new(Cause::Refusal, format!("refused {command} with `{}`", excerpt(line)))
}
