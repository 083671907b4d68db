//! The planes of a position of the general engine.

use moku_games::parts::{Marks, Square, StateView};

use crate::globals::{COLOURS, for_each_global, global_inputs};

/// For each colour, a cell counts the begun goals through it that lack no piece, one, and so on...
const PROGRESS_PLANES: usize = 4;
/// ...up to this many.
const MOST_BEGUN: u8 = 3;
const FLAGS: [&str; 3] = ["board", "lifted", "latest move of this turn"];
/// In the order of their bits.
const MARKS: [&str; Marks::COUNT] = [
    "placed this turn",
    "displaced this turn",
    "may be removed",
    "noted this turn",
    "noted last turn",
    "must move",
];

fn fields(view: StateView) -> &'static [(u32, u32)] {
    view.rules.shared.extra.as_ref().map_or(&[], |extra| extra.fields)
}

fn progress_planes(view: StateView) -> usize {
    usize::from(view.rules.shows_progress()) * PROGRESS_PLANES * view.rules.colours()
}

pub(super) fn plane_count(view: StateView) -> usize {
    let of_the_square = FLAGS.len() + MARKS.len() + view.pieces().len() + fields(view).len();
    of_the_square + progress_planes(view) + global_inputs(view).len()
}

pub(super) fn plane_names(view: StateView) -> Vec<String> {
    let (shared, colours) = (&view.rules.shared, view.rules.colours());
    let mut names: Vec<_> = FLAGS.into_iter().chain(MARKS).map(String::from).collect();
    for piece in view.pieces() {
        let who =
            piece.owner().map_or("shared", |colour| COLOURS[(colour + colours - view.mover()) % colours]);
        names.push(format!("{who}: {}", shared.kinds[piece.kind()].0));
    }
    if let Some(extra) = &shared.extra {
        names.extend((1..=extra.fields.len()).map(|field| format!("{} {field}", extra.part)));
    }
    for who in &COLOURS[..progress_planes(view) / PROGRESS_PLANES] {
        names.extend((0..PROGRESS_PLANES).map(|lacking| format!("{who}: goals lacking {lacking}")));
    }
    for_each_global(view, |name, _| names.push(name.to_string()));
    names
}

/// Writes small numbers, by place and then by plane. Places that are not cells are all zero.
pub(super) fn write_planes(view: StateView, planes: &mut [u8]) {
    let (pieces, globals, core) = (view.pieces(), global_inputs(view), &view.state.core);
    let count = planes.len() / view.board().places();
    planes.fill(0);
    for &cell in &view.board().cells {
        let Square { piece, marks, extra } = view.state.square(cell);
        let flags = [true, core.lifted.is_some_and(|lifted| lifted.cell == cell), core.last.to == cell];
        let flags = flags
            .into_iter()
            .chain((0..Marks::COUNT).map(|bit| marks >> bit & 1 != 0))
            .chain(pieces.iter().map(|&other| other == piece));
        let numbers = fields(view).iter().map(|&(first, width)| (extra >> first & ((1 << width) - 1)) as u8);
        let (own, rest) = planes[usize::from(cell) * count..][..count].split_at_mut(count - globals.len());
        own.iter_mut().zip(flags.map(u8::from).chain(numbers)).for_each(|(plane, value)| *plane = value);
        rest.copy_from_slice(&globals);
    }
    let first = count - globals.len() - progress_planes(view);
    for offset in 0..view.rules.colours() {
        view.progress((view.mover() + offset) % view.rules.colours(), &mut |cells, lacking| {
            for &cell in cells.iter().filter(|_| lacking < PROGRESS_PLANES) {
                let begun =
                    &mut planes[usize::from(cell) * count + first + PROGRESS_PLANES * offset + lacking];
                *begun = MOST_BEGUN.min(*begun + 1);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;
    use moku_games::{Action, Game, Variant};

    /// The cells of the goals that lack so many pieces, for the colour that moves `offset` turns from now.
    fn begun(game: &str, moves: &str, offset: usize, lacking: usize) -> String {
        let variant: Variant = game.parse().unwrap();
        let (start, count) = (variant.parts().start(0), crate::InputShape::of(&variant).planes);
        let view = StateView::new(variant.parts(), &start);
        let plane =
            count - global_inputs(view).len() - progress_planes(view) + PROGRESS_PLANES * offset + lacking;
        let mut planes = vec![0; count * variant.cell_count()];
        crate::write_planes(&Game::from_moves(&variant, moves).unwrap(), &mut planes);
        let is_marked = |cell: &Action| planes[cell.index() * count + plane] > 0;
        variant.cells().filter(is_marked).map(|cell| variant.name(cell)).sorted().join(" ")
    }

    #[test]
    fn a_shape_is_begun_until_it_is_blocked_or_touched() {
        assert_eq!(begun("canoe", "c3 l5 d4 l3 e4", 1, 1), "c3 d4 e4 f3");
        assert_eq!(begun("canoe", "c3 l5 d4 l3 e4 j5 f3", 1, 0), "c3 d4 e4 f3");
        assert_eq!(begun("canoe", "c3 l5 d4 l3 e4 f3", 0, 1), "");
        assert_eq!(begun("canoe", "c3 l5 d4 l3 e4 j5 b3", 1, 1), "");
    }

    #[test]
    fn a_shared_sequence_is_begun_for_the_mover() {
        let (game, moves) = ("shanjari:columns=5,rows=1", "red:a1 blue:b1 green:e1");
        assert_eq!([0, 1].map(|offset| begun(game, moves, offset, 2)), ["a1 b1 c1 d1 e1", ""]);
        assert_eq!(begun(game, &format!("{moves} red:c1"), 0, 1), "");
    }

    #[test]
    fn a_spaced_line_is_begun_between_enemies() {
        assert_eq!(begun("contigo", "", 0, 1), "");
        // Red's b7, d5, e4 and g2 lie on a diagonal that Blue's c6 and f3 cut; e3 joins e4 below Blue's e5.
        assert!(begun("contigo", "c3-e3", 0, 2).contains("e1 e2 e3 e4"));
        assert!(!begun("contigo", "c3-e3", 0, 2).contains("e6"));
    }
}
