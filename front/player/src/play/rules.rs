//! Which game a manager means.

use anyhow::{Context, Result, ensure};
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
    rule: Option<u32>,
    columns: usize,
    rows: usize,
) -> Result<Variant> {
    let fitting = || networks.games().filter(|game| (game.width(), game.height()) == (columns, rows));
    let is_freestyle = |game: &&Variant| game.gomocup_rule() == Some(0);
    let first = |takes_any: bool| {
        fitting()
            .filter(|game| takes_any || game.gomocup_rule().is_none())
            .min_by_key(|game| !is_playable(game))
    };
    let own = match rule {
        None | Some(0) => fitting().find(is_freestyle).or_else(|| first(rule.is_none())),
        Some(_) => None,
    };
    if let Some(game) = own {
        ensure!(
            is_playable(game),
            "on {columns}x{rows} this player plays {game}, which Gomocup's commands cannot carry; start it with MOKUGAME"
        );
        return Ok(game.clone());
    }
    let lowest_trained = || networks.games().filter_map(Variant::gomocup_rule).min();
    Variant::from_gomocup(rule.or_else(lowest_trained).unwrap_or(0), columns, rows)
        .with_context(|| format!("cannot play on {columns}x{rows}"))
}

/// Refuses a game that is not that of one of the networks, on some board.
pub(crate) fn check_own(networks: &Library, variant: &Variant) -> Result<()> {
    let is_own = |own: &Variant| match own.gomocup_rule().zip(variant.gomocup_rule()) {
        // Gomocup plays Caro under rule 9, and tests its entries under 8.
        Some((own, asked)) => own == asked || own.min(asked) == 8,
        None => own.with_board(variant.width(), variant.height()).is_ok_and(|own| own.has_rules_of(variant)),
    };
    let games = networks.games().map(Variant::to_string).collect::<Vec<_>>().join(" and ");
    ensure!(
        networks.games().any(is_own),
        "this player plays {games}, not {variant}; export it with a network for that game, or with `builtin`"
    );
    Ok(())
}
