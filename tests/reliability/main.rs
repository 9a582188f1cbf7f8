//! Seeded black-box tests of the promises in docs/reliability.md: the real binary and real git, over stdio.

#[allow(dead_code)]
#[path = "../wire/snapshot.rs"]
mod snapshot;
#[path = "../support/mod.rs"]
mod support;

mod calendar;
mod edits;
mod health;
mod history;
mod run;

mod forecast;
mod merge;
mod model;
mod saved_state;
mod soak;
mod status;

// Fault points exist only in builds with debug assertions.
#[cfg(debug_assertions)]
mod faults;
