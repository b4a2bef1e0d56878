//! Reads `mcp.json`.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use axum::http::HeaderMap;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::process::Launch;

/// Less than the app waits, so that the person hears the reason.
pub const CALL_TIMEOUT: Duration = Duration::from_secs(100);

#[derive(Debug)]
pub struct Config {
    pub servers: BTreeMap<String, Server>,
    /// Each allowed program, by the name of its tool.
    pub commands: BTreeMap<String, String>,
    /// Other copies of the app that may pair.
    pub pages: Vec<Url>,
    reach: Vec<Url>,
    pub public_web: bool,
    pub answer_bytes: u64,
    pub answer_time: Duration,
    pub agent_folder: Option<PathBuf>,
    pub agent_env: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Server {
    Local { launch: Launch, timeout: Duration },
    Remote { url: Url, headers: HeaderMap },
}

/// Other programs keep their own settings in the same file, so unknown keys are let be.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object with \"mcpServers\"")]
struct File {
    mcp_servers: Value,
    servers: Value,
    commands: Vec<String>,
    origins: Vec<String>,
    reach: Vec<String>,
    public_web: Option<bool>,
    answer_megabytes: Option<u32>,
    answer_seconds: Option<u32>,
    agent_folder: Option<String>,
    agent_env: BTreeMap<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object with \"command\" or \"url\"")]
struct Entry {
    command: Option<String>,
    args: Option<Vec<Value>>,
    env: Option<BTreeMap<String, Value>>,
    cwd: Option<String>,
    #[serde(alias = "serverUrl", alias = "httpUrl")]
    url: Option<String>,
    headers: Option<BTreeMap<String, Value>>,
    /// In seconds.
    timeout: Option<Value>,
    disabled: Option<bool>,
    enabled: Option<bool>,
}

impl Default for Config {
    fn default() -> Self {
        Self::read("{}").expect("every key is optional")
    }
}

impl Config {
    pub fn load(path: &Path) -> Result<Self, String> {
        let text =
            std::fs::read_to_string(path).map_err(|error| format!("{error}. It must be a file in UTF-8."));
        text.and_then(|text| Self::read(&text)).map_err(|reason| format!("{}: {reason}", path.display()))
    }

    fn read(text: &str) -> Result<Self, String> {
        // Editors allow comments and trailing commas in this file.
        let file: File = json5::from_str(text)
            .map_err(|error| format!("It must hold one JSON object of settings: {error}."))?;
        let mut servers = BTreeMap::new();
        for (name, entry) in entries(file.mcp_servers)?.into_iter().chain(entries(file.servers)?) {
            let server = server(entry).map_err(|reason| format!("In the server {name:?}: {reason}"))?;
            if server.is_some_and(|server| servers.insert(tidy_name(&name), server).is_some()) {
                return Err(format!("Two servers would be called {:?}. Rename one.", tidy_name(&name)));
            }
        }
        let command = |program: &String| {
            let name =
                Path::new(program).file_name().filter(|_| program.contains('/') || !program.contains(' '));
            let name = name
                .ok_or_else(|| format!("\"commands\" takes programs without arguments, not {program:?}."))?;
            Ok::<_, String>((tidy_name(&name.to_string_lossy()), expand(program)?))
        };
        let folder = |folder: String| {
            let found = std::fs::canonicalize(expand(&folder)?).ok().filter(|found| found.is_dir());
            found.ok_or_else(|| format!("\"agentFolder\" must be a folder, and {folder:?} is not."))
        };
        let addresses = |list: &[String]| list.iter().map(|text| web_address(text)).collect::<Result<_, _>>();
        Ok(Self {
            servers,
            commands: file.commands.iter().map(command).collect::<Result<_, _>>()?,
            pages: addresses(&file.origins)?,
            reach: addresses(&file.reach)?,
            public_web: file.public_web.unwrap_or(true),
            answer_bytes: u64::from(file.answer_megabytes.unwrap_or(100)) << 20,
            answer_time: Duration::from_secs(file.answer_seconds.unwrap_or(1800).into()),
            agent_folder: file.agent_folder.map(folder).transpose()?,
            agent_env: texts(file.agent_env)?,
        })
    }

    pub fn reaches(&self, url: &Url) -> bool {
        self.reach.iter().any(|allowed| allowed.origin() == url.origin())
    }

    /// What it allows, without the values of variables and headers.
    pub fn summary(&self) -> String {
        let servers =
            self.servers.iter().map(|(name, server)| format!("  server {name}: {}", server.describe()));
        let lines: Vec<_> = servers
            .chain(self.commands.values().map(|program| format!("  command {program}")))
            .chain(self.reach.iter().map(|url| format!("  reach {}", url.origin().ascii_serialization())))
            .chain(self.pages.iter().map(|url| format!("  origin {url}")))
            .chain(self.agent_folder.iter().map(|folder| format!("  agents read {}", folder.display())))
            .collect();
        if lines.is_empty() { "  no \"mcpServers\" and no \"commands\"".to_owned() } else { lines.join("\n") }
    }
}

impl Server {
    fn describe(&self) -> String {
        match self {
            Self::Local { launch, .. } if launch.env.is_empty() => {
                format!("{} {}", launch.command, json!(launch.args))
            }
            Self::Local { launch, .. } => {
                format!("{} {} with {:?}", launch.command, json!(launch.args), launch.env.keys())
            }
            Self::Remote { url, .. } => url.origin().ascii_serialization(),
        }
    }
}

/// Servers by name, or HUXForm's list in which each has an `alias`.
fn entries(servers: Value) -> Result<Vec<(String, Value)>, String> {
    let aliased = |entry: Value| {
        let alias = entry["alias"].as_str().ok_or("Each server in a list needs an \"alias\".")?;
        Ok((alias.to_owned(), entry))
    };
    match servers {
        Value::Null => Ok(Vec::new()),
        Value::Object(named) => Ok(named.into_iter().filter(|(name, _)| !name.starts_with("//")).collect()),
        Value::Array(list) => list.into_iter().map(aliased).collect(),
        other => Err(format!("The servers must be an object with one entry for each, not {other}.")),
    }
}

/// `None` if it is turned off.
fn server(entry: Value) -> Result<Option<Server>, String> {
    let is_old_transport = entry["type"] == "sse";
    let entry: Entry = serde_json::from_value(entry).map_err(|error| format!("{error}."))?;
    if entry.disabled == Some(true) || entry.enabled == Some(false) {
        return Ok(None);
    }
    let given =
        |text: Option<String>| text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
    Ok(Some(match (given(entry.command), given(entry.url)) {
        (Some(command), None) if command.contains(' ') && !Path::new(&expand(&command)?).is_file() => {
            return Err(format!(
                "\"command\" is the program alone. Put the rest of {command:?} in \"args\"."
            ));
        }
        (Some(command), None) => Server::Local {
            launch: Launch {
                command: expand(&command)?,
                args: entry.args.unwrap_or_default().iter().map(text).collect::<Result<_, _>>()?,
                env: texts(entry.env.unwrap_or_default())?,
                folder: given(entry.cwd).map(|folder| expand(&folder).map(PathBuf::from)).transpose()?,
            },
            timeout: entry.timeout.as_ref().map_or(Ok(CALL_TIMEOUT), seconds)?,
        },
        (None, Some(_)) if is_old_transport => {
            return Err(
                "The \"sse\" transport is not carried. Give the server's streamable HTTP address.".to_owned()
            );
        }
        (None, Some(url)) => Server::Remote {
            url: web_address(&expand(&url)?)?,
            headers: crate::forward::header_map(&Vec::from_iter(texts(entry.headers.unwrap_or_default())?))?,
        },
        _ => return Err("Give either a \"command\" or a \"url\".".to_owned()),
    }))
}

fn seconds(value: &Value) -> Result<Duration, String> {
    let number =
        value.as_f64().or_else(|| value.as_str()?.parse().ok()).filter(|number| (1.0..1e9).contains(number));
    number
        .map(Duration::from_secs_f64)
        .ok_or_else(|| format!("\"timeout\" is a number of seconds from 1 up, not {value}."))
}

fn text(value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) => expand(text),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        other => Err(format!("Arguments, variables and headers are text, and {other} is not.")),
    }
}

fn texts(values: BTreeMap<String, Value>) -> Result<BTreeMap<String, String>, String> {
    values.into_iter().map(|(name, value)| Ok((name, text(&value)?))).collect()
}

/// Fills in `~/`, `${NAME}`, `${env:NAME}` and `${NAME:-default}`. A bare `$` stays, since keys may hold one.
fn expand(text: &str) -> Result<String, String> {
    let text = shellexpand::tilde(text);
    let (mut expanded, mut rest) = (String::new(), text.as_ref());
    while let Some((before, after)) = rest.split_once("${")
        && let Some((inside, after)) = after.split_once('}')
    {
        let (name, default) =
            inside.split_once(":-").map_or((inside, None), |(name, default)| (name, Some(default)));
        let value = std::env::var(name.trim_start_matches("env:")).ok().or(default.map(str::to_owned));
        expanded += before;
        expanded += &value.ok_or_else(|| format!("${{{name}}} is not set where the relay was started."))?;
        rest = after;
    }
    Ok(expanded + rest)
}

pub fn web_address(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| format!("{text:?} is not an address that starts with http:// or https://."))
}

/// Fit for a path, and for the middle of a tool's name.
pub fn is_name(name: &str) -> bool {
    name.len() <= 64 && tidy_name(name) == name
}

fn tidy_name(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    let words: Vec<_> = name.split(|c| !is_plain(c)).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "server".to_owned() } else { words.join("-") }
}
