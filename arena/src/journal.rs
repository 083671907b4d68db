//! A match's directory: each game as it ends, so that the match can continue, and records for other programs.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use moku_base::{Log, input_error, lock_file, require, sweep_partial_files};
use moku_games::{Game, Outcome, Variant};
use moku_records::Record;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Match;
use crate::fingerprint::Fingerprint;
use crate::forfeit::Fault;
use crate::referee::{Played, outcome_of_forfeit};
use crate::tournament::Games;

const FORMAT: u32 = 1;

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
    log: Log,
    _lock: File,
}

impl Journal {
    /// Opens the journal in `directory`, making both if need be.
    pub fn open(directory: &Path) -> Result<Self> {
        let path = directory.join("games.jsonl");
        let lock = lock_file(&path)?.ok_or_else(|| {
            input_error!("another match is writing {}; wait for it, or give another --out", path.display())
        })?;
        sweep_partial_files(directory);
        Ok(Self { log: Log::read(&path, FORMAT)?, _lock: lock })
    }

    /// The seed of the match that was begun here.
    pub fn seed(&self) -> Option<u64> {
        self.log.header()?["seed"].as_u64()
    }

    /// The game of the match that was begun here.
    pub fn variant(&self) -> Option<Variant> {
        Variant::from_stored(self.log.header()?["game"].as_str()?).ok()
    }

    /// The saved games, if they were played with the settings of `setup`.
    pub(crate) fn resume(&mut self, setup: &Match) -> Result<Games> {
        let settings = settings_of(setup);
        if let (Some(old), Some(new)) = (self.log.header(), settings.as_object()) {
            for (key, value) in new {
                require!(
                    old[key] == *value,
                    "{} holds a match with other settings: `{key}` was {}, and is now {value}; repeat the \
                     earlier command, or give another --out",
                    self.log.path().display(),
                    old[key]
                );
            }
        }
        let (schedule, mut games) = (setup.schedule(), Games::new());
        self.log.replay(|line: Line| {
            let index = line.game.checked_sub(1)?;
            games.insert(index, line.into_played(setup, schedule.fixture(index).seats)?);
            Some(())
        })?;
        self.log.begin(&settings)?;
        Ok(games)
    }

    pub(crate) fn append(&mut self, setup: &Match, number: usize, game: &Played) -> Result<()> {
        self.log.append(&Line {
            game: number + 1,
            seats: game.seats.iter().map(|player| player + 1).collect(),
            moves: setup.variant.format_moves(&game.actions),
            winning_seat: if let Outcome::Win(seat) = game.outcome { Some(seat + 1) } else { None },
            forfeit: game.forfeit.clone().map(|(player, fault)| Forfeit { player: player + 1, fault }),
            effort: game.effort.clone(),
        })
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
            setup: None,
            actions: game.actions.clone(),
            players: game.seats.iter().map(name).collect(),
            result: Some(game.outcome),
        };
        let games: Vec<_> = games.map(record).collect();
        if games.is_empty() {
            return Ok(());
        }
        let write = |extension: &str| {
            let text = moku_records::write(extension.parse()?, &games)?;
            moku_base::write_atomically(&self.log.path().with_extension(extension), text.as_bytes())
        };
        match write("sgf").and_then(|()| write("pgn")) {
            // Only pos lines can hold every game.
            Err(error) if moku_base::is_input_error(&error) => write("pos"),
            result => result,
        }
    }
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
