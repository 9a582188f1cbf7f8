//! What a daemon does after a create, so that the next calls and the agent's own git are quick.

use std::time::Duration;

use crate::checkout::settle::settle;
use crate::engine::Call;
use crate::error::Result;
use crate::git::Git;
use crate::store::Task;

/// Long enough for a burst of creates to have the machine to itself.
const REFILL_AFTER: Duration = Duration::from_millis(250);

pub fn after_create(call: &Call, task: &Task) {
    let git = call.engine.git_with(&call.git.rights);
    let (for_watch, watched) = (git.clone(), task.clone());
    call.engine.aside(move |engine| {
        let watch_and_settle = || -> Result<()> {
            let repo = for_watch.open(&watched.repo)?;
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
    if call.engine.config.spares > 0 {
        let task = task.clone();
        let name = format!("spares {}", task.repo.common);
        call.engine.later(&name, REFILL_AFTER, move |engine| drop(refill(engine, &git, &task)));
    }
}

fn refill(engine: &crate::engine::Engine, git: &Git, task: &Task) -> Result<()> {
    let repo = git.open(&task.repo)?;
    let model = repo.worktree(if task.place.exists() { &task.place } else { &task.source })?;
    let bytes = model.index()?.entries().map(|entry| u64::from(entry.size()) + 4096).sum();
    while engine.spares.add(&repo, &task.base_commit, bytes)? {}
    engine.spares.settle_all(&repo);
    Ok(())
}
