//! Boards: first moves, openings, and games to step through.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use moku_games::Game;
use moku_view::Snapshot;
use serde_json::{Value, json};

use super::comparison::figure;
use super::html::{Html, html, json_attribute};
use crate::facts::Facts;
use crate::finding::Finding;
use crate::openings::{ENOUGH_GAMES, FirstMove, Opening};
use crate::words::{SEATS, percent, whole_percent};

const SAMPLE_GAMES: usize = 3;

fn board(game: &Game, overlay: Value) -> Html {
    html!(
        "<div data-board={}></div>",
        json_attribute(&json!({ "position": Snapshot::of(game), "overlay": overlay }))
    )
}

pub fn first_moves(found: &Finding) -> Result<Html> {
    let moves = &found.openings.first_moves;
    let Some((game, place)) = found.played.iter().find_map(|game| Some((game, game.first_move?))) else {
        return Ok(Html::default());
    };
    let by_cell = |value: &dyn Fn(&FirstMove) -> Option<Value>| -> BTreeMap<_, _> {
        moves.iter().filter_map(|first| Some((first.cell.clone(), value(first)?))).collect()
    };
    let title = |first: &FirstMove| {
        format!(
            "{}: {} of games; the first seat scores {}",
            first.cell,
            percent(first.share),
            percent(first.score)
        )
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
    Ok(html!(
        "<div><h3>First moves</h3><figure>{}<figcaption>Percent of games by the first cell that was chosen. \
         Mirror images share their games.</figcaption></figure></div>",
        board(&Game::from_actions(&found.variant, &game.actions[..before])?, overlay),
    ))
}

pub fn openings(found: &Finding) -> Result<Html> {
    let (all, colour) = (&found.openings, &found.top.colours[0].name);
    let card = |opening: &Opening| {
        let results = match opening.games {
            1 if opening.assessment.is_some() => html!("Played once."),
            games @ ..ENOUGH_GAMES if opening.assessment.is_some() => html!("Played {} times.", games),
            games => html!(
                "In {} games {} scores {}, with {} draws.",
                games,
                colour,
                figure(opening.score),
                whole_percent(opening.draw_rate)
            ),
        };
        Ok(html!(
            "<figure>{}<figcaption><b>{}</b><br>{} {}</figcaption></figure>",
            board(&Game::from_actions(&found.variant, &opening.actions)?, json!({})),
            opening.moves,
            opening
                .assessment
                .map(|score| format!("The search gives {colour} {}.", whole_percent(score)))
                .unwrap_or_default(),
            results,
        ))
    };
    let group = |(title, openings): (&str, &Vec<Opening>)| {
        let cards = openings.iter().map(card).collect::<Result<Html>>()?;
        Ok(html!(r#"<h4>{}</h4><div class="boards small">{}</div>"#, title, cards))
    };
    if all.distinct == 0 {
        return Ok(Html::default());
    }
    let groups = [("Most balanced", &all.most_balanced), ("Least balanced", &all.least_balanced)];
    Ok(html!(
        r#"<h3>Openings</h3><p class="note">The games reached {}, up to symmetry. They are ranked by the search's opinion, and by results too where they have {} games. The extremes among many are partly luck.</p>{}"#,
        all.distinct,
        ENOUGH_GAMES,
        groups
            .into_iter()
            .filter(|(_, openings)| !openings.is_empty())
            .map(group)
            .collect::<Result<Html>>()?,
    ))
}

/// The game of median length for each result, and then the extremes of length.
pub fn samples(found: &Finding) -> Result<Html> {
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
    let card = |(title, game): (String, &Facts)| {
        Ok(html!(
            r#"<figure><figcaption><b>{}</b><br>{}, {} turns</figcaption><div data-replay={}></div></figure>"#,
            title,
            game.ending,
            game.turns,
            json_attribute(&Snapshot::of_turns(&found.variant, &game.actions)?),
        ))
    };
    Ok(html!(
        r#"<h3>Sample games</h3><div class="boards">{}</div>"#,
        chosen.into_iter().map(card).collect::<Result<Html>>()?
    ))
}
