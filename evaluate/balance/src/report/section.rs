//! All about one variant.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use maud::{Markup, Render, html};
use moku_arena::Estimate;
use moku_base::format_count;
use moku_games::Game;
use moku_view::{Geometry, script_json};

use super::comparison::{badge, figure};
use super::html::{list, table};
use super::{boards, charts};
use crate::figures::Level;
use crate::finding::Finding;
use crate::words::percent;

pub fn section(found: &Finding, is_open: bool) -> Result<Markup> {
    let geometry = script_json(&Geometry::of(&found.variant));
    Ok(html! { details.card id={ "variant-" (found.rank) } data-geometry=(geometry) open[is_open] {
        summary { h2 { (found.title()) } (badge(&found.verdict)) }
        p.verdict { (found.verdict.text) } p.verdict { (found.best_play.text) }
        (list("warnings", found.warnings.iter().map(|warning| &warning.text)))
        .columns {
            @if found.budgets.len() > 1 { div { h3 { "Score by budget, unprepared" } (charts::scores(found)) } }
            div { h3 { "Game length" } (charts::lengths(found)) }
        }
        h3 { "Figures" } (figures(found)) (rounds(found)) (recorded(found))
        .columns { (boards::first_moves(found)?) (boards::first_move_values(found)) }
        (players(found)) (choices(found))
        (boards::openings(found)?) (boards::samples(found)?) (rules(found)) (files(found))
    } })
}

fn figures(found: &Finding) -> Markup {
    let (levels, mut rows) = (found.levels().collect_vec(), Vec::new());
    let mut row = |name: &str, cell: &dyn Fn(&Level) -> Option<Markup>| {
        if levels.iter().any(|level| cell(level).is_some()) {
            let cells = levels.iter().map(|level| cell(level).unwrap_or("–".render()));
            rows.push(html! { td { (name) } @for cell in cells { td { (cell) } } });
        }
    };
    let count = |Estimate { mean, interval: [low, high] }| {
        html! { (format!("{mean:.1} ")) small { (format!("[{low:.1}, {high:.1}]")) } }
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
            row(&format!("{result} by {cause}"), &|level| Some(percent(share(level)).render()));
        }
    }
    row("Turns in a game", &|level| Some(count(level.turns)));
    row("Forced moves", &|level| Some(figure(level.forced_share)));
    row("Lead changes in a game", &|level| level.lead_changes.map(count));
    row("Losses that came unseen", &|level| level.unforeseen_losses.map(figure));
    row("Legal moves in a position", &|level| Some(count(level.branching)));
    row("Share of the board that is used", &|level| Some(figure(level.board_use)));
    row("Drama: how far the winner trailed", &|level| level.drama.map(figure));
    row("Decisiveness: share of a game until the win is certain", &|level| level.decisiveness.map(figure));
    row("Preparation: score against the same player without a book", &|level| {
        level.book.and(found.preparation.as_ref()).map(|odds| figure(odds.estimate()))
    });
    row("Skill: score against the budget before", &|level| {
        level.skill.as_ref().filter(|_| level.book.is_none()).map(|odds| figure(odds.estimate()))
    });
    row("Games", &|level| Some(level.games.render()));
    row("Distinct up to symmetry", &|level| Some(level.distinct_games.render()));
    row("Worth, in independent games", &|level| Some(level.effective_games.round().render()));
    let budgets = levels.iter().map(|level| level.strength()).collect_vec();
    table(
        std::iter::once("Budget").chain(budgets.iter().map(String::as_str)),
        html! { @for row in rows { tr { (row) } } },
    )
}

fn rounds(found: &Finding) -> Markup {
    let rows = html! { @for (round, number) in found.rounds.iter().zip(1..) { tr {
        td { (number) } td { (round.samples.map_or("–".into(), |samples| format_count(samples as f64))) }
        td { (round.budget.as_deref().unwrap_or_default()) } td { (round.book.unwrap_or_default()) }
        td { (round.games) } td { (figure(round.first_seat)) } td { (figure(round.draw_rate)) }
    } } };
    let header = ["Round", "Samples trained", "Budget", "Searches in a book", "Games", "First seat", "Draws"];
    html! { @if !found.rounds.is_empty() { h3 { "Prepared play, round by round" } (table(header, rows)) } }
}

fn files(found: &Finding) -> Markup {
    let (records, game) = (super::records_file(found), &found.variant);
    let network = found.files.first().and_then(|path| path.file_name()).map(|name| name.to_string_lossy());
    html! {
        h3 { "To look closer" }
        p { "The games are in " a href=(records) { (records) } ", which Moku's page opens." }
        @if let Some(network) = network {
            p { "To play a network in the browser, run this in the study's directory, and open page/index.html:" }
            pre { "moku export " (super::quote(&format!("networks/{network}"))) " --target web --out page" }
            @if Game::new(game).in_opening() { p.note { "Choose the opening " code { (game.opening().id) } " in the page." } }
        }
    }
}

fn recorded(found: &Finding) -> Markup {
    let rows = html! { @for one in &found.recorded { tr {
        td { span.name { (one.file) } } td { (one.games) } td { (figure(one.first_seat)) }
        td { (figure(one.draw_rate)) } td { (format!("{:.1}", one.turns.mean)) }
    } } };
    html! { @if !found.recorded.is_empty() {
        h3 { "Games played elsewhere" } (table(["File", "Games", "First seat", "Draws", "Turns"], rows))
        p.note { "Their seats may have had players of unequal strength, so they have no part in the verdict." }
    } }
}

fn players(found: &Finding) -> Markup {
    let rows = html! { @for (player, seed) in found.players.iter().cycle().zip(&found.top.seeds) {
        tr { td { span.name { (player) } } td { (figure(seed.seats[0])) } td { (percent(seed.draw_rate.mean)) } }
    } };
    html! {
        h3 { "Players" } (table(["Player", "First seat", "Draws"], rows))
        p.note {
            @if let Some(spread) = found.top.seed_spread {
                "Beyond sampling error, the first seat's score has a standard deviation of "
                (format!("{:.1}", 100.0 * spread)) " points among these."
            } @else { "With one player, the spread among training seeds is unknown." }
            @if let Some(odds) = &found.against_random {
                " Against random moves the score is " (percent(odds.score)) " in " (odds.games) " games."
            }
        }
    }
}

fn choices(Finding { top, openings, .. }: &Finding) -> Markup {
    let asked =
        |number| top.choices.iter().filter(|it| it.number == number).map(|it| it.games).sum::<usize>();
    let rows = html! { @for decision in &top.choices { tr {
        @let stones = (10.0 * decision.stones).round() / 10.0;
        td { (decision.number) ". " (decision.seat) " seat " small { "at\u{a0}" (stones) "\u{a0}stones" } }
        td { (decision.choice) }
        td { (percent(decision.games as f64 / asked(decision.number) as f64)) }
        td { (figure(decision.score)) }
    } } };
    let header = ["Who", "Chose", "Share", "Its score"];
    html! { @if !top.choices.is_empty() {
        h3 { "Choices in the opening" } (table(header, rows))
        @if let Some(best) = openings.first_move_values.iter().max_by_key(|value| value.games).filter(|it| it.games > 0) {
            p.note {
                "The books give the first seat " (percent(best.score)) " after its most tried start, in " (best.games)
                " games. Whoever chooses takes the better side of any lean that is left, so placing stones is worth \
                 50% at most, and less while few games have tested them. A larger --prepare tests more."
            }
        }
    } }
}

fn rules(found: &Finding) -> Markup {
    let (variant, name) = (&found.variant, found.variant.to_string());
    let changes = name.strip_prefix(&format!("{}:", variant.entry().id));
    html! {
        h3 { "Rules" }
        @if let Some(summary) = variant.summary() { p { (summary) } }
        (list("plain", variant.description()))
        @if let Some(changes) = changes { p { "Changed here: " (changes) "." } }
        @if Game::new(variant).in_opening() { p {
            "The opening " code { (variant.opening().id) } ": " (variant.opening().rules) " "
            span.note { "P1 is the first seat, and Zn the central n x n square." }
        } }
        p { (if found.assumed.is_empty() { "No rule is assumed." } else { "Assumed:" }) }
        (list("plain", &found.assumed))
    }
}
