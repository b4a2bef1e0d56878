//! The app's own files.

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use include_dir::{Dir, include_dir};

use crate::Shared;

static CARRIED: Dir = include_dir!("$CARRIED_SITE");

pub async fn serve(State(relay): Shared, address: Uri) -> Response {
    let path = Some(address.path().trim_start_matches('/')).filter(|path| !path.is_empty());
    let path = path.unwrap_or("index.html");
    let content = match &relay.site {
        _ if path.split('/').any(|part| part.starts_with('.')) => None,
        Some(folder) => tokio::fs::read(folder.join(path)).await.ok().map(Bytes::from),
        None => CARRIED.get_file(path).map(|file| Bytes::from_static(file.contents())),
    };
    let Some(content) = content else {
        let reason = if path == "index.html" {
            "This is a debug build of the relay, which carries no app. Start it with --site dist."
        } else {
            "There is no such file."
        };
        return (StatusCode::NOT_FOUND, reason).into_response();
    };
    let kind = mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream");
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CACHE_CONTROL, "no-cache"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (headers, content).into_response()
}
