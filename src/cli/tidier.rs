//! A command never waits for background work. It leaves a short-lived process to do it.

use serde_json::Value;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use crate::engine::{Engine, Role};
use crate::error::{IoContext, Result};
use crate::sys::{Backoff, platform};
use crate::upkeep;

/// Lets a merge that this process is running end first.
pub fn leave(engine: &Engine, has_changed_something: bool) -> Result<()> {
    wait_for_runners(engine);
    if has_changed_something || !upkeep::lanes_with_work(engine)?.is_empty() {
        let program = std::env::current_exe().during("find", "this program".as_ref())?;
        let mut tidier = Command::new(&program);
        tidier.arg("tidy").env("DSH_HOME", crate::config::home()).current_dir("/").process_group(0);
        tidier.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().during("start", &program)?;
    }
    Ok(())
}

pub fn run() -> Result<()> {
    let engine = Engine::start(Role::Tidier, Value::Null)?;
    upkeep::catch_up(&engine)?;
    wait_for_runners(&engine);
    platform::lower_thread_priority();
    upkeep::tidy(&engine);
    upkeep::settle_new_tasks(&engine)
}

fn wait_for_runners(engine: &Engine) {
    let mut backoff = Backoff::default();
    while !engine.runners.are_idle() {
        backoff.sleep();
    }
}
