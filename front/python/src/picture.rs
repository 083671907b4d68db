//! A game as a notebook shows it.

use maud::{PreEscaped, html};
use moku_records::Record;
use moku_view::{Geometry, SCRIPT, STYLE, Snapshot, script_json};

/// A board to step through. Its own frame keeps the page's script and style away from the notebook's.
pub fn html(record: &Record) -> String {
    let turns =
        script_json(&Snapshot::of_turns_from(record.start(), &record.actions).expect("they are legal"));
    let geometry = script_json(&Geometry::of(&record.variant));
    let page = html! {
        (maud::DOCTYPE)
        meta charset="utf-8";
        style { (PreEscaped(STYLE)) "body { margin: 0 } svg { max-height: 380px }" }
        script { (PreEscaped(SCRIPT)) }
        body {
            div #game {}
            script { (PreEscaped(format!("new MokuReplay(document.getElementById('game'), {geometry}, {turns})"))) }
        }
    };
    let frame = html! {
        iframe sandbox="allow-scripts" title=(record.variant.title()) width="420" height="490" style="border: 0"
            srcdoc=(page.into_string()) {}
    };
    frame.into_string()
}
