//! Runs a program that the config allows.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};

use crate::process::{Launch, Process, drain};
use crate::{Refusal, Shared};

const DEFAULT_SECONDS: u64 = 60;
const MAX_SECONDS: u64 = 600;
/// For each of the two streams.
const OUTPUT_LIMIT: usize = 1 << 20;

#[derive(Deserialize)]
pub struct Order {
    program: String,
    #[serde(default)]
    args: Vec<String>,
    timeout: Option<u64>,
}

#[derive(Serialize)]
pub struct Ran {
    /// `None` if a signal ended it.
    pub exit: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    truncated: bool,
}

pub async fn run(State(relay): Shared, Json(order): Json<Order>) -> Result<Json<Ran>, Refusal> {
    let Some(command) = relay.config.commands.get(&order.program) else {
        let reason = format!("“{}” is not among the \"commands\" in the relay's mcp.json.", order.program);
        return Err(Refusal(StatusCode::FORBIDDEN, reason));
    };
    let _turn = relay.programs.acquire().await;
    let launch = Launch { command: command.clone(), args: order.args, ..Launch::default() };
    to_the_end(&launch, order.timeout.unwrap_or(DEFAULT_SECONDS).clamp(1, MAX_SECONDS)).await.map(Json)
}

pub async fn to_the_end(launch: &Launch, seconds: u64) -> Result<Ran, Refusal> {
    let Process { mut child, input, output, errors, group } =
        launch.start().map_err(|reason| Refusal(StatusCode::BAD_GATEWAY, reason))?;
    drop(input);
    let [mut stdout, mut stderr] = [Vec::new(), Vec::new()];
    let keep = |kept: &mut Vec<u8>, bytes: &[u8]| {
        if kept.len() <= OUTPUT_LIMIT {
            kept.extend(bytes);
        }
    };
    let exit = async move {
        let status = child.wait().await;
        // What it left running would hold the pipes open.
        drop(group);
        status.ok()?.code()
    };
    let whole = async {
        let reading = (
            drain(output, |bytes| keep(&mut stdout, bytes)),
            drain(errors, |bytes| keep(&mut stderr, bytes)),
        );
        tokio::join!(exit, reading.0, reading.1).0
    };
    let exit = tokio::time::timeout(Duration::from_secs(seconds), whole).await.map_err(|_| {
        Refusal(StatusCode::GATEWAY_TIMEOUT, format!("“{}” was stopped after {seconds} s.", launch.command))
    })?;
    let truncated = stdout.len().max(stderr.len()) > OUTPUT_LIMIT;
    let [stdout, stderr] = [stdout, stderr]
        .map(|bytes| String::from_utf8_lossy(&bytes[..bytes.len().min(OUTPUT_LIMIT)]).into_owned());
    Ok(Ran { exit, stdout, stderr, truncated })
}
