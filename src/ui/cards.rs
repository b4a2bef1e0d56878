//! Questions that the shell puts to the person, one at a time.

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use leptos::prelude::*;

use crate::browser;
use crate::tools::{Approval, Caller};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Card {
    pub title: String,
    pub explanation: String,
    /// Shown exactly and in full: arguments, an address, or an app's own words.
    pub verbatim: String,
}

#[derive(Clone)]
pub struct Waiting {
    pub id: String,
    pub card: Card,
    pub answer: UnboundedSender<bool>,
}

#[derive(Clone, Copy)]
pub struct Cards(pub RwSignal<Vec<Waiting>>);

impl Cards {
    pub fn new() -> Self {
        Self(RwSignal::new(Vec::new()))
    }

    /// Whether the person allows it. Dropping the future takes the card away.
    pub async fn ask(self, card: Card) -> bool {
        struct Withdraw(Cards, String);
        impl Drop for Withdraw {
            fn drop(&mut self) {
                self.0.0.update(|cards| cards.retain(|waiting| waiting.id != self.1));
            }
        }
        let (answer, mut answered) = unbounded();
        let withdraw = Withdraw(self, browser::new_id());
        self.0.update(|cards| cards.push(Waiting { id: withdraw.1.clone(), card, answer }));
        answered.next().await == Some(true)
    }
}

impl From<Approval> for Card {
    fn from(approval: Approval) -> Self {
        let caller = match approval.caller {
            Caller::Model(role) => role.name(),
            Caller::App(_) => "app",
        };
        Self {
            title: format!("The {caller} wants to use {}", approval.tool),
            explanation: approval
                .questions
                .iter()
                .map(crate::tools::Question::explanation)
                .collect::<Vec<_>>()
                .join(" "),
            verbatim: serde_json::to_string_pretty(&approval.params).unwrap_or_default(),
        }
    }
}
