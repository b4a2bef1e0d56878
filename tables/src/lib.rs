//! Reads the tables that people attach.
