//! git's record of a repository's worktrees: reading it, adding to it and moving entries.
//! The files are read and written directly, as `git worktree` fails when another is halfway through.

use bstr::ByteSlice;
use std::fs;
use std::path::{Path, PathBuf};

use super::discover::{linked_checkout, linked_git_dir};
use super::{Head, Place, Repo, RepoRef, Worktree};
use crate::api::{Branch, Oid, RawPath};
use crate::error::{IoContext, Result};
use crate::sys::fs::{children, copy_file, create_private_dir, remove_tree, rename};

pub struct Registered {
    pub place: Place,
    pub is_main: bool,
}

impl RepoRef {
    pub fn admin_for(&self, name: &str) -> RawPath {
        self.common.join("worktrees").join(name).into()
    }

    /// Our own corner of the git directory, from which renames into it are atomic.
    pub fn private_dir(&self) -> PathBuf {
        self.common.join("dsh-worktrees")
    }

    pub fn is_bare(&self) -> bool {
        self.root == self.common
    }

    pub fn worktrees(&self) -> Vec<Registered> {
        self.git_dirs().filter_map(|admin| self.registered(admin)).collect()
    }

    /// The git directory of each worktree.
    fn git_dirs(&self) -> impl Iterator<Item = RawPath> {
        let mut linked = children(&self.common.join("worktrees"));
        linked.sort();
        (!self.is_bare()).then(|| self.common.clone()).into_iter().chain(linked.into_iter().map(RawPath::from))
    }

    fn registered(&self, admin: RawPath) -> Option<Registered> {
        let is_main = admin == self.common;
        let path = if is_main { self.root.clone() } else { linked_checkout(&admin)?.into() };
        Some(Registered { place: Place { path, admin }, is_main })
    }
}

/// The branch that a rebase or bisect will return to. HEAD looks detached meanwhile.
fn suspended_branch(admin: &Path) -> Option<Branch> {
    let read = |file| fs::read_to_string(admin.join(file)).ok();
    let name = ["rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"].into_iter().find_map(read)?;
    Some(Branch::from_ref(name.trim()).unwrap_or_else(|| Branch(name.trim().to_owned())))
}

impl Place {
    /// Whether the folder agrees that this is its git directory.
    pub fn is_linked_back(&self) -> bool {
        linked_git_dir(&self.path).as_deref() == Some(&*self.admin)
    }

    /// The reason, if `git worktree lock` protects it.
    pub fn lock_reason(&self) -> Option<String> {
        fs::read(self.admin.join("locked")).ok().map(|reason| reason.trim().to_str_lossy().into_owned())
    }

    pub fn suspended_branch(&self) -> Option<Branch> {
        suspended_branch(&self.admin)
    }

    /// Writes the two files by which this folder and its git directory find each other, while they
    /// are still at `files` and `admin`.
    pub fn write_links(&self, files: &Path, admin: &Path) -> Result<()> {
        let dot_git = files.join(".git");
        // An agent may have put a link there, and writing would follow it.
        let _ = fs::remove_file(&dot_git);
        fs::write(&dot_git, [b"gitdir: ", self.admin.bytes(), b"\n"].concat()).during("write", &dot_git)?;
        fs::write(admin.join("gitdir"), [self.path.bytes(), b"/.git\n"].concat()).during("write in", admin)
    }

    fn unfinished_admin(&self, repo: &RepoRef) -> PathBuf {
        repo.private_dir().join("new").join(RawPath::from(self.admin.name()))
    }

    /// Drops git's record of a worktree that nobody has used.
    pub fn unregister(&self, repo: &RepoRef) -> Result<()> {
        let unfinished = self.unfinished_admin(repo);
        remove_tree(&unfinished)?;
        // Renamed first, so that no other git sees half of it.
        if self.admin.exists() {
            rename(&self.admin, &unfinished).during("move", &self.admin)?;
        }
        remove_tree(&unfinished)
    }
}

impl Repo {
    /// The worktrees that have `branch` checked out, or are rebasing or bisecting it.
    pub fn checkouts_of(&self, branch: &Branch) -> Result<Vec<Place>> {
        let mut found = Vec::new();
        for admin in self.at.git_dirs() {
            let current = match fs::read(admin.join("HEAD")) {
                Ok(head) if self.settings.has_ref_files() => {
                    head.trim().strip_prefix(b"ref: ").and_then(|name| Branch::from_ref(&name.to_str_lossy()))
                }
                Ok(_) => match self.head_at(&admin) {
                    // It was removed while git looked at it.
                    Err(_) if self.at.registered(admin.clone()).is_none() => continue,
                    head => head?.branch,
                },
                Err(_) => continue,
            };
            if [current, suspended_branch(&admin)].iter().flatten().any(|held| held == branch) {
                found.extend(self.at.registered(admin).map(|registered| registered.place));
            }
        }
        Ok(found)
    }

    /// Whether a worktree is just four small files, so that a ready checkout can become one.
    pub fn has_plain_worktrees(&self) -> bool {
        let settings = &self.settings;
        let special = ["extensions.worktreeconfig", "core.sparsecheckout", "core.splitindex"];
        settings.has_ref_files()
            && !settings.is_shared()
            && !special.iter().any(|key| settings.is_on(key))
            && !settings.named("includeif").any(|(condition, ..)| condition.starts_with("onbranch:"))
    }

    /// Turns the files and index of `ready` into the worktree `place`. git sees it whole or not at all.
    pub fn adopt(&self, ready: &Worktree, place: &Place, head: &Head) -> Result<()> {
        let admin = place.unfinished_admin(&self.at);
        fs::create_dir_all(&admin).during("create", &admin)?;
        let head = match &head.branch {
            Some(branch) => format!("ref: {}\n", branch.to_ref()),
            None => format!("{}\n", head.commit()?),
        };
        let index = admin.join("index");
        fs::write(admin.join("HEAD"), head)
            .and_then(|()| fs::write(admin.join("commondir"), "../..\n"))
            .and_then(|()| fs::rename(&ready.index_path, &index).or_else(|_| copy_file(&ready.index_path, &index)))
            .during("write in", &admin)?;
        place.write_links(ready.path(), &admin)?;
        rename(ready.path(), &place.path).during("create", &place.path)?;
        rename(&admin, &place.admin).during("create", &place.admin)
    }
}

impl Worktree<'_> {
    /// Has git register `place`, empty, with this checkout's sparse patterns and own configuration.
    /// git names the record after the folder, so that starts in `staging` under the record's name.
    pub fn add_sibling(&self, place: &Place, staging: &Path, branch: Option<&Branch>, commit: &Oid) -> Result<()> {
        create_private_dir(staging)?;
        let files = staging.join(RawPath::from(place.admin.name()));
        let command = self.command()?.args(["worktree", "add", "--quiet", "--no-checkout"]);
        match branch {
            Some(branch) => command.arg(&files).arg(branch).run()?,
            None => command.arg("--detach").arg(&files).arg(commit).run()?,
        }
        place.write_links(&files, &place.admin)?;
        rename(&files, &place.path).during("create", &place.path)
    }
}
