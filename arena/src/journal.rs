//! A match's directory: each game as it ends, so that the match can continue, and records for other programs.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use moku_base::{input_error, read_bytes, require};
use moku_games::records::{self, Record};
use moku_games::{Game, Outcome};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Match;
use crate::fingerprint::Fingerprint;
use crate::forfeit::Fault;
use crate::referee::{Played, outcome_of_forfeit};
use crate::tournament::Games;

const FORMAT: u32 = 1;
const MOST_BYTES: u64 = 4 << 30;

/// One game. Games, players and seats are numbered from 1.
#[derive(Serialize, Deserialize)]
struct Line {
    game: usize,
    seats: Vec<usize>,
    moves: String,
    winning_seat: Option<u8>,
    forfeit: Option<Forfeit>,
    effort: Vec<(u32, f64)>,
}

#[derive(Serialize, Deserialize)]
struct Forfeit {
    player: usize,
    #[serde(flatten)]
    fault: Fault,
}

/// `games.jsonl`: a line of settings, then a line for each game. It is locked while this lives.
pub struct Journal {
    path: PathBuf,
    file: File,
    settings: Option<Value>,
    /// The file's whole lines, until the games are read from them.
    saved: Vec<u8>,
}

impl Journal {
    /// Opens the journal in `directory`, making both if need be.
    pub fn open(directory: &Path) -> Result<Self> {
        let path = directory.join("games.jsonl");
        let shown = path.display();
        let file = std::fs::create_dir_all(directory)
            .and_then(|()| OpenOptions::new().create(true).append(true).open(&path))
            .map_err(|error| input_error!("cannot write {shown}: {error}; give another --out"))?;
        require!(
            !matches!(file.try_lock(), Err(TryLockError::WouldBlock)),
            "another match is writing {shown}; wait for it, or give another --out"
        );
        let mut saved = read_bytes(&path, MOST_BYTES)?;
        let foreign = || input_error!("{shown} is not the journal of a match; give another --out");
        let start = b"{\"format\":";
        if !saved.iter().zip(start).all(|(a, b)| a == b) {
            return Err(foreign());
        }
        // A last line without its end was torn by a crash, and its game is played again.
        saved.truncate(saved.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        let settings =
            lines(&saved).next().map(serde_json::from_slice::<Value>).transpose().map_err(|_| foreign())?;
        if let Some(format) = settings.as_ref().map(|settings| &settings["format"]) {
            require!(
                *format == FORMAT,
                "the format of {shown} is version {format}, and this Moku reads {FORMAT}"
            );
        }
        Ok(Self { path, file, settings, saved })
    }

    /// The seed of the match that was begun here.
    pub fn seed(&self) -> Option<u64> {
        self.settings.as_ref()?["seed"].as_u64()
    }

    /// The saved games, if they were played with the settings of `setup`.
    pub(crate) fn resume(&mut self, setup: &Match) -> Result<Games> {
        let (settings, saved, shown) =
            (settings_of(setup), std::mem::take(&mut self.saved), self.path.display());
        if let (Some(old), Some(new)) = (&self.settings, settings.as_object()) {
            for (key, value) in new {
                require!(
                    old[key] == *value,
                    "{shown} holds a match with other settings: `{key}` was {}, and is now {value}; repeat the \
                     earlier command, or give another --out",
                    old[key]
                );
            }
        }
        let schedule = setup.schedule();
        let read = |(line, number): (&[u8], usize)| {
            let game = serde_json::from_slice(line).ok().and_then(|line: Line| {
                let index = line.game.checked_sub(1)?;
                Some((index, line.into_played(setup, schedule.fixture(index).seats)?))
            });
            game.ok_or_else(|| {
                input_error!("{shown}: line {number} is damaged; remove it, and its game is replayed")
            })
        };
        let games = lines(&saved).zip(1..).skip(1).map(read).collect::<Result<_>>()?;
        self.file.set_len(saved.len() as u64).with_context(|| format!("cannot write {shown}"))?;
        if self.settings.is_none() {
            self.write_line(&settings)?;
        }
        Ok(games)
    }

    pub(crate) fn append(&mut self, setup: &Match, number: usize, game: &Played) -> Result<()> {
        self.write_line(&Line {
            game: number + 1,
            seats: game.seats.iter().map(|player| player + 1).collect(),
            moves: setup.variant.format_moves(&game.actions),
            winning_seat: if let Outcome::Win(seat) = game.outcome { Some(seat + 1) } else { None },
            forfeit: game.forfeit.clone().map(|(player, fault)| Forfeit { player: player + 1, fault }),
            effort: game.effort.clone(),
        })
    }

    fn write_line(&mut self, line: &impl Serialize) -> Result<()> {
        let text = serde_json::to_string(line)? + "\n";
        self.file.write_all(text.as_bytes()).with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Writes `games.sgf` and `games.pgn`, or `games.pos` for more than two seats.
    pub(crate) fn write_records<'a>(
        &self,
        setup: &Match,
        games: impl Iterator<Item = &'a Played>,
    ) -> Result<()> {
        // Rating programs would merge players of one name.
        let name = |&player: &usize| {
            let name = setup.players[player].name();
            let is_shared = setup.players.iter().filter(|other| other.name() == name).count() > 1;
            if is_shared { format!("{name} #{}", player + 1) } else { name.into() }
        };
        let record = |game: &Played| Record {
            variant: setup.variant.clone(),
            actions: game.actions.clone(),
            players: game.seats.iter().map(name).collect(),
            result: Some(game.outcome),
        };
        let games: Vec<_> = games.map(record).collect();
        if games.is_empty() {
            return Ok(());
        }
        let write = |extension| records::write(&self.path.with_extension(extension), None, &games);
        match write("sgf").and_then(|()| write("pgn")) {
            // Only pos lines can hold every game.
            Err(error) if moku_base::is_input_error(&error) => write("pos"),
            result => result,
        }
    }
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n')
}

/// All that must not change. The number of games, the threads and the SPRT may.
fn settings_of(setup: &Match) -> Value {
    let actions =
        setup.openings.iter().flat_map(|opening| opening.iter().map(|a| a.0.into()).chain([u64::MAX]));
    // A generated book grows with the number of games, and follows from the seed.
    let is_listed = !setup.openings.is_empty() && !setup.variant.needs_book();
    json!({
        "format": FORMAT,
        "game": setup.variant.to_stored(),
        "players": setup.players.iter().map(|player| player.identity()).collect::<Vec<_>>(),
        "gauntlet": setup.is_gauntlet,
        "openings": is_listed.then(|| format!("{} ({:016x})", setup.openings.len(), Fingerprint::of(actions))),
        "clock_ms": setup.time.game.map(|time| time.as_millis() as u64),
        "increment_ms": setup.time.increment.as_millis() as u64,
        "tolerance_ms": setup.time.tolerance.as_millis() as u64,
        "seed": setup.seed,
    })
}

impl Line {
    /// `None` unless the line agrees with the rules and with the schedule's `seats`.
    fn into_played(self, setup: &Match, seats: Vec<usize>) -> Option<Played> {
        let actions = setup.variant.parse_moves(&self.moves).ok()?;
        let forfeit = self.forfeit.map(|forfeit| (forfeit.player.wrapping_sub(1), forfeit.fault));
        let outcome = match (Game::from_actions(&setup.variant, &actions).ok()?.outcome(), &forfeit) {
            (Some(outcome), None) => outcome,
            (None, Some((loser, _))) if seats.contains(loser) => outcome_of_forfeit(&seats, *loser),
            _ => return None,
        };
        let fits =
            self.effort.len() == setup.players.len() && seats.iter().map(|player| player + 1).eq(self.seats);
        fits.then_some(Played { seats, actions, outcome, forfeit, effort: self.effort })
    }
}
