//! Black-box tests of the daemon: the real binary and real git, over stdio.

#[path = "../support/mod.rs"]
mod support;

mod barrier;
mod fixture;
mod snapshot;

mod arguments;
mod carry;
mod cleanup;
mod cli;
mod collect;
mod commits;
mod config;
mod create;
mod filters;
mod forecast;
mod formats;
mod gate;
mod hidden_work;
mod hooks;
mod leases;
mod like_git;
mod log;
mod looking;
mod merge;
mod names;
mod orphans;
mod processes;
mod projects;
mod protocol;
mod provision;
mod queue;
mod reflinks;
mod sandbox;
mod scenes;
mod spares;
mod state;
mod stopping;
mod sync;
mod trash;
mod unseen_edits;
mod user_checkouts;
mod verify;
