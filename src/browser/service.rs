//! The service worker, whose header closes the ways out of a frame that a CSP leaves.

use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared, select};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{ServiceWorkerRegistration, ServiceWorkerState};

use super::{next_event, property, sleep, window};

/// How long a frame waits for a first service worker before it goes without.
const PATIENCE_MS: u32 = 15_000;

thread_local! {
    static REGISTRATION: Shared<LocalBoxFuture<'static, Option<ServiceWorkerRegistration>>> = register().boxed_local().shared();
}

/// Until the header is in force. Insecure pages and some private windows have no service worker:
/// `docs/privacy.md` says what is then left open.
pub async fn active() {
    let container = property(&window().navigator(), "serviceWorker");
    if !container.is_undefined() && property(&container, "controller").is_null() {
        select(REGISTRATION.with(Clone::clone), std::pin::pin!(sleep(PATIENCE_MS))).await;
    }
}

/// Starts it, and has it keep the site's files. Ends when a newer build is ready, or never.
pub async fn update_ready() {
    let Some(registration) = REGISTRATION.with(Clone::clone).await else {
        return futures::future::pending().await;
    };
    registration.active().map(|worker| worker.post_message(&"keep".into()));
    while registration.waiting().is_none() {
        match registration.installing() {
            Some(worker) if worker.state() == ServiceWorkerState::Installing => {
                next_event(&worker, "statechange").await;
            }
            _ => next_event(&registration, "updatefound").await,
        }
    }
}

async fn register() -> Option<ServiceWorkerRegistration> {
    let container =
        Some(window().navigator().service_worker()).filter(|container| !container.is_undefined())?;
    JsFuture::from(container.register("sw.js")).await.ok()?;
    Some(JsFuture::from(container.ready().ok()?).await.ok()?.unchecked_into())
}
