//! `worktree_list`

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::footprint::Footprint;
use crate::api::{JobRef, ListParams, Listing, MergeState, OtherWorktree, QueueCounts, RawPath, SceneRow, TaskRow};
use crate::checkout::Thoroughness;
use crate::engine::{Call, Engine};
use crate::error::Result;
use crate::git::{Registered, Repo};
use crate::store::{State, Task};
use crate::sys::parallel_map;

pub fn list(call: &Call, params: ListParams) -> Result<Listing> {
    let (repo, _) = call.locate(params.repo_path.as_ref())?;
    let state = call.engine.store.read()?;
    let count = |wanted| state.jobs_of(&repo.at).filter(|job| job.is_open() && job.merge_state() == wanted).count();
    let scenes = state.jobs_of(&repo.at).filter(|_| params.include_scenes).filter_map(|job| {
        let conflict = job.conflict()?;
        Some(SceneRow {
            job_id: job.id.clone(),
            worktree_id: job.task.clone(),
            path: conflict.path.clone(),
            conflict_files: conflict.paths(),
        })
    });
    let listing = Listing {
        repo_root: repo.at.root.clone(),
        worktrees: rows(&call.engine, &state, &repo),
        others: others(&*call.engine.store.read()?, &repo),
        scenes: scenes.collect(),
        queue: QueueCounts {
            queued: count(MergeState::Queued),
            applying: count(MergeState::Applying),
            conflicted: count(MergeState::Conflicted),
        },
    };
    call.git.cancel.check()?;
    Ok(listing)
}

pub fn rows(engine: &Engine, state: &State, repo: &Repo) -> Vec<TaskRow> {
    let tasks: Vec<&Task> = state.tasks_of(&repo.at).collect();
    let (mut rows, touched): (Vec<_>, Vec<_>) =
        parallel_map(&tasks, 1, |task| row(engine, state, repo, task)).into_iter().unzip();
    let mut touched_by: HashMap<_, Vec<usize>> = HashMap::new();
    for (at, paths) in touched.iter().enumerate() {
        paths.iter().for_each(|path| touched_by.entry((&tasks[at].integration, path)).or_default().push(at));
    }
    for (at, row) in rows.iter_mut().enumerate() {
        let mut shared: BTreeMap<usize, BTreeSet<RawPath>> = BTreeMap::new();
        for path in &touched[at] {
            for other in touched_by[&(&tasks[at].integration, path)].iter().filter(|other| **other != at) {
                shared.entry(*other).or_default().insert(path.clone());
            }
        }
        row.overlaps = shared.into_iter().map(|(other, files)| tasks[other].overlap(files)).collect();
    }
    rows
}

/// With the paths that the task has changed and not landed.
fn row(engine: &Engine, state: &State, repo: &Repo, task: &Task) -> (TaskRow, BTreeSet<RawPath>) {
    let mut row = TaskRow {
        info: task.info(),
        dirty: false,
        ahead: 0,
        busy: engine.store.locks.lease_holder(&task.id).is_some(),
        job: state.last_job(&task.id).map(|job| JobRef { job_id: job.id.clone(), state: job.merge_state() }),
        overlaps: Vec::new(),
        error: None,
    };
    let mut touched = BTreeSet::new();
    let mut read = || -> Result<()> {
        let footprint = Footprint::of(repo, task)?;
        row.ahead = footprint.ahead;
        if task.place.exists() {
            let scan = engine.scanner.scan(&repo.worktree(&task.place)?, Thoroughness::Quick)?;
            touched.extend(scan.work(&task.provisions).map(|change| change.path.clone()));
            row.dirty = !touched.is_empty();
            touched.extend(footprint.committed(repo, task)?);
        }
        Ok(())
    };
    if let Err(error) = read() {
        (row.dirty, row.error) = (true, Some(error));
    }
    (row, touched)
}

/// The repository's worktrees that are not ours.
pub fn others(state: &State, repo: &Repo) -> Vec<OtherWorktree> {
    let scenes = state.jobs.iter().filter_map(|job| job.scene.as_ref());
    let verifiers = state.integrations.iter().filter_map(|known| Some(&known.verifier.as_ref()?.place));
    let ours: HashSet<&RawPath> =
        state.tasks.iter().map(|task| &task.place).chain(scenes).chain(verifiers).map(|place| &place.admin).collect();
    let describe = |Registered { place, is_main }| {
        let head = repo.head_at(&place.admin).ok()?;
        Some(OtherWorktree { path: place.path, branch: head.branch, head: head.tip, main: is_main })
    };
    repo.at.worktrees().into_iter().filter(|known| !ours.contains(&known.place.admin)).filter_map(describe).collect()
}
