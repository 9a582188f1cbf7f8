//! Makes a worktree, from a spare if one fits. Until it is whole it lies in a hidden folder.

use std::path::PathBuf;

use super::Spares;
use crate::error::Result;
use crate::fault;
use crate::git::{Head, Place, RepoRef, Worktree};
use crate::store::Locks;
use crate::sys::fs::{create_private_dir, parent, remove_tree};

fn staging(place: &Place) -> PathBuf {
    parent(&place.path).join(format!(".{}.new", place.name()))
}

/// `head`'s branch, if any, exists already. Settings that belong to one worktree come from `source`.
/// After a failure, call [`unmake`].
pub fn make(spares: &Spares, locks: &Locks, source: &Worktree, place: &Place, head: &Head) -> Result<()> {
    let (repo, commit, staging) = (source.repo, head.commit()?, staging(place));
    if repo.has_plain_worktrees() {
        let ready = Spares::checkout_in(repo, &staging);
        match spares.claim(repo, commit, &staging) {
            Some(spare) if spare == *commit => {}
            Some(spare) => ready.switch_files(&spare, commit)?,
            None => {
                create_private_dir(ready.path())?;
                ready.check_out(commit)?;
            }
        }
        fault::point("create.checked_out");
        let _bookkeeping = locks.repo(&repo.at)?;
        repo.adopt(&ready, place, head)?;
    } else {
        let bookkeeping = locks.repo(&repo.at)?;
        source.add_sibling(place, &staging, head.branch.as_ref(), commit)?;
        drop(bookkeeping);
        repo.worktree(place)?.check_out(commit)?;
    }
    remove_tree(&staging)?;
    fault::point("create.registered");
    repo.worktree(place)?.run_hook("post-checkout", &[&"0".repeat(commit.len()), commit, "1"])
}

/// Deletes a worktree, whole or not, that nobody was ever told about.
pub fn unmake(locks: &Locks, repo: &RepoRef, place: &Place) -> Result<()> {
    let bookkeeping = locks.repo(repo)?;
    place.unregister(repo)?;
    drop(bookkeeping);
    remove_tree(&staging(place))?;
    remove_tree(&place.path)
}
