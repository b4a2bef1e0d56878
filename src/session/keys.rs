//! The names of a session's records. In the database each follows the session's id and a slash.

pub const SESSION: &str = "session";

pub fn document(turn: &str) -> String {
    format!("document/{turn}")
}

pub fn research(turn: &str) -> String {
    format!("research/{turn}")
}

pub fn data(app: &str) -> String {
    format!("data/{app}")
}

pub fn snapshot(digest: &str) -> String {
    format!("snapshot/{digest}")
}

pub fn file(id: &str) -> String {
    format!("file/{id}")
}
