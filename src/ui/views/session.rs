//! An open session: the bar, and what covers the stage while no app is on it.

use leptos::prelude::*;

use super::super::workspace::Standing;
use super::Open;
use super::bar::Bar;
use super::home::Staff;
use super::parts::Field;
use crate::design::{Brief, Color, Palette, Section};
use crate::document::shelf;

#[derive(Clone, PartialEq)]
enum Cover {
    None,
    Elsewhere,
    Plan,
    Waiting,
    Halted(String),
    Empty,
}

#[component]
pub fn Session(open: Open) -> impl IntoView {
    let cover = Memo::new(move |_| {
        let workspace = open.get();
        let has_version = workspace.session.with(|session| session.current.is_some());
        match workspace.halted.get() {
            _ if workspace.standing.get() == Standing::Reader => Cover::Elsewhere,
            _ if workspace.reviewing.get() => Cover::Plan,
            _ if workspace.painted.get() => Cover::None,
            _ if workspace.brief.with(Option::is_some) || (!has_version && workspace.busy.get()) => {
                Cover::Waiting
            }
            Some(reason) => Cover::Halted(reason),
            None if has_version => Cover::None,
            None => Cover::Empty,
        }
    });
    view! {
        {move || match cover.get() {
            Cover::None => ().into_any(),
            Cover::Plan => view! { <Plan open /> }.into_any(),
            Cover::Waiting | Cover::Empty => view! { <Waiting open /> }.into_any(),
            Cover::Elsewhere => view! {
                <div class="curtain">
                    <h1>"This session is open in another tab."</h1>
                    <p>"Only one tab at a time works on it, so that neither overwrites the other."</p>
                    <div class="row"><button type="button" class="primary" on:click=move |_| open.get().take_over()>"Use it here"</button></div>
                </div>
            }.into_any(),
            Cover::Halted(reason) => view! { <Halted open reason /> }.into_any(),
        }}
        <Bar open />
    }
}

#[component]
fn Waiting(open: Open) -> impl IntoView {
    let task = Memo::new(move |_| {
        open.get()
            .session
            .with(|session| session.turns.last().map(|turn| turn.ask.text.clone()))
            .unwrap_or_default()
    });
    let metaphor = move || open.get().brief.with(|brief| brief.as_ref().map(|brief| brief.metaphor.clone()));
    view! {
        <div class="curtain" class:playing=move || open.get().busy.get()>
            <h1>{move || crate::text::shorten(&task.get(), 140)}</h1>
            <Staff text=task />
            <p class="metaphor">{metaphor}</p>
        </div>
    }
}

#[component]
fn Halted(open: Open, reason: String) -> impl IntoView {
    let busy = move || open.get().busy.get();
    view! {
        <div class="curtain">
            <h1 role="alert">{reason}</h1>
            <p>"Its saved data is kept, and it does not start again by itself."</p>
            <div class="row">
                {open.get().can_write().then(|| view! {
                    <button type="button" class="primary" disabled=busy on:click=move |_| open.get().fix()>"Fix"</button>
                })}
                <button type="button" disabled=busy on:click=move |_| open.get().run_anyway()>"Run it anyway"</button>
            </div>
        </div>
    }
}

#[component]
fn Plan(open: Open) -> impl IntoView {
    let brief = open.get().brief.get_untracked().unwrap_or_default();
    let [title, metaphor, layout, motion, display, body, banned, steps] = [
        &brief.title,
        &brief.metaphor,
        &brief.layout,
        &brief.motion,
        &brief.typography.display,
        &brief.typography.body,
        &brief.banned.join("; "),
        &brief.steps.join("\n"),
    ]
    .map(|text| RwSignal::new(text.clone()));
    let colors = brief.palette.colors().map(|color| RwSignal::new(color.to_string()));
    let is_risky = brief.confirm;
    let parts: Vec<_> =
        brief.parts.iter().map(|part| (part.id.clone(), RwSignal::new(part.purpose.clone()))).collect();
    let part_fields = parts.iter().map(|(id, purpose)| view! { <label class="field">"Section: "{id.clone()}<input bind:value={*purpose} /></label> }).collect_view();
    let proceed = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let list = |text: String, separator| {
            text.split(separator).map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
        };
        let color =
            |name: &str| Color::parse(&colors[Palette::NAMES.iter().position(|known| *known == name)?].get());
        open.get().proceed(Brief {
            title: title.get(),
            metaphor: metaphor.get(),
            palette: brief.palette.with(color),
            typography: crate::design::Typography::named(&display.get(), &body.get()),
            layout: layout.get(),
            motion: motion.get(),
            banned: list(banned.get(), ';'),
            steps: list(steps.get(), '\n'),
            confirm: false,
            parts: parts
                .iter()
                .map(|(id, purpose)| Section { id: id.clone(), purpose: purpose.get() })
                .collect(),
            ..brief.clone()
        });
    };
    let swatch = |(name, value)| view! { <Field label=name kind="color" value /> };
    view! {
        <form class="curtain plan" on:submit=proceed>
            <h1>{if is_risky { "This task could have real effects. Check the plan." } else { "The plan" }}</h1>
            <label class="field">"What you can do in it" <textarea rows="4" bind:value=steps></textarea></label>
            <div class="pair"><Field label="Title" value=title /><Field label="Metaphor" value=metaphor /></div>
            {part_fields}
            <Field label="Layout" value=layout />
            <div class="pair"><Field label="Motion" value=motion /><Field label="Avoid" value=banned /></div>
            <div class="pair"><Field label="Heading font" list="fonts" value=display /><Field label="Text font" list="fonts" value=body /></div>
            <datalist id="fonts">{shelf::fonts().map(|font| view! { <option value=font.family.clone()></option> }).collect_view()}</datalist>
            <div class="row spread">
                <div class="row">{["Page", "Surface", "Text", "Muted", "Accent"].into_iter().zip(colors).map(swatch).collect_view()}</div>
                <button class="primary">"Proceed"</button>
            </div>
        </form>
    }
}
