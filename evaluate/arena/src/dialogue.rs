//! The manager's side of the Gomocup protocol, for one game.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use moku_games::{Action, Button, Game, Variant};

use crate::brain::Brain;
use crate::clock::Clock;
use crate::forfeit::{Cause, Fault, excerpt};
use crate::process::Process;
use crate::protocol::{
    Stone, after_word, any_game, cells, illegal, is_about, is_chatter, is_complaint, is_swap, listing,
    numbers, point, refusal,
};
use crate::thought::Opinion;

/// How long an engine may take to load, beyond the tolerance, and how often `START` is repeated meanwhile.
const START_TIME: Duration = Duration::from_secs(10);
const START_INTERVAL: Duration = Duration::from_secs(1);
/// How long an engine may be deaf before a request, and how often it is called meanwhile.
const DEAF_TIME: Duration = Duration::from_secs(2);
const PING_INTERVAL: Duration = Duration::from_millis(20);
const END_TIME: Duration = Duration::from_millis(500);
const KEPT_MESSAGES: usize = 8;
/// The protocol's way to say that time is unlimited.
const UNLIMITED: u128 = i32::MAX as u128;

/// A player's next actions, and the time that they took.
pub(crate) type Reply = (Vec<Action>, Duration);

/// An engine in one game.
pub(crate) struct Dialogue<'a> {
    engine: &'a Brain,
    process: Process,
    stop: &'a AtomicBool,
    /// The stones on the engine's board, once it has made a normal move; under the extension, the actions.
    known_moves: Option<usize>,
    answers_about: bool,
    /// Whether the stones of `SWAP2BOARD` get a third field. The protocol has none, but Rapfi demands it.
    marks_swap2_stones: bool,
    /// The `MESSAGE` lines that came with the last reply, or the last of them.
    messages: VecDeque<String>,
}

impl<'a> Dialogue<'a> {
    /// Launches the engine and tells it the board, the rule and its limits.
    pub fn open(
        engine: &'a Brain,
        variant: &Variant,
        clock: &Clock,
        stop: &'a AtomicBool,
    ) -> Result<Self, Fault> {
        let mut dialogue = Self {
            engine,
            process: engine.launch()?,
            stop,
            known_moves: None,
            answers_about: false,
            marks_swap2_stones: false,
            messages: VecDeque::new(),
        };
        let started = dialogue.start(variant, START_TIME + clock.control.tolerance);
        started.map_err(|fault| Fault { cause: Cause::Start, ..fault })?;
        let milliseconds = |time: Duration| time.as_millis().clamp(1, UNLIMITED);
        let mut text = engine.rule.map(|rule| format!("INFO rule {rule}\n")).unwrap_or_default();
        text += &format!(
            "INFO timeout_turn {}\nINFO timeout_match {}\nINFO game_type 1\n",
            clock.turn.or(clock.control.game).map_or(UNLIMITED, milliseconds),
            clock.control.game.map_or(0, milliseconds),
        );
        if !clock.control.increment.is_zero() {
            text += &format!("INFO time_increment {}\n", milliseconds(clock.control.increment));
        }
        text.extend(engine.settings.iter().map(|(key, value)| format!("INFO {key} {value}\n")));
        dialogue.process.send(&text);

        Ok(dialogue)
    }

    fn start(&mut self, variant: &Variant, patience: Duration) -> Result<(), Fault> {
        let command = match (variant.width(), variant.height()) {
            _ if self.engine.rule.is_none() => any_game(variant),
            (width, height) if width == height => format!("START {width}"),
            (width, height) => format!("RECTSTART {width},{height}"),
        };
        self.process.send("ABOUT");
        let (deadline, mut complaints) = (Instant::now() + patience, 0);
        while Instant::now() < deadline && !self.stop.load(Relaxed) {
            self.process.send(&command);
            let (again, mut complaint) = (Instant::now() + START_INTERVAL, None);
            while let Some(line) = self.process.read(again, self.stop)? {
                if line.eq_ignore_ascii_case("OK") {
                    return Ok(());
                }
                self.answers_about |= is_about(&line);
                complaint = Some(line).filter(|line| is_complaint(line)).or(complaint);
                // The first complaint may be about ABOUT.
                if let (Some(line), 1..) = (&complaint, complaints) {
                    return Err(refusal(&command, line));
                }
            }
            complaints += u32::from(complaint.is_some());
        }
        Err(Fault::new(Cause::Timeout, format!("did not answer {command} in {patience:.1?}")))
    }

    /// The engine's reply, unchecked. It has several actions only under Swap2 and the extension.
    pub fn ask(&mut self, game: &Game, history: &[Action], clock: &Clock) -> Result<Reply, Fault> {
        if self.engine.rule.is_none() {
            return self.ask_any_turn(game, history, clock);
        }
        let stones: &Vec<Stone> =
            &history.iter().filter_map(|&cell| Some((cell, game.colour_at(cell)?))).collect();
        if !game.in_opening() {
            return self.ask_move(game, stones, clock);
        }
        match self.ask_swap2(game, stones, clock) {
            Err(fault) if fault.cause == Cause::Refusal && !stones.is_empty() && !self.marks_swap2_stones => {
                *self = Self::open(self.engine, game.variant(), clock, self.stop)?;
                self.marks_swap2_stones = true;
                self.ask_swap2(game, stones, clock)
            }
            reply => reply,
        }
    }

    /// What the engine last said of `game`, in which it has just replied.
    pub fn opinion(&self, game: &Game) -> Option<Opinion> {
        self.messages.iter().find_map(|line| Opinion::of_message(line, game))
    }

    /// Has the next request name the whole position. It says whether the protocol can.
    pub fn forget_board(&mut self) -> bool {
        self.known_moves.take().is_none() || self.engine.rule.is_some()
    }

    fn ask_any_turn(&mut self, game: &Game, history: &[Action], clock: &Clock) -> Result<Reply, Fault> {
        let news = game.variant().format_moves(&history[self.known_moves.unwrap_or(0)..]);
        let (reply, time) = self.request(&format!("MOKUTURN {news}"), clock, false)?;
        let turn = game.variant().parse_moves(after_word(&reply, "MOKUTURN").unwrap_or(&reply));
        let (turn, mut after) = (turn.map_err(|error| illegal(&reply, &error.to_string()))?, game.clone());
        for &action in &turn {
            if after.plies() != game.plies() {
                return Err(illegal(&reply, "it is more than one turn"));
            }
            after.try_play(action).map_err(|error| illegal(&reply, &error.to_string()))?;
        }
        if after.plies() == game.plies() {
            return Err(illegal(&reply, "it is not a whole turn"));
        }
        self.known_moves = Some(history.len() + turn.len());
        Ok((turn, time))
    }

    fn ask_move(&mut self, game: &Game, stones: &[Stone], clock: &Clock) -> Result<Reply, Fault> {
        let request = match stones {
            [] => "BEGIN".into(),
            [known @ .., (last, colour)]
                if self.known_moves == Some(known.len()) && *colour != game.colour() =>
            {
                format!("TURN {}", point(game, *last))
            }
            _ => listing("BOARD", game, stones, true),
        };
        let (reply, time) = self.request(&request, clock, false)?;
        self.known_moves = Some(stones.len() + 1);
        match cells(game.variant(), &reply)?[..] {
            [cell] => Ok((vec![cell], time)),
            _ => Err(illegal(&reply, "one point was due")),
        }
    }

    fn ask_swap2(&mut self, game: &Game, stones: &[Stone], clock: &Clock) -> Result<Reply, Fault> {
        let request = listing("SWAP2BOARD", game, stones, self.marks_swap2_stones);
        let (reply, time) = self.request(&request, clock, true)?;
        let cells = if is_swap(&reply) { Vec::new() } else { cells(game.variant(), &reply)? };
        let button = match (stones.len(), cells.len()) {
            (0, 3) => None,
            (3 | 5, 0) => Some(Button::TakeBlack),
            (3 | 5, 1) => Some(Button::TakeWhite),
            (3, 2) => Some(Button::PlaceMore),
            (count, _) => {
                return Err(illegal(&reply, &format!("Swap2 has no such answer to {count} stones")));
            }
        };
        Ok((button.map(Action::from).into_iter().chain(cells).collect(), time))
    }

    /// Sends a request and waits for points, passing over all else. Engines complain about settings and then
    /// move all the same, so a complaint is final only under Swap2, which many of them lack.
    fn request(&mut self, request: &str, clock: &Clock, is_swap2: bool) -> Result<(String, Duration), Fault> {
        self.await_attention()?;
        let left = clock.left().map_or(UNLIMITED, |left| left.as_millis().min(UNLIMITED));
        let (asked, allowed) = (Instant::now(), clock.allowed().expect("an engine always has a limit"));
        self.process.send(&format!("INFO time_left {left}\n{request}"));
        let (mut last_words, mut may_suggest) = (String::new(), true);
        self.messages.clear();
        while let Some(line) = self.process.read(asked + allowed, self.stop)? {
            if numbers(&line).is_some() || is_swap(&line) || after_word(&line, "MOKUTURN").is_some() {
                return Ok((line, asked.elapsed()));
            } else if let Some(point) = after_word(&line, "SUGGEST").filter(|_| may_suggest) {
                may_suggest = false;
                self.process.send(&format!("PLAY {point}"));
            } else if is_swap2 && is_complaint(&line) {
                return Err(refusal("SWAP2BOARD", &line));
            } else if after_word(&line, "MESSAGE").is_some() {
                self.messages.truncate(KEPT_MESSAGES - 1);
                self.messages.push_front(line);
            } else if !is_chatter(&line) {
                last_words = format!(" after printing `{}`", excerpt(&line));
            }
        }
        Err(Fault::new(Cause::Timeout, format!("ran out of time: no move in {allowed:.2?}{last_words}")))
    }

    /// Rapfi drops commands that follow its move too closely, and a request cannot safely be repeated. `ABOUT`
    /// can, and its answer shows that the engine is listening again.
    /// This also keeps the time that settings take off the first move's clock.
    fn await_attention(&mut self) -> Result<(), Fault> {
        let deadline = Instant::now() + DEAF_TIME;
        while self.answers_about && Instant::now() < deadline && !self.stop.load(Relaxed) {
            self.process.send("ABOUT");
            let again = Instant::now() + PING_INTERVAL;
            while let Some(line) = self.process.read(again, self.stop)? {
                if is_about(&line) {
                    return Ok(());
                }
            }
        }
        self.answers_about = false;
        Ok(())
    }

    /// Lets the engine tidy up before it is killed.
    pub fn close(mut self) {
        self.process.send("END");
        self.process.wait(END_TIME);
    }
}
