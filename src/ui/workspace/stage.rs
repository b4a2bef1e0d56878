//! The scenes on the stage: the live version, and at most one draft that may replace it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo_events::EventListener;
use leptos::prelude::*;
use serde_json::json;
use wasm_bindgen::JsValue;

use super::super::notices::Notice;
use super::super::shell::shell;
use super::scene::{Scene, Setup};
use super::{Standing, Workspace};
use crate::bridge::{FromApp, ToApp, View};
use crate::browser::frame::{Frame, Heard};
use crate::browser::local::Lifetime;
use crate::browser::{self};
use crate::session::keys;
use crate::text::shorten;
use crate::turn::Problem;

const HEARTBEAT_MS: u32 = 500;
/// Heartbeats without an answer that count as a hang.
const HUNG_AFTER: u32 = 12;
/// For how many heartbeats a new scene is on probation: see `blame_freeze`.
const PROBATION: u32 = 30;
/// How often an app may lose its page within `RESTORE_WINDOW_MS` and be put back.
const RESTORES: usize = 5;
const RESTORE_WINDOW_MS: f64 = 5000.0;
const ERRORS_KEPT: usize = 5;

#[derive(Default)]
pub struct Stage {
    live: RefCell<Option<Rc<Scene>>>,
    draft: RefCell<Option<Rc<Scene>>>,
    /// Loaded while the model is silent, so that its first bytes do not wait for a frame.
    pub spare: RefCell<Option<Frame>>,
    restores: RefCell<Vec<f64>>,
    /// The view of a scene that has gone, for the next one of the same app.
    view: RefCell<(String, View)>,
    pub last_toast: Cell<f64>,
}

impl Stage {
    pub fn live(&self) -> Option<Rc<Scene>> {
        self.live.borrow().clone()
    }

    pub fn draft(&self) -> Option<Rc<Scene>> {
        self.draft.borrow().clone()
    }

    pub fn set_live(&self, scene: Option<Rc<Scene>>) {
        if let Some(old) = self.live.replace(scene) {
            self.view.replace((old.setup.app.id.clone(), old.view.take()));
            old.end();
        }
    }

    pub fn set_draft(&self, scene: Option<Rc<Scene>>) {
        self.draft.replace(scene).inspect(|old| old.end());
    }

    pub fn take_draft(&self) -> Option<Rc<Scene>> {
        self.draft.take()
    }

    pub fn view_of(&self, app: &str) -> View {
        let (id, view) = match self.live() {
            Some(live) => (live.setup.app.id.clone(), live.view.borrow().clone()),
            None => self.view.borrow().clone(),
        };
        if id == app { view } else { View::default() }
    }

    fn is_live(&self, scene: &Rc<Scene>) -> bool {
        self.live().is_some_and(|live| Rc::ptr_eq(&live, scene))
    }
}

impl Workspace {
    pub(super) fn frame_for(&self, app: &str) -> Frame {
        let origins = self.session.with_untracked(|session| session.permissions.of(app).origins);
        let spare = self.stage.spare.take().filter(|spare| spare.origins == origins);
        spare.unwrap_or_else(|| Frame::mount(origins))
    }

    pub(super) fn start_scene(&self, setup: Setup) -> Rc<Scene> {
        let agui = self.facts(&setup.id, &setup.app, &setup.research).to_value();
        let _ = Lifetime::Remembered.set(&self.probation_key(), &setup.id);
        let scene =
            Rc::new(Scene::new(self.frame_for(&setup.app.id), setup, &agui, self.skills.borrow().clone()));
        let (this, heard_by) = (self.me.clone(), Rc::downgrade(&scene));
        scene.frame.listen(move |heard| {
            if let (Some(this), Some(scene)) = (this.upgrade(), heard_by.upgrade()) {
                this.hear(&scene, heard);
            }
        });
        scene.tasks.spawn(self.rc().watch(scene.clone()));
        scene
    }

    pub(super) fn clear_stage(&self) {
        self.stage.set_draft(None);
        self.stage.set_live(None);
        self.stage.spare.take();
        self.picking.set(false);
        if self.standing.get_untracked() != Standing::Reader {
            Lifetime::Remembered.remove(&self.probation_key());
        }
    }

    pub fn point(&self, on: bool) {
        let Some(live) = self.stage.live() else { return };
        self.picking.set(on);
        live.send(&ToApp::Pick { on });
        if on {
            live.frame.focus();
        }
    }

    fn hear(&self, scene: &Rc<Scene>, heard: Heard) {
        scene.silence.set(0);
        match heard {
            Heard::Message { message, attachment, length } => self.obey(scene, message, attachment, length),
            Heard::Unreadable => self.note("The app sent a message that was too large or could not be read."),
            Heard::Flood => self.on_hang(),
        }
    }

    fn obey(&self, scene: &Rc<Scene>, message: FromApp, attachment: JsValue, length: usize) {
        let is_live = self.stage.is_live(scene);
        match message {
            FromApp::Pong => {}
            FromApp::Painted => self.reveal(scene),
            FromApp::Ready { blank } if scene.closed.get() => {
                self.reveal(scene);
                let errors = scene.errors.borrow().clone();
                // An app that waits for an answer may have nothing to show until it comes.
                let blank = (blank && scene.calls.running() == 0).then_some(Problem::Blank);
                scene.started.happen(if errors.is_empty() { blank } else { Some(Problem::Errors(errors)) });
            }
            FromApp::Error { message, line } if scene.errors.borrow().len() < ERRORS_KEPT => {
                self.note(&format!("Error: {message}"));
                scene.errors.borrow_mut().push((self.for_model(scene, &shorten(&message, 600)), line));
                if is_live {
                    self.offer_fix(&shorten(&message, 200), scene);
                }
            }
            FromApp::Dialog { open } => scene.in_dialog.set(open),
            FromApp::State { patch } => {
                scene.setup.data.borrow_mut().state.extend(patch);
                self.data_changed(scene, length);
            }
            FromApp::Storage { area, changes } => {
                scene.store(area, changes);
                self.data_changed(scene, length);
            }
            FromApp::View { view } => {
                let mut known = scene.view.borrow_mut();
                (known.x, known.y, known.hash) = (view.x, view.y, shorten(&view.hash, 10_000));
            }
            FromApp::Call { id, method, params } => self.answer_call(scene, id, method, params, attachment),
            FromApp::Blocked { url, script } => self.on_blocked(scene, &url, script),
            FromApp::Open { url } if scene.setup.visible || is_live => self.offer_link(scene, &url),
            FromApp::Navigated { url } => self.restore(scene, url.as_deref()),
            // An app can claim a key press, so it counts only while the app has the keyboard.
            FromApp::Shortcut { action } if scene.frame.has_focus() => shell().shortcut(action),
            FromApp::Picked { element } if self.picking.get_untracked() => {
                self.picking.set(false);
                self.picked.set(element);
                shell().composer.focus();
            }
            FromApp::Log { level, message } => self.note(&format!("{level}: {message}")),
            FromApp::Toast { message } if scene.setup.visible || is_live => self.toast(&message),
            FromApp::FinalResult { value } => self.note(&format!("Result: {value}")),
            _ => {}
        }
    }

    pub(super) fn toast(&self, message: &str) {
        if browser::now() - self.stage.last_toast.replace(browser::now()) > 50.0 {
            shell().tell(Notice::passing("app.toast", format!("The app says: {}", shorten(message, 300))));
        }
    }

    fn reveal(&self, scene: &Rc<Scene>) {
        if !scene.setup.visible {
            return;
        }
        scene.frame.show(true);
        if !self.stage.is_live(scene) {
            self.stage.live().inspect(|live| live.frame.show(false));
            self.painted.set(true);
        }
    }

    pub(super) fn data_changed(&self, scene: &Rc<Scene>, bytes: usize) {
        if !scene.data_fits(bytes) {
            self.records.unstage(&keys::data(&scene.setup.app.id));
            return self.on_hang();
        }
        if self.stage.is_live(scene) {
            let data = scene.setup.data.clone();
            self.records
                .put_later(&keys::data(&scene.setup.app.id), move || json!(*data.borrow()).to_string());
            self.save();
        }
    }

    /// Puts back an app whose page went away in a reload or a refused navigation.
    fn restore(&self, scene: &Rc<Scene>, url: Option<&str>) {
        let mut restores = self.stage.restores.borrow_mut();
        restores.retain(|at| browser::now() - at < RESTORE_WINDOW_MS);
        restores.push(browser::now());
        let keeps_leaving = restores.len() > RESTORES;
        drop(restores);
        if !self.stage.is_live(scene) {
            if scene.closed.get() || keeps_leaving {
                let error = "The page reloads or navigates away as it starts".to_owned();
                scene.started.happen(Some(Problem::Errors(vec![(error, None)])));
            } else {
                self.reopen_draft(scene);
            }
        } else if keeps_leaving {
            self.stage.set_live(None);
            self.halted.set(Some("This version keeps reloading or leaving its page.".to_owned()));
        } else {
            self.run_loaded();
            self.stage.live().zip(url).inspect(|(live, url)| self.offer_link(live, url));
        }
    }

    async fn watch(self: Rc<Self>, scene: Rc<Scene>) {
        let (this, watched) = (self.clone(), scene.clone());
        let end_probation = Rc::new(move || {
            let is_its_own =
                Lifetime::Remembered.get(&this.probation_key()).as_ref() == Some(&watched.setup.id);
            if is_its_own && (watched.silence.get() < 3 || watched.in_dialog.get()) {
                Lifetime::Remembered.remove(&this.probation_key());
            }
        });
        let leaving = end_probation.clone();
        let _leaving = EventListener::new(&browser::document(), "visibilitychange", move |_| leaving());
        let mut beats_since_start = 0;
        loop {
            browser::sleep(HEARTBEAT_MS).await;
            // Apps share a process, so one's dialog holds up the others.
            let in_dialog =
                [self.stage.live(), self.stage.draft()].iter().flatten().any(|scene| scene.in_dialog.get());
            if in_dialog || !scene.frame.has_loaded() {
                continue;
            }
            if scene.silence.get() >= HUNG_AFTER {
                return self.on_hang();
            }
            beats_since_start += u32::from(scene.started.has_happened());
            if beats_since_start == PROBATION {
                end_probation();
            }
            scene.silence.set(scene.silence.get() + 1);
            scene.frame.send(&ToApp::Ping, None);
        }
    }

    /// Apps share a process, which ends only when all of their frames are gone. The newest takes the blame.
    fn on_hang(&self) {
        let draft = self.stage.draft();
        self.stage.spare.take();
        self.stage.set_live(None);
        match draft.filter(|draft| draft.frame.is_mounted()) {
            Some(draft) => {
                draft.end();
                draft.started.happen(Some(Problem::Hung));
                self.painted.set(false);
                self.show_current();
            }
            None => self.mark_hung(),
        }
    }

    /// Where a hung app freezes the shell too, the only trace of the hang is a probation that never ended.
    pub(super) fn blame_freeze(&self) {
        let Some(id) = Lifetime::Remembered.get(&self.probation_key()) else { return };
        Lifetime::Remembered.remove(&self.probation_key());
        self.change(|session| match session.versions.iter_mut().find(|version| version.id == id) {
            Some(version) => version.hung = true,
            None => self.records.remove(&keys::document(&id)),
        });
    }

    fn probation_key(&self) -> String {
        format!("probation:{}", self.id)
    }
}
