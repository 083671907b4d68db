//! Interplay's pieces. A cell holds one, or a peg inside a tube of another owner; then its piece is the tube and its
//! `extra` the peg's owner plus one. A piece comes from the hand, or with `from = "board"` from another cell.

use super::{Action, ActionPart, take_from_hand};
use crate::parts::builder::ExtraUse;
use crate::parts::prelude::*;
use crate::parts::state::Square;

struct Nest {
    /// Each plane with its kind of piece and that kind's supply.
    kinds: Vec<(u8, usize, Option<usize>)>,
    peg: usize,
    tube: usize,
    from_board: bool,
}

fn kind_named(kinds: &[(String, bool)], name: &str) -> Option<usize> {
    kinds.iter().position(|(known, is_shared)| known == name && !is_shared)
}

/// The piece on a cell, and the peg inside it if there is one.
pub fn pieces_in(rules: &Rules, square: Square) -> [Piece; 2] {
    let is_nested = square.extra != 0 && rules.shared.extra.as_ref().is_some_and(|extra| extra.part == PART);
    let peg = is_nested.then(|| kind_named(&rules.shared.kinds, "peg")).flatten();
    [square.piece, peg.map_or(Piece::EMPTY, |peg| Piece::new(Some(usize::from(square.extra) - 1), peg))]
}

const PART: &str = "nested pieces";

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Action> {
    let named = |name| {
        kind_named(&builder.kinds, name)
            .ok_or_else(|| table.error("`nest` needs \"peg\" and \"tube\" among the `pieces`"))
    };
    let (peg, tube) = (named("peg")?, named("tube")?);
    let text = |rules: &Rules, square| {
        pieces_in(rules, square)
            .into_iter()
            .filter(|piece| !piece.is_empty())
            .map(|piece| rules.symbol(piece))
            .collect()
    };
    builder.claim_extra(table, ExtraUse { part: PART, text, fields: &[(0, 1), (1, 1), (2, 1)] })?;
    let from_board = table.choice("from", &[("hand", false), ("board", true)])?;
    builder.can_cycle |= from_board;
    builder.pieces_move |= from_board;
    let mut kinds = Vec::new();
    for (kind, (name, _)) in
        builder.kinds.clone().iter().enumerate().skip(1).filter(|(_, (_, is_shared))| !is_shared)
    {
        let piece = builder.uses(PieceRule::Own(kind));
        kinds.push((builder.plane(table, name)?, kind, builder.hand_of(piece)));
    }
    let clicks = kinds
        .iter()
        .flat_map(|&(plane, ..)| builder.board.cells.iter().map(move |&cell| Click { plane, cell }))
        .collect();
    Ok((Box::new(Nest { kinds, peg, tube, from_board }), clicks))
}

impl Nest {
    fn offer(&self, mover: usize, click: Click) -> (Piece, Option<usize>) {
        let &(_, kind, hand) =
            self.kinds.iter().find(|(plane, ..)| *plane == click.plane).unwrap_or(&self.kinds[0]);
        (Piece::new(Some(mover), kind), hand)
    }

    /// The cell with `piece` added, if it fits.
    fn joined(&self, square: Square, piece: Piece) -> Option<Square> {
        let (tube, peg) =
            if piece.kind() == self.tube { (piece, square.piece) } else { (square.piece, piece) };
        let nests = square.extra == 0
            && (tube.kind(), peg.kind()) == (self.tube, self.peg)
            && tube.owner() != peg.owner();
        let nested = nests.then(|| Square {
            piece: tube,
            marks: 0,
            extra: peg.owner().map_or(0, |owner| owner as u16 + 1),
        });
        if square.piece.is_empty() { Some(Square { piece, ..Square::default() }) } else { nested }
    }
}

impl ActionPart for Nest {
    fn can_start(&self, scene: Scene, click: Click) -> bool {
        let ((piece, hand), square) = (self.offer(scene.mover(), click), scene.state.square(click.cell));
        if self.from_board {
            pieces_in(scene.rules, square).contains(&piece)
        } else {
            scene.has_in_hand(hand) && self.joined(square, piece).is_some()
        }
    }

    fn has_target(&self) -> bool {
        self.from_board
    }

    fn any_target(&self, scene: Scene, first: Click, visit: &mut dyn FnMut(Cell) -> bool) -> bool {
        let piece = self.offer(scene.mover(), first).0;
        scene
            .board()
            .cells
            .iter()
            .any(|&to| to != first.cell && self.joined(scene.state.square(to), piece).is_some() && visit(to))
    }

    fn apply(&self, rules: &Rules, state: &mut State, step: Move) {
        let (piece, hand) = self.offer(state.mover(), step.first);
        if self.from_board {
            let [outer, inner] = pieces_in(rules, state.square(step.from));
            state.set(step.from, if outer == piece { inner } else { outer });
        } else {
            take_from_hand(state, hand);
        }
        self.joined(state.square(step.to), piece).into_iter().for_each(|square| state.put(step.to, square));
    }

    fn arriving(&self, scene: Scene, step: Move) -> Piece {
        self.offer(scene.mover(), step.first).0
    }
}
