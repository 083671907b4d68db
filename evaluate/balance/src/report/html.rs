//! Markup that several parts of the report share.

use maud::{Markup, PreEscaped, Render, html};

/// An element in which the page's script draws `value`. Single quotes leave JSON's many double quotes as they are.
pub fn drawing(kind: &'static str, value: &impl serde::Serialize) -> Markup {
    let json = moku_view::script_json(value).replace('&', "&amp;").replace('\'', "&apos;");
    PreEscaped(format!("<div data-{kind}='{json}'></div>"))
}

/// A table whose first column names its rows. It scrolls sideways where it does not fit.
pub fn table<'a>(header: impl IntoIterator<Item = &'a str>, rows: Markup) -> Markup {
    html! { .scroll { table { tr { @for name in header { th { (name) } } } (rows) } } }
}

pub fn list(class: &str, items: impl IntoIterator<Item = impl Render>) -> Markup {
    let items = html! { @for item in items { li { (item) } } };
    html! { @if !items.0.is_empty() { ul class=(class) { (items) } } }
}
