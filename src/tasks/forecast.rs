//! What a merge would meet now. It changes no index, ref or file.

use std::collections::BTreeSet;

use super::footprint::Footprint;
use super::guard;
use crate::api::{Overlap, RawPath};
use crate::checkout::Scan;
use crate::engine::Engine;
use crate::error::Result;
use crate::git::{Edit, FileStatus, Repo, Scratch, TreeChange, TreeMerge, Worktree};
use crate::store::{State, Task};
use crate::sys::parallel_map;

/// `None` if git cannot say without a real merge.
pub fn conflicts(worktree: &Worktree, task: &Task, scan: &Scan, footprint: &Footprint) -> Result<Option<Vec<RawPath>>> {
    let (repo, Footprint { tip, target, forks, ahead }) = (worktree.repo, footprint);
    let unmerged: Vec<_> =
        scan.changes.iter().filter(|change| change.is_unmerged()).map(|change| change.path.clone()).collect();
    let uncommitted: Vec<&FileStatus> = scan.work(&task.provisions).collect();
    if !unmerged.is_empty() || *ahead == 0 && uncommitted.is_empty() || forks.contains(target) {
        return Ok(Some(unmerged));
    }
    if let [fork] = &forks[..] {
        let mut mine = repo.changes_between(fork, tip)?;
        mine.extend(uncommitted.iter().flat_map(|change| as_tree_changes(change)));
        let theirs = repo.changes_between(fork, target)?;
        if !may_disturb(&mine, &theirs) && !may_disturb(&theirs, &mine) {
            return Ok(Some(Vec::new()));
        }
    }
    // A sync that is resolved and not yet committed has the other side as its second parent.
    let merging = worktree.merge_head();
    let verdict = match scan.head.tip.as_ref().filter(|_| !uncommitted.is_empty() || merging.is_some()) {
        None => repo.try_merge(target, tip, None)?,
        Some(head) => {
            let (scratch, tree) = snapshot(worktree, task, scan)?;
            let trial = scratch.trial_commit(&tree, &[head].into_iter().chain(&merging).collect::<Vec<_>>())?;
            repo.try_merge(target, &trial, Some(&scratch))?
        }
    };
    Ok(match verdict {
        TreeMerge::Clean(_) => Some(Vec::new()),
        TreeMerge::Conflicted(files) => Some(files),
        TreeMerge::Undecided => None,
    })
}

/// The tree that a collect would commit, written nowhere that lasts.
pub fn snapshot<'r>(worktree: &Worktree<'r>, task: &Task, scan: &Scan) -> Result<(Scratch<'r>, crate::api::Oid)> {
    let refused = guard::objections(worktree, scan.work(&task.provisions))?;
    let is_left_out = |change: &&FileStatus| {
        task.provisions.hides(change) || change.is_new() && change.path.is_within_any(refused.keys())
    };
    let (excluded, included): (Vec<_>, Vec<_>) = scan.changes.iter().partition(is_left_out);
    let scratch = worktree.traceless()?;
    let tree = scratch.tree(scan.head.commit()?, &included, &excluded)?;
    Ok((scratch, tree))
}

fn as_tree_changes(change: &FileStatus) -> impl Iterator<Item = TreeChange> {
    let edits = [
        Some(Edit::Changed),
        change.is_new().then_some(Edit::Added),
        change.code.contains(&b'D').then_some(Edit::Deleted),
    ];
    edits.into_iter().flatten().map(|edit| TreeChange { path: change.path.clone(), edit })
}

/// Whether `other` touches a path of `one` or something below it, or adds to a folder that `one` may have renamed.
fn may_disturb(one: &[TreeChange], other: &[TreeChange]) -> bool {
    let paths: BTreeSet<&RawPath> = one.iter().map(|change| &change.path).collect();
    let thinned: BTreeSet<RawPath> =
        one.iter().filter(|change| change.edit == Edit::Deleted).flat_map(|change| change.path.folders()).collect();
    other.iter().any(|TreeChange { path, edit }| {
        paths.contains(path)
            || path.folders().any(|folder| paths.contains(&folder) || *edit == Edit::Added && thinned.contains(&folder))
    })
}

/// The other tasks of the same branch that have changed any of `paths`. One that cannot be read is left out.
pub fn overlaps(engine: &Engine, state: &State, repo: &Repo, task: &Task, paths: &BTreeSet<RawPath>) -> Vec<Overlap> {
    let is_rival = |other: &&Task| other.id != task.id && other.integration == task.integration && !paths.is_empty();
    let rivals: Vec<&Task> = state.tasks_of(&task.repo).filter(is_rival).collect();
    let shared = |other: &&Task| -> Result<Overlap> {
        let uncommitted = engine.scanner.changed_among(&other.worktree(repo)?, paths)?;
        let uncommitted =
            uncommitted.into_iter().filter(|change| !other.provisions.hides(change)).map(|change| change.path);
        let committed =
            Footprint::of(repo, other)?.committed(repo, other)?.into_iter().filter(|path| paths.contains(path));
        Ok(other.overlap(uncommitted.chain(committed).collect()))
    };
    parallel_map(&rivals, 2, shared).into_iter().flatten().filter(|overlap| !overlap.files.is_empty()).collect()
}

impl Task {
    pub(super) fn overlap(&self, files: BTreeSet<RawPath>) -> Overlap {
        Overlap { worktree_id: self.id.clone(), task: self.name.clone(), files: files.into_iter().collect() }
    }
}
