//! What a search learns about its network's errors as it goes, like the correction history of chess programs.
//!
//! A small network misjudges a local fight in the same way wherever the rest of the board stands. The last moves, and
//! the reply that it likes, name that fight.

use moku_base::hash_key;
use moku_games::Action;

const SLOTS: usize = 1 << 15;
/// Of the last two moves, of the last one, and of the last one with the network's favourite reply.
const WEIGHTS: [f32; 3] = [0.3, 0.14, 0.4];
const MOST_ERROR: f32 = 1.5;
/// A search moves its slots this far towards its error for each unit of depth, up to the most.
const RATE: f32 = 0.1;
const MOST_RATE: f32 = 0.6;

pub(super) type Slots = [usize; 3];

/// Running means of the search's score less the network's.
pub(super) struct Corrections(Vec<f32>);

impl Corrections {
    pub fn new() -> Self {
        Self(vec![0.0; SLOTS])
    }

    /// `last` has the last move first.
    #[inline]
    pub fn slots(seat: usize, last: [Action; 2], favourite: Action) -> Slots {
        let slot = |kind: u64, other: Action| {
            hash_key((2 * kind + seat as u64) << 32 | u64::from(last[0].0) << 16 | u64::from(other.0))
                as usize
                % SLOTS
        };
        [slot(0, last[1]), slot(1, last[0]), slot(2, favourite)]
    }

    #[inline]
    pub fn get(&self, slots: Slots) -> f32 {
        slots.iter().zip(WEIGHTS).map(|(&slot, weight)| weight * self.0[slot]).sum()
    }

    #[inline]
    pub fn learn(&mut self, slots: Slots, error: f32, depth: f32) {
        let (error, rate) = (error.clamp(-MOST_ERROR, MOST_ERROR), (RATE * depth).min(MOST_RATE));
        slots.into_iter().for_each(|slot| self.0[slot] += rate * (error - self.0[slot]));
    }
}
