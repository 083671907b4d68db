//! The files that a study leaves for people and for other programs.

mod boards;
mod charts;
mod comparison;
mod html;
mod section;
mod sheet;

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use maud::{DOCTYPE, PreEscaped, html};
use moku_base::write_atomically;
use moku_games::Outcome;
use moku_records::{Format, Record};
use serde_json::json;

use crate::effects::effects;
use crate::facts::Facts;
use crate::finding::{Finding, Findings};
use crate::folder::{FORMAT, file_stem};

/// Further variants start folded, and are drawn when they are opened.
const MOST_UNFOLDED: usize = 6;
const MOST_RECORDS: usize = 1000;

/// Writes `index.html`, `results.json`, `results.csv` and `records`.
pub fn write(findings: &Findings, command: &[String], out: &Path) -> Result<()> {
    let command = command.iter().map(|word| quote(word)).join(" ");
    let version = env!("CARGO_PKG_VERSION");
    let (answer, effects) = (findings.answer(), effects(findings));
    let results = json!({
        "format": FORMAT, "moku": version, "command": command, "answer": answer, "variants": findings, "effects": effects,
    });
    write_atomically(&out.join("results.json"), format!("{results:#}\n").as_bytes())?;
    write_atomically(&out.join("results.csv"), &sheet::csv(findings)?)?;

    let ranked = findings.ranked();
    ranked.iter().try_for_each(|found| write_games(found, out))?;
    let title = match &ranked[..] {
        [only] if findings.rows.len() == 1 => format!("How fair is {}?", only.game),
        _ => format!("Which of {} variants is fairest?", findings.rows.len()),
    };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(moku_view::STYLE)) (PreEscaped(include_str!("../../web/report.css"))) }
            }
            body {
                main {
                    h1 { (title) }
                    p.answer { (answer) }
                    p.note {
                        "Players played themselves from each variant's true start. Unless a value is proved, that is \
                         evidence about play at their strength. A draw is shared among the seats. Intervals are 95%, \
                         and cover the luck of the games and the scatter among trained networks and their books."
                    }
                    (comparison::comparison(findings))
                    (comparison::effects(&effects))
                    @for found in &ranked { (section::section(found, found.rank <= MOST_UNFOLDED)?) }
                    section.card {
                        h2 { "To reproduce" }
                        pre { (command) }
                        p.note {
                            "Unless it gives a time, this trains the same networks and plays the same games again. \
                             Written by Moku " (version) "; " a href="results.json" { "results.json" } " and "
                            a href="results.csv" { "results.csv" } " lie beside this page."
                        }
                    }
                }
                script { (PreEscaped(moku_view::SCRIPT)) (PreEscaped(include_str!("../../web/report.js"))) }
            }
        }
    };
    write_atomically(&out.join("index.html"), page.0.as_bytes())
}

/// Where a variant's games lie as records, from the study's directory.
fn records_file(found: &Finding) -> String {
    format!("records/{}.sgf", file_stem(&found.variant))
}

fn write_games(found: &Finding, out: &Path) -> Result<()> {
    let record = |game: &Facts| Record {
        result: Some(game.winner.map_or(Outcome::Draw, |seat| Outcome::Win(seat as u8))),
        ..Record::new(&found.variant, game.actions.clone())
    };
    let records = found.played.iter().take(MOST_RECORDS).map(record).collect_vec();
    moku_arena::write_records(&out.join(records_file(found)), Format::Sgf, &records)
}

/// As a shell needs it. `shlex` alone would also quote every `=` and `,`.
fn quote(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:=,@+".contains(c));
    if is_plain { word.into() } else { shlex::try_quote(word).unwrap_or_default().into() }
}
