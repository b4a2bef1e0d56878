//! Keys, each filed under the address it was entered for and found only by that address.

use super::local::Lifetime;
use super::window;

pub fn get(address: &str) -> Option<String> {
    Lifetime::ThisTab.get(&name(address)).or_else(|| Lifetime::Remembered.get(&name(address)))
}

/// An empty secret removes it.
pub fn set(address: &str, secret: &str, lifetime: Lifetime) -> Result<(), String> {
    Lifetime::ThisTab.remove(&name(address));
    Lifetime::Remembered.remove(&name(address));
    if secret.is_empty() { Ok(()) } else { lifetime.set(&name(address), secret) }
}

/// How the key for this address is kept, or would be. Under a sub-path other sites may share the origin.
pub fn lifetime(address: &str) -> Lifetime {
    let at_root = window().location().pathname().is_ok_and(|path| path.matches('/').count() == 1);
    let kept =
        [Lifetime::ThisTab, Lifetime::Remembered].into_iter().find(|kept| kept.get(&name(address)).is_some());
    kept.unwrap_or(if at_root { Lifetime::Remembered } else { Lifetime::ThisTab })
}

fn name(address: &str) -> String {
    format!("secret:{address}")
}
