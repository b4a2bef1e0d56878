//! Shows a stdio MCP server as a streamable HTTP one, in whichever generation of the protocol it speaks.

mod child;
mod message;

use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Body;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::time::timeout;

use self::child::{Call, Child};
use self::message::{FAILED, Message, NO_SUCH_METHOD};
use crate::process::Launch;
use crate::{Refusal, gate, locked, random_text};

const SESSION_HEADER: &str = "mcp-session-id";
/// Some older servers never answer `server/discover`.
const PROBE_TIMEOUT: Duration = Duration::from_secs(10);
/// How long the person may take over a question from the server.
const QUESTION_TIMEOUT: Duration = Duration::from_mins(10);
const PING_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Server {
    name: String,
    launch: Launch,
    /// How long a call may go without a word from the server.
    timeout: Duration,
    child: Mutex<Option<Arc<Child>>>,
    /// The last `initialize` that worked, with which the server is greeted when it starts again.
    opening: Mutex<Option<Message>>,
}

impl Server {
    pub fn new(name: &str, launch: Launch, timeout: Duration) -> Arc<Self> {
        Arc::new(Self {
            name: name.to_owned(),
            launch,
            timeout,
            child: Mutex::default(),
            opening: Mutex::default(),
        })
    }

    pub fn last_failure(&self) -> Option<String> {
        locked(&self.child).as_ref()?.failure()
    }

    pub fn stop(&self) {
        locked(&self.child).take().inspect(|child| child.fail("was stopped"));
    }

    pub async fn post(self: Arc<Self>, headers: &HeaderMap, body: &[u8]) -> Result<Response, Refusal> {
        let message = Message::read(body).ok_or_else(|| {
            Refusal(StatusCode::BAD_REQUEST, "The body must be one JSON-RPC message.".to_owned())
        })?;
        let (session, id) = (gate::text(headers, SESSION_HEADER), message.get("id"));
        if message.is_reply() || !message.has("id") {
            self.pass_on(session, &message);
            return Ok(StatusCode::ACCEPTED.into_response());
        }
        let opening = locked(&self.opening).clone();
        let answered = match (message.get("method").as_str().unwrap_or_default(), opening) {
            ("initialize", _) => self.initialize(message).await,
            ("subscriptions/listen", _) | ("server/discover", Some(_)) => {
                Err(Message::error(NO_SUCH_METHOD, "Method not found"))
            }
            // A modern call has no session, so it counts as one of its own.
            (method, _) if session.is_empty() => {
                let patience =
                    if method == "server/discover" { self.timeout.min(PROBE_TIMEOUT) } else { self.timeout };
                self.call(&random_text(), message, None, patience).await
            }
            // The session is from before the relay started.
            (_, None) => return Ok(StatusCode::NOT_FOUND.into_response()),
            (_, opening) => self.call(session, message, opening, self.timeout).await,
        };
        Ok(answered.unwrap_or_else(|failure| whole(failure, &id)))
    }

    fn pass_on(&self, session: &str, message: &Message) {
        let Some(child) = locked(&self.child).clone() else { return };
        match message.get("method").as_str() {
            Some("notifications/initialized") => {}
            Some("notifications/cancelled") => child.cancel(session, &message.get("params")["requestId"]),
            _ => child.send(message),
        }
    }

    fn running(&self) -> Result<Arc<Child>, Message> {
        let mut child = locked(&self.child);
        match child.as_ref().filter(|child| child.failure().is_none()) {
            Some(running) => Ok(running.clone()),
            None => Child::start(&self.name, &self.launch)
                .map(|started| child.insert(started).clone())
                .map_err(|reason| Message::error(FAILED, &reason)),
        }
    }

    async fn initialize(&self, request: Message) -> Result<Response, Message> {
        let reply = self.greet(&self.running()?, request.clone()).await?;
        let id = request.get("id");
        *locked(&self.opening) = Some(request);
        Ok(([(SESSION_HEADER, random_text())], whole(reply, &id)).into_response())
    }

    async fn greet(&self, child: &Arc<Child>, opening: Message) -> Result<Message, Message> {
        let greet = || async {
            let mut call = child.call("", opening);
            let mut reply = self.next(&mut call, self.timeout).await;
            while !reply.is_reply() {
                reply = self.next(&mut call, self.timeout).await;
            }
            if reply.has("error") {
                return Err(reply);
            }
            child.send(&Message::new("method", &json!("notifications/initialized")));
            Ok(reply)
        };
        child.greeting.get_or_try_init(greet).await.cloned()
    }

    /// Answers with JSON if the reply comes first, and with events otherwise.
    async fn call(
        self: &Arc<Self>,
        session: &str,
        request: Message,
        opening: Option<Message>,
        patience: Duration,
    ) -> Result<Response, Message> {
        let (child, id) = (self.running()?, request.get("id"));
        if let Some(opening) = opening {
            self.greet(&child, opening).await?;
        }
        let mut call = child.call(session, request);
        let first = self.next(&mut call, patience).await;
        if first.is_reply() {
            return Ok(whole(first, &id));
        }
        let rest = stream::unfold(Some((self.clone(), call, first.has("id"))), |open| async {
            let (server, mut call, is_asking) = open?;
            let message =
                server.next(&mut call, if is_asking { QUESTION_TIMEOUT } else { server.timeout }).await;
            let open = (!message.is_reply()).then(|| (server, call, is_asking || message.has("id")));
            Some((message, open))
        });
        let events = stream::iter([first]).chain(rest).map(move |message| {
            let message = if message.is_reply() { message.with("id", &id) } else { message };
            Ok::<_, Infallible>(format!("data: {}\n\n", message.line()))
        });
        Ok(([(header::CONTENT_TYPE, "text/event-stream")], Body::from_stream(events)).into_response())
    }

    /// The call's next message, or a failure in place of its reply.
    async fn next(&self, call: &mut Call, patience: Duration) -> Message {
        let failure = match timeout(patience, call.messages.recv()).await {
            Ok(Some(message)) => return message,
            Ok(None) => call.child.failure().unwrap_or_else(|| "The call was cancelled.".to_owned()),
            Err(_) => {
                let late = format!("did not answer within {} s", patience.as_secs());
                // A probe may have met a server that is still being downloaded.
                if patience >= self.timeout {
                    end_if_hung(&call.child, &late).await;
                }
                call.child.failure().unwrap_or_else(|| format!("The server “{}” {late}.", self.name))
            }
        };
        Message::error(FAILED, &failure)
    }
}

/// One slow tool is no reason to lose the server's state, so it is ended only if it answers nothing at all.
async fn end_if_hung(child: &Arc<Child>, late: &str) {
    let mut ping = child.call("", Message::new("method", &json!("ping")));
    if timeout(PING_TIMEOUT, ping.messages.recv()).await.is_err() {
        child.fail(&format!("{late}, and was ended"));
    }
}

fn whole(reply: Message, id: &Value) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], reply.with("id", id).line()).into_response()
}
