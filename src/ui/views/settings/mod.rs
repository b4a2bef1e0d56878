//! Settings, one file for each tab.

mod activity;
mod adding;
mod model;
mod search;
mod sources;

use leptos::prelude::*;

use super::parts::{Modal, Tabs};

#[component]
pub fn Settings() -> impl IntoView {
    let tab = RwSignal::new("Provider");
    view! {
        <Modal title="Settings">
            <Tabs label="Settings" names=&["Provider", "Search", "Tools", "Usage", "Audit log"] chosen=tab />
            <div role="tabpanel" aria-label=move || tab.get()>
                {move || match tab.get() {
                    "Provider" => view! { <model::ModelSettings /> }.into_any(),
                    "Search" => view! { <search::SearchSettings /> }.into_any(),
                    "Tools" => view! { <sources::Sources /> }.into_any(),
                    "Usage" => view! { <activity::Usage /> }.into_any(),
                    _ => view! { <activity::Audit /> }.into_any(),
                }}
            </div>
        </Modal>
    }
}
