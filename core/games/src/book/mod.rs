//! Prepared moves, which a player makes without a search.

mod images;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Action, Game, Variant};
use images::key_of;
pub use images::{Form, Images};

/// By the moves that lead to a position, the replies to it with their weights. Mirror images need not be listed.
pub type BookLines = BTreeMap<String, BTreeMap<String, u32>>;

/// A book as a weight file holds it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredBook {
    /// As [`Variant::to_stored`], with its opening protocol.
    pub game: String,
    /// From the start of that game.
    pub lines: BookLines,
}

/// The books for one set of rules, under any of its opening protocols. Lines are filed by their [`Game::symmetric_hash`], and
/// mirrored only when a position has that.
#[derive(Default)]
pub struct Book(FxHashMap<u64, Vec<Line>>);

struct Line {
    start: Arc<Images>,
    actions: Vec<Action>,
    replies: Vec<(Action, u32)>,
}

/// Once a protocol is over, it does not matter which it was.
fn place_of(game: &Game) -> (&'static str, u64) {
    (if game.in_opening() { game.variant().opening().id } else { "" }, key_of(game))
}

impl Book {
    /// Those of the `stored` books that are for the rules of `variant`. Where two have a position, the first counts.
    pub fn of(stored: &[StoredBook], variant: &Variant) -> Result<Self> {
        let mut book = Self::default();
        for StoredBook { game, lines } in stored {
            let own = Variant::from_stored(game)?;
            if own.has_rules_of(variant) {
                book.add(&own, lines)?;
            }
        }
        Ok(book)
    }

    /// Adds lines, which count for the positions that it lacks.
    pub fn add(&mut self, variant: &Variant, lines: &BookLines) -> Result<()> {
        let start = Arc::new(Images::start(variant));
        for (moves, replies) in lines {
            let actions = variant.parse_moves(moves)?;
            let parse =
                |(name, &weight): (&String, &u32)| anyhow::Ok((variant.parse_move(name)?, weight.max(1)));
            let replies = replies.iter().map(parse).try_collect()?;
            let alike = self.0.entry(Game::from_actions(variant, &actions)?.symmetric_hash()).or_default();
            alike.push(Line { start: start.clone(), actions, replies });
        }
        Ok(())
    }

    /// Whether it has a move for `game`.
    pub fn knows(&self, game: &Game) -> bool {
        !self.replies(game).is_empty()
    }

    /// One of its moves for `game`, drawn by their weights, with the chance that it had.
    pub fn reply(&self, game: &Game, rng: &mut Rng) -> Option<(Action, f32)> {
        let replies = self.replies(game);
        let total: u64 = replies.iter().map(|&(_, weight)| u64::from(weight)).sum();
        let mut ticket = (total > 0).then(|| rng.u64(..total))? as i64;
        let (action, weight) = replies.into_iter().find(|&(_, weight)| {
            ticket -= i64::from(weight);
            ticket < 0
        })?;
        Some((action, weight as f32 / total as f32))
    }

    /// Only legal ones, whatever a file says and even if two positions share a hash.
    fn replies(&self, game: &Game) -> Vec<(Action, u32)> {
        let Some(alike) = (!self.0.is_empty()).then(|| self.0.get(&game.symmetric_hash())).flatten() else {
            return Vec::new();
        };
        let (mut replies, legal) =
            (alike.iter().find_map(|line| line.replies_in(game)).unwrap_or_default(), game.legal());
        replies.retain(|(action, _)| legal.contains(action));
        replies
    }
}

impl Line {
    /// If it leads to a mirror image of `game`.
    fn replies_in(&self, game: &Game) -> Option<Vec<(Action, u32)>> {
        let mut images = Images::clone(&self.start);
        self.actions.iter().for_each(|&action| images.play(action));
        let (symmetry, _) = images.all().iter().find(|(_, image)| place_of(image) == place_of(game))?;
        Some(
            self.replies
                .iter()
                .map(|&(action, weight)| (game.variant().transform(action, *symmetry), weight))
                .collect(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored(game: &str, lines: &[(&str, &[(&str, u32)])]) -> StoredBook {
        let weigh =
            |replies: &[(&str, u32)]| replies.iter().map(|&(name, weight)| (name.into(), weight)).collect();
        let lines = lines.iter().map(|&(moves, replies)| (moves.into(), weigh(replies))).collect();
        StoredBook { game: game.into(), lines }
    }

    fn reply(book: &Book, game: &str, moves: &str) -> Option<String> {
        let variant: Variant = game.parse().unwrap();
        let (action, _) = book.reply(&Game::from_moves(&variant, moves).unwrap(), &mut Rng::with_seed(1))?;
        Some(variant.name(action))
    }

    #[test]
    fn a_reply_is_found_in_a_mirror_after_other_moves_and_in_a_set_up_position() {
        let variant = "gomoku".parse().unwrap();
        let lines = stored("gomoku", &[("h8 i8 h9 a1", &[("h10", 1)]), ("h8 i9", &[("j8", 1)])]);
        let book = Book::of(&[lines], &variant).unwrap();
        assert_eq!(reply(&book, "gomoku", "h7 a15 h8 i8").as_deref(), Some("h6"));
        assert_eq!(reply(&book, "gomoku", "h8 i9").as_deref(), Some("j8"));
        assert_eq!(reply(&book, "gomoku", "h8 i8"), None);
        let cell = |name| variant.parse_move(name).unwrap();
        assert!(book.knows(&Game::set_up(&variant, &[(cell("g7"), 1), (cell("h8"), 0)], 0).unwrap()));
        assert!(!book.knows(&Game::set_up(&variant, &[(cell("g7"), 1), (cell("h8"), 0)], 1).unwrap()));
    }

    #[test]
    fn in_every_game_a_random_line_is_known_in_all_its_images() {
        let mut rng = Rng::with_seed(1);
        for entry in crate::catalogue() {
            let variant: Variant = entry.id.parse().unwrap();
            let (mut images, mut book) = (Images::start(&variant), Book::default());
            while let Some(action) = rng.choice(images.game().legal()).filter(|_| images.history.len() < 12) {
                let line = (variant.format_moves(&images.history), [(variant.name(action), 1)].into());
                book.add(&variant, &[line].into()).unwrap();
                assert!(images.all().iter().all(|(_, image)| book.knows(image)), "{variant}");
                images.play(action);
            }
        }
    }

    #[test]
    fn each_protocol_and_each_game_has_its_own_start() {
        let starts = [
            ("renju", "g7"),
            ("gomoku", "h8"),
            ("gomoku:opening=swap2", "b2"),
            ("gomoku:opening=swap", "c3"),
        ];
        let books = starts.map(|(game, first)| stored(game, &[("", &[(first, 1)])]));
        let book = Book::of(&books, &"gomoku".parse().unwrap()).unwrap();
        for (game, first) in &starts[1..] {
            assert_eq!(reply(&book, game, "").as_deref(), Some(*first), "{game}");
        }
        assert_eq!(reply(&book, "gomoku:opening=pie", ""), None);
    }

    #[test]
    fn legal_replies_come_as_often_as_their_weights_say() {
        let variant = "tic-tac-toe".parse().unwrap();
        let lines = stored("tic-tac-toe", &[("a1", &[("a1", 96), ("b2", 3), ("c3", 1)])]);
        let (book, mut rng) = (Book::of(&[lines], &variant).unwrap(), Rng::with_seed(1));
        let game = Game::from_moves(&variant, "a1").unwrap();
        let counts = (0..4000).map(|_| variant.name(book.reply(&game, &mut rng).unwrap().0)).counts();
        assert!(counts.len() == 2 && counts["c3"].abs_diff(1000) < 100, "{counts:?}");
    }

    #[test]
    fn an_illegal_line_is_refused() {
        let lines = stored("tic-tac-toe", &[("a1 a1", &[("b2", 1)])]);
        assert!(Book::of(&[lines], &"tic-tac-toe".parse().unwrap()).is_err());
    }
}
