//! Whether an element is near the visible part of a scrolling list.

use std::rc::Rc;

use js_sys::Array;
use wasm_bindgen::JsCast;
use wasm_bindgen::prelude::Closure;
use web_sys::{Element, IntersectionObserver, IntersectionObserverInit};

use super::property;

/// Reports each change, and "far" when it is dropped.
pub struct Nearness {
    observer: Option<IntersectionObserver>,
    report: Rc<dyn Fn(bool)>,
    _callback: Closure<dyn Fn(Array)>,
}

impl Nearness {
    pub fn new(element: &Element, list: &Element, report: impl Fn(bool) + 'static) -> Self {
        let report: Rc<dyn Fn(bool)> = Rc::new(report);
        let on_change = report.clone();
        let callback = Closure::<dyn Fn(Array)>::new(move |entries: Array| {
            on_change(property(&entries.at(-1), "isIntersecting").is_truthy());
        });
        let options = IntersectionObserverInit::new();
        options.set_root(Some(list));
        options.set_root_margin("50% 0px");
        let observer =
            IntersectionObserver::new_with_options(callback.as_ref().unchecked_ref(), &options).ok();
        observer.as_ref().inspect(|observer| observer.observe(element));
        Self { observer, report, _callback: callback }
    }
}

impl Drop for Nearness {
    fn drop(&mut self) {
        self.observer.as_ref().inspect(|observer| observer.disconnect());
        (self.report)(false);
    }
}
