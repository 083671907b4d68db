//! A record reduced to what files hold: stones, and names and a result by colour.

use anyhow::Result;
use moku_base::{input_error, require};

use super::Record;
use super::text::one_line;
use crate::{Action, Game, Outcome, Variant};

pub(super) struct Sheet<'a> {
    /// From 1, for messages.
    number: usize,
    pub variant: &'a Variant,
    /// The actions of the rules, without an opening's choices and offers, each with its colour.
    pub moves: Vec<(Action, u8)>,
    /// The colour to move after them.
    pub mover: u8,
    /// The names of the first two colours, each on one line and empty if unknown.
    pub names: [String; 2],
    /// A win names a colour.
    pub result: Option<Outcome>,
}

impl<'a> Sheet<'a> {
    pub fn new(record: &'a Record, number: usize) -> Result<Self> {
        let variant = &record.variant;
        let mut game = Game::new(variant);
        let mut moves = Vec::with_capacity(record.actions.len());
        for (&action, count) in record.actions.iter().zip(1..) {
            if action.button().is_none() && !game.is_offering() {
                moves.push((action, game.colour() as u8));
            }
            game.try_play(action).map_err(|error| input_error!("game {number}, move {count}: {error}"))?;
        }
        let result = match game.outcome().or(record.result) {
            Some(Outcome::Win(seat)) => {
                let seat = usize::from(seat);
                require!(seat < variant.seats(), "game {number} is won by a player that {variant} lacks");
                Some(Outcome::Win(game.colour_of(seat) as u8))
            }
            other => other,
        };
        let name = |colour| record.players.get(game.seat_of(colour)).map(|name| one_line(name));
        let names = [0, 1].map(|colour| name(colour).unwrap_or_default());
        Ok(Self { number, variant, moves, mover: game.colour() as u8, names, result })
    }

    pub fn require_two_players(&self) -> Result<()> {
        require!(
            self.variant.seats() == 2,
            "this format is for two players, unlike {}; write a .pos file",
            self.variant
        );
        Ok(())
    }

    /// The column and row of each stone, for formats that cannot write a pass.
    pub fn points(&self) -> Result<Vec<(usize, usize)>> {
        let points = self.moves.iter().map(|&(action, _)| self.variant.coordinates(action));
        points.collect::<Option<_>>().ok_or_else(|| {
            input_error!("game {} has a pass, which this format lacks; write SGF or a .pos file", self.number)
        })
    }

    /// The rules as `--game` takes them.
    pub fn rules(&self) -> String {
        self.variant.without_opening().to_string()
    }
}

/// For the formats that hold only points on a rectangle. `verb` is what to do with a `.pos` file instead.
pub(super) fn require_stones(variant: &Variant, verb: &str) -> Result<()> {
    require!(
        variant.parts().is_list_of_stones(),
        "this format holds only stones placed on an empty square grid, unlike {variant}; {verb} a .pos file"
    );
    Ok(())
}

/// A line for each game, for formats that state no board and skip blank lines.
pub(super) fn print_lines(sheets: &[Sheet], line: impl Fn(&Sheet) -> Result<String>) -> Result<String> {
    let board = |sheet: &Sheet| (sheet.variant.width(), sheet.variant.height());
    let mut text = String::new();
    for sheet in sheets {
        let number = sheet.number;
        require!(
            !sheet.moves.is_empty(),
            "game {number} has no moves, so its line would be blank; write SGF"
        );
        require!(
            board(sheet) == board(&sheets[0]),
            "games 1 and {number} are on different boards, which this format cannot state; write SGF"
        );
        text += &line(sheet)?;
        text.push('\n');
    }
    Ok(text)
}
