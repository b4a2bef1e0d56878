//! What a model or its server cannot take, learnt from its errors and kept until the page closes.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Write;

use super::context::Window;
use super::failure::Rejection;
use super::names::Names;
use super::wire::is_pdf;
use super::{Echo, Effort, Endpoint, FailureKind, Message, Part, Reply, Request};

/// A smaller limit leaves no room for an app.
const MIN_MAX_TOKENS: u32 = 1000;

thread_local! {
    static KNOWN: RefCell<BTreeMap<String, Quirks>> = RefCell::default();
}

#[derive(Clone, Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is learnt on its own")]
pub struct Quirks {
    pub no_tools: bool,
    pub no_images: bool,
    pub no_pdfs: bool,
    pub no_stream_options: bool,
    pub no_reasoning_summary: bool,
    pub wants_max_completion_tokens: bool,
    pub wants_anthropic_headers: bool,
    /// For each effort, how many ways of asking for it were refused.
    pub refused_efforts: [usize; Effort::ALL.len()],
    pub max_tokens: Option<u32>,
    /// What is left for the reply beside this prompt or within the credit. Holds for one request.
    pub room: Option<u32>,
    /// Set for Ollama's own protocol.
    pub window: Option<Window>,
    pub is_not_ollama: bool,
}

/// Identifies a model at a server.
pub fn author(endpoint: &Endpoint, model: &str) -> String {
    format!("{endpoint:?} {model}")
}

impl Quirks {
    pub fn recall(author: &str) -> Self {
        KNOWN.with_borrow(|known| known.get(author).cloned().unwrap_or_default())
    }

    /// Adds to what is known, so that calls running side by side do not undo each other's lessons.
    pub fn remember(&self, author: &str) {
        let known = Self::recall(author);
        let merged = Self {
            no_tools: self.no_tools || known.no_tools,
            no_images: self.no_images || known.no_images,
            no_pdfs: self.no_pdfs || known.no_pdfs,
            no_stream_options: self.no_stream_options || known.no_stream_options,
            no_reasoning_summary: self.no_reasoning_summary || known.no_reasoning_summary,
            wants_max_completion_tokens: self.wants_max_completion_tokens
                || known.wants_max_completion_tokens,
            wants_anthropic_headers: self.wants_anthropic_headers || known.wants_anthropic_headers,
            refused_efforts: std::array::from_fn(|at| {
                self.refused_efforts[at].max(known.refused_efforts[at])
            }),
            max_tokens: self.max_tokens.into_iter().chain(known.max_tokens).min(),
            room: None,
            window: self.window.into_iter().chain(known.window).reduce(Window::merge),
            is_not_ollama: self.is_not_ollama || known.is_not_ollama,
        };
        KNOWN.with_borrow_mut(|known| known.insert(author.to_owned(), merged));
    }

    /// The changes that might satisfy a server that refused `sent`, the likeliest first.
    pub fn remedies(&self, rejection: &Rejection, sent: &Request) -> Vec<Self> {
        const UNSUPPORTED: &[&str] = &[
            "support",
            "requires",
            "not enabled",
            "not allowed",
            "not permitted",
            "unrecognized",
            "unknown",
            "must be a string",
        ];
        const REPLY_LIMIT: &[&str] = &[
            "max_tokens",
            "max_completion_tokens",
            "max_output_tokens",
            "maxoutputtokens",
            "max_new_tokens",
            "max tokens",
        ];
        let says = |phrases: &[&str]| rejection.mentions(phrases);
        let kind = rejection.kind();
        let is_invalid = kind == FailureKind::Request;
        // llama.cpp answers 500 for what a model lacks, and OpenRouter 404.
        let lacks = says(UNSUPPORTED) && (is_invalid || matches!(rejection.status, 404 | 500 | 501));
        let counts_reply = says(REPLY_LIMIT) || says(&[&sent.max_tokens.to_string(), "tokens per min"]);
        let mut remedies = Vec::new();
        let mut offer = |applies: bool, change: &dyn Fn(&mut Self)| {
            if applies {
                let mut remedy = self.clone();
                change(&mut remedy);
                remedies.push(remedy);
            }
        };
        offer(says(&["anthropic-version", "x-api-key", "direct-browser"]), &|q| {
            q.wants_anthropic_headers = true;
        });
        offer(is_invalid && says(&["stream_options", "include_usage"]), &|q| q.no_stream_options = true);
        offer(lacks && says(&["'max_completion_tokens' instead"]), &|q| q.wants_max_completion_tokens = true);
        offer(is_invalid && says(&["summar"]), &|q| q.no_reasoning_summary = true);
        offer(
            (is_invalid || lacks)
                && says(&["reasoning", "effort", "think", "output_config"])
                && !says(&["signature"]),
            &|q| q.refused_efforts[sent.effort as usize] += 1,
        );
        if let Some(lower) = lower_limit(&rejection.words, sent.max_tokens) {
            offer(is_invalid && says(REPLY_LIMIT), &|q| q.max_tokens = Some(lower));
            offer(kind == FailureKind::Quota && says(REPLY_LIMIT), &|q| q.room = Some(lower));
        }
        offer(kind == FailureKind::Context && counts_reply && sent.max_tokens / 2 >= MIN_MAX_TOKENS, &|q| {
            q.room = Some(sent.max_tokens / 2);
        });
        offer(kind == FailureKind::Context, &|q| q.window = q.window.map(Window::doubled));
        offer(says(&["more system memory", "out of memory"]), &|q| q.window = q.window.map(Window::halved));
        offer(lacks && says(&["tool", "function call"]) && !says(&["tool_use_failed"]), &|q| {
            q.no_tools = true;
        });
        let unreadable =
            says(&["invalid message format", "content type", "content part", "must be a string"]);
        let about =
            |words: &[&str]| (is_invalid || lacks) && (unreadable || (says(words) && says(UNSUPPORTED)));
        offer(about(&["pdf", "file", "document"]), &|q| q.no_pdfs = true);
        offer(about(&["image", "vision", "multimodal", "multi-modal"]), &|q| q.no_images = true);
        remedies
    }

    /// The request as this model can take it, and what the person should hear was left out.
    pub fn fit(&self, request: &Request, author: &str) -> (Request, Vec<String>) {
        let names = Names::new(&request.tools);
        let model = &request.model;
        let mut fitted = request.clone();
        let mut notices = Vec::new();
        fitted.max_tokens = self.max_tokens.into_iter().chain(self.room).fold(request.max_tokens, u32::min);
        if self.no_tools && !request.tools.is_empty() {
            fitted.tools.clear();
            notices.push(format!("{model} cannot call tools, so it went on without them."));
        }
        for tool in &mut fitted.tools {
            tool.name = names.to_wire(&tool.name);
        }
        for message in &mut fitted.messages {
            // Providers refuse a history of tool calls in a request that has no tools.
            if fitted.tools.is_empty() {
                retell_as_text(message);
            }
            match message {
                Message::User(parts) => {
                    parts.retain(|part| !matches!(part, Part::Text(text) if text.trim().is_empty()));
                    notices.extend(parts.iter_mut().filter_map(|part| self.drop_media(part, model)));
                }
                Message::Assistant(reply) => {
                    if reply.echo.author != author {
                        reply.echo = Echo::default();
                    }
                    reply.tool_calls.iter_mut().for_each(|call| call.name = names.to_wire(&call.name));
                }
                Message::ToolResults(results) => {
                    for result in results {
                        result.name = names.to_wire(&result.name);
                    }
                }
            }
        }
        fitted.messages.retain(|message| !is_empty(message));
        (fitted, notices)
    }

    fn drop_media(&self, part: &mut Part, model: &str) -> Option<String> {
        let Part::Media { name, mime, .. } = part else { return None };
        let (is_refused, kind) =
            if is_pdf(mime) { (self.no_pdfs, "PDFs") } else { (self.no_images, "images") };
        if !is_refused {
            return None;
        }
        let notice = format!("{model} cannot read {kind}, so it went on without {name}.");
        *part =
            Part::Text(format!("[The file {name} is attached, but you cannot see it. Do not guess at it.]"));
        Some(notice)
    }
}

/// The largest number below `sent` that the error names, or else half of `sent`.
fn lower_limit(words: &str, sent: u32) -> Option<u32> {
    let named = words
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(|digits| digits.parse::<u32>().ok())
        .filter(|number| (MIN_MAX_TOKENS..sent).contains(number))
        .max();
    let limit = named.map_or(sent / 2, |limit| limit - u32::from(words.contains("exclusive")));
    (limit >= MIN_MAX_TOKENS).then_some(limit)
}

fn retell_as_text(message: &mut Message) {
    match message {
        Message::Assistant(reply) if !reply.tool_calls.is_empty() => {
            let mut text = reply.text.clone();
            for call in &reply.tool_calls {
                let _ = write!(text, "\n[Called {} with {}]", call.name, super::wire::arguments(call));
            }
            *reply = Reply::from_text(text.trim_start());
        }
        Message::ToolResults(results) => {
            let parts = results.iter().map(|result| {
                Part::Text(format!("[Result of {}]\n{}", result.name, super::wire::result_text(result)))
            });
            *message = Message::User(parts.collect());
        }
        Message::User(_) | Message::Assistant(_) => {}
    }
}

fn is_empty(message: &Message) -> bool {
    match message {
        Message::User(parts) => parts.iter().all(|part| *part == Part::CachePoint),
        Message::Assistant(reply) => {
            reply.text.trim().is_empty() && reply.tool_calls.is_empty() && reply.echo.items.is_empty()
        }
        Message::ToolResults(results) => results.is_empty(),
    }
}
