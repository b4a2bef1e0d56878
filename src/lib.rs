//! Impromptu: type a task, get a one-off app for it. `docs/architecture.md` maps the modules.

pub mod bridge;
pub mod document;
pub mod io;
pub mod llm;
