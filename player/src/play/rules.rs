//! Which game a manager means.

use anyhow::{Context, Result, bail};
use moku_games::Variant;
use moku_infer::Library;

/// Whether Gomocup's own commands can carry the game: two players who place one stone each in turn.
pub(crate) fn is_playable(variant: &Variant) -> bool {
    variant.seats() == 2 && variant.is_plain_placement()
}

/// The game that `MOKUGAME` names: that of one of the networks, or one of the catalogue.
pub(crate) fn named_game(networks: &Library, opening: &str, name: &str) -> Result<Variant> {
    let (id, parameters) = name.split_once(':').unwrap_or((name, ""));
    // A user's variant is stored with the parameters that it was trained under as its defaults.
    let own = networks.games().find(|game| game.entry().id == id && game.to_stored() != game.to_string());
    let mut changes = parameters.split(',').filter_map(|pair| pair.split_once('='));
    let variant = match own {
        Some(own) => changes.try_fold(own.clone(), |variant, (key, value)| variant.with(key, value))?,
        None => Variant::from_stored(name)?,
    };
    variant.with("opening", opening)
}

/// The game for a board and the value of `INFO rule`, if one was sent.
///
/// The protocol has no number for most games, and managers send 0 unless told otherwise. So under rule 0 or
/// none, the board of such a game's network means that game, unless a freestyle network has the same board.
pub(crate) fn choose_game(
    networks: &Library,
    rule: Option<&str>,
    columns: usize,
    rows: usize,
) -> Result<Variant> {
    let rule = rule.map(rule_number).transpose()?;
    let trained = || networks.games().filter(|game| is_playable(game));
    let fitting = || trained().filter(|game| (game.width(), game.height()) == (columns, rows));
    let is_freestyle = |game: &&Variant| game.gomocup_rule() == Some(0);
    let own = match rule {
        None => fitting().find(is_freestyle).or_else(|| fitting().next()),
        Some(0) => {
            fitting().find(is_freestyle).or_else(|| fitting().find(|game| game.gomocup_rule().is_none()))
        }
        Some(_) => None,
    };
    if let Some(game) = own {
        return Ok(game.clone());
    }
    let lowest_trained = || trained().filter_map(Variant::gomocup_rule).min();
    Variant::from_gomocup(rule.or_else(lowest_trained).unwrap_or(0), columns, rows)
        .with_context(|| format!("cannot play on {columns}x{rows}"))
}

fn rule_number(text: &str) -> Result<u32> {
    match text.parse() {
        // Yixin-Board's number for Renju. Others mean the continuous game by it.
        Ok(2) => Ok(4),
        Ok(rule @ (0 | 1 | 4 | 8 | 9)) => Ok(rule),
        _ => bail!(
            "rule `{text}` is not offered; send 0 (freestyle), 1 (exactly five), 2 or 4 (Renju), 8 or 9 (Caro)"
        ),
    }
}
