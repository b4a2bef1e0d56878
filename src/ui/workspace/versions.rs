//! Showing a version, moving between them, and the saved data that goes along.

use std::cell::RefCell;
use std::rc::Rc;

use leptos::prelude::*;
use serde_json::json;

use super::super::notices::Notice;
use super::super::shell::shell;
use super::scene::{Scene, Setup};
use super::{Standing, Workspace};
use crate::bridge::{AppData, ToApp};
use crate::browser::records::damaged;
use crate::browser::{self, Task};
use crate::design::Palette;
use crate::session::{Ask, AskKind, Research, Snapshot, Version, keys};
use crate::turn::{Draft, Problem};

/// The current version's records.
#[derive(Clone)]
pub struct Loaded {
    pub version: Version,
    pub draft: Draft,
    pub data: Rc<RefCell<AppData>>,
}

impl Workspace {
    /// The colours that the shell takes on.
    pub fn palette(&self) -> Option<Palette> {
        let of_brief = self.brief.with(|brief| brief.as_ref().map(|brief| brief.palette));
        of_brief.or_else(|| self.session.with(|session| Some(session.version()?.palette)))
    }

    /// The current version's document and research, once they are read.
    pub fn current(&self) -> Option<Draft> {
        self.version_loaded.track();
        self.loaded.borrow().as_ref().map(|loaded| loaded.draft.clone())
    }

    pub async fn document(&self, version: &str) -> Result<String, String> {
        let key = keys::document(version);
        self.records.text(&key).await?.ok_or_else(|| damaged(&key))
    }

    pub fn go_to(&self, index: usize) {
        if self.busy.get_untracked() || !self.can_write() {
            return;
        }
        self.snapshot();
        self.stage.set_live(None);
        self.loaded.take();
        shell().notices.dismiss("turn");
        self.change(|session| session.go_to(index));
        self.show_current();
    }

    /// Gives the current app the data of a snapshot. What it replaces becomes a snapshot too.
    pub fn restore_data(&self, snapshot: &Snapshot) {
        let (this, key) = (self.rc(), keys::snapshot(&snapshot.digest));
        shell().attempt(async move {
            let data: AppData = this.records.json(&key).await?.ok_or_else(|| damaged(&key))?;
            let Some(loaded) = this.load().await? else { return Ok(()) };
            this.snapshot();
            this.records.put(&keys::data(&loaded.version.app), json!(data).to_string());
            loaded.data.replace(data);
            this.save();
            this.run_loaded();
            Ok(())
        });
    }

    /// Runs a version that was held back.
    pub fn run_anyway(&self) {
        self.set_hung(false);
        self.show_current();
    }

    pub fn fix(&self) {
        let Some(loaded) = self.loaded.borrow().clone() else { return };
        let problem = match self.stage.live() {
            Some(live) => {
                let errors = live.errors.borrow();
                let moved = |line| same_line(&live.html.borrow(), line, &loaded.draft.html);
                let errors: Vec<_> =
                    errors.iter().map(|(message, line)| (message.clone(), line.and_then(moved))).collect();
                if errors.is_empty() { Problem::Blank } else { Problem::Errors(errors) }
            }
            None => Problem::Hung,
        };
        let (text, detail) = (format!("Fix: {}", problem.summary()), problem.report(&loaded.draft.html));
        self.start_turn(Ask { kind: AskKind::Fix, text, detail, review: false });
    }

    pub(super) fn offer_fix(&self, message: &str, scene: &Scene) {
        let when = if scene.started.has_happened() { "" } else { " as it started" };
        self.alert_with_fix(format!("The app had an error{when}: {message}"));
    }

    pub(super) fn alert_with_fix(&self, text: String) {
        let notice = Notice::alert("app.error", text);
        shell().tell(if self.can_write() { notice.action("Fix", self.action(Self::fix)) } else { notice });
    }

    pub(super) fn mark_hung(&self) {
        self.set_hung(true);
        self.show_current();
    }

    pub(super) fn show_current(&self) {
        let this = self.rc();
        self.loading.replace(Some(Task::spawn(async move {
            this.halted.set(None);
            shell().notices.dismiss("app");
            let Some(version) = this.session.with_untracked(|session| session.version().cloned()) else {
                return;
            };
            if this.standing.get_untracked() == Standing::Reader {
                return;
            } else if !version.hung {
                // The frame loads while the records are read.
                this.stage.spare.replace(Some(this.frame_for(&version.app)));
            }
            match this.load().await {
                Err(message) => shell().tell(Notice::alert("app.load", message)),
                Ok(_) if version.hung => {
                    this.halted.set(Some("This version stopped responding, so it was stopped.".to_owned()))
                }
                Ok(_) => {
                    this.run_loaded();
                    this.offer_earlier_data();
                }
            }
        })));
    }

    /// Starts the current version in a fresh frame.
    pub(super) fn run_loaded(&self) {
        let Some(Loaded { version, draft, data }) = self.loaded.borrow().clone() else { return };
        let (view, pinned) = (self.stage.view_of(&draft.app.id), version.libraries);
        let Draft { app, research, html } = draft;
        let scene = self.start_scene(Setup {
            id: version.id,
            app,
            research,
            pinned,
            data,
            view,
            trial: false,
            visible: true,
        });
        scene.write(&html);
        scene.close();
        self.picking.set(false);
        self.stage.set_live(Some(scene));
    }

    pub async fn load(&self) -> Result<Option<Loaded>, String> {
        let current = self.session.with_untracked(|session| {
            session.version().and_then(|version| Some((version.clone(), session.app(&version.app)?.clone())))
        });
        let Some((version, app)) = current else { return Ok(None) };
        if self.loaded.borrow().is_none() {
            let (data_key, research_key) =
                (keys::data(&app.id), keys::research(version.research.as_deref().unwrap_or_default()));
            let ((), html, research, data) = futures::join!(
                self.load_skills(false),
                self.document(&version.id),
                self.records.json::<Research>(&research_key),
                self.records.json::<AppData>(&data_key),
            );
            let draft = Draft { app, research: Rc::new(research?.unwrap_or_default()), html: html? };
            let data = Rc::new(RefCell::new(data?.unwrap_or_default()));
            // Another load may have finished meanwhile, and its data may be in use.
            self.loaded.borrow_mut().get_or_insert(Loaded { version, draft, data });
            self.version_loaded.notify();
        }
        Ok(self.loaded.borrow().clone())
    }

    /// Makes a turn's draft the current version. Its scene, if it has one, goes on running as it is.
    pub(super) fn commit(&self, turn: &str, draft: Draft, problem: Option<&Problem>) {
        self.snapshot();
        self.loading.take();
        let before = self.loaded.take().filter(|before| before.draft.app.id == draft.app.id);
        let scene = self.stage.take_draft();
        let restyled = self.stage.live().filter(|_| scene.is_none() && problem.is_none());
        let running = scene.as_ref().or(restyled.as_ref());
        let research = match &before {
            Some(before) if before.draft.research == draft.research => before.version.research.clone(),
            _ => {
                self.records.put(&keys::research(turn), json!(draft.research).to_string());
                Some(turn.to_owned())
            }
        };
        let version = Version {
            id: turn.to_owned(),
            app: draft.app.id.clone(),
            parent: self.session.with_untracked(|session| session.current),
            research,
            palette: draft.app.brief.palette.as_set_in(&draft.html),
            libraries: running.map(|scene| scene.libraries()).unwrap_or_default(),
            problem: problem.map(Problem::summary),
            hung: problem == Some(&Problem::Hung),
        };
        self.keep_skills(&draft);
        self.records.put(&keys::document(turn), draft.html.as_str());
        self.change(|session| session.add_version(&draft.app, version.clone()));
        let data = running.map(|scene| scene.setup.data.clone()).unwrap_or_default();
        self.loaded.replace(Some(Loaded { version, draft, data }));
        self.version_loaded.notify();
        self.halted.set(None);
        shell().notices.dismiss("app");
        if let Some(scene) = scene {
            self.stage.set_live(Some(scene.clone()));
            scene.frame.show(true);
            scene.send(&ToApp::Commit);
            self.data_changed(&scene, 0);
            self.ask_for_blocked(&scene);
        } else if restyled.is_none() {
            self.stage.set_live(None);
            self.show_current();
        }
    }

    /// Keeps the data as it is on leaving the current version.
    fn snapshot(&self) {
        let Some((json, digest)) = self.data_with_digest() else { return };
        let Some(version) = self.session.with_untracked(|session| session.current) else { return };
        if self
            .session
            .with_untracked(|session| session.last_snapshot(version).is_none_or(|last| last.digest != digest))
        {
            self.records.put(&keys::snapshot(&digest), json);
            self.change(|session| session.snapshots.push(Snapshot { version, at: browser::now(), digest }));
        }
    }

    /// After a step back, offers the data that this version had.
    fn offer_earlier_data(&self) {
        let last = self.session.with_untracked(|session| {
            session.last_snapshot(session.current?).filter(|_| !session.undone.is_empty()).cloned()
        });
        let Some(last) =
            last.filter(|last| self.data_with_digest().is_none_or(|(_, digest)| digest != last.digest))
        else {
            return;
        };
        let notice =
            Notice::info("app.data", "The app's saved data has changed since you last had this version.");
        shell().tell(
            notice
                .lasting(15_000)
                .action("Restore its data", self.action(move |this| this.restore_data(&last))),
        );
    }

    fn data_with_digest(&self) -> Option<(String, String)> {
        let data = self.loaded.borrow().as_ref()?.data.clone();
        let json = (*data.borrow() != AppData::default()).then(|| json!(*data.borrow()).to_string())?;
        let digest = crate::text::digest(&json);
        Some((json, digest))
    }

    fn set_hung(&self, hung: bool) {
        self.change(|session| {
            if let Some(index) = session.current {
                session.versions[index].hung = hung;
            }
        });
    }
}

/// Where a line of the running document is in the current one. They differ after a change of styles.
fn same_line(running: &str, line: usize, current: &str) -> Option<usize> {
    let text = running.lines().nth(line.checked_sub(1)?)?;
    let later_twins = running.lines().skip(line).filter(|other| *other == text).count();
    let twins: Vec<_> = current.lines().enumerate().filter(|(_, other)| *other == text).collect();
    twins.iter().rev().nth(later_twins).map(|(index, _)| index + 1)
}
