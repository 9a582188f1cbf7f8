//! What a daemon does after a create, so that the next calls and the agent's own git are quick.

use std::sync::Arc;
use std::time::Duration;

use crate::checkout::settle::settle;
use crate::engine::{Call, Engine};
use crate::error::Result;
use crate::git::{Git, Rights};
use crate::store::Task;

/// Long enough for a burst of creates to have the machine to itself.
const REFILL_AFTER: Duration = Duration::from_millis(250);

pub fn after_create(call: &Call, task: &Task) {
    let git = call.engine.git_with(&call.git.rights);
    let watched = task.clone();
    call.engine.aside(move |engine| {
        let watch_and_settle = || -> Result<()> {
            let repo = git.open(&watched.repo)?;
            let worktree = watched.worktree(&repo)?;
            let watch = || engine.scanner.is_watching().then(|| engine.scanner.suspects(&worktree)).transpose();
            watch()?;
            if settle(&worktree)? {
                watch()?;
            }
            Ok(())
        };
        // The task may be gone already, and every call can do without this.
        let _ = watch_and_settle();
    });
    refill_spares(&call.engine, &call.git.rights, task);
}

/// With checkouts of the commit that `task` started from.
pub fn refill_spares(engine: &Arc<Engine>, rights: &Rights, task: &Task) {
    if engine.config.spares > 0 {
        let (git, task) = (engine.git_with(rights), task.clone());
        let name = format!("spares {}", task.repo.common);
        engine.later(&name, REFILL_AFTER, move |engine| drop(refill(engine, &git, &task)));
    }
}

fn refill(engine: &Arc<Engine>, git: &Git, task: &Task) -> Result<()> {
    let repo = git.open(&task.repo)?;
    let model = repo.worktree(if task.place.exists() { &task.place } else { &task.source })?;
    let bytes = model.index()?.entries().map(|entry| u64::from(entry.size()) + 4096).sum();
    while engine.spares.add(&repo, &task.base_commit, bytes)? {}
    // It waits for the second to end, and the other chores need not.
    engine.aside(move |engine| engine.spares.settle_all(&repo));
    Ok(())
}
