//! Waiting for a job, whichever process runs it.

use std::time::{Duration, Instant};

use super::{actions, report, runner};
use crate::api::{JobId, JobParams, MergeResult, MergeState};
use crate::engine::{Call, Engine};
use crate::error::Result;
use crate::store::{Job, Lane};
use crate::sys::FileLock;

/// Keeps a job in the history until its result has been read.
pub struct Waiter {
    pub id: JobId,
    lane: Lane,
    /// This call made the job, so cancelling the call cancels the job.
    pub owns_job: bool,
    _awaited: Option<FileLock>,
}

impl Waiter {
    pub fn new(engine: &Engine, job: &Job, owns_job: bool) -> Result<Self> {
        let _awaited = engine.store.locks.await_job(&job.id)?;
        Ok(Self { id: job.id.clone(), lane: job.lane.clone(), owns_job, _awaited })
    }
}

/// Until the job has settled or a conflict holds it up. `patience` is for its turn, not for its run.
/// With none, this is how the job stands now.
pub fn wait(call: &Call, waiter: &Waiter, patience: Option<Duration>) -> Result<MergeResult> {
    let (engine, started) = (&call.engine, Instant::now());
    let Some(patience) = patience else {
        let state = engine.store.read()?;
        runner::nudge(engine, &waiter.lane);
        return Ok(report(&state, state.job(&waiter.id)?));
    };
    runner::run_until_settled(engine, &waiter.lane, &waiter.id);
    let mut is_cancelling = false;
    loop {
        let state = engine.store.read()?;
        let job = state.job(&waiter.id)?;
        let is_waiting = job.merge_state() == MergeState::Queued;
        let is_held_up = is_waiting && state.jobs_in(&job.lane).any(|other| other.conflict().is_some());
        let has_turn = state.jobs_in(&job.lane).find(|other| other.is_open()).is_some_and(|first| first.id == job.id);
        // When the process ends, the job stays for the next one to run.
        if job.is_settled()
            || is_held_up
            || is_waiting && !has_turn && started.elapsed() > patience
            || engine.stop.is_set()
        {
            return Ok(report(&state, job));
        }
        if !is_cancelling && call.git.cancel.is_set() {
            if !waiter.owns_job {
                return Ok(report(&state, job));
            }
            actions::request_cancel(engine, &job.id)?;
            is_cancelling = true;
        }
        engine.runners.check(&waiter.lane)?;
        engine.store.pause(&state);
    }
}

/// `job_wait`: with no limit, and through conflicts ahead of it.
pub fn job_wait(call: &Call, params: JobParams) -> Result<MergeResult> {
    let engine = &call.engine;
    let waiter = Waiter::new(engine, &call.job(&params.job_id)?, false)?;
    loop {
        let state = engine.store.read()?;
        let job = state.job(&waiter.id)?;
        if job.is_settled() {
            return Ok(report(&state, job));
        }
        call.git.cancel.check()?;
        engine.closing.check()?;
        engine.store.pause_for(&state, Duration::from_millis(250));
    }
}
