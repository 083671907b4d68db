//! Rows that are sliders in longer tracks. The rest of a track is filled with a shared piece called `track`.

use super::shift::Lines;
use super::{Action, ActionPart};
use crate::parts::prelude::*;

#[derive(Clone, Copy)]
struct Sliders {
    track: Piece,
    length: usize,
}

impl Sliders {
    fn read(table: &Table, builder: &mut Builder) -> Result<Self> {
        builder.board.need_rectangle(table)?;
        let kind = builder.kinds.iter().position(|(name, is_shared)| name == "track" && *is_shared);
        let track = Piece::new(None, kind.ok_or_else(|| table.error("sliders need: shared = [\"track\"]"))?);
        builder.uses(PieceRule::Fixed(track));
        let length = table.number("length", 1..=builder.board.width as i64 - 1)?;
        table.demand(length % 2 == 1, "a slider's length is odd")?;
        Ok(Self { track, length })
    }

    /// The column of the middle of the slider in `row`, if it has been set.
    fn middle(self, scene: Scene, row: usize) -> Option<usize> {
        let width = scene.board().width;
        let first = (0..width).position(|x| scene.piece((row * width + x) as Cell) != self.track)?;
        Some(first + self.length / 2)
    }

    /// Whether a slider may have its middle there. It must share a column with each neighbour; one that has yet to
    /// be set can always be put between the two that are.
    fn fits(self, scene: Scene, row: usize, middle: usize) -> bool {
        let (half, height) = (self.length / 2, scene.board().height);
        let is_near = |other: usize| {
            self.middle(scene, other)
                .is_none_or(|its| its.abs_diff(middle) <= other.abs_diff(row) * (self.length - 1))
        };
        (half..scene.board().width - half).contains(&middle)
            && (0..height).filter(|&other| other != row).all(is_near)
    }

    fn lay(self, board: &Board, state: &mut State, row: usize, middle: Option<usize>) {
        for x in 0..board.width {
            let is_slider = middle.is_some_and(|middle| x.abs_diff(middle) <= self.length / 2);
            state.set((row * board.width + x) as Cell, if is_slider { Piece::EMPTY } else { self.track });
        }
    }
}

/// A slider moves one cell along its track, with its pieces. Unless the players set them, all start in the middle.
struct MoveSlider(Sliders, Lines, bool);

pub(super) fn read_move(table: &Table, builder: &mut Builder) -> Result<Action> {
    let (sliders, lines) = (Sliders::read(table, builder)?, Lines::read(table, builder, false)?);
    let is_centred = table.choice("start", &[("middle", true), ("set", false)])?;
    table.demand(
        !is_centred || builder.board.width % 2 == 1,
        "sliders can start in the middle only of a track of odd length",
    )?;
    let clicks = lines.clicks();
    Ok((Box::new(MoveSlider(sliders, lines, is_centred)), clicks))
}

impl ActionPart for MoveSlider {
    fn can_start(&self, scene: Scene, click: Click) -> bool {
        let (row, is_leftward) = (
            usize::from(click.cell) / scene.board().width,
            usize::from(click.cell) % scene.board().width == 0,
        );
        let moved = self
            .0
            .middle(scene, row)
            .and_then(|middle| middle.checked_add_signed(if is_leftward { -1 } else { 1 }));
        moved.is_some_and(|middle| self.0.fits(scene, row, middle))
    }

    fn apply(&self, _rules: &Rules, state: &mut State, step: Move) {
        state.cycle(&self.1.0[&step.first]);
    }

    fn arrives(&self) -> bool {
        false
    }

    fn image(&self, _board: &Board, click: Click, map: &[Cell]) -> Option<Click> {
        self.1.image(click, map)
    }

    fn set_up(&self, rules: &Rules, state: &mut State) {
        let board = rules.board();
        (0..board.height).for_each(|row| self.0.lay(board, state, row, self.2.then_some(board.width / 2)));
    }
}

/// A slider of the mover's half of the rows is put into its track. The click is its middle.
struct SetSlider(Sliders);

pub(super) fn read_set(table: &Table, builder: &mut Builder) -> Result<Action> {
    builder.need_two_colours(table)?;
    Ok((Box::new(SetSlider(Sliders::read(table, builder)?)), builder.cell_clicks(table)?))
}

impl ActionPart for SetSlider {
    fn can_start(&self, scene: Scene, click: Click) -> bool {
        let (row, middle) =
            (usize::from(click.cell) / scene.board().width, usize::from(click.cell) % scene.board().width);
        2 * row / scene.board().height == scene.mover()
            && self.0.middle(scene, row).is_none()
            && self.0.fits(scene, row, middle)
    }

    fn apply(&self, rules: &Rules, state: &mut State, step: Move) {
        let board = rules.board();
        self.0.lay(
            board,
            state,
            usize::from(step.to) / board.width,
            Some(usize::from(step.to) % board.width),
        );
    }

    fn arrives(&self) -> bool {
        false
    }

    fn image(&self, board: &Board, click: Click, map: &[Cell]) -> Option<Click> {
        board.keeps_rows(map).then(|| Click { cell: map[usize::from(click.cell)], ..click })
    }
}
