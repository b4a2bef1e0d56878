//! Impromptu: type a task, get a one-off app for it. `docs/architecture.md` maps the modules.

pub mod bridge;
#[cfg(target_arch = "wasm32")]
pub mod browser;
pub mod design;
pub mod document;
pub mod io;
pub mod llm;
pub mod model;
pub mod relay;
pub mod replay;
pub mod session;
pub mod settings;
pub mod text;
pub mod tools;
pub mod turn;
#[cfg(target_arch = "wasm32")]
pub mod ui;
