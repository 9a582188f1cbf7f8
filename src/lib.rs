//! A git worktree for each agent task, and a serial merge queue. See `docs/architecture.md`.

pub mod api;
pub mod checkout;
pub mod cli;
pub mod config;
pub mod engine;
pub mod error;
pub mod fault;
pub mod git;
pub mod log;
pub mod methods;
pub mod projects;
pub mod queue;
pub mod rpc;
pub mod store;
pub mod sys;
pub mod tasks;
pub mod upkeep;
