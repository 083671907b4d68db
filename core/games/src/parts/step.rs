//! One step of a turn: an action, how often it is taken, what restricts it and what follows it.

use super::actions::{self, ActionPart};
use super::condition::Condition;
use super::effects::{self, EffectPart};
use super::prelude::*;
use super::restrictions::{self, RestrictionPart};

/// Stands for no cell.
pub const NOWHERE: Cell = Cell::MAX;
const BUTTONS: u8 = u8::MAX;
const MOST_PARTS: usize = 16;

/// A cell on a plane, or a button.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Click {
    pub plane: u8,
    /// For a button, its number.
    pub cell: Cell,
}

impl Click {
    pub const fn button(number: u16) -> Self {
        Self { plane: BUTTONS, cell: number }
    }

    pub fn is_button(self) -> bool {
        self.plane == BUTTONS
    }
}

/// One click, or two: from one cell to another on the same plane.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Move {
    pub first: Click,
    /// [`NOWHERE`] for a single click.
    pub from: Cell,
    /// [`NOWHERE`] for a button.
    pub to: Cell,
}

impl Move {
    pub const NONE: Self = Self { first: Builder::PASS, from: NOWHERE, to: NOWHERE };

    pub fn single(first: Click) -> Self {
        Self { first, from: NOWHERE, to: if first.is_button() { NOWHERE } else { first.cell } }
    }

    pub fn double(first: Click, to: Cell) -> Self {
        Self { first, from: first.cell, to }
    }
}

/// The most moves of one step.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Times {
    Fixed(u8),
    /// One in the very first turn, and later two.
    OneThenTwo,
    /// As many as the number of the turn.
    Turn,
}

pub(super) struct Restriction {
    pub part: Box<dyn RestrictionPart>,
    pub condition: Condition,
    /// Whether it is dropped when no move meets it.
    pub is_waivable: bool,
}

pub struct Step {
    pub(crate) action: Box<dyn ActionPart>,
    /// What the file calls the action.
    pub(super) name: &'static str,
    /// Every first click that the action can ever take, in order.
    pub(super) clicks: Vec<Click>,
    pub(super) restrictions: Vec<Restriction>,
    pub(super) effects: Vec<Box<dyn EffectPart>>,
    pub(super) times: Times,
    /// The moves after which the player may go on at will; by default all.
    least: Option<u8>,
    /// Whether the step is left when it has no move, instead of making the turn impossible.
    pub(super) if_possible: bool,
}

/// The restrictions in force, a bit for each.
#[derive(Clone, Copy)]
pub(super) struct InForce(u32);

impl InForce {
    pub const NONE: Self = Self(0);
}

impl Step {
    /// Reads a step, which also gets the restrictions and effects at the top of the `file`: those whose `on` names
    /// its action, and for an action that puts a piece on a cell those without an `on`.
    pub(super) fn read(table: &Table, file: &Table, builder: &mut Builder) -> Result<Self> {
        let (action, mut clicks) = table.choice("do", actions::ALL)?(table, builder)?;
        clicks.sort_unstable();
        clicks.dedup();
        let names: Vec<_> = actions::ALL.iter().map(|&(name, _)| (name, name)).collect();
        let name = table.choice("do", &names)?;
        let applies = |part: &Table, is_own: bool| {
            let named =
                part.list("on").iter().map(|node| node.choice("on", &names)).collect::<Result<Vec<_>>>()?;
            part.demand_of(
                &["on"],
                !is_own || named.is_empty(),
                "this is for its own step alone; leave `on` out",
            )?;
            let applies = is_own || named.contains(&name) || named.is_empty() && action.arrives();
            part.demand(
                !applies || !clicks[0].is_button(),
                "this action is a button, so it has no cell to restrict or affect",
            )?;
            anyhow::Ok(applies)
        };
        let both = |own_key, file_key| {
            file.list(file_key)
                .iter()
                .map(|node| (node, false))
                .chain(table.list(own_key).iter().map(|node| (node, true)))
        };
        let (mut restrictions, mut effects) = (Vec::new(), Vec::new());
        for (node, is_own) in both("restrictions", "restriction") {
            restrictions.extend(Table::read(node, "a restriction", |table| {
                let part = table.need("kind")?.choice("kind", restrictions::ALL)?(table, builder)?;
                let is_waivable = table.flag("if_possible")? || part.is_waivable();
                let says = |key, word: &str| {
                    table.node.get(key).is_some_and(|node| node.plain().trim().eq_ignore_ascii_case(word))
                };
                builder.searches_turns |= says("kind", "must-block") || says("unless_only_defence", "true");
                let restriction =
                    Restriction { part, condition: Condition::read(table, builder)?, is_waivable };
                Ok(applies(table, is_own)?.then_some(restriction))
            })?);
        }
        for (node, is_own) in both("effects", "effect") {
            effects.extend(Table::read(node, "an effect", |table| {
                let part = table.need("kind")?.choice("kind", effects::ALL)?(table, builder)?;
                Ok(applies(table, is_own)?.then_some(part))
            })?);
        }
        table.demand(
            restrictions.len().max(effects.len()) <= MOST_PARTS,
            "a step has at most 16 restrictions and 16 effects",
        )?;
        let times = Times::Fixed(table.optional_number("times", 1..=255)?.unwrap_or(1) as u8);
        let (least, if_possible) = (table.flag("optional")?.then_some(0), table.flag("if_possible")?);
        builder.has_orders |= times != Times::Fixed(1);
        Ok(Self { action, name, clicks, restrictions, effects, times, least, if_possible })
    }

    /// Makes this the only step of a turn under a schedule.
    pub(super) fn schedule(&mut self, times: Times, builder: &mut Builder) {
        (self.times, self.if_possible) = (times, true);
        builder.has_orders |= times != Times::Fixed(1);
        match times {
            Times::Fixed(_) => {}
            Times::OneThenTwo => builder.horizon = builder.horizon.max(1),
            Times::Turn => (self.least, builder.horizon) = (Some(1), u8::MAX.into()),
        }
    }

    /// Whether a move of this step can ever begin with `first`.
    pub(super) fn owns(&self, first: Click) -> bool {
        self.clicks.binary_search(&first).is_ok()
    }

    /// Whether a turn cannot be played without it.
    pub(super) fn is_demanded(&self) -> bool {
        !self.if_possible && self.least != Some(0)
    }

    /// Whether the player may not stop while it has moves left.
    pub(super) fn is_never_cut_short(&self) -> bool {
        self.least.is_none()
    }

    /// The most moves that it has in any turn.
    pub(super) fn most_ever(&self) -> usize {
        match self.times {
            Times::Fixed(times) => times.into(),
            Times::OneThenTwo => 2,
            Times::Turn => u8::MAX.into(),
        }
    }

    pub(super) fn most(&self, state: &State) -> u8 {
        match self.times {
            Times::Fixed(times) => times,
            Times::OneThenTwo => state.core.turn.min(1) as u8 + 1,
            Times::Turn => state.core.turn.min(254) as u8 + 1,
        }
    }

    pub(super) fn least(&self, state: &State) -> u8 {
        self.least.unwrap_or_else(|| self.most(state))
    }

    /// Makes a move with its effects, but leaves the turn where it is.
    pub fn apply(&self, rules: &Rules, state: &mut State, step: Move) {
        self.restrictions.iter().for_each(|restriction| restriction.part.before(state));
        self.action.apply(rules, state, step);
        if step.to != NOWHERE {
            if self.action.arrives() {
                state.mark(step.to, Marks::THIS_TURN);
            }
            (state.core.last, state.latest) = (step, step.to);
        }
        self.restrictions.iter().for_each(|restriction| restriction.part.after(rules, state, step));
        self.effects.iter().for_each(|effect| effect.apply(rules, state, step));
    }

    pub(super) fn in_force(&self, scene: Scene) -> InForce {
        let bits = |waivable| {
            self.restrictions
                .iter()
                .zip(0..)
                .filter(move |(r, _)| {
                    r.is_waivable == waivable && r.condition.holds(scene) && r.part.binds(scene)
                })
                .map(|(_, bit)| 1 << bit)
        };
        let is_met = |wanted: &u32| self.any_move(scene, InForce(*wanted), &mut |_| true);
        InForce(
            bits(true).fold(bits(false).sum(), |kept, bit| Some(kept | bit).filter(is_met).unwrap_or(kept)),
        )
    }

    #[inline]
    pub(super) fn allows(&self, scene: Scene, InForce(bits): InForce, step: Move) -> bool {
        self.restrictions
            .iter()
            .enumerate()
            .all(|(bit, restriction)| bits >> bit & 1 == 0 || restriction.part.allows(scene, self, step))
    }

    /// Visits the allowed moves that begin with `first`, until `visit` says true.
    #[inline]
    pub(super) fn any_move_from(
        &self,
        scene: Scene,
        in_force: InForce,
        first: Click,
        visit: &mut dyn FnMut(Move) -> bool,
    ) -> bool {
        let mut consider = |step| self.allows(scene, in_force, step) && visit(step);
        self.action.can_start(scene, first)
            && if self.action.has_target() {
                self.action.any_target(scene, first, &mut |to| consider(Move::double(first, to)))
            } else {
                consider(Move::single(first))
            }
    }

    /// Visits all allowed moves, until `visit` says true. It starts near the last move, where one is likeliest.
    pub(super) fn any_move(
        &self,
        scene: Scene,
        in_force: InForce,
        visit: &mut dyn FnMut(Move) -> bool,
    ) -> bool {
        let cell = scene.state.latest.saturating_sub(scene.rules.board().width as Cell + 1);
        let near = Click { cell, plane: self.clicks.first().map_or(0, |click| click.plane) };
        let (before, after) = self.clicks.split_at(self.clicks.partition_point(|&click| click < near));
        [after, before].into_iter().any(|mut clicks| {
            while let Some(place) = self.action.first_start(scene, clicks) {
                if self.any_move_from(scene, in_force, clicks[place], visit) {
                    return true;
                }
                clicks = &clicks[place + 1..];
            }
            false
        })
    }

    /// Whether some move that meets every other restriction than `except` passes `test`.
    pub fn any_move_without(
        &self,
        scene: Scene,
        except: &dyn RestrictionPart,
        test: &mut dyn FnMut(Move) -> bool,
    ) -> bool {
        let is_kept = |(r, _): &(&Restriction, u32)| {
            !r.is_waivable && !std::ptr::addr_eq(&*r.part, except) && r.condition.holds(scene)
        };
        self.any_move(
            scene,
            InForce(self.restrictions.iter().zip(0..).filter(is_kept).map(|(_, bit)| 1 << bit).sum()),
            test,
        )
    }
}
