//! `worktree_status`

use std::collections::BTreeSet;

use super::footprint::Footprint;
use super::forecast;
use super::merged::is_merged;
use crate::api::text::some_of;
use crate::api::{Forecast, Status, StatusParams};
use crate::checkout::Thoroughness;
use crate::engine::Call;
use crate::error::{Code, Result};
use crate::git::Repo;
use crate::queue::report;
use crate::store::{State, Task};

pub fn status(call: &Call, params: StatusParams) -> Result<Status> {
    let task = call.task(&params.worktree_id)?;
    let state = call.engine.store.read()?;
    let mut status = Status {
        info: task.info(),
        head: None,
        dirty: false,
        changes: Vec::new(),
        ahead: 0,
        merged: false,
        job: state.last_job(&task.id).map(|job| report(&state, job)),
        forecast: Forecast::default(),
        stashes: Vec::new(),
        notes: Vec::new(),
    };
    match call.git.open(&task.repo).and_then(|repo| inspect(call, &state, &repo, &task, &mut status)) {
        Err(gone) if matches!(gone.code, Code::NotARepository | Code::NotFound) => status.notes.push(gone.message),
        outcome => outcome?,
    }
    Ok(status)
}

fn inspect(call: &Call, state: &State, repo: &Repo, task: &Task, status: &mut Status) -> Result<()> {
    let footprint = Footprint::of(repo, task)?;
    status.ahead = footprint.ahead;
    status.head = Some(footprint.tip.clone());
    status.stashes = repo.stashes_on(&task.branch)?;
    let worktree = task.worktree(repo)?;
    let scan = call.engine.scanner.scan(&worktree, Thoroughness::Quick)?;
    status.head = scan.head.tip.clone();
    status.changes = scan.work(&task.provisions).map(|change| change.to_change()).collect();
    status.dirty = !status.changes.is_empty();

    let operation = worktree.operation()?;
    status.notes.extend(operation.map(|operation| format!("A git {operation} is stopped there.")));
    if scan.head.branch.as_ref() != Some(&task.branch) {
        status.notes.push(format!("Its HEAD is not on its branch {}.", task.branch));
    }
    if !scan.hidden.is_empty() {
        status.notes.push(format!("Edited, though git is told to overlook them: {}", some_of(&scan.hidden)));
    }
    status.merged = !status.dirty && scan.hidden.is_empty() && operation.is_none();
    for commit in BTreeSet::from_iter(scan.head.tip.iter().chain([&footprint.tip])) {
        status.merged = status.merged && is_merged(state, repo, task, commit)?;
    }
    if status.merged {
        return Ok(());
    }
    match forecast::conflicts(&worktree, task, &scan, &footprint)? {
        Some(conflicts) => status.forecast.conflicts = conflicts,
        None => status.notes.push("Whether it would conflict cannot be told without merging it.".into()),
    }
    let paths =
        status.changes.iter().map(|change| change.path.clone()).chain(footprint.committed(repo, task)?).collect();
    status.forecast.overlaps = forecast::overlaps(&call.engine, state, repo, task, &paths);
    Ok(())
}
