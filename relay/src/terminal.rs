//! The terminal that the relay runs in, which no page can type into.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use tokio::sync::{Mutex, mpsc};

use crate::Refusal;

const PATIENCE: Duration = Duration::from_mins(5);

#[derive(Default)]
pub struct Terminal {
    /// Not read before the first question, because a job in the background is suspended when it reads.
    lines: Arc<Mutex<Option<mpsc::UnboundedReceiver<String>>>>,
}

impl Terminal {
    pub async fn confirm(&self, question: String) -> Result<(), Refusal> {
        let refuse = |reason: &str| Refusal(StatusCode::FORBIDDEN, reason.to_owned());
        let turn = self.lines.clone().try_lock_owned();
        let mut turn =
            turn.map_err(|_| refuse("The relay's terminal has a question open. Answer it first."))?;
        // The question stays when its asker leaves, so that another cannot take its place under the answer.
        let answer = tokio::spawn(async move {
            let lines = turn.get_or_insert_with(read_lines);
            while lines.try_recv().is_ok() {}
            say(&format!("{question}\nAllow it? [y/N]"));
            let answer = tokio::time::timeout(PATIENCE, lines.recv()).await;
            answer.inspect_err(|_| say("There was no answer, so it is not allowed.")).ok()
        });
        match answer.await.ok().flatten() {
            Some(Some(line)) if ["y", "yes"].contains(&line.trim().to_lowercase().as_str()) => Ok(()),
            Some(Some(_)) => Err(refuse("It was declined in the relay's terminal.")),
            Some(None) => Err(refuse("The relay has no terminal to ask in. Add the server to its mcp.json.")),
            None => Err(refuse("Nobody answered in the relay's terminal.")),
        }
    }
}

fn read_lines() -> mpsc::UnboundedReceiver<String> {
    let (sender, lines) = mpsc::unbounded_channel();
    std::thread::spawn(move || {
        std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    lines
}

/// Prints text that may come from anywhere, with nothing in it that a terminal would obey or hide.
pub fn say(text: &str) {
    let shown = |c: char| match c {
        '\n' | ' '..='~' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    // A closed pipe is no reason to stop serving.
    let _ = writeln!(std::io::stdout(), "{}", text.chars().map(shown).collect::<String>());
}
