//! The threat search's share of each spell: attack at the root, defence after the move to be played, and both further
//! along the principal variation.

use std::sync::atomic::Ordering::Relaxed;

use moku_games::{Action, Game};

use super::root::Root;
use super::score::{self, WIN};
use super::table::Entry;
use super::worker::Worker;
use crate::{Allowance, ThreatSearch};

/// The part of the share that each position of the line gets, from the root on.
const PARTS: [f32; 4] = [0.45, 0.4, 0.08, 0.07];
/// Until so many simulations the time is better spent on alpha-beta.
const FIRST_SIMULATIONS: u32 = 4000;
/// With this expected score the mover likely has a win, and from the start its positions get so many times their part.
const PROMISING: f32 = 0.8;
const BOOST: f32 = 5.0;
/// After a move has lost to threats, each of the next gets at least so many positions to lose in the same way.
const NODES_FOR_A_SIBLING: u32 = 300;
/// A win that is proved deserves an entry that lasts.
const DEPTH_OF_A_WIN: f32 = 100.0;

/// `simulations` are those of the spell.
pub(super) fn look_along_the_line(
    prover: &mut ThreatSearch,
    root: &mut Root,
    worker: &Worker,
    start: &Game,
    simulations: u32,
) {
    let (spell, first) = (worker.spell, root.moves[0]);
    let share = spell.params.threat_share * simulations as f32;
    let is_late = spell.simulations.load(Relaxed) >= FIRST_SIMULATIONS;
    if share == 0.0 || root.is_complete() {
        return;
    }
    let mut look = |game: &Game, lost: &mut dyn Iterator<Item = Action>, last: Action, nodes: f32| {
        let like = prover.won_sibling(game, last, lost);
        let nodes = (nodes as u32).max(if like.is_some() { NODES_FOR_A_SIBLING } else { 0 });
        let allowance = Allowance { nodes, is_stopped: spell.is_stopped };
        let win = game.outcome().is_none().then(|| prover.find_win(game, like, allowance))??;
        let (lower, key) = (WIN - f32::from(win.length), game.hash());
        spell.table.put(&Entry { lower, best: win.action, depth: DEPTH_OF_A_WIN, ..Entry::new(key) });
        Some((win.action, lower))
    };
    let promise = |ply: usize| {
        let is_promising = score::to_value(first.score.unwrap_or(0.0), 0.0, 0).score(ply % 2, 2) >= PROMISING;
        share * PARTS[ply] * if is_promising { BOOST } else { is_late.into() }
    };
    if let Some((action, score)) = look(start, &mut std::iter::empty(), first.step.action, promise(0)) {
        return root.settle(action, score);
    }
    // The moves of a lost position fall one after another.
    let mut game = loop {
        let (action, mut game) = (root.moves[0].step.action, start.clone());
        game.play_unchecked(action);
        let lost = &mut root.moves.iter().filter(|one| one.is_lost()).map(|one| one.step.action);
        match look(&game, lost, action, promise(1)) {
            Some((_, score)) => root.settle(action, score::earlier(score)),
            None => break game,
        }
        if root.is_complete() || (spell.is_stopped)() {
            return;
        }
    };
    for ply in 2..PARTS.len() {
        let Some(entry) = spell.table.get(game.hash()).filter(|entry| entry.count > 0) else { return };
        if game.try_play(entry.best).is_err()
            || look(&game, &mut std::iter::empty(), entry.best, promise(ply)).is_some()
        {
            return;
        }
    }
}
