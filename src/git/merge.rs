//! Merges that git runs: in memory, or in a checkout.

use bstr::ByteSlice;
use std::fs;
use std::path::Path;

use super::command::failure;
use super::worktree::as_oid;
use super::{Limit, Repo, Scratch, Worktree, records};
use crate::api::{Oid, RawPath};
use crate::error::{IoContext, Result};
use crate::sys::FileLock;
use crate::sys::fs::{Stamp, create_private_dir, in_folder_of};

pub enum TreeMerge {
    Clean(Oid),
    Conflicted(Vec<RawPath>),
    /// git refused or crashed. Only a real merge can tell.
    Undecided,
}

impl Repo {
    /// `merge-tree` of some versions overlooks these, where `git merge` does not.
    pub fn only_a_checkout_merges_right(&self) -> bool {
        let keys = ["merge.renames", "diff.renames", "merge.renormalize", "diff.algorithm", "merge.verifysignatures"];
        let old_keys = ["core.attributesfile"].into_iter().filter(|_| !self.git.version.has_attr_source());
        keys.into_iter().chain(old_keys).any(|key| self.settings.get(key).is_some())
    }

    /// Merges with the attributes of `ours`, as `git merge` on that commit would.
    pub fn merge_in_memory(&self, ours: &Oid, theirs: &Oid) -> Result<TreeMerge> {
        self.merge_tree(ours, theirs, Some(self.at.common.join("objects").as_path()))
    }

    /// The same, keeping none of the objects that it makes.
    pub fn try_merge(&self, ours: &Oid, theirs: &Oid, scratch: Option<&Scratch>) -> Result<TreeMerge> {
        self.merge_tree(ours, theirs, scratch.and_then(|scratch| scratch.worktree.objects.as_deref()))
    }

    fn merge_tree(&self, ours: &Oid, theirs: &Oid, objects: Option<&Path>) -> Result<TreeMerge> {
        // merge-tree reads attributes from the checkout it runs in, and drivers write there.
        let folder = self.git.temporary_folder()?;
        let mut stage = self.unregistered(&folder.path().join("files"), &folder.path().join("index"));
        create_private_dir(stage.path())?;
        stage.objects = match objects {
            None => Some(self.borrow_objects(&folder.path().join("objects"))?),
            Some(objects) => (objects != self.at.common.join("objects")).then(|| objects.into()),
        };
        let mut command = stage.command()?.limit(Limit::Merge);
        if self.git.version.has_attr_source() {
            command = command.arg(format!("--attr-source={ours}"));
        } else {
            self.write_attribute_files(ours, stage.path())?;
        }
        let command = command.args(["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs]);
        let output = match command.verdict(&[0, 1]) {
            Err(error) if !error.is_stop() => return Ok(TreeMerge::Undecided),
            output => output?,
        };
        let mut fields = records(&output.stdout);
        // A bad revision exits 1 too, but prints no tree.
        Ok(match fields.next().and_then(|tree| as_oid(&tree.to_str_lossy())) {
            None => TreeMerge::Undecided,
            Some(tree) if output.status.success() => TreeMerge::Clean(tree),
            Some(_) => TreeMerge::Conflicted(fields.map(RawPath::from).collect()),
        })
    }

    fn write_attribute_files(&self, commit: &Oid, folder: &Path) -> Result<()> {
        let listing = self.command()?.args(["ls-tree", "-r", "-z", "--full-tree", commit]).bytes()?;
        for (entry, path) in records(&listing).filter_map(|record| record.split_once_str("\t")) {
            let path = RawPath::from(path);
            let stays_inside = path.components().all(|part| matches!(part, std::path::Component::Normal(_)));
            if path.name() == b".gitattributes" && entry.starts_with(b"100") && stays_inside {
                let blob = Oid(entry.rsplit_str(" ").next().unwrap_or_default().to_str_lossy().into_owned());
                let (file, content) = (folder.join(path), self.blob(&blob)?);
                in_folder_of(&file, || fs::write(&file, &content)).during("write", &file)?;
            }
        }
        Ok(())
    }
}

impl Worktree<'_> {
    /// Runs `git merge` up to the commit. The index then shows the conflicts, if any.
    pub fn start_merge(&self, theirs: &Oid, message: &str) -> Result<()> {
        let mut command = self.command()?.identified(&self.settings).limit(Limit::Merge);
        // In a task's own worktree, half a merge would be worse than a whole one.
        if self.head()?.branch.is_none() {
            command = command.ending_with_us();
        }
        let options = ["--no-ff", "--no-commit", "--no-stat", "--strategy=ort", "--no-overwrite-ignore"];
        let output = command.arg("merge").args(options).args(["-m", message, theirs]).verdict(&[0, 1])?;
        match self.merge_head() {
            Some(head) if head == *theirs => Ok(()),
            _ => Err(failure("git merge", &output)),
        }
    }

    /// The commit being merged here.
    pub fn merge_head(&self) -> Option<Oid> {
        as_oid(fs::read_to_string(self.place.admin.join("MERGE_HEAD")).ok()?.trim())
    }

    /// git writes this after the files of the merge.
    pub fn merge_stamp(&self) -> Option<Stamp> {
        Stamp::of(&self.place.admin.join("MERGE_HEAD"))
    }

    /// Ends a merge whose commit has been made. Files and index stay.
    pub fn forget_merge(&self) -> Result<()> {
        self.command()?.args(["merge", "--quit"]).run()
    }

    /// Moves the checked-out branch and its files together, keeping local edits and ignored files.
    pub fn fast_forward(&self, to: &Oid, lock: &FileLock) -> Result<()> {
        let command = self.command()?.identified(&self.settings).limit(Limit::Checkout).holding(Some(lock));
        command.args(["merge", "--ff-only", "--no-overwrite-ignore", "--no-verify-signatures", "--quiet", to]).run()
    }
}
