//! Runs one job in a table worker of its own, which ends with the job and so gives its memory back.

use futures::StreamExt;
use futures::lock::Mutex;
use gloo_events::EventListener;
use impromptu_tables::{Job, Outcome};
use js_sys::Array;
use wasm_bindgen::JsValue;
use web_sys::{Blob, Worker};

use super::{message_parts, reason};

/// One job at a time, since each may hold a whole file in memory.
static TURN: Mutex<()> = Mutex::new(());

struct Running(Worker);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.terminate();
    }
}

/// The job's outcome, and what was attached to it.
pub async fn run(
    job: &Job,
    file: Option<&Blob>,
    progress: impl Fn(f64),
) -> Result<(Outcome, JsValue), String> {
    let _turn = TURN.lock().await;
    let worker = Running(Worker::new("table_worker_loader.js").map_err(|error| reason(&error))?);
    let (sender, mut events) = futures::channel::mpsc::unbounded();
    let _listeners = ["message", "error"].map(|name| {
        let sender = sender.clone();
        EventListener::new(&worker.0, name, move |event| drop(sender.unbounded_send(message_parts(event))))
    });
    while let Some(Some((json, attachment))) = events.next().await {
        match serde_json::from_str(&String::from(json)).map_err(|error| error.to_string())? {
            Outcome::Ready => {
                let json = serde_json::to_string(job).map_err(|error| error.to_string())?;
                let message = Array::of2(&json.into(), &file.cloned().into());
                worker.0.post_message(&message).map_err(|error| reason(&error))?;
            }
            Outcome::Progress { fraction } => progress(fraction),
            Outcome::Failed { message } => return Err(message),
            outcome => return Ok((outcome, attachment)),
        }
    }
    Err("The file reader could not be loaded, or ran out of memory.".to_owned())
}

/// The result of a job that ends in a value.
pub async fn value(job: &Job, file: Option<&Blob>) -> Result<serde_json::Value, String> {
    match run(job, file, |_| {}).await?.0 {
        Outcome::Value { value } => Ok(value),
        _ => Err("It does not hold a table.".to_owned()),
    }
}

/// A text file, in whatever encoding it was saved.
pub async fn text(file: &Blob) -> Result<String, String> {
    Ok(value(&Job::Text, Some(file)).await?.as_str().unwrap_or_default().to_owned())
}
