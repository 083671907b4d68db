//! What the properties of an SGF file mean for a game.

use anyhow::Result;
use moku_games::{Action, Outcome, Variant};

use crate::reader::{Board, Details, Reader, Topic, check_count};
use crate::replay::Replay;
use crate::setup::Stones;
use crate::sgf_syntax::{Property, Scanner, escape, unescape};
use crate::sheet::Sheet;
use crate::text::{Place, excerpt, one_line};
use crate::{rules, sgf_result};

const COORDINATES: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const COLOURS: [&str; 2] = ["B", "W"];
/// Moku's own properties: the file of a user's variant, and the opening protocol with its actions.
const VARIANT: &str = "XV";
const OPENING: &str = "XO";
const HEADER: [&str; 10] = ["CA", "GM", "GN", "SZ", "RU", "RE", "PB", "PW", VARIANT, OPENING];

/// The last value of each property in [`HEADER`].
struct Header<'a> {
    values: [Option<Property<'a>>; HEADER.len()],
    /// A byte-order mark outranks `CA`.
    is_decoded: bool,
}

impl<'a> Header<'a> {
    fn get(&self, id: &str) -> Option<Property<'a>> {
        self.values[HEADER.iter().position(|&known| known == id)?].filter(|value| !value.word().is_empty())
    }

    /// Empty if absent.
    fn text(&self, id: &str, reader: &mut Reader) -> String {
        let charset = self.get("CA").filter(|_| !self.is_decoded).map(|charset| charset.value);
        self.get(id).map_or_else(String::new, |text| unescape(&reader.decode(text.value, charset)))
    }
}

pub(crate) fn read(bytes: &[u8], reader: &mut Reader) -> Result<()> {
    let decoded = encoding_rs::Encoding::for_bom(bytes).map(|_| reader.decode(bytes, None));
    let start = Scanner::new(decoded.as_ref().map_or(bytes, String::as_bytes));
    let (mut scanner, mut games) = (start.clone(), 0);
    while scanner.next_tree()?.is_some() {
        games += 1;
        check_count(games)?;
        while scanner.next_property()?.is_some() {}
    }
    let mut scanner = start;
    while let Some(place) = scanner.next_tree()? {
        // The size may come after the first stones, so the header has a pass of its own.
        let (mut header, mut ahead) =
            (Header { values: Default::default(), is_decoded: decoded.is_some() }, scanner.clone());
        while let Some(property) = ahead.next_property()? {
            if let Some(index) = HEADER.iter().position(|id| property.is(id)) {
                header.values[index] = Some(property);
            }
        }
        let mut replay = start_game(place, &header, reader)?;
        read_moves(&mut scanner, &mut replay)?;
        let [black, white, result, opening] = ["PB", "PW", "RE", OPENING].map(|id| header.text(id, reader));
        let result = sgf_result::parse(&result).unwrap_or_else(|| {
            let text = format!("{place}: RE[{}] is not understood; write B+, W+ or 0", excerpt(&result));
            reader.note(Topic::Result, text);
            None
        });
        let opening = Some(opening.as_str()).filter(|opening| !opening.is_empty());
        reader.finish(replay, Details { names: [&black, &white], result, opening })?;
    }
    Ok(())
}

fn start_game(place: Place, header: &Header, reader: &mut Reader) -> Result<Replay> {
    let board = header.get("SZ").map(parse_size).transpose()?;
    let mut rule = header.text(VARIANT, reader);
    if rule.is_empty() {
        rule = one_line(&header.text("RU", reader));
    }
    let game = header.get("GM").map_or("4".into(), |game| game.word());
    // Go editors save every game as GM[1], but `RU` may say better.
    let is_ours = ["4", "5", "511"].contains(&&*game) || game == "1" && rules::named(&rule).is_ok();
    if !is_ours && reader.given().is_none() {
        let (number, name) = (excerpt(&game), if game == "1" { "Go" } else { "another game" });
        return Err(place.error(format!(
            "GM[{number}] says that this is {name}; if it is stones in a row after all, give the rules with --game"
        )));
    }
    if rule.is_empty() && game == "5" {
        // Renju servers write this number, and may end the game's name in `: RIF rule`.
        let title = one_line(&header.text("GN", reader)).to_lowercase();
        let stated = title.rsplit_once(':').filter(|_| title.ends_with(" rule"));
        rule = stated.map_or("renju", |(_, end)| end).into();
    } else if rule.is_empty() && game == "511" {
        rule = "connect6".into();
    }
    reader.start_game(place, &rule, board)
}

fn parse_size(property: Property) -> Result<Board> {
    let size = property.word();
    let (columns, rows) = size.split_once(':').unwrap_or((&size, &size));
    let advice = "write SZ[15], or SZ[7:6] for columns and rows";
    let malformed = || property.place.error(format!("SZ[{}] is not a size; {advice}", excerpt(&size)));
    columns.trim().parse().ok().zip(rows.trim().parse().ok()).ok_or_else(malformed)
}

fn read_moves(scanner: &mut Scanner, replay: &mut Replay) -> Result<()> {
    // What `AB`, `AW` and `PL` have said since the last move.
    let (mut stones, mut mover, mut place) = (Stones::default(), None, replay.place());
    while let Some(property) = scanner.next_property()? {
        if let Some(colour) = COLOURS.iter().position(|id| property.is(id)) {
            play_move(&property, colour, std::mem::take(&mut stones), replay)?;
            mover = None;
        } else if let Some(colour) = ["AB", "AW"].iter().position(|id| property.is(id)) {
            add_stones(&property, colour, &mut stones, replay)?;
            place = property.place;
        } else if property.is("PL") {
            (mover, place) = (Some(parse_colour(&property)?), property.place);
        } else if property.is("AE") && !property.word().is_empty() {
            return Err(property
                .place
                .error("AE removes stones, which no move can; save the game without it"));
        }
    }
    replay.set_up(place, stones, mover, "PL")
}

fn parse_colour(property: &Property) -> Result<usize> {
    match &*property.word().to_lowercase() {
        "b" | "black" | "1" => Ok(0),
        "w" | "white" | "2" => Ok(1),
        other => Err(property.place.error(format!("PL[{}] is not a colour; write B or W", excerpt(other)))),
    }
}

fn play_move(property: &Property, colour: usize, stones: Stones, replay: &mut Replay) -> Result<()> {
    let (place, value, pass) = (property.place, property.word(), replay.variant().pass());
    let written = format_args!("{}[{value}]", COLOURS[colour]);
    let is_pass =
        value.is_empty() || (value.eq_ignore_ascii_case("tt") && longest_side(replay.variant()) <= 19);
    // Passes may follow the end of a game, where it is nobody's turn.
    let has_stones = stones.iter().any(|cells| !cells.is_empty());
    replay.set_up(place, stones, (has_stones || !is_pass).then_some(colour), written)?;
    if is_pass {
        return replay.play(place, pass, written);
    }
    replay.play_at(place, parse_point(place, &value, replay)?, written)
}

/// Adds a point, or a rectangle written as two corners.
fn add_stones(property: &Property, colour: usize, stones: &mut Stones, replay: &Replay) -> Result<()> {
    let (place, value) = (property.place, property.word());
    if value.is_empty() {
        return Ok(());
    }
    let (first, last) = value.split_once(':').unwrap_or((&value, &value));
    let (first, last) = (parse_point(place, first, replay)?, parse_point(place, last, replay)?);
    for y in first.1.min(last.1)..=first.1.max(last.1) {
        for x in first.0.min(last.0)..=first.0.max(last.0) {
            stones[colour].push_back(replay.cell(place, (x, y), &value)?);
        }
    }
    if stones[colour].len() > replay.variant().cell_count() {
        return Err(place.error("there are more set-up stones than cells; remove the repeated ones"));
    }
    Ok(())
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

pub(crate) fn print(sheets: &[Sheet]) -> Result<String> {
    let mut text = String::new();
    // Games mostly share their rules, and naming those builds tables.
    for group in sheets.chunk_by(|a, b| a.variant == b.variant) {
        let (first, variant) = (&group[0], group[0].variant);
        first.require_two_players()?;
        let (columns, rows) = (variant.width(), variant.height());
        let size = if columns == rows { columns.to_string() } else { format!("{columns}:{rows}") };
        let rule =
            variant.gomocup_rule().map_or_else(|| escape(&rules::name(variant)), |rule| rule.to_string());
        let file =
            rules::own_file(variant).map_or_else(String::new, |file| format!("{VARIANT}[{}]", escape(&file)));
        for sheet in group {
            text += &format!("(;FF[4]GM[4]CA[UTF-8]SZ[{size}]RU[{rule}]{file}{})\n", print_game(sheet));
        }
    }
    Ok(text)
}

fn print_game(sheet: &Sheet) -> String {
    let mut text = sheet.opening.as_ref().map_or_else(String::new, |opening| format!("{OPENING}[{opening}]"));
    for (colour, name) in COLOURS.iter().zip(&sheet.names).filter(|(_, name)| !name.is_empty()) {
        text += &format!("P{colour}[{}]", escape(name));
    }
    text += match sheet.result {
        Some(Outcome::Win(0)) => "RE[B+1]",
        Some(Outcome::Win(_)) => "RE[W+1]",
        Some(Outcome::Draw) => "RE[0]",
        None => "",
    };
    if let Some(setup) = sheet.setup {
        for (colour, id) in COLOURS.iter().enumerate() {
            let cells = setup.stones.iter().filter(|stone| stone.1 == colour);
            let points: String =
                cells.map(|stone| format!("[{}]", print_point(sheet.variant, stone.0))).collect();
            if !points.is_empty() {
                text += &format!("A{id}{points}");
            }
        }
        text += &format!("PL[{}]", COLOURS[setup.mover]);
    }
    for &(action, colour) in &sheet.moves {
        text += &format!(";{}[{}]", COLOURS[usize::from(colour)], print_point(sheet.variant, action));
    }
    text
}
