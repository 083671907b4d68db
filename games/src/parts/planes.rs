//! How a position of the general engine looks to a network, and to a person.

use itertools::Itertools;

use super::prelude::*;
use super::state::Square;

/// For each colour, a cell counts the begun goals through it that lack no piece, one, and so on...
const PROGRESS_PLANES: usize = 4;
/// ...up to this many.
const MOST_BEGUN: u8 = 3;

impl Scene<'_> {
    /// Each piece that can appear, the colours' from the mover onward.
    pub(super) fn pieces(self) -> Vec<Piece> {
        let (mut owned, mut shared) = (Vec::new(), Vec::new());
        for &rule in &self.rules.shared.pieces {
            let piece = rule.piece(self.rules, 0);
            let list = if piece.owner().is_some() { &mut owned } else { &mut shared };
            list.extend((!list.contains(&piece.kind())).then_some(piece.kind()));
        }
        let colours =
            (0..self.rules.colours()).map(|offset| Some((self.mover() + offset) % self.rules.colours()));
        let owned = colours.flat_map(|colour| owned.iter().map(move |&kind| Piece::new(colour, kind)));
        owned.chain(shared.into_iter().map(|kind| Piece::new(None, kind))).collect()
    }

    /// The inputs that are the same on every cell.
    pub fn overall(self) -> Vec<u8> {
        let (rules, core, mut inputs) = (self.rules, &self.state.core, Vec::new());
        // Small counts matter exactly, and large ones roughly.
        let count = |count: usize| [count.min(3) as u8, (count / 4).min(6) as u8];
        let colours = || (0..rules.colours()).map(|offset| (self.mover() + offset) % rules.colours());
        inputs.extend((1..rules.colours()).map(|colour| u8::from(colour == self.mover())));
        for (way, number) in rules.ways.iter().zip(0..).filter(|(way, _)| way.steps.len() > 1) {
            inputs.extend(
                (1..way.steps.len() as u8)
                    .map(|step| u8::from(core.way == Some(number) && core.step == step)),
            );
        }
        inputs.extend([
            core.count.min(4),
            core.lifted.is_some().into(),
            core.stage,
            (core.standing != 0).into(),
        ]);
        let scores = self.scores();
        inputs.extend(
            colours()
                .filter_map(|colour| scores.get(colour))
                .flat_map(|&score| [(score % 4) as u8, (score / 4).min(20) as u8]),
        );
        if rules.shared.horizon > 1 || rules.shared.period > 1 {
            inputs.extend(count(core.turn.into()));
        }
        for colour in colours() {
            inputs.extend(
                core.hands[colour][..rules.shared.hands.len()].iter().flat_map(|&held| count(held.into())),
            );
            inputs.extend(
                count(core.captures[colour].into()).into_iter().filter(|_| rules.shared.counts_captures),
            );
        }
        for (usage, &value) in rules.shared.registers.iter().zip(&core.registers) {
            match usage.values.len() as u16 {
                0 => inputs.extend(count(value.into())),
                values => inputs.extend((1..values).map(|other| u8::from(other == value))),
            }
        }
        inputs
    }

    fn fields(self) -> &'static [(u32, u32)] {
        self.rules.shared.extra.as_ref().map_or(&[], |extra| extra.fields)
    }

    fn progress_planes(self) -> usize {
        let is_shown = self.rules.goals.iter().any(|goal| goal.part.shows_progress());
        usize::from(is_shown) * PROGRESS_PLANES * self.rules.colours()
    }

    pub fn plane_count(self) -> usize {
        let of_the_square = 3 + Marks::COUNT + self.pieces().len() + self.fields().len();
        of_the_square + self.progress_planes() + self.overall().len()
    }

    /// Writes small numbers, by place and then by plane. Places that are not cells are all zero.
    pub fn write_planes(self, planes: &mut [u8]) {
        let (pieces, overall, core) = (self.pieces(), self.overall(), &self.state.core);
        let count = planes.len() / self.board().places();
        planes.fill(0);
        for &cell in &self.board().cells {
            let Square { piece, marks, extra } = self.state.square(cell);
            let flags = [true, core.lifted.is_some_and(|lifted| lifted.cell == cell), core.last.to == cell];
            let flags = flags
                .into_iter()
                .chain((0..Marks::COUNT).map(|bit| marks >> bit & 1 != 0))
                .chain(pieces.iter().map(|&other| other == piece));
            let fields =
                self.fields().iter().map(|&(first, width)| (extra >> first & ((1 << width) - 1)) as u8);
            let (own, rest) =
                planes[usize::from(cell) * count..][..count].split_at_mut(count - overall.len());
            own.iter_mut().zip(flags.map(u8::from).chain(fields)).for_each(|(plane, value)| *plane = value);
            rest.copy_from_slice(&overall);
        }
        let first = count - overall.len() - self.progress_planes();
        for (goal, offset) in self.rules.goals.iter().cartesian_product(0..self.rules.colours()) {
            goal.progress(self, (self.mover() + offset) % self.rules.colours(), &mut |cells, lacking| {
                for &cell in cells.iter().filter(|_| lacking < PROGRESS_PLANES) {
                    let begun =
                        &mut planes[usize::from(cell) * count + first + PROGRESS_PLANES * offset + lacking];
                    *begun = MOST_BEGUN.min(*begun + 1);
                }
            });
        }
    }

    /// What a diagram shows on a cell.
    pub fn symbol(self, cell: Cell) -> String {
        let square = self.state.square(cell);
        let text = self
            .rules
            .shared
            .extra
            .as_ref()
            .map(|extra| (extra.text)(self.rules, square))
            .filter(|text| !text.is_empty());
        let is_lifted = self.state.core.lifted.is_some_and(|lifted| lifted.cell == cell);
        text.unwrap_or_else(|| self.rules.symbol(square.piece)) + if is_lifted { "^" } else { "" }
    }

    /// Lines about what is not on the board, and what the symbols mean.
    pub fn notes(self) -> Vec<String> {
        let (shared, core, mut notes) = (&self.rules.shared, &self.state.core, Vec::new());
        let by_colour = |count: &dyn Fn(usize) -> usize| {
            shared
                .colours
                .iter()
                .zip(0..)
                .map(|(name, colour)| format!("{name} {}", count(colour)))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let special = self.pieces().into_iter().filter(|piece| {
            piece.kind() != 0 && self.board().cells.iter().any(|&cell| self.piece(cell) == *piece)
        });
        let key: Vec<_> = special
            .map(|piece| format!("{} {}", self.rules.symbol(piece), shared.kinds[piece.kind()].0))
            .collect();
        notes.extend((!key.is_empty()).then(|| key.join(", ")));
        for (hand, number) in shared.hands.iter().zip(0..) {
            let name = if hand.piece == PieceRule::Own(0) { "stones" } else { &hand.name };
            notes.push(format!("{name} in hand: {}", by_colour(&|colour| core.hands[colour][number].into())));
        }
        notes.extend(
            shared
                .counts_captures
                .then(|| format!("captured by: {}", by_colour(&|colour| core.captures[colour].into()))),
        );
        let scores = self.scores();
        notes
            .extend((!scores.is_empty()).then(|| format!("points: {}", by_colour(&|colour| scores[colour]))));
        for (usage, &value) in shared.registers.iter().zip(&core.registers) {
            notes.push(format!(
                "{}: {}",
                usage.name,
                usage.values.get(usize::from(value)).cloned().unwrap_or_else(|| value.to_string())
            ));
        }
        notes
    }
}

impl Rules {
    pub fn stone_symbol(&self, colour: usize) -> String {
        self.symbol(Piece::stone(colour))
    }

    /// A capital for a colour's stone, followed by the first letter of any other kind. A piece of nobody's is
    /// the shortest start of its name that no other has.
    pub fn symbol(&self, piece: Piece) -> String {
        let (colours, kinds) = (&self.shared.colours, &self.shared.kinds);
        let kind = &kinds[piece.kind()].0;
        match piece.owner() {
            _ if piece.is_empty() => ".".into(),
            Some(colour) => {
                let initial = |name: &str| {
                    [("black", 'X'), ("white", 'O')]
                        .iter()
                        .find(|(known, _)| *known == name)
                        .map_or(name.as_bytes()[0].to_ascii_uppercase().into(), |&(_, letter)| letter)
                };
                let is_taken =
                    colours[..colour].iter().any(|earlier| initial(earlier) == initial(&colours[colour]));
                let letter =
                    if is_taken { char::from(b'1' + colour as u8) } else { initial(&colours[colour]) };
                format!("{letter}{}", if piece.kind() == 0 { "" } else { &kind[..1] })
            }
            None => {
                let others = || {
                    self.shared
                        .pieces
                        .iter()
                        .map(|rule| rule.piece(self, 0))
                        .filter(|other| other.owner().is_none() && *other != piece)
                };
                let is_unique = |&length: &usize| {
                    others().all(|other| !kinds[other.kind()].0.starts_with(&kind[..length]))
                };
                kind[..(1..kind.len()).find(is_unique).unwrap_or(kind.len())].into()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Action, Game, Variant};

    /// The cells of the goals that lack so many pieces, for the colour that moves `offset` turns from now.
    fn begun(game: &str, moves: &str, offset: usize, lacking: usize) -> String {
        let variant: Variant = game.parse().unwrap();
        let (start, count) = (variant.parts().start(0), variant.input_shape().planes);
        let scene = Scene::new(variant.parts(), &start);
        let plane =
            count - scene.overall().len() - scene.progress_planes() + PROGRESS_PLANES * offset + lacking;
        let mut planes = vec![0; count * variant.cell_count()];
        Game::from_actions(&variant, &variant.parse_moves(moves).unwrap()).unwrap().write_planes(&mut planes);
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
