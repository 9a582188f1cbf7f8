//! Scenes: detached checkouts in which a real `git merge` runs, and stays if it conflicts.

use std::sync::Arc;

use super::conflict;
use super::land::{Landing, Prepared, message};
use crate::api::{JobId, Oid, TrashKind, random_id};
use crate::checkout::layout::repo_folder;
use crate::checkout::loss::inspect;
use crate::checkout::{Removal, Thoroughness, make, unmake};
use crate::engine::Engine;
use crate::error::Result;
use crate::git::{Git, Head, Place, Repo};
use crate::store::{Conflict, Job, LaneLock, Provisions};
use crate::sys::fs::exists;
use crate::tasks::cleanup::{open_if_there, require_unlocked};
use crate::tasks::restore::source;
use crate::tasks::warm_up::refill_spares;
use crate::{fault, upkeep};

pub fn merge(landing: &Landing, repo: &Repo, ours: &Oid, theirs: &Oid) -> Result<Prepared> {
    let (engine, job) = (landing.engine, landing.job);
    let head = Head { branch: None, tip: Some(ours.clone()) };
    let state = engine.store.read()?;
    let scene = match &state.job(&job.id)?.scene {
        // The branch moved since the merge in it was committed, so that is merged again.
        Some(place) => {
            let scene = repo.worktree(place)?;
            scene.switch_files(scene.head()?.commit()?, ours)?;
            scene.detach_head(ours)?;
            scene
        }
        None => {
            let name = random_id("scene");
            let path = engine.config.worktree_root.join(repo_folder(&repo.at)).join(".scenes").join(&name);
            let place = Place { path: path.into(), admin: repo.at.admin_for(&name) };
            engine.store.update(|state| state.job_mut(&job.id).map(|job| job.scene = Some(place.clone())))?;
            fault::point("scene.intended");
            let task = state.task(&job.task)?;
            make(&engine.spares, &engine.store.locks, &source(repo, &task.place)?, &place, &head)?;
            refill_spares(engine, &repo.git.rights, task);
            repo.worktree(&place)?
        }
    };
    let conflict = conflict::start(&scene, ours, theirs, &message(job))?;
    fault::point("scene.merged");
    if !conflict.files.is_empty() {
        return Ok(Prepared::Conflict(conflict));
    }
    scene.run_hook("pre-merge-commit", &[])?;
    scene.commit_index(&head, Some(theirs), &message(job)).map(Prepared::Commit)
}

pub fn discard_unseen(engine: &Engine, job: &JobId, lock: &LaneLock) -> Result<()> {
    if let Some(place) = &engine.store.read()?.job(job)?.scene {
        unmake(&engine.store.locks, &lock.lane.repo, place)?;
        engine.remove_empty_parents(&place.path)?;
    }
    Ok(())
}

/// How to tell whether a scene holds anything that is not safe elsewhere.
pub enum Worth<'a> {
    /// Its merge was committed, and has or has not landed.
    Landed(bool),
    Dropped(&'a Conflict),
}

/// Moves a scene that somebody was told about to the trash. Returns its restore id if they left something in it.
pub fn dispose(engine: &Arc<Engine>, git: &Git, job: &Job, worth: Worth, _: &LaneLock) -> Result<Option<String>> {
    let Some(place) = &job.scene else { return Ok(None) };
    let id = place.name();
    let lock = engine.lock_task(&id, git)?;
    let record = match engine.trash.find(&id)? {
        Some(moved) if !exists(&place.path) => engine.trash.finish_removal(&moved, &lock).map(|()| moved)?,
        None if !exists(&place.path) && !exists(&place.admin) => return Ok(None),
        _ => {
            require_unlocked(place)?;
            let (repo, provisions) = (open_if_there(git, &job.lane.repo)?, &Provisions::default());
            let mut holdings = inspect(&engine.scanner, repo.as_ref(), place, provisions)?;
            let merged = match (worth, repo.as_ref().filter(|_| place.exists())) {
                (Worth::Landed(has_landed), _) => has_landed && !holdings.has_unfinished_work(),
                (Worth::Dropped(conflict), Some(repo)) => {
                    let scene = repo.worktree(place)?;
                    conflict::is_untouched(&scene, conflict, &*engine.scanner.scan(&scene, Thoroughness::Full)?)
                }
                (Worth::Dropped(_), None) => !exists(&place.path),
            };
            if merged {
                holdings.uncommitted.clear();
            }
            let (kind, name, branch, holdings) = (TrashKind::Scene, &job.task_name, None, &holdings);
            let removal = Removal {
                id: &id,
                kind,
                name,
                repo: &job.lane.repo,
                place,
                branch,
                holdings,
                provisions,
                merged,
                task: None,
            };
            engine.trash.put(repo.map(|repo| repo.uninterrupted()).as_ref(), &removal, &lock)?
        }
    };
    drop(lock);
    engine.remove_empty_parents(&place.path)?;
    fault::point("scene.removed");
    upkeep::after_removal(engine, place);
    Ok((!record.entry.merged || record.entry.saved_total > 0).then_some(id))
}
