//! Runs Claude Code or Codex for one reply, and passes its output on as it is.
//!
//! The flags are chosen here, so that whoever holds the token cannot lift the agent's limits.

use std::convert::Infallible;

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc;

use crate::process::{Launch, Process, Tail, drain, own_variables};
use crate::{Refusal, Relay, Shared, commands};

/// What either needs to find its sign-in and its provider.
const VARIABLES: [&str; 12] = [
    "DBUS_SESSION_BUS_ADDRESS",
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "NODE_EXTRA_CA_CERTS",
    "NO_PROXY",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "XDG_CONFIG_HOME",
    "XDG_RUNTIME_DIR",
    "http_proxy",
    "https_proxy",
    "no_proxy",
];
const OUTPUT_LIMIT: usize = 96 << 20;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Agent {
    Claude,
    Codex,
}

#[derive(Deserialize)]
pub struct Ask {
    agent: Agent,
    system: String,
    prompt: String,
    model: Option<String>,
    effort: Option<String>,
    /// The id of the agent's own conversation.
    resume: Option<String>,
}

pub fn installed() -> Vec<&'static str> {
    ["claude", "codex"].into_iter().filter(|program| is_on_path(program)).collect()
}

fn is_on_path(program: &str) -> bool {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .any(|folder| folder.join(program).is_file())
}

/// The agent's lines come between a `relay.start` and a `relay.exit` line. Closing the response stops it.
pub async fn run(State(relay): Shared, Json(ask): Json<Ask>) -> Result<Response, Refusal> {
    let is_word = |word: &&String| {
        word.starts_with(|c: char| c.is_ascii_alphanumeric())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:/@[]".contains(c))
    };
    if let Some(word) =
        [&ask.model, &ask.effort, &ask.resume].into_iter().flatten().find(|word| !is_word(word))
    {
        return Err(Refusal(
            StatusCode::BAD_REQUEST,
            format!("{word:?} is not a name that the agent takes."),
        ));
    }
    let launch = launch(&relay, &ask).await?;
    let (sender, mut lines) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        let work = async {
            let _turn = relay.programs.acquire().await;
            let say = |line: Value| drop(sender.send(Bytes::from(format!("\n{line}\n"))));
            say(json!({"type": "relay.start", "folder": relay.config.agent_folder}));
            let (exit, errors) = match launch.start() {
                Ok(process) => converse(process, ask.prompt, &sender).await,
                Err(reason) => (None, reason),
            };
            say(json!({"type": "relay.exit", "exit": exit, "stderr": errors}));
        };
        tokio::select! {
            () = work => {}
            () = sender.closed() => {}
        }
    });
    let body = futures::stream::poll_fn(move |context| {
        lines.poll_recv(context).map(|line| line.map(Ok::<_, Infallible>))
    });
    Ok(([(header::CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(body)).into_response())
}

async fn converse(
    process: Process,
    prompt: String,
    sender: &mpsc::UnboundedSender<Bytes>,
) -> (Option<i32>, String) {
    let Process { mut child, mut input, output, errors, group } = process;
    let mut tail = Tail::default();
    let exit = async move {
        let status = child.wait().await;
        drop(group);
        status.ok()?.code()
    };
    let output = tokio::io::AsyncReadExt::take(output, OUTPUT_LIMIT as u64);
    let (exit, ..) = tokio::join!(
        exit,
        async move { input.write_all(prompt.as_bytes()).await },
        drain(output, |bytes| drop(sender.send(Bytes::copy_from_slice(bytes)))),
        drain(errors, |bytes| tail.push(bytes)),
    );
    (exit, tail.text())
}

async fn launch(relay: &Relay, ask: &Ask) -> Result<Launch, Refusal> {
    let (command, name, own): (_, _, &[&str]) = match ask.agent {
        Agent::Claude => ("claude", "Claude Code", &["CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR"]),
        Agent::Codex => ("codex", "Codex", &["CODEX_HOME"]),
    };
    if !is_on_path(command) {
        let reason = format!(
            "{name} is not installed, or “{command}” is not on the relay's PATH. Install it, sign in, and start the \
             relay again."
        );
        return Err(Refusal(StatusCode::NOT_FOUND, reason));
    }
    let may_read = relay.config.agent_folder.is_some();
    let mut launch = Launch {
        command: command.to_owned(),
        args: Vec::new(),
        env: own_variables(&[&VARIABLES, own].concat()),
        folder: relay.config.agent_folder.clone().or_else(|| Some(relay.home.empty_folder())),
    };
    launch.env.extend(relay.config.agent_env.clone());
    match ask.agent {
        Agent::Claude => {
            // Otherwise an `@path` in a fetched page would attach that file.
            launch.env.insert("CLAUDE_CODE_DISABLE_ATTACHMENTS".to_owned(), "1".to_owned());
            launch.args = claude_arguments(ask, may_read);
        }
        Agent::Codex => launch.args = codex_arguments(ask, may_read, codex_servers_off(&launch).await?),
    }
    Ok(launch)
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

fn claude_arguments(ask: &Ask, may_read: bool) -> Vec<String> {
    // No tool is approved beforehand, so reading stays inside the folder.
    let mut arguments = words(
        r#"-p --output-format stream-json --verbose --include-partial-messages --strict-mcp-config
           --permission-mode dontAsk --settings {"disableAllHooks":true}"#,
    );
    let options = [
        ("--tools", Some(if may_read { "Read,Grep,Glob" } else { "" })),
        ("--system-prompt", Some(&ask.system)),
        ("--model", ask.model.as_deref()),
        ("--effort", ask.effort.as_deref()),
        ("--resume", ask.resume.as_deref()),
    ];
    for (flag, value) in options {
        arguments.extend(value.into_iter().flat_map(|value| [flag.to_owned(), value.to_owned()]));
    }
    arguments
}

fn codex_arguments(ask: &Ask, may_read: bool, mut settings: Vec<String>) -> Vec<String> {
    settings.extend(words(
        r#"sandbox_mode="read-only" approval_policy="never" web_search="disabled" features.apps=false"#,
    ));
    if !may_read {
        settings
            .extend(words("features.shell_tool=false features.unified_exec=false features.view_image=false"));
    }
    let options = [
        ("developer_instructions", ask.resume.is_none().then_some(&ask.system)),
        ("model", ask.model.as_ref()),
        ("model_reasoning_effort", ask.effort.as_ref()),
    ];
    // A JSON string is a TOML string too.
    settings.extend(options.iter().filter_map(|(name, value)| Some(format!("{name}={}", json!((*value)?)))));
    let mut arguments = match &ask.resume {
        Some(id) => words(&format!("exec resume {id} --json --skip-git-repo-check")),
        None => words("exec --json --skip-git-repo-check -s read-only"),
    };
    arguments.extend(settings.into_iter().flat_map(|setting| ["-c".to_owned(), setting]));
    arguments.push("-".to_owned());
    arguments
}

/// Codex has no one switch for its MCP servers, so each is turned off by name.
async fn codex_servers_off(codex: &Launch) -> Result<Vec<String>, Refusal> {
    let listed =
        commands::to_the_end(&Launch { args: words("mcp list --json"), ..codex.clone() }, 30).await?;
    let refuse = |why: &str| {
        Refusal(
            StatusCode::BAD_GATEWAY,
            format!("Codex was not run, since its MCP servers could not be turned off: {why}"),
        )
    };
    let servers: Vec<Value> =
        serde_json::from_str(&listed.stdout).map_err(|_| refuse(listed.stderr.trim()))?;
    let turn_off = |server: &Value| {
        let name = server["name"].as_str().filter(|name| crate::config::is_name(name));
        // A plugin's server is not in Codex's config file, so its entry must be whole.
        let transport = match server["transport"]["type"].as_str() {
            Some("stdio") => Some(r#"command="true""#),
            Some("streamable_http") => Some(r#"url="http://off.invalid""#),
            _ => None,
        };
        let setting =
            name.zip(transport).map(|(name, way)| format!("mcp_servers.{name}={{{way},enabled=false}}"));
        setting.ok_or_else(|| refuse(&format!("disable {} in Codex itself.", server["name"])))
    };
    servers.iter().filter(|server| server["enabled"] != false).map(turn_off).collect()
}
