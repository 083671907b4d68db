//! What a search learns about its network's policy as it goes, like the history heuristic of chess programs.

use moku_games::Action;

const SLOTS: usize = 1 << 11;
const RATE: f32 = 0.05;
/// Each step also takes this share of its size from a bonus for each unit of it, which bounds the bonus.
const DECAY: f32 = 0.04;

/// A move with its *surprise*, the negative logarithm of its prior.
pub(super) type Ranked = (Action, f32);

/// A place for a seat's action in a list of so many.
#[inline]
pub(super) fn slot(seat: usize, action: Action, slots: usize) -> usize {
    (2 * action.index() + seat) % slots
}

/// A bonus to the logit of each move of each seat, wherever it is played.
pub(super) struct History(Vec<f32>);

impl History {
    pub fn new() -> Self {
        Self(vec![0.0; SLOTS])
    }

    /// Gives `moves` their bonuses, and puts the likeliest first.
    #[inline]
    pub fn rank(&self, seat: usize, moves: &mut [Ranked]) {
        moves.iter_mut().for_each(|(action, surprise)| *surprise -= self.0[slot(seat, *action, SLOTS)]);
        let total = moves.iter().map(|(_, surprise)| (-surprise).exp()).sum::<f32>().ln();
        moves.iter_mut().for_each(|(_, surprise)| *surprise += total);
        moves.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
    }

    /// One step down the cross-entropy of ranked `moves`, of which the search chose `best`.
    #[inline]
    pub fn learn(&mut self, seat: usize, moves: &[Ranked], best: Action) {
        for &(action, surprise) in moves {
            let (error, bonus) =
                (f32::from(action == best) - (-surprise).exp(), &mut self.0[slot(seat, action, SLOTS)]);
            *bonus += RATE * (error - DECAY * error.abs() * *bonus);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_that_keeps_being_best_comes_first_for_its_seat_alone() {
        let mut history = History::new();
        let ranked = |history: &History, seat| {
            let mut moves = [(Action(3), 0.1), (Action(8), 2.4)];
            history.rank(seat, &mut moves);
            moves
        };
        for _ in 0..50 {
            history.learn(1, &ranked(&history, 1), Action(8));
        }
        assert_eq!([0, 1].map(|seat| ranked(&history, seat)[0].0), [Action(3), Action(8)]);
        let total: f32 = ranked(&history, 1).iter().map(|(_, surprise)| (-surprise).exp()).sum();
        assert!((total - 1.0).abs() < 1e-5);
    }
}
