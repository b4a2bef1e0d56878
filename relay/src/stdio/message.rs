//! A JSON-RPC message of which only the envelope is read. The rest passes byte for byte.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

pub const FAILED: i32 = -32000;
pub const NO_SUCH_METHOD: i32 = -32601;

#[derive(Clone, Deserialize, Serialize)]
pub struct Message(BTreeMap<String, Box<RawValue>>);

impl Message {
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let message: Self = serde_json::from_slice(bytes).ok()?;
        (message.has("method") || message.has("id")).then_some(message)
    }

    pub fn new(field: &str, value: &Value) -> Self {
        Self(BTreeMap::new()).with("jsonrpc", &json!("2.0")).with(field, value)
    }

    pub fn error(code: i32, text: &str) -> Self {
        Self::new("error", &json!({"code": code, "message": text}))
    }

    pub fn has(&self, field: &str) -> bool {
        self.0.contains_key(field)
    }

    pub fn get(&self, field: &str) -> Value {
        self.0.get(field).and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }

    pub fn with(mut self, field: &str, value: &Value) -> Self {
        self.0.insert(field.to_owned(), to_raw_value(value).expect("a value is JSON"));
        self
    }

    /// Puts `value` at that place in the parameters, if something is there, and gives what was.
    pub fn swap_parameter(&mut self, pointer: &str, value: Value) -> Option<Value> {
        let mut params = self.get("params");
        let before = std::mem::replace(params.pointer_mut(pointer)?, value);
        self.0.insert("params".to_owned(), to_raw_value(&params).ok()?);
        Some(before)
    }

    pub fn is_reply(&self) -> bool {
        !self.has("method")
    }

    /// In JSON a line break can only be space between tokens.
    pub fn line(&self) -> String {
        serde_json::to_string(self).expect("its parts are JSON").replace(['\n', '\r'], " ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_passes_unchanged_on_one_line() {
        let result = r#"{"z":123456789012345678901234567890.10,"a":"\ud83d\n"}"#;
        let message = Message::read(format!("{{\"id\":7,\"result\":[\r\n{result}]}}").as_bytes()).unwrap();
        assert_eq!(message.with("id", &json!("x")).line(), format!(r#"{{"id":"x","result":[  {result}]}}"#));
    }
}
