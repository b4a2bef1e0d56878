//! Settings, one file for each tab.

mod model;
mod search;

use leptos::prelude::*;

use super::parts::{Modal, Tabs};

#[component]
pub fn Settings() -> impl IntoView {
    let tab = RwSignal::new("Provider");
    view! {
        <Modal title="Settings">
            <Tabs label="Settings" names=&["Provider", "Search"] chosen=tab />
            <div role="tabpanel" aria-label=move || tab.get()>
                {move || match tab.get() {
                    "Provider" => view! { <model::ModelSettings /> }.into_any(),
                    _ => view! { <search::SearchSettings /> }.into_any(),
                }}
            </div>
        </Modal>
    }
}
