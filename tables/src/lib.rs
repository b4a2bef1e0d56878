//! Reads the tables that people attach.

mod message;

pub use message::{Choice, Choices, Column, Job, Kind, MAX_BYTES, Outcome, Question, Sheet, is_table};
