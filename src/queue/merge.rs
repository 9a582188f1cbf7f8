//! `worktree_merge`: take a place in the order, collect, pin the commit, wait.

use super::wait::{Waiter, wait};
use super::{runner, sync};
use crate::api::{Branch, MergeParams, MergeResult};
use crate::engine::Call;
use crate::error::{Code, Result};
use crate::git::Repo;
use crate::store::{Choices, Cleanup, Job, JobState, Task, TaskLock, Terms};
use crate::tasks::{collect, integration};
use crate::{bail, fault};

pub fn merge(call: &Call, params: MergeParams) -> Result<MergeResult> {
    call.require_write()?;
    let task = call.task(&params.worktree_id)?;
    let choices = collect::choices(&task.place.path, params.message.clone(), &params.exclude, &params.accept)?;
    let into = params.integration_branch.as_deref().map(integration::parse_branch).transpose()?;
    let repo = call.git.open(&task.repo)?;
    if !choices.exclude.is_empty() {
        collect::require_exclusions_exist(&task.worktree(&repo)?, &choices)?;
    }
    if params.sync {
        if params.cleanup || into.is_some() {
            bail!(InvalidParams, "`sync` merges into the task, so nothing lands. Leave `cleanup` out.");
        }
        drop(call.take_turn());
        return sync::sync(call, &repo, &task.id, &choices);
    }
    let patience = params.wait.unwrap_or(true).then(|| call.engine.config.merge_timeout_ms.duration());
    loop {
        let waiter = enqueue(call, &repo, &task, &params, &choices, into.as_ref())?;
        match wait(call, &waiter, patience) {
            // It joined a job that another call was collecting, and that call was refused.
            Err(error) if error.code == Code::NotFound && !waiter.owns_job => {}
            result => return result,
        }
    }
}

fn enqueue(
    call: &Call,
    repo: &Repo,
    task: &Task,
    params: &MergeParams,
    choices: &Choices,
    into: Option<&Branch>,
) -> Result<Waiter> {
    let (engine, id) = (&call.engine, &task.id);
    let turn = call.take_turn();
    if let Some(waiter) = join_open_job(call, task, params.cleanup)? {
        return Ok(waiter);
    }
    let lock = call.lock_task(id)?;
    if let Some(waiter) = join_open_job(call, task, params.cleanup)? {
        return Ok(waiter);
    }
    engine.require_no_child(id, Some(&call.caller.session_id))?;
    let (task, job) = engine.store.update(|state| {
        state.task(id)?;
        if let Some(into) = into {
            integration::adopt(state, &engine.config, repo, into)?;
            state.task_mut(id)?.integration = into.clone();
        }
        let task = state.task(id)?.clone();
        integration::require_managed(state, &engine.config, repo, &task.integration)?;
        let cleanup = if params.cleanup { Cleanup::Asked } else { Cleanup::NotAsked };
        let job =
            Job { choices: choices.for_the_record(), terms: Some(terms(call, &task)), cleanup, ..Job::new(&task) };
        state.jobs.push(job.clone());
        Ok((task, job))
    })?;
    drop(turn);
    let waiter = Waiter::new(engine, &job, true)?;
    fault::point("merge.enqueued");
    let pinned = pin(call, repo, &task, &job, choices, &lock);
    drop(lock);
    // Those behind it may now have their turn.
    pinned.inspect_err(|_| runner::nudge(engine, &job.lane))?;
    Ok(waiter)
}

fn join_open_job(call: &Call, task: &Task, cleanup: bool) -> Result<Option<Waiter>> {
    let engine = &call.engine;
    let state = engine.store.read()?;
    let Some(job) = state.open_job(&task.id) else { return Ok(None) };
    let waiter = Waiter::new(engine, job, false)?;
    if cleanup {
        engine.store.update(|state| {
            state
                .jobs
                .iter_mut()
                .filter(|open| open.id == job.id && open.is_open())
                .for_each(|open| open.cleanup = Cleanup::Asked);
            Ok(())
        })?;
    }
    Ok(Some(waiter))
}

pub(super) fn terms(call: &Call, task: &Task) -> Box<Terms> {
    let commands = call.engine.config.repo([&task.repo.root, &task.source.path]);
    Box::new(Terms { rights: call.git.rights.clone(), commands })
}

/// Collects, and fixes the commit that will land. A refusal takes the job back out of the queue.
fn pin(call: &Call, repo: &Repo, task: &Task, job: &Job, choices: &Choices, lock: &TaskLock) -> Result<()> {
    let engine = &call.engine;
    let event = job.event(engine, "collect");
    let collected = collect::collect(engine, repo, task, choices, lock);
    engine.store.update(|state| {
        let record = state.job_mut(&job.id)?;
        match collected.clone() {
            _ if record.state != JobState::Collecting => {}
            Ok((commit, work)) => (record.state, record.work) = (JobState::Queued { commit }, work),
            Err(error) if error.code == Code::Cancelled => record.state = JobState::Cancelled,
            Err(error) if error.code.is_refusal() => state.jobs.retain(|other| other.id != job.id),
            Err(error) => {
                record.state = JobState::Failed { error };
                state.task_mut(&task.id)?.landed = false;
            }
        }
        Ok(())
    })?;
    fault::point("merge.pinned");
    match collected {
        Ok((commit, work)) => event.field("commit", commit.short()).field("files", work.collected_total).end("queued"),
        Err(error) if error.code.is_refusal() => return Err(error),
        Err(error) => event.fail(&error),
    }
    Ok(())
}
