//! `carry_changes`: the caller's uncommitted work as a commit, with their checkout left as it is.

use super::collect::require_no_operation;
use super::guard;
use crate::api::{LIST_LIMIT, Oid};
use crate::bail;
use crate::checkout::Thoroughness;
use crate::checkout::provision::is_instruction_file;
use crate::engine::Call;
use crate::error::Result;
use crate::git::{FileStatus, Worktree};
use crate::store::Carried;

/// `None` if nothing is uncommitted.
pub fn snapshot(call: &Call, source: &Worktree, base: &Oid) -> Result<Option<Carried>> {
    let repo = source.repo;
    if source.head()?.commit()? != base {
        bail!(
            InvalidParams,
            "carry_changes needs the task to start from your HEAD, which those changes were made to. Leave base_ref out, or set it to HEAD."
        );
    }
    if !source.index_path.exists() {
        return Ok(None);
    }
    let state = call.engine.store.read()?;
    let scratch = source.scratch()?;
    let scan = call.engine.scanner.scan(&scratch.worktree, Thoroughness::Full)?;
    require_no_operation(source, &scan)?;
    let outer = state.tasks_of(&repo.at).find(|task| task.place == source.place);
    // These are copied instead, and so never committed.
    let is_local = |change: &&FileStatus| {
        change.is_untracked() && is_instruction_file(&change.path)
            || outer.is_some_and(|task| task.provisions.hides(change))
    };
    let (local, work): (Vec<_>, Vec<_>) = scan.changes.iter().partition(is_local);
    let advice = "Add them to .gitignore or move them away, or create the task without carry_changes.";
    guard::refuse(guard::objections(source, work.iter().copied())?, advice)?;
    let tree = scratch.tree(base, &work, &local)?;
    let mut files = repo.paths_between(base, &tree)?;
    if files.is_empty() {
        return Ok(None);
    }
    // Tasks that share one snapshot have it as their merge base, and so do not conflict over it.
    let siblings = state
        .tasks
        .iter()
        .filter(|task| task.repo.common == repo.at.common)
        .map(|task| (&task.base_commit, &task.carried));
    let merged = state.jobs_of(&repo.at).map(|job| (&job.base_commit, &job.carried));
    let known = siblings.chain(merged).filter(|(start, _)| *start == base).filter_map(|(_, carried)| carried.as_ref());
    let commit =
        match known.map(|carried| &carried.commit).find(|commit| repo.tree_of(commit).is_ok_and(|found| found == tree))
        {
            Some(commit) => commit.clone(),
            None => repo.commit(&tree, &[base], "Carry uncommitted changes")?,
        };
    let files_total = files.len();
    files.truncate(LIST_LIMIT);
    Ok(Some(Carried { commit, files, files_total }))
}
