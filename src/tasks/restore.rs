//! Brings back what the trash holds, as it was.

use super::cleanup::open_if_there;
use super::create::{furnish, publish};
use super::{naming, warm_up};
use crate::api::{Branch, CreateResult, RepoParams, TrashListing};
use crate::checkout::{TrashRecord, make, unmake};
use crate::engine::{Call, Engine};
use crate::error::{Code, Result};
use crate::git::{Head, Place, Repo, Worktree};
use crate::store::{Phase, State, Task, TaskLock};
use crate::sys::fs::{exists, remove_tree};
use crate::{bail, error, fault};

/// Newest first.
pub fn list(call: &Call, params: RepoParams) -> Result<TrashListing> {
    let repo = match call.locate(params.repo_path.as_ref()) {
        Err(_) if call.is_person() && params.repo_path.is_none() => None,
        located => Some(located?.0.at),
    };
    let records = call.engine.trash.all().into_iter().rev();
    let shown = records.filter(|record| repo.as_ref().is_none_or(|repo| repo.common == record.repo.common));
    Ok(TrashListing { entries: shown.map(|record| record.entry).collect() })
}

pub fn restore(call: &Call, id: &str) -> Result<CreateResult> {
    let engine = &call.engine;
    let event = engine.log.event("restore");
    call.admit(&engine.trash.get(id)?.repo)?;
    let lock = call.lock_task(id)?;
    let record = engine.trash.get(id)?;
    let repo = open_if_there(&call.git, &record.repo)?.map(|repo| repo.uninterrupted());
    let restored = match &record.task {
        Some(task) => restore_task(call, repo.as_ref(), &record, task.clone(), &lock)?,
        None => restore_folder(engine, repo.as_ref(), &record, &lock)?,
    };
    event.field("repo", &record.repo.root).field("task", &record.entry.task).field("id", id).end("ok");
    Ok(restored)
}

fn restore_task(
    call: &Call,
    repo: Option<&Repo>,
    record: &TrashRecord,
    mut task: Task,
    lock: &TaskLock,
) -> Result<CreateResult> {
    let engine = &call.engine;
    let from_files = exists(&record.tree);
    task.phase = Phase::Restoring { from_files };
    engine.store.update(|state| {
        if state.tasks.iter().any(|other| other.id == task.id) {
            bail!(TaskBusy, "{} is still being removed. Try again in a moment.", task.id);
        }
        if !task.landed {
            naming::require_capacity(state, &engine.config)?;
        }
        find_room(engine, state, repo, record, &mut task)?;
        state.integration_mut(&task.lane());
        state.tasks.push(task.clone());
        Ok(())
    })?;
    fault::point("restore.intended");
    let mut notes = Vec::new();
    let mut rebuilt = Ok(());
    if !from_files {
        rebuilt = check_out_again(call, repo, record, &mut task, &mut notes)
            .and_then(|()| forget(engine, repo, record, &mut notes, lock));
    }
    conclude(engine, repo, &mut task, lock)?;
    rebuilt?;
    if Some(&task.branch) != record.entry.branch.as_ref() {
        notes.push("Its old name is in use, so it has a new branch and folder.".into());
    }
    warm_up::after_create(call, &task);
    Ok(CreateResult::Restored(task.created(notes)))
}

/// Keeps the task's branch, folder and ports unless something else has taken them since.
fn find_room(engine: &Engine, state: &State, repo: Option<&Repo>, record: &TrashRecord, task: &mut Task) -> Result<()> {
    if state.tasks.iter().any(|other| other.port_base == task.port_base) {
        task.port_base = state.free_port_base();
    }
    let Some(repo) = repo else { return require_vacant(&task.place) };
    let is_own_branch = match repo.tip(&task.branch)? {
        Some(tip) => Some(tip) == record.branch_tip && repo.checkouts_of(&task.branch)?.is_empty(),
        None => naming::is_free(repo, &task.branch)?,
    };
    if is_own_branch && !naming::is_recorded(state, repo, &task.branch) && !exists(&task.place.path) {
        return Ok(());
    }
    // These have the old path or branch written inside them.
    let trashed = Place { path: record.tree.clone(), admin: record.admin().into() };
    if trashed.suspended_branch().is_some() || exists(&trashed.admin.join("modules")) {
        bail!(
            TaskExists,
            "{} needs its old folder {} and branch {}, which are in use. Clean up what is there, then try again.",
            task.id,
            task.place.path,
            task.branch
        );
    }
    (task.branch, task.place.path) = naming::allocate(state, &engine.config, repo, &task.session, &task.name)?;
    Ok(())
}

fn require_vacant(place: &Place) -> Result<()> {
    if exists(&place.path) || exists(&place.admin) {
        bail!(
            TaskExists,
            "Something else is now at {}, or has its name in git. Move that away, then try again.",
            place.path
        );
    }
    Ok(())
}

/// Its files were purged, as commits held them all.
fn check_out_again(
    call: &Call,
    repo: Option<&Repo>,
    record: &TrashRecord,
    task: &mut Task,
    notes: &mut Vec<String>,
) -> Result<()> {
    let repo = require_repo(repo, record)?;
    let tip = record.branch_tip.as_ref().unwrap_or(&task.base_commit).clone();
    if repo.tip(&task.branch)?.is_none() {
        repo.move_branch(&task.branch, None, Some(&tip))?;
    }
    let (source, head) = (source(repo, &task.source)?, Head { branch: Some(task.branch.clone()), tip: Some(tip) });
    match furnish(call, &source, task, &head, notes) {
        Err(error) if error.code == Code::SetupFailed => notes.push(error.to_string()),
        furnished => furnished?,
    }
    Ok(())
}

/// After a fresh checkout. The rescue ref stays if it keeps more than that brought back.
fn forget(
    engine: &Engine,
    repo: Option<&Repo>,
    record: &TrashRecord,
    notes: &mut Vec<String>,
    lock: &TaskLock,
) -> Result<()> {
    let mut record = record.clone();
    if let Some((repo, name)) = repo.zip(record.entry.rescue_ref.clone())
        && !record.entry.merged
        && repo.read_ref(&name)? != record.branch_tip
    {
        notes.push(format!("Its folder was already gone. What else it referred to stays under {name}."));
        record.entry.rescue_ref = None;
    }
    remove_tree(&record.admin())?;
    engine.trash.forget(repo, &record, lock)
}

/// Ends a restore, whoever began it. Files are moved the rest of the way; an unfinished checkout is undone.
pub fn conclude(engine: &Engine, repo: Option<&Repo>, task: &mut Task, lock: &TaskLock) -> Result<()> {
    match engine.trash.find(&task.id)? {
        None => {}
        Some(record) if task.phase == (Phase::Restoring { from_files: true }) => {
            put_back(engine, repo, &record, &task.place, Some(&task.branch), lock)?
        }
        Some(_) => {
            unmake(&engine.store.locks, &task.repo, &task.place)?;
            return engine.forget_task(task);
        }
    }
    publish(engine, task)
}

fn put_back(
    engine: &Engine,
    repo: Option<&Repo>,
    record: &TrashRecord,
    place: &Place,
    branch: Option<&Branch>,
    lock: &TaskLock,
) -> Result<()> {
    if let Some(((repo, branch), tip)) = repo.zip(branch).zip(record.branch_tip.as_ref())
        && repo.tip(branch)?.is_none()
    {
        repo.move_branch(branch, None, Some(tip))?;
    }
    engine.trash.take_back(record, place, lock)?;
    if let Some(repo) = repo.filter(|_| place.exists() && branch != record.entry.branch.as_ref()) {
        let worktree = repo.worktree(place)?;
        match (branch, &record.head) {
            _ if worktree.head()?.branch != record.entry.branch => {}
            (Some(branch), _) => worktree.attach_head(branch)?,
            (None, Some(commit)) => worktree.detach_head(commit)?,
            (None, None) => {}
        }
    }
    fault::point("restore.registered");
    engine.trash.forget(repo, record, lock)
}

/// A scene or a long-lived worktree. It is detached if its branch has moved on, or is checked out elsewhere.
fn restore_folder(engine: &Engine, repo: Option<&Repo>, record: &TrashRecord, lock: &TaskLock) -> Result<CreateResult> {
    let (place, open) = (&record.place, require_repo(repo, record)?);
    // An earlier attempt may have moved the files and not yet their git directory.
    let is_half_back = !exists(&record.tree) && exists(&record.admin()) && place.is_linked_back();
    if !is_half_back {
        require_vacant(place)?;
    }
    let mut branch = record.entry.branch.as_ref();
    if let Some(name) = branch {
        let has_moved = open.tip(name)?.is_some_and(|tip| Some(tip) != record.branch_tip);
        branch =
            branch.filter(|_| !has_moved).filter(|_| open.checkouts_of(name).is_ok_and(|holders| holders.is_empty()));
    }
    if is_half_back || exists(&record.tree) {
        put_back(engine, repo, record, place, branch, lock)?;
    } else {
        if let Some(branch) = branch.filter(|branch| open.tip(branch).is_ok_and(|tip| tip.is_none())) {
            open.move_branch(branch, None, record.branch_tip.as_ref())?;
        }
        let head = Head { branch: branch.cloned(), tip: record.head.clone().or(record.branch_tip.clone()) };
        make(&engine.spares, &engine.store.locks, &source(open, place)?, place, &head)
            .inspect_err(|_| drop(unmake(&engine.store.locks, &record.repo, place)))?;
        forget(engine, repo, record, &mut Vec::new(), lock)?;
    }
    Ok(CreateResult::RestoredFolder { id: record.id().into(), path: place.path.clone() })
}

fn require_repo<'r>(repo: Option<&'r Repo>, record: &TrashRecord) -> Result<&'r Repo> {
    repo.ok_or_else(|| {
        error!(NotARepository, "The repository at {} is gone. Bring it back and try again.", record.repo.root)
    })
}

/// The checkout that a worktree came from, or else the main one.
pub fn source<'r>(repo: &'r Repo, place: &Place) -> Result<Worktree<'r>> {
    let main = Place { path: repo.at.root.clone(), admin: repo.at.common.clone() };
    repo.worktree(if place.exists() { place } else { &main })
}
