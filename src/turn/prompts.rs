//! Each role's request. What changes least comes first, so that providers can cache it.

use serde_json::json;

use super::research::MAX_ROUNDS;
use super::{Base, Context, Draft};
use crate::design::Brief;
use crate::document::shelf;
use crate::llm::{Message, Part, Request, ToolSpec};
use crate::session::{App, AskKind, Attachment, Research};
use crate::settings::Role;
use crate::text::sample;

/// How many of the latest tool results a request describes, and in how many bytes each.
const STEPS_SHOWN: usize = 12;
const STEP_SAMPLE: usize = 2000;

pub fn director(context: &Context) -> Request {
    let fonts: Vec<_> = shelf::fonts().map(|font| format!("- {}: {}", font.family, font.character)).collect();
    let system = include_str!("../../prompts/director.md").replace("{{fonts}}", &fonts.join("\n"));
    let images = context
        .contents
        .iter()
        .filter(|part| matches!(part, Part::Media { mime, .. } if mime.starts_with("image/")));
    let text = sections(&[
        ("Recent looks", context.recent_looks.join("\n")),
        ("Files", files(context)),
        ("Task", context.ask.text.clone()),
    ]);
    request(context, Role::Director, system, images.cloned().chain([text]).collect())
}

pub fn researcher(context: &Context) -> Request {
    let system = include_str!("../../prompts/researcher.md").replace("{{rounds}}", &MAX_ROUNDS.to_string());
    let text = sections(&[
        ("Today", context.today.clone()),
        ("Files", files(context)),
        ("Task", context.ask.text.clone()),
    ]);
    let parts = [context.contents.clone(), vec![text]].concat();
    Request { tools: tools(context), ..request(context, Role::Researcher, system, parts) }
}

/// `base` is the version that is being drawn afresh.
pub fn generator(context: &Context, draft: &Draft, base: Option<&Base>) -> Request {
    let system = with_stage(include_str!("../../prompts/generator.md"), &draft.app);
    let signatures: Vec<_> = context.broker.specs().iter().map(signature).collect();
    let text = sections(&[
        ("Tools for callTool", signatures.join("\n")),
        ("Today", context.today.clone()),
        ("Files", files(context)),
        ("Research", research(&draft.research)),
        ("Brief", brief(&draft.app.brief)),
        ("Task", draft.app.goal.clone()),
        (
            "Changes asked for since, all to be kept",
            base.map(|base| base.changes.join("\n")).unwrap_or_default(),
        ),
        (
            "Data already saved, which the app must go on using",
            base.map(|base| base.data_shape.clone()).unwrap_or_default(),
        ),
    ]);
    request(context, Role::Generator, system, [context.contents.clone(), vec![text]].concat())
}

/// It carries the current document and no history, so the tenth change costs what the first did.
pub fn editor(context: &Context, draft: &Draft, instruction: String) -> Request {
    let system = with_stage(include_str!("../../prompts/editor.md"), &draft.app);
    let stable = sections(&[
        ("Today", context.today.clone()),
        ("The app's task", draft.app.goal.clone()),
        ("Brief", brief(&draft.app.brief)),
        ("Files", files(context)),
        ("Research", research(&draft.research)),
    ]);
    let changing = sections(&[("Document", draft.html.clone()), ("Request", instruction)]);
    let parts = [context.contents.clone(), vec![stable, Part::CachePoint, changing]].concat();
    Request { tools: tools(context), ..request(context, Role::Editor, system, parts) }
}

/// The Editor's instruction for what was asked.
pub fn change(context: &Context) -> String {
    let (text, detail) = (&context.ask.text, &context.ask.detail);
    match context.ask.kind {
        AskKind::Fix => format!("Repair the app. {detail}"),
        AskKind::Evolve => format!("The app itself asks for this change, so the reply cannot be NEW: {text}"),
        _ if detail.is_empty() => text.clone(),
        _ => format!("The person points at this element, as it is on screen:\n{detail}\n\nThey say: {text}"),
    }
}

fn request(context: &Context, role: Role, system: String, parts: Vec<Part>) -> Request {
    context.model.request(role, system, vec![Message::User(parts)])
}

fn with_stage(prompt: &str, app: &App) -> String {
    let base = if app.base_css.is_empty() { "" } else { include_str!("../../prompts/base.md") };
    let stage = include_str!("../../prompts/stage.md").replace("{{base}}", base);
    prompt.replace("{{stage}}", stage.replace("{{libraries}}", &shelf::prompt_lines()).trim_end())
}

/// Those that are not empty, each under its heading.
fn sections(sections: &[(&str, String)]) -> Part {
    let filled = sections.iter().filter(|(_, text)| !text.is_empty());
    Part::Text(filled.map(|(heading, text)| format!("## {heading}\n{text}")).collect::<Vec<_>>().join("\n\n"))
}

/// File tools are of use to a model only where it may read a file.
fn tools(context: &Context) -> Vec<ToolSpec> {
    let may_read = context.files.iter().any(|file| file.shown);
    let mut specs = context.broker.specs();
    specs.retain(|spec| may_read || spec.parameters["properties"]["file_id"].is_null());
    specs
}

fn signature(spec: &ToolSpec) -> String {
    let required =
        |name: &str| spec.parameters["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
    let names = spec.parameters["properties"].as_object().into_iter().flatten().map(|(name, _)| name);
    let names: Vec<_> =
        names.map(|name| format!("{name}{}", if required(name) { "" } else { "?" })).collect();
    format!("- {}({{{}}}): {}", spec.name, names.join(", "), spec.description)
}

fn files(context: &Context) -> String {
    context.files.iter().map(Attachment::description).collect::<Vec<_>>().join("\n\n")
}

fn brief(brief: &Brief) -> String {
    let Brief { title, metaphor, palette, typography, layout, motion, banned, steps, .. } = brief;
    if metaphor.is_empty() && layout.is_empty() {
        return format!("Title: {title}");
    }
    format!(
        "Title: {title}\nMetaphor: {metaphor}\nColours: {}\nType: {} and {}\nLayout: {layout}\nMotion: {motion}\n\
         The person can: {}\nAvoid: {}",
        json!(palette),
        typography.display,
        typography.body,
        steps.join("; "),
        banned.join("; "),
    )
}

fn research(research: &Research) -> String {
    if research.found_nothing() {
        return "It was tried, and no data was found. The page must say so, and must not present any figure as looked up."
            .to_owned();
    }
    let mut lines = vec![research.summary.clone()];
    if !research.data.is_null() {
        lines.push(format!("agui.research.data = {}", sample(&research.data, 8000)));
    }
    let steps = research.steps.iter().enumerate().filter(|(_, step)| step.ok).rev().take(STEPS_SHOWN);
    // Where the Researcher drew data from the prose results, those need not be read again.
    let is_prose = |tool: &str| tool == "web.search" && !research.data.is_null();
    let mut samples: Vec<_> = steps
        .filter(|(_, step)| !is_prose(&step.tool))
        .map(|(at, step)| {
            format!(
                "agui.research.steps[{at}].result, from {} = {}",
                step.tool,
                sample(&step.result, STEP_SAMPLE)
            )
        })
        .collect();
    samples.reverse();
    lines.extend(samples);
    lines.join("\n").trim().to_owned()
}
