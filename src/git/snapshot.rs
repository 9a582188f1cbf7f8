//! Staging and hashing on the side, leaving a checkout's own index as it is.

use bstr::ByteSlice;
use std::fs;
use tempfile::TempDir;

use super::{FileStatus, Git, Limit, Worktree, quoted_line};
use crate::api::{Oid, RawPath};
use crate::error::{IoContext, Result};
use crate::sys::fs::{copy_file, create_private_dir};

/// A checkout with a temporary index or object store, gone when this is dropped.
pub struct Scratch<'r> {
    pub worktree: Worktree<'r>,
    folder: TempDir,
}

impl Git {
    pub fn temporary_folder(&self) -> Result<TempDir> {
        create_private_dir(&self.scratch)?;
        TempDir::new_in(&self.scratch).during("create a folder in", &self.scratch)
    }
}

impl<'r> Worktree<'r> {
    /// With a copy of the index.
    pub fn scratch(&self) -> Result<Scratch<'r>> {
        let folder = self.repo.git.temporary_folder()?;
        let index_path = folder.path().join("index");
        // The copy keeps the time, by which git knows which entries it cannot trust.
        copy_file(&self.index_path, &index_path).during("copy", &self.index_path)?;
        Ok(Scratch { worktree: Worktree { index_path, ..self.clone() }, folder })
    }

    /// With a copy of the index, and writing no object to the repository either.
    pub fn traceless(&self) -> Result<Scratch<'r>> {
        let mut scratch = self.scratch()?;
        scratch.worktree.objects = Some(self.repo.borrow_objects(&scratch.folder.path().join("objects"))?);
        Ok(scratch)
    }

    /// The size that a file would have in a commit.
    pub fn size_after_filters(&self, path: &RawPath, size: u64) -> Result<u64> {
        let filter = self.command()?.args(["check-attr", "-z", "filter", "--"]).arg(path).bytes()?;
        if filter.ends_with_str("\0unspecified\0") {
            return Ok(size);
        }
        let scratch = self.traceless()?;
        let blobs = scratch.worktree.hash_files([path].into_iter(), true)?;
        Ok(scratch.worktree.command()?.args(["cat-file", "-s"]).args(blobs).line()?.parse().unwrap_or(size))
    }

    /// A unified diff between two trees that this checkout can read.
    pub fn patch(&self, old: &Oid, new: &Oid) -> Result<Vec<u8>> {
        let command = self.command()?.config("core.quotePath=false").config("core.bigFileThreshold=1m");
        command.args(["diff-tree", "-p", "-M", "--no-ext-diff", "--no-textconv", old, new]).limit(Limit::Merge).bytes()
    }
}

impl super::Repo {
    /// Makes `objects` a store that can also read everything in this repository's.
    pub(super) fn borrow_objects(&self, objects: &std::path::Path) -> Result<std::path::PathBuf> {
        create_private_dir(&objects.join("info"))?;
        let ours = RawPath::from(self.at.common.join("objects"));
        fs::write(objects.join("info/alternates"), quoted_line(&ours)).during("write in", objects)?;
        Ok(objects.into())
    }
}

impl Scratch<'_> {
    /// The tree of `head` with `included` applied to it, and none of `excluded`.
    pub fn tree(&self, head: &Oid, included: &[&FileStatus], excluded: &[&FileStatus]) -> Result<Oid> {
        self.worktree.stage(included.iter().copied())?;
        self.leave_out(head, excluded)?;
        self.worktree.write_tree()
    }

    pub fn leave_out(&self, head: &Oid, excluded: &[&FileStatus]) -> Result<()> {
        let staged: Vec<_> = excluded.iter().filter(|change| change.is_staged()).map(|change| &change.path).collect();
        if staged.is_empty() { Ok(()) } else { self.worktree.unstage(head, staged) }
    }

    /// An unsigned commit for a look at what a merge would do.
    pub fn trial_commit(&self, tree: &Oid, parents: &[&Oid]) -> Result<Oid> {
        let command = self.worktree.command()?.identified(&self.worktree.settings);
        command
            .args(["commit-tree", "--no-gpg-sign", "-m", "trial", tree])
            .args(parents.iter().flat_map(|parent| ["-p", parent]))
            .oid()
    }
}
