//! Proof trees, and a checker that takes nothing from any search.
//!
//! A tree gives the winner's moves. It leaves out each position that it has elsewhere, perhaps rotated or reflected, and
//! for the replies that lose to fours it only lists those fours. The checker tries every legal reply to every move.
//! Stones are only ever added, so a position cannot be proved by way of itself.

mod board;

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use itertools::Itertools;
use moku_base::{input_error, require};
use serde::{Deserialize, Serialize};

use crate::{Action, Game};
use board::Board;

/// What follows a position.
#[derive(Debug, Default, Serialize, Deserialize)]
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
    /// The winner's moves in the tree.
    pub moves: u64,
    /// The legal replies to them, which all lose.
    pub replies: u64,
}

impl ProofTree {
    /// Checks that the seat `winner` wins `game`. `goes_on` is asked at each move, and told how far it has come.
    pub fn check(
        &self,
        game: &Game,
        winner: usize,
        goes_on: &mut dyn FnMut(Checked) -> bool,
    ) -> Result<Checked> {
        require!(
            game.outcome().is_none() && !game.in_opening(),
            "its position is over, or in an opening protocol"
        );
        let board =
            Board::new(game).ok_or_else(|| input_error!("proofs of {} cannot be checked", game.variant()))?;
        require!(!board.is_won(), "its position already has a winning run");
        require!(winner < 2, "its winner is neither of the two seats");
        let (winner, listed, line) = (game.colour_of(winner), HashSet::new(), Vec::new());
        let mut checker = Checker { board, winner, listed, line, checked: Checked::default(), goes_on };
        checker.walk(self, game, &mut |checker, tree, game| {
            if game.colour() == winner && !tree.next.is_empty() {
                checker.listed.insert(checker.board.shape());
            }
            Ok(())
        })?;
        checker.walk(self, game, &mut Checker::check_position)?;
        Ok(checker.checked)
    }
}

struct Checker<'a> {
    board: Board,
    /// A colour.
    winner: usize,
    /// The shapes in which the tree gives the winner a move.
    listed: HashSet<Vec<u16>>,
    line: Vec<Action>,
    checked: Checked,
    goes_on: &'a mut dyn FnMut(Checked) -> bool,
}

type Visit<'v, 'a> = dyn FnMut(&mut Checker<'a>, &ProofTree, &Game) -> Result<()> + 'v;

impl<'a> Checker<'a> {
    /// Visits each position of the tree, whose moves must be legal.
    fn walk(&mut self, tree: &ProofTree, game: &Game, visit: &mut Visit<'_, 'a>) -> Result<()> {
        visit(self, tree, game)?;
        for (name, rest) in &tree.next {
            let (actions, mut next) = (game.variant().parse_moves(name)?, game.clone());
            let is_legal =
                matches!(actions[..], [cell] if cell != game.variant().pass() && next.try_play(cell).is_ok());
            require!(is_legal, "{}, `{name}` is not a legal move", self.place(game));
            self.line.push(actions[0]);
            self.board.put(actions[0], game.colour());
            self.walk(rest, &next, visit)?;
            self.board.take_back();
            self.line.pop();
        }
        Ok(())
    }

    fn check_position(&mut self, tree: &ProofTree, game: &Game) -> Result<()> {
        require!((self.goes_on)(self.checked), "the check was stopped");
        if let Some(outcome) = game.outcome() {
            let is_won = outcome == crate::Outcome::Win(game.seat_of(self.winner) as u8);
            require!(is_won, "{}, the game is over and not won", self.place(game));
        } else if game.colour() == self.winner {
            self.checked.moves += tree.next.len() as u64;
            require!(!tree.next.is_empty(), "{}, no move is given", self.place(game));
        } else {
            self.check_replies(tree, game)?;
        }
        Ok(())
    }

    fn check_replies(&mut self, tree: &ProofTree, game: &Game) -> Result<()> {
        let (variant, loser) = (game.variant(), game.colour());
        require!(!self.board.has_four(loser), "{}, the loser wins at once", self.place(game));
        // Those with an answer of their own are checked in their turn.
        let answered = variant.parse_moves(&tree.next.keys().join(" "))?;
        let lines = tree.fours.iter().map(|line| variant.parse_moves(line)).collect::<Result<Vec<_>>>()?;
        for reply in game.legal() {
            self.checked.replies += 1;
            let stone = (reply != variant.pass()).then_some(reply);
            stone.inspect(|&cell| self.board.put(cell, loser));
            let is_won = answered.contains(&reply)
                || self.board.has_four(self.winner)
                || lines.iter().any(|line| self.board.wins_by_fours(self.winner, line))
                || self.listed.contains(&self.board.shape());
            stone.inspect(|_| self.board.take_back());
            require!(is_won, "{}, the reply {} has no answer", self.place(game), variant.name(reply));
        }
        Ok(())
    }

    fn place(&self, game: &Game) -> String {
        if self.line.is_empty() {
            return "at its start".into();
        }
        format!("after {}", game.variant().format_moves(&self.line))
    }
}
