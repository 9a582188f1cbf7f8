//! `worktree_queue`: list, resolve, retry and cancel.

use std::time::Instant;

use super::merge::terms;
use super::resolve::resolve;
use super::scene::{self, Worth};
use super::wait::{Waiter, wait};
use super::{report, runner};
use crate::api::{JobId, MergeResult, MergeState, QueueAction, QueueParams, QueueResult, RawPath};
use crate::engine::{Call, Engine};
use crate::error::Result;
use crate::store::{Conflict, Job, JobState, LaneLock};
use crate::tasks::cleanup::require_no_job;
use crate::tasks::{collect, integration};
use crate::{bail, error};

pub fn queue(call: &Call, params: QueueParams) -> Result<QueueResult> {
    let engine = &call.engine;
    if params.action == QueueAction::List {
        let (repo, _) = call.locate(params.repo_path.as_ref())?;
        let state = engine.store.read()?;
        return Ok(QueueResult::Jobs { jobs: state.jobs_of(&repo.at).map(|job| report(&state, job)).collect() });
    }
    call.require_write()?;
    let Some(id) = &params.job_id else {
        bail!(InvalidParams, "`job_id` is missing. The action \"list\" shows the jobs.")
    };
    let job = call.job(id)?;
    let waiter = Waiter::new(engine, &job, params.action == QueueAction::Retry)?;
    let state = engine.store.read()?;
    let held_up =
        state.jobs_in(&job.lane).filter(|other| job.conflict().is_some() && other.id != *id && other.is_open());
    let held_up = held_up.map(|other| Waiter::new(engine, other, false)).collect::<Result<Vec<_>>>()?;
    match params.action {
        QueueAction::Resolve if job.merge_state() == MergeState::Succeeded => {}
        QueueAction::Resolve => {
            let (lock, job, conflict) = lock_conflict(call, id)?;
            resolve(call, &lock, &job, conflict, &params.accept)?;
        }
        QueueAction::Retry => retry(call, &job, &params.accept)?,
        _ => cancel(call, &job)?,
    }
    runner::nudge(engine, &job.lane);
    let (started, patience) = (Instant::now(), engine.config.merge_timeout_ms.duration());
    let outcome = |waiter: &Waiter| wait(call, waiter, Some(patience.saturating_sub(started.elapsed())));
    let released = held_up.iter().filter_map(|waiter| outcome(waiter).ok()).collect();
    Ok(QueueResult::Job(Box::new(MergeResult { released, ..outcome(&waiter)? })))
}

/// Takes the lane that a conflicted job holds.
pub fn lock_conflict(call: &Call, id: &JobId) -> Result<(LaneLock, Job, Conflict)> {
    let conflict_of = |job: &Job| {
        let hint = if job.sync {
            "The next worktree_merge of its task concludes a sync."
        } else {
            "worktree_queue with action \"list\" shows the jobs."
        };
        job.conflict()
            .cloned()
            .ok_or_else(|| error!(InvalidParams, "{id} has no conflict scene: it is {}. {hint}", job.merge_state()))
    };
    let job = call.job(id)?;
    conflict_of(&job)?;
    let lock = lock_lane(call, &job)?;
    let job = call.job(id)?;
    Ok((lock, job.clone(), conflict_of(&job)?))
}

fn lock_lane(call: &Call, job: &Job) -> Result<LaneLock> {
    let lock = call.engine.store.locks.lane(&job.lane, call.git.merge_timeout, &call.git.cancel)?;
    lock.ok_or_else(|| error!(TaskBusy, "Another call is still working on {}. Try again when it has finished.", job.id))
}

/// Collects first, so that a refusal leaves the conflict as it was.
fn retry(call: &Call, job: &Job, accept: &[RawPath]) -> Result<()> {
    let (engine, id) = (&call.engine, &job.id);
    let event = job.event(engine, "retry");
    let lane = job.scene.is_some().then(|| lock_lane(call, job)).transpose()?;
    let lock = call.lock_task(&job.task)?;
    let state = engine.store.read()?;
    let job = state.job(id)?;
    match job.merge_state() {
        MergeState::Queued | MergeState::Applying => return Ok(()),
        MergeState::Conflicted | MergeState::Failed if !job.sync => {}
        other => bail!(
            InvalidParams,
            "{id} is {other}, and only a conflicted or failed merge can be retried. Use worktree_merge to merge the task again."
        ),
    }
    let task = state.task(&job.task)?;
    if !job.is_open() {
        require_no_job(&state, task)?;
    }
    engine.require_no_child(&task.id, Some(&call.caller.session_id))?;
    engine.require_no_child(id, None)?;
    let repo = call.git.open(&task.repo)?;
    integration::require_managed(&state, &engine.config, &repo, &job.lane.branch)?;
    let mut choices = job.choices.clone();
    choices.accept.extend(collect::choices(&task.place.path, None, &[], accept)?.accept);
    let (commit, work) = collect::collect(engine, &repo, task, &choices, &lock)?;
    let scene_restore_id = lane.as_ref().map(|lane| drop_scene(call, job, lane)).transpose()?.flatten();
    engine.store.update(|state| {
        let (terms, cleanup) = (Some(terms(call, task)), state.job(id)?.cleanup.clone());
        let queued = Job {
            state: JobState::Queued { commit },
            choices,
            work,
            terms,
            cleanup,
            scene: None,
            scene_restore_id,
            ..job.clone()
        };
        state.jobs.retain(|other| other.id != *id);
        state.jobs.push(queued);
        Ok(())
    })?;
    event.end("queued");
    Ok(())
}

fn drop_scene(call: &Call, job: &Job, lock: &LaneLock) -> Result<Option<String>> {
    scene::dispose(&call.engine, &call.git, job, job.conflict().map_or(Worth::Landed(false), Worth::Dropped), lock)
}

fn cancel(call: &Call, job: &Job) -> Result<()> {
    let (engine, id) = (&call.engine, &job.id);
    if job.conflict().is_none() && request_cancel(engine, id)? {
        return Ok(());
    }
    let event = job.event(engine, "merge");
    let (lock, job, _) = lock_conflict(call, id)?;
    engine.require_no_child(id, None)?;
    let restore_id = drop_scene(call, &job, &lock)?;
    engine.store.update(|state| {
        let record = state.job_mut(id)?;
        (record.state, record.scene, record.scene_restore_id) = (JobState::Cancelled, None, restore_id);
        Ok(())
    })?;
    event.end("cancelled");
    Ok(())
}

/// Cancels a waiting job, or asks whoever runs it to stop. False if it has a conflict, which needs more.
pub(super) fn request_cancel(engine: &Engine, id: &JobId) -> Result<bool> {
    let before = engine.store.update(|state| {
        let job = state.job_mut(id)?;
        let before = job.clone();
        match job.merge_state() {
            MergeState::Queued => job.state = JobState::Cancelled,
            MergeState::Applying => job.cancel_requested = true,
            _ => {}
        }
        Ok(before)
    })?;
    if before.merge_state() == MergeState::Queued {
        before.event(engine, "merge").end("cancelled");
    }
    Ok(before.conflict().is_none())
}
