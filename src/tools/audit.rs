//! One line of the audit log.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct AuditEntry {
    pub at: f64,
    /// "App", or a model's role.
    pub caller: String,
    pub tool: String,
    /// As JSON, shortened.
    pub params: String,
    pub decision: Decision,
    pub milliseconds: u32,
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Decision {
    /// It needed no approval.
    Ran,
    Allowed,
    Denied,
    /// It was malformed, or stopped before the person answered.
    NotRun,
}

impl Decision {
    pub fn label(self) -> &'static str {
        match self {
            Self::Ran => "ran",
            Self::Allowed => "allowed",
            Self::Denied => "denied",
            Self::NotRun => "not run",
        }
    }
}
