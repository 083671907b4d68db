//! The games that are built in.

use anyhow::Result;

use crate::MAX_SIDE;
use crate::parameters::Settings;
use crate::stones::{Definition, Goal, Restriction};

/// A game of the catalogue.
pub struct Entry {
    /// What `--game` takes.
    pub id: &'static str,
    /// The rules in words, for the default parameters.
    pub rules: &'static str,
    /// What may follow the id. `size` sets the first two at once.
    pub parameters: &'static [Parameter],
    pub(crate) define: fn(&Settings) -> Result<Definition>,
}

/// A setting of a game.
pub struct Parameter {
    /// The name before `=`.
    pub key: &'static str,
    /// The value when none is given.
    pub default: &'static str,
    /// What it sets.
    pub meaning: &'static str,
}

/// All built-in games.
pub fn catalogue() -> &'static [Entry] {
    &CATALOGUE
}

const fn columns(default: &'static str) -> Parameter {
    Parameter { key: "columns", default, meaning: "the board's width" }
}

const fn rows(default: &'static str) -> Parameter {
    Parameter { key: "rows", default, meaning: "the board's height" }
}

const fn k(default: &'static str) -> Parameter {
    Parameter { key: "k", default, meaning: "stones in a winning line" }
}

const OPENING: Parameter = Parameter { key: "opening", default: "free", meaning: "the opening protocol" };

fn placement(settings: &Settings, goal: Goal) -> Result<Definition> {
    let (width, height) = settings.board()?;
    let colours = &["black", "white"];
    Ok(Definition {
        width,
        height,
        colours,
        goals: [goal; 3],
        stones_per_turn: 1,
        restriction: Restriction::None,
    })
}

fn line_length(settings: &Settings) -> Result<u32> {
    Ok(settings.number("k", 2..=MAX_SIDE)? as u32)
}

fn k_or_more(settings: &Settings) -> Result<Definition> {
    placement(settings, Goal::at_least(line_length(settings)?))
}

static CATALOGUE: [Entry; 9] = [
    Entry {
        id: "tic-tac-toe",
        rules: "Three in a row wins on a 3x3 board.",
        parameters: &[columns("3"), rows("3"), k("3"), OPENING],
        define: k_or_more,
    },
    Entry {
        id: "mnk",
        rules: "A run of k or more wins on a board of m columns and n rows.",
        parameters: &[
            Parameter { key: "m", ..columns("3") },
            Parameter { key: "n", ..rows("3") },
            k("3"),
            OPENING,
        ],
        define: k_or_more,
    },
    Entry {
        id: "gomoku-freestyle",
        rules: "Five or more in a row wins.",
        parameters: &[columns("15"), rows("15"), k("5"), OPENING],
        define: k_or_more,
    },
    Entry {
        id: "gomoku",
        rules: "Exactly five in a row wins. A longer run is legal and does nothing.",
        parameters: &[columns("15"), rows("15"), k("5"), OPENING],
        define: |settings| placement(settings, Goal::exactly(line_length(settings)?)),
    },
    Entry {
        id: "renju",
        rules: "White wins with five or more, Black with exactly five. Unless it makes five, Black may not make an \
                overline, two fours or two threes. Such moves are illegal, and Black passes when no cell is legal \
                (assumed).",
        parameters: &[columns("15"), rows("15"), OPENING],
        define: |settings| {
            let mut definition = placement(settings, Goal::at_least(5))?;
            definition.goals[0] = Goal::exactly(5);
            Ok(Definition { restriction: Restriction::Renju, ..definition })
        },
    },
    Entry {
        id: "caro",
        rules: "Exactly five in a row wins, unless enemy stones stand at both of its ends. The edge does not block.",
        parameters: &[
            columns("15"),
            rows("15"),
            k("5"),
            Parameter {
                key: "overline",
                default: "neutral",
                meaning: "`wins` lets a longer run win, blocked or not",
            },
            OPENING,
        ],
        define: |settings| {
            let exact = settings.choice("overline", &["neutral", "wins"])? == 0;
            placement(settings, Goal { length: line_length(settings)?, exact, needs_open_end: true })
        },
    },
    Entry {
        id: "connect-four",
        rules: "A stone falls to the lowest empty cell of its column; row 1 is the floor. Four or more in a row wins.",
        parameters: &[columns("7"), rows("6"), k("4"), OPENING],
        define: |settings| Ok(Definition { restriction: Restriction::Gravity, ..k_or_more(settings)? }),
    },
    Entry {
        id: "connect6",
        rules: "Black places one stone; every later turn is two. Six or more in a row wins.",
        parameters: &[columns("19"), rows("19"), k("6"), OPENING],
        define: |settings| Ok(Definition { stones_per_turn: 2, ..k_or_more(settings)? }),
    },
    Entry {
        id: "three-player-four",
        rules: "White, Black and Red take turns, and four or more in a row wins. If the next player could win at \
                once, the mover must take one of those cells, unless the mover can win at once (assumed).",
        parameters: &[columns("19"), rows("19"), k("4"), OPENING],
        define: |settings| {
            let colours = &["white", "black", "red"];
            Ok(Definition { colours, restriction: Restriction::MustBlock, ..k_or_more(settings)? })
        },
    },
];
