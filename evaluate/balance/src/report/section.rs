//! All about one variant.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use moku_arena::Estimate;
use moku_games::Game;
use moku_view::Geometry;

use super::comparison::{badge, figure};
use super::html::{Html, html, json_attribute, list, table};
use super::{boards, charts};
use crate::figures::Level;
use crate::finding::Finding;
use crate::openings::Decision;
use crate::words::percent;

pub fn section(found: &Finding, is_open: bool) -> Result<Html> {
    let scores = (found.budgets.len() > 1)
        .then(|| html!("<div><h3>Score by budget</h3>{}</div>", charts::scores(found)));
    Ok(html!(
        r#"<details class="card" id="variant-{}" data-geometry={}{}><summary><h2>{}</h2>{}</summary>
<p class="verdict">{}</p>{}
<div class="columns">{}<div><h3>Game length</h3>{}</div></div>
<h3>Figures</h3>{}
<div class="columns">{}<div>{}{}</div></div>
{}{}{}</details>
"#,
        found.rank,
        json_attribute(&Geometry::of(&found.variant)),
        if is_open { " open" } else { "" },
        found.title(),
        badge(&found.verdict),
        found.verdict.text,
        list("warnings", found.warnings.iter().map(|warning| &warning.text)),
        scores.unwrap_or_default(),
        charts::lengths(found),
        figures(found),
        boards::first_moves(found)?,
        players(found),
        choices(&found.top),
        boards::openings(found)?,
        boards::samples(found)?,
        rules(found),
    ))
}

fn figures(found: &Finding) -> Html {
    let (levels, mut rows) = (&found.budgets, Vec::new());
    let mut row = |name: &str, cell: &dyn Fn(&Level) -> Option<Html>| {
        if levels.iter().any(|level| cell(level).is_some()) {
            let cells = levels.iter().map(|level| cell(level).unwrap_or(html!("–")));
            rows.push(std::iter::once(html!("{}", name)).chain(cells).collect());
        }
    };
    let count = |Estimate { mean, interval: [low, high] }| {
        html!("{} <small>{}</small>", format!("{mean:.1}"), format!("[{low:.1}, {high:.1}]"))
    };
    for (place, seat) in found.top.seats.iter().enumerate() {
        row(&format!("Score of the {} seat", seat.name), &|level| {
            Some(figure(level.seats[place].estimate()))
        });
    }
    for (place, colour) in found.top.colours.iter().enumerate().filter(|_| found.swaps_colours()) {
        row(&format!("Score of {}", colour.name), &|level| Some(figure(level.colours[place].estimate())));
    }
    row("Draws", &|level| Some(figure(level.draws())));
    type Counts = fn(&Level) -> &BTreeMap<String, usize>;
    let endings: [(&str, Counts); 2] =
        [("Drawn", |level| &level.draw_causes), ("Won", |level| &level.wins_by)];
    for (result, counts) in endings {
        for cause in levels.iter().flat_map(|level| counts(level).keys()).sorted().dedup() {
            let share = |level: &Level| {
                counts(level).get(cause).map_or(0.0, |&games| games as f64 / level.games as f64)
            };
            row(&format!("{result} by {cause}"), &|level| Some(html!("{}", percent(share(level)))));
        }
    }
    row("Turns in a game", &|level| Some(count(level.turns)));
    row("Forced moves", &|level| Some(figure(level.forced_share)));
    row("Lead changes in a game", &|level| level.lead_changes.map(count));
    row("Losses that came unseen", &|level| level.unforeseen_losses.map(figure));
    row("Skill: score against the budget before", &|level| {
        level.skill.as_ref().map(|odds| figure(odds.estimate()))
    });
    row("Games", &|level| Some(html!("{}", level.games)));
    row("Distinct up to symmetry", &|level| Some(html!("{}", level.distinct_games)));
    row("Worth, in independent games", &|level| Some(html!("{}", level.effective_games.round())));
    let budgets = levels.iter().map(|level| level.budget.as_deref().unwrap_or("random moves"));
    table(std::iter::once("Budget").chain(budgets), rows)
}

fn players(found: &Finding) -> Html {
    let rows = found.players.iter().zip(&found.top.seeds).map(|(player, seed)| {
        vec![
            html!(r#"<span class="name">{}</span>"#, player),
            figure(seed.seats[0]),
            html!("{}", percent(seed.draw_rate.mean)),
        ]
    });
    let spread = match found.top.seed_spread {
        Some(spread) => format!(
            "Beyond sampling error, the first seat's score has a standard deviation of {:.1} points among the seeds.",
            100.0 * spread
        ),
        None => "With one player, the spread among training seeds is unknown.".into(),
    };
    let yardstick = found.against_random.as_ref().map(|odds| {
        format!(" Against random moves the score is {} in {} games.", percent(odds.score), odds.games)
    });
    html!(
        r#"<h3>Players</h3>{}<p class="note">{}{}</p>"#,
        table(["Player", "First seat", "Draws"], rows),
        spread,
        yardstick.unwrap_or_default(),
    )
}

fn choices(top: &Level) -> Html {
    let row = |decision: &Decision| {
        let asked: usize =
            top.choices.iter().filter(|other| other.number == decision.number).map(|other| other.games).sum();
        vec![
            html!(
                "{}. {} seat <small>at&nbsp;{}&nbsp;stones</small>",
                decision.number,
                decision.seat,
                (10.0 * decision.stones).round() / 10.0
            ),
            html!("{}", decision.choice),
            html!("{}", percent(decision.games as f64 / asked as f64)),
            figure(decision.score),
        ]
    };
    if top.choices.is_empty() {
        return Html::default();
    }
    html!(
        "<h3>Choices in the opening</h3>{}",
        table(["Who", "Chose", "Share", "Its score"], top.choices.iter().map(row))
    )
}

fn rules(found: &Finding) -> Html {
    let (variant, name) = (&found.variant, found.variant.to_string());
    let changes = name
        .strip_prefix(&format!("{}:", variant.entry().id))
        .map(|changes| format!(" Changed here: {changes}."));
    let opening = Game::new(variant).in_opening().then(|| {
        html!(
            r#"<p>The opening <code>{}</code>: {} <span class="note">P1 is the first seat, and Zn the central n x n square.</span></p>"#,
            variant.opening().id,
            variant.opening().rules,
        )
    });
    html!(
        "<h3>Rules</h3><p>{}{}</p>{}<p>{}</p>{}",
        variant.entry().rules,
        changes.unwrap_or_default(),
        opening.unwrap_or_default(),
        if found.assumed.is_empty() { "No rule is assumed." } else { "Assumed:" },
        list("plain", &found.assumed),
    )
}
