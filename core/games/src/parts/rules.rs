//! A variant file's parts, put together and checked.

use itertools::Itertools;

use super::condition::Condition;
use super::ending::Ending;
use super::goals::{Decides, Goal};
use super::prelude::*;
use super::step::Times;
use crate::file::{Entry, Value};
use crate::stones::{self, Definition, Restriction};
use crate::{Action, MAX_SEATS};

pub(super) const MOST_WAYS: usize = 8;
pub(super) const MOST_STEPS: usize = 4;
const MOST_GOALS: usize = 16;

/// One way of playing a turn.
pub(super) struct Way {
    pub condition: Condition,
    /// Whether it is open only when no other way is.
    pub is_fallback: bool,
    pub steps: Vec<Step>,
}

/// A rotation or reflection under which the rules are the same.
pub struct Symmetry {
    pub cells: Vec<Cell>,
    /// The image of each action on cells.
    pub actions: Vec<u16>,
}

pub struct Rules {
    pub shared: Builder,
    pub(super) ways: Vec<Way>,
    pub(super) has_fallback: bool,
    pub(super) goals: Vec<Goal>,
    pub(super) ending: Ending,
    start: Vec<(Cell, Piece)>,
    pub symmetries: Vec<Symmetry>,
    /// The same rules for the bitboard engine, if it can play them.
    pub bitboard: Option<Definition>,
}

impl Rules {
    /// Reads the rules of a variant file whose parameters have been filled in.
    pub(crate) fn read(node: &Node) -> Result<Self> {
        Table::read(node, "a variant", |file| {
            Entry::other_keys().for_each(|key| _ = file.get(key));
            let nothing = Node { value: Value::Table(Vec::new()), place: node.place.clone() };
            let mut shared = Builder::read(file)?;
            let ways = read_ways(file, &nothing, &mut shared)?;
            let goals = file
                .list("goal")
                .iter()
                .map(|node| Table::read(node, "a goal", |table| Goal::read(table, &mut shared)))
                .collect::<Result<Vec<_>>>()?;
            file.demand_of(
                &["goal"],
                (1..=MOST_GOALS).contains(&goals.len()),
                "a variant needs from 1 to 16 of [[goal]], such as: kind = \"line\", length = 5",
            )?;
            let start = file
                .list("start")
                .iter()
                .map(|node| Table::read(node, "a start", |table| read_start(table, &mut shared)))
                .flatten_ok()
                .collect::<Result<Vec<_>>>()?;
            let ending = Table::read(file.get("ending").unwrap_or(&nothing), "the ending", |table| {
                Ending::read(
                    table,
                    &shared,
                    goals.iter().any(|goal| goal.part.decides() == Decides::AtTheEnd),
                )
            })?;
            shared.can_cycle |= file.get("ending").and_then(|ending| ending.get("max_plies")).is_some();
            file.demand_of(
                &["start"],
                start.iter().map(|(cell, _)| cell).all_unique(),
                "the start has two pieces on one cell",
            )?;

            let has_fallback = ways.iter().any(|way| way.is_fallback);
            let mut rules = Self {
                shared,
                ways,
                has_fallback,
                goals,
                ending,
                start,
                symmetries: Vec::new(),
                bitboard: None,
            };
            rules.check_targets(file)?;
            rules.check_searches(file)?;
            rules.check_sliders(file)?;
            rules.shared.can_cycle |= rules.cycles_in_combination();
            rules.symmetries = rules.board().maps.iter().filter_map(|map| rules.symmetry(map)).collect();
            let is_plain = ["turn", "effect", "start", "hand"].iter().all(|key| file.list(key).is_empty());
            rules.bitboard = if is_plain { rules.for_bitboards() } else { None };
            rules.check_start(file)?;
            rules.check_play(file)?;
            Ok(rules)
        })
    }

    pub(super) fn steps(&self) -> impl Iterator<Item = &Step> {
        self.ways.iter().flat_map(|way| &way.steps)
    }

    /// The number of steps in each way of playing a turn.
    pub fn step_counts(&self) -> impl Iterator<Item = usize> {
        self.ways.iter().map(|way| way.steps.len())
    }

    /// The numbers of the way and of the step.
    pub(super) fn place_of(&self, step: &Step) -> (u8, u8) {
        let in_way = |(way, number): (&Way, u8)| {
            Some((number, way.steps.iter().position(|other| std::ptr::eq(other, step))? as u8))
        };
        self.ways.iter().zip(0..).find_map(in_way).expect("the step is of these rules")
    }

    /// What a map of the board does to the actions, if every part is the same under it.
    fn symmetry(&self, map: &[Cell]) -> Option<Symmetry> {
        let board = self.board();
        let keeps_step = |step: &Step| {
            step.restrictions.iter().all(|r| r.part.keeps(board, map))
                && step.effects.iter().all(|effect| effect.keeps(board, map))
        };
        if !self.steps().all(keeps_step) || !self.goals.iter().all(|goal| goal.part.keeps(board, map)) {
            return None;
        }
        let places = board.places() as u16;
        let mut actions: Vec<u16> = (0..self.shared.planes.len() as u16)
            .flat_map(|plane| map.iter().map(move |cell| plane * places + cell))
            .collect();
        for step in self.steps() {
            for &click in step.clicks.iter().filter(|click| !click.is_button()) {
                let image = step
                    .action
                    .image(board, click, map)
                    .filter(|image| step.clicks.binary_search(image).is_ok())?;
                actions[self.action(click).index()] = self.action(image).0;
            }
        }
        Some(Symmetry { cells: map.into(), actions })
    }

    /// For a file with no turns, effects, start or hand of its own.
    fn for_bitboards(&self) -> Option<Definition> {
        let (step, board, colours) = (&self.ways[0].steps[0], self.board(), self.colours());
        let stones_per_turn =
            [Times::Fixed(1), Times::OneThenTwo].iter().position(|&times| times == step.times)? as u8 + 1;
        let restriction = match &step.restrictions[..] {
            [] => Restriction::None,
            [only]
                if only.condition.is_always()
                    && only.is_waivable == only.part.is_waivable()
                    && stones_per_turn == 1 =>
            {
                only.part.for_bitboards()?
            }
            _ => return None,
        };
        let goal_of =
            |colour| self.goals.iter().filter(|goal| goal.is_for(colour)).exactly_one().ok()?.for_bitboards();
        let goals: Vec<stones::Goal> = (0..colours).map(goal_of).collect::<Option<_>>()?;
        let fits = match restriction {
            Restriction::Renju => goals == [stones::Goal::exactly(5), stones::Goal::at_least(5)],
            // The bitboard engine's tactics know a blocked end only where nothing else restricts the block.
            _ => {
                goals.iter().all_equal()
                    && (!goals[0].needs_open_end || restriction == Restriction::None && stones_per_turn == 1)
            }
        };
        let fits = fits
            && (restriction != Restriction::MustBlock || colours > 2)
            && (stones_per_turn == 1 || colours == 2);
        let fits = fits && !self.shared.can_cycle && self.ending.is_usual(restriction == Restriction::Renju);
        (fits && board.is_plain() && colours <= stones::MAX_COLOURS).then(|| Definition {
            width: board.width,
            height: board.height,
            colours,
            goals: [goals[0], goals[1], goals[colours - 1]],
            stones_per_turn,
            restriction,
        })
    }

    pub fn random_shapes(&self, rng: &mut fastrand::Rng) -> Vec<Cell> {
        self.goals
            .iter()
            .map(|goal| goal.random_shapes(rng))
            .find(|cells| !cells.is_empty())
            .unwrap_or_default()
    }

    /// The starting position, turned by a symmetry.
    pub fn start(&self, symmetry: usize) -> State {
        let hands = std::array::from_fn::<_, MAX_SEATS, _>(|colour| {
            std::array::from_fn(|hand| self.shared.hands.get(hand).map_or(0, |hand| hand.counts[colour]))
        });
        let registers = std::array::from_fn(|register| {
            self.shared.registers.get(register).map_or(0, |register| register.initial)
        });
        let mut state = State::empty(self.board().places(), hands, registers);
        for &(cell, piece) in &self.start {
            state.set(self.symmetries[symmetry].cells[usize::from(cell)], piece);
        }
        self.steps().for_each(|step| step.action.set_up(self, &mut state));
        state.changed.clear();
        state.history.extend(self.shared.can_cycle.then(|| state.key()));
        state
    }

    /// A position with exactly these stones, besides what belongs to nobody at the start.
    pub fn set_up(&self, stones: &[(Action, usize)], mover: usize) -> State {
        let mut state = self.start(0);
        self.start
            .iter()
            .filter(|(_, piece)| piece.owner().is_some())
            .for_each(|&(cell, _)| state.set(cell, Piece::EMPTY));
        for &(cell, colour) in stones {
            state.set(cell.0, Piece::stone(colour));
            if let Some(hand) = self.shared.hand_of(PieceRule::Own(0)) {
                state.core.hands[colour][hand] = state.core.hands[colour][hand].saturating_sub(1);
            }
        }
        (state.core.mover, state.core.turn) = (mover as u8, self.shared.horizon.min(stones.len() as u16));
        state.changed.clear();
        state.history.clear();
        state.core.outcome = self.if_stuck(Scene::new(self, &state));
        state
    }

    #[inline]
    pub fn board(&self) -> &Board {
        &self.shared.board
    }

    #[inline]
    pub fn colours(&self) -> usize {
        self.shared.colours.len()
    }

    #[inline]
    pub fn colour_after(&self, colour: usize) -> usize {
        if colour + 1 == self.colours() { 0 } else { colour + 1 }
    }

    /// Puts a piece that has left the board back into its owner's supply, if that is limited.
    pub fn return_to_hand(&self, state: &mut State, piece: Piece) {
        if let (Some(owner), Some(hand)) = (piece.owner(), self.shared.hand_of(PieceRule::Own(piece.kind())))
        {
            state.core.hands[owner][hand] = state.core.hands[owner][hand].saturating_add(1);
        }
    }

    /// Whether the game starts on an empty board, and each turn puts one stone of the mover's on one cell.
    pub fn is_one_stone_a_turn(&self) -> bool {
        let is_one_stone = |step: &Step| step.times == Times::Fixed(1) && step.action.places_own_stone();
        matches!(&self.ways[..], [way] if matches!(&way.steps[..], [step] if is_one_stone(step)))
            && self.start.iter().all(|(_, piece)| piece.owner().is_none())
    }

    /// Whether a list of points tells the whole game: from an empty rectangle, each action is the mover's stone or a
    /// forced pass.
    pub fn is_list_of_stones(&self) -> bool {
        let is_stones = |step: &Step| {
            step.action.places_own_stone() && (step.most_ever() == 1 || step.is_never_cut_short())
        };
        self.board().is_plain()
            && self.start.is_empty()
            && self.shared.planes.len() == 1
            && !self.shared.exchanges_seats
            && self.ways.iter().all(|way| matches!(&way.steps[..], [step] if is_stones(step)))
    }

    /// Whether some turn is a fixed or growing number of the same move.
    pub fn has_schedule(&self) -> bool {
        self.ways.iter().any(|way| way.steps.len() == 1 && way.steps[0].times != Times::Fixed(1))
    }

    /// The number of sets of cells that win, where the goals are lines and shapes.
    pub fn winning_sets(&self) -> usize {
        self.goals.iter().filter(|goal| goal.is_for(0)).map(|goal| goal.part.winning_sets(self.board())).sum()
    }

    pub fn action(&self, click: Click) -> Action {
        let plane = if click.is_button() { self.shared.planes.len() } else { click.plane.into() };
        Action::from_index(plane * self.board().places() + usize::from(click.cell))
    }

    pub fn click_of(&self, action: Action) -> Click {
        let (places, planes) = (self.board().places(), self.shared.planes.len());
        match action.index().checked_sub(planes * places) {
            Some(number) => Click::button(number as u16),
            None => Click { plane: (action.index() / places) as u8, cell: (action.index() % places) as Cell },
        }
    }

    /// Such as `h8`, `red:h8` or `pass`.
    pub fn name(&self, action: Action) -> String {
        let click = self.click_of(action);
        let cell = || crate::notation::cell_name(click.cell.into(), self.board().width);
        match self.shared.planes.get(usize::from(click.plane)) {
            None => self
                .shared
                .buttons
                .get(usize::from(click.cell))
                .cloned()
                .unwrap_or_else(|| format!("action-{}", action.0)),
            Some(label) if label.is_empty() => cell(),
            Some(label) => format!("{label}:{}", cell()),
        }
    }

    /// Plays a legal action, and says whether the turn is over.
    pub fn play(&self, state: &mut State, action: Action) -> bool {
        self.click(state, self.click_of(action))
    }
}

fn read_ways(file: &Table, nothing: &Node, builder: &mut Builder) -> Result<Vec<Way>> {
    let schedules = [
        ("1", Times::Fixed(1)),
        ("1-2-2", Times::OneThenTwo),
        ("2", Times::Fixed(2)),
        ("progressive", Times::Turn),
    ];
    let schedule = file.choice("schedule", &schedules)?;
    if file.list("turn").is_empty() {
        let mut step = Table::read(nothing, "a step", |table| Step::read(table, file, builder))?;
        step.schedule(schedule, builder);
        return Ok(vec![Way { condition: Condition::default(), is_fallback: false, steps: vec![step] }]);
    }
    if let Some(node) = file.get("schedule").filter(|_| schedule != Times::Fixed(1)) {
        return Err(node.error("`schedule` cannot combine with [[turn]]; give a step `times` instead"));
    }
    file.demand_of(&["turn"], file.list("turn").len() <= MOST_WAYS, "a variant has at most 8 of [[turn]]")?;
    let mut read_way = |table: &Table| {
        let (condition, is_fallback) = (Condition::read(table, builder)?, table.flag("otherwise")?);
        // A turn of one step may give that step's keys directly.
        let steps = match table.list("steps") {
            [] => vec![Step::read(table, file, builder)?],
            steps => steps
                .iter()
                .map(|node| Table::read(node, "a step", |table| Step::read(table, file, builder)))
                .collect::<Result<_>>()?,
        };
        table.demand(steps.len() <= MOST_STEPS, "a turn has at most 4 steps")?;
        let way = Way { condition, is_fallback, steps };
        way.check_length(table)?;
        Ok(way)
    };
    file.list("turn").iter().map(|node| Table::read(node, "a turn", &mut read_way)).collect()
}

fn read_start(table: &Table, builder: &mut Builder) -> Result<Vec<(Cell, Piece)>> {
    let PieceRule::Fixed(piece) = builder.piece(table.need("piece")?, "piece")? else {
        return Err(table.error("a piece of the start is a colour, or a piece that belongs to nobody"));
    };
    let board = &builder.board;
    let mut cells =
        table.get("cells").map(|node| board.read_cells(node, "cells")).transpose()?.unwrap_or_default();
    for node in table.list("from_centre") {
        let lattice = board.need_lattice(table)?;
        cells.push(
            lattice
                .cell(lattice.centre().plus(1, Point::read(node, "from_centre")?))
                .ok_or_else(|| node.error("that is off the board"))?,
        );
    }
    Ok(cells.into_iter().map(|cell| (cell, piece)).collect())
}
