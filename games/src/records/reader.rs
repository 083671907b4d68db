//! What reading any format involves: settling the rules and the board, and collecting the games.

use std::collections::HashMap;

use anyhow::Result;
use moku_base::{input_error, note, require};

use super::replay::Replay;
use super::sheet::require_stones;
use super::text::{Place, excerpt, one_line};
use super::{Contents, Record};
use crate::{Game, Outcome, Variant};

const MOST_GAMES: usize = 1_000_000;
/// Each set of rules has its own tables, so a small file could otherwise fill the memory.
const MOST_RULES: usize = 1000;

/// Columns and rows.
pub(super) type Board = (usize, usize);

pub(super) struct Reader {
    /// The caller's rules, which override the file's.
    given: Option<Variant>,
    /// The game that the records are to be openings of.
    opened: Option<Variant>,
    variants: HashMap<(String, Option<Board>), Variant>,
    records: Vec<Record>,
    /// The fault of the first game that was left out, and the number of such games.
    left_out: Option<(String, usize)>,
}

impl Reader {
    pub fn of_records(game: Option<&Variant>) -> Self {
        let given = game.map(Variant::without_opening);
        Self { given, opened: None, variants: HashMap::new(), records: Vec::new(), left_out: None }
    }

    pub fn of_openings(game: &Variant) -> Self {
        Self { opened: Some(game.clone()), ..Self::of_records(Some(game)) }
    }

    /// Starts a line of a list, which states neither rules nor board and suits any number of players.
    pub fn start_position(&mut self, place: Place) -> Result<Replay> {
        let variant = self.variant("", None).map_err(|error| place.error(error))?;
        Ok(Replay::of_position(&variant, place))
    }

    /// Starts a game of Black against White, under the rule and on the board that the file states.
    pub fn start_game(&mut self, place: Place, rule: &str, board: Option<Board>) -> Result<Replay> {
        // The caller's game comes first, since its board may not be one that the file's size can change.
        self.given.iter().try_for_each(|given| require_stones(given, "use"))?;
        let variant = self.variant(rule, board).map_err(|error| place.error(error))?;
        require_stones(&variant, "use").map_err(|error| place.error(error))?;
        if variant.seats() != 2 {
            return Err(
                place.error(format!("this format is for two players, unlike {variant}; use a .pos file"))
            );
        }
        Ok(Replay::of_game(&variant, place))
    }

    /// Keeps a game, with Black's and White's names and the result that the file states.
    pub fn finish(&mut self, replay: Replay, names: [&str; 2], stated: Option<Outcome>) -> Result<()> {
        let (place, is_over) = (replay.place(), replay.is_over());
        let mut record = replay.into_record(stated)?;
        let names = names.map(one_line);
        if names.iter().any(|name| !name.is_empty()) {
            record.players = names.into();
        }
        if let Some(game) = &self.opened {
            check_opening(&record, is_over, game).map_err(|error| place.error(error))?;
        }
        check_count(self.records.len() + 1)?;
        self.records.push(record);
        Ok(())
    }

    /// Passes over a game that breaks the rules. This is for databases, which their readers cannot correct.
    pub fn leave_out(&mut self, fault: String) {
        self.left_out.get_or_insert((fault, 0)).1 += 1;
    }

    pub fn into_contents(self) -> Result<Contents> {
        let Self { records, left_out, .. } = self;
        require!(
            !records.is_empty(),
            "{}",
            left_out.as_ref().map_or("the file holds no games or openings", |(fault, _)| fault)
        );
        let warning = left_out.map(|(fault, count)| {
            let all = count + records.len();
            format!("left out {count} of {all} games for breaking the rules; the first at {fault}")
        });
        Ok(Contents { records, warning })
    }

    fn variant(&mut self, rule: &str, board: Option<Board>) -> Result<Variant> {
        let key = (if self.given.is_some() { String::new() } else { rule.trim().to_lowercase() }, board);
        if let Some(variant) = self.variants.get(&key) {
            return Ok(variant.clone());
        }
        require!(self.variants.len() < MOST_RULES, "more than {MOST_RULES} rules and boards; split the file");
        let mut variant = self.given.clone().map_or_else(|| named_rule(&key.0), Ok)?;
        let own = (variant.width(), variant.height());
        if let Some((columns, rows)) = board.filter(|&board| board != own) {
            require!(
                self.opened.is_none(),
                "the record is on {columns}x{rows} but the game is on {}x{}; use openings for that board, or \
                 change the game's size",
                own.0,
                own.1
            );
            variant = variant
                .with_board(columns, rows)
                .map_err(|error| input_error!("cannot play on {columns}x{rows}: {error:#}"))?;
        }
        self.variants.insert(key, variant.clone());
        Ok(variant)
    }
}

/// Formats that can count their games cheaply call this first, so as to refuse before any replay.
pub(super) fn check_count(games: usize) -> Result<()> {
    require!(games <= MOST_GAMES, "there are more games than the limit of {MOST_GAMES}; split the file");
    Ok(())
}

/// The rules that a file means by a Gomocup number, a game of the catalogue or a group such as `standard2`.
fn named_rule(name: &str) -> Result<Variant> {
    const WORDS: [(&str, u32); 6] =
        [("free", 0), ("fast", 0), ("renju", 4), ("rif", 4), ("caro", 9), ("standard", 1)];
    let id = name.split_once(':').map_or(name, |(id, _)| id);
    let variant = if let Ok(number) = name.parse() {
        Variant::from_gomocup(number, 15, 15)
    } else if crate::catalogue::text_of(id).is_some() {
        Variant::from_stored(name).map(|variant| variant.without_opening())
    } else {
        let has = |start: &str| name.split(|c: char| !c.is_alphabetic()).any(|word| word.starts_with(start));
        let known = WORDS.iter().find(|(word, _)| has(word));
        // Go editors write rules such as `Japanese`, which say nothing about this game, so it is no error.
        if known.is_none() && !name.is_empty() {
            note!(
                "note: the rule `{}` is unknown, and read as freestyle; --game gives other rules",
                excerpt(name)
            );
        }
        Variant::from_gomocup(known.map_or(0, |&(_, number)| number), 15, 15)
    };
    variant.map_err(|_| input_error!("the rule `{}` is unknown; give the rules with --game", excerpt(name)))
}

fn check_opening(record: &Record, is_over: bool, game: &Variant) -> Result<()> {
    require!(!is_over, "this game is over, so it cannot be an opening; remove it or its last moves");
    if game.needs_book() {
        let protocol = game.opening();
        let misfit = |cause: String| {
            input_error!("{cause}. The opening `{}` demands: {}", protocol.id, protocol.rules)
        };
        let position =
            Game::from_actions(game, &record.actions).map_err(|error| misfit(error.to_string()))?;
        if position.awaits_book() {
            return Err(misfit(format!("{} stones are too few", record.actions.len())));
        }
    }
    Ok(())
}
