//! A record keeps only the likeliest actions of a policy. Where an untrained network's is nearly flat, that would
//! turn a chance bias, such as a liking for the edge, into a habit that the run may not shed. So a flat policy is
//! first drawn towards the latest moves, where lines are made and blocked.

use moku_games::{Action, Variant};

use crate::record::MOST_POLICY_ENTRIES;

/// A policy is flat if it spreads over more than this many actions, counted by its inverse sum of squares.
const MOST_SPREAD: f32 = 2.0 * MOST_POLICY_ENTRIES as f32;
const LATEST_ACTIONS: usize = 4;

pub(crate) fn focus_if_flat(
    policy: &mut [(Action, f32)],
    variant: &Variant,
    played: impl ExactSizeIterator<Item = Action>,
) {
    if policy.iter().map(|(_, probability)| probability.powi(2)).sum::<f32>() * MOST_SPREAD >= 1.0 {
        return;
    }
    let earlier = played.len().saturating_sub(LATEST_ACTIONS);
    let nearness = variant.nearness(played.skip(earlier), |square| 2.0 / (1.0 + square));
    for (action, probability) in policy.iter_mut() {
        *probability *= nearness(*action);
    }
    let total: f32 = policy.iter().map(|(_, probability)| probability).sum();
    policy.iter_mut().for_each(|(_, probability)| *probability /= total);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_flat_policy_is_drawn_to_the_latest_moves() {
        let variant: Variant = "gomoku-freestyle".parse().unwrap();
        let cell = |x: u16, y: u16| Action(15 * y + x);
        let focused = |count: u16| {
            let mut policy: Vec<_> =
                (0..count).map(|index| (Action(index), 1.0 / f32::from(count))).collect();
            focus_if_flat(&mut policy, &variant, [cell(10, 14)].into_iter());
            policy
        };
        let flat = focused(210);
        assert_eq!(flat.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0, cell(10, 13));
        assert!((flat.iter().map(|(_, probability)| probability).sum::<f32>() - 1.0).abs() < 1e-4);
        assert!(focused(32).iter().all(|&(_, probability)| probability == 1.0 / 32.0));
    }
}
