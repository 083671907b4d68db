//! Answers in JSON, and errors as `{"error": "..."}`.

use anyhow::Result;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

/// A refusal that is not the request's fault, or not that of its content.
#[derive(Debug, thiserror::Error)]
#[error("{1}")]
pub struct Refusal(pub StatusCode, pub String);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, json_response(json!({ "error": self.1 }))).into_response()
    }
}

pub fn json_response(value: Value) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], value.to_string()).into_response()
}

pub fn not_found(what: &str) -> Refusal {
    Refusal(StatusCode::NOT_FOUND, format!("there is no {what}"))
}

/// Does `work` off the thread that tends the connections.
pub async fn in_background(work: impl FnOnce() -> Result<Response> + Send + 'static) -> Response {
    let result = tokio::task::spawn_blocking(work).await.unwrap_or_else(|panic| Err(panic.into()));
    result.unwrap_or_else(|error| {
        let refusal = error.downcast::<Refusal>().unwrap_or_else(|error| {
            let is_input = moku_base::is_input_error(&error);
            let status = if is_input { StatusCode::BAD_REQUEST } else { StatusCode::INTERNAL_SERVER_ERROR };
            Refusal(status, format!("{error:#}"))
        });
        refusal.into_response()
    })
}
