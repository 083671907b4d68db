//! Which questions to ask about the position to solve, and what their answers add up to.

use moku_games::{Action, Game, Outcome};

use super::bound::{Bound, FOREVER, Question};
use super::budget::{Halt, Meter};
use super::prover::Prover;
use super::{Unknown, step, without_winner};

/// Bounds the stack in games that can cycle.
const MOST_TURNS: u16 = 250;

/// What is known of one seat's chances.
#[derive(Clone, Default)]
struct Chances {
    /// It cannot force a win within this many turns.
    fails: u16,
    /// It can within this many.
    wins: Option<u16>,
    /// The mover's turn that achieves `wins` if the seat is the mover's own, and `fails` if not.
    turn: Vec<Action>,
}

pub(super) struct Questions {
    game: Game,
    prover: Prover,
    seats: Vec<Chances>,
}

impl Questions {
    pub fn new(game: &Game, memory: usize) -> Self {
        let seats = vec![Chances::default(); game.variant().seats()];
        Self { game: game.clone(), prover: Prover::new(game.variant(), memory), seats }
    }

    /// `None` while there is more to ask.
    pub fn value(&self) -> Option<Result<Outcome, Unknown>> {
        match self.seats.iter().position(|seat| seat.wins.is_some()) {
            Some(seat) => Some(Ok(Outcome::Win(seat as u8))),
            None => self.seats.iter().all(|seat| seat.fails == FOREVER).then(|| without_winner(&self.game)),
        }
    }

    /// Looks for ever longer wins, for all seats alike. Says whether it should be called again.
    pub fn deepen(&mut self, meter: &mut Meter) -> bool {
        while self.value().is_none() {
            let open = self.mover_first().filter(|&seat| self.seats[seat].fails < MOST_TURNS);
            let Some(attacker) = open.min_by_key(|&seat| self.seats[seat].fails) else { break };
            let question = Question { attacker, turns: self.seats[attacker].fails + 1, takes_any_win: true };
            if self.ask(question, meter).is_err() {
                return true;
            }
        }
        false
    }

    /// Looks for wins of any length, in a game that cannot cycle.
    pub fn search_to_the_end(&mut self, meter: &mut Meter) {
        for attacker in self.mover_first() {
            let is_open = self.value().is_none() && self.seats[attacker].fails != FOREVER;
            if is_open && self.ask(Question::within(attacker, FOREVER), meter).is_err() {
                break;
            }
        }
    }

    /// The mover's best turn where `winner` is known to win, and the length of the win if the meter allows.
    pub fn fastest_win(&mut self, winner: usize, meter: &mut Meter) -> (Vec<Action>, Option<u16>) {
        let length = loop {
            let Chances { fails, wins, .. } = self.seats[winner];
            if wins == Some(fails + 1) {
                break wins;
            }
            if self.ask(Question::within(winner, fails + 1), meter).is_err() {
                break None;
            }
        };
        let turn = &self.seats[winner].turn;
        (if turn.is_empty() { self.any_turn(winner) } else { turn.clone() }, length)
    }

    /// The mover's turn in a position of two seats that is known to be drawn.
    pub fn drawing_turn(&self) -> Vec<Action> {
        self.seats[1 - self.game.seat()].turn.clone()
    }

    fn mover_first(&self) -> impl Iterator<Item = usize> + use<> {
        let (mover, seats) = (self.game.seat(), self.seats.len());
        (0..seats).map(move |later| (mover + later) % seats)
    }

    fn ask(&mut self, question: Question, meter: &mut Meter) -> Result<(), Halt> {
        let (bound, turn) = self.prover.ask(&self.game, question, meter)?;
        let seat = &mut self.seats[question.attacker];
        match bound {
            Bound::Wins(turns) => seat.wins = Some(turns),
            Bound::Fails(turns) => seat.fails = turns,
        }
        if !turn.is_empty() {
            seat.turn = turn;
        }
        Ok(())
    }

    /// For a loser of whose turns none is known to last longer than another.
    fn any_turn(&mut self, winner: usize) -> Vec<Action> {
        let (mut game, mut child, mut turn) = (self.game.clone(), self.game.clone(), Vec::new());
        loop {
            turn.push(self.prover.candidates(&game, winner)[0]);
            if step(&game, turn[turn.len() - 1], &mut child) {
                return turn;
            }
            std::mem::swap(&mut game, &mut child);
        }
    }
}
