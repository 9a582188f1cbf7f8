//! `worktree_cleanup`: decides whether a task may go, and hands it to the trash.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::merged::is_merged;
use crate::api::text::{inert, shell_word};
use crate::api::{CleanupParams, CleanupResult, MergeState, Oid, Removed, Skipped, TaskId, TrashKind};
use crate::checkout::Removal;
use crate::checkout::loss::{Holdings, inspect};
use crate::engine::{Call, Engine};
use crate::error::{Code, Error, Result};
use crate::git::{Git, Place, Repo, RepoRef};
use crate::store::{Phase, State, Task, TaskLock};
use crate::sys::fs::exists;
use crate::sys::parallel_map;
use crate::{bail, error, fault, upkeep};

#[derive(Clone, Copy, Default)]
pub struct Consent {
    pub keep_branch: bool,
    pub force: bool,
    pub acknowledge: bool,
    /// Nobody named this task, so it goes only if it has been used and is done.
    pub is_sweep: bool,
}

pub fn cleanup(call: &Call, params: CleanupParams) -> Result<CleanupResult> {
    call.require_write()?;
    let CleanupParams { worktree_id, keep_branch, force, acknowledge, merged } = params;
    let consent = Consent { keep_branch, force, acknowledge, is_sweep: merged };
    match worktree_id {
        Some(id) if !merged => {
            call.task(&id)?;
            Ok(CleanupResult { removed: vec![remove(&call.engine, &call.git, &id, consent)?], skipped: Vec::new() })
        }
        None if merged && !(keep_branch || force || acknowledge) => {
            let state = call.engine.store.read()?;
            let is_the_callers =
                |task: &&Task| task.session == call.caller.session_id && call.admit(&task.repo).is_ok();
            Ok(remove_those_that_can_go(
                &call.engine,
                &call.git,
                &state.ready_tasks().filter(is_the_callers).collect::<Vec<_>>(),
                consent,
            ))
        }
        _ => bail!(InvalidParams, "Give either worktree_id, or `merged: true` alone to remove all merged tasks."),
    }
}

pub fn remove_those_that_can_go(engine: &Arc<Engine>, git: &Git, tasks: &[&Task], consent: Consent) -> CleanupResult {
    let mut result = CleanupResult::default();
    for (task, outcome) in tasks.iter().zip(parallel_map(tasks, 1, |task| remove(engine, git, &task.id, consent))) {
        match outcome {
            Ok(removed) => result.removed.push(removed),
            Err(Error { code, message, .. }) => {
                task.event(engine, "cleanup").field("code", code).end("skipped");
                result.skipped.push(Skipped {
                    worktree_id: task.id.clone(),
                    task: task.name.clone(),
                    code,
                    reason: message,
                });
            }
        }
    }
    result
}

fn remove(engine: &Arc<Engine>, git: &Git, id: &TaskId, consent: Consent) -> Result<Removed> {
    let lock = engine.lock_task(id, git)?;
    let state = engine.store.read()?;
    let task = state.task(id)?;
    let event = task.event(engine, "cleanup");
    require_no_job(&state, task)?;
    engine.require_no_child(id, None)?;
    require_unlocked(&task.place)?;
    let repo = open_if_there(git, &task.repo)?;
    if consent.is_sweep {
        require_used(&state, repo.as_ref(), task)?;
    }
    let holdings = inspect(&engine.scanner, repo.as_ref(), &task.place, &task.provisions)?;
    let unmerged =
        repo.as_ref().map(|repo| unmerged_tips(&state, repo, task, &holdings)).transpose()?.unwrap_or_default();
    let merged = unmerged.is_empty() && !holdings.has_unfinished_work();
    if !(merged || consent.force && consent.acknowledge) {
        return Err(unmerged_work(repo.as_ref(), task, &holdings, &unmerged)?);
    }
    let stashes = repo.as_ref().map(|repo| repo.stashes_on(&task.branch)).transpose()?.unwrap_or_default();

    git.cancel.check()?;
    let repo = repo.map(|repo| repo.uninterrupted());
    set_phase(engine, id, Phase::Removing { keep_branch: consent.keep_branch })?;
    fault::point("cleanup.intended");
    let removal = Removal {
        id,
        kind: TrashKind::Task,
        name: &task.name,
        repo: &task.repo,
        place: &task.place,
        branch: Some(&task.branch),
        holdings: &holdings,
        provisions: &task.provisions,
        merged,
        task: Some(task),
    };
    let record = engine.trash.put(repo.as_ref(), &removal, &lock);
    let branch_deleted = conclude(engine, repo.as_ref(), task, consent.keep_branch, &lock);
    let (record, branch_deleted) = (record?, branch_deleted?);
    drop(lock);
    event.field("merged", merged).field("saved", record.entry.saved_total).end("removed");
    upkeep::after_removal(engine, &task.place);
    Ok(Removed { worktree_id: id.clone(), branch_deleted, stashes, entry: record.entry })
}

/// Ends a removal, whoever began it: undone if the folder has not moved, completed if it has.
/// Returns whether the branch is gone.
pub fn conclude(engine: &Engine, repo: Option<&Repo>, task: &Task, keep_branch: bool, lock: &TaskLock) -> Result<bool> {
    let record = engine.trash.find(&task.id)?;
    let is_rescued = match repo.zip(record.as_ref().and_then(|record| record.entry.rescue_ref.as_ref())) {
        Some((repo, name)) => repo.read_ref(name)?.is_some(),
        None => true,
    };
    let record = match record {
        Some(record) if exists(&record.tree) || is_rescued && !exists(&task.place.path) => record,
        record => {
            record.map(|record| engine.trash.forget(repo, &record, lock)).transpose()?;
            return set_phase(engine, &task.id, Phase::Ready).map(|()| false);
        }
    };
    engine.trash.finish_removal(&record, lock)?;
    fault::point("cleanup.unregistered");
    let mut is_gone = false;
    if let Some(repo) = repo {
        let tip = repo.tip(&task.branch)?;
        let may_go =
            !keep_branch && tip.is_some() && tip == record.branch_tip && repo.checkouts_of(&task.branch)?.is_empty();
        is_gone = tip.is_none() || may_go && repo.move_branch(&task.branch, tip.as_ref(), None).is_ok();
        repo.clear_stale_lock(&task.branch.to_ref());
    }
    fault::point("cleanup.branch_deleted");
    engine.forget_task(task).map(|()| is_gone)
}

fn set_phase(engine: &Engine, id: &TaskId, phase: Phase) -> Result<()> {
    engine.store.update(|state| state.task_mut(id).map(|task| task.phase = phase))
}

/// `None` if the repository is gone.
pub fn open_if_there(git: &Git, repo: &RepoRef) -> Result<Option<Repo>> {
    match git.open(repo) {
        Err(error) if error.code == Code::NotARepository => Ok(None),
        opened => opened.map(Some),
    }
}

pub fn require_no_job(state: &State, task: &Task) -> Result<()> {
    let Some(job) = state.open_job(&task.id) else { return Ok(()) };
    let error = error!(
        ActiveJobExists,
        "{} has the {} merge {}. Let it land, or resolve or cancel it with worktree_queue, then try again.",
        task.id,
        job.merge_state(),
        job.id
    );
    Err(error.with("job_id", &job.id))
}

pub fn require_unlocked(place: &Place) -> Result<()> {
    match place.lock_reason() {
        Some(reason) => bail!(
            TaskBusy,
            "{} is locked by `git worktree lock` ({}). To remove it, first run `git worktree unlock {}`.",
            place.path,
            if reason.is_empty() { "no reason given".into() } else { inert(&reason) },
            shell_word(&place.path.to_string_lossy())
        ),
        None => Ok(()),
    }
}

/// A task with no work yet counts as merged, but somebody is about to use it.
fn require_used(state: &State, repo: Option<&Repo>, task: &Task) -> Result<()> {
    let Some(repo) = repo.filter(|_| task.place.exists()) else {
        bail!(NotFound, "It is orphaned, and its folder may come back. Name it to remove it.");
    };
    let was_merged = task.landed
        || state.last_job(&task.id).is_some_and(|job| !job.sync && job.merge_state() == MergeState::NoChanges);
    if !was_merged && repo.tip(&task.branch)?.as_ref() == Some(&task.base_commit) {
        bail!(UnmergedWork, "It is new: it has no commits and was never merged. Merge it, or name it to remove it.");
    }
    Ok(())
}

fn unmerged_tips(state: &State, repo: &Repo, task: &Task, holdings: &Holdings) -> Result<Vec<Oid>> {
    let mut unmerged = Vec::new();
    for tip in repo.tip(&task.branch)?.iter().chain(&holdings.anchors.live).collect::<BTreeSet<_>>() {
        if !is_merged(state, repo, task, tip)? {
            unmerged.push(tip.clone());
        }
    }
    Ok(unmerged)
}

fn unmerged_work(repo: Option<&Repo>, task: &Task, holdings: &Holdings, tips: &[Oid]) -> Result<Error> {
    let mut commits = Vec::new();
    if let Some(repo) = repo.filter(|_| !tips.is_empty()) {
        let landed = repo.tip(&task.integration)?;
        commits = repo.describe_commits(tips, &landed.iter().chain([&task.base_commit]).collect::<Vec<_>>())?;
    }
    let error = error!(
        UnmergedWork,
        "{} has work that is not merged: {}. Merge it first, or move it to the trash with force: true and acknowledge: true.",
        task.id,
        holdings.describe(&commits)
    );
    Ok(error.with("commits", commits).with("files", &holdings.uncommitted))
}
