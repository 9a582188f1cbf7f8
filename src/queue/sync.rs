//! `sync`: merges the integration branch into a task, in its own worktree. It holds no lane.

use super::{conflict, report};
use crate::api::text::some_of;
use crate::api::{Collected, MergeResult, Oid, TaskId};
use crate::engine::{Call, Engine};
use crate::error::{Code, Result};
use crate::git::{Edit, Repo, Worktree};
use crate::store::{Choices, Conflict, Job, JobState, Task, TaskLock};
use crate::sys::fs::exists;
use crate::tasks::cleanup::require_no_job;
use crate::tasks::collect::collect;
use crate::{bail, fault};

pub fn sync(call: &Call, repo: &Repo, id: &TaskId, choices: &Choices) -> Result<MergeResult> {
    let engine = &call.engine;
    let lock = call.lock_task(id)?;
    let state = engine.store.read()?;
    let task = state.task(id)?;
    require_no_job(&state, task)?;
    engine.require_no_child(id, Some(&call.caller.session_id))?;
    let mut job = Job { sync: true, ..Job::new(task) };
    let event = job.event(engine, "sync");
    job.state = match collect_and_merge(engine, repo, task, choices, &mut job.work, &lock) {
        Err(error) if error.code.is_refusal() || error.code == Code::Cancelled => return Err(error),
        outcome => outcome.unwrap_or_else(|error| JobState::Failed { error }),
    };
    let result = report(&state, &job);
    engine.store.update(|state| {
        state.jobs.push(job);
        Ok(())
    })?;
    match &result.error {
        Some(error) => event.fail(error),
        None => event.end(result.state),
    }
    Ok(result)
}

fn collect_and_merge(
    engine: &Engine,
    repo: &Repo,
    task: &Task,
    choices: &Choices,
    work: &mut Collected,
    lock: &TaskLock,
) -> Result<JobState> {
    let (ours, collected) = collect(engine, repo, task, choices, lock)?;
    *work = collected;
    let theirs = match repo.tip(&task.integration)? {
        Some(tip) if !repo.contains(&ours, &tip)? => tip,
        _ => return Ok(JobState::NoChanges),
    };
    repo.git.cancel.check()?;
    // Stopped halfway, git would leave the agent's files half merged.
    let repo = repo.uninterrupted();
    let worktree = task.worktree(&repo)?;
    require_nothing_in_the_way(&worktree, &ours, &theirs)?;
    let remember =
        |sync: Option<Conflict>| engine.store.update(|state| state.task_mut(&task.id).map(|task| task.sync = sync));
    let (path, files, index) = (task.place.path.clone(), Vec::new(), None);
    remember(Some(Conflict { path, ours: ours.clone(), theirs: theirs.clone(), files, index }))?;
    let message = task.sync_message();
    let conflict = conflict::start(&worktree, &ours, &theirs, &message)?;
    fault::point("merge.synced");
    if !conflict.files.is_empty() {
        remember(Some(conflict.clone()))?;
        return Ok(JobState::Conflicted { conflict });
    }
    let commit = worktree.commit_index(&worktree.head()?, Some(&theirs), &message)?;
    remember(None)?;
    Ok(JobState::Succeeded { commit })
}

/// git would overwrite an ignored file without a word.
fn require_nothing_in_the_way(worktree: &Worktree, ours: &Oid, theirs: &Oid) -> Result<()> {
    let (repo, root) = (worktree.repo, worktree.path());
    let Some(fork) = repo.merge_bases(ours, theirs)?.pop() else { return Ok(()) };
    let added = repo.changes_between(&fork, theirs)?.into_iter().filter(|change| change.edit != Edit::Deleted);
    let is_plain =
        |folder: &crate::api::RawPath| root.join(folder).symlink_metadata().is_ok_and(|found| !found.is_dir());
    let obstacle =
        |path: crate::api::RawPath| path.folders().find(is_plain).or(exists(&root.join(&path)).then(|| path.clone()));
    let obstacles: std::collections::BTreeSet<_> = added.filter_map(|change| obstacle(change.path)).collect();
    let index = worktree.index()?;
    let untracked: std::collections::BTreeSet<_> =
        obstacles.into_iter().filter(|path| index.get(path).is_none()).collect();
    let status = worktree.status(Some(&untracked))?;
    let local: Vec<_> = status.ignored.iter().chain(status.changes.iter().map(|change| &change.path)).collect();
    if !local.is_empty() {
        bail!(
            GitFailed,
            "The sync would overwrite files that are not committed in {root}: {}. Move them away, then try again.",
            some_of(local)
        );
    }
    Ok(())
}
