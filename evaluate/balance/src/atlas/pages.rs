//! The atlas as Markdown.

use anyhow::Result;
use itertools::Itertools;
use moku_games::catalogue;

use super::claims::{Status, status_of};
use super::contents::Contents;
use super::markdown::{COLUMNS, cells, progress, table};
use super::protocols;
use super::results::Results;

pub const GENERATED: &str = "<!-- Written by `moku balance --atlas`. Change atlas.toml, not this page. -->";
const EVIDENCE: &str = "Self-play is evidence, not proof: it shows how these players fare at these budgets. \
                        Intervals are 95%, and in rows without a book cover sampling alone.";
const CONTENTS: &str = "The other pages rank the [opening protocols](openings.md) and test published \
                        [claims](claims.md). [The manual](../balance.md#the-atlas) has the method and the command.";

/// Each page's file name and text.
pub fn pages(contents: &Contents, results: &Results) -> Result<[(&'static str, String); 3]> {
    let results = &contents.with_known_values(results)?;
    let page = |title: &str, body: String| format!("{GENERATED}\n# {title}\n\n{EVIDENCE}\n\n{body}");
    let rankings = contents.rankings()?;
    let first = format!("{CONTENTS}\n\n{}{}", protocols::answers(&rankings, results), games(results));
    Ok([
        ("README.md", page("The balance atlas", first)),
        ("openings.md", page("Opening protocols, ranked", protocols::page(&rankings, results))),
        ("claims.md", page("Claims", claims(contents, results)?)),
    ])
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
        "## Each game, with its default rules\n\n\
         {} Figures are at the highest budget unless the column says otherwise. *Exact* is the solver's value or a published one, which overrules a verdict that differs. \
         *Player* gives each network's training steps. A game marked \\* has assumed rules, and one marked † is a \
         reconstruction; `moku games ID` names them.\n\n{}",
        progress(done, catalogue().count(), "games"),
        table(&[&["Game"], &COLUMNS[..]].concat(), rows)
    )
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
