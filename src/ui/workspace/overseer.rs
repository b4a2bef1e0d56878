//! The workspace as the broker sees it, and the model and tools that it works with.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use serde_json::json;

use super::super::shell::{endpoint, shell};
use super::{Standing, Workspace};
use crate::browser::{audit_log, net, secrets};
use crate::document::package::Facts;
use crate::io::Io;
use crate::model::Model;
use crate::replay::Replay;
use crate::session::{App, Attachment, Research};
use crate::settings::Provider;
use crate::tools::files::Files;
use crate::tools::{self, Approval, AuditEntry, Broker, Overseer, Permissions, Tool, web};

impl Workspace {
    /// The one that the session began with, unless the person has changed it.
    pub fn provider(&self) -> Option<Provider> {
        if self.replay.borrow().is_some() {
            return Some(Replay::provider());
        }
        let own = self.session.with_untracked(|session| session.provider.clone());
        untrack(|| own.filter(|provider| shell().trusts(provider)).or_else(|| shell().provider()))
    }

    pub(super) fn model(&self) -> Option<Rc<Model>> {
        let provider = self.provider()?;
        Some(Rc::new(Model { io: self.io(), endpoint: endpoint(&provider), provider, observer: self.rc() }))
    }

    pub(super) fn broker(&self) -> Rc<Broker> {
        self.broker.borrow_mut().get_or_insert_with(|| Rc::new(Broker::new(net::io(), self.rc()))).clone()
    }

    pub(super) fn facts(&self, version: &str, app: &App, research: &Rc<Research>) -> Facts {
        let describe =
            |tool: Rc<dyn Tool>| json!({"name": tool.spec().name, "description": tool.spec().description});
        Facts {
            goal: app.goal.clone(),
            plan: app.brief.clone(),
            task_id: version.to_owned(),
            tools: self.tools().into_iter().map(describe).collect(),
            files: self
                .session
                .with_untracked(|session| session.files.iter().map(Attachment::listing).collect()),
            research: research.clone(),
        }
    }

    fn io(&self) -> Rc<dyn Io> {
        self.replay.borrow().clone().unwrap_or_else(net::io)
    }
}

impl Overseer for Workspace {
    fn tools(&self) -> Vec<Rc<dyn Tool>> {
        let files: Rc<dyn Files> = self.rc();
        let mut all = Vec::from(tools::files::tools(&files));
        if self.standing.get_untracked() != Standing::Guest {
            let keys = web::Keys { tavily: secrets::get(web::TAVILY), jina: secrets::get(web::JINA) };
            all.extend(web::tools(&self.io(), &keys, self.model().as_ref()));
            all.push(tools::weather::tool(&self.io()));
        }
        all
    }

    fn permissions(&self) -> Permissions {
        self.session.with_untracked(|session| session.permissions.clone())
    }

    fn set_permissions(&self, permissions: Permissions) {
        self.change(|session| session.permissions = permissions);
    }

    fn ask(&self, approval: Approval) -> LocalBoxFuture<'_, bool> {
        shell().cards.ask(approval.into()).boxed_local()
    }

    fn audit(&self, entry: AuditEntry) {
        let error = entry.error.as_ref().map(|error| format!(" {error}")).unwrap_or_default();
        self.note(&format!(
            "{} called {} {}: {}.{error}",
            entry.caller,
            entry.tool,
            entry.params,
            entry.decision.label()
        ));
        if self.can_write() {
            audit_log::append(json!(entry).to_string());
        }
    }
}
