//! The depth-first search that answers a [`Question`] in any game.

use std::cmp::Reverse;

use moku_base::hash_key;
use moku_games::{Action, Game, Tactic, Variant};

use super::bound::{Bound, Question};
use super::budget::{Halt, Meter};
use super::gravity::Gravity;
use super::lines::Lines;
use super::step;
use super::table::Table;

/// The effort at each node on wins by continuous fours.
const VCF_NODES: u32 = 40;

pub(super) struct Prover {
    table: Table,
    lines: Option<Lines>,
    gravity: Option<Gravity>,
    /// For each seat and action, how often it has been the one that suited.
    history: Vec<Vec<u64>>,
    /// Children and lists of actions to reuse, so that a node allocates nothing.
    spare: Vec<(Game, Vec<Action>)>,
}

impl Prover {
    pub fn new(variant: &Variant, memory: usize) -> Self {
        Self {
            table: Table::new(memory),
            lines: variant.placement().map(|placement| Lines::new(variant, placement)),
            gravity: variant.placement().and_then(|placement| Gravity::new(variant, placement)),
            history: vec![vec![0; variant.policy_size()]; variant.seats()],
            spare: Vec::new(),
        }
    }

    /// Answers a question of one turn or more about an unfinished game. If the answer suits the mover, it comes
    /// with the rest of a turn that achieves it.
    pub fn ask(
        &mut self,
        game: &Game,
        question: Question,
        meter: &mut Meter,
    ) -> Result<(Bound, Vec<Action>), Halt> {
        let (mut child, mover_attacks) = (game.clone(), game.seat() == question.attacker);
        let mut bound = Bound::worst(mover_attacks);
        for action in self.candidates(game, question.attacker) {
            let ends_turn = step(game, action, &mut child);
            bound =
                bound.or_else(self.search(&mut child, question.next(ends_turn), meter)?.before(ends_turn));
            if bound.suits(mover_attacks) {
                let mut turn = vec![action];
                if !ends_turn {
                    let rest = Question::within(question.attacker, bound.turns());
                    turn.extend(self.ask(&child, rest, meter)?.1);
                }
                return Ok((bound, turn));
            }
        }
        Ok((bound, Vec::new()))
    }

    /// The actions worth searching, the likeliest first.
    pub fn candidates(&mut self, game: &Game, attacker: usize) -> Vec<Action> {
        let mut actions = Vec::new();
        let tactic = game.clone().tactics(VCF_NODES, &mut actions);
        if let Some(lines) = self.lines_for(game) {
            lines.read(game, attacker);
            lines.weigh(game.seat() == attacker);
        }
        self.order(game, tactic, &mut actions);
        actions
    }

    /// An opening has state that the stones do not show, and need not respect the symmetries.
    fn lines_for(&mut self, game: &Game) -> Option<&mut Lines> {
        self.lines.as_mut().filter(|_| !game.in_opening())
    }

    fn search(&mut self, game: &mut Game, question: Question, meter: &mut Meter) -> Result<Bound, Halt> {
        meter.tick()?;
        if let Some(outcome) = game.outcome() {
            return Ok(Bound::of(outcome, question.attacker));
        } else if question.turns == 0 {
            return Ok(Bound::Fails(0));
        } else if let Some(gravity) = self.gravity.as_ref().filter(|_| !game.in_opening()) {
            return gravity.ask(game, question, &mut self.table, meter);
        }
        let key = match self.lines_for(game) {
            Some(lines) => lines.read(game, question.attacker),
            None => state_key(game, question),
        };
        if let Some(bound) = self.table.answer(key, question) {
            return Ok(bound);
        }
        let at_least = self.lines_for(game).map(|lines| lines.weigh(game.seat() == question.attacker));
        if let Some(bound) = at_least.filter(|&bound| question.is_answered_by(bound)) {
            return Ok(bound);
        }
        let started = meter.nodes();
        let (mut child, mut actions) = self.spare.pop().unwrap_or_else(|| (game.clone(), Vec::new()));
        let bound = self.expand(game, question, &mut child, &mut actions, meter)?;
        self.spare.push((child, actions));
        self.table.store(key, bound, meter.nodes() - started);
        Ok(bound)
    }

    fn expand(
        &mut self,
        game: &mut Game,
        question: Question,
        child: &mut Game,
        actions: &mut Vec<Action>,
        meter: &mut Meter,
    ) -> Result<Bound, Halt> {
        let (seat, mover_attacks) = (game.seat(), game.seat() == question.attacker);
        let tactic = game.tactics(VCF_NODES, actions);
        // A tactic counts actions, of which a turn has at least one.
        let decided = match (tactic, mover_attacks) {
            (Tactic::Win(_, length), true) | (Tactic::Loss(_, length), false) => Some(Bound::Wins(length)),
            (Tactic::Win(..), false) | (Tactic::Loss(..), true) => Some(Bound::NEVER),
            (Tactic::Open, _) => None,
        };
        if let Some(bound) = decided.filter(|&bound| question.is_answered_by(bound)) {
            return Ok(bound);
        }
        self.order(game, tactic, actions);

        // Without lines to go by, a glance at every child finds the wins at once and the known transpositions.
        if self.lines.is_none() && question.turns > 1 {
            for &action in actions.iter() {
                meter.tick()?;
                let ends_turn = step(game, action, child);
                let known = match child.outcome() {
                    Some(outcome) => Some(Bound::of(outcome, question.attacker)),
                    None => self.table.answer(state_key(child, question), question.next(ends_turn)),
                };
                if let Some(bound) = known.filter(|bound| bound.suits(mover_attacks)) {
                    return Ok(bound.before(ends_turn));
                }
            }
        }
        let mut bound = Bound::worst(mover_attacks);
        for &action in actions.iter() {
            let ends_turn = step(game, action, child);
            bound = bound.or_else(self.search(child, question.next(ends_turn), meter)?.before(ends_turn));
            if bound.suits(mover_attacks) {
                if let Some(count) = self.history[seat].get_mut(action.index()) {
                    *count += 1;
                }
                break;
            }
        }
        Ok(bound)
    }

    /// Orders what [`Game::tactics`] left in `actions`. A decided position is searched only for its length, with all
    /// its actions. The lines, if any, must have weighed the position.
    fn order(&mut self, game: &Game, tactic: Tactic, actions: &mut Vec<Action>) {
        if tactic != Tactic::Open {
            game.fill_legal(actions);
        }
        match self.lines_for(game) {
            Some(lines) => lines.order(actions),
            None => actions.sort_by_key(|action| Reverse(self.history[game.seat()].get(action.index()))),
        }
        if let Tactic::Win(first, _) | Tactic::Loss(first, _) = tactic {
            actions.sort_by_key(|&action| action != first);
        }
    }
}

fn state_key(game: &Game, question: Question) -> u64 {
    game.state_key() ^ hash_key(3 << 40 | question.attacker as u64)
}
