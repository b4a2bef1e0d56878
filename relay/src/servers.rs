//! The MCP servers, configured and installed, each at `/relay/mcp/<name>`.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::config::{self, CALL_TIMEOUT, Config};
use crate::home::Home;
use crate::process::{Launch, own_variables};
use crate::{Refusal, Shared, forward, locked, stdio, terminal};

const INSTALLS: &str = "installs.json";
/// A command must fit on the screen on which it is confirmed.
const COMMAND_LIMIT: usize = 1000;

pub struct Servers {
    local: Mutex<BTreeMap<String, Arc<stdio::Server>>>,
    installs: Mutex<BTreeMap<String, Install>>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Install {
    command: String,
    #[serde(default)]
    args: Vec<String>,
    /// Names alone. The values come from the relay's environment, so no page sees or chooses them.
    #[serde(default)]
    env: Vec<String>,
    /// The app's own notes.
    #[serde(default)]
    about: Value,
}

#[derive(Deserialize)]
pub struct Named<T> {
    name: String,
    #[serde(flatten)]
    rest: T,
}

impl Servers {
    pub fn new(config: &Config, home: &Home) -> Result<Self, String> {
        let mut installs: BTreeMap<String, Install> = home.read(INSTALLS)?;
        installs.retain(|name, _| !config.servers.contains_key(name));
        let installed = installs.iter().map(|(name, install)| (name.clone(), install.server(name, home)));
        let configured = config.servers.iter().filter_map(|(name, server)| match server {
            config::Server::Local { launch, timeout } => {
                Some((name.clone(), stdio::Server::new(name, launch.clone(), *timeout)))
            }
            config::Server::Remote { .. } => None,
        });
        Ok(Self { local: Mutex::new(installed.chain(configured).collect()), installs: Mutex::new(installs) })
    }

    pub fn describe(&self, config: &Config) -> Vec<Value> {
        let (local, installs) = (locked(&self.local), locked(&self.installs));
        let describe = |name: &String| {
            let failure = local.get(name).and_then(|server| server.last_failure());
            json!({"name": name, "install": installs.get(name), "failure": failure})
        };
        config.servers.keys().chain(installs.keys()).map(describe).collect()
    }
}

impl Install {
    fn server(&self, name: &str, home: &Home) -> Arc<stdio::Server> {
        let launch = Launch {
            command: self.command.clone(),
            args: self.args.clone(),
            env: own_variables(&self.env),
            folder: Some(home.empty_folder()),
        };
        stdio::Server::new(name, launch, CALL_TIMEOUT)
    }

    /// Each word is quoted unless it is plain, so that two commands never look alike.
    fn shown(&self) -> String {
        let word = |word: &String| {
            let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./@=:+".contains(c);
            if !word.is_empty() && word.chars().all(is_plain) {
                word.clone()
            } else {
                format!("\"{}\"", word.escape_default())
            }
        };
        let command: Vec<_> = std::iter::once(&self.command).chain(&self.args).map(word).collect();
        let variables = self.env.iter().map(|name| format!("\n  It is given your {}.", word(name)));
        std::iter::once(command.join(" ")).chain(variables).collect()
    }
}

pub async fn call(
    State(relay): Shared,
    Path(name): Path<String>,
    method: Method,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, Refusal> {
    // A stream for notices would hold one of the browser's few connections for good.
    if ![Method::POST, Method::DELETE].contains(&method) {
        return Ok(StatusCode::METHOD_NOT_ALLOWED.into_response());
    } else if let Some(config::Server::Remote { url, headers: own }) = relay.config.servers.get(&name) {
        return forward::to_server(&relay, (url, own), method, &headers, body).await;
    }
    let server = locked(&relay.servers.local).get(&name).cloned();
    let server =
        server.ok_or_else(|| Refusal(StatusCode::GONE, format!("The relay has no server “{name}”.")))?;
    if method == Method::DELETE { Ok(().into_response()) } else { server.post(&headers, &body).await }
}

pub async fn install(
    State(relay): Shared,
    Json(asked): Json<Named<Install>>,
) -> Result<Json<Value>, Refusal> {
    let Named { name, rest: install } = asked;
    let refuse = |reason: String| Err(Refusal(StatusCode::BAD_REQUEST, reason));
    let shown = install.shown();
    let earlier = locked(&relay.servers.installs).get(&name).map(Install::shown);
    if !config::is_name(&name) {
        return refuse("A server's name has up to 64 letters, digits, “-” and “_”.".to_owned());
    } else if relay.config.servers.contains_key(&name) {
        return refuse(format!("The relay's mcp.json has a server “{name}” already. Choose another name."));
    } else if shown.len() > COMMAND_LIMIT || install.env.len() > 12 {
        return refuse(
            "The command is too long to confirm. Add the server to the relay's mcp.json.".to_owned(),
        );
    } else if let Some(unset) = install.env.iter().find(|name| std::env::var(name).is_err()) {
        return refuse(format!("It needs {unset}. Set that variable, and start the relay again."));
    }
    let is_new = earlier.as_ref() != Some(&shown);
    if is_new {
        let question = format!(
            "\nThe app asks to install the server \"{name}\", which runs with your rights:\n  {shown}"
        );
        relay.terminal.confirm(question).await?;
    }
    let mut installs = locked(&relay.servers.installs);
    let mut changed = installs.clone();
    changed.insert(name.clone(), install.clone());
    relay.home.write(INSTALLS, &changed)?;
    *installs = changed;
    drop(installs);
    if is_new {
        terminal::say(&format!("Installed {name}."));
        locked(&relay.servers.local).insert(name.clone(), install.server(&name, &relay.home));
    }
    Ok(Json(json!({})))
}

pub async fn uninstall(State(relay): Shared, Json(asked): Json<Named<()>>) -> Result<Json<Value>, Refusal> {
    let name = asked.name;
    let mut installs = locked(&relay.servers.installs);
    let mut changed = installs.clone();
    if changed.remove(&name).is_none() {
        let reason =
            format!("“{name}” was not installed from the app. If it is in mcp.json, take it out there.");
        return Err(Refusal(StatusCode::NOT_FOUND, reason));
    }
    relay.home.write(INSTALLS, &changed)?;
    *installs = changed;
    drop(installs);
    locked(&relay.servers.local).remove(&name).inspect(|server| server.stop());
    terminal::say(&format!("Uninstalled {name}."));
    Ok(Json(json!({})))
}
