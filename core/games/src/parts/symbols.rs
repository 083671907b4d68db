//! How a position of the general engine looks to a person.

use super::prelude::*;

impl StateView<'_> {
    /// Each piece that can appear, the colours' from the mover onward.
    pub fn pieces(self) -> Vec<Piece> {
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

    /// What a diagram shows on a cell.
    pub fn symbol(self, cell: Cell) -> String {
        let square = self.state.square(cell);
        let extra = self.rules.shared.extra.as_ref();
        let text = extra.map(|extra| (extra.text)(self.rules, square)).filter(|text| !text.is_empty());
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
                .join(", ")
        };
        let special = self.pieces().into_iter().filter(|piece| {
            piece.kind() != 0 && self.board().cells.iter().any(|&cell| self.piece(cell) == *piece)
        });
        let explain = |piece| format!("{} {}", self.rules.symbol(piece), shared.kinds[Piece::kind(piece)].0);
        notes.extend(Some(special.map(explain).join(", ")).filter(|key| !key.is_empty()));
        for (hand, number) in shared.hands.iter().zip(0..) {
            let name = if hand.piece == PieceRule::Own(0) { "stones" } else { &hand.name };
            notes.push(format!("{name} in hand: {}", by_colour(&|colour| core.hands[colour][number].into())));
        }
        if shared.counts_captures {
            notes.push(format!("captured by: {}", by_colour(&|colour| core.captures[colour].into())));
        }
        let scores = self.scores();
        if !scores.is_empty() {
            notes.push(format!("points: {}", by_colour(&|colour| scores[colour])));
        }
        for (usage, &value) in shared.registers.iter().zip(&core.registers) {
            let text = usage.values.get(usize::from(value)).cloned().unwrap_or_else(|| value.to_string());
            notes.push(format!("{}: {text}", usage.name));
        }
        notes
    }
}

impl Rules {
    /// A capital for a colour's stone, followed by the first letter of any other kind. A piece of nobody's is
    /// the shortest start of its name that no other has.
    pub fn symbol(&self, piece: Piece) -> String {
        let (colours, kinds) = (&self.shared.colours, &self.shared.kinds);
        let kind = &kinds[piece.kind()].0;
        match piece.owner() {
            _ if piece.is_empty() => ".".into(),
            Some(colour) => {
                let initial = |name: &str| match name {
                    "black" => 'X',
                    "white" => 'O',
                    _ => name.as_bytes()[0].to_ascii_uppercase().into(),
                };
                let is_taken =
                    colours[..colour].iter().any(|earlier| initial(earlier) == initial(&colours[colour]));
                let letter =
                    if is_taken { char::from(b'1' + colour as u8) } else { initial(&colours[colour]) };
                format!("{letter}{}", if piece.kind() == 0 { "" } else { &kind[..1] })
            }
            None => {
                let all = self.shared.pieces.iter().map(|rule| rule.piece(self, 0));
                let others = all.filter(|other| other.owner().is_none() && *other != piece);
                let is_unique = |&length: &usize| {
                    others.clone().all(|other| !kinds[other.kind()].0.starts_with(&kind[..length]))
                };
                kind[..(1..kind.len()).find(is_unique).unwrap_or(kind.len())].into()
            }
        }
    }
}
