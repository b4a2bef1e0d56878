//! Reads the tables that people attach. The shell uses only the messages; the worker holds the reader.

mod message;
#[cfg(feature = "reader")]
mod reader;

pub use message::{Choice, Choices, Column, Job, Kind, MAX_BYTES, Outcome, Question, Sheet, is_table};
#[cfg(feature = "reader")]
pub use reader::{Reply, refuse_size, run};
