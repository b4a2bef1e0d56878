//! The address's fragment: nothing for the home page, `#/s/<session>`, or `#/shared/<app>`.

use std::cell::RefCell;
use std::rc::Rc;

use leptos::prelude::*;

use super::notices::Notice;
use super::shell::shell;
use super::workspace::{self, Workspace};
use crate::browser::{Task, window};

pub const SHARED: &str = "#/shared/";
const SESSION: &str = "#/s/";

thread_local! {
    static OPENING: RefCell<Option<Task>> = const { RefCell::new(None) };
}

pub fn session_link(id: &str) -> String {
    format!("{SESSION}{id}")
}

/// Closes the session at once, and leaves any panel open.
pub fn leave_for_home() {
    let panel = shell().panel.get_untracked();
    leave();
    shell().panel.set(panel);
    let _ = window().history().and_then(|history| history.push_state_with_url(&"".into(), "", Some("#/")));
}

/// Shows a session that is already in memory.
pub fn enter(workspace: &Rc<Workspace>) {
    leave();
    shell().workspace.set(Some(workspace.clone()));
    let _ = window().location().set_hash(&session_link(&workspace.id));
}

pub fn follow() {
    arrive();
    window_event_listener(leptos::ev::hashchange, |_| arrive());
}

/// Reads the open session again from storage.
pub fn reopen() {
    leave();
    arrive();
}

fn arrive() {
    let shell = shell();
    let hash = window().location().hash().unwrap_or_default();
    if shell.open().is_some_and(|open| session_link(&open.id) == hash) {
        return;
    }
    leave();
    shell.opening.set(hash.starts_with(SESSION) || hash.starts_with(SHARED));
    OPENING.set(Some(Task::spawn(async move {
        let opened = match (hash.strip_prefix(SESSION), hash.strip_prefix(SHARED)) {
            (Some(id), _) => Workspace::open(id).await,
            (_, Some(payload)) => workspace::transfer::open_shared(payload).await,
            _ => return,
        };
        shell.opening.set(false);
        match opened {
            Ok(workspace) => {
                shell.workspace.set(Some(workspace.clone()));
                workspace.begin();
            }
            Err(message) => shell.tell(Notice::alert("failure", message)),
        }
    })));
}

fn leave() {
    let shell = shell();
    OPENING.take();
    shell.opening.set(false);
    shell.panel.set(None);
    for topic in ["turn", "app", "failure", "session"] {
        shell.notices.dismiss(topic);
    }
    if let Some(open) = shell.open() {
        shell.workspace.set(None);
        shell.composer.text.set(String::new());
        open.close();
    }
}
