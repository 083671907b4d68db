//! Retrograde analysis, for games that can cycle: list every state that can be reached between turns, then work
//! back from the ends. A state that this never reaches can be played on for ever.

use hashbrown::HashTable;
use moku_games::{Action, Game, Outcome};

use super::budget::{Halt, Meter};
use super::{Solution, step, without_winner};

/// A state keeps the turn that first led to it instead of a position, which would be many times larger.
struct State {
    key: u64,
    parent: u32,
    /// Where that turn ends in [`Graph::actions`].
    actions_end: u32,
}

/// What the sweeps know of a state.
#[derive(Clone, Copy)]
enum Label {
    Open { seat: u8 },
    Drawn,
    Won { seat: u8, turns: u16 },
}

pub(super) struct Graph {
    memory: usize,
    /// In breadth-first order, from the position to solve.
    states: Vec<State>,
    labels: Vec<Label>,
    by_key: HashTable<u32>,
    actions: Vec<Action>,
    successors: Vec<u32>,
    /// For each state expanded so far, where its successors start; then where the last one's end.
    successor_starts: Vec<u32>,
    /// The states and positions from the first to the latest expanded. The next shares most of them.
    path: Vec<(u32, Game)>,
}

impl Graph {
    pub fn new(game: &Game, memory: usize) -> Self {
        let mut graph = Self {
            // This much keeps every index within 32 bits.
            memory: memory.min((u32::MAX as usize).saturating_mul(2) - (1 << 20)),
            states: Vec::new(),
            labels: Vec::new(),
            by_key: HashTable::new(),
            actions: Vec::new(),
            successors: Vec::new(),
            successor_starts: vec![0],
            path: vec![(0, game.clone())],
        };
        graph.find_or_add(game, 0, &[]);
        graph
    }

    pub fn is_too_large(&self) -> bool {
        // The index needs room to double.
        let per_state = size_of::<State>() + size_of::<Label>() + size_of::<u32>();
        let lists = size_of_val(&self.actions[..]) + size_of_val(&self.successors[..]);
        self.states.len() * per_state + lists + 3 * self.by_key.allocation_size() > self.memory
    }

    /// Lists states for about `nodes` more, and solves the position once all are listed. It cannot go on after the
    /// budget is spent or the graph is too large.
    pub fn advance(&mut self, nodes: u64, meter: &mut Meter) -> Option<Solution> {
        // A state is expanded as a whole, so the pauses are made here.
        let pause_at = meter.nodes() + nodes;
        meter.allow(u64::MAX);
        while self.successor_starts.len() <= self.states.len() {
            if meter.nodes() >= pause_at {
                return None;
            }
            self.expand(self.successor_starts.len() as u32 - 1, meter).ok()?;
        }
        self.sweep(meter).ok()?;
        self.solution(meter).ok()
    }

    fn find(&self, key: u64) -> Option<u32> {
        self.by_key.find(key, |&state| self.states[state as usize].key == key).copied()
    }

    fn find_or_add(&mut self, game: &Game, parent: u32, turn: &[Action]) -> u32 {
        let key = game.state_key();
        self.find(key).unwrap_or_else(|| {
            let state = self.states.len() as u32;
            self.actions.extend(turn);
            self.states.push(State { key, parent, actions_end: self.actions.len() as u32 });
            self.labels.push(match game.outcome() {
                None => Label::Open { seat: game.seat() as u8 },
                Some(Outcome::Draw) => Label::Drawn,
                Some(Outcome::Win(seat)) => Label::Won { seat, turns: 0 },
            });
            self.by_key.insert_unique(key, state, |&state| self.states[state as usize].key);
            state
        })
    }

    fn position(&mut self, state: u32) -> Game {
        let (mut ancestor, mut missing) = (state, Vec::new());
        let shared = loop {
            match self.path.binary_search_by_key(&ancestor, |(state, _)| *state) {
                Ok(depth) => break depth,
                Err(_) => missing.push(ancestor),
            }
            ancestor = self.states[ancestor as usize].parent;
        };
        self.path.truncate(shared + 1);
        let mut game = self.path[shared].1.clone();
        for state in missing.into_iter().rev() {
            let [start, end] =
                [state - 1, state].map(|state| self.states[state as usize].actions_end as usize);
            self.actions[start..end].iter().for_each(|&action| game.play_unchecked(action));
            game.forget_history();
            self.path.push((state, game.clone()));
        }
        game
    }

    fn expand(&mut self, state: u32, meter: &mut Meter) -> Result<(), Halt> {
        if matches!(self.labels[state as usize], Label::Open { .. }) {
            for_each_turn(&self.position(state), &mut Vec::new(), meter, &mut |next, turn| {
                let successor = self.find_or_add(next, state, turn);
                self.successors.push(successor);
                if self.is_too_large() { Err(Halt) } else { Ok(()) }
            })?;
        }
        self.successor_starts.push(self.successors.len() as u32);
        Ok(())
    }

    /// Sweep `n` labels the wins in `n` turns. Lists of predecessors would be quicker, at twice the memory.
    fn sweep(&mut self, meter: &mut Meter) -> Result<(), Halt> {
        for turns in 1..u16::MAX {
            let mut has_changed = false;
            for state in 0..self.labels.len() {
                if state.is_multiple_of(1 << 16) {
                    meter.check()?;
                }
                let Label::Open { seat: mover } = self.labels[state] else { continue };
                let [start, end] = [state, state + 1].map(|state| self.successor_starts[state] as usize);
                let winner_of = |&successor: &u32| match self.labels[successor as usize] {
                    Label::Won { seat, turns: later } if later < turns => Some(seat),
                    _ => None,
                };
                let winners = || self.successors[start..end].iter().map(winner_of);
                let forced =
                    || winners().next()?.filter(|&first| winners().all(|other| other == Some(first)));
                if let Some(seat) = winners().flatten().find(|&seat| seat == mover).or_else(forced) {
                    self.labels[state] = Label::Won { seat, turns };
                    has_changed = true;
                }
            }
            if !has_changed || matches!(self.labels[0], Label::Won { .. }) {
                return Ok(());
            }
        }
        Err(Halt)
    }

    fn solution(&self, meter: &mut Meter) -> Result<Solution, Halt> {
        let game = &self.path[0].1;
        let (value, turns) = match self.labels[0] {
            Label::Won { seat, turns } => (Ok(Outcome::Win(seat)), Some(turns)),
            _ => (without_winner(game), None),
        };
        let mut best = Vec::new();
        for_each_turn(game, &mut Vec::new(), meter, &mut |next, turn| {
            let successor = self.find(next.state_key()).expect("every state is listed");
            let keeps_value = match self.labels[successor as usize] {
                Label::Won { seat, turns: later } => {
                    value == Ok(Outcome::Win(seat)) && turns == Some(later + 1)
                }
                _ => value == Ok(Outcome::Draw),
            };
            if keeps_value && best.is_empty() {
                best = turn.to_vec();
            }
            Ok(())
        })?;
        Ok(Solution { value, best, turns, nodes: meter.nodes() })
    }
}

type Visit<'a> = dyn FnMut(&Game, &[Action]) -> Result<(), Halt> + 'a;

/// Visits the position after each way of finishing the turn that began with `turn`.
fn for_each_turn(
    game: &Game,
    turn: &mut Vec<Action>,
    meter: &mut Meter,
    visit: &mut Visit,
) -> Result<(), Halt> {
    let mut child = game.clone();
    for action in game.legal() {
        meter.tick()?;
        turn.push(action);
        if step(game, action, &mut child) {
            visit(&child, turn)?;
        } else {
            for_each_turn(&child, turn, meter, visit)?;
        }
        turn.pop();
    }
    Ok(())
}
