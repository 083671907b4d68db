//! A position with all its mirror images, so that a book knows them as one.

use itertools::Itertools;

use crate::{Action, Game, Variant};

/// A position that was reached from the start, under each symmetry that keeps the start.
#[derive(Clone)]
pub struct Images {
    /// Each with its symmetry. The first is the position itself.
    all: Vec<(usize, Game)>,
    /// The actions that led to it.
    pub history: Vec<Action>,
}

/// After a protocol it no longer matters which seat holds which colour.
pub(super) fn key_of(game: &Game) -> u64 {
    if game.in_opening() { game.hash() } else { game.position().hash() }
}

impl Variant {
    /// The symmetries that leave the start as it is.
    pub fn symmetries_of_start(&self) -> Vec<usize> {
        let start = Game::new(self).hash();
        (0..self.symmetry_count()).filter(|&symmetry| Game::turned(self, symmetry).hash() == start).collect()
    }
}

impl Images {
    /// Of the start.
    pub fn start(variant: &Variant) -> Self {
        let start = Game::new(variant);
        let legal = start.legal();
        // On a board with an even side, most symmetries move the zones of a protocol.
        let keeps_zones = |&symmetry: &usize| {
            !start.in_opening()
                || legal.iter().all(|&action| legal.contains(&variant.transform(action, symmetry)))
        };
        let all = variant
            .symmetries_of_start()
            .into_iter()
            .filter(keeps_zones)
            .map(|symmetry| (symmetry, start.clone()));
        Self { all: all.collect(), history: Vec::new() }
    }

    pub(super) fn all(&self) -> &[(usize, Game)] {
        &self.all
    }

    /// The position itself.
    pub fn game(&self) -> &Game {
        &self.all[0].1
    }

    /// Plays a legal action.
    pub fn play(&mut self, action: Action) {
        for (symmetry, game) in &mut self.all {
            game.play_unchecked(game.variant().transform(action, *symmetry));
        }
        self.history.push(action);
    }

    /// The position after a legal action.
    pub fn after(&self, action: Action) -> Self {
        let mut next = self.clone();
        next.play(action);
        next
    }

    /// The same for all its images.
    pub fn form(&self) -> Form<'_> {
        let least =
            self.all.iter().map(|(symmetry, game)| (key_of(game), *symmetry)).min_set_by_key(|one| one.0);
        Form { key: least[0].0, game: self.game(), symmetries: least.into_iter().map(|one| one.1).collect() }
    }
}

/// The one image that stands for all.
pub struct Form<'a> {
    /// Its hash.
    pub key: u64,
    game: &'a Game,
    /// Those that lead to it.
    symmetries: Vec<usize>,
}

impl Form<'_> {
    /// An action of the position as the form has it. Actions that mirror each other become one.
    pub fn inward(&self, action: Action) -> Action {
        let image = |&symmetry: &usize| self.game.variant().transform(action, symmetry);
        self.symmetries.iter().map(image).min().unwrap_or(action)
    }

    /// A legal action of the position that the form has as `action`.
    pub fn outward(&self, action: Action) -> Option<Action> {
        let (variant, symmetry) = (self.game.variant(), self.symmetries[0]);
        let legal = self.game.legal();
        let direct = legal.iter().find(|&&own| variant.transform(own, symmetry) == action);
        direct.or_else(|| legal.iter().find(|&&own| self.inward(own) == action)).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(game: &str, moves: &str) -> Images {
        let variant: Variant = game.parse().unwrap();
        let actions = variant.parse_moves(moves).unwrap();
        actions.into_iter().fold(Images::start(&variant), |images, action| images.after(action))
    }

    #[test]
    fn a_reply_follows_its_position_into_the_mirror() {
        let [one, other] = ["a1 b1", "c3 c2"].map(|moves| after("tic-tac-toe", moves));
        let variant = one.game().variant();
        assert_eq!(one.form().key, other.form().key);
        let reply = one.form().inward(variant.parse_moves("a2").unwrap()[0]);
        assert_eq!(variant.name(other.form().outward(reply).unwrap()), "b3");
        assert_ne!(one.form().key, after("tic-tac-toe", "a1 b2").form().key);
    }

    #[test]
    fn both_choices_of_colour_lead_to_one_position() {
        let key = |moves| after("tic-tac-toe:opening=pie", moves).form().key;
        assert_eq!(key("a1 take-black"), key("c1 take-white"));
        assert_ne!(key("a1 take-black"), key("a1"));
    }

    #[test]
    fn zones_off_the_centre_keep_only_their_own_symmetries() {
        assert_eq!(
            ["gomoku:opening=pro", "gomoku:size=14,opening=pro"].map(|game| after(game, "").all.len()),
            [8, 2]
        );
    }
}
