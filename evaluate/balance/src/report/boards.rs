//! Boards: first moves, openings, and games to step through.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use maud::{Markup, html};
use moku_games::{Game, Images};
use moku_view::Snapshot;
use serde_json::{Value, json};

use super::comparison::figure;
use super::html::drawing;
use crate::facts::Facts;
use crate::finding::Finding;
use crate::openings::{ENOUGH_GAMES, FirstMove, Opening};
use crate::words::{SEATS, percent, whole_percent};

const SAMPLE_GAMES: usize = 3;

fn board(game: &Game, overlay: Value) -> Markup {
    drawing("board", &json!({ "position": Snapshot::of(game), "overlay": overlay }))
}

pub fn first_moves(found: &Finding) -> Result<Markup> {
    let moves = &found.openings.first_moves;
    let Some((game, place)) = found.played.iter().find_map(|game| Some((game, game.first_move?))) else {
        return Ok(html! {});
    };
    let by_cell = |value: &dyn Fn(&FirstMove) -> Option<Value>| -> BTreeMap<_, _> {
        moves.iter().filter_map(|first| Some((first.cell.clone(), value(first)?))).collect()
    };
    let title = |first: &FirstMove| {
        let [share, score] = [first.share, first.score].map(percent);
        format!("{}: {share} of games; the first seat scores {score}", first.cell)
    };
    let overlay = json!({
        "heat": by_cell(&|first| Some(first.share.into())),
        "text": by_cell(&|first| (first.share >= 0.006).then(|| format!("{:.0}", 100.0 * first.share).into())),
        "titles": by_cell(&|first| Some(title(first).into())),
    });
    let shared = |count: &usize| {
        found.played.iter().all(|other| other.actions.get(..*count) == game.actions.get(..*count))
    };
    let before = (0..=place).rfind(shared).unwrap_or(0);
    let board = board(&Game::from_actions(&found.variant, &game.actions[..before])?, overlay);
    let caption = "Percent of games by the first cell that was chosen. Mirror images share their games.";
    Ok(html! { div { h3 { "First moves" } figure { (board) figcaption { (caption) } } } })
}

/// On the board if each first move is a cell of its own, and otherwise as a list.
pub fn first_move_values(found: &Finding) -> Markup {
    let (variant, values) = (&found.variant, &found.openings.first_move_values);
    let (start, game) = (Images::start(variant), Game::new(variant));
    let (form, legal) = (start.form(), game.legal());
    let cells = legal.iter().filter(|action| action.index() < variant.cell_count()).filter_map(|&action| {
        Some((variant.name(action), values.iter().find(|value| value.action == form.inward(action))?.score))
    });
    let cells: BTreeMap<_, _> = cells.collect();
    let texts: BTreeMap<_, _> =
        cells.iter().map(|(cell, score)| (cell, format!("{:.0}", 100.0 * score))).collect();
    html! { @if values.len() > 1 { div {
        h3 { "What each first move is worth" }
        figure {
            @if cells.len() == legal.len() { (board(&game, json!({ "heat": cells, "text": texts }))) }
            @else { p { (values.iter().map(|value| format!("{} {}", value.name, whole_percent(value.score))).join(", ")) } }
            figcaption { "The first seat's score in percent, by the books' games, or else by one search." }
        }
    } } }
}

pub fn openings(found: &Finding) -> Result<Markup> {
    let (all, colour) = (&found.openings, &found.top.colours[0].name);
    let caption = |opening: &Opening| {
        html! {
            b { (opening.moves) } br;
            @if let Some(score) = opening.assessment { "The search gives " (colour) " " (whole_percent(score)) ". " }
            @match opening.games {
                1 if opening.assessment.is_some() => "Played once.",
                games if games < ENOUGH_GAMES && opening.assessment.is_some() => { "Played " (games) " times." }
                games => {
                    "In " (games) " games " (colour) " scores " (figure(opening.score))
                    ", with " (whole_percent(opening.draw_rate)) " draws."
                }
            }
        }
    };
    let groups = [("Most balanced", &all.most_balanced), ("Least balanced", &all.least_balanced)];
    Ok(html! { @if all.distinct > 0 {
        h3 { "Openings" }
        p.note {
            "The games reached " (all.distinct) ", up to symmetry, and " (all.playable) " of those are about even. They are ranked by the search's opinion, and by \
             results too where they have " (ENOUGH_GAMES) " games. The extremes among many are partly luck."
        }
        @for (title, openings) in groups.iter().filter(|(_, openings)| !openings.is_empty()) {
            h4 { (title) }
            .boards.small { @for opening in *openings {
                @let game = Game::from_actions(&found.variant, &opening.actions)?;
                figure { (board(&game, json!({}))) figcaption { (caption(opening)) } }
            } }
        }
    } })
}

/// The game of median length for each result, and then the extremes of length.
pub fn samples(found: &Finding) -> Result<Markup> {
    let games = found.played.iter().sorted_by_key(|game| game.turns).collect_vec();
    let results = (0..found.top.seats.len()).map(Some).chain([None]);
    let typical = results.filter_map(|winner| {
        let alike = games.iter().filter(|game| game.winner == winner).collect_vec();
        let title = winner
            .map_or("A typical draw".into(), |seat| format!("A typical win for the {} seat", SEATS[seat]));
        Some((title, **alike.get(alike.len() / 2)?))
    });
    let mut chosen = typical.collect_vec();
    for (title, game) in [("The longest game", games.last()), ("The shortest game", games.first())] {
        let is_new = |game: &&&Facts| {
            chosen.len() < SAMPLE_GAMES && chosen.iter().all(|(_, other)| other.key != game.key)
        };
        chosen.extend(game.filter(is_new).map(|&game| (title.into(), game)));
    }
    Ok(html! {
        h3 { "Sample games" }
        .boards { @for (title, game) in chosen { figure {
            figcaption { b { (title) } br; (game.ending) ", " (game.turns) " turns" }
            (drawing("replay", &Snapshot::of_turns(&found.variant, &game.actions)?))
        } } }
    })
}
