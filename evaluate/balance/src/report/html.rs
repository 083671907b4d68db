//! HTML in which text stays text.

use std::fmt;

use quick_xml::escape::escape;

/// Markup. Anything else is escaped on its way into [`html!`].
#[derive(Clone, Default)]
pub struct Html(pub String);

pub trait ToHtml {
    fn to_html(&self) -> String;
}

impl ToHtml for Html {
    fn to_html(&self) -> String {
        self.0.clone()
    }
}

impl<T: fmt::Display + ?Sized> ToHtml for T {
    fn to_html(&self) -> String {
        escape(self.to_string()).into()
    }
}

impl FromIterator<Html> for Html {
    fn from_iter<I: IntoIterator<Item = Html>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

/// As `format!`. `concat!` keeps the template from naming variables, which would not be escaped.
macro_rules! html {
    ($template:expr $(, $argument:expr)* $(,)?) => {
        $crate::report::html::Html(format!(concat!($template) $(, {
            use $crate::report::html::ToHtml;
            (&$argument).to_html()
        })*))
    };
}
pub(super) use html;

/// An attribute's value, with its quotes. Single ones leave JSON's many double quotes as they are.
pub fn json_attribute(value: &impl serde::Serialize) -> Html {
    Html(format!("'{}'", moku_view::script_json(value).replace('&', "&amp;").replace('\'', "&apos;")))
}

/// A table whose first column names its rows. It scrolls sideways where it does not fit.
pub fn table(
    header: impl IntoIterator<Item = impl ToHtml>,
    rows: impl IntoIterator<Item = Vec<Html>>,
) -> Html {
    let header: Html = header.into_iter().map(|name| html!("<th>{}</th>", Html(name.to_html()))).collect();
    let row = |cells: Vec<Html>| {
        html!("<tr>{}</tr>", cells.into_iter().map(|cell| html!("<td>{}</td>", cell)).collect::<Html>())
    };
    html!(
        r#"<div class="scroll"><table><tr>{}</tr>{}</table></div>"#,
        header,
        rows.into_iter().map(row).collect::<Html>()
    )
}

pub fn list(class: &str, items: impl IntoIterator<Item = impl fmt::Display>) -> Html {
    let items: Html = items.into_iter().map(|item| html!("<li>{}</li>", item)).collect();
    if items.0.is_empty() { items } else { html!(r#"<ul class="{}">{}</ul>"#, class, items) }
}
