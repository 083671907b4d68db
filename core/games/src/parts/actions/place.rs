//! A piece goes on an empty cell.

use super::{Action, ActionPart, take_from_hand};
use crate::parts::prelude::*;

/// The pieces on offer, each with its plane and its supply.
struct Place(Vec<(u8, PieceRule, Option<usize>)>);

/// The piece that was handed over.
struct PlaceGiven(Register);

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Action> {
    let named = table.list("piece");
    let is_only = |word: &str| matches!(named, [only] if only.plain().eq_ignore_ascii_case(word));
    if is_only("given") {
        return Ok((
            Box::new(PlaceGiven(super::give::register(table, builder)?)),
            builder.cell_clicks(table)?,
        ));
    }
    let pieces: Vec<(String, PieceRule)> = if is_only("shared") {
        builder
            .shared_kinds(table)?
            .into_iter()
            .map(|kind| (builder.kinds[kind].0.clone(), PieceRule::Fixed(Piece::new(None, kind))))
            .collect()
    } else if named.is_empty() {
        vec![(String::new(), builder.uses(PieceRule::Own(0)))]
    } else {
        named
            .iter()
            .map(|node| Ok((node.plain().to_lowercase(), builder.piece(node, "piece")?)))
            .collect::<Result<_>>()?
    };
    let mut offers = Vec::new();
    for (name, piece) in &pieces {
        let plane =
            if pieces.len() == 1 { builder.labelled_plane(table)? } else { builder.plane(table, name)? };
        offers.push((plane, *piece, builder.hand_of(*piece)));
    }
    let clicks = offers
        .iter()
        .flat_map(|&(plane, ..)| builder.board.cells.iter().map(move |&cell| Click { plane, cell }))
        .collect();
    Ok((Box::new(Place(offers)), clicks))
}

impl Place {
    #[inline]
    fn offer(&self, click: Click) -> (PieceRule, Option<usize>) {
        let &(_, piece, hand) = self.0.iter().find(|(plane, ..)| *plane == click.plane).unwrap_or(&self.0[0]);
        (piece, hand)
    }
}

impl ActionPart for Place {
    fn can_start(&self, scene: Scene, click: Click) -> bool {
        scene.is_empty(click.cell) && scene.has_in_hand(self.offer(click).1)
    }

    fn apply(&self, rules: &Rules, state: &mut State, step: Move) {
        let (piece, hand) = self.offer(step.first);
        take_from_hand(state, hand);
        state.set(step.to, piece.piece(rules, state.mover()));
    }

    fn arriving(&self, scene: Scene, step: Move) -> Piece {
        self.offer(step.first).0.piece(scene.rules, scene.mover())
    }

    fn places_own_stone(&self) -> bool {
        matches!(self.0[..], [(0, PieceRule::Own(0), _)])
    }
}

impl ActionPart for PlaceGiven {
    fn can_start(&self, scene: Scene, click: Click) -> bool {
        scene.is_empty(click.cell) && self.0.get(scene.state) != 0
    }

    fn apply(&self, rules: &Rules, state: &mut State, step: Move) {
        state.set(step.to, self.arriving(Scene::new(rules, state), step));
        self.0.set(state, 0);
    }

    fn arriving(&self, scene: Scene, _step: Move) -> Piece {
        Piece::new(None, self.0.get(scene.state).into())
    }
}
