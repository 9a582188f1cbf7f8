//! Leases: while a child agent works in a folder, no process merges or removes it.

use crate::api::{Lease, LeaseParams, ReleaseParams, Released, random_id};
use crate::bail;
use crate::engine::{Call, child_is_working};
use crate::error::Result;
use crate::queue::lock_conflict;
use crate::sys::locked;

pub fn acquire(call: &Call, params: LeaseParams) -> Result<Lease> {
    let engine = &call.engine;
    if params.holder.is_empty() || params.holder.len() > 1000 {
        bail!(InvalidParams, "`holder` must be the id of the child's session.");
    }
    // The lock that a merge or a removal of that folder takes, so that none is under way.
    let (task, id, conflict, _locks) = match (&params.worktree_id, &params.job_id) {
        (Some(id), None) => {
            call.task(id)?;
            let lock = call.lock_task(id)?;
            let task = call.task(id)?;
            task.worktree(&call.git.open(&task.repo)?)?;
            (task.clone(), id.to_string(), task.sync, (Some(lock), None))
        }
        (None, Some(id)) => {
            let (lock, job, conflict) = lock_conflict(call, id)?;
            (call.task(&job.task)?, id.to_string(), Some(conflict), (None, Some(lock)))
        }
        _ => bail!(InvalidParams, "Give either worktree_id or job_id."),
    };
    let lease = engine.store.locks.lease(&id, &params.holder)?.ok_or_else(|| child_is_working(&id))?;
    let lease_id = random_id("lease");
    locked(&engine.leases).insert(lease_id.clone(), lease);
    task.event(engine, "lease")
        .field("for", id)
        .field("holder", &params.holder)
        .field("lease", &lease_id)
        .end("acquired");
    engine.announce_change();
    Ok(Lease {
        lease_id,
        path: conflict.as_ref().map_or(task.place.path, |conflict| conflict.path.clone()),
        worktree_id: task.id,
        task: task.name,
        branch: task.branch,
        integration_branch: task.integration,
        conflict_files: conflict.map(|conflict| conflict.paths()).unwrap_or_default(),
    })
}

pub fn release(call: &Call, params: ReleaseParams) -> Result<Released> {
    let released = locked(&call.engine.leases).remove(&params.lease_id).is_some();
    if released {
        call.engine.log.event("lease").field("lease", params.lease_id).end("released");
        call.engine.announce_change();
    }
    Ok(Released { released })
}
