//! What the shell and the table worker say to each other.
//!
//! A message either way is the array `[json, attachment?]`. The worker says [`Outcome::Ready`], takes one
//! [`Job`], reports any amount of [`Outcome::Progress`], and ends with one other outcome.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The largest file that is read.
pub const MAX_BYTES: u64 = 250 * 1024 * 1024;

/// Whether a file of this name may hold a table.
pub fn is_table(file_name: &str) -> bool {
    const EXTENSIONS: [&str; 11] =
        ["csv", "tsv", "tab", "json", "jsonl", "ndjson", "xlsx", "xlsm", "xlsb", "xls", "ods"];
    file_name
        .rsplit_once('.')
        .is_some_and(|(_, extension)| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// The person's answers: from a question's id to an option's id.
pub type Choices = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Job {
    /// Describes the attached `Blob`. Ends in [`Outcome::Inspected`].
    Inspect { name: String, choices: Choices },
    /// Packs one sheet of the attached `Blob`, by default the first. Ends in [`Outcome::Packed`].
    Pack { name: String, choices: Choices, sheet: Option<String> },
    /// Runs a `data.*` tool on `text` or `rows` in `params`, or on the attached `Blob` when `name` is set.
    /// Ends in [`Outcome::Value`].
    Tool { tool: String, params: Value, name: Option<String>, choices: Choices },
    /// Decodes the attached `Blob` of text. Ends in [`Outcome::Value`] with a string.
    Text,
    /// Reads the attached OpenAPI document. Ends in [`Outcome::Value`] with an `Api`.
    Api { address: Option<String> },
    /// Reads a skill from the attached `Blob`, which holds files of these paths and sizes one after another.
    /// Ends in [`Outcome::Value`] with a `Skill`.
    Skill { files: Vec<(String, usize)> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Outcome {
    Ready,
    Progress {
        fraction: f64,
    },
    Inspected {
        sheets: Vec<Sheet>,
    },
    /// Comes with an `ArrayBuffer` for `unpackTable` in `public/runtime/table.js`.
    Packed,
    Value {
        value: Value,
    },
    /// The file is valid JSON that holds no table.
    NotATable,
    Failed {
        message: String,
    },
}

/// Only `name`, `columns` and `row_count` are free of the table's values, and so fit for a model to see.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sheet {
    pub name: String,
    pub columns: Vec<Column>,
    pub row_count: usize,
    /// The first 20 rows, as their typed values print.
    pub preview: Vec<Vec<String>>,
    /// What the reader did that the person may not expect, such as "Skipped 2 title rows."
    pub notes: Vec<String>,
    pub questions: Vec<Question>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Text,
    Number,
    Boolean,
    Date,
    Datetime,
}

impl Kind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::Date => "date",
            Self::Datetime => "datetime",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// Unique in the file, so one [`Choices`] serves all its sheets.
    pub id: String,
    pub text: String,
    pub options: Vec<Choice>,
    /// The id of the option in force, whether the person or the reader chose it.
    pub chosen: Option<String>,
    /// The file does not settle it. Until it is chosen, the columns it is about stay text.
    pub required: bool,
}

impl Question {
    /// Whether the file must wait for the person's answer.
    pub fn is_open(&self) -> bool {
        self.required && self.chosen.is_none()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub id: String,
    pub label: String,
}
