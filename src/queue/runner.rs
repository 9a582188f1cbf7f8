//! Runs a lane's jobs in order, under the lane's lock. Any process may do it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::land::Landing;
use super::{recover, scene};
use crate::api::{CleanupResult, JobId, Removed};
use crate::engine::{Engine, Role};
use crate::error::Result;
use crate::store::{Cleanup, Job, JobState, Lane, LaneLock, State};
use crate::sys::locked;
use crate::tasks::cleanup::{Consent, remove_those_that_can_go};
use crate::{error, fault};

/// Has the lane's work done in the background. A CLI command leaves that to its tidier.
pub fn nudge(engine: &Arc<Engine>, lane: &Lane) {
    if engine.role != Role::Command {
        start(engine, lane);
    }
}

/// Has the lane run at least as far as `job`.
pub fn run_until_settled(engine: &Arc<Engine>, lane: &Lane, job: &JobId) {
    *locked(&engine.goal) = (engine.role == Role::Command).then(|| job.clone());
    start(engine, lane);
}

fn start(engine: &Arc<Engine>, lane: &Lane) {
    if engine.runners.claim(lane) {
        let (engine, lane) = (engine.clone(), lane.clone());
        std::thread::spawn(move || {
            loop {
                let outcome = catch_unwind(AssertUnwindSafe(|| drain(&engine, &lane)));
                let outcome = outcome.unwrap_or_else(|_| {
                    Err(error!(Internal, "The merge queue crashed. Please report this, with the log."))
                });
                if let Err(error) = &outcome {
                    engine.log.event("queue").field("repo", &lane.repo.root).field("into", &lane.branch).fail(error);
                }
                if engine.runners.retire(&lane, outcome) {
                    return;
                }
            }
        });
    }
}

/// The job that the lane turns to next, if it can go on at all.
pub fn next<'s>(state: &'s State, lane: &'s Lane) -> Option<&'s Job> {
    let unfinished = |job: &&Job| job.needs_aftercare() || matches!(job.state, JobState::Applying { .. });
    let is_held = state.jobs_in(lane).any(|job| job.conflict().is_some());
    state.jobs_in(lane).find(unfinished).or_else(|| state.jobs_in(lane).find(|job| job.is_open() && !is_held))
}

fn drain(engine: &Arc<Engine>, lane: &Lane) -> Result<()> {
    let mut probed = Instant::now();
    while !engine.stop.is_set() {
        let state = engine.store.read()?;
        let goal = locked(&engine.goal).clone();
        if goal.is_some_and(|goal| state.job(&goal).map_or(true, Job::is_settled)) {
            break;
        }
        match next(&state, lane) {
            None => break,
            Some(job) if job.state != JobState::Collecting => {
                if let Some(lock) = engine.store.locks.lane(lane, Duration::from_millis(200), &Default::default())? {
                    step(engine, &lock)?;
                }
            }
            Some(job) if probed.elapsed() > Duration::from_millis(200) => {
                recover::collecting(engine, job)?;
                probed = Instant::now();
            }
            Some(_) => engine.store.pause(&state),
        }
    }
    Ok(())
}

fn step(engine: &Arc<Engine>, lock: &LaneLock) -> Result<()> {
    let state = engine.store.read()?;
    let Some(job) = next(&state, &lock.lane) else { return Ok(()) };
    match &job.state {
        JobState::Collecting => Ok(()),
        JobState::Applying { .. } => recover::turn(engine, job, lock),
        JobState::Queued { commit } => match Landing::begin(engine, lock, job, commit, None)? {
            Some(landing) => landing.run(&engine.stop).map(drop),
            None => Ok(()),
        },
        _ => aftercare(engine, job, lock),
    }
}

/// Removes an ended job's scene, and its task if that was asked for. It may be repeated.
pub(super) fn aftercare(engine: &Arc<Engine>, job: &Job, lock: &LaneLock) -> Result<()> {
    let git = job.terms.as_ref().map_or(engine.git.clone(), |terms| engine.git_with(&terms.rights));
    let has_landed = matches!(job.state, JobState::Succeeded { .. } | JobState::NoChanges);
    // A scene that cannot be removed stays as a plain worktree, and must not hold up the lane.
    let scene_restore_id = match scene::dispose(engine, &git, job, scene::Worth::Landed(has_landed), lock) {
        Err(error) if error.is_stop() && engine.stop.is_set() => return Ok(()),
        disposed => disposed.inspect_err(|error| job.event(engine, "scene").fail(error)).unwrap_or_default(),
    };
    let state = engine.store.read()?;
    let cleanup = job.owes_cleanup().then(|| match state.task(&job.task) {
        Ok(task) => remove_those_that_can_go(engine, &git, &[task], Consent::default()),
        Err(_) => removed_earlier(engine, job),
    });
    if engine.stop.is_set() {
        return Ok(());
    }
    fault::point("merge.cared_for");
    engine.store.update(|state| {
        let record = state.job_mut(&job.id)?;
        record.scene = None;
        record.scene_restore_id = scene_restore_id.or(record.scene_restore_id.take());
        record.cleanup = cleanup.map_or(record.cleanup.clone(), Cleanup::Done);
        Ok(())
    })
}

/// By a process that died before it could say so.
fn removed_earlier(engine: &Engine, job: &Job) -> CleanupResult {
    let entry = engine.trash.find(&job.task).ok().flatten().map(|record| record.entry);
    let removed =
        entry.map(|entry| Removed { worktree_id: job.task.clone(), branch_deleted: true, stashes: Vec::new(), entry });
    CleanupResult { removed: removed.into_iter().collect(), skipped: Vec::new() }
}
