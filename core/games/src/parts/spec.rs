//! The rules in a variant file as typed data, and how they become [`Rules`].

use super::builder::Equipment;
use super::effects::AnyEffect;
use super::ending::Ending;
use super::goals::{Decides, Goal};
use super::prelude::*;
use super::rules::{MOST_STEPS, MOST_WAYS, Way};
use super::step::{Attached, Restriction, Times};
use crate::file::defaults;

const MOST_GOALS: usize = 16;

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
enum Schedule {
    #[serde(rename = "1")]
    One,
    #[serde(rename = "1-2-2")]
    OneThenTwo,
    #[serde(rename = "2")]
    Two,
    #[serde(rename = "progressive")]
    Progressive,
}

#[derive(Deserialize)]
struct Start {
    at: Location,
    piece: Text,
    cells: Option<Text>,
    from_centre: Vec<Coordinates>,
}

/// A variant file without its description, and with its parameters filled in.
#[derive(Deserialize)]
pub(crate) struct Spec {
    at: Location,
    #[serde(rename = "*")]
    equipment: Equipment,
    start: Vec<Start>,
    schedule: At<Schedule>,
    turn: Vec<Way>,
    restriction: Vec<Attached<Restriction>>,
    effect: Vec<Attached<AnyEffect>>,
    goal: Vec<Goal>,
    pub ending: Ending,
}

impl Spec {
    /// Whether some goals win and others lose.
    pub fn has_mixed_goals(&self) -> bool {
        !self.goal.iter().map(|goal| goal.is_misere).all_equal()
    }

    pub fn build(mut self) -> Result<Rules> {
        let is_plain = self.turn.is_empty()
            && self.effect.is_empty()
            && self.start.is_empty()
            && self.equipment.hand.is_none();
        let mut shared = self.at.blame(Builder::new(&mut self.equipment))?;
        self.prepare_turns(&mut shared)?;
        for goal in &mut self.goal {
            goal.at.clone().blame(goal.prepare(&mut shared))?;
        }
        self.goal.last().map_or(&self.at, |goal| &goal.at).demand(
            (1..=MOST_GOALS).contains(&self.goal.len()),
            "a variant needs from 1 to 16 of [[goal]], such as: kind = \"line\", length = 5",
        )?;
        let mut start = Vec::new();
        for one in &self.start {
            start.extend(one.at.blame(one.pieces(&mut shared))?);
            one.at.demand(
                start.iter().map(|(cell, _)| cell).all_unique(),
                "the start has two pieces on one cell",
            )?;
        }
        start.sort_by_key(|&(cell, _)| cell);
        let counts_points = self.goal.iter().any(|goal| goal.part.decides() == Decides::AtTheEnd);
        let has_mixed_goals = self.has_mixed_goals();
        self.ending.prepare(&mut shared, counts_points, has_mixed_goals)?;

        // By now every default is filled in, every name resolved, and each restriction and effect is in its steps.
        let canonical = (
            &self.equipment,
            &shared.colours,
            &shared.pieces,
            &shared.planes,
            &start,
            *self.schedule,
            &self.turn,
            &self.goal,
            &self.ending,
        );
        let mut rules = Rules {
            identity: serde_json::to_string(&canonical)?.to_lowercase(),
            shared,
            has_fallback: self.turn.iter().any(|way| way.is_fallback),
            ways: self.turn,
            goals: self.goal,
            ending: self.ending,
            start,
            symmetries: Vec::new(),
            bitboard: None,
            plain: None,
            can_repeat: true,
            survey: Default::default(),
        };
        rules.check_targets(&self.restriction)?;
        rules.check_targets(&self.effect)?;
        rules.check_searches()?;
        rules.check_sliders()?;
        rules.check_covers()?;
        rules.shared.can_cycle |= rules.cycles_in_combination();
        rules.can_repeat = !rules.only_grows();
        rules.symmetries = rules.board().maps.iter().filter_map(|map| rules.symmetry(map)).collect();
        rules.plain = (is_plain && !rules.board().wraps()).then(|| rules.definition()).flatten();
        if let Some(definition) = rules.plain.clone().filter(|_| rules.board().is_plain()) {
            (rules.identity, rules.bitboard) = (serde_json::to_string(&definition)?, Some(definition));
        }
        rules.check_start()?;
        rules.check_play()?;
        Ok(rules)
    }

    fn prepare_turns(&mut self, builder: &mut Builder) -> Result<()> {
        let is_scheduled = self.turn.is_empty();
        self.schedule.at.demand(
            is_scheduled || *self.schedule == Schedule::One,
            "`schedule` cannot combine with [[turn]]; give a step `times` instead",
        )?;
        if is_scheduled {
            // What is wrong with a turn that only places stones lies in its restrictions, or else in the board.
            let at = self.restriction.last().map_or(&self.equipment.board.at, |last| &last.at).clone();
            self.turn.push(Way { at, ..defaults() });
        }
        for (number, way) in self.turn.iter_mut().enumerate() {
            way.at.demand(number < MOST_WAYS, "a variant has at most 8 of [[turn]]")?;
            for condition in way.when.iter_mut().chain(&mut way.unless) {
                way.at.blame(condition.prepare(builder))?;
            }
            way.at.demand(
                way.steps.is_empty() || way.only_step.is_none(),
                "a turn has `steps` or the keys of one step, not both",
            )?;
            way.steps.extend(way.only_step.take());
            if way.steps.is_empty() {
                way.steps.push(defaults());
                way.steps[0].at = way.at.clone();
            }
            way.at.demand(way.steps.len() <= MOST_STEPS, "a turn has at most 4 steps")?;
            for step in &mut way.steps {
                step.at.clone().blame(step.prepare(&self.restriction, &self.effect, builder))?;
            }
            way.check_length()?;
        }
        if is_scheduled {
            let times = [Times::Fixed(1), Times::OneThenTwo, Times::Fixed(2), Times::Turn];
            self.turn[0].steps[0].schedule(times[*self.schedule as usize], builder);
        }
        Ok(())
    }
}

impl Start {
    fn pieces(&self, builder: &mut Builder) -> Result<Vec<(Cell, Piece)>> {
        let PieceRule::Fixed(piece) = builder.piece(&self.piece)? else {
            return Err(fault("a piece of the start is a colour, or a piece that belongs to nobody"));
        };
        let mut cells = self.cells.as_ref().map_or(Ok(Vec::new()), |text| builder.board.read_cells(text))?;
        for offset in &self.from_centre {
            let lattice = builder.board.need_lattice()?;
            let cell = lattice.cell(lattice.centre().plus(1, Point::read(offset)?));
            cells.push(cell.ok_or_else(|| offset.at.error("that is off the board"))?);
        }
        Ok(cells.into_iter().map(|cell| (cell, piece)).collect())
    }
}
