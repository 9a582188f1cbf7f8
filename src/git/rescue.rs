//! Keeps alive the objects that only one worktree refers to, once git no longer knows that worktree.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::worktree::as_oid;
use super::{Index, Repo};
use crate::api::{Oid, RawPath};
use crate::error::Result;
use crate::sys::fs::walk;

/// The commits that a worktree's git directory holds on to.
#[derive(Default)]
pub struct Anchors {
    /// HEAD, an operation under way, and the worktree's private refs.
    pub live: BTreeSet<Oid>,
    /// Where HEAD has been.
    pub past: BTreeSet<Oid>,
}

fn oids_in(file: &Path) -> Vec<Oid> {
    let text = fs::read(file).unwrap_or_default();
    String::from_utf8_lossy(&text).lines().flat_map(|line| line.split(' ').take(2).filter_map(as_oid)).collect()
}

impl Repo {
    pub fn anchors(&self, admin: &Path) -> Result<Anchors> {
        const OPERATIONS: [&str; 6] = [
            "MERGE_HEAD",
            "MERGE_AUTOSTASH",
            "rebase-merge/orig-head",
            "rebase-merge/autostash",
            "rebase-apply/orig-head",
            "rebase-apply/autostash",
        ];
        let mut anchors = Anchors::default();
        anchors.live.extend(self.head_at(admin)?.tip);
        anchors.live.extend(OPERATIONS.iter().flat_map(|file| oids_in(&admin.join(file))));
        if self.settings.has_ref_files() {
            anchors.live.extend(walk(&admin.join("refs")).flatten().flat_map(|file| oids_in(file.path())));
            anchors.past.extend(oids_in(&admin.join("logs/HEAD")));
        } else {
            let git = || self.command_in(&self.settings, admin, &self.git.scratch);
            let private = ["refs/worktree", "refs/rewritten", "refs/bisect"];
            let refs = git()?.args(["for-each-ref", "--format=%(objectname)"]).args(private).line()?;
            anchors.live.extend(refs.lines().filter_map(as_oid));
            let reflog = git()?.args(["rev-list", "--walk-reflogs", "--ignore-missing", "HEAD", "--"]).line()?;
            anchors.past.extend(reflog.lines().filter_map(as_oid));
        }
        // A reflog outlives commits that were pruned, and a private ref may name any object.
        anchors.live.retain(|oid| self.tree_of(oid).is_ok());
        anchors.past.retain(|oid| self.tree_of(oid).is_ok());
        Ok(anchors)
    }

    /// A commit from which all of `commits`, and what `index` has staged at `paths`, can be reached.
    pub fn rescue_commit(&self, commits: &[Oid], staged: Option<(&Index, &[RawPath])>) -> Result<Option<Oid>> {
        let entries = staged.iter().flat_map(|(index, paths)| paths.iter().flat_map(|path| index.stages(path)));
        let blobs: BTreeSet<Oid> = entries.filter(|entry| !entry.is_submodule()).map(|entry| entry.oid()).collect();
        if blobs.is_empty() && commits.len() <= 1 {
            return Ok(commits.first().cloned());
        }
        let listing: String = blobs.iter().map(|blob| format!("100644 blob {blob}\t{blob}\n")).collect();
        let tree = self.command()?.args(["mktree", "--missing"]).input(listing).oid()?;
        let message = "Keep a removed worktree's commits and staged files\n\nThis commit is not meant to be merged.";
        // Unsigned, as it is no part of any history and a broken signer must not block a cleanup.
        self.write_commit(&tree, &commits.iter().collect::<Vec<_>>(), message, false).map(Some)
    }
}
