//! One run of a stdio server, which all tabs share. Each call goes to it under an id of the relay's own.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::ChildStdout;
use tokio::sync::{OnceCell, mpsc};

use super::message::{FAILED, Message};
use crate::process::{Group, Launch, Process, Tail, drain};
use crate::{locked, terminal};

const MESSAGE_LIMIT: u64 = 64 << 20;
/// How long the pipes of a server that has exited are still read.
const LAST_WORDS: Duration = Duration::from_millis(300);

pub struct Child {
    name: String,
    /// The values of its variables, which it might print.
    secrets: Vec<String>,
    input: mpsc::UnboundedSender<String>,
    state: Mutex<State>,
    /// Its reply to `initialize`, which it may be sent only once.
    pub greeting: OnceCell<Message>,
}

#[derive(Default)]
struct State {
    group: Option<Group>,
    last_id: u64,
    waiting: BTreeMap<u64, Waiting>,
    tail: Tail,
    failure: Option<String>,
}

struct Waiting {
    session: String,
    id: Value,
    progress_token: Option<Value>,
    messages: mpsc::UnboundedSender<Message>,
}

/// Dropping it before the reply cancels it.
pub struct Call {
    pub child: Arc<Child>,
    number: u64,
    may_cancel: bool,
    /// What the server says about the call, ending in the reply. It closes early if the server stops.
    pub messages: mpsc::UnboundedReceiver<Message>,
}

impl Child {
    pub fn start(name: &str, launch: &Launch) -> Result<Arc<Self>, String> {
        let Process { child: mut process, mut input, output, errors, group } = launch.start()?;
        let (sender, mut lines) = mpsc::unbounded_channel::<String>();
        let child = Arc::new(Self {
            name: name.to_owned(),
            secrets: launch.env.values().filter(|value| value.len() >= 8).cloned().collect(),
            input: sender,
            state: Mutex::new(State { group: Some(group), ..State::default() }),
            greeting: OnceCell::new(),
        });
        tokio::spawn(async move {
            while let Some(line) = lines.recv().await
                && input.write_all(line.as_bytes()).await.is_ok()
            {}
        });
        let weak = Arc::downgrade(&child);
        tokio::spawn(async move {
            let note =
                |bytes: &[u8]| drop(weak.upgrade().inspect(|child| locked(&child.state).tail.push(bytes)));
            let mut reading = std::pin::pin!(futures::future::join(read(output, &weak), drain(errors, note)));
            let status = tokio::select! {
                _ = &mut reading => tokio::time::timeout(LAST_WORDS, process.wait()).await.ok(),
                status = process.wait() => {
                    let _ = tokio::time::timeout(LAST_WORDS, reading).await;
                    Some(status)
                }
            };
            let how = status
                .and_then(Result::ok)
                .map_or("it closed its output".to_owned(), |status| status.to_string());
            weak.upgrade().inspect(|child| child.fail(&format!("stopped ({how})")));
        });
        Ok(child)
    }

    pub fn failure(&self) -> Option<String> {
        locked(&self.state).failure.clone()
    }

    /// Ends the server and every call to it.
    pub fn fail(&self, what_happened: &str) {
        let mut state = locked(&self.state);
        if state.group.take().is_none() {
            return;
        }
        let output =
            self.secrets.iter().fold(state.tail.text(), |text, secret| text.replace(secret, "[hidden]"));
        let output = if output.is_empty() { output } else { format!(" Its last output:\n{output}") };
        let failure = format!("The server “{}” {what_happened}.{output}", self.name);
        terminal::say(&failure);
        state.failure = Some(failure);
        state.waiting.clear();
    }

    pub fn send(&self, message: &Message) {
        let _ = self.input.send(message.line() + "\n");
    }

    pub fn call(self: &Arc<Self>, session: &str, mut request: Message) -> Call {
        let (sender, messages) = mpsc::unbounded_channel();
        let mut state = locked(&self.state);
        state.last_id += 1;
        let number = state.last_id;
        let may_cancel = request.get("method") != "initialize";
        if state.failure.is_none() {
            let progress_token = request.swap_parameter("/_meta/progressToken", number.into());
            let waiting = Waiting {
                session: session.to_owned(),
                id: request.get("id"),
                progress_token,
                messages: sender,
            };
            state.waiting.insert(number, waiting);
            self.send(&request.with("id", &number.into()));
        }
        Call { child: self.clone(), number, may_cancel, messages }
    }

    /// Cancels the call that this session knows by that id.
    pub fn cancel(&self, session: &str, id: &Value) {
        let mut state = locked(&self.state);
        let found = state.waiting.iter().find(|(_, waiting)| waiting.session == session && waiting.id == *id);
        if let Some(number) = found.map(|(number, _)| *number) {
            state.waiting.remove(&number);
            self.send_cancellation(number);
        }
    }

    fn send_cancellation(&self, number: u64) {
        self.send(
            &Message::new("method", &json!("notifications/cancelled"))
                .with("params", &json!({"requestId": number})),
        );
    }

    fn receive(&self, mut message: Message) {
        let mut state = locked(&self.state);
        let (id, method) = (message.get("id"), message.get("method"));
        if message.is_reply() {
            if let Some(waiting) = id.as_u64().and_then(|number| state.waiting.remove(&number)) {
                let _ = waiting.messages.send(message);
            }
        } else if method == "ping" {
            self.send(&Message::new("result", &json!({})).with("id", &id));
        } else if method == "notifications/progress" {
            let waiting =
                message.get("params")["progressToken"].as_u64().and_then(|number| state.waiting.get(&number));
            if let Some(Waiting { progress_token: Some(token), messages, .. }) = waiting {
                message.swap_parameter("/progressToken", token.clone());
                let _ = messages.send(message);
            }
        } else {
            // Nothing says which call these belong to, so they pass only while one tab alone is calling.
            let newest = state.waiting.values().next_back();
            match newest.filter(|newest| state.waiting.values().all(|other| other.session == newest.session))
            {
                Some(waiting) => drop(waiting.messages.send(message)),
                None if message.has("id") => {
                    self.send(
                        &Message::error(FAILED, "It is not clear whom to ask. Try again.").with("id", &id),
                    );
                }
                None => {}
            }
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if locked(&self.child.state).waiting.remove(&self.number).is_some() && self.may_cancel {
            self.child.send_cancellation(self.number);
        }
    }
}

async fn read(output: ChildStdout, child: &Weak<Child>) {
    let mut output = BufReader::new(output);
    loop {
        let mut line = Vec::new();
        let length = (&mut output).take(MESSAGE_LIMIT).read_until(b'\n', &mut line).await.unwrap_or(0);
        let Some(child) = child.upgrade().filter(|_| length > 0) else { return };
        match Message::read(&line) {
            Some(message) => child.receive(message),
            None if length as u64 == MESSAGE_LIMIT => {
                return child.fail(&format!("sent a message of more than {} MB", MESSAGE_LIMIT >> 20));
            }
            // Many servers log to standard output by mistake.
            None => locked(&child.state).tail.push(&line),
        }
    }
}
