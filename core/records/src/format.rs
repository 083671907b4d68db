//! Telling the formats apart.

use std::path::Path;
use std::str::FromStr;

use anyhow::Result;
use moku_base::{decode_text, unknown};
use moku_games::Variant;

use crate::{move_lines, pos, renlib, rules, text};

/// A kind of record file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// One game, as Piskvork and the Gomocup Judge save it.
    Psq,
    /// One game, as Gomotur saves it. Read only.
    Rec,
    /// Smart Game Format.
    Sgf,
    /// A position on each line, as `h8i9j10`.
    Pos,
    /// A position on each line, as offsets from the centre: `0,0, 1,-1`.
    Offsets,
    /// RenjuNet's database. Read only.
    Rif,
    /// RenLib's tree of moves. Read only.
    RenLib,
    /// Names and results for Ordo and BayesElo. Written only.
    Pgn,
}

const NAMES: [(&str, Format); 8] = [
    ("psq", Format::Psq),
    ("rec", Format::Rec),
    ("sgf", Format::Sgf),
    ("pos", Format::Pos),
    ("offsets", Format::Offsets),
    ("rif", Format::Rif),
    ("lib", Format::RenLib),
    ("pgn", Format::Pgn),
];

impl FromStr for Format {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
        found.map(|&(_, format)| format).ok_or_else(|| unknown("format", text, NAMES.map(|(name, _)| name)))
    }
}

impl Format {
    /// Whether a game of `variant` that is written in this format reads back as such, without being told.
    pub fn states(self, variant: &Variant) -> bool {
        let is_plain = variant.opening().id == "free";
        match self {
            Self::Sgf => true,
            Self::Pos => pos::states(variant),
            Self::Psq => is_plain && (variant.gomocup_rule().is_some() || rules::own_file(variant).is_none()),
            _ => false,
        }
    }

    /// The format that the extension names.
    pub fn of_extension(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?;
        if extension.eq_ignore_ascii_case("txt") { Some(Self::Offsets) } else { extension.parse().ok() }
    }

    /// The format that the extension names, or else the one that the content has.
    pub(crate) fn of_file(path: &Path, bytes: &[u8]) -> Self {
        // Lists of every kind are saved as .txt.
        let named = Self::of_extension(path).filter(|&format| format != Self::Offsets);
        named.unwrap_or_else(|| Self::of_content(bytes))
    }

    fn of_content(bytes: &[u8]) -> Self {
        if bytes.starts_with(renlib::SIGNATURE) {
            return Self::RenLib;
        }
        let (text, _) = decode_text(bytes, None);
        let lines: Vec<_> = text::entries(&text).map(|(_, line)| line).take(5).collect();
        let first = lines.first().copied().unwrap_or_default();
        let first_move = lines.iter().position(|line| move_lines::is_move(line));
        let is_number = |c: char| c.is_ascii_digit() || "-+\u{2212}".contains(c);
        match first.chars().next() {
            Some('(' | '"') if first[1..].trim_start_matches('(').starts_with(is_number) => Self::Offsets,
            Some('(') => Self::Sgf,
            Some('<') => Self::Rif,
            Some('[') => Self::Pgn,
            _ if first.get(..9).is_some_and(|word| word.eq_ignore_ascii_case("piskvorky")) => Self::Psq,
            _ if lines.iter().any(|line| line.starts_with("(;")) => Self::Sgf,
            // A `.rec` starts with two names, and its moves have a time, which makes them no offsets.
            _ if first_move == Some(2) && lines[2].split(',').count() == 3 => Self::Rec,
            Some(first) if is_number(first) || first_move.is_some() => Self::Offsets,
            _ => Self::Pos,
        }
    }
}
