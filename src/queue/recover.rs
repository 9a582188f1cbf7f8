//! Mends the jobs of a process that died, by comparing their intent with git.

use super::land::finish;
use crate::engine::Engine;
use crate::error;
use crate::error::{Error, Result};
use crate::git::Place;
use crate::store::{Job, JobState, LaneLock};
use crate::tasks::cleanup::open_if_there;

fn interrupted(job: &Job) -> Error {
    error!(
        Interrupted,
        "The process that ran this merge ended before it landed. Nothing was lost: retry {}, or merge the task again.",
        job.id
    )
}

/// Does nothing while the job's owner lives.
pub fn collecting(engine: &Engine, job: &Job) -> Result<()> {
    let Some(_owner_is_gone) = engine.store.locks.idle_task(&job.task)? else { return Ok(()) };
    let was_collecting = engine.store.update(|state| {
        let record = state.job_mut(&job.id).ok().filter(|record| record.state == JobState::Collecting);
        Ok(record.map(|record| record.state = JobState::Failed { error: interrupted(job) }).is_some())
    })?;
    if was_collecting {
        job.event(engine, "recover").fail(&interrupted(job));
    }
    Ok(())
}

/// A cancel or a retry has moved its scene to the trash, and not yet said so.
pub fn has_dropped_scene(engine: &Engine, job: &Job) -> bool {
    let is_in_trash = |scene: &Place| !scene.has_folder() && matches!(engine.trash.find(&scene.name()), Ok(Some(_)));
    job.conflict().is_some() && job.scene.as_ref().is_some_and(is_in_trash)
}

/// `job` was read under `lock`, so whoever was working on it is gone.
pub fn turn(engine: &Engine, job: &Job, lock: &LaneLock) -> Result<()> {
    if has_dropped_scene(engine, job) {
        return finish(
            engine,
            job,
            JobState::Failed { error: interrupted(job) },
            true,
            job.event(engine, "recover"),
            lock,
        );
    }
    let JobState::Applying { landing, resolving, .. } = &job.state else { return Ok(()) };
    let event = job.event(engine, "recover");
    let mut landed = None;
    if let Some((repo, commit)) = open_if_there(&engine.git, &job.lane.repo)?.zip(landing.as_ref()) {
        repo.clear_own_lock(&job.lane.branch.to_ref(), commit);
        landed = repo.tip(&job.lane.branch)?.map_or(Ok(false), |tip| repo.contains(&tip, commit))?.then_some(commit);
    }
    let state = match (landed, resolving) {
        (Some(commit), _) => JobState::Succeeded { commit: commit.clone() },
        _ if job.cancel_requested => JobState::Cancelled,
        (None, Some(conflict)) => JobState::Conflicted { conflict: conflict.clone() },
        (None, None) => JobState::Failed { error: interrupted(job) },
    };
    finish(engine, job, state, resolving.is_some(), event, lock)
}
