//! The atlas as Markdown.

use anyhow::Result;
use itertools::Itertools;
use moku_games::{Variant, catalogue};

use super::claims::{Status, status_of};
use super::contents::Contents;
use super::results::{Figure, Results, Row};
use crate::verdict::Doubt;
use crate::words::{percent, percent_within};

pub const GENERATED: &str = "<!-- Written by `moku balance --atlas`. Change atlas.toml, not this page. -->";
const EVIDENCE: &str = "Self-play is evidence, not proof: it shows how these players fare at these budgets. \
                        Intervals are 95%, and in rows without a book cover sampling alone.";
const COLUMNS: [&str; 11] = [
    "Verdict",
    "First seat",
    "At the lowest budget",
    "First colour",
    "Draws",
    "Turns",
    "Exact",
    "Games",
    "Budgets",
    "Player",
    "Warnings",
];

/// Each page's file name and text.
pub fn pages(contents: &Contents, results: &Results) -> Result<[(&'static str, String); 3]> {
    let results = &contents.with_known_values(results)?;
    let page = |title: &str, body: String| format!("{GENERATED}\n# {title}\n\n{EVIDENCE}\n\n{body}");
    Ok([
        ("README.md", page("The balance atlas", games(results))),
        ("openings.md", page("Opening protocols, ranked", openings(contents, results)?)),
        ("claims.md", page("Claims", claims(contents, results)?)),
    ])
}

fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| {
        let padded = (0..header.len())
            .map(|column| cells.get(column).map_or(String::new(), |cell| cell.replace('|', "\\|")));
        format!("| {} |\n", padded.format(" | "))
    };
    format!("| {} |\n|{}\n{}", header.join(" | "), "---|".repeat(header.len()), rows.map(line).join(""))
}

fn progress(done: usize, all: usize, what: &str) -> String {
    if done == all {
        format!("All {all} {what} are measured.")
    } else {
        format!("**{} of the {all} {what} are not measured yet.**", all - done)
    }
}

/// The cells under [`COLUMNS`].
fn cells(row: Option<&Row>) -> Vec<String> {
    let Some(row) = row else { return vec!["not measured yet".into()] };
    let mean = |figure, show: fn(f64) -> String| {
        row.figure(figure).map(|estimate| show(estimate.mean)).unwrap_or_default()
    };
    let warning = |doubt: &Doubt| match doubt {
        Doubt::WeakPlayer => "weak player",
        Doubt::Repeats => "games repeat",
        Doubt::Unsettled => "trend not settled",
        Doubt::SeedsDiffer => "seeds differ",
        Doubt::TurnLimit => "turn limit",
        Doubt::Incomplete => "cut short",
    };
    vec![
        row.verdict.clone(),
        row.figure(Figure::FirstSeat).map(percent_within).unwrap_or_default(),
        mean(Figure::FirstSeatAtLowestBudget, percent),
        mean(Figure::FirstColour, percent),
        mean(Figure::Draws, percent),
        mean(Figure::Turns, |turns| format!("{turns:.0}")),
        row.exact.clone().unwrap_or_default(),
        row.games.to_string(),
        row.budgets.join(", "),
        row.player.clone(),
        row.warnings.iter().map(warning).join(", "),
    ]
}

fn games(results: &Results) -> String {
    let rows = catalogue().map(|entry| {
        let marks =
            [(entry.reconstructed, " †"), (!entry.reconstructed && !entry.assumed.is_empty(), " \\*")];
        let name =
            format!("`{}`{}", entry.id, marks.iter().filter(|mark| mark.0).map(|mark| mark.1).join(""));
        [vec![name], cells(results.rows.get(&entry.id))].concat()
    });
    let done = catalogue().filter(|entry| results.rows.contains_key(&entry.id)).count();
    format!(
        "This page has every game with its default rules. The others rank the [opening protocols](openings.md) and test \
         published [claims](claims.md). [The manual](../balance.md#the-atlas) has the method and the command.\n\n\
         {} Figures are at the highest budget unless the column says otherwise. *Exact* is the solver's value or a published one, which overrules a verdict that differs. \
         *Player* gives each network's training steps. A game marked \\* has assumed rules, and one marked † is a \
         reconstruction; `moku games ID` names them.\n\n{}",
        progress(done, catalogue().count(), "games"),
        table(&[&["Game"], &COLUMNS[..]].concat(), rows)
    )
}

fn openings(contents: &Contents, results: &Results) -> Result<String> {
    let ranking = |(plain, variants): (Variant, Vec<Variant>)| {
        let unfairness = |row: Option<&Row>| row.and_then(Row::unfairness).unwrap_or(f64::MAX);
        let rows = variants.iter().map(|variant| (variant.opening(), results.rows.get(&variant.to_string())));
        let rows = rows.sorted_by(|a, b| unfairness(a.1).total_cmp(&unfairness(b.1))).collect_vec();
        let lines = rows.iter().zip(1..).map(|(&(protocol, row), rank)| {
            let name = format!("`{}`{}", protocol.id, if protocol.reconstructed { " †" } else { "" });
            [vec![row.map(|_| format!("{rank}")).unwrap_or_default(), name], cells(row)].concat()
        });
        let done = rows.iter().filter(|(_, row)| row.is_some()).count();
        let table = table(&[&["Rank", "Opening"], &COLUMNS[..]].concat(), lines);
        format!("\n## `{plain}`\n\n{}\n\n{table}", progress(done, rows.len(), "protocols"))
    };
    Ok(format!(
        "Which opening rule gives the most equal chances? I. Virág asked that in a letter to the Gomocup organisers. The \
         protocols are ranked by how far the better seat's score lies from 50%, and those that mostly draw come last. \
         Where intervals overlap, the order may be chance.\n\n\
         A player without a book prepares nothing: the opener finds its stones within the budget of any other move. Under `shape` \
         and `wagner` the first seat holds Black in a position that the same player found balanced. † marks a \
         reconstruction, and `moku games --protocols` gives the rules.\n{}",
        contents.rankings()?.into_iter().map(ranking).join("")
    ))
}

fn claims(contents: &Contents, results: &Results) -> Result<String> {
    let checked = contents
        .claims
        .iter()
        .map(|claim| Ok((claim, contents.checks(claim, results)?)))
        .collect::<Result<Vec<_>>>()?;
    let count = |status| checked.iter().filter(|(_, checks)| status_of(checks) == status).count();
    let overview = checked.iter().map(|(claim, checks)| {
        let link = format!("[{}](#{})", claim.id, claim.id.to_lowercase());
        vec![link, claim.about.clone(), claim.says.clone(), status_of(checks).name().into()]
    });
    let details = checked.iter().map(|(claim, checks)| {
        let rows = checks
            .iter()
            .map(|check| vec![check.test.clone(), check.found.clone(), check.status.name().into()]);
        let tests = if checks.is_empty() {
            String::new()
        } else {
            format!("\n{}", table(&["Test", "Found", "Result"], rows))
        };
        let note = claim.note.as_ref().map(|note| format!(" {note}")).unwrap_or_default();
        format!(
            "\n## {}\n\n{}: {}. Result: **{}**.{note}\n{tests}",
            claim.id,
            claim.about,
            claim.says,
            status_of(checks).name()
        )
    });
    let unmeasured = match count(Status::NotMeasured) {
        0 => String::new(),
        count => format!(" Of those, {count} are not measured yet."),
    };
    Ok(format!(
        "The S claims are from J. P. Neto's survey \"The Moku Family\", and the V claims from I. Virág's letter to the \
         Gomocup organisers. Both give them in words; the thresholds are Moku's reading. A test is supported if its \
         whole interval meets the threshold, and contradicted if none of it does. A claim is supported if all its tests \
         are, and contradicted if any is. Only a solved position is proof.\n\n\
         Of {} claims, {} are supported, {} contradicted and {} undecided.{unmeasured}\n\n{}{}",
        checked.len(),
        count(Status::Supported),
        count(Status::Contradicted),
        count(Status::Undecided) + count(Status::NotMeasured),
        table(&["Claim", "About", "Says", "Result"], overview),
        details.format("")
    ))
}
