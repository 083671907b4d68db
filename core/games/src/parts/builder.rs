//! What the parts of one variant share while it is being read: its board, names and scarce resources.

use super::piece::MOST_KINDS;
use super::prelude::*;
use super::state::{MOST_HANDS, MOST_REGISTERS, Square};
use crate::MAX_SEATS;

const MOST_PLANES: usize = 16;
const USUAL_COLOURS: [&str; MAX_SEATS] = ["black", "white", "red", "green", "blue", "yellow"];
/// Pieces of nobody's that need no declaring. They are kinds 1 and 2.
const USUAL_SHARED: [&str; 2] = ["neutral", "wild"];

/// A number in the position that one part keeps.
#[derive(Clone, Copy)]
pub struct Register(usize);

impl Register {
    pub fn get(self, state: &State) -> u16 {
        state.core.registers[self.0]
    }

    pub fn set(self, state: &mut State, value: u16) {
        state.core.registers[self.0] = value;
    }
}

pub struct RegisterUse {
    /// How diagrams label it.
    pub name: String,
    pub initial: u16,
    /// The names of its values, if it has few; otherwise it is a count.
    pub values: Vec<String>,
}

/// How a part that claims the cells' `extra` shows it to people and to networks.
pub struct ExtraUse {
    pub part: &'static str,
    pub text: fn(&Rules, Square) -> String,
    /// The first bit and the width of each number in it.
    pub fields: &'static [(u32, u32)],
}

/// A supply of one piece.
pub struct Hand {
    pub name: String,
    pub piece: PieceRule,
    pub counts: [u8; MAX_SEATS],
}

pub struct Builder {
    pub board: Board,
    pub colours: Vec<String>,
    /// The name of each kind of piece, and whether it belongs to nobody.
    pub kinds: Vec<(String, bool)>,
    /// The pieces that can appear on the board.
    pub pieces: Vec<PieceRule>,
    pub hands: Vec<Hand>,
    /// The label of each plane of cell actions. The first has none.
    pub planes: Vec<String>,
    pub buttons: Vec<String>,
    pub registers: Vec<RegisterUse>,
    pub extra: Option<ExtraUse>,
    /// The register that holds the kind of piece to be placed next, or 0.
    pub given: Option<Register>,
    /// Turns are told apart up to the horizon, and from there on by their place in a period.
    pub horizon: u16,
    pub period: u16,
    pub can_cycle: bool,
    pub pieces_move: bool,
    /// Whether a turn can reach one position in several orders that count as the same turn.
    pub has_orders: bool,
    pub has_captures: bool,
    pub counts_captures: bool,
    pub exchanges_seats: bool,
    /// Whether row 1 is drawn at the bottom.
    pub has_floor: bool,
    /// Whether a restriction tries every whole turn, to see if one wins.
    pub searches_turns: bool,
}

impl Builder {
    pub const PASS: Click = Click::button(0);
    pub const END_TURN: Click = Click::button(1);

    pub(super) fn read(file: &Table) -> Result<Self> {
        let board = Board::read(file.need("board")?)?;
        let mut colours = file.names("colours")?;
        let count = file.optional_number("players", 2..=MAX_SEATS as i64)?.unwrap_or(colours.len().max(2));
        let is_taken = |name: &String| ["draw", "loss", "win", "pass"].contains(&name.as_str());
        file.demand_of(
            &["colours"],
            !colours.iter().any(is_taken),
            "draw, loss, win and pass name results; call the colour something else",
        )?;
        colours.extend(
            USUAL_COLOURS
                .map(String::from)
                .into_iter()
                .filter(|colour| !colours.contains(colour))
                .collect::<Vec<_>>(),
        );
        file.demand(count <= MAX_SEATS, "there are at most 6 colours")?;
        colours.truncate(count);

        let shared =
            USUAL_SHARED.map(String::from).into_iter().chain(file.names("shared")?).map(|name| (name, true));
        let owned = file.names("pieces")?.into_iter().map(|name| (name, false));
        let kinds: Vec<_> = [("stone".to_string(), false)].into_iter().chain(shared).chain(owned).collect();
        file.demand(
            kinds.len() <= MOST_KINDS,
            "there are at most 29 kinds of piece in `pieces` and `shared`",
        )?;
        let (planes, buttons) = (vec![String::new()], vec!["pass".into(), "end-turn".into()]);
        let mut builder = Self {
            board,
            colours,
            kinds,
            pieces: Vec::new(),
            hands: Vec::new(),
            planes,
            buttons,
            registers: Vec::new(),
            extra: None,
            given: None,
            horizon: 0,
            period: 1,
            can_cycle: false,
            pieces_move: false,
            has_orders: false,
            has_captures: false,
            counts_captures: false,
            exchanges_seats: false,
            has_floor: false,
            searches_turns: false,
        };
        if let Some(node) = file.get("hand") {
            Table::read(node, "the hand", |table| builder.read_hands(table))?;
        }
        Ok(builder)
    }

    fn read_hands(&mut self, table: &Table) -> Result<()> {
        for (name, piece) in self.piece_names() {
            if let Some(node) = table.get(&name) {
                let counts = self.for_each_colour(node, |node| Ok(node.number(&name, 0..=255)? as u8))?;
                self.hands.push(Hand {
                    name,
                    piece,
                    counts: std::array::from_fn(|colour| counts.get(colour).copied().unwrap_or(0)),
                });
            }
        }
        table.demand(self.hands.len() <= MOST_HANDS, "a hand holds at most 4 kinds of piece")
    }

    /// Reads one value for all colours, or a list with one for each.
    pub(crate) fn for_each_colour<T>(
        &self,
        node: &Node,
        read: impl Fn(&Node) -> Result<T>,
    ) -> Result<Vec<T>> {
        let (items, colours) = (node.items(), self.colours.len());
        if items.len() != 1 && items.len() != colours {
            return Err(node.error(format!("give one value, or a list of {colours}: one for each colour")));
        }
        items.iter().cycle().take(colours).map(read).collect()
    }

    pub(crate) fn colour(&self, node: &Node, key: &str) -> Result<usize> {
        node.choice(key, &self.colours.iter().map(String::as_str).zip(0..).collect::<Vec<_>>())
    }

    /// A shared piece hides a colour of the same name.
    pub fn piece_names(&self) -> Vec<(String, PieceRule)> {
        let kinds = self.kinds.iter().enumerate().skip(1).map(|(kind, (name, is_shared))| {
            (
                name.clone(),
                if *is_shared { PieceRule::Fixed(Piece::new(None, kind)) } else { PieceRule::Own(kind) },
            )
        });
        let colours = self
            .colours
            .iter()
            .enumerate()
            .filter(|(_, name)| self.kinds.iter().all(|(kind, _)| kind != *name));
        let colours = colours.map(|(colour, name)| (name.clone(), PieceRule::Fixed(Piece::stone(colour))));
        let relative =
            [("own", PieceRule::Own(0)), ("stone", PieceRule::Own(0)), ("enemy", PieceRule::Enemy)];
        relative
            .map(|(name, rule)| (name.to_string(), rule))
            .into_iter()
            .chain(kinds)
            .chain(colours)
            .collect()
    }

    /// Reads the name of a piece, and notes that it can appear.
    pub(crate) fn piece(&mut self, node: &Node, key: &str) -> Result<PieceRule> {
        let names = self.piece_names();
        let rule =
            node.choice(key, &names.iter().map(|(name, rule)| (name.as_str(), *rule)).collect::<Vec<_>>())?;
        Ok(self.uses(rule))
    }

    /// As [`Self::piece`], for a key whose default is the mover's stone.
    pub(crate) fn piece_or_own(&mut self, table: &Table, key: &str) -> Result<PieceRule> {
        match table.get(key) {
            Some(node) => self.piece(node, key),
            None => Ok(self.uses(PieceRule::Own(0))),
        }
    }

    pub fn uses(&mut self, rule: PieceRule) -> PieceRule {
        if !self.pieces.contains(&rule) {
            self.pieces.push(rule);
        }
        rule
    }

    /// The kinds in `shared`, or the first `count` of them if the table has one.
    pub(crate) fn shared_kinds(&mut self, table: &Table) -> Result<Vec<usize>> {
        let mut kinds: Vec<usize> =
            (1 + USUAL_SHARED.len()..self.kinds.len()).filter(|&kind| self.kinds[kind].1).collect();
        table.demand(!kinds.is_empty(), "this part needs pieces in `shared`")?;
        kinds.truncate(table.optional_number("count", 1..=kinds.len() as i64)?.unwrap_or(usize::MAX));
        kinds.iter().for_each(|&kind| _ = self.uses(PieceRule::Fixed(Piece::new(None, kind))));
        Ok(kinds)
    }

    /// The plane with this label. Moves on it are written `label:h8`.
    pub(crate) fn plane(&mut self, table: &Table, label: &str) -> Result<u8> {
        let plane = place_in(&mut self.planes, label);
        table.demand(plane < MOST_PLANES, "a variant has at most 16 kinds of move on cells")?;
        Ok(plane as u8)
    }

    /// The plane that the table's `label` names, or else the one without a label.
    pub(crate) fn labelled_plane(&mut self, table: &Table) -> Result<u8> {
        let label = table.names("label")?.pop().unwrap_or_default();
        self.plane(table, &label)
    }

    /// A click on each cell of the table's plane.
    pub(crate) fn cell_clicks(&mut self, table: &Table) -> Result<Vec<Click>> {
        let plane = self.labelled_plane(table)?;
        Ok(self.board.cells.iter().map(|&cell| Click { plane, cell }).collect())
    }

    /// As [`Self::cell_clicks`], for an action that moves pieces, so that positions can repeat.
    pub(crate) fn moving_clicks(&mut self, table: &Table) -> Result<Vec<Click>> {
        (self.can_cycle, self.pieces_move) = (true, true);
        self.cell_clicks(table)
    }

    pub fn button(&mut self, name: &str) -> Click {
        Click::button(place_in(&mut self.buttons, name) as u16)
    }

    /// The register with this name, which is made on first use.
    pub(crate) fn register(&mut self, table: &Table, usage: RegisterUse) -> Result<Register> {
        let place =
            self.registers.iter().position(|other| other.name == usage.name).unwrap_or(self.registers.len());
        table.demand(
            place < MOST_REGISTERS,
            "the parts of this variant keep more than 12 numbers; use a smaller board or fewer parts",
        )?;
        self.registers.extend((place == self.registers.len()).then_some(usage));
        Ok(Register(place))
    }

    pub(crate) fn claim_extra(&mut self, table: &Table, usage: ExtraUse) -> Result<()> {
        let earlier = self.extra.as_ref().map_or(usage.part, |earlier| earlier.part);
        table.demand(
            earlier == usage.part,
            &format!("{} cannot combine with {earlier}: both keep something on each cell", usage.part),
        )?;
        self.extra = Some(usage);
        Ok(())
    }

    /// Which of a colour's supplies holds `piece`, if it is limited.
    pub fn hand_of(&self, piece: PieceRule) -> Option<usize> {
        self.hands.iter().position(|hand| hand.piece == piece)
    }

    pub(crate) fn need_two_colours(&self, table: &Table) -> Result<()> {
        table.demand(self.colours.len() == 2, "this part needs exactly two players")
    }
}

fn place_in(names: &mut Vec<String>, name: &str) -> usize {
    names.iter().position(|known| known == name).unwrap_or_else(|| {
        names.push(name.into());
        names.len() - 1
    })
}
