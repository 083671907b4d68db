//! What the properties of an SGF file mean for a game.

use std::collections::VecDeque;

use anyhow::Result;

use super::reader::{Board, Reader, check_count};
use super::replay::Replay;
use super::sgf_syntax::{Property, Scanner};
use super::sheet::Sheet;
use super::text::{Place, excerpt};
use crate::{Action, Outcome, Variant};

const COORDINATES: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const COLOURS: [&str; 2] = ["B", "W"];

#[derive(Default)]
struct Header {
    board: Option<Board>,
    rule: String,
    names: [String; 2],
    result: Option<Outcome>,
}

/// Setup stones of each colour that wait to be played as moves.
type Setup = [VecDeque<(Place, Action)>; 2];

pub(super) fn read(text: &str, reader: &mut Reader) -> Result<()> {
    let (mut scanner, mut games) = (Scanner::new(text), 0);
    while scanner.next_tree()?.is_some() {
        games += 1;
        check_count(games)?;
        while scanner.next_property()?.is_some() {}
    }
    let mut scanner = Scanner::new(text);
    while let Some(place) = scanner.next_tree()? {
        // The size may come after the first stones, so the header has a pass of its own.
        let header = read_header(scanner.clone())?;
        let mut replay = reader.start_game(place, &header.rule, header.board)?;
        read_moves(&mut scanner, &mut replay)?;
        reader.finish(replay, header.names.each_ref().map(String::as_str), header.result)?;
    }
    Ok(())
}

fn read_header(mut scanner: Scanner) -> Result<Header> {
    let mut header = Header::default();
    while let Some(property) = scanner.next_property()? {
        if property.is("SZ") {
            header.board = Some(parse_size(&property)?);
        } else if property.is("RU") {
            header.rule = property.text();
        } else if property.is("RE") {
            header.result = parse_result(&property.text().to_lowercase());
        } else if let Some(colour) = ["PB", "PW"].iter().position(|id| property.is(id)) {
            header.names[colour] = property.text();
        }
    }
    Ok(header)
}

fn parse_size(property: &Property) -> Result<Board> {
    let (columns, rows) = property.value.split_once(':').unwrap_or((property.value, property.value));
    columns.trim().parse().ok().zip(rows.trim().parse().ok()).ok_or_else(|| {
        let size = excerpt(property.value);
        property
            .place
            .error(format!("SZ[{size}] is not a size; write SZ[15], or SZ[7:6] for columns and rows"))
    })
}

fn parse_result(text: &str) -> Option<Outcome> {
    // Chinese results put "wins" or "loses" after the colour, black or white, that they speak of.
    let subject = |verbs: [char; 2]| {
        let before = &text[..text.find(verbs)?];
        before.chars().rev().find_map(|character| ['黑', '白'].iter().position(|&colour| colour == character))
    };
    let winner = match text {
        "0" | "d" | "jigo" => return Some(Outcome::Draw),
        _ if text.contains("draw") || text.contains(['和', '平']) => return Some(Outcome::Draw),
        _ if text == "b" || text.starts_with("b+") => 0,
        _ if text == "w" || text.starts_with("w+") => 1,
        _ => subject(['胜', '勝']).or_else(|| Some(1 - subject(['负', '負'])?))?,
    };
    Some(Outcome::Win(winner as u8))
}

fn read_moves(scanner: &mut Scanner, replay: &mut Replay) -> Result<()> {
    let mut setup = Setup::default();
    while let Some(property) = scanner.next_property()? {
        if let Some(colour) = COLOURS.iter().position(|id| property.is(id)) {
            play_setup(&mut setup, replay)?;
            play_move(&property, colour, replay)?;
        } else if let Some(colour) = ["AB", "AW"].iter().position(|id| property.is(id)) {
            add_setup(&property, &mut setup[colour], replay)?;
        } else if property.is("AE") && !property.value.trim().is_empty() {
            return Err(property
                .place
                .error("AE removes stones, which no move can; save the game without it"));
        }
    }
    play_setup(&mut setup, replay)
}

fn play_move(property: &Property, colour: usize, replay: &mut Replay) -> Result<()> {
    let (place, value, variant) = (property.place, property.value.trim(), replay.variant());
    let written = format_args!("{}[{value}]", COLOURS[colour]);
    if value.is_empty() || (value.eq_ignore_ascii_case("tt") && longest_side(variant) <= 19) {
        return replay.play(place, variant.pass(), written);
    }
    if colour != replay.game().colour() && replay.game().outcome().is_none() {
        return Err(replay.fault(
            place,
            written,
            format!("it is not {}'s turn", variant.colour_name(colour)),
        ));
    }
    replay.play_at(place, parse_point(place, value, replay)?, written)
}

/// Adds a point, or a rectangle written as two corners.
fn add_setup(property: &Property, stones: &mut VecDeque<(Place, Action)>, replay: &Replay) -> Result<()> {
    let (place, value) = (property.place, property.value.trim());
    if value.is_empty() {
        return Ok(());
    }
    let (first, last) = value.split_once(':').unwrap_or((value, value));
    let (first, last) = (parse_point(place, first, replay)?, parse_point(place, last, replay)?);
    for y in first.1.min(last.1)..=first.1.max(last.1) {
        for x in first.0.min(last.0)..=first.0.max(last.0) {
            stones.push_back((place, replay.cell(place, (x, y), value)?));
        }
    }
    if stones.len() > replay.variant().cell_count() {
        return Err(place.error("there are more setup stones than cells; remove the repeated ones"));
    }
    Ok(())
}

/// A record is a list of moves, so setup stones are played in turn.
fn play_setup(setup: &mut Setup, replay: &mut Replay) -> Result<()> {
    while let Some((place, cell)) = setup[replay.game().colour()].pop_front() {
        replay.play(place, cell, print_point(replay.variant(), cell))?;
    }
    match setup.iter().find_map(VecDeque::front) {
        Some(&(place, cell)) => {
            let cause = "the setup stones cannot be played in turn, as one colour has too many";
            Err(replay.fault(place, print_point(replay.variant(), cell), cause))
        }
        None => Ok(()),
    }
}

fn parse_point(place: Place, text: &str, replay: &Replay) -> Result<(i64, i64)> {
    // Capitals are coordinates of their own only on boards that need them.
    let has_capitals = longest_side(replay.variant()) > 26;
    let coordinate = |letter: u8| {
        let letter = if has_capitals { letter } else { letter.to_ascii_lowercase() };
        COORDINATES.iter().position(|&known| known == letter).map(|index| index as i64)
    };
    let point = match *text.as_bytes() {
        [x, y] => coordinate(x).zip(coordinate(y)),
        _ => None,
    };
    point.ok_or_else(|| replay.fault(place, text, "a point is two letters, such as hh"))
}

fn longest_side(variant: &Variant) -> usize {
    variant.width().max(variant.height())
}

/// Empty for a pass.
fn print_point(variant: &Variant, action: Action) -> String {
    let letters = variant.coordinates(action).into_iter().flat_map(|(x, y)| [COORDINATES[x], COORDINATES[y]]);
    letters.map(char::from).collect()
}

pub(super) fn print(sheets: &[Sheet]) -> Result<String> {
    let mut text = String::new();
    // Games mostly share their rules, and naming those builds tables.
    for group in sheets.chunk_by(|a, b| a.variant == b.variant) {
        let (first, variant) = (&group[0], group[0].variant);
        first.require_two_players()?;
        let (columns, rows) = (variant.width(), variant.height());
        let size = if columns == rows { columns.to_string() } else { format!("{columns}:{rows}") };
        let rule = variant.gomocup_rule().map_or_else(|| first.rules(), |number| number.to_string());
        for sheet in group {
            text += &format!("(;FF[4]GM[4]CA[UTF-8]SZ[{size}]RU[{rule}]{})\n", print_game(sheet));
        }
    }
    Ok(text)
}

fn print_game(sheet: &Sheet) -> String {
    let mut text = String::new();
    for (colour, name) in COLOURS.iter().zip(&sheet.names).filter(|(_, name)| !name.is_empty()) {
        text += &format!("P{colour}[{}]", name.replace('\\', "\\\\").replace(']', "\\]"));
    }
    text += match sheet.result {
        Some(Outcome::Win(0)) => "RE[B+1]",
        Some(Outcome::Win(_)) => "RE[W+1]",
        Some(Outcome::Draw) => "RE[0]",
        None => "",
    };
    for &(action, colour) in &sheet.moves {
        text += &format!(";{}[{}]", COLOURS[usize::from(colour)], print_point(sheet.variant, action));
    }
    text
}
