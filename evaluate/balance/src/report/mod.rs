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
use serde_json::json;

use crate::finding::Findings;
use crate::folder::FORMAT;

/// Further variants start folded, and are drawn when they are opened.
const MOST_UNFOLDED: usize = 6;

/// Writes `index.html`, `results.json` and `results.csv`.
pub fn write(findings: &Findings, command: &[String], out: &Path) -> Result<()> {
    let command = command.iter().map(|word| quote(word)).join(" ");
    let version = env!("CARGO_PKG_VERSION");
    let results = json!({ "format": FORMAT, "moku": version, "command": command, "variants": findings });
    write_atomically(&out.join("results.json"), format!("{results:#}\n").as_bytes())?;
    write_atomically(&out.join("results.csv"), &sheet::csv(findings)?)?;

    let ranked = findings.ranked();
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
                    p.note {
                        "Frozen players played themselves from each variant's true start. That is evidence about play \
                         at their strength, not proof. A draw is shared among the seats. Intervals are 95%, and cover \
                         the luck of the games alone."
                    }
                    (comparison::comparison(findings))
                    @for found in &ranked { (section::section(found, found.rank <= MOST_UNFOLDED)?) }
                    section.card {
                        h2 { "To reproduce" }
                        pre { (command) }
                        p.note {
                            "With the same networks and budgets in simulations, this plays the same games again. \
                             Training is limited by time, so a new directory gets somewhat different networks. \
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

/// As a shell needs it. `shlex` alone would also quote every `=` and `,`.
fn quote(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:=,@+".contains(c));
    if is_plain { word.into() } else { shlex::try_quote(word).unwrap_or_default().into() }
}
