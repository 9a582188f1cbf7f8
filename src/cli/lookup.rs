//! People name things by id or by name.

use crate::api::text::{quoted, some_of};
use crate::api::{JobId, TaskId};
use crate::bail;
use crate::engine::Call;
use crate::error::Result;
use crate::git::RepoRef;
use crate::store::{Task, no_such_task};
use crate::tasks::restore;

fn current_repo(call: &Call) -> Option<RepoRef> {
    call.locate(None).ok().map(|(repo, _)| repo.at)
}

/// Inside a repository only its tasks count. Among namesakes, the session's own comes first.
pub fn task(call: &Call, name: &str) -> Result<TaskId> {
    let state = call.engine.store.read()?;
    if let Some(task) = state.tasks.iter().find(|task| *task.id == *name) {
        return Ok(task.id.clone());
    }
    let repo = current_repo(call);
    let tasks = || state.ready_tasks().filter(|task| repo.as_ref().is_none_or(|repo| repo.common == task.repo.common));
    let mut found: Vec<&Task> = tasks().filter(|task| task.name == name).collect();
    if found.is_empty() {
        found = tasks().filter(|task| *task.branch == *name || task.place.path.name() == name.as_bytes()).collect();
    }
    if found.iter().any(|task| task.session == call.caller.session_id) {
        found.retain(|task| task.session == call.caller.session_id);
    }
    match &found[..] {
        [] => Err(no_such_task(name)),
        [task] => Ok(task.id.clone()),
        several => bail!(
            InvalidParams,
            "Several tasks are called {}: {}. Name one by its id.",
            quoted(name),
            some_of(several.iter().map(|task| &task.id))
        ),
    }
}

/// A task stands for its latest job.
pub fn job(call: &Call, name: &str) -> Result<JobId> {
    let state = call.engine.store.read()?;
    let of_task = || task(call, name).ok().and_then(|task| Some(state.last_job(&task)?.id.clone()));
    let id = JobId(name.into());
    Ok(if state.job(&id).is_ok() { id } else { of_task().unwrap_or(id) })
}

/// A name stands for the latest removal of a task of that name.
pub fn removed(call: &Call, name: &str) -> Result<String> {
    if call.engine.trash.find(name)?.is_some() {
        return Ok(name.into());
    }
    let entries = restore::list(call, Default::default())?.entries;
    let latest = entries.into_iter().find(|entry| entry.task == name && entry.kind != crate::api::TrashKind::Scene);
    Ok(latest.map_or(name.into(), |entry| entry.restore_id))
}
