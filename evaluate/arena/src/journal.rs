//! A match's directory: each game as it ends, so that the match can continue, and records for other programs.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;
use moku_base::{
    Log, Receipts, check_replaceable, input_error, lock_file, note, read_json, require, sweep_partial_files,
    write_json,
};
use moku_games::{Game, Outcome, Variant};
use moku_records::Record;
use moku_search::GRAPH_EDITION;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::brain::Brain;
use crate::fingerprint::Fingerprint;
use crate::forfeit::Fault;
use crate::played::{Played, outcome_of_forfeit};
use crate::setup::Games;
use crate::{Book, Match, Openings, Player};

const FORMAT: u32 = 1;
const BOOK: &str = "openings.json";
const RECORDS: [&str; 3] = ["sgf", "pgn", "pos"];
/// The header's `openings` when the book is the match's own.
const BALANCED: &str = "balanced";
/// The header tells one match from another, so all sign their records alike.
const JOB: &str = "match";

#[derive(Serialize, Deserialize)]
struct SavedBook {
    openings: Vec<String>,
    exhausted: bool,
}

/// One game. Games, players and seats are numbered from 1.
#[derive(Serialize, Deserialize)]
struct Line {
    game: usize,
    seats: Vec<usize>,
    moves: String,
    winning_seat: Option<u8>,
    forfeit: Option<Forfeit>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    adjudicated: bool,
    effort: Vec<(u32, f64)>,
    /// For each action, as in [`crate::Thought`].
    #[serde(default)]
    scores: Vec<Option<f32>>,
    #[serde(default)]
    seconds: Vec<Option<f32>>,
}

#[derive(Serialize, Deserialize)]
struct Forfeit {
    player: usize,
    #[serde(flatten)]
    fault: Fault,
}

/// `games.jsonl`: a line of settings, then a line for each game. It is locked while this lives. Nothing is
/// written before a game ends, so a match that fails to begin binds no later one.
pub struct Journal {
    log: Log,
    is_begun: bool,
    has_lost_book: bool,
    /// The engines' files as they were before any game, until the first is saved.
    unsaved: Option<BTreeMap<String, String>>,
    _lock: File,
}

impl Journal {
    /// Refuses a `directory` with files that a match would replace and did not write, unless it has `force`.
    pub fn check_folder(directory: &Path, force: bool) -> Result<()> {
        let is_begun = is_begun(directory);
        check_replaceable(&directory.join(BOOK), force || is_begun)?;
        // Records have no receipt if they are from 0.1.0, or if their writer was killed.
        let records = RECORDS.into_iter().map(|format| directory.join("games").with_extension(format));
        records
            .filter(|path| !is_begun || Receipts::path(path).exists())
            .try_for_each(|path| Receipts::new(JOB, force).check(&path))
    }

    /// Opens the journal in `directory`, making both if need be.
    pub fn open(directory: &Path, force: bool) -> Result<Self> {
        Self::check_folder(directory, force)?;
        let path = directory.join("games.jsonl");
        let lock = lock_file(&path)?.ok_or_else(|| {
            input_error!("another match is writing {}; wait for it, or give another --out", path.display())
        })?;
        let log = Log::read(&path, FORMAT)?;
        sweep_partial_files(directory);
        Ok(Self { log, is_begun: is_begun(directory), has_lost_book: false, unsaved: None, _lock: lock })
    }

    fn file(&self, name: &str) -> PathBuf {
        self.log.path().with_file_name(name)
    }

    /// The seed of the match that was begun here.
    pub fn seed(&self) -> Option<u64> {
        self.log.header()?["seed"].as_u64()
    }

    /// The game of the match that was begun here, if `asked` continues it.
    pub fn variant(&self, asked: &Variant) -> Option<Variant> {
        Variant::from_stored(self.log.header()?["game"].as_str()?).ok().filter(|begun| asked.continues(begun))
    }

    /// Whether a match was begun here with neither a list of openings nor a balanced book.
    pub(crate) fn began_at_true_start(&self) -> bool {
        let header = self.log.header();
        self.is_begun
            && header.map_or_else(|| !self.file(BOOK).exists(), |header| header["openings"].is_null())
    }

    /// Lets a rung of release 0.1.0 go on from a new book. That release saved only the hash of its own, whose judge is
    /// no longer shipped.
    pub fn excuse_lost_book(&mut self, setup: &Match) {
        let is_old = |header: &Value| header["search"].is_null() && header["openings"].is_string();
        self.has_lost_book =
            self.log.header().is_some_and(is_old) && matches!(setup.openings, Openings::Generated(_));
        if self.has_lost_book {
            note!(
                "note: any further games of this rung start from a new book, unless --openings gives its own"
            );
        }
    }

    /// The book that the match here has made so far, if it is one of `setup`.
    pub(crate) fn book(&self, setup: &Match) -> Result<Book> {
        self.check_settings(setup)?;
        let (path, advice) = (self.file(BOOK), "remove it and repeat the command, which makes it again");
        let saved = if self.is_begun { read_json(&path, FORMAT, advice)? } else { None };
        let Some(SavedBook { openings, exhausted }) = saved else { return Ok(Book::default()) };
        let lines =
            openings.iter().map(|moves| unfinished_line(&setup.variant, moves)).collect::<Option<_>>();
        let lines = lines.ok_or_else(|| input_error!("{} is for another game; {advice}", path.display()))?;
        Ok(Book { lines, is_exhausted: exhausted })
    }

    fn check_settings(&self, setup: &Match) -> Result<()> {
        let (Some(old), shown) = (self.log.header(), self.log.path().display()) else { return Ok(()) };
        for (key, value) in settings_of(setup).as_object().into_iter().flatten() {
            require!(
                old[key] == *value || (key == "openings" && self.has_lost_book),
                "{shown} holds a match with other settings: `{key}` was {}, and is now {value}; repeat the \
                 earlier command, or give another --out",
                old[key]
            );
        }
        Ok(())
    }

    /// The saved games, if they were played with the settings and the engines of `setup`.
    pub(crate) fn resume(&mut self, setup: &Match) -> Result<Games> {
        self.check_settings(setup)?;
        let files = engine_files(setup, |engine| engine.file_hashes.clone());
        for (name, hash) in
            self.log.header().and_then(|old| old["engine_files"].as_object()).into_iter().flatten()
        {
            require!(
                files.get(name).map(String::as_str) == hash.as_str(),
                "{} holds a match with another engine: {name} has changed; restore it, or give another --out",
                self.log.path().display()
            );
        }
        let (schedule, mut games) = (setup.schedule(), Games::new());
        self.log.replay(|line: Line| {
            let index = line.game.checked_sub(1)?;
            games.insert(index, line.into_played(setup, schedule.fixture(index).seats)?);
            Some(())
        })?;
        self.unsaved = Some(files);
        Ok(games)
    }

    /// The edition of the search with which a match was begun here. Release 0.1.0 had only the graph search.
    fn search(&self) -> Option<u64> {
        self.log.header().map(|header| header["search"].as_u64().unwrap_or(GRAPH_EDITION.into()))
    }

    /// Fits the players to a match that another release began: they keep its search, and `builtin` its identity.
    pub fn restore_players(&self, setup: &mut Match) {
        let header = self.log.header().filter(|_| self.variant(&setup.variant).is_some());
        let stored = header.and_then(|header| header["players"].as_array()).into_iter().flatten();
        for (player, identity) in setup.players.iter_mut().zip(stored.filter_map(Value::as_str)) {
            player.retire_for(identity);
        }
        if setup.has_retired_player() {
            note!("note: `builtin` was another network in these games");
        }
        if self.search() == Some(GRAPH_EDITION.into()) && search_edition(setup) != GRAPH_EDITION {
            note!("note: this match began without alpha-beta, and goes on so");
            setup.players.iter_mut().for_each(Player::keep_to_the_graph);
        }
    }

    /// Refuses to add to games that Moku played by another search or built-in network. They can still be reported.
    pub(crate) fn check_players(&self, setup: &Match) -> Result<()> {
        require!(
            !setup.has_retired_player(),
            "this version's `builtin` cannot add games to {}; finish with the version that began, or give another --out",
            self.log.path().display()
        );
        require!(
            self.search().is_none_or(|begun| begun == u64::from(search_edition(setup))),
            "{} holds games of a Moku that searched otherwise at these budgets; finish the match with that \
             version, or give another --out",
            self.log.path().display()
        );
        Ok(())
    }

    /// Saves what all games have in common.
    fn begin(&mut self, setup: &Match) -> Result<()> {
        let Some(mut files) = self.unsaved.take() else { return Ok(()) };
        // A file that changes as the engine plays is its log, and no part of it.
        let now = engine_files(setup, |engine| engine.program.file_hashes());
        files.retain(|name, hash| now.get(name) == Some(hash));
        let mut header = settings_of(setup);
        header["engine_files"] = json!(files);
        header["search"] = search_edition(setup).into();
        self.log.begin(&header)?;
        let Openings::Generated(book) = &setup.openings else { return Ok(()) };
        let openings = book.lines.iter().map(|line| setup.variant.format_moves(line)).collect();
        write_json(&self.file(BOOK), FORMAT, &SavedBook { openings, exhausted: book.is_exhausted })
    }

    pub(crate) fn append(&mut self, setup: &Match, number: usize, game: &Played) -> Result<()> {
        self.begin(setup)?;
        self.log.append(&Line {
            game: number + 1,
            seats: game.seats.iter().map(|player| player + 1).collect(),
            moves: setup.variant.format_moves(&game.actions),
            winning_seat: if let Outcome::Win(seat) = game.outcome { Some(seat + 1) } else { None },
            forfeit: game.forfeit.clone().map(|(player, fault)| Forfeit { player: player + 1, fault }),
            adjudicated: game.is_adjudicated,
            effort: game.effort.clone(),
            scores: game.thoughts.iter().map(|thought| thought.score.map(to_four_places)).collect(),
            seconds: game
                .thoughts
                .iter()
                .map(|thought| Some(to_four_places(thought.time?.as_secs_f32())))
                .collect(),
        })
    }

    /// Writes `games.sgf` and `games.pgn`, or `games.pos` for a game that other programs' SGF cannot hold.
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
        let write = |format: &str| {
            let (path, text) =
                (self.log.path().with_extension(format), moku_records::write(format.parse()?, &games)?);
            let _ = std::fs::remove_file(Receipts::path(&path));
            moku_base::write_atomically(&path, text.as_bytes())?;
            Receipts::new(JOB, false).sign(&path)
        };
        let [sgf, pgn, pos] = RECORDS;
        let is_of_stones = setup.variant.is_list_of_stones() && setup.variant.seats() == 2;
        if is_of_stones { write(sgf).and_then(|()| write(pgn)) } else { write(pos) }
    }
}

fn to_four_places(number: f32) -> f32 {
    (number * 1e4).round() / 1e4
}

fn is_begun(directory: &Path) -> bool {
    directory.join("games.jsonl").metadata().is_ok_and(|log| log.len() > 0)
}

fn unfinished_line(variant: &Variant, moves: &str) -> Option<Vec<moku_games::Action>> {
    let actions = variant.parse_moves(moves).ok()?;
    Game::from_actions(variant, &actions).ok()?.outcome().is_none().then_some(actions)
}

/// The `hashes` of the files of all engines, as the header has them.
fn engine_files(setup: &Match, hashes: fn(&Brain) -> BTreeMap<String, u64>) -> BTreeMap<String, String> {
    let files = setup.players.iter().zip(1..).flat_map(|(player, place)| {
        let hashes = player.brain().into_iter().flat_map(hashes);
        hashes.map(move |(name, hash)| (format!("{name} of player {place}"), format!("{hash:016x}")))
    });
    files.collect()
}

fn search_edition(setup: &Match) -> u32 {
    let engines = setup.players.iter().filter_map(|player| player.engine());
    let editions = engines.map(|engine| engine.edition(&setup.variant, setup.time.game.is_some()));
    editions.max().unwrap_or(GRAPH_EDITION)
}

/// All that must not change. The number of games, the threads and the SPRT may.
fn settings_of(setup: &Match) -> Value {
    let openings = match &setup.openings {
        Openings::Listed(lines) => {
            let actions = lines.iter().flat_map(|line| line.iter().map(|a| a.0.into()).chain([u64::MAX]));
            Some(format!("{} ({:016x})", lines.len(), Fingerprint::of(actions)))
        }
        Openings::Generated(_) if !setup.variant.needs_book() => Some(BALANCED.into()),
        _ => None,
    };
    json!({
        "format": FORMAT,
        "game": setup.variant.to_stored(),
        "players": setup.players.iter().map(|player| player.identity()).collect::<Vec<_>>(),
        "gauntlet": setup.is_gauntlet,
        "openings": openings,
        "clock_ms": setup.time.game.map(|time| time.as_millis() as u64),
        "increment_ms": setup.time.increment.as_millis() as u64,
        "tolerance_ms": setup.time.tolerance.as_millis() as u64,
        "adjudicate": setup.adjudicates.then_some(true),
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
            (None, None) if self.adjudicated => match self.winning_seat {
                Some(seat @ 1..=2) => Outcome::Win(seat - 1),
                Some(_) => return None,
                None => Outcome::Draw,
            },
            _ => return None,
        };
        let fits =
            self.effort.len() == setup.players.len() && seats.iter().map(|player| player + 1).eq(self.seats);
        let (is_adjudicated, effort) = (self.adjudicated, self.effort);
        fits.then_some(Played {
            seats,
            actions,
            thoughts: Vec::new(),
            outcome,
            forfeit,
            is_adjudicated,
            effort,
        })
    }
}
