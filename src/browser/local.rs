//! Small values in `localStorage` and `sessionStorage`, which unlike IndexedDB can be read before the first paint.

use super::window;

#[derive(Clone, Copy, PartialEq)]
pub enum Lifetime {
    Remembered,
    ThisTab,
}

impl Lifetime {
    pub fn get(self, name: &str) -> Option<String> {
        self.storage()?.get_item(&key(name)).ok()?
    }

    pub fn set(self, name: &str, value: &str) -> Result<(), String> {
        let stored = self.storage().and_then(|storage| storage.set_item(&key(name), value).ok());
        stored.ok_or_else(|| {
            "The browser refused to store the settings. Allow site data for this address.".to_owned()
        })
    }

    pub fn remove(self, name: &str) {
        if let Some(storage) = self.storage() {
            let _ = storage.remove_item(&key(name));
        }
    }

    fn storage(self) -> Option<web_sys::Storage> {
        if self == Self::Remembered { window().local_storage() } else { window().session_storage() }.ok()?
    }
}

fn key(name: &str) -> String {
    format!("impromptu.{name}")
}
