//! Things that the shell tells the person.

use std::rc::Rc;

use leptos::prelude::*;

use crate::browser;

/// How long a passing notice stays.
const PASSING_MS: u32 = 6000;

/// A button's label, and what it does.
type Action = (&'static str, Rc<dyn Fn()>);

#[derive(Clone)]
pub struct Notice {
    pub id: String,
    /// A newer notice replaces one on the same topic.
    pub topic: String,
    pub text: String,
    pub is_alert: bool,
    pub actions: Vec<Action>,
    milliseconds: Option<u32>,
}

impl Notice {
    pub fn info(topic: &str, text: impl Into<String>) -> Self {
        let (topic, text) = (topic.to_owned(), text.into());
        Self { id: browser::new_id(), topic, text, is_alert: false, actions: Vec::new(), milliseconds: None }
    }

    pub fn alert(topic: &str, text: impl Into<String>) -> Self {
        Self { is_alert: true, ..Self::info(topic, text) }
    }

    pub fn passing(topic: &str, text: impl Into<String>) -> Self {
        Self::info(topic, text).lasting(PASSING_MS)
    }

    pub fn lasting(self, milliseconds: u32) -> Self {
        Self { milliseconds: Some(milliseconds), ..self }
    }

    /// Choosing it dismisses the notice.
    pub fn action(mut self, label: &'static str, act: impl Fn() + 'static) -> Self {
        self.actions.push((label, Rc::new(act)));
        self
    }
}

#[derive(Clone, Copy)]
pub struct Notices(pub RwSignal<Vec<Notice>, LocalStorage>);

impl Notices {
    pub fn new() -> Self {
        Self(RwSignal::new_local(Vec::new()))
    }

    pub fn show(self, notice: Notice) {
        if let Some(milliseconds) = notice.milliseconds {
            let id = notice.id.clone();
            wasm_bindgen_futures::spawn_local(async move {
                browser::sleep(milliseconds).await;
                self.0.update(|notices| notices.retain(|shown| shown.id != id));
            });
        }
        self.dismiss(&notice.topic);
        self.0.update(|notices| notices.push(notice));
    }

    /// Every notice whose topic starts so.
    pub fn dismiss(self, topic: &str) {
        self.0.update(|notices| notices.retain(|shown| !shown.topic.starts_with(topic)));
    }
}
