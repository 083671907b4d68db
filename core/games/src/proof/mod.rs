//! Proofs, and a checker that takes nothing from any search.
//!
//! A proof is a list of *lemmas*, so that one of any size is checked a piece at a time. A lemma's tree gives the
//! winner's moves. It leaves out each position that it has elsewhere or that an earlier lemma starts from, perhaps
//! rotated or reflected, and for the replies that lose to fours it only lists those fours. The checker accounts for
//! every legal reply to every move. Stones are only ever added, so a position cannot be proved by way of itself.

mod board;

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use moku_base::{input_error, require};
use serde::{Deserialize, Serialize};

use crate::{Action, Game};
use board::{Board, Shape};

/// The proof of one position.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lemma {
    /// The moves that lead there from the proof's start.
    pub after: String,
    /// What follows.
    pub tree: ProofTree,
}

/// What follows a position.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProofTree {
    /// Moves by name. The winner has one, and the loser any number.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub next: BTreeMap<String, ProofTree>,
    /// With the loser to move: lines of the winner's fours, one of which beats each other reply.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fours: Vec<String>,
}

/// What a checked proof holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Checked {
    /// The winner's moves in the trees.
    pub moves: u64,
    /// The legal replies to them, which all lose.
    pub replies: u64,
}

/// Checks the lemmas of a proof in turn. After an error it is of no use.
pub struct Checker {
    start: Game,
    board: Board,
    /// A colour.
    winner: usize,
    /// The starts of the lemmas so far, where the winner is to move.
    proved: HashSet<Shape>,
    is_start_proved: bool,
    line: Vec<Action>,
    /// Of the present lemma: where it gives the winner a move, and what it leaves out, with the line to that.
    listed: HashSet<Shape>,
    left_out: Vec<(Shape, Vec<Action>)>,
    /// How far it has come.
    pub checked: Checked,
}

impl Checker {
    /// For a proof that the seat `winner` wins `game`.
    pub fn new(game: &Game, winner: usize) -> Result<Self> {
        require!(
            game.outcome().is_none() && !game.in_opening(),
            "its position is over, or in an opening protocol"
        );
        let board =
            Board::new(game).ok_or_else(|| input_error!("proofs of {} cannot be checked", game.variant()))?;
        require!(!board.is_won(), "its position already has a winning run");
        require!(winner < 2, "its winner is neither of the two seats");
        Ok(Self {
            start: game.clone(),
            board,
            winner: game.colour_of(winner),
            proved: HashSet::new(),
            is_start_proved: false,
            line: Vec::new(),
            listed: HashSet::new(),
            left_out: Vec::new(),
            checked: Checked::default(),
        })
    }

    /// Checks the next lemma.
    pub fn check(&mut self, lemma: &Lemma) -> Result<()> {
        let mut game = self.start.clone();
        for name in lemma.after.split_whitespace() {
            self.play(&mut game, name)?;
        }
        self.check_position(&lemma.tree, &game)?;
        let listed = std::mem::take(&mut self.listed);
        for (shape, line) in std::mem::take(&mut self.left_out) {
            let is_won = listed.contains(&shape) || self.proved.contains(&shape);
            require!(is_won, "{}, the winner has no answer", self.place(&line));
        }
        self.proved.extend((game.colour() == self.winner).then(|| self.board.shape()));
        self.is_start_proved |= self.line.is_empty();
        self.line.drain(..).for_each(|_| self.board.take_back());
        Ok(())
    }

    /// Ends the check, if the lemmas so far prove the start.
    pub fn finish(self) -> Result<Checked> {
        require!(self.is_start_proved, "it has no lemma for its start");
        Ok(self.checked)
    }

    fn play(&mut self, game: &mut Game, name: &str) -> Result<()> {
        let (actions, colour, pass) =
            (game.variant().parse_moves(name)?, game.colour(), game.variant().pass());
        let is_legal = matches!(actions[..], [cell] if cell != pass && game.try_play(cell).is_ok());
        require!(is_legal, "{}, `{name}` is not a legal move", self.place(&self.line));
        self.line.push(actions[0]);
        self.board.put(actions[0], colour);
        Ok(())
    }

    fn check_position(&mut self, tree: &ProofTree, game: &Game) -> Result<()> {
        let mut answered = Vec::new();
        for (name, rest) in &tree.next {
            let mut next = game.clone();
            self.play(&mut next, name)?;
            self.check_position(rest, &next)?;
            self.board.take_back();
            answered.extend(self.line.pop());
        }
        if let Some(outcome) = game.outcome() {
            let is_won = outcome == crate::Outcome::Win(game.seat_of(self.winner) as u8);
            require!(is_won, "{}, the game is over and not won", self.place(&self.line));
        } else if game.colour() == self.winner {
            require!(!answered.is_empty(), "{}, no move is given", self.place(&self.line));
            self.checked.moves += answered.len() as u64;
            self.listed.insert(self.board.shape());
        } else {
            self.check_other_replies(&tree.fours, &answered, game)?;
        }
        Ok(())
    }

    fn check_other_replies(&mut self, fours: &[String], answered: &[Action], game: &Game) -> Result<()> {
        let (variant, winner, loser) = (game.variant(), self.winner, game.colour());
        require!(!self.board.has_four(loser), "{}, the loser wins at once", self.place(&self.line));
        let lines = fours.iter().map(|line| variant.parse_moves(line)).collect::<Result<Vec<_>>>()?;
        let matters = self.board.cells_that_matter(winner, lines.first().map_or(&[], Vec::as_slice));
        for reply in game.legal() {
            self.checked.replies += 1;
            let stone = (reply != variant.pass()).then_some(reply);
            let is_idle =
                matters.as_ref().is_some_and(|matters| stone.is_none_or(|cell| !matters[cell.index()]));
            if is_idle || answered.contains(&reply) {
                continue;
            }
            stone.inspect(|&cell| self.board.put(cell, loser));
            if !self.board.has_four(winner)
                && !lines.iter().any(|line| self.board.wins_by_fours(winner, line))
            {
                self.left_out.push((self.board.shape(), [&self.line[..], &[reply]].concat()));
            }
            stone.inspect(|_| self.board.take_back());
        }
        Ok(())
    }

    fn place(&self, line: &[Action]) -> String {
        if line.is_empty() {
            return "at its start".into();
        }
        format!("after {}", self.start.variant().format_moves(line))
    }
}
