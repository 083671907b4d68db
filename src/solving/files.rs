//! The files of `moku solve`: the state of a search, and a proof.

use std::path::Path;

use anyhow::Result;
use moku_base::{
    advise, check_format, decode_text, input_error, load, require, sealed_line, unseal, write_atomically,
};
use moku_games::{Game, ProofTree, Variant};
use moku_search::StrategyState;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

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

#[derive(Serialize, Deserialize)]
struct Proof {
    format: u32,
    start: Start,
    /// A colour's name.
    winner: String,
    tree: ProofTree,
}

/// `winner` is a seat.
pub fn write_proof(path: &Path, game: &Game, winner: usize, tree: ProofTree) -> Result<()> {
    let colour = game.colour_of(winner);
    let winner = game.variant().colour_name(colour).into();
    let bytes = serde_json::to_vec(&Proof { format: FORMAT, start: Start::of(game), winner, tree })?;
    require!(
        serde_json::from_slice::<Proof>(&bytes).is_ok(),
        "{} wins, and the proof is checked, but a file holds no line of more than 60 moves; prove a later position",
        game.variant().colour_name(colour)
    );
    write_atomically(path, &bytes)
}

/// The position, in which each seat has the colour of its own number, the winner and the tree.
pub fn read_proof(path: &Path) -> Result<(Game, usize, ProofTree)> {
    #[derive(Deserialize)]
    struct Version {
        format: Option<u64>,
    }
    let no_proof = |error| input_error!("it is not a proof ({error}); `moku solve --proof FILE` writes one");
    load(path, |bytes| {
        let text = decode_text(bytes, None).0;
        check_format(serde_json::from_str::<Version>(&text).map_err(no_proof)?.format, FORMAT)?;
        let Proof { start, winner, tree, .. } = serde_json::from_str(&text).map_err(no_proof)?;
        let game = start.game()?;
        let winner = colour(game.variant(), &winner)?;
        Ok((game, winner, tree))
    })
}
