//! Who may call: a page at an allowed origin, with the token for which it traded a link's code.

use std::collections::BTreeMap;
use std::sync::Mutex;

use axum::Json;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::Url;

use crate::home::Home;
use crate::{Refusal, Shared, locked, random_text, terminal};

/// Not `Authorization`, which a call may need for the server behind the relay.
pub const TOKEN_HEADER: &str = "x-relay-token";
const PAIRINGS: &str = "pairings.json";

pub struct Gate {
    /// The main one first.
    pub ports: Vec<u16>,
    pages: Vec<Page>,
    /// The origin of each token, by the token's hash.
    pairings: Mutex<BTreeMap<String, String>>,
}

struct Page {
    address: Url,
    origin: String,
    code: Mutex<String>,
}

impl Gate {
    pub fn new(ports: Vec<u16>, others: &[Url], home: &Home) -> Result<Self, String> {
        let own = crate::config::web_address(&format!("http://127.0.0.1:{}", ports[0]))?;
        let page = |address: &Url| Page {
            address: address.clone(),
            origin: address.origin().ascii_serialization(),
            code: Mutex::new(random_text()),
        };
        let pages = std::iter::once(&own).chain(others).map(page).collect();
        Ok(Self { ports, pages, pairings: Mutex::new(home.read(PAIRINGS)?) })
    }

    pub fn print_links(&self) {
        for page in &self.pages {
            terminal::say(&format!("Open {}", self.link(page)));
        }
    }

    fn link(&self, page: &Page) -> Url {
        let mut link = page.address.clone();
        link.set_fragment(Some(&format!("/pair/{}/{}", self.ports[0], locked(&page.code))));
        link
    }

    /// Any other name may be one that a stranger has pointed at this machine.
    fn is_own_host(&self, host: &str) -> bool {
        let (name, port) = host.rsplit_once(':').unwrap_or((host, "80"));
        ["127.0.0.1", "localhost"].contains(&name)
            && port.parse().is_ok_and(|port| self.ports.contains(&port))
    }
}

pub async fn require_origin(State(relay): Shared, request: Request, next: Next) -> Response {
    let headers = request.headers();
    if !relay.gate.is_own_host(text(headers, "host")) {
        return (StatusCode::FORBIDDEN, "The relay answers only at 127.0.0.1.").into_response();
    } else if !relay.gate.pages.iter().any(|page| page.origin == text(headers, "origin")) {
        let reason =
            "This page may not call the relay. Start the relay with --origin and the page's address.";
        return (StatusCode::FORBIDDEN, reason).into_response();
    }
    let origin = headers[header::ORIGIN].clone();
    let mut response = if request.method() == Method::OPTIONS {
        // MCP makes header names from a tool's parameters, so they cannot be listed beforehand.
        let asked = text(headers, "access-control-request-headers");
        let allowed = [
            (header::ACCESS_CONTROL_ALLOW_HEADERS, asked),
            (header::ACCESS_CONTROL_ALLOW_METHODS, "POST, DELETE"),
            (header::ACCESS_CONTROL_MAX_AGE, "7200"),
        ];
        (StatusCode::NO_CONTENT, allowed).into_response()
    } else {
        next.run(request).await
    };
    let headers = response.headers_mut();
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("*"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

pub async fn require_token(State(relay): Shared, request: Request, next: Next) -> Result<Response, Refusal> {
    let headers = request.headers();
    let origin = locked(&relay.gate.pairings).get(&hash(text(headers, TOKEN_HEADER))).cloned();
    if origin.as_deref() != Some(text(headers, "origin")) {
        let reason = "This page is not paired with the relay. Open the link that the relay printed.";
        return Err(Refusal(StatusCode::UNAUTHORIZED, reason.to_owned()));
    }
    Ok(next.run(request).await)
}

pub async fn pair(
    State(relay): Shared,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Result<Json<Value>, Refusal> {
    let gate = &relay.gate;
    // Hashes are compared, so that the time taken says nothing of the code.
    let offered = hash(body["code"].as_str().unwrap_or_default());
    let is_meant =
        |page: &&Page| page.origin == text(&headers, "origin") && hash(&locked(&page.code)) == offered;
    let page = gate.pages.iter().find(is_meant).ok_or_else(|| {
        let reason = "A pairing link works once. Open the newest one in the relay's terminal.";
        Refusal(StatusCode::FORBIDDEN, reason.to_owned())
    })?;
    let token = random_text();
    let mut pairings = locked(&gate.pairings);
    pairings.insert(hash(&token), page.origin.clone());
    relay.home.write(PAIRINGS, &*pairings)?;
    *locked(&page.code) = random_text();
    terminal::say(&format!("Paired. For another browser, open {}", gate.link(page)));
    Ok(Json(json!({"token": token})))
}

pub async fn unpair(State(relay): Shared, headers: HeaderMap) -> Result<Json<Value>, Refusal> {
    let mut pairings = locked(&relay.gate.pairings);
    pairings.remove(&hash(text(&headers, TOKEN_HEADER)));
    relay.home.write(PAIRINGS, &*pairings).map(|()| Json(json!({})))
}

pub fn text<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

fn hash(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}
