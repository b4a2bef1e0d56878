//! Starting, stopping, resuming and ending turns.

use std::rc::Rc;

use leptos::prelude::*;

use super::super::notices::Notice;
use super::super::route;
use super::super::shell::{Panel, shell};
use super::Workspace;
use super::surface::TurnSurface;
use crate::browser::{self, Task, blobs, net};
use crate::document::mask::mask;
use crate::replay::{Example, Replay};
use crate::session::{Ask, AskKind, Status, Turn, keys};
use crate::text::{count, shape, shorten};
use crate::turn::{self, Base, Context, Finished, Outcome, Surface};

impl Workspace {
    pub async fn play(example: Example) -> Result<(), String> {
        let json = blobs::text(&net::own_file(&format!("examples/{}.json", example.name)).await?).await?;
        let workspace = Self::create();
        workspace.replay.replace(Some(Rc::new(Replay::read(&json, net::io())?)));
        route::enter(&workspace);
        workspace.change(|session| session.recording = true);
        workspace.start_turn(Ask { text: example.task, ..Ask::default() });
        Ok(())
    }

    pub fn start_turn(&self, ask: Ask) {
        if self.busy.get_untracked() || !self.can_write() {
            return;
        }
        let Some(provider) = self.provider() else { return shell().panel.set(Some(Panel::Settings)) };
        let is_replay = self.replay.borrow().is_some();
        self.change(|session| {
            if session.title.is_empty() {
                session.title = shorten(&ask.text, 60);
            }
            session.provider = (!is_replay).then_some(provider);
            session.turns.push(Turn {
                id: browser::new_id(),
                ask,
                base: session.current,
                started: browser::now(),
                ..Turn::default()
            });
        });
        self.launch();
    }

    pub fn regenerate(&self) {
        self.start_turn(Ask {
            kind: AskKind::Regenerate,
            text: "Draw it afresh".to_owned(),
            ..Ask::default()
        });
    }

    /// Runs the last turn again, from what it had finished.
    pub fn resume(&self) {
        let can_resume = self.session.with_untracked(|session| {
            session
                .turns
                .last()
                .is_some_and(|turn| turn.status != Status::Done && turn.base == session.current)
        });
        if self.provider().is_none() {
            shell().panel.set(Some(Panel::Settings));
        } else if can_resume && !self.busy.get_untracked() && self.can_write() {
            let text = self.last_turn().ask.text;
            shell().composer.text.maybe_update(|typed| *typed == text && !std::mem::take(typed).is_empty());
            self.launch();
        }
    }

    pub fn stop(&self) {
        shell().composer.sending.set(false);
        if self.turn.take().is_some_and(|turn| turn.is_running())
            && self.last_turn().status == Status::Running
        {
            self.end_turn(Status::Stopped);
            self.busy.set(false);
        }
    }

    pub(super) fn offer_resume(&self) {
        let (turn, current) = (self.last_turn(), self.session.with_untracked(|session| session.current));
        // An old failure is not news while there is an app to show.
        if !turn.id.is_empty()
            && turn.base == current
            && (turn.status == Status::Running || current.is_none())
        {
            self.explain(&turn);
        }
    }

    pub(super) fn last_turn(&self) -> Turn {
        self.session.with_untracked(|session| session.turns.last().cloned()).unwrap_or_default()
    }

    pub(super) fn change_turn(&self, change: impl FnOnce(&mut Turn)) {
        self.change(|session| session.turns.last_mut().map_or((), change));
    }

    fn launch(&self) {
        for topic in ["turn", "failure", "app.error"] {
            shell().notices.dismiss(topic);
        }
        self.change_turn(|turn| turn.status = Status::Running);
        self.busy.set(true);
        let this = self.rc();
        self.turn.replace(Some(Task::spawn(async move {
            let status = this.run_turn().await.unwrap_or_else(Status::Failed);
            this.end_turn(status);
            let _ = this.flush().await;
            this.busy.set(false);
            // Held until now, so that an `evolve` at start finds no turn in its way.
            this.stage.live().inspect(|live| live.committed.happen(()));
        })));
    }

    async fn run_turn(&self) -> Result<Status, String> {
        let turn = self.last_turn();
        let model = self.model().ok_or("Choose a model in Settings first.")?;
        let (base, finished) = futures::try_join!(self.base(), self.finished(&turn))?;
        let situation = self.situation().await?;
        let surface = TurnSurface { workspace: self, turn: &turn.id };
        self.stage
            .spare
            .replace(Some(self.frame_for(base.as_ref().map_or(&turn.id, |base| &base.draft.app.id))));
        let context = Context {
            id: &turn.id,
            ask: &turn.ask,
            model: &model,
            broker: &self.broker(),
            surface: &surface,
            situation,
        };
        let (draft, problem) = match turn::run(&context, base, finished).await? {
            Outcome::Answer(text) => return Ok(Status::Answered(text)),
            Outcome::Drawn { draft, problem } => (*draft, problem),
        };
        if draft.app.id == turn.id {
            self.welcome(&draft);
        }
        self.commit(&turn.id, draft, problem.as_ref());
        if let Some(problem) = problem.filter(|problem| *problem != turn::Problem::Hung) {
            self.alert_with_fix(format!("This app did not start cleanly. {}", problem.summary()));
        }
        Ok(Status::Done)
    }

    /// What a new app changes besides the versions.
    fn welcome(&self, draft: &turn::Draft) {
        self.change(|session| {
            let last_title =
                session.version().and_then(|version| session.app(&version.app)).map(|app| &app.brief.title);
            let first_words = session.turns.first().map(|turn| shorten(&turn.ask.text, 60));
            // A title that the person gave stays.
            if last_title.or(first_words.as_ref()) == Some(&session.title) {
                session.title.clone_from(&draft.app.brief.title);
            }
        });
        let _ = shell().change_settings(|settings| settings.remember_look(&draft.app.brief));
        if draft.research.found_nothing() {
            shell().tell(Notice::info(
                "turn.research",
                "The research found no data, so nothing in this app was looked up.",
            ));
        }
        browser::database::ask_to_persist();
    }

    async fn base(&self) -> Result<Option<Base>, String> {
        Ok(self.load().await?.map(|loaded| {
            let data = loaded.data.borrow();
            let mut lines: Vec<_> =
                data.state.iter().map(|(key, value)| format!("state {key}: {}", shape(value))).collect();
            for (key, text) in &data.local {
                lines.push(format!(
                    "localStorage {key}: {}",
                    shape(&serde_json::from_str(text).unwrap_or_else(|_| "".into()))
                ));
            }
            // Keys can be data too, so only those that the source names are given.
            let known = [&loaded.draft.html, "state localStorage string number boolean null"];
            let data_shape = shorten(&mask(&lines.join("\n"), &known), 3000);
            Base {
                draft: loaded.draft.clone(),
                changes: self.session.with_untracked(crate::session::Session::changes_so_far),
                data_shape,
            }
        }))
    }

    async fn finished(&self, turn: &Turn) -> Result<Finished, String> {
        // A first run has nothing to read, and should not wait for the database to say so.
        if turn.events.is_empty() {
            return Ok(Finished::default());
        }
        let research = self.records.json::<crate::session::Research>(&keys::research(&turn.id)).await?;
        let html = self.records.text(&keys::document(&turn.id)).await?.filter(|_| research.is_some());
        Ok(Finished { brief: turn.brief.clone(), research, html })
    }

    fn end_turn(&self, status: Status) {
        TurnSurface { workspace: self, turn: "" }.discard();
        self.stage.spare.take();
        self.replay.take();
        self.brief.set(None);
        self.reviewing.set(false);
        self.change_turn(|turn| {
            turn.brief.take_if(|_| status == Status::Done);
            turn.status = status;
        });
        let turn = self.last_turn();
        let repairs = turn.events.iter().filter(|event| event.text.starts_with("Repair ")).count();
        if repairs > 0 {
            let usage = turn.usage();
            let cost = usage.cost.map(|dollars| format!(" (${dollars:.3})")).unwrap_or_default();
            let tokens = count((usage.input + usage.output) as usize, "token");
            shell().tell(Notice::passing(
                "turn.repairs",
                format!("With {}, this turn used {tokens}{cost}.", count(repairs, "repair")),
            ));
        }
        self.announce(match turn.status {
            Status::Done => "Ready",
            Status::Stopped => "Stopped",
            _ => "Nothing was changed",
        });
        self.explain(&turn);
    }

    /// Says why a turn made no version, and gives its message back to edit.
    fn explain(&self, turn: &Turn) {
        let resume = self.action(Self::resume);
        shell().tell(match &turn.status {
            Status::Done => return,
            Status::Running => {
                let text = format!(
                    "“{}” was interrupted. What it had finished is kept.",
                    shorten(&turn.ask.text, 80)
                );
                Notice::info("turn.end", text).action("Resume", resume)
            }
            Status::Stopped => {
                Notice::info("turn.end", "Stopped. What was finished is kept.").action("Resume", resume)
            }
            Status::Answered(text) => Notice::info("turn.end", format!("The model replied: {text}")),
            Status::Failed(message) => Notice::alert("turn.end", message).action("Try again", resume),
        });
        if turn.ask.kind == AskKind::Message && shell().composer.text.with_untracked(String::is_empty) {
            shell().composer.text.set(turn.ask.text.clone());
        }
    }
}
