//! Sending an app out, as a file or a link.

use leptos::prelude::*;

use super::super::shell::shell;
use super::Open;
use super::parts::{Check, Modal};
use crate::browser::window;

#[component]
pub fn Export(open: Open) -> impl IntoView {
    let with_data = RwSignal::new(false);
    view! {
        <Modal title="Export">
            <p>"One HTML file that runs from disk, with no network and no key."</p>
            <PrivateContents open with_data />
            <div class="row end"><Download open with_data /></div>
        </Modal>
    }
}

#[component]
pub fn Share(open: Open) -> impl IntoView {
    let with_data = RwSignal::new(false);
    let (link, copied) = (RwSignal::new(None::<Option<String>>), RwSignal::new(false));
    Effect::new(move || {
        let (workspace, wanted) = (open.get(), with_data.get());
        link.set(None);
        copied.set(false);
        shell().attempt(async move {
            let made = workspace.share_link(wanted).await?;
            // A link with data must never stand beside an unticked box.
            if with_data.try_get_untracked() == Some(wanted) {
                link.set(Some(made));
            }
            Ok(())
        });
    });
    let copy = move |text: String| {
        shell().attempt(async move {
            let written =
                wasm_bindgen_futures::JsFuture::from(window().navigator().clipboard().write_text(&text))
                    .await;
            copied.try_set(written.is_ok());
            written
                .map(drop)
                .map_err(|_| "The browser refused. Select the link and copy it by hand.".to_owned())
        });
    };
    view! {
        <Modal title="Share">
            <p>"The link itself carries the app as it is now, so no server sees it. It opens without a model or key."</p>
            <PrivateContents open with_data />
            {move || link.get().map(|link| match link {
                Some(link) => view! {
                    <div class="row">
                        <input class="grow" aria-label="Link" readonly value=link.clone()
                            on:focus={|event| event_target::<web_sys::HtmlInputElement>(&event).select()} />
                        <button type="button" class="primary" on:click=move |_| copy(link.clone())>
                            {move || if copied.get() { "Copied" } else { "Copy link" }}
                        </button>
                    </div>
                }.into_any(),
                None => view! {
                    <div class="row"><b class="grow">"This is too long for a link. Send it as a file instead."</b><Download open with_data /></div>
                }.into_any(),
            })}
        </Modal>
    }
}

#[component]
fn PrivateContents(open: Open, with_data: RwSignal<bool>) -> impl IntoView {
    move || {
        open.get().version_loaded.track();
        let contents = open.get().private_contents();
        (!contents.is_empty()).then(|| view! {
            <p>"These are yours, and stay out unless you include them:"</p>
            <ul class="bullets">{contents.into_iter().map(|content| view! { <li>{content}</li> }).collect_view()}</ul>
            <Check label="Include my data" value=with_data />
            <p class="dim small">"Your task, and whatever the model wrote into the page itself, always go with it."</p>
        })
    }
}

#[component]
fn Download(open: Open, with_data: RwSignal<bool>) -> impl IntoView {
    let working = RwSignal::new(false);
    let download = move |_| {
        let (workspace, with_data) = (open.get(), with_data.get());
        working.set(true);
        shell().attempt(async move {
            let exported = workspace.export(with_data).await;
            if working.try_set(false).is_none() && exported.is_ok() {
                shell().panel.set(None);
            }
            exported
        });
    };
    view! { <button type="button" class="primary" disabled=working on:click=download>"Download"</button> }
}
