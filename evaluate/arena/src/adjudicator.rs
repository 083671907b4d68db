//! Ending a game on whose result both players agree.

use moku_games::{Game, Outcome};

use crate::referee::Observer;

/// A seat has won when so many scores in a row give it at least so much.
const WIN: (usize, f32) = (4, 0.9);
/// A game is drawn when so many scores in a row are at most so far from even...
const DRAW: (usize, f32) = (8, 0.1);
/// ...and it has had a turn for every so many cells, since a balanced opening is even too.
const CELLS_FOR_A_TURN: usize = 3;

/// Watches a game of two seats.
#[derive(Default)]
pub(crate) struct Adjudicator {
    /// Who gave each score, and what it leaves the first seat.
    scores: Vec<(usize, f32)>,
}

impl Adjudicator {
    fn agree(&self, count: usize, holds: impl Fn(f32) -> bool) -> bool {
        self.scores.rchunks_exact(count).next().is_some_and(|latest| {
            latest.iter().all(|&(_, score)| holds(score))
                && latest.iter().any(|&(seat, _)| seat != latest[0].0)
        })
    }

    fn result(&self, game: &Game) -> Option<Outcome> {
        let is_late = CELLS_FOR_A_TURN * game.plies() as usize >= game.variant().cells().len();
        let is_drawn = is_late && self.agree(DRAW.0, |score| (score - 0.5).abs() <= DRAW.1);
        let has_won = |&seat: &u8| self.agree(WIN.0, |score| (score - f32::from(seat)).abs() >= WIN.1);
        (0..2).find(has_won).map(Outcome::Win).or(is_drawn.then_some(Outcome::Draw))
    }
}

impl Observer for Option<Adjudicator> {
    fn adjudicate(&mut self, game: &Game, seat: usize, score: f32) -> Option<Outcome> {
        let adjudicator = self.as_mut()?;
        adjudicator.scores.push((seat, if seat == 0 { score } else { 1.0 - score }));
        adjudicator.result(game)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The result after the `scores`, each with the seat whose own it is.
    fn after(moves: &str, scores: &[(usize, f32)]) -> Option<Outcome> {
        let game = Game::from_moves(&"tic-tac-toe".parse().unwrap(), moves).unwrap();
        let mut adjudicator = Some(Adjudicator::default());
        scores.iter().fold(None, |_, &(seat, score)| adjudicator.adjudicate(&game, seat, score))
    }

    #[test]
    fn a_win_needs_both_players_to_see_it_and_keep_to_it() {
        let agreed = [(0, 0.02), (1, 0.97)].repeat(2);
        assert_eq!(after("", &agreed), Some(Outcome::Win(1)));
        assert_eq!(after("", &[(1, 0.0), (0, 1.0)].repeat(2)), Some(Outcome::Win(0)));
        assert_eq!(after("", &agreed[1..]), None);
        assert_eq!(after("", &[(0, 1.0), (1, 1.0)].repeat(9)), None);
        assert_eq!(after("", &[(0, 1.0)].repeat(9)), None);
        assert_eq!(after("", &[&agreed[1..], &[(0, 0.2)], &agreed[1..]].concat()), None);
    }

    #[test]
    fn even_scores_make_a_draw_only_late() {
        let even = [(0, 0.52), (1, 0.47)].repeat(4);
        assert_eq!(after("a1 b2", &even), None);
        assert_eq!(after("a1 b2 c3", &even), Some(Outcome::Draw));
        assert_eq!(after("a1 b2 c3", &even[1..]), None);
    }
}
