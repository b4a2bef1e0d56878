//! One frame of the stage: the wrapper page, and the port to the sandboxed app inside it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared, select};
use gloo_events::EventListener;
use js_sys::Array;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{HtmlIFrameElement, MessageChannel, MessagePort};

use super::{Task, document, message_parts, next_event, now, property, sleep, window};
use crate::bridge::{FromApp, ToApp};

/// The longest message that is read, in characters.
const MESSAGE_LIMIT: u32 = 64_000_000;
const MESSAGES_A_SECOND: u32 = 20_000;

thread_local! {
    static SERVICE_WORKER: Shared<LocalBoxFuture<'static, ()>> = register_service_worker().boxed_local().shared();
}

/// Starts the service worker, whose header closes the ways out that a CSP leaves. Frames wait for it.
pub async fn service_worker() {
    SERVICE_WORKER.with(Clone::clone).await;
}

async fn register_service_worker() {
    // Insecure pages and some private windows have none. `docs/privacy.md` says what is then left open.
    if property(&window().navigator(), "serviceWorker").is_undefined() {
        return;
    }
    let container = window().navigator().service_worker();
    let active = async {
        JsFuture::from(container.register("sw.js")).await?;
        JsFuture::from(container.ready()?).await
    };
    if container.controller().is_some() {
        wasm_bindgen_futures::spawn_local(JsFuture::from(container.register("sw.js")).map(drop));
    } else {
        select(std::pin::pin!(active), std::pin::pin!(sleep(15_000))).await;
    }
}

pub enum Heard {
    Message {
        message: FromApp,
        attachment: JsValue,
        length: usize,
    },
    /// Too large, or not a message of ours.
    Unreadable,
    Flood,
}

pub struct Frame {
    /// What it may reach. This cannot change once it has loaded.
    pub origins: BTreeSet<String>,
    element: HtmlIFrameElement,
    /// To the app, and from the wrapper.
    ports: [MessagePort; 2],
    listeners: RefCell<Vec<EventListener>>,
    loading: Task,
}

impl Frame {
    /// It starts out of sight. Messages can be sent at once, and wait in the port.
    pub fn mount(origins: BTreeSet<String>) -> Self {
        let element: HtmlIFrameElement =
            document().create_element("iframe").expect("it is an element").unchecked_into();
        let allowed = origins.iter().cloned().collect::<Vec<_>>().join(" ");
        element.set_src(&format!("frame.html?allow={}", js_sys::encode_uri_component(&allowed)));
        element.set_title("App");
        let _ = element.set_attribute("allow", "clipboard-write *; fullscreen *; autoplay *");
        let channels = [(); 2].map(|()| MessageChannel::new().expect("channels can be made"));
        let far_ends: Array = channels.iter().map(MessageChannel::port2).collect();
        let wrapper = element.clone();
        let loading = Task::spawn(async move {
            service_worker().await;
            let loaded = next_event(&wrapper, "load");
            document().get_element_by_id("stage").map(|stage| stage.append_child(&wrapper));
            loaded.await;
            if let Some(inside) = wrapper.content_window() {
                let _ = inside.post_message_with_transfer(&"start".into(), "/", &far_ends);
            }
        });
        let frame = Self {
            origins,
            element,
            ports: channels.map(|channel| channel.port1()),
            listeners: RefCell::default(),
            loading,
        };
        frame.show(false);
        frame
    }

    pub fn has_loaded(&self) -> bool {
        !self.loading.is_running()
    }

    /// Out of sight it keeps its full size, since a hidden frame gets few animation frames.
    pub fn show(&self, visible: bool) {
        self.element.set_class_name(if visible { "shown" } else { "" });
        let _ = self.element.toggle_attribute_with_force("inert", !visible);
    }

    pub fn is_mounted(&self) -> bool {
        self.element.is_connected()
    }

    pub fn has_focus(&self) -> bool {
        document().active_element().is_some_and(|active| active == **self.element)
    }

    pub fn focus(&self) {
        let _ = self.element.focus();
    }

    pub fn listen(&self, hear: impl Fn(Heard) + 'static) {
        let second = Cell::new((0.0, 0));
        let on_message = Rc::new(move |event: &web_sys::Event| {
            let (began, count) =
                Some(second.get()).filter(|(began, _)| now() - began < 1000.0).unwrap_or((now(), 0));
            second.set((began, count + 1));
            hear(if count > MESSAGES_A_SECOND {
                Heard::Flood
            } else {
                read(event).unwrap_or(Heard::Unreadable)
            });
        });
        for port in &self.ports {
            let on_message = on_message.clone();
            self.listeners
                .borrow_mut()
                .push(EventListener::new(port, "message", move |event| on_message(event)));
            port.start();
        }
    }

    /// An attached buffer is moved rather than copied.
    pub fn send(&self, message: &ToApp, attachment: Option<&js_sys::ArrayBuffer>) {
        self.send_json(&serde_json::to_string(message).unwrap_or_default(), attachment);
    }

    pub fn send_json(&self, json: &str, attachment: Option<&js_sys::ArrayBuffer>) {
        let moved: Array = attachment.into_iter().collect();
        let _ =
            self.ports[0].post_message_with_transferable(&Array::of1(&json.into()).concat(&moved), &moved);
    }

    pub fn remove(&self) {
        self.ports.iter().for_each(MessagePort::close);
        self.element.remove();
        self.loading.0.abort();
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        self.remove();
    }
}

fn read(event: &web_sys::Event) -> Option<Heard> {
    let (json, attachment) = message_parts(event).filter(|(json, _)| json.length() <= MESSAGE_LIMIT)?;
    let json = String::from(json);
    Some(Heard::Message { message: serde_json::from_str(&json).ok()?, attachment, length: json.len() })
}
