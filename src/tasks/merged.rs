//! Whether commits are safe elsewhere. It is worked out from git each time, never read from a job.

use crate::api::Oid;
use crate::error::Result;
use crate::git::{Repo, TreeMerge};
use crate::store::{State, Task};

/// How far along a branch to look for a squash, and at how many of those steps to try a whole merge.
const STEPS_COMPARED: usize = 200;
const STEPS_MERGED: usize = 5;

pub fn is_merged(state: &State, repo: &Repo, task: &Task, commit: &Oid) -> Result<bool> {
    let is_on = |tip: Option<Oid>| tip.map_or(Ok(false), |tip| repo.contains(&tip, commit));
    if *commit == task.base_commit || is_on(repo.tip(&task.integration)?)? || repo.is_on_a_users_branch(commit)? {
        return Ok(true);
    }
    let source = task.source_ref.as_ref().map(|name| repo.read_ref(name)).transpose()?.flatten();
    let main_branch = || {
        repo.head_at(&repo.at.common)
            .map(|head| head.tip.filter(|_| head.branch.is_some_and(|branch| !branch.is_ours())))
    };
    let Some(source) = source.map_or_else(main_branch, |source| Ok(Some(source)))? else { return Ok(false) };
    if has_reached(repo, commit, &source)? {
        return Ok(true);
    }
    // Later tasks may have rewritten its lines before the whole branch was squashed and deleted.
    match state.integration(&task.lane()).and_then(|record| record.landed.clone()) {
        Some(landed) if repo.has_object(&landed)? && is_on(Some(landed.clone()))? => {
            has_reached(repo, &landed, &source)
        }
        _ => Ok(false),
    }
}

/// Whether `branch` has `work`: as commits, or squashed or rebased, now or at an earlier step.
pub fn has_reached(repo: &Repo, work: &Oid, branch: &Oid) -> Result<bool> {
    let Some(fork) = repo.merge_bases(work, branch)?.pop() else { return Ok(false) };
    let changed = repo.paths_between(&fork, work)?;
    if changed.is_empty() {
        return Ok(true);
    }
    let touches =
        |from: &Oid, to: &Oid| Ok(repo.paths_between(from, to)?.iter().any(|path| changed.binary_search(path).is_ok()));
    let is_touched: Result<bool> = touches(&fork, branch);
    if !is_touched? {
        return Ok(false);
    }
    if !touches(work, branch)? || adds_nothing(repo, work, branch)? {
        return Ok(true);
    }
    for (at, step) in repo.steps_touching(branch, &fork, &changed)?.iter().take(STEPS_COMPARED).enumerate() {
        if !touches(work, step)? || at < STEPS_MERGED && adds_nothing(repo, work, step)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn adds_nothing(repo: &Repo, work: &Oid, commit: &Oid) -> Result<bool> {
    Ok(matches!(repo.try_merge(commit, work, None)?, TreeMerge::Clean(tree) if tree == repo.tree_of(commit)?))
}
