//! What the black-box tests share: a scratch world, git repositories and a client for the real binary.

// Each test binary compiles this module and uses only a part of it.
#![allow(dead_code, unused_imports)]

mod daemon;
mod repo;
mod tools;
mod world;

use std::io::Write;
use std::time::{Duration, Instant};

pub use daemon::{Daemon, Launch, Reply, RpcError};
pub use repo::Repo;
pub use tools::{Task, column, strings, text};
pub use world::World;

/// The binary under test.
pub const BINARY: &str = env!("CARGO_BIN_EXE_dsh-worktrees");

/// Only a hang reaches this, however loaded the machine is.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// Polls until `condition` holds, and fails the test if it never does.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Whether spares and the watcher are on by default: `DSH_WORKTREES_TEST_SHORTCUTS` is `on` or `off`.
pub fn shortcuts_on() -> bool {
    match std::env::var("DSH_WORKTREES_TEST_SHORTCUTS").as_deref() {
        Ok("off") => false,
        Ok("on") | Err(_) => true,
        Ok(other) => panic!("DSH_WORKTREES_TEST_SHORTCUTS must be on or off, not {other:?}"),
    }
}

/// Says that a case cannot run here. It writes past the harness, which hides a passing test's output.
pub fn skip(reason: &str) {
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("a test");
    let line = format!("SKIPPED in {test}: {reason}\n");
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}
