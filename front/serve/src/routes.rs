//! The routes.

use std::sync::Arc;

use anyhow::Result;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::{MethodRouter, get, post, put};
use axum::{Router, middleware};
use moku_base::input_error;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::reply::{Refusal, in_background, json_response, not_found};
use crate::run::Directory;
use crate::{App, assets, guard, position, records, reports, rules};

const MOST_REQUEST_BYTES: usize = 2 << 20;

type Shared = State<Arc<App>>;
type Body = Result<Bytes, BytesRejection>;

pub fn all(app: Arc<App>) -> Router {
    Router::new()
        .route("/api/v1/games", reading(rules::list))
        .route("/api/v1/game", asking(rules::describe))
        .route("/api/v1/position", asking(position::describe))
        .route("/api/v1/searches", reading(|app| Ok(app.searches.load())))
        .route("/api/v1/searches/{id}", put(search).delete(stop_search))
        .route("/api/v1/records/read", asking(records::read))
        .route("/api/v1/records/write", asking(records::write))
        .route("/api/v1/run", reading(|app| directory(app)?.describe()))
        .route("/api/v1/run/games", reading(|app| directory(app)?.recent_games()))
        .route("/reports/{*name}", get(report))
        .fallback(assets::get)
        .layer(DefaultBodyLimit::max(MOST_REQUEST_BYTES))
        .layer(middleware::from_fn_with_state(app.clone(), guard::check))
        .with_state(app)
}

fn directory(app: &App) -> Result<&Directory> {
    Ok(app.directory.as_ref().ok_or_else(|| not_found("run; start `moku serve` with --run DIR"))?)
}

fn parse<T: DeserializeOwned>(body: Body) -> Result<T> {
    let body = body.map_err(|rejection| match rejection.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => Refusal(
            status,
            format!("the request is larger than the limit of {} MiB", MOST_REQUEST_BYTES >> 20),
        ),
        status => Refusal(status, rejection.body_text()),
    })?;
    serde_json::from_slice(&body).map_err(|error| input_error!("the request is not understood: {error}"))
}

fn reading(answer: fn(&App) -> Result<Value>) -> MethodRouter<Arc<App>> {
    get(move |State(app): Shared| in_background(move || answer(&app).map(json_response)))
}

fn asking<T: DeserializeOwned + 'static>(answer: fn(&App, T) -> Result<Value>) -> MethodRouter<Arc<App>> {
    post(move |State(app): Shared, body: Body| {
        in_background(move || answer(&app, parse(body)?).map(json_response))
    })
}

async fn search(State(app): Shared, Path(id): Path<String>, body: Body) -> Response {
    in_background(move || app.searches.ask(&app, &id, parse(body)?).map(json_response)).await
}

async fn stop_search(State(app): Shared, Path(id): Path<String>) -> Response {
    app.searches.stop(&id);
    json_response(app.searches.load())
}

async fn report(State(app): Shared, Path(name): Path<String>) -> Response {
    in_background(move || reports::get(&directory(&app)?.path, &name)).await
}
