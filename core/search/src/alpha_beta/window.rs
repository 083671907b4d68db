//! The scores that are of interest at a position, and how far a search's result is believed.

use super::score::{FORCED, GRAIN};

/// The share of a position's own score in its result, after a search of no depth.
const OWN_SHARE: f32 = 0.3;
/// The square of the depth at which that share is halved.
const HALVING_SQUARE: f32 = 2.5;
/// A search that ends at its first good move is believed for only this part of its lead over the window.
const LEAD_BELIEVED: f32 = 0.1;
/// A bound beyond this asks about forced results alone.
const MOST_PLAIN_BOUND: f32 = 20.0;

/// For the mover.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub alpha: f32,
    pub beta: f32,
}

impl Window {
    #[inline]
    pub fn is_open(self) -> bool {
        self.beta - self.alpha > 2.0 * GRAIN
    }

    /// Asks only whether the score is above alpha.
    #[inline]
    pub fn null(self) -> Self {
        Self { beta: self.alpha + GRAIN, ..self }
    }
}

/// Mixes a position's own score into its best move's. The best of a few noisy scores is too high, and a mean of two
/// is less noisy.
pub(super) struct Blend {
    own: f32,
    share: f32,
    /// The position's.
    window: Window,
}

impl Blend {
    #[inline]
    pub fn new(own: f32, depth: f32, window: Window) -> Self {
        Self { own, share: OWN_SHARE * HALVING_SQUARE / (HALVING_SQUARE + depth * depth), window }
    }

    /// The scores of the best move with which the position's falls within its window.
    #[inline]
    pub fn window_for_moves(&self) -> Window {
        let [alpha, beta] = [self.window.alpha, self.window.beta].map(|bound| {
            if bound.abs() < MOST_PLAIN_BOUND {
                (bound - self.share * self.own) / (1.0 - self.share)
            } else {
                bound
            }
        });
        if self.window.is_open() { Window { alpha, beta } } else { Window { alpha, beta }.null() }
    }

    /// The position's score, if its moves gave `best`. Rounding never carries it across a bound.
    #[inline]
    pub fn score(&self, best: f32) -> f32 {
        let (moves, Window { alpha, beta }) = (self.window_for_moves(), self.window);
        let mixed = best + self.share * (self.own - best);
        if best.abs() > FORCED {
            best
        } else if best <= moves.alpha {
            mixed.min(alpha)
        } else if best >= moves.beta && beta.abs() < MOST_PLAIN_BOUND {
            beta + LEAD_BELIEVED * (mixed - beta).max(0.0)
        } else {
            mixed
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::alpha_beta::score::{PRESUMED, PROVEN, WIN};

    #[test]
    fn a_score_lies_on_the_same_side_of_its_window_as_the_best_move_of_theirs() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let [own, best, bound] = [(); 3].map(|()| 12.0 * rng.f32() - 6.0);
            let alpha = [bound, bound, -PROVEN, -PRESUMED, PRESUMED][rng.usize(..5)];
            let window = Window { alpha, beta: [alpha + GRAIN, alpha + 0.5, PROVEN][rng.usize(..3)] };
            let blend = Blend::new(own, 5.0 * rng.f32(), window);
            let moves = blend.window_for_moves();
            assert_eq!(moves.is_open(), window.is_open());
            for best in [best, moves.alpha, moves.beta] {
                let score = blend.score(best);
                assert_eq!((score <= alpha, score >= window.beta), (best <= moves.alpha, best >= moves.beta));
            }
            assert_eq!([WIN, -PRESUMED].map(|forced| blend.score(forced)), [WIN, -PRESUMED]);
        }
    }

    #[test]
    fn a_deeper_search_is_believed_more() {
        let score = |depth| Blend::new(0.0, depth, Window { alpha: -3.0, beta: 3.0 }).score(1.0);
        assert!(0.5 < score(0.5) && score(0.5) < score(5.0) && score(5.0) < 1.0);
    }
}
