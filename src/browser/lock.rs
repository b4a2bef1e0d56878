//! One tab at a time may write a session. The Web Locks API decides which.

use std::cell::RefCell;
use std::rc::Rc;

use futures::FutureExt;
use futures::channel::oneshot;
use js_sys::Promise;
use wasm_bindgen::prelude::{Closure, JsValue, wasm_bindgen};
use wasm_bindgen_futures::{JsFuture, future_to_promise};

use super::object;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = ["navigator", "locks"], js_name = request, catch)]
    fn request_lock(name: &str, options: &js_sys::Object, granted: &JsValue) -> Result<Promise, JsValue>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    IfFree,
    WhenFree,
    TakeOver,
}

/// Released when dropped.
pub struct Lock {
    _release: oneshot::Sender<()>,
    /// Settles when another tab takes the lock over.
    request: Option<Promise>,
}

impl Lock {
    pub async fn claim(session: &str, claim: Claim) -> Option<Self> {
        let (release, released) = oneshot::channel::<()>();
        let (grant, granted) = oneshot::channel();
        let grant = Rc::new(RefCell::new(Some(grant)));
        let callback = Closure::once_into_js(move |lock: JsValue| {
            grant.take().map(|grant| grant.send(!lock.is_null()));
            future_to_promise(released.map(|_| Ok(JsValue::UNDEFINED)))
        });
        let options = object(&[
            ("ifAvailable", (claim == Claim::IfFree).into()),
            ("steal", (claim == Claim::TakeOver).into()),
        ]);
        // Only secure pages have locks. On others, every tab writes.
        let request = request_lock(&format!("impromptu.{session}"), &options, &callback).ok();
        (request.is_none() || granted.await == Ok(true)).then_some(Self { _release: release, request })
    }

    pub async fn lost(&self) {
        match &self.request {
            Some(request) => drop(JsFuture::from(request.clone()).await),
            None => futures::future::pending().await,
        }
    }
}
