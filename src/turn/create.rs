//! A new app: the Director and the Researcher side by side, then the Generator.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Base, Checkpoint, Context, Draft, Drawing, Finished, Outcome, check, parts, prompts, research};
use crate::design::{Brief, base_stylesheet};
use crate::document::reply::{Outcome as Read, without_thinking};
use crate::llm::FailureKind;
use crate::model::Streamed;
use crate::session::App;
use crate::settings::Role;

/// A brief's colours come well within this many bytes, so later ones are not searched as they stream.
const TINT_WINDOW: usize = 4000;

pub async fn app(context: &Context<'_>, finished: Finished) -> Result<Outcome, String> {
    context.narrate("Finding a shape for it");
    let brief = async {
        let mut brief = match finished.brief {
            Some(brief) => brief,
            None => direct(context).await?,
        };
        context.surface.tint(&brief);
        context.surface.keep(Checkpoint::Brief(&brief));
        if (context.ask.review || brief.confirm) && finished.html.is_none() {
            context.narrate("Waiting for you to approve the plan");
            brief = context.surface.review(brief).await;
            context.surface.tint(&brief);
            context.surface.keep(Checkpoint::Brief(&brief));
        }
        Ok::<_, String>(brief)
    };
    let research = async {
        Ok(match finished.research {
            Some(research) => research,
            None => research::gather(context).await,
        })
    };
    let (brief, research) = futures::try_join!(brief, research)?;
    let goal = context.ask.text.clone();
    let app = App { id: context.id.to_owned(), goal, base_css: base_stylesheet(&brief), brief };
    let draft = Draft { app, research: Rc::new(research), html: finished.html.unwrap_or_default() };
    if draft.html.is_empty() {
        return draw(context, draft, None).await;
    }
    check::put(context, &draft, true);
    check::settle(context, draft, check::Stakes::FirstVersion).await
}

/// The same app, drawn afresh.
pub async fn again(context: &Context<'_>, base: Base) -> Result<Outcome, String> {
    draw(context, base.draft.clone(), Some(&base)).await
}

async fn direct(context: &Context<'_>) -> Result<Brief, String> {
    let task = &context.ask.text;
    let mut text = String::new();
    let mut stream = |streamed: Streamed| match streamed {
        Streamed::Thinking => {}
        Streamed::Restart => text.clear(),
        Streamed::Text(more) => {
            text += more;
            if text.len() < TINT_WINDOW
                && more.contains([',', '}'])
                && Brief::has_colors(without_thinking(&text))
            {
                context.surface.tint(&Brief::read(without_thinking(&text), task));
            }
        }
    };
    match context.model.call(Role::Director, &prompts::director(context), &mut stream).await {
        Err(failure) if failure.kind != FailureKind::Incomplete => Err(failure.message),
        _ => Ok(Brief::read(without_thinking(&text), task)),
    }
}

async fn draw(context: &Context<'_>, mut draft: Draft, base: Option<&Base>) -> Result<Outcome, String> {
    context.narrate(format!("Drawing {}", draft.app.brief.title));
    draft.html = if draft.app.brief.parts.len() > 1 && context.model.concurrency() > 1 {
        parts::draw(context, &draft, base).await?
    } else {
        let research = RefCell::new(draft.research.clone());
        let mut drawing = Drawing::new(context, &draft.app, &research);
        let request = prompts::generator(context, &draft, base, None);
        context.model.call(Role::Generator, &request, &mut |streamed| drawing.take(&streamed)).await?;
        match drawing.finish() {
            Read::Page { html } => html,
            Read::Prose(text) => return answer(&text),
            Read::Unfinished => return Err(UNFINISHED.to_owned()),
        }
    };
    if base.is_some() {
        return check::settle(context, draft, check::Stakes::Change).await;
    }
    context.surface.keep(Checkpoint::Document(&draft.html));
    check::settle(context, draft, check::Stakes::FirstVersion).await
}

const UNFINISHED: &str = "The page is incomplete: the model stopped in the middle of it. Try again, or choose a stronger model in Settings.";

pub fn answer(text: &str) -> Result<Outcome, String> {
    match text.trim() {
        "" => Err("The model's reply was empty. Try again, or choose another model in Settings.".to_owned()),
        text => Ok(Outcome::Answer(crate::text::shorten(text, 4000))),
    }
}
