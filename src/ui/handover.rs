//! What was there before the shell started: the plain task box in `index.html`, and what was shared to the app.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlTextAreaElement;

use super::composer::Composer;
use crate::browser::{self, property};

pub fn take(composer: Composer) {
    let early = browser::document().get_element_by_id("early");
    let find = |selector| early.as_ref()?.query_selector(selector).ok()?;
    composer.text.set(
        find("textarea")
            .map(|field| field.unchecked_into::<HtmlTextAreaElement>().value())
            .unwrap_or_default(),
    );
    if find("[aria-busy=true]").is_some() {
        composer.send();
    }
    early.inspect(web_sys::Element::remove);

    let received = property(&browser::window(), "received");
    if let Ok(files) = property(&received, "files").dyn_into() {
        composer.text.set(property(&received, "text").as_string().unwrap_or_default());
        composer.attach(&files);
    }
}
