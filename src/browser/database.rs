//! IndexedDB. Every value is JSON text or a blob.

use std::cell::RefCell;
use std::rc::Rc;

use futures::future::try_join_all;
use rexie::{KeyRange, ObjectStore, Rexie, TransactionMode};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

use super::{property, window};
use crate::session::{FORMAT, Summary};

#[derive(Clone, Copy, PartialEq)]
pub enum Store {
    /// By session id.
    Summaries,
    /// By session id, a slash, and one of `session::keys`.
    Records,
    /// The audit log. It numbers its own entries.
    Log,
}

impl Store {
    pub const ALL: [Self; 3] = [Self::Summaries, Self::Records, Self::Log];

    pub fn name(self) -> &'static str {
        match self {
            Self::Summaries => "summaries",
            Self::Records => "records",
            Self::Log => "log",
        }
    }
}

pub enum Change {
    Put(Store, String, JsValue),
    Remove(Store, String),
    Log(String),
}

thread_local! {
    static CONNECTION: RefCell<Option<Rc<Rexie>>> = const { RefCell::new(None) };
}

pub async fn get(store: Store, key: &str) -> Result<Option<JsValue>, String> {
    reader(store).await?.get(key.into()).await.map_err(unreadable)
}

/// Those whose keys start with `prefix`, in the keys' order. Without a prefix, all.
pub async fn values(store: Store, prefix: &str) -> Result<Vec<JsValue>, String> {
    reader(store).await?.get_all(range(prefix), None).await.map_err(unreadable)
}

pub async fn keys(store: Store, prefix: &str) -> Result<Vec<String>, String> {
    let keys = reader(store).await?.get_all_keys(range(prefix), None).await.map_err(unreadable)?;
    Ok(keys.iter().filter_map(JsValue::as_string).collect())
}

/// Keys and values as they were at one moment.
pub async fn entries(store: Store, prefix: &str) -> Result<Vec<(String, JsValue)>, String> {
    let reader = reader(store).await?;
    let (keys, values) =
        futures::try_join!(reader.get_all_keys(range(prefix), None), reader.get_all(range(prefix), None))
            .map_err(unreadable)?;
    Ok(keys.iter().map(|key| key.as_string().unwrap_or_default()).zip(values).collect())
}

/// The latest first. A damaged one still gets a card, so that its session can be opened or deleted.
pub async fn summaries() -> Result<Vec<Summary>, String> {
    let read = |(id, value): (String, JsValue)| {
        let summary = value.as_string().and_then(|json| serde_json::from_str(&json).ok());
        Summary {
            id,
            ..summary.unwrap_or_else(|| Summary { title: "Damaged card".to_owned(), ..Summary::default() })
        }
    };
    let mut summaries: Vec<_> = entries(Store::Summaries, "").await?.into_iter().map(read).collect();
    summaries.sort_by(|one, other| other.updated.total_cmp(&one.updated));
    Ok(summaries)
}

/// All of the changes, or none.
pub async fn write(changes: Vec<Change>) -> Result<(), String> {
    let transaction = transaction(&Store::ALL.map(Store::name), TransactionMode::ReadWrite).await?;
    let requests = changes.iter().map(async |change| match change {
        Change::Put(store, key, value) => {
            transaction.store(store.name())?.put(value, Some(&key.into())).await.map(drop)
        }
        Change::Remove(store, key) => transaction.store(store.name())?.delete(key.into()).await,
        Change::Log(entry) => transaction.store(Store::Log.name())?.add(&entry.into(), None).await.map(drop),
    });
    if try_join_all(requests).await.is_err() {
        let _ = transaction.abort().await;
    } else if transaction.commit().await.is_ok() {
        return Ok(());
    }
    Err("The browser refused to store it, most likely because its storage is full.".to_owned())
}

pub async fn remove_session(id: &str) -> Result<(), String> {
    let records = keys(Store::Records, &format!("{id}/"))
        .await?
        .into_iter()
        .map(|key| Change::Remove(Store::Records, key));
    write(records.chain([Change::Remove(Store::Summaries, id.to_owned())]).collect()).await
}

/// Asks the browser not to clear this site's data when space runs short.
pub fn ask_to_persist() {
    if !property(&window().navigator(), "storage").is_undefined() {
        let _ = window().navigator().storage().persist();
    }
}

/// Bytes used, and whether the browser has promised to keep them.
pub async fn footprint() -> Option<(u64, bool)> {
    let storage = Some(window().navigator().storage()).filter(|storage| !storage.is_undefined())?;
    let estimate = JsFuture::from(storage.estimate().ok()?).await.ok()?;
    let persisted = JsFuture::from(storage.persisted().ok()?).await.ok()?;
    Some((property(&estimate, "usage").as_f64()? as u64, persisted.is_truthy()))
}

async fn reader(store: Store) -> Result<rexie::Store, String> {
    transaction(&[store.name()], TransactionMode::ReadOnly).await?.store(store.name()).map_err(unreadable)
}

async fn transaction(stores: &[&str], mode: TransactionMode) -> Result<rexie::Transaction, String> {
    // The browser closes the connection when site data is cleared, and then a new one is needed.
    if let Some(transaction) = CONNECTION.with_borrow(|open| open.as_ref()?.transaction(stores, mode).ok()) {
        return Ok(transaction);
    }
    let builder =
        Store::ALL.into_iter().fold(Rexie::builder("impromptu").version(FORMAT), |builder, store| {
            builder.add_object_store(ObjectStore::new(store.name()).auto_increment(store == Store::Log))
        });
    let connection = Rc::new(builder.build().await.map_err(|_| {
        "The browser's storage could not be opened. Site data may be blocked, or a newer Impromptu wrote it: reload the page."
    })?);
    CONNECTION.set(Some(connection.clone()));
    connection.transaction(stores, mode).map_err(unreadable)
}

fn range(prefix: &str) -> Option<KeyRange> {
    let range = || KeyRange::bound(&prefix.into(), &format!("{prefix}\u{ffff}").into(), None, None).ok();
    (!prefix.is_empty()).then(range).flatten()
}

fn unreadable(_: rexie::Error) -> String {
    "The browser's storage could not be read. Reload the page.".to_owned()
}
