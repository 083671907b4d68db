//! The mover names the shared piece that is to be placed next.

use super::{Action, ActionPart};
use crate::parts::builder::RegisterUse;
use crate::parts::prelude::*;

struct Give {
    given: Register,
    /// Each button with its kind of piece.
    kinds: Vec<(Click, usize)>,
    /// Whether there is only one piece of each kind.
    is_unique: bool,
}

/// The register of the piece that waits to be placed. The table's `first` is what it holds at the start.
pub(super) fn register(table: &Table, builder: &mut Builder) -> Result<Register> {
    builder.shared_kinds(table)?;
    let values = ["nothing".to_string()]
        .into_iter()
        .chain(builder.kinds.iter().skip(1).map(|(name, _)| name.clone()))
        .collect();
    let given = builder.register(table, RegisterUse { name: "to place".into(), initial: 0, values })?;
    if let Some(node) = table.get("first") {
        let kinds: Vec<_> = builder
            .kinds
            .iter()
            .zip(0..)
            .filter(|((_, is_shared), _)| *is_shared)
            .map(|((name, _), kind)| (name.as_str(), kind))
            .collect();
        let initial = node.choice("first", &kinds)?;
        builder
            .registers
            .iter_mut()
            .filter(|usage| usage.name == "to place")
            .for_each(|usage| usage.initial = initial);
    }
    builder.given = Some(given);
    Ok(given)
}

pub(super) fn read(table: &Table, builder: &mut Builder) -> Result<Action> {
    let given = register(table, builder)?;
    let kinds: Vec<_> = builder
        .shared_kinds(table)?
        .into_iter()
        .map(|kind| (builder.button(&format!("give-{}", builder.kinds[kind].0)), kind))
        .collect();
    let clicks = kinds.iter().map(|&(click, _)| click).collect();
    Ok((Box::new(Give { given, kinds, is_unique: table.flag("unique")? }), clicks))
}

impl Give {
    fn kind(&self, click: Click) -> usize {
        self.kinds.iter().find(|(button, _)| *button == click).map_or(0, |&(_, kind)| kind)
    }
}

impl ActionPart for Give {
    fn can_start(&self, scene: Scene, click: Click) -> bool {
        let has = |piece| scene.board().cells.iter().any(|&cell| scene.piece(cell) == piece);
        self.given.get(scene.state) == 0
            && has(Piece::EMPTY)
            && !(self.is_unique && has(Piece::new(None, self.kind(click))))
    }

    fn apply(&self, _rules: &Rules, state: &mut State, step: Move) {
        self.given.set(state, self.kind(step.first) as u16);
    }

    fn arrives(&self) -> bool {
        false
    }
}
