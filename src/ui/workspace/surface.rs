//! The workspace as a running turn sees it.

use std::cell::RefCell;
use std::rc::Rc;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use serde_json::json;

use super::super::connections::log_model_call;
use super::super::notices::Notice;
use super::super::shell::shell;
use super::Workspace;
use super::scene::{Scene, Setup};
use crate::browser;
use crate::design::Brief;
use crate::model::{Observer, Transcript};
use crate::session::{App, Event, ModelCall, Research, keys};
use crate::text::file_size;
use crate::turn::{Checkpoint, Problem, Surface};

const TRANSCRIPTS_KEPT: usize = 24;

pub struct TurnSurface<'a> {
    pub workspace: &'a Workspace,
    pub turn: &'a str,
}

impl Surface for TurnSurface<'_> {
    fn tint(&self, brief: &Brief) {
        self.workspace.brief.maybe_update(|shown| shown.replace(brief.clone()).as_ref() != Some(brief));
    }

    fn review(&self, brief: Brief) -> LocalBoxFuture<'_, Brief> {
        let (sender, reviewed) = oneshot::channel();
        self.workspace.proceed.replace(Some(sender));
        self.workspace.reviewing.set(true);
        reviewed.map(|reviewed| reviewed.unwrap_or(brief)).boxed_local()
    }

    fn keep(&self, checkpoint: Checkpoint) {
        let records = &self.workspace.records;
        match checkpoint {
            Checkpoint::Brief(brief) => self.workspace.change_turn(|turn| turn.brief = Some(brief.clone())),
            Checkpoint::Research(research) => {
                records.put(&keys::research(self.turn), json!(research).to_string())
            }
            Checkpoint::Document(html) => records.put(&keys::document(self.turn), html),
        }
        self.workspace.save();
    }

    fn open(&self, app: &App, research: &Rc<Research>, visible: bool) {
        self.discard();
        let workspace = self.workspace;
        let loaded = workspace.loaded.borrow().clone().filter(|loaded| loaded.draft.app.id == app.id);
        let scene = workspace.start_scene(Setup {
            id: self.turn.to_owned(),
            app: app.clone(),
            research: research.clone(),
            pinned: loaded.as_ref().map(|loaded| loaded.version.libraries.clone()).unwrap_or_default(),
            data: Rc::new(RefCell::new(
                loaded.map(|loaded| loaded.data.borrow().clone()).unwrap_or_default(),
            )),
            view: workspace.stage.view_of(&app.id),
            trial: true,
            visible,
        });
        workspace.stage.set_draft(Some(scene));
    }

    fn write(&self, html: &str) {
        let Some(scene) = self.workspace.stage.draft() else { return };
        scene.write(html);
        if scene.setup.visible {
            let line = match scene.arriving_script() {
                Some(bytes) => format!("Making it work: {} of script so far", file_size(bytes as u64)),
                None => format!("Drawing {}", scene.setup.app.brief.title),
            };
            self.workspace.narration.maybe_update(|shown| std::mem::replace(shown, line) != *shown);
        }
    }

    fn check(&self) -> LocalBoxFuture<'_, Option<Problem>> {
        let workspace = self.workspace;
        async move {
            loop {
                let scene = workspace.stage.draft()?;
                scene.close();
                let problem = scene.started.wait().await.flatten();
                if problem.is_none() || !scene.blocked_script.get() {
                    return problem;
                }
                // A missing script is the likely cause, and the person may allow it.
                let blocked: Vec<_> = scene.blocked.borrow().iter().cloned().collect();
                if !workspace.ask_for_origins(&scene).await {
                    let refusal = format!(
                        "Scripts from {} are not allowed, so the app must do without",
                        blocked.join(", ")
                    );
                    let Some(Problem::Errors(errors)) = problem else { return problem };
                    return Some(Problem::Errors([errors, vec![(refusal, None)]].concat()));
                }
                workspace.reopen_draft(&scene);
            }
        }
        .boxed_local()
    }

    fn discard(&self) {
        self.workspace.stage.set_draft(None);
        self.workspace.painted.set(false);
        self.workspace.stage.live().inspect(|live| live.frame.show(true));
    }

    fn restyle(&self, styles: &[String]) -> bool {
        let live = self.workspace.stage.live().filter(|live| live.started.has_happened());
        live.inspect(|live| live.restyle(styles)).is_some()
    }
}

impl Workspace {
    pub fn proceed(&self, brief: Brief) {
        self.reviewing.set(false);
        self.proceed.take().map(|sender| sender.send(brief));
    }

    /// What is written to a frame cannot be taken back, so the text so far goes into a fresh one.
    pub(super) fn reopen_draft(&self, scene: &Scene) {
        let surface = TurnSurface { workspace: self, turn: &scene.setup.id };
        surface.open(&scene.setup.app, &scene.setup.research, scene.setup.visible);
        surface.write(&scene.html.borrow());
    }

    pub(super) fn announce(&self, text: &str) {
        self.narration.set(text.to_owned());
        self.change_turn(|turn| {
            turn.events.push(Event { at: (browser::now() - turn.started) as u32, text: text.to_owned() })
        });
    }
}

impl Observer for Workspace {
    fn narrate(&self, text: String) {
        if self.busy.get_untracked() {
            self.announce(&text);
        }
    }

    fn notice(&self, text: String) {
        self.note(&text);
        shell().tell(Notice::info(&format!("turn.notice {text}"), text));
    }

    fn called(&self, call: ModelCall, transcript: Transcript) {
        log_model_call(&self.id, &call);
        let last = self.last_turn();
        // A stopped turn's calls report after it has ended, and an app's own calls belong to no turn.
        if self.busy.get_untracked()
            || last.events.last().is_some_and(|event| call.started <= last.started + f64::from(event.at))
        {
            self.change_turn(|turn| turn.calls.push(call.clone()));
        }
        self.transcripts.update(|transcripts| {
            transcripts.drain(..transcripts.len().saturating_sub(TRANSCRIPTS_KEPT - 1));
            transcripts.push((call, transcript));
        });
    }
}
