//! Looks at changes, for people: a task's whole patch, and the caller's own uncommitted work.

use super::footprint::Footprint;
use super::forecast::snapshot;
use crate::api::{CheckoutChanges, Diff, RepoParams, StatusParams};
use crate::checkout::Thoroughness;
use crate::checkout::provision::is_instruction_file;
use crate::engine::Call;
use crate::error::Result;

const PATCH_LIMIT: usize = 1 << 20;

pub fn diff(call: &Call, params: StatusParams) -> Result<Diff> {
    let task = call.task(&params.worktree_id)?;
    let repo = call.git.open(&task.repo)?;
    let worktree = task.worktree(&repo)?;
    let scan = call.engine.scanner.scan(&worktree, Thoroughness::Quick)?;
    let (scratch, tree) = snapshot(&worktree, &task, &scan)?;
    let since = match Footprint::of(&repo, &task)?.forks.pop() {
        Some(fork) if repo.contains(&fork, &task.base_commit)? => fork,
        _ => task.base_commit.clone(),
    };
    let patch = scratch.worktree.patch(&since, &tree)?;
    Ok(Diff {
        patch: String::from_utf8_lossy(&patch[..patch.len().min(PATCH_LIMIT)]).into(),
        truncated: patch.len() > PATCH_LIMIT,
    })
}

/// What a task started from the caller's HEAD would lack.
pub fn checkout_changes(call: &Call, params: RepoParams) -> Result<CheckoutChanges> {
    let (repo, place) = call.locate(params.repo_path.as_ref())?;
    let worktree = repo.worktree(&place)?;
    if !worktree.index_path.exists() {
        return Ok(CheckoutChanges { changes: Vec::new() });
    }
    let scan = call.engine.scanner.scan(&worktree, Thoroughness::Quick)?;
    let lacking = scan.changes.iter().filter(|change| !(change.is_untracked() && is_instruction_file(&change.path)));
    Ok(CheckoutChanges { changes: lacking.map(|change| change.to_change()).collect() })
}
