//! `worktree_remove`: decides whether a long-lived worktree may go, and hands it to the trash.

use crate::api::projects::{RemoveParams, RemovedWorktree};
use crate::api::{Oid, RawPath, TrashKind, random_id};
use crate::checkout::loss::{Holdings, inspect};
use crate::checkout::{Removal, TrashRecord};
use crate::engine::{Call, Engine};
use crate::error::{Error, Result};
use crate::git::{Place, Registered, Repo};
use crate::store::Provisions;
use crate::sys::fs::{exists, resolve};
use crate::tasks::cleanup::require_unlocked;
use crate::tasks::list::others;
use crate::{bail, error, upkeep};

pub fn remove(call: &Call, params: RemoveParams) -> Result<RemovedWorktree> {
    call.require_write()?;
    refuse_task(call, &params.path)?;
    let (engine, path) = (&call.engine, RawPath::from(call.admit_path(&params.path)?));
    let (repo, _) = call.locate(params.repo_path.as_ref().or(path.is_dir().then_some(&path)))?;
    let event = engine.log.event("remove").field("repo", &repo.at.root).field("path", &path);
    let _folder = call.lock_task(&path.to_string())?;
    let place = removable(call, &repo, &path)?;

    let half_removed = engine.trash.all().into_iter().rfind(|record| record.place == place && !exists(&path));
    let record = match half_removed {
        Some(record) => engine.trash.finish_removal(&record, &call.lock_task(record.id())?).map(|()| record)?,
        None => move_to_trash(call, &repo, &place, params.force)?,
    };
    event.field("id", record.id()).field("saved", record.entry.saved_total).end("removed");
    mark_trashed(engine, &path)?;
    engine.announce_change();
    upkeep::after_removal(engine, &place);
    Ok(RemovedWorktree { entry: record.entry })
}

/// Before the gate, as tasks lie outside the caller's folder.
fn refuse_task(call: &Call, path: &RawPath) -> Result<()> {
    let (state, path) = (call.engine.store.read()?, resolve(&call.caller.cwd.join(path)));
    let Some(task) = state.tasks.iter().find(|task| *task.place.path == path) else { return Ok(()) };
    call.admit(&task.repo)?;
    let error = error!(InvalidParams, "That is a task's worktree. Use worktree_cleanup with worktree_id {}.", task.id);
    Err(error.with("worktree_id", &task.id))
}

fn removable(call: &Call, repo: &Repo, path: &RawPath) -> Result<Place> {
    let all = repo.at.worktrees();
    let Some(Registered { place, is_main }) = all.iter().find(|known| known.place.path == *path) else {
        bail!(NotFound, "{path} is not the top of a worktree of {}. worktree_list shows them.", repo.at.root);
    };
    if *is_main {
        bail!(InvalidParams, "{path} is the main checkout, which is never removed. Name a linked worktree.");
    }
    if !others(&*call.engine.store.read()?, repo).iter().any(|other| other.path == *path) {
        bail!(InvalidParams, "{path} belongs to the merge queue. Use worktree_queue to resolve or cancel its job.");
    }
    if exists(path) && !place.is_linked_back() {
        bail!(NotFound, "{path} is no longer the worktree that git records there. Run `git worktree repair`.");
    }
    if let Some(inner) = all.iter().find(|other| other.place != *place && other.place.path.is_within(path)) {
        bail!(InvalidParams, "{path} holds another worktree, {}. Remove that first.", inner.place.path);
    }
    if resolve(&call.caller.cwd).starts_with(path) {
        bail!(InvalidParams, "This session works in {path}. Remove it from a session in another folder.");
    }
    require_unlocked(place)?;
    Ok(place.clone())
}

fn move_to_trash(call: &Call, repo: &Repo, place: &Place, force: bool) -> Result<TrashRecord> {
    let (engine, state) = (&call.engine, call.engine.store.read()?);
    let birth = state.projects.folders.get(&place.path).and_then(|folder| folder.birth.as_ref());
    let provisions = birth.filter(|birth| birth.admin == place.admin).map(|birth| birth.provisions.clone());
    let provisions: &Provisions = &provisions.unwrap_or_default();
    let holdings = &inspect(&engine.scanner, Some(repo), place, provisions)?;
    let head = repo.head_at(&place.admin)?;
    let mut stranded = Vec::new();
    for commit in
        holdings.anchors.live.iter().filter(|commit| head.branch.is_none() || head.tip.as_ref() != Some(commit))
    {
        stranded.extend((!repo.is_on_a_users_branch(commit)?).then(|| commit.clone()));
    }
    let merged = stranded.is_empty() && !holdings.has_unfinished_work();
    if !(merged || force) {
        return Err(unfinished_work(repo, place, holdings, &stranded)?);
    }
    call.git.cancel.check()?;
    let (id, branch) = (&random_id("removed"), head.branch.as_ref());
    let name = &branch.map_or_else(|| RawPath::from(place.path.name()).to_string(), ToString::to_string);
    let kind = TrashKind::Worktree;
    let removal = Removal { id, kind, name, repo: &repo.at, place, branch, holdings, provisions, merged, task: None };
    engine.trash.put(Some(&repo.uninterrupted()), &removal, &call.lock_task(id)?)
}

fn unfinished_work(repo: &Repo, place: &Place, holdings: &Holdings, stranded: &[Oid]) -> Result<Error> {
    let mut commits = Vec::new();
    if !stranded.is_empty() {
        let branches = repo.refs_under("refs/heads/")?;
        commits = repo.describe_commits(stranded, &branches.iter().map(|(_, tip)| tip).collect::<Vec<_>>())?;
    }
    let (path, work) = (&place.path, holdings.describe(&commits));
    let advice = "Put it on a branch, or move it to the trash with force: true.";
    let error = error!(UnmergedWork, "{path} has work that is on no branch of yours: {work}. {advice}");
    Ok(error.with("commits", commits).with("files", &holdings.uncommitted))
}

/// Also drops the records of folders that the trash has let go of.
fn mark_trashed(engine: &Engine, path: &RawPath) -> Result<()> {
    let restorable: Vec<RawPath> = engine.trash.all().into_iter().map(|record| record.place.path).collect();
    engine.store.update(|state| {
        state.projects.folders.retain(|other, folder| {
            folder.trashed |= other == path;
            !folder.trashed || exists(other) || restorable.contains(other)
        });
        Ok(())
    })
}
