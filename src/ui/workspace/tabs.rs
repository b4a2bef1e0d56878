//! One tab at a time writes a session. The others wait, or take it over.

use std::rc::Rc;

use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::super::route;
use super::{Standing, Workspace};
use crate::browser;
use crate::browser::lock::{Claim, Lock};

impl Workspace {
    /// Keeps the write lock until another tab takes it, and then waits to have it again.
    pub(super) fn hold(&self, lock: Option<Lock>) {
        let lock = lock.map(Rc::new);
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
