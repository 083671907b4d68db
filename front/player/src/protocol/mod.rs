//! The Gomocup protocol as text: what comes in, and how it is read. Nothing here plays.

mod command;
mod inbox;
mod parser;
mod settings;

use std::fmt::Display;
use std::io::Write;

pub(crate) use command::{Command, Dialect, Point, Side, Stone};
pub(crate) use inbox::{Inbox, Request};
pub(crate) use settings::Settings;

/// Sends one line to the manager. If the manager has gone, the program ends.
pub(crate) fn say(line: impl Display) {
    // Any stray line loses a game in Piskvork, and errors quote what they were given.
    let printable = |c: char| if c.is_ascii_graphic() || c == ' ' { c } else { '?' };
    let line: String = line.to_string().chars().map(printable).chain(['\n']).collect();
    let mut output = std::io::stdout().lock();
    if output.write_all(line.as_bytes()).and_then(|()| output.flush()).is_err() {
        std::process::exit(0);
    }
}
