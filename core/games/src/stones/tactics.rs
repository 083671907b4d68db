//! Exact shortcuts: wins that need no search, and moves that need none because they lose at once.

use super::goal::{Goal, LineBits};
use super::threats::{NOWHERE, Stops, Threat, Threats, distinct_holes, through};
use super::{Restriction, Rules, Stones};
use crate::Action;

/// What the rules alone show about a position. Lengths count the actions of both sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tactic {
    /// The seat to act wins by this action, within this many.
    Win(Action, u16),
    /// The other seat of two wins within this many actions, whatever is played. The action is a legal one.
    Loss(Action, u16),
    /// Nothing is decided.
    Open,
}

impl Stones {
    /// See [`crate::Game::tactics`].
    pub fn tactics(&mut self, rules: &Rules, vcf_nodes: u32, actions: &mut Vec<Action>) -> Tactic {
        let definition = &rules.definition;
        let [mut own_fours, mut own_threes] = [Threats::new(), Threats::new()];
        self.find_threats(rules, self.mover(), &mut own_fours, &mut own_threes);
        if let Some(cell) = distinct_holes(&own_fours).find(|&cell| self.is_supported(rules, cell)) {
            return Tactic::Win(Action(cell), 1);
        }
        if definition.colours > 2 || own_fours.is_full() {
            self.push_legal(rules, actions);
            return Tactic::Open;
        }
        let [mut fours, mut threes] = [Threats::new(), Threats::new()];
        self.find_threats(rules, 1 - self.mover(), &mut fours, &mut threes);

        let length_if_lost = if definition.restriction == Restriction::Gravity {
            actions.extend(self.drops_that_stop(rules, &fours).into_iter().map(Action));
            if !fours.is_full()
                && let Some((action, length)) = self.find_win_by_drops(rules, actions, vcf_nodes)
            {
                return Tactic::Win(action, length);
            }
            2
        } else if definition.stones_per_turn > 1 {
            if let Some(threat) = own_threes.first().filter(|_| self.turn.stones_left > 1) {
                return Tactic::Win(Action(threat.holes[0]), 2);
            }
            threes.extend(fours.iter().copied().take(threes.remaining_capacity()));
            self.push_double_blocks(rules, &threes, actions);
            u16::from(self.turn.stones_left) + 2
        } else if !fours.is_empty() {
            actions.extend(Stops::of(fours.iter(), NOWHERE).cells().map(Action));
            self.drop_forbidden(rules, actions);
            2
        } else {
            if !own_threes.is_empty()
                && let Some((cell, length)) = self.find_vcf(rules, &own_threes, vcf_nodes)
            {
                return Tactic::Win(Action(cell), length);
            }
            self.push_three_defences(rules, &threes, &own_threes, actions);
            4
        };
        if !actions.is_empty() {
            return Tactic::Open;
        }
        // Blocking one threat makes the winner show that there is another.
        self.push_legal(rules, actions);
        let mut blocks = fours.iter().chain(&threes).flat_map(|threat| threat.holes).map(Action);
        let action = blocks.find(|block| actions.contains(block)).unwrap_or(actions[0]);
        actions.clear();
        Tactic::Loss(action, length_if_lost)
    }

    /// See [`crate::Game::is_dead`].
    #[inline]
    pub fn is_dead(&self, rules: &Rules) -> bool {
        let is_open = |line, colour: usize| {
            let (bits, goal) = (self.line_bits(line, colour), rules.definition.goals[colour]);
            // An exact run is judged by the stones beside it that are there now.
            let beside = if goal.exact { bits.own << 1 | bits.own >> goal.length } else { 0 };
            let filled = LineBits { own: bits.own | bits.empty, empty: 0, ..bits };
            Goal { exact: false, ..goal }.windows::<1>(filled)[0] & !beside != 0
        };
        // An open board shows itself at the first line or so.
        !(0..rules.grid.lines.len())
            .any(|line| (0..rules.definition.colours).any(|colour| is_open(line, colour)))
    }

    #[inline]
    pub(super) fn is_supported(&self, rules: &Rules, cell: u16) -> bool {
        rules.definition.restriction != Restriction::Gravity
            || usize::from(cell)
                .checked_sub(rules.grid.width)
                .is_none_or(|below| !self.is_empty(rules, below))
    }

    fn drop_forbidden(&self, rules: &Rules, actions: &mut Vec<Action>) {
        actions.retain(|action| !self.is_forbidden(rules, action.index(), self.mover()));
    }

    /// With two stones a turn: the cells after which the rest of the turn can still block every window.
    /// The order within a turn is free, so the blocks may as well come first.
    fn push_double_blocks(&self, rules: &Rules, threats: &[Threat], actions: &mut Vec<Action>) {
        if threats.is_empty() {
            return self.push_legal(rules, actions);
        }
        let blocks_all =
            |a, b| threats.iter().all(|threat| threat.holes.contains(&a) || threat.holes.contains(&b));
        let has_second = self.turn.stones_left > 1;
        let suffices =
            |&a: &u16| blocks_all(a, a) || has_second && distinct_holes(threats).any(|b| blocks_all(a, b));
        actions.extend(distinct_holes(threats).filter(suffices).map(Action));
    }

    /// If the opponent has a cell that makes two fours, or an open one, only a four of one's own or a stone
    /// that spoils every such cell can help.
    fn push_three_defences(
        &self,
        rules: &Rules,
        threes: &[Threat],
        own: &Threats,
        actions: &mut Vec<Action>,
    ) {
        let is_decisive = |&cell: &u16| {
            Stops::of(through(threes, cell), cell).is_empty()
                && !self.may_be_forbidden(rules, cell.into(), 1 - self.mover())
        };
        let spoilers =
            |cell| through(threes, cell).flat_map(|threat| [threat.holes, threat.open_ends]).flatten();
        let mut decisive = distinct_holes(threes).filter(is_decisive);
        let Some(first) = decisive.next().filter(|_| !own.is_full()) else {
            return self.push_legal(rules, actions);
        };
        actions.extend(spoilers(first).filter(|&cell| cell != NOWHERE).map(Action));
        for other in decisive {
            actions.retain(|action| spoilers(other).any(|cell| cell == action.0));
        }
        actions.extend(own.iter().flat_map(|threat| threat.holes).map(Action));
        actions.sort_unstable();
        actions.dedup();
        self.drop_forbidden(rules, actions);
    }
}
