//! The page's files, which are built into the program.

use axum::http::{Uri, header};
use axum::response::{IntoResponse, Response};
use include_dir::{Dir, include_dir};

use crate::reply::not_found;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/web");

/// For the kinds of file that are served.
pub fn content_type(name: &str) -> Option<&'static str> {
    Some(match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "csv" => "text/csv; charset=utf-8",
        "json" => "application/json",
        "svg" => "image/svg+xml",
        _ => return None,
    })
}

pub async fn get(uri: Uri) -> Response {
    let name =
        Some(uri.path().trim_start_matches('/')).filter(|name| !name.is_empty()).unwrap_or("index.html");
    let contents = match name {
        "view.js" => Some(moku_view::SCRIPT.as_bytes()),
        "view.css" => Some(moku_view::STYLE.as_bytes()),
        _ => FILES.get_file(name).map(|file| file.contents()),
    };
    match content_type(name).zip(contents) {
        Some((kind, contents)) => ([(header::CONTENT_TYPE, kind)], contents).into_response(),
        None => not_found("such page").into_response(),
    }
}
