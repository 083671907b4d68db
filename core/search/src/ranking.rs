//! From a leaf's logits to a node's moves.

use moku_games::Action;

use crate::Leaf;
use crate::tree::Move;

/// Lists that are kept from leaf to leaf, so that ranking allocates nothing.
#[derive(Default)]
pub(crate) struct Ranking {
    pub keys: Vec<u64>,
    pub moves: Vec<Move>,
}

impl Ranking {
    /// The leaf's best `most` actions within `range` of the best logit, best first, with their priors. Logits are
    /// first divided by `temperature`.
    pub fn rank(&mut self, leaf: &Leaf, most: usize, range: f32, temperature: f32) -> &mut [Move] {
        let Leaf { actions, logits, .. } = leaf;
        self.moves.clear();
        if logits.iter().all(|&logit| logit == logits[0]) {
            let count = actions.len().min(most);
            self.moves.extend(actions[..count].iter().map(|&action| Move::new(action, 1.0 / count as f32)));
            return &mut self.moves;
        }
        let (best, coldness) = (largest(logits), 1.0 / temperature);
        // Floats that are not negative sort as their bits do, and integers sort much faster.
        self.keys.resize(actions.len() + 1, 0);
        let (keys, gap, mut count) = (&mut self.keys[..], |logit: f32| (best - logit) * coldness, 0);
        let mut sift = |actions: &[Action], logits: &[f32]| {
            for (action, &logit) in actions.iter().zip(logits) {
                keys[count] = u64::from(gap(logit).to_bits()) << 16 | u64::from(action.0);
                count += usize::from(gap(logit) <= range);
            }
        };
        // Most actions are far out of range, which vector instructions see for eight at a time.
        let ((action_chunks, other_actions), (chunks, others)) =
            (actions.as_chunks::<8>(), logits.as_chunks::<8>());
        for (actions, logits) in action_chunks.iter().zip(chunks) {
            if logits.iter().fold(false, |any, &logit| any | (gap(logit) <= range)) {
                sift(actions, logits);
            }
        }
        sift(other_actions, others);
        if count > most {
            self.keys[..count].select_nth_unstable(most);
        }
        let ranked = &mut self.keys[..count.clamp(1, most)];
        ranked.sort_unstable();
        let mut total = 0.0;
        for key in ranked.iter_mut() {
            let weight = (-f32::from_bits((*key >> 16) as u32)).exp().max(1e-20);
            *key = u64::from(weight.to_bits()) << 16 | *key & 0xffff;
            total += weight;
        }
        let to_move = |&key: &u64| Move::new(Action(key as u16), f32::from_bits((key >> 16) as u32) / total);
        self.moves.extend(ranked.iter().map(to_move));
        &mut self.moves
    }
}

/// Eight running maxima, which the compiler turns into vector instructions.
#[inline]
pub(crate) fn largest(values: &[f32]) -> f32 {
    let larger = |a: f32, b: f32| if b > a { b } else { a };
    let (chunks, rest) = values.as_chunks::<8>();
    let lanes =
        chunks.iter().fold([f32::MIN; 8], |lanes, chunk| std::array::from_fn(|i| larger(lanes[i], chunk[i])));
    lanes.iter().chain(rest).copied().fold(f32::MIN, larger)
}
