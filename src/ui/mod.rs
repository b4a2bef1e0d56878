//! The shell. `shell` and `workspace` hold its state and act on it; `views` only draw and forward events.

mod backup;
mod cards;
mod composer;
mod connections;
mod handover;
mod intake;
mod library;
mod notices;
mod relay;
mod route;
mod shell;
mod sign_in;
mod views;
mod workspace;

pub use shell::start;
