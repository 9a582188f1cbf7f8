//! A git worktree for each agent task, and a serial merge queue. See `docs/architecture.md`.

pub mod api;
pub mod config;
pub mod error;
pub mod fault;
pub mod log;
pub mod sys;
