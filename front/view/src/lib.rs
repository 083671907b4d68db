//! Boards and charts for a browser, shared by `moku serve` and the balance report.
//!
//! Rust turns a variant into a [`Geometry`] and a position into a [`Snapshot`]; [`SCRIPT`] draws their JSON as SVG,
//! and knows no rules. Cells go by their names, such as `h8`. A page needs no other file:
//!
//! ```
//! use moku_games::{Game, Variant};
//! use moku_view::{Geometry, SCRIPT, STYLE, Snapshot, script_json};
//!
//! let variant: Variant = "tic-tac-toe".parse()?;
//! let geometry = script_json(&Geometry::of(&variant));
//! let start = script_json(&Snapshot::of(&Game::new(&variant)));
//! let turns = script_json(&Snapshot::of_turns(&variant, &variant.parse_moves("a1 b1 b2 c1 c3")?)?);
//! let page = format!(
//!     r#"<!doctype html><meta charset="utf-8"><style>{STYLE}</style><script>{SCRIPT}</script>
//!     <div id="heat"></div><div id="game"></div><div id="chart"></div>
//!     <script>
//!     const at = (id) => document.getElementById(id);
//!     new MokuBoard(at("heat"), {geometry}).show({start}, {{ heat: {{ b2: 0.6, a1: 0.1 }} }});
//!     new MokuReplay(at("game"), {geometry}, {turns});
//!     new MokuChart(at("chart")).show({{
//!       series: [{{ name: "first seat", points: [{{ x: 10, y: 0.6, low: 0.5, high: 0.7 }}, {{ x: 100, y: 0.7 }}] }}],
//!       x: {{ label: "simulations", log: true }}, y: {{ percent: true, min: 0, max: 1 }}, reference: 0.5,
//!     }});
//!     </script>"#
//! );
//! assert!(page.contains(r#""deciding":["a1","b2","c3"]"#));
//! # anyhow::Ok(())
//! ```
//!
//! The script's only globals are `MokuBoard`, `MokuReplay`, `MokuChart` and `mokuSvg`; their options are the JSDoc
//! types in `web/*.js`. Each fills the width of its element, and writes all text as text. [`STYLE`] follows the
//! system's light or dark theme, or `<html data-theme="dark">`. It styles plain text, tables, buttons and `.card`,
//! and defines `--page`, `--card`, `--ink`, `--faint`, `--rule`, `--accent`, `--good`, `--warn`, `--bad` and
//! `--series-0` to `--series-7`.

mod geometry;
mod piece;
mod snapshot;

pub use geometry::Geometry;
pub use piece::Piece;
pub use snapshot::{Snapshot, cell_name};

/// The drawing code: a classic script with no dependencies, safe inside `<script>`.
pub const SCRIPT: &str = concat!(
    include_str!("../web/board.js"),
    include_str!("../web/replay.js"),
    include_str!("../web/chart.js")
);

/// The themes, and the rules for boards and charts.
pub const STYLE: &str = include_str!("../web/view.css");

/// `value` as JSON that is safe inside `<script>`, whatever its texts hold.
///
/// # Panics
///
/// If `value` has no JSON form, as a map with keys that are lists.
pub fn script_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("the value has a JSON form").replace('<', "\\u003c")
}
