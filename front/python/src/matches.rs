//! Matches.

use std::path::PathBuf;

use moku_arena::{Journal, Match, Openings};
use pyo3::prelude::*;

use crate::callbacks::Callbacks;
use crate::convert::{Result, report, require, seed_or_any, within};
use crate::player::PyPlayer;
use crate::variant::variant_of;

/// Plays `games` games for each pairing of `players`, and returns what `moku match --json` prints. Each keyword is
/// the flag of that name.
#[pyfunction(name = "match")]
#[pyo3(signature = (players, game, games = 100, *, openings = None, true_start = false, out = None, threads = None, seed = None))]
#[expect(clippy::too_many_arguments, reason = "they are keywords in Python")]
pub fn play_match<'py>(
    py: Python<'py>,
    players: Vec<Bound<'py, PyAny>>,
    game: &Bound<PyAny>,
    games: i64,
    openings: Option<PathBuf>,
    true_start: bool,
    out: Option<PathBuf>,
    threads: Option<i64>,
    seed: Option<u64>,
) -> Result<Bound<'py, PyAny>> {
    require!(players.len() >= 2, "a match needs two players or more; add one, such as mcts");
    require!(openings.is_none() || !true_start, "give openings or true_start, not both");
    let games = within("games", games, 1..=1_000_000)?;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = threads.map_or(Ok(cores), |threads| within("threads", threads, 1..=1024))?;
    let (variant, openings) = Openings::choose(&variant_of(game)?, openings.as_deref(), true_start)?;
    let journal = out.map(|out| Journal::open(&out, false)).transpose()?;
    let variant = journal.as_ref().and_then(|journal| journal.variant(&variant)).unwrap_or(variant);
    let players = players.iter().map(PyPlayer::of).collect::<Result<Vec<_>>>()?;
    require!(
        journal.as_ref().and_then(Journal::seed).is_none()
            || players.iter().all(|player| player.get().function().is_none()),
        "`out` holds a match, and none can go on with a function, which may have changed; give another `out`"
    );
    let mut callbacks = Callbacks::default();
    let load = |player: &Bound<PyPlayer>| player.get().load(py, &variant, None, &mut callbacks);
    let players = players.iter().map(load).collect::<Result<_>>()?;
    let seed = seed_or_any(seed.or_else(|| journal.as_ref()?.seed()));
    let mut setup = Match { games, ..Match::paired(variant, players, openings, games, seed) };
    let standings = callbacks.run(py, move |stop| {
        journal.iter().for_each(|journal| journal.restore_players(&mut setup));
        setup.fill_book(journal.as_ref(), stop)?;
        setup.run(threads, journal, stop)
    })?;
    report(py, &standings)
}
