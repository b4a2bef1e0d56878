//! One tab at a time writes a session. The others wait, or take it over.

use std::cell::RefCell;
use std::rc::Rc;

use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::super::route;
use super::super::shell::shell;
use super::{Standing, Workspace};
use crate::browser;
use crate::browser::lock::{Claim, Lock};

thread_local! {
    /// Sessions that were left before all of their work was stored. They keep their lock until it is.
    static CLOSING: RefCell<Vec<Rc<Workspace>>> = const { RefCell::new(Vec::new()) };
}

/// Whether closing the tab now would lose something.
pub fn has_unsaved_work() -> bool {
    CLOSING
        .with_borrow(|closing| closing.iter().chain(&shell().open()).any(|workspace| workspace.has_unsaved()))
}

impl Workspace {
    pub fn forget_unsaved(&self) {
        if self.has_unsaved() {
            self.records.forget_staged();
        }
    }

    pub(super) fn let_go(&self) {
        if self.can_write() {
            let this = self.rc();
            CLOSING.with_borrow_mut(|closing| closing.push(this.clone()));
            spawn_local(async move { drop(this.flush().await) });
        }
    }

    pub(super) fn finish_closing(&self) {
        if !self.records.has_staged() && Self::take_closing(&self.id).is_some() {
            self.lock.take();
        }
    }

    /// The session as it is in memory, if that is newer than what is stored.
    pub(super) fn take_back(id: &str) -> Option<Rc<Self>> {
        Self::take_closing(id).inspect(|workspace| workspace.hold(workspace.lock.take()))
    }

    fn take_closing(id: &str) -> Option<Rc<Self>> {
        CLOSING.with_borrow_mut(|closing| {
            Some(closing.remove(closing.iter().position(|workspace| workspace.id == id)?))
        })
    }

    /// Keeps the write lock until another tab takes it, and then waits to have it again.
    pub(super) fn hold(&self, lock: Option<Rc<Lock>>) {
        self.lock.replace(lock.clone());
        if lock.is_none() {
            self.become_reader();
        }
        let this = self.rc();
        self.tasks.spawn(async move {
            if let Some(lock) = lock {
                lock.lost().await;
                this.become_reader();
            }
            // Long enough for a tab that took over to have claimed it for good.
            browser::sleep(1000).await;
            Lock::claim(&this.id, Claim::WhenFree).await;
            route::reopen();
        });
    }

    fn become_reader(&self) {
        self.standing.set(Standing::Reader);
        self.records.forget_staged();
        self.stop();
        self.clear_stage();
    }

    /// Takes the session from the tab that has it.
    pub fn take_over(&self) {
        self.tasks.stop();
        let id = self.id.clone();
        spawn_local(async move {
            Lock::claim(&id, Claim::TakeOver).await;
            route::reopen();
        });
    }
}
