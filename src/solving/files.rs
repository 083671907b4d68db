//! The files of `moku solve`: the state of a search, and a proof.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;

use anyhow::Result;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use moku_base::{
    advise, check_format, decode_text, input_error, load, require, sealed_line, unseal, write_atomically,
};
use moku_games::{BookLines, Game, Lemma, Variant};
use moku_search::StrategyState;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

const FORMAT: u32 = 1;
const MOST_LINE_BYTES: u64 = 256 << 20;

/// A position without its history.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Start {
    game: String,
    /// By colour.
    stones: [String; 2],
    /// A colour's name.
    to_move: String,
}

impl Start {
    pub fn of(game: &Game) -> Self {
        let variant = game.variant();
        let stones = [0, 1].map(|colour| {
            let cells = game.stones().filter_map(|(cell, owner)| (owner == colour).then_some(cell));
            variant.format_moves(&cells.collect::<Vec<_>>())
        });
        let to_move = variant.colour_name(game.colour()).into();
        Self { game: variant.without_opening().to_stored(), stones, to_move }
    }

    fn game(&self) -> Result<Game> {
        let (variant, mut stones) = (Variant::from_stored(&self.game)?, Vec::new());
        for (colour, cells) in self.stones.iter().enumerate() {
            stones.extend(variant.parse_moves(cells)?.into_iter().map(|cell| (cell, colour)));
        }
        Game::set_up(&variant, &stones, colour(&variant, &self.to_move)?)
    }
}

fn colour(variant: &Variant, name: &str) -> Result<usize> {
    let colour = (0..2).find(|&colour| variant.colour_name(colour).eq_ignore_ascii_case(name));
    colour.ok_or_else(|| input_error!("{variant} has no colour `{name}`"))
}

#[derive(Serialize, Deserialize)]
struct State {
    format: u32,
    start: Start,
    nodes: StrategyState,
}

pub fn write_state(path: &Path, game: &Game, nodes: StrategyState) -> Result<()> {
    write_atomically(path, sealed_line(&State { format: FORMAT, start: Start::of(game), nodes })?.as_bytes())
}

/// It is empty if the file does not exist.
pub fn read_state(path: &Path, game: &Game) -> Result<StrategyState> {
    if !path.exists() {
        return Ok(StrategyState::default());
    }
    load(path, |bytes| {
        let state = unseal(&decode_text(bytes, None).0, Some(FORMAT))
            .and_then(|state| Ok(serde_json::from_value(state)?));
        let state: State = state.map_err(|error| advise(error, "give another --state"))?;
        require!(
            state.start == Start::of(game),
            "it holds the search of another position; give another --state"
        );
        Ok(state.nodes)
    })
}

/// The first line of a proof. Each other line is a lemma.
#[derive(Serialize, Deserialize)]
struct Claim {
    format: u32,
    start: Start,
    /// A colour's name.
    winner: String,
}

/// A proof that is being written. It stays in memory, compressed, until it is saved.
pub struct ProofWriter(GzEncoder<Vec<u8>>);

impl ProofWriter {
    /// `winner` is a seat.
    pub fn new(game: &Game, winner: usize) -> Result<Self> {
        let winner = game.variant().colour_name(game.colour_of(winner)).into();
        let mut writer = Self(GzEncoder::new(Vec::new(), Compression::default()));
        writer.add(&Claim { format: FORMAT, start: Start::of(game), winner })?;
        Ok(writer)
    }

    pub fn add(&mut self, line: &impl Serialize) -> Result<()> {
        Ok(writeln!(self.0, "{}", serde_json::to_string(line)?)?)
    }

    pub fn save(self, path: &Path) -> Result<()> {
        write_atomically(path, &self.0.finish()?)
    }
}

/// The position, in which each seat has the colour of its own number, the winner and the lemmas.
pub fn read_proof(bytes: &[u8]) -> Result<(Game, usize, impl Iterator<Item = Result<Lemma>>)> {
    let mut reader = BufReader::new(GzDecoder::new(bytes));
    let mut lines = std::iter::from_fn(move || {
        let mut line = String::new();
        let read = reader.by_ref().take(MOST_LINE_BYTES).read_line(&mut line);
        read.map(|length| (length > 0).then_some(line)).map_err(no_proof).transpose()
    });
    let claim: Value = parse(&lines.next().transpose()?.unwrap_or_default())?;
    check_format(claim["format"].as_u64(), FORMAT)?;
    let Claim { start, winner, .. } = serde_json::from_value(claim).map_err(no_proof)?;
    let game = start.game()?;
    let winner = colour(game.variant(), &winner)?;
    Ok((
        game,
        winner,
        lines
            .filter(|line| !line.as_ref().is_ok_and(|line| line.trim().is_empty()))
            .map(|line| parse(&line?)),
    ))
}

/// The winner's first move in each lemma. The rest of a lemma is a win by threats, which a player finds by itself.
pub fn book_of_proof(bytes: &[u8]) -> Result<(Variant, BookLines)> {
    let (start, winner, lemmas) = read_proof(bytes)?;
    let (variant, mut lines) = (start.variant(), BookLines::new());
    require!(
        start.hash() == Game::new(variant).hash(),
        "a book leads from the start of the game, and this proof does not; solve {variant} without --moves"
    );
    for lemma in lemmas {
        let Lemma { after, tree } = lemma?;
        if Game::from_moves(variant, &after)?.colour() == winner {
            lines.insert(after, tree.next.into_keys().map(|name| (name, 1)).collect());
        }
    }
    Ok((variant.clone(), lines))
}

fn parse<T: DeserializeOwned>(line: &str) -> Result<T> {
    serde_json::from_str(line).map_err(no_proof)
}

fn no_proof(error: impl Display) -> anyhow::Error {
    input_error!("it is not a proof ({error}); `moku solve --proof FILE` writes one")
}
