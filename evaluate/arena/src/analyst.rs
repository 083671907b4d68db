//! Asking a player what it makes of positions: Moku's own search, or an outside program.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Context, Result};
use moku_base::input_error;
use moku_engine::{SearchResult, Searcher};
use moku_games::{Action, Game, Tactic};
use moku_search::{Limits, Proof};

use crate::clock::TimeControl;
use crate::{Player, Seated, Seeds};

/// An outside program may play so many moves that it did not have to without giving a value, as from a book.
const MOST_SILENT_MOVES: usize = 4;

/// The history that an outside program is told: the stones of a set-up position, then the `actions`.
pub fn with_set_up(game: &Game, actions: &[Action]) -> Vec<Action> {
    let set_up = game.stones().map(|(cell, _)| cell).filter(|cell| !actions.contains(cell));
    set_up.filter(|_| game.variant().gomocup_rule().is_some()).chain(actions.iter().copied()).collect()
}

/// Judges positions.
pub(crate) trait Analyst {
    /// The position `game`, which `history` led to.
    fn judge(&mut self, game: &Game, history: &[Action]) -> Result<SearchResult>;
}

impl Analyst for (&mut Searcher, &Limits<'_>) {
    fn judge(&mut self, game: &Game, _: &[Action]) -> Result<SearchResult> {
        self.0.judge(game, self.1)
    }
}

/// A program that speaks the Gomocup protocol, and gives its values in `MESSAGE` lines.
pub(crate) struct OutsideAnalyst<'a> {
    name: &'a str,
    seated: Seated<'a>,
    stop: &'a AtomicBool,
}

impl<'a> OutsideAnalyst<'a> {
    /// Once `stop` is set, its answers mean nothing.
    pub fn new(player: &'a Player, game: &Game, stop: &'a AtomicBool) -> Self {
        let seated = Seated::new(player, game, TimeControl::default(), Seeds::new(0), stop);
        Self { name: player.name(), seated, stop }
    }
}

impl Analyst for OutsideAnalyst<'_> {
    /// A move that comes without a value is played, and the program is asked again.
    fn judge(&mut self, game: &Game, history: &[Action]) -> Result<SearchResult> {
        let (mut game, mut history) = (game.clone(), with_set_up(game, history));
        let (mut best, mut silent, start) = (None, 0, history.len());
        while silent <= MOST_SILENT_MOVES {
            let played = (history.len() - start) as u16;
            let result = |value, proof: Option<Proof>, best| SearchResult {
                best,
                value,
                proof: proof.filter(|_| silent == 0).map(|proof| proof.earlier_by(played)),
            };
            if let Some(outcome) = game.outcome() {
                return Ok(result(outcome.into(), Some(Proof { outcome, length: 0 }), best));
            }
            self.seated.forget_board();
            let reply = match self.seated.reply(&game, &history) {
                Err(_) if self.stop.load(Relaxed) => return Ok(result(Default::default(), None, best)),
                reply => reply.with_context(|| format!("{} cannot be the analyst", self.name))?,
            };
            best.get_or_insert(reply[0]);
            if let Some(opinion) = self.seated.opinion() {
                return Ok(result(opinion.value, opinion.proof, best));
            }
            let mut actions = Vec::new();
            let is_forced = match game.tactics(0, &mut actions) {
                Tactic::Win(action, _) => action == reply[0],
                Tactic::Loss(..) => true,
                Tactic::Open => actions == reply,
            };
            silent += usize::from(!is_forced);
            reply.iter().for_each(|&action| game.play_unchecked(action));
            history.extend(reply);
        }
        Err(input_error!(
            "{} reports no values: it prints no MESSAGE with `ev`, `eval` or `winrate`; switch its messages on with \
             --set, or use another player",
            self.name
        ))
    }
}
