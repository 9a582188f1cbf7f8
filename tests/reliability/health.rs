//! What must hold for a repository however its daemons were treated.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::snapshot::files_under;
use crate::support::Repo;

pub fn set<T: Ord>(items: impl IntoIterator<Item = T>) -> BTreeSet<T> {
    items.into_iter().collect()
}

pub fn row_with<'a>(rows: &'a Value, field: &str, wanted: &str) -> Option<&'a Value> {
    rows.as_array().unwrap().iter().find(|row| row[field] == wanted)
}

/// The first-parent steps that a branch has made since `main`, newest first.
pub fn steps(repo: &Repo, branch: &str) -> Vec<String> {
    repo.lines(&["rev-list", "--first-parent", "--ignore-missing", branch, "^main", "--"])
}

/// For when every task has been removed and no daemon runs: git is sound and only these are left.
#[track_caller]
pub fn assert_sound_and_tidy(repo: &Repo, checkouts: usize) {
    assert_eq!(repo.git(&["fsck", "--full", "--strict", "--no-dangling", "--no-progress"]), "");

    let mut locks = files_under(&repo.join(".git"));
    locks.retain(|file| file.extension().is_some_and(|extension| extension == "lock"));
    assert!(locks.is_empty(), "lock files are left: {locks:?}");

    let mut branches = repo.branches();
    branches.retain(|branch| branch != "main" && !branch.starts_with("dsh-wt/integration/"));
    assert!(branches.is_empty(), "branches are left: {branches:?}");

    let records: Vec<_> = repo.join(".git/worktrees").read_dir().into_iter().flatten().collect();
    assert_eq!(records.len() + 1, checkouts, "worktree records are left: {records:?}");
}
