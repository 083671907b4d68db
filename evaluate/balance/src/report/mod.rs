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
use moku_base::write_atomically;
use serde_json::json;

use crate::finding::Findings;
use crate::folder::FORMAT;
use html::{Html, html};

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
    let sections = ranked.iter().map(|found| section::section(found, found.rank <= MOST_UNFOLDED));
    let title = match &ranked[..] {
        [only] if findings.rows.len() == 1 => format!("How fair is {}?", only.game),
        _ => format!("Which of {} variants is fairest?", findings.rows.len()),
    };
    let page = html!(
        include_str!("../../web/page.html"),
        title,
        Html(format!("{}{}", moku_view::STYLE, include_str!("../../web/report.css"))),
        comparison::comparison(findings),
        sections.collect::<Result<Html>>()?,
        command,
        version,
        Html(format!("{}{}", moku_view::SCRIPT, include_str!("../../web/report.js"))),
    );
    write_atomically(&out.join("index.html"), page.0.as_bytes())
}

/// As a shell needs it. `shlex` alone would also quote every `=` and `,`.
fn quote(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:=,@+".contains(c));
    if is_plain { word.into() } else { shlex::try_quote(word).unwrap_or_default().into() }
}
