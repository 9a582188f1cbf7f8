//! Lands a conflict that somebody has resolved in its scene.

use super::conflict::{self, Standing};
use super::land::{Landing, message};
use super::runner::aftercare;
use crate::api::RawPath;

use crate::engine::Call;
use crate::error::Result;
use crate::store::{Conflict, Job, LaneLock, Provisions};
use crate::tasks::collect::{self, Commit};
use crate::{bail, fault};

pub fn resolve(call: &Call, lock: &LaneLock, job: &Job, conflict: Conflict, accept: &[RawPath]) -> Result<()> {
    let engine = &call.engine;
    let choices = &collect::choices(&conflict.path, None, &[], accept)?;
    engine.require_no_child(&job.id, Some(&call.caller.session_id))?;
    let repo = call.git.open(&job.lane.repo)?;
    let Some(place) = job.scene.as_ref().filter(|place| place.exists()) else {
        bail!(
            NotFound,
            "The folder of this conflict, {}, is gone. Retry the job to get a new one, or cancel it.",
            conflict.path
        );
    };
    let worktree = &repo.worktree(place)?;
    let standing = conflict::standing(worktree, &conflict)?;
    let head = worktree.head()?;
    let is_on_top = head.tip.as_ref().map_or(Ok(false), |head| repo.contains(head, &conflict.ours))?;
    if standing == Standing::Abandoned || !is_on_top {
        bail!(
            UnresolvedConflicts,
            "The merge in {} was aborted or reset, so landing it would leave work out. To start it again, retry the job.",
            conflict.path
        );
    }
    if let Some(branch) = &head.branch {
        bail!(
            HeadMoved,
            "{} is on the branch {branch}, which is not ours to commit to. Run `git switch --detach` there, then try again.",
            conflict.path
        );
    }
    let other = (standing == Standing::Open).then_some(&conflict.theirs);
    let commit = Commit { worktree, provisions: &Provisions::default(), choices, message: &message(job), other };
    let (commit, _) = commit.make(engine, |scan| {
        if other.is_none() {
            collect::require_no_operation(worktree, scan)?;
        }
        conflict::require_resolved(worktree, &conflict, scan, &choices.accept)
    })?;
    fault::point("resolve.committed");

    let Some(landing) = Landing::begin(engine, lock, job, &commit, Some(conflict))? else { return Ok(()) };
    if let Some(mut setback) = landing.run(&call.git.cancel)? {
        setback.message += &format!("\nThe resolution is kept. Resolve {} again when that is mended.", job.id);
        return Err(setback);
    }
    fault::point("resolve.landed");
    let state = engine.store.read()?;
    state.job(&job.id).ok().filter(|job| job.needs_aftercare()).map_or(Ok(()), |job| aftercare(engine, job, lock))
}
