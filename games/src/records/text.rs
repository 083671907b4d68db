//! Lines, names and places in a file.

use std::fmt;

use moku_base::input_error;

/// Where in a file something stands.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Line(usize),
    Byte(usize),
}

impl Place {
    pub fn error(self, cause: impl fmt::Display) -> anyhow::Error {
        match self {
            Place::Line(number) => input_error!("line {number}: {cause:#}"),
            Place::Byte(offset) => input_error!("byte {offset}: {cause:#}"),
        }
    }
}

/// Whitespace, the Ctrl-Z that ends DOS files, and the byte-order marks left inside joined files.
pub(super) fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{1a}' | '\u{feff}')
}

/// The lines that are not blank, trimmed.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (Place, &str)> {
    let numbered =
        text.lines().zip(1..).map(|(line, number)| (Place::Line(number), line.trim_matches(is_blank)));
    numbered.filter(|(_, line)| !line.is_empty())
}

/// The lines of a list of positions, in which `#` starts a line of comment.
pub(super) fn entries(text: &str) -> impl Iterator<Item = (Place, &str)> {
    lines(text).filter(|(_, line)| !line.starts_with('#'))
}

/// The start of `text`, fit to quote in a message.
pub(super) fn excerpt(text: &str) -> String {
    one_line(&text.chars().take(40).collect::<String>())
}

/// `text` with spaces for its line breaks and control characters.
pub(super) fn one_line(text: &str) -> String {
    text.replace(|character: char| character.is_control() || is_blank(character), " ").trim().into()
}
